import { useRef } from "preact/hooks";
import { createYScale } from "../../charts/Axis";
import { SaveChart } from "../../charts/SaveChart";
import { compact, grouped } from "../../format";
import { Swatch } from "../../ui/Facts";
import { Prose } from "../../ui/Prose";
import type { Season, SeasonLine, SeasonsOverview } from "../../wire";
import { Chooser, Fractions, getEndingColor, Section, Story } from "../parts";
import { InventionsOverSeasons } from "./Inventions";

interface Props {
  overview: SeasonsOverview;
  /** The seasons that the page holds in full. */
  detailed: Season[];
  shown?: Season;
  onShow: (season: Season) => void;
}

export function SeasonsOverviewView({ overview, detailed, shown, onShow }: Props) {
  const chooser = useRef<HTMLElement>(null);
  const number = (line: SeasonLine) => {
    const season = detailed.find((season) => season.number === line.number);
    if (!season) return line.number;
    const show = () => {
      onShow(season);
      chooser.current?.scrollIntoView();
    };
    return (
      <button type="button" class="link" onClick={show}>
        {line.number}
      </button>
    );
  };
  const hasSpecies = overview.families.length > 0;
  return (
    <>
      <Story sentences={overview.story} />
      {overview.advice && (
        <p class="notice">
          <Prose text={overview.advice} />
        </p>
      )}
      {overview.tasks.length > 0 && <InventionsOverSeasons overview={overview} />}
      <Section title="Seasons">
        <div class="charts halves">
          {overview.tasks.length > 0 && (
            <>
              <Columns
                title="Tasks inherited"
                unit="from the founders"
                lines={overview.seasons}
                value={(line) => line.tasks.inherited}
              />
              <Columns
                title="Tasks at the end"
                unit="in over 10% of the animals"
                lines={overview.seasons}
                value={(line) => line.tasks.common}
              />
            </>
          )}
          <Columns title="Length" unit="ticks" lines={overview.seasons} value={(line) => line.ticks} />
          {hasSpecies ? (
            <Columns
              title="Generation at the end"
              lines={overview.seasons}
              value={(line) => line.generation}
            />
          ) : (
            <Columns
              title="Population at the end"
              lines={overview.seasons}
              value={(line) => line.population}
            />
          )}
          <Fractions title="How they ended" fractions={overview.endings} getColor={getEndingColor} />
          <Fractions
            title="Family of the last leader"
            fractions={overview.families}
            getColor={() => "var(--accent)"}
          />
        </div>
        <details>
          <summary>Table of {grouped(overview.seasons.length)} seasons</summary>
          <div class="scrolls">
            <table>
              <thead>
                <tr>
                  <th class="number">Season</th>
                  <th class="number">Ticks</th>
                  <th class="number">Alive</th>
                  {hasSpecies && <th>Leader</th>}
                  <th>Ending</th>
                </tr>
              </thead>
              <tbody>
                {overview.seasons.map((line) => (
                  <tr key={line.number}>
                    <td class="number">{number(line)}</td>
                    <td class="number">{grouped(line.ticks)}</td>
                    <td class="number">{grouped(line.population)}</td>
                    {hasSpecies && (
                      <td class="name">
                        {line.leader} <small>{line.family}</small>
                      </td>
                    )}
                    <td>
                      <Swatch colour={getEndingColor(line.ending)} />
                      {line.explanation ?? line.ending}
                    </td>
                  </tr>
                ))}
              </tbody>
            </table>
          </div>
        </details>
      </Section>
      <Chooser
        title="Season"
        label="Seasons reported in full"
        options={detailed}
        chosen={shown}
        getName={(season) => season.number}
        onChoose={onShow}
        elementRef={chooser}
      >
        {shown?.seed && <small>seed {shown.seed}</small>}
        {detailed.length < overview.seasons.length && (
          <small>
            For others, use <code>--season</code>
          </small>
        )}
      </Chooser>
    </>
  );
}

interface ColumnsProps {
  title: string;
  unit?: string;
  lines: SeasonLine[];
  /** A season without a value has no column. */
  value: (line: SeasonLine) => number | null | undefined;
}

function Columns({ title, unit, lines, value }: ColumnsProps) {
  const { y, max } = createYScale(lines.map((line) => value(line) ?? 0));
  const width = lines.length > 100 ? 1 : 0.8;
  return (
    <figure class="series">
      <figcaption>
        <h3>{title}</h3>
        <span>{unit}</span>
      </figcaption>
      <div class="plot">
        <svg
          viewBox={`0 0 ${lines.length} 100`}
          preserveAspectRatio="none"
          role="img"
          aria-label={`${title} by season`}
        >
          {lines.map((line, index) => {
            const amount = value(line);
            if (amount == null) return null;
            return (
              <rect
                key={line.number}
                x={index + (1 - width) / 2}
                y={y(amount)}
                width={width}
                height={100 - y(amount)}
                fill={getEndingColor(line.ending)}
                shape-rendering="crispEdges"
              >
                <title>{`Season ${line.number}: ${grouped(amount)}, ${line.ending}`}</title>
              </rect>
            );
          })}
        </svg>
        <span class="top">{compact(max)}</span>
      </div>
      <p class="ends">
        <span>season {lines[0]?.number}</span>
        <span>{lines.at(-1)?.number}</span>
      </p>
      <SaveChart
        name={`${title} by season`}
        getRows={() => [["season", title, "ending"], ...lines.map((it) => [it.number, value(it), it.ending])]}
      />
    </figure>
  );
}
