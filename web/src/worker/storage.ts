// A lab's files in IndexedDB. Every tab of an origin shares them.
import type { Bytes } from "./messages";

const DATABASE_NAME = "refugium";
const DATABASE_VERSION = 1;
/** Both are keyed by path. Listing a directory reads only the metadata. */
const STORE_NAMES = ["contents", "metadata"] as const;

/** The stored format of a file's metadata. */
interface MetadataV1 {
  path: string;
  byte_count: number;
  /** In seconds since 1970. */
  modified_at: number;
}

export class FileStorage {
  /** Each waits for the worker's event loop, so the world should not hold that meanwhile. */
  pendingReadCount = 0;
  private database?: IDBDatabase;
  private openError: unknown;

  /** Never rejects: if the browser refuses, so does every transaction. */
  async open(): Promise<void> {
    try {
      const request = indexedDB.open(DATABASE_NAME, DATABASE_VERSION);
      request.onupgradeneeded = () => {
        for (const name of STORE_NAMES) request.result.createObjectStore(name);
      };
      const database = await waitForRequest(request);
      // Otherwise this tab would block a newer release, or the deletion of the site's data.
      database.onversionchange = () => database.close();
      this.database = database;
    } catch (error) {
      this.openError = error;
    }
  }

  beginTransaction(isWrite: boolean): FileTransaction {
    if (!this.database) throw this.openError;
    return new FileTransaction(
      this,
      this.database.transaction(STORE_NAMES, isWrite ? "readwrite" : "readonly"),
    );
  }
}

/** `Transaction` in `crates/lab/src/platform.rs` describes the methods. */
export class FileTransaction {
  private readonly contents: IDBObjectStore;
  private readonly metadata: IDBObjectStore;
  /** Resolves to the error, if the transaction aborts. */
  private readonly outcome: Promise<DOMException | null>;
  private hasUncommittedWrites = false;

  constructor(
    private readonly storage: FileStorage,
    private readonly transaction: IDBTransaction,
  ) {
    this.contents = transaction.objectStore("contents");
    this.metadata = transaction.objectStore("metadata");
    this.outcome = new Promise((resolve) => {
      transaction.oncomplete = () => resolve(null);
      transaction.onabort = () => resolve(transaction.error ?? new DOMException("the write was aborted"));
    });
  }

  async readFile(path: string): Promise<Bytes | undefined> {
    return this.read(this.contents.get(path));
  }

  /** Returns JSON. */
  async listDirectory(directory: string): Promise<string> {
    const entries = new Map<string, object>();
    const files = await this.read<MetadataV1[]>(this.metadata.getAll(getDirectoryRange(directory)));
    for (const { path, byte_count, modified_at } of files) {
      const [name = ""] = path.slice(directory.length + 1).split("/");
      entries.set(name, { name, byte_count, modified_at });
    }
    return JSON.stringify([...entries.values()]);
  }

  writeFile(path: string, bytes: Bytes): void {
    this.hasUncommittedWrites = true;
    this.contents.put(bytes, path);
    this.metadata.put(
      { path, byte_count: bytes.length, modified_at: Date.now() / 1000 } satisfies MetadataV1,
      path,
    );
  }

  removeFile(path: string | IDBKeyRange): void {
    this.hasUncommittedWrites = true;
    this.contents.delete(path);
    this.metadata.delete(path);
  }

  removeDirectory(directory: string): void {
    this.removeFile(getDirectoryRange(directory));
  }

  async commit(): Promise<void> {
    this.hasUncommittedWrites = false;
    const error = await this.outcome;
    if (error) throw error;
  }

  abort(): void {
    try {
      if (this.hasUncommittedWrites) this.transaction.abort();
    } catch {
      // It has aborted already.
    }
  }

  private async read<T>(request: IDBRequest<T>): Promise<T> {
    this.storage.pendingReadCount++;
    try {
      return await waitForRequest(request);
    } finally {
      this.storage.pendingReadCount--;
    }
  }
}

/** `0` is the character after `/`. */
const getDirectoryRange = (directory: string) =>
  IDBKeyRange.bound(`${directory}/`, `${directory}0`, false, true);

function waitForRequest<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}
