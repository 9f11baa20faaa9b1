import { TimeSeries } from "../../charts/TimeSeries";
import { grouped } from "../../format";
import type { Modes } from "../../wire";
import { Section, Story } from "../parts";

const METRICS = [
  { key: "change", title: "Change", unit: "components", name: "absent at the previous point" },
  { key: "novelty", title: "Novelty", unit: "components", name: "absent at all earlier points" },
  { key: "complexity", title: "Complexity", unit: "informative sites", name: "most of any component" },
  { key: "ecology", title: "Ecology", unit: "bits", name: "entropy of the components" },
] as const;

export function ModesView({ modes }: { modes: Modes }) {
  const { points } = modes;
  const ticks = points.map(({ tick }) => tick);
  return (
    <Section
      title="Is it still evolving?"
      hint={`The MODES metrics (Dolson, Vostinar, Wiser and Ofria, 2019). A genome counts if its animals still have descendants ${grouped(modes.filter_generations)} generations later. Its component is the sequence of its informative sites: the words without which it ${modes.uses_contests ? "loses contests" : "behaves differently"}.`}
    >
      <Story sentences={modes.sentences} />
      {points.length > 1 && (
        <div class="charts halves">
          {METRICS.map(({ key, title, unit, name }) => {
            const series = [{ name, values: points.map((point) => point[key]) }];
            return (
              <TimeSeries key={key} ticks={ticks} chart={{ title, unit, stacked: false, series }} hasAxis />
            );
          })}
        </div>
      )}
    </Section>
  );
}
