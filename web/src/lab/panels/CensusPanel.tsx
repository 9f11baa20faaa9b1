import { TimeSeries } from "../../charts/TimeSeries";
import { grouped, percent } from "../../format";
import { Swatch } from "../../ui/Facts";
import type { RankingRow } from "../../wire";
import { overview, status } from "../connection";
import { hasLogic, kind, selectedEpisode, selectSpecies } from "../state";
import { TaskChart } from "./TaskChart";

export function CensusPanel() {
  if (!overview.value) return null;
  const { timeline, ranking } = overview.value;
  return (
    <div class={`stack census ${kind.value}`}>
      {hasLogic.value && (
        <TaskChart ticks={timeline.ticks} tasks={timeline.tasks} cursor={status.peek()?.tick} />
      )}
      {timeline.charts.map((chart) => (
        <TimeSeries key={chart.title} ticks={timeline.ticks} chart={chart} cursor={status.peek()?.tick} />
      ))}
      {ranking.length > 0 && (
        <section>
          <h3>Most numerous species</h3>
          <Ranking ranking={ranking} />
        </section>
      )}
    </div>
  );
}

export function Ranking({ ranking }: { ranking: RankingRow[] }) {
  const most = ranking[0]?.population ?? 1;
  return (
    <ol class="ranking" aria-label="Species by population">
      {ranking.map(({ episode, name, colour, population, fraction, words }) => (
        <li key={episode}>
          <button
            type="button"
            aria-current={episode === selectedEpisode.value}
            title={`${words} words`}
            // The row may have moved by the time the button is released.
            onPointerDown={(event) => event.pointerType === "mouse" && selectSpecies(episode)}
            onClick={() => selectSpecies(episode)}
          >
            <Swatch colour={colour} />
            <span class="name">{name}</span>
            <span class="bar">
              <i style={{ width: `${(population / most) * 100}%`, background: colour }} />
            </span>
            <b>{grouped(population)}</b>
            <small>{fraction < 0.01 ? "<1%" : percent(fraction)}</small>
          </button>
        </li>
      ))}
    </ol>
  );
}
