import { area } from "d3-shape";
import { grouped } from "../format";
import type { Band } from "../wire";
import { createXScale, type Span, toCssOffset } from "./Axis";
import type { CsvRows } from "./SaveChart";
import "./charts.css";

interface Props {
  ticks: number[];
  /** Parents first. A band includes its descendants, which are painted over it. */
  bands: Band[];
  span: Span;
  highlighted?: number | null;
}

/** Fills its container. Each band is a `path` whose `data-band` is its index. */
export function MullerPlot({ ticks, bands, span, highlighted }: Props) {
  const xs = ticks.map(createXScale(span));
  const toOutline = ({ first, lower, upper }: Band) =>
    area<number>(
      (_, index) => xs[first + index] ?? 0,
      (height) => 1000 - height,
      (_, index) => 1000 - (upper[index] ?? 0),
    )(lower);
  const isHighlighted = (band: Band) => highlighted != null && band.episode === highlighted;
  return (
    <svg
      class={bands.some(isHighlighted) ? "muller dimmed" : "muller"}
      viewBox="0 0 100 1000"
      preserveAspectRatio="none"
      role="img"
      aria-label="Muller plot"
    >
      {bands.map((band, index) => (
        <path
          key={band.episode ?? band.name}
          d={toOutline(band) ?? ""}
          style={{ color: band.colour }}
          data-band={index}
          class={isHighlighted(band) ? "highlighted" : undefined}
        />
      ))}
    </svg>
  );
}

/** A band's fraction of the plot's height includes its descendants. */
export function buildMullerRows(ticks: number[], bands: Band[]): CsvRows {
  const rows: CsvRows = [["tick", "name", "episode", "lower", "upper"]];
  for (const { name, episode, first, lower, upper } of bands) {
    for (const [index, bottom] of lower.entries()) {
      rows.push([ticks[first + index], name, episode, bottom / 1000, (upper[index] ?? 0) / 1000]);
    }
  }
  return rows;
}

export interface Pointed {
  tick: number;
  band?: Band;
}

/** For an event on the plot's container. */
export function pointedAt(
  event: MouseEvent & { currentTarget: HTMLElement },
  bands: Band[],
  span: Span,
): Pointed {
  const box = event.currentTarget.getBoundingClientRect();
  const tick = Math.round(createXScale(span).invert(((event.clientX - box.left) / box.width) * 100));
  return { tick, band: bands[Number((event.target as HTMLElement).dataset.band)] };
}

/** It takes a signal, so that the plot under it need not be drawn again. */
export function Hover({ hover, span }: { hover: { value: Pointed | null }; span: Span }) {
  if (!hover.value) return null;
  const { tick, band } = hover.value;
  return (
    <div
      class={`hover ${tick > (span[0] + span[1]) / 2 ? "late" : ""}`}
      style={{ left: toCssOffset(tick, span) }}
    >
      <p>
        <b>{grouped(tick)}</b> {band?.name}
      </p>
    </div>
  );
}
