// What a page, its lab's worker and that worker's job workers send each other.

export type Bytes = Uint8Array<ArrayBuffer>;

/** The query and the body of a request to `/api/lab/open`. */
export interface WorldLink {
  query: string;
  body: Blob;
}

export type ToLab =
  | { type: "start"; link?: WorldLink; worldId?: string }
  /** A request of the session's protocol. */
  | { type: "message"; text: string }
  | { type: "request"; id: number; path: string; query: string; body?: Blob }
  | { type: "cancel"; id: number }
  | { type: "save" };

export type FromLab =
  | { type: "started" }
  /** A reply or a frame of the session's protocol. */
  | { type: "message"; data: string | ArrayBuffer }
  | { type: "progress"; id: number; line: Bytes }
  /** `encode_response` in `crates/browser` gives the format. */
  | { type: "response"; id: number; bytes: Bytes }
  | { type: "unsaved"; hasUnsavedWork: boolean }
  | Crash;

export type ToJobWorker = { type: "job"; module: WebAssembly.Module; json: string };

export type FromJobWorker = { type: "progress"; line: Bytes } | { type: "response"; bytes: Bytes } | Crash;

export type Crash = { type: "crash"; message: string };
