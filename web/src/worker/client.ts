// The page's side of a lab that runs in a worker. It stands in for `fetch` and the WebSocket.
import { signal } from "@preact/signals";
import type { Problem } from "../wire";
import type { Bytes, FromLab, ToLab, WorldLink } from "./messages";

/** In session storage, so that a reload returns to the same world. */
const OPEN_WORLD_KEY = "refugium.open-world";
const NEWLINE = 10;

interface PendingRequest {
  resolve(response: Response): void;
  reject(reason: unknown): void;
  /** Of a response that began with lines of progress. */
  stream?: ReadableStreamDefaultController<Bytes>;
}

export class WorkerLab {
  /** Why the worker has stopped, if it has. */
  readonly failure = signal<Problem | null>(null);
  /** Gets the session's replies and frames. */
  onMessage?: (data: string | ArrayBuffer) => void;
  private worker?: Worker;
  private readonly started = Promise.withResolvers<void>();
  private readonly requests = new Map<number, PendingRequest>();
  private lastRequestId = 0;
  private hasUnsavedWork = false;

  start(link: WorldLink | undefined): void {
    if (location.protocol === "file:") {
      this.stop("browsers run it only from a web server");
      return;
    }
    this.worker = new Worker(new URL("./main.ts", import.meta.url), { type: "module", name: "lab" });
    this.worker.onmessage = ({ data }) => this.handleMessage(data);
    this.worker.onerror = (event) => this.stop(event.message ?? "its worker did not load");
    this.worker.postMessage({ type: "start", link, worldId: readOpenWorldId() } satisfies ToLab);
    document.addEventListener("visibilitychange", () => this.post({ type: "save" }));
    addEventListener("beforeunload", (event) => {
      this.post({ type: "save" });
      if (this.hasUnsavedWork) event.preventDefault();
    });
  }

  /** Returns whether the worker is still there to get `text`. */
  sendMessage(text: string): boolean {
    this.post({ type: "message", text });
    return !this.failure.peek();
  }

  /** A request with a `body` is a POST. */
  fetch(path: string, query: string, body?: Blob, signal?: AbortSignal): Promise<Response> {
    const id = ++this.lastRequestId;
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      if (this.failure.peek()) throw this.failure.peek();
      this.requests.set(id, { resolve, reject });
      this.post({ type: "request", id, path, query, body });
      signal?.addEventListener("abort", () => {
        this.post({ type: "cancel", id });
        this.failRequest(id, signal.reason);
      });
    });
  }

  rememberOpenWorld(id: string): void {
    try {
      sessionStorage.setItem(OPEN_WORLD_KEY, id);
    } catch {
      // A reload then offers the world instead.
    }
  }

  private post(message: ToLab): void {
    this.started.promise.then(() => this.worker?.postMessage(message));
  }

  private handleMessage(message: FromLab): void {
    switch (message.type) {
      case "started":
        this.started.resolve();
        break;
      case "message":
        this.onMessage?.(message.data);
        break;
      case "progress":
        this.appendLine(message.id, message.line);
        break;
      case "response":
        this.completeRequest(message.id, message.bytes);
        break;
      case "unsaved":
        this.hasUnsavedWork = message.hasUnsavedWork;
        break;
      case "crash":
        this.stop(message.message);
        break;
    }
  }

  private appendLine(id: number, line: Bytes): void {
    const request = this.requests.get(id);
    if (!request) return;
    if (!request.stream) {
      const start = (stream: ReadableStreamDefaultController<Bytes>) => {
        request.stream = stream;
      };
      request.resolve(new Response(new ReadableStream({ start })));
    }
    request.stream?.enqueue(line);
  }

  private completeRequest(id: number, bytes: Bytes): void {
    const request = this.requests.get(id);
    this.requests.delete(id);
    const headerLength = bytes.indexOf(NEWLINE);
    const body = bytes.subarray(headerLength + 1);
    if (request?.stream) {
      request.stream.enqueue(body);
      request.stream.close();
      return;
    }
    const [status, type, fileName] = JSON.parse(new TextDecoder().decode(bytes.subarray(0, headerLength)));
    request?.resolve(
      new Response(body, { status, headers: { "content-type": type, "file-name": fileName ?? "" } }),
    );
  }

  private failRequest(id: number, reason: unknown): void {
    const request = this.requests.get(id);
    this.requests.delete(id);
    request?.stream?.error(reason);
    request?.reject(reason);
  }

  private stop(cause: string): void {
    this.worker?.terminate();
    this.hasUnsavedWork = false;
    // A panic's message arrives before its trap's.
    this.failure.value ??= {
      message: `the lab cannot run: ${cause}`,
      help: "reload the page to return to the last saved world. A very large world can exceed a browser's memory",
    };
    for (const id of this.requests.keys()) this.failRequest(id, cause);
  }
}

function readOpenWorldId(): string | undefined {
  try {
    return sessionStorage.getItem(OPEN_WORLD_KEY) ?? undefined;
  } catch {
    return undefined;
  }
}
