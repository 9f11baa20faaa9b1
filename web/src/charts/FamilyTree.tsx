import { compact, grouped } from "../format";
import type { Relative } from "../wire";
import { createXScale } from "./Axis";
import { SaveChart } from "./SaveChart";
import "./charts.css";

interface Props {
  /** Each after its parent, and before its parent's next child. */
  relatives: Relative[];
  /** The tick at the right edge. */
  now: number;
  chosen?: number;
  onChoose?: (episode: number) => void;
}

/** A row for each species: its time on a common axis, joined to the ancestor that it sprang from. */
export function FamilyTree({ relatives, now, chosen, onChoose }: Props) {
  // The oldest may be far older than the rest, whom it would squeeze against the edge.
  const [start = 0, second = now] = relatives.map(({ began }) => began).sort((a, b) => a - b);
  const from = Math.max(start, second - (now - second) / 8 - 1);
  const toPercent = createXScale([from, now]).range([2, 98]);
  const x = (tick: number) => `${toPercent(tick)}%`;
  const y = (row: number) => `${((row + 0.5) / relatives.length) * 100}%`;
  return (
    <figure class="family">
      <svg role="img" aria-label="Family tree">
        {relatives.map(({ episode, parent, began, ended, colour }, row) => {
          const above = relatives.findIndex((relative) => relative.episode === parent);
          const origin = relatives[above];
          const fork = Math.min(began, origin?.ended ?? now);
          return (
            <g key={episode}>
              {origin && <line class="link" x1={x(fork)} x2={x(fork)} y1={y(above)} y2={y(row)} />}
              {origin && <line class="link" x1={x(fork)} x2={x(began)} y1={y(row)} y2={y(row)} />}
              <line class="life" x1={x(began)} x2={x(ended ?? now)} y1={y(row)} y2={y(row)} stroke={colour} />
            </g>
          );
        })}
      </svg>
      <ol>
        {relatives.map(({ episode, name, peak, ended }) => (
          <li key={episode}>
            <button
              type="button"
              aria-current={episode === chosen}
              class={ended == null ? "" : "extinct"}
              title={`At most ${grouped(peak)} alive${ended == null ? "" : `; gone since tick ${grouped(ended)}`}`}
              onClick={() => onChoose?.(episode)}
            >
              {name}
              {ended != null && " †"}
            </button>
          </li>
        ))}
      </ol>
      <figcaption>
        <span>tick {compact(Math.round(from))}</span>
        <span>{compact(now)}</span>
      </figcaption>
      <SaveChart
        name="Family tree"
        getRows={() => [
          ["episode", "species", "parent_episode", "first_tick", "last_tick", "peak"],
          ...relatives.map((it) => [it.episode, it.name, it.parent, it.began, it.ended, it.peak]),
        ]}
      />
    </figure>
  );
}
