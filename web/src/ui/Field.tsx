import { useId } from "preact/hooks";
import type * as wire from "../wire";
import { Problem } from "./Problem";

interface Props {
  label: string;
  value: string;
  onChange: (value: string) => void;
  help?: string;
  choices?: string[];
  placeholder?: string;
  secret?: boolean;
  problem?: wire.Problem | null;
}

/** A labelled input, with its help and whatever is wrong with it. */
export function Field({ label, value, onChange, help, choices, placeholder, secret, problem }: Props) {
  const id = useId();
  const control = {
    id,
    value,
    "aria-invalid": Boolean(problem),
    "aria-describedby": `${id}-${problem ? "problem" : "help"}`,
    onInput: (event: { currentTarget: { value: string } }) => onChange(event.currentTarget.value),
  };
  const typed = { placeholder, autocomplete: "off", spellcheck: false, ...control };
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {choices?.length ? (
        <select {...control}>
          {choices.map((choice) => (
            <option key={choice} value={choice}>
              {choice || placeholder}
            </option>
          ))}
        </select>
      ) : secret ? (
        <input type="password" {...typed} />
      ) : (
        <input type="text" {...typed} />
      )}
      <small id={`${id}-help`}>{help}</small>
      <Problem problem={problem} id={`${id}-problem`} />
    </div>
  );
}
