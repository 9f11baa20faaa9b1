import type { ComponentChildren, Ref } from "preact";
import { SaveChart } from "../charts/SaveChart";
import { grouped, percent } from "../format";
import { Prose } from "../ui/Prose";
import type { Fraction } from "../wire";

export function Section({
  title,
  hint,
  children,
}: {
  title: string;
  hint?: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <section aria-label={title}>
      <header>
        <h2>{title}</h2>
        <p class="dim">{hint}</p>
      </header>
      {children}
    </section>
  );
}

export function Story({ sentences }: { sentences: string[] }) {
  return (
    <div class="story">
      {sentences.map((sentence) => (
        <p key={sentence}>
          <Prose text={sentence} />
        </p>
      ))}
    </div>
  );
}

interface ChooserProps<Option> {
  title: string;
  label: string;
  options: Option[];
  chosen?: Option;
  getName: (option: Option) => string | number;
  onChoose: (option: Option) => void;
  elementRef?: Ref<HTMLElement>;
  children?: ComponentChildren;
}

/** A row of buttons, one of which is pressed. */
export function Chooser<Option>(props: ChooserProps<Option>) {
  const { title, label, options, chosen, getName, onChoose, elementRef, children } = props;
  return (
    <nav class="chooser" aria-label={label} ref={elementRef}>
      <h2>{title}</h2>
      {options.map((option) => (
        <button
          key={getName(option)}
          type="button"
          aria-pressed={option === chosen}
          onClick={() => onChoose(option)}
        >
          {getName(option)}
        </button>
      ))}
      {children}
    </nav>
  );
}

export function GeneDownload({ name, source }: { name: string; source: string }) {
  return (
    <a class="button" href={`data:text/plain,${encodeURIComponent(source)}`} download={`${name}.gene`}>
      Save as .gene
    </a>
  );
}

export const share = (value: number) => (value > 0 && value < 0.01 ? "<1%" : percent(value));

export function getEndingColor(ending: string): string {
  if (ending.startsWith("died")) return "#cc79a7";
  return ending.startsWith("stalled") ? "#e69f00" : "#56b4e9";
}

export function Bar({ part, colour }: { part: number; colour: string }) {
  return (
    <span class="bar">
      <i style={{ width: `${part * 100}%`, background: colour }} />
    </span>
  );
}

interface FractionsProps {
  title: string;
  fractions: Fraction[];
  getColor: (name: string, index: number) => string;
}

export function Fractions({ title, fractions, getColor }: FractionsProps) {
  if (fractions.length === 0) return null;
  return (
    <figure class="portions">
      <h3>{title}</h3>
      <ul>
        {fractions.map((fraction, index) => (
          <li key={fraction.name}>
            <span>{fraction.name}</span>
            <Bar part={fraction.share} colour={getColor(fraction.name, index)} />
            <b>{grouped(fraction.count)}</b>
            <small>{share(fraction.share)}</small>
          </li>
        ))}
      </ul>
      <SaveChart
        name={title}
        getRows={() => [["name", "count", "share"], ...fractions.map((it) => [it.name, it.count, it.share])]}
      />
    </figure>
  );
}
