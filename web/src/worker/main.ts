// The script of every worker. The messages that it gets make it the lab's, or a job's.
import { executeJob } from "./jobs";
import { handleLabMessage } from "./lab";
import type { Crash, ToJobWorker, ToLab } from "./messages";

/** After a trap the module's state is undefined, so it must not run again. */
function reportCrash(message: string): void {
  postMessage({ type: "crash", message } satisfies Crash);
  close();
}

addEventListener("error", (event) => {
  event.preventDefault();
  reportCrash(event.message);
});
addEventListener("unhandledrejection", (event) => reportCrash(String(event.reason)));
addEventListener("message", ({ data }: MessageEvent<ToLab | ToJobWorker>) => {
  if (data.type === "job") executeJob(data, reportCrash);
  else handleLabMessage(data, reportCrash);
});
