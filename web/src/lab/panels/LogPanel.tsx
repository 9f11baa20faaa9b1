import { useComputed } from "@preact/signals";
import { useState } from "preact/hooks";
import { get } from "../../api";
import { grouped } from "../../format";
import { Field } from "../../ui/Field";
import { useLoad } from "../../ui/useLoad";
import type { Problem } from "../../wire";
import { about, overview, status } from "../connection";
import { act } from "../state";
import { MARKER_SIGNS } from "../Timeline";

export function LogPanel() {
  const log = overview.value?.log ?? [];
  return (
    <>
      <GoToTick />
      <Checksum />
      <ReportingTarget />
      {log.length === 0 && <p class="empty">Nothing of note has happened yet.</p>}
      <ol class="log" aria-label="Notable events">
        {log.map(({ tick, kind, text }) => (
          <li key={`${tick}${text}`}>
            <button
              type="button"
              class="link"
              title="Go to this tick"
              onClick={() => act({ do: "seek", tick })}
            >
              {grouped(tick)}
            </button>
            <span class={kind}>{MARKER_SIGNS[kind]}</span>
            {text}
          </li>
        ))}
      </ol>
    </>
  );
}

function ReportingTarget() {
  const world = about.value;
  if (!world || world.kind === "cells") return null;
  return <p class="dim reporting-target">This world reports to {world.reports_to ?? "no genebank"}.</p>;
}

function GoToTick() {
  const [typed, setTyped] = useState("");
  const [problem, setProblem] = useState<Problem | null>(null);
  return (
    <form
      class="inline"
      onSubmit={(event) => {
        event.preventDefault();
        const tick = Number(typed.replace(/[\s,_]/g, "") || NaN);
        const valid = Number.isSafeInteger(tick) && tick >= 0;
        setProblem(valid ? null : { message: "give a whole number, such as 25,000" });
        if (valid) act({ do: "seek", tick, pause: true });
      }}
    >
      <Field
        label="Go to tick"
        value={typed}
        onChange={setTyped}
        placeholder="past or future"
        problem={problem}
      />
      <button type="submit">Go</button>
    </form>
  );
}

function Checksum() {
  // A world that stands still sends a new status only when something has been done to it.
  const still = useComputed(() =>
    status.value?.playing || status.value?.seeking != null ? null : status.value,
  ).value;
  const { value } = useLoad(
    async () => still && { still, checksum: await get<string>("/api/lab/checksum") },
    [still],
  );
  if (!still) return <p class="dim">Pause to see the world's checksum.</p>;
  return (
    <p class="dim">Checksum {value?.still === still && <code class="checksum">{value.checksum}</code>}</p>
  );
}
