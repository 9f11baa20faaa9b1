import { grouped, percent } from "../../format";
import type { SenseEffect, Senses } from "../../wire";
import { Prose, Whisker } from "../parts";

const EFFECTS: Record<SenseEffect, string> = {
  never_executed: "Never executed",
  no_effect: "Executed, but never changes a decision",
  changes_behaviour: "Changes behaviour",
  untestable: "Cannot be tested",
};

export function SenseResults({ senses }: { senses: Senses }) {
  return (
    <section aria-label="Senses">
      <h3>Senses</h3>
      <p>
        <Prose text={senses.summary} />
      </p>
      <table class="sheet senses">
        <tbody>
          {senses.instructions.map(({ instruction, effect, knockout, replacement }) => (
            <tr key={instruction}>
              <td class="word">
                <code>{instruction}</code>
              </td>
              <td>{EFFECTS[effect]}</td>
              <td class={`impact ${knockout?.impact ?? ""}`} title={`Replaced by ${replacement.join(", ")}`}>
                {knockout && `${knockout.impact} as a constant`}
              </td>
              <td
                class={`share ${knockout?.impact ?? ""}`}
                title={knockout?.share ? percent(knockout.share.mean) : undefined}
              >
                {knockout?.share && <Whisker share={knockout.share} even={0.5} />}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <small class="footnote">
        A sense that is knocked out always gives its median reading. It is tested on {senses.width} ×{" "}
        {senses.height} squares with the world's terrain, for {grouped(senses.ticks)} ticks.
      </small>
    </section>
  );
}
