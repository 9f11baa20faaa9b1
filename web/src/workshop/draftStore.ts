// Saves drafts to the lab's data directory. An edit stays in browser storage until the server has stored it.
import { signal } from "@preact/signals";
import { ask, problemOf } from "../api";
import type { Draft, DraftList, DraftVersion, Problem, SaveDraftRequest, StoredDraft } from "../wire";
import { BACKUP_PREFIX, listBackupKeys } from "./backups";

/** One opening of a draft in one tab. A save updates `id` and `revision`. */
export interface EditSession {
  readonly key: string;
  id: string;
  revision?: string;
}

export interface DraftState {
  session: EditSession;
  draft: Draft;
  /** In milliseconds since 1970. A draft that has never been edited is not stored. */
  editedAt?: number;
}

/** An entry of browser storage. Release 0.1.0 kept all drafts there, without a `session`. */
interface BackupV1 {
  key: string;
  draft: Draft;
  edited?: number;
  session?: EditSession;
}

const SAVE_DELAY_MS = 300;
const RETRY_DELAY_MS = 3000;

/** Set until every edit has been saved. */
export const saveError = signal<Problem | null>(null);
/** The name of a draft that was saved as a copy, until the user dismisses the notice. */
export const conflictName = signal<string | null>(null);

/** By session key. `backup` is the text in browser storage, if it could be written. */
const unsaved = new Map<string, DraftState & { backup?: string }>();
let saveTimer: ReturnType<typeof setTimeout> | undefined;
let lastFlush = Promise.resolve();

for (const key of listBackupKeys()) adoptBackup(key);
addEventListener("beforeunload", (event) => {
  if (saveError.value || [...unsaved.values()].some((state) => !state.backup)) event.preventDefault();
});

export function createSession(version?: DraftVersion): EditSession {
  // `crypto.randomUUID` exists only under HTTPS and on localhost.
  const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  return { key, id: key, ...version };
}

export const findUnsaved = (session: EditSession): DraftState | undefined => unsaved.get(session.key);

export function scheduleSave(state: DraftState): void {
  const { session, draft, editedAt } = state;
  const key = BACKUP_PREFIX + session.key;
  let backup: string | undefined = JSON.stringify({
    key,
    draft,
    edited: editedAt,
    session,
  } satisfies BackupV1);
  try {
    localStorage.setItem(key, backup);
  } catch {
    backup = undefined;
  }
  unsaved.set(session.key, { ...state, backup });
  saveTimer ??= setTimeout(flushDrafts, SAVE_DELAY_MS);
}

/** Resolves once every unsaved draft has been sent, whether or not the server stored it. */
export function flushDrafts(): Promise<void> {
  clearTimeout(saveTimer);
  saveTimer = undefined;
  lastFlush = lastFlush.then(saveAll);
  return lastFlush;
}

/** The most recently edited first, with those that could not be saved. */
export async function listDrafts(): Promise<DraftList> {
  await flushDrafts();
  const { drafts, errors } = await ask<DraftList>("drafts/list", {}).catch((error) => ({
    drafts: [],
    errors: [problemOf(error)],
  }));
  const summaries = new Map(drafts.map((summary) => [summary.version.id, summary]));
  for (const { session, draft, editedAt = 0 } of unsaved.values()) {
    const version = { id: session.id, revision: session.revision ?? "" };
    summaries.set(session.id, { version, name: draft.name, edited_at: editedAt });
  }
  return { drafts: [...summaries.values()].sort((a, b) => b.edited_at - a.edited_at), errors };
}

export async function loadDraft(id: string): Promise<DraftState | undefined> {
  const pending = [...unsaved.values()].find(({ session }) => session.id === id);
  if (pending) return pending;
  const stored = await ask<StoredDraft | null>("drafts/load", [id]);
  if (!stored) return undefined;
  return { session: createSession(stored.version), draft: stored.draft, editedAt: stored.edited_at };
}

export async function deleteDraft(version: DraftVersion): Promise<void> {
  for (const { session, backup } of unsaved.values()) {
    if (session.id === version.id) removeUnsaved(session.key, backup);
  }
  await ask("drafts/delete", version);
}

function adoptBackup(storageKey: string): void {
  const backup = localStorage.getItem(storageKey) ?? "";
  try {
    const { draft, edited, session }: BackupV1 = JSON.parse(backup);
    const key = storageKey.slice(BACKUP_PREFIX.length);
    if (typeof draft.source !== "string") return;
    unsaved.set(key, { session: session ?? { key, id: key }, draft, editedAt: edited ?? Date.now(), backup });
  } catch {
    // Not a draft, so it is left where it is.
  }
}

function removeUnsaved(key: string, backup: string | undefined): void {
  unsaved.delete(key);
  // If the text differs, it is a newer edit from the tab that owns the session.
  if (backup && localStorage.getItem(BACKUP_PREFIX + key) === backup)
    localStorage.removeItem(BACKUP_PREFIX + key);
}

async function saveAll(): Promise<void> {
  let lastError: Problem | null = null;
  for (const state of [...unsaved.values()]) {
    const { session, draft, editedAt = 0 } = state;
    const { id, revision, key } = session;
    const request: SaveDraftRequest = {
      id,
      base_revision: revision,
      session: key,
      edited_at: editedAt,
      draft,
    };
    try {
      const version = await ask<DraftVersion>("drafts/save", request);
      if (version.id !== id) conflictName.value = getTitle(draft);
      Object.assign(session, version);
      if (unsaved.get(key) === state) removeUnsaved(key, state.backup);
    } catch (error) {
      const { message, help } = problemOf(error);
      lastError = {
        message: `the draft “${getTitle(draft)}” is not saved: ${message}`,
        help: `${help ? `${help}. ` : ""}Refugium keeps trying. Download the draft before you leave`,
      };
    }
  }
  saveError.value = lastError;
  if (lastError) saveTimer ??= setTimeout(flushDrafts, RETRY_DELAY_MS);
}

export const getTitle = ({ name }: { name: string }) => name.trim() || "untitled";
