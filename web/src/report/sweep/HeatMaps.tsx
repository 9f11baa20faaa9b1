import { scaleLinear } from "d3-scale";
import { useState } from "preact/hooks";
import { SaveChart } from "../../charts/SaveChart";
import { grouped } from "../../format";
import type { HeatMap, SettingPair } from "../../wire";
import { Chooser, Section } from "../parts";
import { formatValue } from "./estimates";
import { ValueAxis } from "./ValueAxis";

/** Samples of viridis, whose lightness rises evenly. */
const getColor = scaleLinear(
  [0, 0.25, 0.5, 0.75, 1],
  ["#440154", "#3b528b", "#21918c", "#5ec962", "#fde725"],
);
const LEGEND_STEPS = Array.from({ length: 17 }, (_, index) => index / 16);
const MAX_ROW_LABELS = 10;

/** With a third setting, one quantity at each of its values. Otherwise, every quantity. */
export function HeatMaps({ pairs }: { pairs: SettingPair[] }) {
  const [pair, setPair] = useState(pairs[0]);
  const [column, setColumn] = useState("population");
  if (!pair) return null;
  const { layers, maps, pooled } = pair;
  const chosenMap = maps.find((map) => map.column === column) ?? maps[0];
  const pooling = pooled.length > 0 ? ` Runs are pooled over ${pooled.join(" and ")}.` : "";
  return (
    <Section
      title="Heat maps"
      hint={`Means as the runs ended. A blank cell has no run with the figure.${pooling}`}
    >
      {pairs.length > 1 && (
        <Chooser
          title="Over"
          label="Pairs of settings"
          options={pairs}
          chosen={pair}
          getName={({ x, y }) => `${x.setting} × ${y.setting}`}
          onChoose={setPair}
        />
      )}
      {layers.setting && (
        <Chooser
          title="Of"
          label="Quantities"
          options={maps}
          chosen={chosenMap}
          getName={({ title }) => title}
          onChoose={(map) => setColumn(map.column)}
        />
      )}
      <div class="charts">
        {layers.setting && chosenMap
          ? layers.values.map((value, index) => (
              <HeatMapChart key={value} pair={pair} map={chosenMap} layerIndex={index} />
            ))
          : maps.map((map) => <HeatMapChart key={map.column} pair={pair} map={map} layerIndex={0} />)}
      </div>
    </Section>
  );
}

interface ChartProps {
  pair: SettingPair;
  map: HeatMap;
  layerIndex: number;
}

/** All layers of a map have one colour scale. `y` rises upwards. */
function HeatMapChart({ pair: { x, y, layers }, map, layerIndex }: ChartProps) {
  const [columnCount, rowCount] = [x.values.length, y.values.length];
  const means = map.means.filter((mean) => mean != null);
  const [min, max] = map.is_share ? [0, 1] : [Math.min(...means), Math.max(...means)];
  const toFraction = scaleLinear([min, max], [0, 1]);
  const cells = y.values.flatMap((yValue, row) =>
    x.values.map((xValue, column) => {
      const index = (layerIndex * rowCount + row) * columnCount + column;
      return { xValue, yValue, row, column, mean: map.means[index], runCount: map.run_counts[index] ?? 0 };
    }),
  );
  const layer = layers.setting && `${layers.setting} = ${layers.values[layerIndex]}`;
  const labelStep = Math.ceil(rowCount / MAX_ROW_LABELS);
  const getRows = () => [
    [x.setting, y.setting, ...(layer ? [layers.setting] : []), map.column, "runs"],
    ...cells.map((it) => [
      it.xValue,
      it.yValue,
      ...(layer ? [layers.values[layerIndex]] : []),
      it.mean,
      it.runCount,
    ]),
  ];
  return (
    <figure class="series heat-map" aria-label={`Heat map of ${map.title}`}>
      <figcaption>
        <h3>{map.title}</h3>
        <span>{layer || map.unit}</span>
      </figcaption>
      <p class="axis-title vertical">↑ {y.setting}</p>
      <div class="cells">
        <ol>
          {y.values.map((value, row) => (
            <li key={value} title={value}>
              <span>{row % labelStep === 0 && value}</span>
            </li>
          ))}
        </ol>
        <svg
          viewBox={`0 0 ${columnCount} ${rowCount}`}
          preserveAspectRatio="none"
          role="img"
          aria-label={`${map.title} by ${x.setting} and ${y.setting}`}
        >
          {cells.map(
            ({ xValue, yValue, row, column, mean, runCount }) =>
              mean != null && (
                <rect
                  key={`${row} ${column}`}
                  x={column}
                  y={rowCount - 1 - row}
                  width="1"
                  height="1"
                  fill={getColor(toFraction(mean))}
                  shape-rendering="crispEdges"
                >
                  <title>{`${x.setting} = ${xValue}, ${y.setting} = ${yValue}: ${formatValue(mean, map)}, n = ${grouped(runCount)}`}</title>
                </rect>
              ),
          )}
        </svg>
        <ValueAxis values={x.values} />
        <p class="axis-title">{x.setting}</p>
      </div>
      <p class="color-scale">
        <b>{formatValue(min, map)}</b>
        {LEGEND_STEPS.map((fraction) => (
          <i key={fraction} style={{ background: getColor(fraction) }} />
        ))}
        <b>{formatValue(max, map)}</b>
      </p>
      <SaveChart name={`${map.title} heat map ${layer}`} getRows={getRows} />
    </figure>
  );
}
