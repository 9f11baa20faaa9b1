import type { DebuggerState } from "../../wire";

const DEGREES = { north: 0, east: 90, south: 180, west: 270 };
/** The food at which the ground is half as bright as it can be. */
const PLENTY = 6;

/** The squares around the animal, which stands in the middle. */
export function Surroundings({ now: { surroundings, facing, missed_meals } }: { now: DebuggerState }) {
  const [side, middle] = [surroundings.length, surroundings.length >> 1];
  const food = surroundings[middle]?.[middle]?.food;
  const caption = `Facing ${facing}${food == null ? "" : `, on ${food} food; missed meals: ${missed_meals}`}`;
  return (
    <figure class="surroundings">
      <svg viewBox={`0 0 ${side} ${side}`} role="img" aria-label="Its surroundings">
        {surroundings.flatMap((row, y) =>
          row.map(({ facing, kin, food }, x) => (
            <g key={`${x} ${y}`} transform={`translate(${x + 0.5} ${y + 0.5})`}>
              <rect x="-0.47" y="-0.47" width="0.94" height="0.94" rx="0.08" />
              {food != null && (
                <rect
                  class="food"
                  x="-0.47"
                  y="-0.47"
                  width="0.94"
                  height="0.94"
                  rx="0.08"
                  opacity={food / (food + PLENTY)}
                />
              )}
              {facing && (
                <path
                  class={x === middle && y === middle ? "self" : kin ? "kin" : "stranger"}
                  d="M0 -0.38 L0.32 0.34 L0 0.17 L-0.32 0.34 Z"
                  transform={`rotate(${DEGREES[facing]})`}
                />
              )}
            </g>
          )),
        )}
      </svg>
      <figcaption>{caption}</figcaption>
    </figure>
  );
}
