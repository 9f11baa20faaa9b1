import { Download, FlaskConical, FolderOpen, Link, Sprout } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { ask, problemOf, workerLab } from "../api";
import { capitalised, grouped } from "../format";
import { about } from "../lab/connection";
import { kind, show } from "../lab/state";
import { buildFileLink } from "../links";
import { link } from "../route";
import { IconButton } from "../ui/IconButton";
import { LinkDialog } from "../ui/LinkDialog";
import { Problem } from "../ui/Problem";
import { saveFile } from "../ui/saveFile";
import { useAttempt } from "../ui/useAttempt";
import type { EditorReference, Kind } from "../wire";
import { conditions } from "./Analysis";
import { conflictName, getTitle, saveError } from "./draftStore";
import { draft, editDraft, source, TYPING_DELAY_MS } from "./drafts";
import { Editor, underCursor } from "./editor/Editor";
import { OpenDialog } from "./OpenDialog";
import { LineLink, Prose, Synopsis } from "./parts";
import { briefDraft, review, test } from "./state";

/** The editor, with all that is done to a draft as a whole. */
export function Desk({ handbook }: { handbook: EditorReference }) {
  const [opening, setOpening] = useState(false);
  const [isLinking, setLinking] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => review.run(briefDraft()), review.result.peek() ? TYPING_DELAY_MS : 0);
    return () => clearTimeout(timer);
  }, [conditions.value]);
  return (
    <section class="desk" aria-label="Editor">
      <div class="desk-bar">
        <input
          aria-label="Name"
          placeholder="Name your animal"
          maxLength={48}
          spellcheck={false}
          value={draft.value.name}
          onInput={({ currentTarget }) => editDraft({ name: currentTarget.value })}
        />
        <IconButton icon={FolderOpen} label="Open" worded onClick={() => setOpening(true)} />
        <IconButton icon={Download} label="Download" worded onClick={() => saveFile(buildGeneFile())} />
        {workerLab && <IconButton icon={Link} label="Link" onClick={() => setLinking(true)} />}
      </div>
      <SaveStatus />
      <Editor instructions={handbook.instructions} />
      <div class="desk-notes">
        <p class="cursor-help">
          {underCursor.value ? (
            <>
              <Synopsis instruction={underCursor.value} /> {underCursor.value.meaning}
            </>
          ) : (
            "Ctrl+Space lists the instructions. Click a line's number to set a breakpoint."
          )}
        </p>
        <Status />
      </div>
      <Actions />
      {isLinking && (
        <LinkDialog
          description="This link holds the genome, and opens it in anyone's workshop."
          buildLink={() => buildFileLink("workshop", buildGeneFile().name, buildGeneFile())}
          onClose={() => setLinking(false)}
        />
      )}
      {opening && <OpenDialog founders={handbook.founders} onClose={() => setOpening(false)} />}
    </section>
  );
}

function SaveStatus() {
  const dismissConflict = () => {
    conflictName.value = null;
  };
  return (
    <div class="save-status">
      <Problem problem={saveError.value} />
      {conflictName.value && (
        <p class="problem" role="alert">
          “{conflictName.value}” was also changed in another tab or lab.
          <span>
            Your version is saved as a separate draft, and the other is under Open.{" "}
            <button type="button" class="link" onClick={dismissConflict}>
              Dismiss
            </button>
          </span>
        </p>
      )}
    </div>
  );
}

function Status() {
  const found = review.result.value;
  const describe = () => {
    if (!source.value.trim()) return "No words yet";
    if (!found) return review.problem.value?.message;
    if (found.fails) {
      const { line, message, help } = found.fails;
      return (
        <span class="fault">
          <LineLink line={line} /> <Prose text={capitalised(help ? `${message}; ${help}` : message)} />
        </span>
      );
    }
    const { words, species, warnings } = found.assembles;
    return (
      <>
        {grouped(words)} word{words > 1 && "s"} · {species}
        {warnings.length > 0 && (
          <span class="warning">
            {" "}
            · {warnings.length} warning{warnings.length > 1 && "s"}
          </span>
        )}
      </>
    );
  };
  return (
    <p class="assembly" role="status">
      {describe()}
    </p>
  );
}

function Actions() {
  const [count, setCount] = useState("10");
  const { problem, busy, attempt } = useAttempt(() => {
    show("species");
    location.hash = link("world");
  });
  const hasCells = kind.value === "cells";
  return (
    <div class="desk-actions">
      <Problem problem={problem} />
      <div class="row">
        <button type="button" class="primary" title="Test (Ctrl+Enter)" onClick={test}>
          <FlaskConical aria-hidden="true" /> Test
        </button>
        <select
          aria-label="Where to test"
          value={draft.value.world ?? (hasCells ? "animals" : "")}
          onChange={({ currentTarget }) => editDraft({ world: (currentTarget.value as Kind) || null })}
        >
          {!hasCells && <option value="">in this world</option>}
          <option value="animals">in animals</option>
          <option value="meadow">in the meadow</option>
        </select>
      </div>
      <form
        class="row"
        title={hasCells ? "Open an animal world first" : `Into ${about.value?.title}, on random squares`}
        onSubmit={(event) => {
          event.preventDefault();
          attempt(ask("release", { draft: draft.value, count }).then(() => null, problemOf));
        }}
      >
        <input
          aria-label="How many"
          inputMode="numeric"
          value={count}
          onInput={({ currentTarget }) => setCount(currentTarget.value)}
        />
        <button type="submit" disabled={busy}>
          <Sprout aria-hidden="true" /> Release
        </button>
      </form>
    </div>
  );
}

const buildGeneFile = () => new File([source.value], `${getTitle(draft.value)}.gene`);
