// Long computations run in workers of their own, so that the world runs on and a cancellation is immediate.
import type { Bytes, FromJobWorker, ToJobWorker } from "./messages";
import { instantiateModule, type LabModule } from "./module";

/** A module's memory never shrinks, so an idle worker is not kept for long. */
const IDLE_TIMEOUT_MS = 30_000;

export class JobPool {
  private idle?: { worker: Worker; timer: ReturnType<typeof setTimeout> };
  private backgroundQueue: Promise<unknown> = Promise.resolve();

  constructor(private readonly module: Promise<WebAssembly.Module>) {}

  /** Background jobs run one at a time, and the others at once. */
  runJob(
    json: string,
    isBackground: boolean,
    signal: AbortSignal,
    onProgress: (line: Bytes) => void,
  ): Promise<Bytes> {
    const run = () => this.runInWorker(json, signal, onProgress);
    if (!isBackground) return run();
    const result = this.backgroundQueue.then(run);
    this.backgroundQueue = result.catch(() => {});
    return result;
  }

  private async runInWorker(
    json: string,
    signal: AbortSignal,
    onProgress: (line: Bytes) => void,
  ): Promise<Bytes> {
    const module = await this.module;
    signal.throwIfAborted();
    const worker = this.takeIdleWorker() ?? new Worker(location.href, { type: "module", name: "job" });
    const { promise, resolve, reject } = Promise.withResolvers<Bytes>();
    signal.addEventListener("abort", () => reject(signal.reason));
    worker.onerror = (event) => {
      event.preventDefault();
      reject(new Error(event.message ?? "its worker did not load"));
    };
    worker.onmessage = ({ data }: MessageEvent<FromJobWorker>) => {
      if (data.type === "progress") onProgress(data.line);
      else if (data.type === "response") resolve(data.bytes);
      else reject(new Error(data.message));
    };
    worker.postMessage({ type: "job", module, json } satisfies ToJobWorker);
    try {
      const bytes = await promise;
      this.takeIdleWorker()?.terminate();
      this.idle = { worker, timer: setTimeout(() => this.takeIdleWorker()?.terminate(), IDLE_TIMEOUT_MS) };
      return bytes;
    } catch (error) {
      worker.terminate();
      throw error;
    }
  }

  private takeIdleWorker(): Worker | undefined {
    const idle = this.idle;
    this.idle = undefined;
    clearTimeout(idle?.timer);
    return idle?.worker;
  }
}

let instance: Promise<LabModule> | undefined;

/** The job worker's side. */
export async function executeJob(
  { module, json }: ToJobWorker,
  reportPanic: (message: string) => void,
): Promise<void> {
  const send = (message: FromJobWorker) => postMessage(message);
  instance ??= instantiateModule(module, {
    sendProgress: (line) => send({ type: "progress", line }),
    reportPanic,
  });
  send({ type: "response", bytes: (await instance).run_job(json) as Bytes });
}
