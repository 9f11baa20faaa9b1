import { useState } from "preact/hooks";
import { send } from "../lab/connection";
import { kind } from "../lab/state";
import { link } from "../route";
import { Field } from "../ui/Field";
import { Problem } from "../ui/Problem";
import { useAttempt } from "../ui/useAttempt";
import type { Species } from "../wire";

export function ReleaseForm({ species }: { species: Species }) {
  const [count, setCount] = useState("10");
  const { problem, busy, attempt } = useAttempt(() => {
    location.hash = link("world");
  });
  if (kind.value === "cells") return <small>Open an animal world to release this species into it.</small>;
  return (
    <form
      class="inline"
      onSubmit={(event) => {
        event.preventDefault();
        attempt(send({ do: "release", species: species.id, count }));
      }}
    >
      <Field label="How many" value={count} onChange={setCount} problem={problem} />
      <button type="submit" class="primary" disabled={busy}>
        Release into the world
      </button>
    </form>
  );
}

/** The text of the tags field, and the record's tags when editing began. */
interface TagsEdit {
  text: string;
  originalTags: string[];
}

function splitTags(text: string): string[] {
  return text
    .split(/[,;]/)
    .map((tag) => tag.trim())
    .filter((tag) => tag !== "");
}

/** A tag from the command line can contain a separator, so tags are compared by their parts. */
function diffTags(edit: TagsEdit | undefined) {
  const parts = splitTags(edit?.text ?? "");
  const originalTags = edit?.originalTags ?? [];
  const retainedTags = originalTags.filter((tag) => splitTags(tag).every((part) => parts.includes(part)));
  return {
    add_tags: parts.filter((part) => !retainedTags.flatMap(splitTags).includes(part)),
    remove_tags: originalTags.filter((tag) => !retainedTags.includes(tag)),
  };
}

/** A field shows the record until the user edits it, and only edits are saved. */
export function LabelForm({ species, onSaved }: { species: Species; onSaved: () => void }) {
  const [nickname, setNickname] = useState<string>();
  const [tagsEdit, setTagsEdit] = useState<TagsEdit>();
  const { problem, busy, attempt } = useAttempt(() => {
    setNickname(undefined);
    setTagsEdit(undefined);
    onSaved();
  });
  const about = (key: string) => (problem?.key === key ? problem : null);
  return (
    <>
      <form
        class="inline"
        onSubmit={(event) => {
          event.preventDefault();
          attempt(send({ do: "label", species: species.id, nickname, ...diffTags(tagsEdit) }));
        }}
      >
        <Field
          label="Nickname"
          value={nickname ?? species.nickname ?? ""}
          onChange={(text) => setNickname(text === (species.nickname ?? "") ? undefined : text)}
          problem={about("nickname")}
        />
        <Field
          label="Tags"
          value={tagsEdit?.text ?? species.tags.join(", ")}
          onChange={(text) => setTagsEdit({ text, originalTags: tagsEdit?.originalTags ?? species.tags })}
          placeholder="hunter, fast"
          problem={about("tags")}
        />
        <button type="submit" disabled={busy}>
          Save
        </button>
      </form>
      <Problem problem={problem?.key ? null : problem} />
    </>
  );
}
