import type { ComponentChildren } from "preact";
import { createYScale } from "../../charts/Axis";
import { type CsvRows, SaveChart } from "../../charts/SaveChart";
import { getSeriesColor } from "../../charts/TimeSeries";
import { compact, grouped, percent } from "../../format";
import { Swatch } from "../../ui/Facts";
import type { Estimate, Outcome } from "../../wire";

type Quantity = Pick<Outcome, "title" | "unit" | "is_share">;

export const formatValue = (value: number, { is_share }: Quantity) => (is_share ? percent : compact)(value);

export const getInterval = ({ mean, interval }: Estimate) => (interval ?? [mean, mean]) as [number, number];

export const formatInterval = (estimate: Estimate, quantity: Quantity) =>
  estimate.interval
    ? getInterval(estimate)
        .map((end) => formatValue(end, quantity))
        .join(" to ")
    : "no interval";

/** As in `n = 6`, or `n = 3 to 6` if the means rest on different numbers of runs. */
function formatRunCounts(estimates: Estimate[]): string {
  const counts = estimates.length > 0 ? estimates.map(({ runs }) => runs) : [0];
  const bounds = new Set([Math.min(...counts), Math.max(...counts)]);
  return `n = ${[...bounds].map(grouped).join(" to ")}`;
}

export const ESTIMATE_COLUMNS = ["mean", "low", "high", "runs"];

/** The fields of `ESTIMATE_COLUMNS`. */
export const listEstimateFields = ({ mean, interval, runs }: Estimate) =>
  [mean, ...(interval ?? [null, null]), runs] as CsvRows[number];

export interface Legend {
  title: string;
  names: string[];
}

export function Key({ title, names }: Legend) {
  return (
    <ul class="key legend">
      <li>{title}</li>
      {names.map((name, order) => (
        <li key={name}>
          <Swatch colour={getSeriesColor("", order)} />
          <b>{name}</b>
        </li>
      ))}
    </ul>
  );
}

interface Props {
  quantity: Quantity;
  /** For each colour, all that are drawn. */
  estimates: Estimate[][];
  axis: ComponentChildren;
  /** Of the axis, and of the colours. The page has them above the charts, so only a saved SVG shows them. */
  axisTitle: string;
  legend?: Legend;
  getRows: () => CsvRows;
  /** It is given a value's distance from the top, in hundredths. */
  children: (y: (value: number) => number) => ComponentChildren;
}

/** The title, scale and axis around a chart of estimates. */
export function Frame({ quantity, estimates, axis, axisTitle, legend, getRows, children }: Props) {
  const { y, max } = createYScale(estimates.flat().map((estimate) => getInterval(estimate)[1]));
  return (
    <figure class="series estimated" aria-label={quantity.title}>
      <figcaption>
        <h3>{quantity.title}</h3>
        <span>{quantity.unit}</span>
      </figcaption>
      <div class="plot">
        {children(y)}
        {[0, 0.5, 1].map((part) => (
          <span key={part} class="top" style={{ top: `calc(${100 - part * 100}% - 0.5rem)` }}>
            {formatValue(max * part, quantity)}
          </span>
        ))}
      </div>
      {axis}
      <div class="export-only">
        <p class="axis-title">{axisTitle}</p>
        {legend && <Key {...legend} />}
      </div>
      <ul class="key counts" aria-label="Runs in each mean">
        {estimates.map((row, index) => (
          <li key={getSeriesColor("", index)}>
            {estimates.length > 1 && <Swatch colour={getSeriesColor("", index)} />}
            {formatRunCounts(row)}
          </li>
        ))}
      </ul>
      <SaveChart name={`${quantity.title} by ${axisTitle}`} getRows={getRows} />
    </figure>
  );
}
