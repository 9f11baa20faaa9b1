import type { CodeLine } from "../wire";
import "./charts.css";

const SIGNS = { same: "", added: "+", removed: "−" };

/** A genome, with any changes from another marked by a sign as well as a colour. */
export function Listing({ lines, meanings }: { lines: CodeLine[]; meanings?: Record<string, string> }) {
  return (
    <ol class="listing">
      {lines.map(({ change, address, text }) => (
        <li key={`${change}${address}`} class={change}>
          <span class="address">{change === "removed" ? "" : address}</span>
          <span class="gutter">{SIGNS[change]}</span>
          <Instruction text={text} meanings={meanings} />
          {meanings && <span class="meaning">{meanings[text.split(" ")[0] ?? ""]?.replaceAll("`", "")}</span>}
        </li>
      ))}
    </ol>
  );
}

const CHANGES_SHOWN = 12;

/** Just the lines that differ, which are easy to miss in a long listing. */
export function Changes({ lines }: { lines: CodeLine[] }) {
  const changed = lines.filter(({ change }) => change !== "same");
  if (changed.length === 0) return null;
  return (
    <ul class="changes" aria-label="Changes">
      {changed.slice(0, CHANGES_SHOWN).map(({ change, address, text }) => (
        <li key={`${change}${address}`} data-change={change} title={`At address ${address}`}>
          {SIGNS[change]} {text}
        </li>
      ))}
      {changed.length > CHANGES_SHOWN && <li class="dim">and {changed.length - CHANGES_SHOWN} more</li>}
    </ul>
  );
}

export function Instruction({ text, meanings }: { text: string; meanings?: Record<string, string> }) {
  const [name = "", operand] = text.split(" ");
  return (
    <code title={meanings?.[name]} class={name === "nop" ? "label" : undefined}>
      {name} {operand && <em>{operand}</em>}
    </code>
  );
}
