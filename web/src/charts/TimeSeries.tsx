import { compact } from "../format";
import { Swatch } from "../ui/Facts";
import type { Chart } from "../wire";
import { Axis, createYScale } from "./Axis";
import { Ribbon } from "./Ribbon";
import { buildSeriesRows, SaveChart } from "./SaveChart";
import { useCursor } from "./useCursor";
import "./charts.css";

/** After Okabe and Ito's set for colour-blind readers, lightened for a dark ground. */
const COLORS = ["#56b4e9", "#e69f00", "#7fe0c3", "#cc79a7", "#f0e442", "#a9b4c0", "#e2703a"];

/** A cause of death keeps its colour when another first appears. */
const CAUSES = ["battle", "starvation", "fault", "eaten", "exhaustion", "removed", "mortality"];

export function getSeriesColor(name: string, index: number): string {
  return COLORS[CAUSES.includes(name) ? CAUSES.indexOf(name) : index % COLORS.length] ?? "";
}

interface Props {
  ticks: number[];
  chart: Chart;
  /** The tick whose values are shown while the pointer is elsewhere; the last by default. */
  cursor?: number;
  hasAxis?: boolean;
}

export function TimeSeries({ ticks, chart, cursor, hasAxis }: Props) {
  const { from, to, x, hoveredTick, shownTick, shownIndex, pointerHandlers } = useCursor(ticks, cursor);

  let baseline = ticks.map(() => 0);
  const layers = chart.series.map(({ name, values }, index) => {
    const lower = baseline;
    const upper = values.map((value, tickIndex) => (value ?? 0) + (lower[tickIndex] ?? 0));
    if (chart.stacked) baseline = upper;
    return { name, values, lower, upper, color: getSeriesColor(name, index) };
  });
  const { y, max } = createYScale(layers.flatMap(({ upper }) => upper));
  const toPoints = ({ values, lower, upper }: (typeof layers)[number]) =>
    ticks.map((tick, index) => {
      const top = y(upper[index] ?? 0);
      return values[index] == null ? null : { x: x(tick), y: top, lower: y(lower[index] ?? 0), upper: top };
    });

  return (
    <figure class="series">
      <figcaption>
        <h3>{chart.title}</h3>
        <span>{hoveredTick === undefined ? chart.unit : `tick ${compact(hoveredTick)}`}</span>
      </figcaption>
      <div class="plot" {...pointerHandlers}>
        <svg
          viewBox="0 0 100 100"
          preserveAspectRatio="none"
          role="img"
          aria-label={`${chart.title} over time`}
        >
          {layers.map((layer, index) => (
            <Ribbon
              key={layer.name}
              points={toPoints(layer)}
              color={layer.color}
              fillOpacity={chart.stacked ? 0.8 : index === 0 ? 0.12 : 0}
              hasLine={!chart.stacked}
            />
          ))}
          {shownTick < to && <line class="screen-only" x1={x(shownTick)} x2={x(shownTick)} y1="0" y2="100" />}
        </svg>
        <span class="top">{compact(max)}</span>
        <span class="top export-only" style={{ top: "calc(100% - 0.5rem)" }}>
          0
        </span>
      </div>
      <div class={hasAxis ? undefined : "export-only"}>
        <Axis span={[from, to]} count={5} />
      </div>
      <ul class="key">
        {layers.map(({ name, values, color }) => (
          <li key={name}>
            <Swatch colour={color} />
            {name} <b class="screen-only">{values[shownIndex] == null ? "–" : compact(values[shownIndex])}</b>
          </li>
        ))}
      </ul>
      <SaveChart name={chart.title} getRows={() => buildSeriesRows("tick", ticks, chart.series)} />
    </figure>
  );
}
