import type { ComponentChildren } from "preact";

/** Named values in a grid. Those that are absent are left out. */
export function Facts({
  facts,
  class: name = "facts",
}: {
  facts: Record<string, ComponentChildren>;
  class?: string;
}) {
  return (
    <dl class={name}>
      {Object.entries(facts).map(
        ([term, value]) =>
          value != null && (
            <div key={term}>
              <dt>{term}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export function Swatch({ colour }: { colour: string }) {
  return <i class="swatch" style={{ background: colour }} />;
}
