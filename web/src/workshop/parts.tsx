import type { InstructionHelp, Interval } from "../wire";
import type { Analysis } from "./Analysis";
import { reveal } from "./state";

/** The server's sentences quote code between backticks. */
export function Prose({ text }: { text: string }) {
  return <>{text.split("`").map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
}

export function Notes({ notes }: { notes: string[] }) {
  return (
    <>
      {notes.map((note) => (
        <small key={note} class="test-note">
          {note}
        </small>
      ))}
    </>
  );
}

export function Synopsis({ instruction: { name, operand } }: { instruction: InstructionHelp }) {
  return (
    <code class="synopsis">
      {name}
      {operand !== "unused" && <em> n</em>}
    </code>
  );
}

export function LineLink({ line }: { line: number }) {
  return (
    <button type="button" class="link" onClick={() => reveal(line)}>
      Line {line}
    </button>
  );
}

export function Toggle({
  label,
  on,
  onChange,
}: {
  label: string;
  on: boolean;
  onChange: (on: boolean) => void;
}) {
  return (
    <label class="toggle">
      <input type="checkbox" checked={on} onChange={({ currentTarget }) => onChange(currentTarget.checked)} />
      {label}
    </label>
  );
}

/** While an analysis runs, its progress; afterwards, an offer to repeat it if the draft has changed. */
export function Progress({ of, again }: { of: Analysis<unknown>; again?: () => void }) {
  if (of.busy.value) {
    return (
      <div class="progress">
        <progress aria-label="Progress" value={of.progress.value ?? 0} />
        <button type="button" class="link" onClick={() => of.cancel()}>
          Cancel
        </button>
      </div>
    );
  }
  if (of.fresh.value || !of.result.value) return null;
  return (
    <p class="outdated">
      The animal or its world has changed since.{" "}
      {again && (
        <button type="button" class="link" onClick={again}>
          Run it again
        </button>
      )}
    </p>
  );
}

/** A share and its confidence interval, on a scale from 0 to 1 with a mark at `even`. */
export function Whisker({ share: { mean, low, high }, even }: { share: Interval; even: number }) {
  const at = (share: number) => `${share * 100}%`;
  return (
    <svg class="whisker" aria-hidden="true">
      <line class="scale" x1="0" x2="100%" y1="50%" y2="50%" />
      <line class="even" x1={at(even)} x2={at(even)} y1="0" y2="100%" />
      <line class="interval" x1={at(low)} x2={at(high)} y1="50%" y2="50%" />
      <circle cx={at(mean)} cy="50%" r="0.25em" />
    </svg>
  );
}
