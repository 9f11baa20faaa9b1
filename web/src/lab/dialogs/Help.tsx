import { Dialog } from "../../ui/Dialog";
import { SHORTCUTS } from "../shortcuts";
import { MARKER_SIGNS } from "../Timeline";
import type { DialogProps } from "./props";

/** Beside this script, whose directory `refugium site` renames. */
const LICENCES_URL = new URL(/* @vite-ignore */ "licences.md", import.meta.url).href;

const MARKS = [
  ["saved", "A species is established: it is numerous enough for the genebank to save it."],
  ["succeeded", "It succeeds: it is more numerous still, which is worth a point there."],
  ["extinct", "It dies out, which costs a point."],
  ["action", "You, or the scenario, changed the world."],
] as const;

export function Help({ about, onClose }: DialogProps) {
  return (
    <Dialog title="Help" onClose={onClose}>
      <div class="stack">
        <p>
          Drag the map to pan it, and scroll or pinch to zoom. With a brush in hand, pan with the right
          button, Shift or two fingers.
        </p>
        <p>
          {about.kind === "cells"
            ? "The timeline shows how many cells are young and how many are mature. "
            : "The timeline is a Muller plot: each band is a species' share of the animals, and opens inside its ancestor's. "}
          Drag along it to go back to any tick. If you act in the past, a new branch begins, and the old one
          is kept.
        </p>
        <section>
          <h3>Marks above the timeline</h3>
          <ul class="signs">
            {MARKS.filter(([kind]) => kind === "action" || about.kind !== "cells").map(([kind, meaning]) => (
              <li key={kind}>
                <span class={kind}>{MARKER_SIGNS[kind]}</span>
                {meaning}
              </li>
            ))}
            {about.colourings.includes("tasks") && (
              <li>
                <span class="task">▏</span>A logic task is performed for the first time. Click it to see by
                whom.
              </li>
            )}
          </ul>
        </section>
        <section>
          <h3>Keys</h3>
          <ul class="shortcuts">
            {SHORTCUTS.map(({ keys, meaning }) => (
              <li key={meaning}>
                <span class="row">
                  {keys.map((key) => (
                    <kbd key={key}>{key}</kbd>
                  ))}
                </span>
                {meaning}
              </li>
            ))}
          </ul>
        </section>
        <small>
          The animals are Jonathan Ricketson's “Evolve the Future”; the cells are “A0's Game of Life”.{" "}
          <a href={LICENCES_URL} target="_blank" rel="noopener">
            Licences
          </a>
        </small>
      </div>
    </Dialog>
  );
}
