import { FilePlus, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { ask, problemOf } from "../api";
import { dated } from "../format";
import { Dialog } from "../ui/Dialog";
import { Field } from "../ui/Field";
import { FileInput } from "../ui/FileInput";
import { IconButton } from "../ui/IconButton";
import { Problem } from "../ui/Problem";
import { useAttempt } from "../ui/useAttempt";
import { useLoad } from "../ui/useLoad";
import type { Draft, DraftSummary, FounderCard } from "../wire";
import { deleteDraft, getTitle } from "./draftStore";
import { createDraft, EMPTY_DRAFT, listOtherDrafts, openDraft } from "./drafts";
import { Prose } from "./parts";

const WORLDS = { animals: "Founders of the animal world", meadow: "Founders of the meadow" };

/** Opening another animal closes this dialog, since each draft has a desk of its own. */
export function OpenDialog({ founders, onClose }: { founders: FounderCard[]; onClose: () => void }) {
  const [name, setName] = useState("");
  const [deleteCount, setDeleteCount] = useState(0);
  const { drafts = [], errors = [] } = useLoad(listOtherDrafts, [deleteCount]).value ?? {};
  const deletion = useAttempt(() => {});
  const { problem, busy, attempt } = useAttempt(onClose);
  const open = (opening: Promise<Draft>) => attempt(opening.then(createDraft).then(() => null, problemOf));
  const remove = async (summary: DraftSummary) => {
    if (!confirm(`Delete the draft “${getTitle(summary)}”?`)) return;
    await deletion.attempt(deleteDraft(summary.version).then(() => null, problemOf));
    setDeleteCount((count) => count + 1);
  };
  return (
    <Dialog title="Open an animal" wide onClose={onClose}>
      <div class="stack">
        <div class="openings">
          <button type="button" onClick={() => createDraft(EMPTY_DRAFT)}>
            <FilePlus aria-hidden="true" /> New animal
          </button>
          <form
            class="inline"
            onSubmit={(event) => {
              event.preventDefault();
              open(ask("open", { species: name }));
            }}
          >
            <Field label="A species in the genebank" placeholder="Its name" value={name} onChange={setName} />
            <button type="submit" disabled={busy || !name.trim()}>
              Find
            </button>
          </form>
          <div class="field open">
            <label for="gene">A .gene file</label>
            <FileInput
              id="gene"
              disabled={busy}
              onChoose={(file) => open(ask("read", file, { parameters: { name: file.name } }))}
            />
          </div>
        </div>
        <Problem problem={problem ?? deletion.problem} />
        {errors.map((error) => (
          <Problem key={error.message} problem={error} />
        ))}
        {drafts.length > 0 && (
          <section>
            <h3>Your drafts</h3>
            <ul class="shelf">
              {drafts.map((summary) => (
                <li key={summary.version.id}>
                  <button
                    type="button"
                    onClick={() => attempt(openDraft(summary.version.id).then(() => null, problemOf))}
                  >
                    <b>{getTitle(summary)}</b>
                    <small>{dated(summary.edited_at)}</small>
                  </button>
                  <IconButton
                    icon={Trash2}
                    label={`Delete ${getTitle(summary)}`}
                    onClick={() => remove(summary)}
                  />
                </li>
              ))}
            </ul>
          </section>
        )}
        {Object.entries(WORLDS).map(([world, heading]) => (
          <section key={world}>
            <h3>{heading}</h3>
            <ul class="shelf">
              {founders
                .filter((founder) => founder.world === world)
                .map(({ name, description }) => (
                  <li key={name}>
                    <button type="button" onClick={() => open(ask("open", { species: name }))}>
                      <b>{name}</b>
                      <small>
                        <Prose text={description} />
                      </small>
                    </button>
                  </li>
                ))}
            </ul>
          </section>
        ))}
      </div>
    </Dialog>
  );
}
