// The draft that this tab has open.
import { computed, signal } from "@preact/signals";
import { Refusal } from "../api";
import type { Draft, DraftList } from "../wire";
import {
  createSession,
  type DraftState,
  findUnsaved,
  flushDrafts,
  listDrafts,
  loadDraft,
  scheduleSave,
} from "./draftStore";

/** In session storage, so that a reload returns to the same draft. */
const OPEN_DRAFT_KEY = "refugium.open-draft";
/** A half-typed word is not assembled. */
export const TYPING_DELAY_MS = 250;
export const EMPTY_DRAFT: Draft = { name: "", source: "", world: null, line: [] };

export const current = signal<DraftState | undefined>(undefined);
export const draft = computed(() => current.value?.draft ?? EMPTY_DRAFT);
export const sessionKey = computed(() => current.value?.session.key);
export const source = computed(() => draft.value.source);

addEventListener("focus", () => reloadCurrentDraft().catch(() => {}));
addEventListener("pagehide", () => {
  if (!current.value) return;
  const { session, draft, editedAt } = current.value;
  try {
    sessionStorage.setItem(OPEN_DRAFT_KEY, JSON.stringify(editedAt ? { id: session.id } : { draft }));
  } catch {
    // A reload then opens the most recently edited draft.
  }
});

/** Opens the draft that this tab had before a reload, or else the most recently edited one. */
export async function restoreDraft(): Promise<void> {
  if (current.value) return;
  const { id, draft } = readOpenDraft();
  if (draft) return createDraft(draft);
  const { drafts } = await listDrafts();
  const summary = drafts.find(({ version }) => version.id === id) ?? drafts[0];
  if (summary) await openDraft(summary.version.id);
}

export function createDraft(opened: Draft): void {
  // The editor knows one kind of line end, and the server's offsets must agree with it.
  current.value = {
    session: createSession(),
    draft: { ...opened, source: opened.source.replace(/\r\n?/g, "\n") },
  };
}

export async function openDraft(id: string): Promise<void> {
  const state = await loadDraft(id);
  if (!state) throw new Refusal({ message: "that draft has been deleted" });
  current.value = state;
}

export function editDraft(changes: Partial<Draft>): void {
  if (!current.value) return;
  const { session, draft, editedAt = 0 } = current.value;
  current.value = { session, draft: { ...draft, ...changes }, editedAt: Math.max(Date.now(), editedAt + 1) };
  scheduleSave(current.value);
}

export async function listOtherDrafts(): Promise<DraftList> {
  const { drafts, errors } = await listDrafts();
  return { drafts: drafts.filter(({ version }) => version.id !== current.value?.session.id), errors };
}

/** Takes in what another tab or lab has saved, unless this tab has changes of its own. */
async function reloadCurrentDraft(): Promise<void> {
  await flushDrafts();
  const state = current.value;
  if (!state?.editedAt || findUnsaved(state.session)) return;
  const stored = await loadDraft(state.session.id);
  if (!stored || current.value !== state || stored.session.revision === state.session.revision) return;
  state.session.revision = stored.session.revision;
  current.value = { ...stored, session: state.session };
}

function readOpenDraft(): { id?: string; draft?: Draft } {
  try {
    return JSON.parse(sessionStorage.getItem(OPEN_DRAFT_KEY) ?? "{}");
  } catch {
    return {};
  }
}
