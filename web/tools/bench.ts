// Prints a line of JSON for each figure of benchmarks/suites/lab.py.
import { execFileSync } from "node:child_process";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Locator } from "playwright-core";
import { Lab, launchBrowser, type Server, TempHome } from "../tests/harness.ts";

const FULL = process.argv.includes("--full");
const LONG_RUN_SECONDS = FULL ? 600 : 60;
const CONTINENT = resolve("../benchmarks/workloads/continent.toml");
/** A stalled world would give way to its next season in mid-measurement. */
const ENDLESS = ["--set", "stall_after=forever"];

const browser = await launchBrowser();
try {
  await firstPicture();
  await visit(["animals", ...ENDLESS], longRun);
  await visit(["cells"], async (lab, home) => {
    await compareWithHeadless("cells", home, ["cells"], await runFlatOut(lab, () => sleep(3000)));
  });
  await visit([CONTINENT], continent);
} finally {
  await browser.close();
}

function report(name: string, value: number, unit: string, goal = ""): void {
  console.log(JSON.stringify({ name, value, unit, goal }));
}

async function visit(source: string[], use: (lab: Lab, home: TempHome, server: Server) => Promise<void>) {
  const [home, lab] = [new TempHome(), await Lab.blank(browser)];
  try {
    const server = await home.serve("serve", ...source, "--seed", "1", "--paused");
    await lab.visit(server.url);
    await lab.button("Got it").click();
    await use(lab, home, server);
  } finally {
    await lab.page.close();
    await home.remove();
  }
}

async function firstPicture(): Promise<void> {
  const times = [];
  for (let trial = 0; trial < 3; trial++) {
    const [home, lab] = [new TempHome(), await Lab.blank(browser)];
    const began = performance.now();
    await lab.visit((await home.serve("serve")).url);
    times.push(performance.now() - began);
    await lab.page.close();
    await home.remove();
  }
  report("From starting to the first picture, in an open browser", median(times), "ms", "at most 1,000");
}

async function longRun(lab: Lab, home: TempHome, server: Server): Promise<void> {
  const devtools = await lab.page.context().newCDPSession(lab.page);
  const run = await runFlatOut(lab, async () => {
    for (const seconds of [LONG_RUN_SECONDS / 2, LONG_RUN_SECONDS]) {
      await sleep(LONG_RUN_SECONDS * 500);
      const kilobytes = Number(execFileSync("ps", ["-o", "rss=", "-p", String(server.pid)]));
      await devtools.send("HeapProfiler.collectGarbage");
      const { usedSize } = await devtools.send("Runtime.getHeapUsage");
      report(`The program's memory after ${seconds} s flat out`, kilobytes / 1e3, "MB", "bounded");
      report(`The page's heap after ${seconds} s flat out`, usedSize / 1e6, "MB", "level");
    }
  });

  const rewinds = [];
  await lab.tab("Log");
  for (let trial = 1; trial <= 12; trial++) {
    const tick = Math.floor(run.ticks * ((trial * 0.618) % 1));
    await lab.page.getByLabel("Go to tick").fill(String(tick));
    rewinds.push(await answer(lab, lab.button("Go"), `canvas[data-tick="${tick}"]`));
  }
  report(
    `Slowest of 12 rewinds in a run of ${LONG_RUN_SECONDS} s`,
    Math.max(...rewinds),
    "ms",
    "at most 1,000",
  );

  await lab.goTo(run.ticks);
  await answers("animals", lab, "at most 100");
  await server.stop();
  await compareWithHeadless("animals", home, ["animals", ...ENDLESS], run);
}

async function continent(lab: Lab, home: TempHome, server: Server): Promise<void> {
  const run = await runFlatOut(lab, () => sleep(FULL ? 30_000 : 6000));
  await answers("continent", lab);
  await lab.button("Play").click();
  await lab.page.mouse.move(500, 400);
  await scriptPerFrame(lab, "whole");
  while (!(await lab.page.getByText("with child").isVisible())) {
    await lab.page.mouse.wheel(0, -80);
    await sleep(400);
  }
  await scriptPerFrame(lab, "at the widest view that shows bodies");
  await server.stop();
  await compareWithHeadless("continent", home, [CONTINENT], run);
}

interface TimedRun {
  ticks: number;
  seconds: number;
}

async function runFlatOut(lab: Lab, meanwhile: () => Promise<void>): Promise<TimedRun> {
  await lab.setSpeed("flat out");
  await lab.button("Play").click();
  const began = performance.now();
  await meanwhile();
  await lab.button("Pause").dispatchEvent("click");
  const seconds = (performance.now() - began) / 1000;
  await lab.button("Play").waitFor();
  return { ticks: await lab.fact("Tick"), seconds };
}

async function compareWithHeadless(name: string, home: TempHome, source: string[], watched: TimedRun) {
  const { seconds } = home.json(
    "run",
    ...source,
    "--seed",
    "1",
    "--bank",
    "other.db",
    "--ticks",
    `${watched.ticks}`,
  );
  report(
    `${name}: flat out with a viewer`,
    (100 * seconds) / watched.seconds,
    "% of headless",
    "at least 80",
  );
}

/** Pauses and clicks a world that is running flat out, and leaves it paused. */
async function answers(name: string, lab: Lab, goal?: string): Promise<void> {
  const [pauses, clicks] = [[] as number[], [] as number[]];
  for (let trial = 0; trial < 5; trial++) {
    await lab.button("Play").click();
    await sleep(200);
    clicks.push(await answer(lab, lab.page.locator(".stage"), ".memory"));
    await lab.button("Stop following").click();
    pauses.push(await answer(lab, lab.button("Pause"), "[aria-label=Play]"));
  }
  report(`${name}: a pause is answered, flat out (median of 5)`, median(pauses), "ms", goal);
  report(`${name}: a click is answered, flat out (median of 5)`, median(clicks), "ms", goal);
}

/** The milliseconds from a click until something that matches `sign` is in the page. */
async function answer(lab: Lab, target: Locator, sign: string): Promise<number> {
  const timing = await lab.page.evaluateHandle((sign) => {
    const clicked = new Promise<Event>((resolve) => addEventListener("pointerup", resolve, { once: true }));
    const shown = new Promise<number>((resolve) =>
      new MutationObserver((_, observer) => {
        if (!document.querySelector(sign)) return;
        observer.disconnect();
        resolve(performance.now());
      }).observe(document.body, { subtree: true, childList: true, attributes: true }),
    );
    return { delay: Promise.all([clicked, shown]).then(([click, at]) => at - click.timeStamp) };
  }, sign);
  await target.click();
  return timing.evaluate(({ delay }) => delay);
}

async function scriptPerFrame(lab: Lab, view: string): Promise<void> {
  const devtools = await lab.page.context().newCDPSession(lab.page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  const scriptSeconds = async () =>
    (await devtools.send("Performance.getMetrics")).metrics.find(({ name }) => name === "ScriptDuration")
      ?.value ?? NaN;
  const before = await scriptSeconds();
  const frames = await lab.page.locator(".stage").evaluate(async (canvas) => {
    let drawn = 0;
    new MutationObserver(() => drawn++).observe(canvas, { attributeFilter: ["data-tick"] });
    await new Promise((resolve) => setTimeout(resolve, 3000));
    return drawn;
  });
  const milliseconds = (1000 * ((await scriptSeconds()) - before)) / frames;
  report(`continent, ${view}: script per frame`, milliseconds, "ms", "under 16");
  report(`continent, ${view}: frames drawn, flat out`, frames / 3, "a second");
  await devtools.detach();
}

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;
}
