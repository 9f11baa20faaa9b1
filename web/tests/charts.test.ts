import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Locator } from "playwright-core";
import { scenario } from "./scenario.ts";
import { pen, RAM } from "./specimens.ts";

async function saveChart(chart: Locator, format: "SVG" | "CSV"): Promise<string> {
  // Chromium drops a page's downloads beyond ten a second.
  await chart.page().waitForTimeout(120);
  const button = chart.getByRole("button", { name: format, exact: true });
  const [download] = await Promise.all([chart.page().waitForEvent("download"), button.click()]);
  assert(download.suggestedFilename().endsWith(`.${format.toLowerCase()}`));
  return readFileSync(await download.path(), "utf8");
}

/** Checks that the SVG is well-formed, self-contained and drawn within its bounds. Returns its text. */
async function checkSvg(chart: Locator): Promise<string> {
  const svg = await saveChart(chart, "SVG");
  assert.doesNotMatch(svg.replaceAll(/base64,[^"]*/g, ""), /NaN|undefined|var\(|oklab|foreignObject|class=/);
  const { overflow, elementCount, text } = await chart.page().evaluate((source) => {
    const root = new DOMParser().parseFromString(source, "image/svg+xml").querySelector("svg");
    if (!root || root.querySelector("parsererror")) throw new Error("the SVG is not well-formed");
    document.body.append(root);
    const [box, view] = [root.getBBox(), root.viewBox.baseVal];
    root.remove();
    const overflow = Math.max(
      -box.x,
      -box.y,
      box.x + box.width - view.width,
      box.y + box.height - view.height,
    );
    return { overflow, elementCount: root.childElementCount, text: root.textContent };
  }, svg);
  assert(overflow < 2 && elementCount > 4, `${overflow}, ${elementCount}: ${text}`);
  return text;
}

scenario("each kind of chart in a run's report saves as SVG and CSV", async ({ home, lab: { page } }) => {
  home.run("run", "logic", "--seed", "1", "--ticks", "12000", "--seasons", "2", "--out", "run");
  home.run("report", "run");
  await page.goto(pathToFileURL(join(home.directory, "run/report.html")).href);
  assert.equal(await page.locator("svg[role=img]:not(figure:has(.save-chart) svg)").count(), 0);
  for (const kind of [".task-table", ".succession", ".family", ".portions", ".series:has(rect)"]) {
    const chart = page.locator(`figure${kind}`).first();
    await checkSvg(chart);
    assert((await saveChart(chart, "CSV")).split("\n").length > 2, kind);
  }
  const population = page.locator("figure", { has: page.getByRole("img", { name: "Population over time" }) });
  assert.match(await checkSvg(population), /POPULATION/);
  const summary = JSON.parse(home.read("run/summary.json"));
  assert.match(
    await saveChart(population, "CSV"),
    new RegExp(`^tick,.*\\n12000,${summary.population}\\b`, "s"),
  );
});

scenario(
  "a sweep's heat map, pictures and charts save, and names stay text",
  async ({ home, lab: { page } }) => {
    pen(home, "animals", [{ code: RAM, x: 1, y: 1 }]);
    const vary = `vary.width = [12, 14, 16]\nvary."animals.0" = [{ species = "ram", name = 'a&"b' }, { species = "hunter" }]`;
    home.write("sweep.toml", `scenario = "pen.toml"\nticks = 500\nkeep = ["picture"]\n${vary}`);
    home.run("sweep", "sweep.toml", "--out", "sweep");
    home.run("report", "sweep");
    await page.goto(pathToFileURL(join(home.directory, "sweep/report.html")).href);
    const heatMap = page.getByRole("figure", { name: "Heat map of Population" });
    assert.equal(await heatMap.locator("rect").count(), 6);
    assert.match(await checkSvg(heatMap), /width/);
    assert.match(
      await saveChart(heatMap, "CSV"),
      /^width,animals.0,population,runs\n12,"\{name = a&""b, species = ram\}",\d+,1\n/,
    );
    assert.equal(await page.locator(".pictures img").count(), 6);
    assert.equal((await saveChart(page.locator(".pictures"), "SVG")).match(/<image/g)?.length, 6);
    for (const chart of await page.getByRole("figure", { name: "Population", exact: true }).all()) {
      assert.match(await checkSvg(chart), /width|animals\.0/);
      assert.match(await saveChart(chart, "CSV"), /mean,low,high,runs\n/);
    }
  },
);

scenario("the lab's census and timeline save", async ({ lab, start }) => {
  await start("meadow");
  await lab.goTo(3000);
  await lab.tab("Census");
  for (const chart of [lab.page.locator("figure.series").first(), lab.page.locator(".timeline")]) {
    await checkSvg(chart);
    assert.match(await saveChart(chart, "CSV"), /^tick,/);
  }
});
