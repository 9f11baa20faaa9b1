import { getSeriesColor } from "../../charts/TimeSeries";
import { grouped } from "../../format";
import type { Effect, Outcome } from "../../wire";
import {
  ESTIMATE_COLUMNS,
  Frame,
  formatInterval,
  formatValue,
  getInterval,
  listEstimateFields,
} from "./estimates";
import { ValueAxis } from "./ValueAxis";

const MAX_LABELLED_DOTS = 30;

/** A dot for each mean, on a bar for its interval. A mean over fewer than all of its runs is labelled. */
export function OutcomeChart({
  effect: { setting, values, split_by, splits, run_counts },
  outcome,
}: {
  effect: Effect;
  outcome: Outcome;
}) {
  const x = (at: number, split = (splits.length - 1) / 2) =>
    `${((at + 0.5 + (split - (splits.length - 1) / 2) * Math.min(0.14, 0.7 / splits.length)) / values.length) * 100}%`;
  const dots = outcome.estimates.flatMap((row, split) =>
    row.flatMap((estimate, at) => (estimate ? [{ estimate, at, split }] : [])),
  );
  const isOrdered = values.every((value) => /^-?\d/.test(value));
  const size = dots.length > MAX_LABELLED_DOTS ? "0.14rem" : "0.26rem";
  const splitColumns = (name: string) => (split_by ? [name] : []);
  const getRows = () => [
    [setting || "setting", ...splitColumns(split_by ?? ""), ...ESTIMATE_COLUMNS],
    ...dots.map(({ estimate, at, split }) => [
      values[at],
      ...splitColumns(splits[split] ?? ""),
      ...listEstimateFields(estimate),
    ]),
  ];
  return (
    <Frame
      quantity={outcome}
      estimates={outcome.estimates.map((row) => row.filter((estimate) => estimate != null))}
      axis={<ValueAxis values={values} />}
      axisTitle={setting || "setting"}
      legend={split_by ? { title: split_by, names: splits } : undefined}
      getRows={getRows}
    >
      {(y) => (
        <svg role="img" aria-label={`${outcome.title} by setting`}>
          {dots.map(({ estimate, at, split }) => {
            const [low, high] = getInterval(estimate);
            const before = isOrdered ? outcome.estimates[split]?.[at - 1] : null;
            const name = [values[at], splits[split]].filter(Boolean).join(" and ") || "All";
            return (
              <g key={`${at} ${split}`} style={{ color: getSeriesColor("", split), "--size": size }}>
                <title>{`${name}: ${formatValue(estimate.mean, outcome)} (${formatInterval(estimate, outcome)}), n = ${grouped(estimate.runs)}`}</title>
                {before && (
                  <line
                    class="trend"
                    x1={x(at - 1, split)}
                    x2={x(at, split)}
                    y1={`${y(before.mean)}%`}
                    y2={`${y(estimate.mean)}%`}
                  />
                )}
                <line
                  class="interval"
                  x1={x(at, split)}
                  x2={x(at, split)}
                  y1={`${y(low)}%`}
                  y2={`${y(high)}%`}
                />
                <circle cx={x(at, split)} cy={`${y(estimate.mean)}%`} r="3" />
                {estimate.runs !== run_counts[split]?.[at] && dots.length <= MAX_LABELLED_DOTS && (
                  <text x={x(at, split)} y={`${y(estimate.mean)}%`} dx="7" dy="-5">
                    n={estimate.runs}
                  </text>
                )}
              </g>
            );
          })}
        </svg>
      )}
    </Frame>
  );
}
