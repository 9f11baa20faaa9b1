import assert from "node:assert/strict";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Lab } from "./harness.ts";
import { scenario, WORLDS } from "./scenario.ts";
import { pen, RAM } from "./specimens.ts";

// A name loses its angle brackets when it is read, but a folder's name keeps them.
const [NAME, DIRECTORY] = ['&lt;b" onclick="y', "<!--<script><img src=x onerror=y>"];
const SMALL = ["--seed", "1", "--bank", "none", "--set", "width=30", "--set", "height=20"];

/** Opens a report from disk, and checks that it asks for nothing else. */
async function read({ page }: Lab, path: string) {
  const requests: string[] = [];
  page.on("request", (request) => request.url().startsWith("data:") || requests.push(request.url()));
  await page.goto(pathToFileURL(path).href);
  await page.locator(".story").first().waitFor();
  assert.deepEqual(requests, [pathToFileURL(path).href]);
  const withoutPictures = (await page.locator("main").innerHTML()).replaceAll(/base64,[^"]*/g, "");
  assert.equal(withoutPictures.match(/NaN|undefined|Infinity/), null);
  return page;
}

scenario("a run's report leads from a leader to its mutations and its genome", async ({ home, lab }) => {
  const rules = "seed = 3\nticks = 100000\n[rules]\nmutation_rate = 0.003\nmortality = 1e-4";
  const source = pen(home, "animals", [{ code: RAM, x: 1, y: 1 }], rules, [20, 12]);
  home.run("run", source, "--bank", "none", "--out", "run");
  home.run("report", "run");
  const [season] = home.json("report", "run").seasons;
  const page = await read(lab, join(home.directory, "run/report.html"));
  assert.equal(await page.locator(".muller path").count(), season.plot.bands.length);
  assert.equal(await page.locator(".leaders tbody tr").count(), season.leaders.length);
  assert(
    await page.getByAltText("The whole world").evaluate((image: HTMLImageElement) => image.naturalWidth),
  );
  for (const { name } of season.leaders) {
    await page.locator(".leaders").getByRole("button", { name }).first().click();
    assert.equal(await page.locator(".portrait h2").innerText(), name);
  }
  assert.match(await page.locator(".descent").innerText(), /became|gained|lost/);
  const gene = await lab.download("Save as .gene");
  assert.equal(gene.name, `${season.leaders.at(-1).name}.gene`);
  assert.match(gene.bytes.toString(), /divide/);
});

scenario("a report of seasons switches between them, and says why each ended", async ({ home, lab }) => {
  home.run("run", "cells", ...SMALL, "--set", "rules.grow_every=100000", "--seasons", "3", "--out", "run");
  home.run("report", "run");
  const { seasons } = home.json("report", "run");
  const page = await read(lab, join(home.directory, "run/report.html"));
  await page.getByText("Table of 3 seasons").click();
  await page.locator("table").getByRole("button", { name: "2" }).click();
  assert.equal(await page.locator(".opening .notice b").innerText(), seasons[1].setback.explanation);
  assert.match(await page.locator(".chooser").innerText(), new RegExp(seasons[1].seed));
});

scenario("a report leads from an invention to the genome that made it", async ({ home, lab }) => {
  home.run("run", "logic", "--seed", "1", "--ticks", "30000", "--seasons", "2", "--out", "run");
  home.run("report", "run");
  const { night, seasons } = home.json("report", "run");
  const page = await read(lab, join(home.directory, "run/report.html"));
  const overall = page.getByRole("region", { name: "Inventions of all seasons" });
  assert.equal(await overall.locator("tbody tr").count(), night.tasks.length);
  const lastSeason = page.getByRole("region", { name: "Inventions", exact: true });
  assert.equal(await lastSeason.locator("tbody tr").count(), seasons[1].tasks.length);
  assert.match(await overall.locator("tbody tr").first().innerText(), /became|gained|lost/);
  await overall.locator("summary").first().click();
  await overall.locator(".listing .added, .listing .removed").first().waitFor();
});

scenario("charts of means have a gap while nobody lives", async ({ home, lab }) => {
  const events = 'events=[{tick=1000,kill=1},{tick=2000,add={species="ram",count=9}}]';
  home.run("run", "mortal", ...SMALL, "--ticks", "3000", "--every", "100", "--set", events, "--out", "run");
  home.run("report", "run");
  const page = await read(lab, join(home.directory, "run/report.html"));
  const countSegments = async (title: string) => {
    const path = await page
      .getByRole("img", { name: `${title} over time` })
      .locator(".curve")
      .getAttribute("d");
    return path?.match(/M/g)?.length;
  };
  assert.deepEqual([await countSegments("Population"), await countSegments("Genome length")], [1, 2]);
});

scenario("names stay text in the reports of a run and of a sweep", async ({ home, lab }) => {
  const source = pen(home, "animals", [{ code: RAM, x: 1, y: 1, name: NAME }]);
  home.run(
    "run",
    source,
    "--seed",
    "1",
    "--ticks",
    "3000",
    "--every",
    "100",
    "--bank",
    "none",
    "--out",
    DIRECTORY,
  );
  home.run("report", DIRECTORY);
  const page = await read(lab, join(home.directory, DIRECTORY, "report.html"));
  assert.equal(await page.locator("h1").innerText(), DIRECTORY);
  assert((await page.locator(".leaders").innerText()).includes(NAME));

  const vary = 'vary.width = [12, 14]\nvary."rules.mortality" = [0, 0.001, 0.5]';
  home.write("sweep.toml", `scenario = "pen.toml"\nreplicates = 3\nticks = 500\n${vary}`);
  home.run("sweep", "sweep.toml", "--out", "sweep");
  home.run("report", "sweep");
  await read(lab, join(home.directory, "sweep/report.html"));
  await lab.button("rules.mortality").click();
  const outcomes = page.getByRole("region", { name: "Outcomes by rules.mortality" });
  assert.equal(
    await outcomes
      .getByRole("figure", { name: `Family of ${NAME}` })
      .locator("circle")
      .count(),
    6,
  );
  assert.equal(await page.locator("img").count(), 1);
  // Every run dies at the highest mortality, so its generation is a mean of none.
  await page.getByText("Table of these figures").click();
  assert.match(await page.locator(".estimates tbody tr").last().innerText(), /n = 3.*n = 0/s);
});

for (const { world, noun, ticks } of WORLDS) {
  scenario(`${world}: the lab downloads a report of its world`, async ({ home, lab, start }) => {
    await start(world);
    await lab.goTo(ticks);
    await lab.checksum();
    const living = await lab.fact(`${noun}s`);
    await lab.button("Save and open").click();
    const { name, bytes } = await lab.download("Report");
    assert.equal(name, `${world}-${ticks}-report.html`);
    await read(lab, home.write(name, bytes));
    assert.deepEqual(
      [await lab.fact("Tick", ".figures"), await lab.fact("Alive", ".figures")],
      [ticks, living],
    );
    assert((await lab.page.locator(".muller path").count()) > 1);
  });
}
