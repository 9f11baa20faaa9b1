import { Axis, createXScale, type Span } from "../../charts/Axis";
import { Ribbon } from "../../charts/Ribbon";
import { getSeriesColor } from "../../charts/TimeSeries";
import type { Estimate, SweepSeries } from "../../wire";
import { ESTIMATE_COLUMNS, Frame, getInterval, listEstimateFields } from "./estimates";

interface Props {
  series: SweepSeries;
  /** Each curve has one of its values. It is empty if nothing is varied. */
  setting: string;
  timeTitle: string;
}

/** A line for each curve's mean, in a ribbon for its interval. It has a gap where no run has the figure. */
export function SeriesChart({ series, setting, timeTitle }: Props) {
  const span: Span = [0, Math.max(...series.curves.flatMap(({ ticks }) => ticks), 1)];
  const x = createXScale(span);
  const estimates = series.curves.map(({ points }) => points.map(([, estimate]) => estimate));
  const getRows = () => [
    [setting || "setting", timeTitle.replaceAll(" ", "_"), ...ESTIMATE_COLUMNS],
    ...series.curves.flatMap(({ value, points }) =>
      (points as [number, Estimate][]).map(([tick, estimate]) => [
        value,
        tick,
        ...listEstimateFields(estimate),
      ]),
    ),
  ];
  return (
    <Frame
      quantity={series}
      estimates={estimates}
      axis={<Axis span={span} count={5} />}
      axisTitle={timeTitle}
      legend={setting ? { title: setting, names: series.curves.map(({ value }) => value) } : undefined}
      getRows={getRows}
    >
      {(y) => (
        <svg
          viewBox="0 0 100 100"
          preserveAspectRatio="none"
          role="img"
          aria-label={`${series.title} over time`}
        >
          {series.curves.map(({ value, ticks, points }, index) => {
            const estimatesByTick = new Map(points as [number, Estimate][]);
            const toPoint = (tick: number) => {
              const estimate = estimatesByTick.get(tick);
              if (!estimate) return null;
              const [low, high] = getInterval(estimate);
              return { x: x(tick), y: y(estimate.mean), lower: y(low), upper: y(high) };
            };
            return (
              <Ribbon
                key={value}
                points={ticks.map(toPoint)}
                color={getSeriesColor("", index)}
                fillOpacity={0.18}
              />
            );
          })}
        </svg>
      )}
    </Frame>
  );
}
