// Measures the static site against the binary, on Linux: node tools/benchSite.ts [SECONDS_FLAT_OUT]
// Speeds are in CPU time, so that a busy machine changes them little.
import { readdirSync, readFileSync } from "node:fs";
import { Lab, launchBrowser, TempHome } from "../tests/harness.ts";

const WORLDS = { animals: 400_000, logic: 300_000, cells: 20_000 };
const CLOCK_TICKS_PER_SECOND = 100;
const flatOutSeconds = Number(process.argv[2] ?? 60);

/** Sums the fields at `indices` of a `stat` file, counted from the one after the name. */
function readCpuSeconds(path: string, ...indices: number[]): number {
  const fields = readFileSync(path, "utf8").split(") ")[1]?.split(" ") ?? [];
  return indices.reduce((sum, index) => sum + Number(fields[index]), 0) / CLOCK_TICKS_PER_SECOND;
}

const readChildrenSeconds = () => readCpuSeconds("/proc/self/stat", 13, 14);

/** Returns the `/proc` directories of the process and the thread of the lab's worker. */
async function findWorker(): Promise<{ processPath: string; threadPath: string }> {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  for (const { id } of processInfo.filter(({ type }) => type === "renderer")) {
    for (const thread of readdirSync(`/proc/${id}/task`)) {
      const threadPath = `/proc/${id}/task/${thread}`;
      if (readFileSync(`${threadPath}/comm`, "utf8").startsWith("DedicatedWorker"))
        return { processPath: `/proc/${id}`, threadPath };
    }
  }
  throw new Error("the worker's thread is not found");
}

/** Runs in the page. Returns the intervals between its animation frames, in milliseconds, sorted. */
async function measureFrameIntervals(seconds: number): Promise<number[]> {
  const intervals = [];
  const endTime = performance.now() + seconds * 1000;
  for (let time = performance.now(); time < endTime; time = performance.now()) {
    await new Promise(requestAnimationFrame);
    intervals.push(performance.now() - time);
  }
  return intervals.sort((a, b) => a - b);
}

const home = new TempHome();
const browser = await launchBrowser();
try {
  const url = await home.serveSite();
  for (const [world, ticks] of Object.entries(WORLDS)) {
    const lab = await Lab.blank(browser);
    const startTime = performance.now();
    await lab.visit(`${url}#world?preset=${world}&seed=1&paused`);
    console.log(`${world}: first frame after ${Math.round(performance.now() - startTime)} ms`);
    const { threadPath } = await findWorker();
    const workerStart = readCpuSeconds(`${threadPath}/stat`, 11, 12);
    await lab.goTo(ticks);
    const workerSeconds = readCpuSeconds(`${threadPath}/stat`, 11, 12) - workerStart;
    await lab.close();
    const nativeStart = readChildrenSeconds();
    home.run("run", world, "--seed", "1", "--bank", "none", "--threads", "1", "--ticks", String(ticks));
    const nativeSeconds = readChildrenSeconds() - nativeStart;
    console.log(
      `  ${ticks} ticks: worker ${workerSeconds.toFixed(2)} s, native ${nativeSeconds.toFixed(2)} s`,
    );
  }

  const lab = await Lab.blank(browser);
  await lab.visit(`${url}#world?preset=logic&seed=1`);
  await lab.setSpeed("flat out");
  const { processPath } = await findWorker();
  for (let part = 0; part < 10 && flatOutSeconds > 0; part++) {
    const intervals = await lab.page.evaluate(measureFrameIntervals, flatOutSeconds / 10);
    const kilobytes = Number(readFileSync(`${processPath}/status`, "utf8").match(/RssAnon:\s*(\d+)/)?.[1]);
    const [median, longest] = [intervals[intervals.length >> 1], intervals.at(-1)].map((it) =>
      it?.toFixed(0),
    );
    console.log(
      `tick ${await lab.fact("Tick")}: ${kilobytes >> 10} MB; frame interval ${median} ms, at most ${longest} ms`,
    );
  }
} finally {
  await browser.close();
  await home.remove();
}
