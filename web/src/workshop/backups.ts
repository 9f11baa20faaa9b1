export const BACKUP_PREFIX = "refugium.draft.";

/** The keys of the drafts in browser storage, which have yet to reach the data directory. */
export function listBackupKeys(): string[] {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(BACKUP_PREFIX));
  } catch {
    return [];
  }
}
