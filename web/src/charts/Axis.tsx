import { scaleLinear } from "d3-scale";
import { compact } from "../format";
import "./charts.css";

/** The ticks at the left and right edges. */
export type Span = [number, number];

/** Maps ticks to 0…100 from the left edge. */
export const createXScale = ([from, to]: Span) =>
  scaleLinear([from, Math.max(to, from + 1)], [0, 100]).clamp(true);

/** Maps values to 0…100 from the top edge, which is a round number at or above all of `values`. */
export function createYScale(values: number[]) {
  const y = scaleLinear([0, Math.max(...values, 0) || 1], [100, 0]).nice(5);
  return { y, max: y.domain()[1] ?? 1 };
}

export const toCssOffset = (tick: number, span: Span) => `${createXScale(span)(tick)}%`;

export function Axis({ span, count = 10 }: { span: Span; count?: number }) {
  const x = createXScale(span);
  // d3 may return up to 1.6 times the requested count, and `count` is a maximum.
  const ticks = x.ticks(count / 1.5).filter(Number.isInteger);
  return (
    <div class="axis">
      {ticks.map((tick) => (
        <span key={tick} style={{ left: `${x(tick)}%` }}>
          {compact(tick)}
        </span>
      ))}
    </div>
  );
}
