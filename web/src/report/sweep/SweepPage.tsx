import { useState } from "preact/hooks";
import { grouped, percent } from "../../format";
import type { Effect, Report } from "../../wire";
import { Chooser, Fractions, getEndingColor, Section } from "../parts";
import { formatInterval, formatValue, Key } from "./estimates";
import { HeatMaps } from "./HeatMaps";
import { OutcomeChart } from "./OutcomeChart";
import { Pictures } from "./Pictures";
import { SeriesChart } from "./SeriesChart";
import "./sweep.css";

export function SweepPage({ sweep }: { sweep: Extract<Report, { about: "sweep" }> }) {
  const [effect, setEffect] = useState(sweep.effects[0]);
  const settings = sweep.effects.map(({ setting }) => setting).filter(Boolean);
  return (
    <>
      <h1>{sweep.title}</h1>
      <p class="caption">{settings.join(" × ")}</p>
      <p class="story">{sweep.story.join(" ")}</p>
      {sweep.finished < sweep.runs && (
        <p class="notice">Only finished runs are counted. Repeat the sweep’s command to finish the others.</p>
      )}
      {sweep.endings.some(({ name }) => name.includes(":")) && (
        <div class="charts halves endings">
          <Fractions title="How the runs ended" fractions={sweep.endings} getColor={getEndingColor} />
        </div>
      )}
      {sweep.finished > 0 && <HeatMaps pairs={sweep.heat_maps} />}
      {sweep.pictures && <Pictures grid={sweep.pictures} runCount={sweep.runs} />}
      {settings.length > 1 && (
        <Chooser
          title="By"
          label="Settings"
          options={sweep.effects}
          chosen={effect}
          getName={({ setting }) => setting}
          onChoose={setEffect}
        />
      )}
      {effect && sweep.finished > 0 && (
        <EffectView
          effect={effect}
          confidence={percent(sweep.confidence)}
          timeTitle={sweep.has_snapshots ? "tick since the snapshot" : "tick"}
        />
      )}
    </>
  );
}

interface EffectProps {
  effect: Effect;
  confidence: string;
  timeTitle: string;
}

function EffectView({ effect, confidence, timeTitle }: EffectProps) {
  const { setting, split_by, splits, pooled, outcomes, over_time } = effect;
  const others = split_by ? [split_by, ...pooled] : pooled;
  const pooling = (names: string[]) =>
    names.length > 0 ? ` Runs are pooled over ${names.join(" and ")}.` : "";
  return (
    <>
      <Section
        title={setting ? `Outcomes by ${setting}` : "Outcomes"}
        hint={`Means as the runs ended, with ${confidence} confidence intervals.${pooling(pooled)}`}
      >
        {split_by && <Key title={split_by} names={splits} />}
        <div class="charts">
          {outcomes.map((outcome) => (
            <OutcomeChart key={outcome.column} effect={effect} outcome={outcome} />
          ))}
        </div>
        <Figures effect={effect} />
      </Section>
      {over_time.map(({ within, courses }) => (
        <Section
          key={within}
          title={within == null ? "Over time" : `Over time, with ${others[0]} = ${within}`}
          hint={`Means by ${timeTitle}, with ${confidence} confidence intervals.${pooling(within == null ? others : [])}`}
        >
          {setting && <Key title={setting} names={courses[0]?.curves.map(({ value }) => value) ?? []} />}
          <div class="charts">
            {courses.map((series) => (
              <SeriesChart key={series.column} series={series} setting={setting} timeTitle={timeTitle} />
            ))}
          </div>
        </Section>
      ))}
    </>
  );
}

function Figures({
  effect: { setting, values, split_by, splits, run_counts, outcomes },
}: {
  effect: Effect;
}) {
  const rows = values.flatMap((value, at) =>
    splits.map((split, order) => ({
      value,
      split,
      runCount: run_counts[order]?.[at] ?? 0,
      cells: outcomes.map((it) => it.estimates[order]?.[at]),
    })),
  );
  return (
    <details>
      <summary>Table of these figures</summary>
      <div class="scrolls">
        <table class="estimates">
          <thead>
            <tr>
              <th class="setting">{setting}</th>
              {split_by && <th class="setting">{split_by}</th>}
              <th class="number">Runs</th>
              {outcomes.map(({ title }) => (
                <th key={title} class="number">
                  {title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map(({ value, split, runCount, cells }) => (
              <tr key={`${value} ${split}`}>
                <td>{value}</td>
                {split_by && <td>{split}</td>}
                <td class="number">{grouped(runCount)}</td>
                {outcomes.map((outcome, index) => {
                  const cell = cells[index];
                  return (
                    <td key={outcome.column} class="number">
                      {cell && formatValue(cell.mean, outcome)}
                      <small>{cell && formatInterval(cell, outcome)}</small>
                      <small>n = {grouped(cell?.runs ?? 0)}</small>
                    </td>
                  );
                })}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </details>
  );
}
