// The lab's worker: it passes the page's messages to the module, and polls the module in between.
import { JobPool } from "./jobs";
import type { Bytes, FromLab, ToLab } from "./messages";
import { compileModule, instantiateModule, type LabModule } from "./module";
import { FileStorage } from "./storage";

/** Storage reads delay the next time slice by at most this. */
const MAX_READ_DELAY_MS = 50;

const storage = new FileStorage();
/** By request id. */
const cancellations = new Map<number, AbortController>();
/** Unlike a timer, it has no minimum delay. */
const pollChannel = new MessageChannel();
let lab: LabModule;
let pollTimer: ReturnType<typeof setTimeout> | undefined;
let isPollScheduled = false;
let lastPollTime = 0;
let hadUnsavedWork = false;

const send = (message: FromLab, ...transfer: ArrayBuffer[]) => postMessage(message, { transfer });

/** The page sends nothing else until the lab has started. */
export async function handleLabMessage(
  message: ToLab,
  reportPanic: (message: string) => void,
): Promise<void> {
  switch (message.type) {
    case "start":
      await startLab(message, reportPanic);
      break;
    case "message":
      lab.handle_message(message.text);
      break;
    case "request":
      return handleRequest(message);
    case "cancel":
      return cancellations.get(message.id)?.abort();
    case "save":
      lab.schedule_save();
      break;
  }
  schedulePoll();
}

async function startLab(
  { link, worldId }: ToLab & { type: "start" },
  reportPanic: (message: string) => void,
) {
  const module = compileModule();
  const jobs = new JobPool(module);
  const instance = instantiateModule(module, {
    sendReply: (data) => send({ type: "message", data }),
    sendFrame: ({ buffer }) => send({ type: "message", data: buffer }, buffer),
    reportPanic,
    schedulePoll,
    runJob: (id, json, isBackground) => {
      const signal = cancellations.get(id)?.signal ?? AbortSignal.abort();
      return jobs.runJob(json, isBackground, signal, (line) => send({ type: "progress", id, line }));
    },
    beginTransaction: (isWrite) => storage.beginTransaction(isWrite),
  });
  [lab] = await Promise.all([instance, storage.open()]);
  await lab.start_lab(link?.query, link && (await readBody("/api/lab/open", link.body)), worldId);
  pollChannel.port1.onmessage = pollLab;
  send({ type: "started" });
}

async function handleRequest({ id, path, query, body }: ToLab & { type: "request" }): Promise<void> {
  cancellations.set(id, new AbortController());
  const bodyBytes = body && (await readBody(path, body));
  const bytes = (await lab.handle_request(id, Boolean(body), path, query, bodyBytes)) as Bytes;
  cancellations.delete(id);
  send({ type: "response", id, bytes }, bytes.buffer);
}

/** Returns nothing for a body that is too large or cannot be read, which the route then explains. */
async function readBody(path: string, body: Blob): Promise<Bytes | undefined> {
  if (body.size > lab.get_body_limit(path)) return undefined;
  return body.arrayBuffer().then(
    (buffer) => new Uint8Array(buffer),
    () => undefined,
  );
}

function schedulePoll(): void {
  if (!isPollScheduled) pollChannel.port2.postMessage(null);
  isPollScheduled = true;
}

function pollLab(): void {
  isPollScheduled = false;
  clearTimeout(pollTimer);
  if (storage.pendingReadCount > 0 && performance.now() < lastPollTime + MAX_READ_DELAY_MS) {
    pollTimer = setTimeout(schedulePoll, 1);
    return;
  }
  reportUnsavedWork();
  const delay = lab.poll_lab();
  lastPollTime = performance.now();
  if (delay > 0) pollTimer = setTimeout(schedulePoll, Math.ceil(delay));
  else schedulePoll();
}

function reportUnsavedWork(): void {
  const hasUnsavedWork = lab.has_unsaved_work();
  if (hasUnsavedWork !== hadUnsavedWork) send({ type: "unsaved", hasUnsavedWork });
  hadUnsavedWork = hasUnsavedWork;
}
