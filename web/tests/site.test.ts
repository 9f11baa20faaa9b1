// What only the static site has. `npm run test:site` runs the lab's other tests against it.
import assert from "node:assert/strict";
import { globSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { type Lab, waitUntil } from "./harness.ts";
import { siteScenario } from "./scenario.ts";
import { RAM } from "./specimens.ts";

const RELEASE_SNAPSHOTS = resolve(import.meta.dirname, "../../tests/release/0.1.0/snapshots");

async function navigate(lab: Lab, fragment: string): Promise<void> {
  await lab.page.evaluate((fragment) => location.assign(fragment), fragment);
}

async function readLink(lab: Lab): Promise<string> {
  await lab.button("Link").click();
  return lab.page.getByLabel("Link address").inputValue();
}

siteScenario("the site is under 3 MB, and replaces only an earlier site", async ({ home }) => {
  const directory = join(home.directory, "site");
  const listFiles = () =>
    readdirSync(directory, { recursive: true, encoding: "utf8" })
      .filter((name) => statSync(join(directory, name)).isFile())
      .sort();
  home.run("site", "--out", "site");
  const files = listFiles();
  const byteCount = files.reduce(
    (sum, name) => sum + gzipSync(readFileSync(join(directory, name))).length,
    0,
  );
  assert(byteCount < 3_000_000, `${byteCount} bytes`);

  const [assets = ""] = readdirSync(directory).filter((name) => name.startsWith("assets-"));
  renameSync(join(directory, assets), join(directory, "assets-01d"));
  home.write("site/index.html", home.read("site/index.html").replaceAll(assets, "assets-01d"));
  home.write("site/lesson.toml", "");
  home.run("site", "--out", "site");
  assert.deepEqual(listFiles(), [...files, "lesson.toml"]);

  mkdirSync(join(home.directory, "blog"));
  home.write("blog/index.html", "mine");
  assert.throws(() => home.run("site", "--out", "blog"), { status: 2, stderr: /not an earlier site/ });
  assert.deepEqual(readdirSync(join(home.directory, "blog")), ["index.html"]);
});

siteScenario(
  "every preset and the release's snapshots reach the native checksums",
  async ({ home, lab, start }) => {
    await start("animals");
    const presets = [...home.run("presets").matchAll(/^ *([a-z][a-z-]+) {2,}/gm)].map(
      (match) => match[1] ?? "",
    );
    assert(presets.length > 8, String(presets));
    for (const preset of presets) {
      await navigate(lab, `#world?preset=${preset}&seed=77&draw=founders&paused`);
      await lab.page.locator(".caption", { hasText: new RegExp(`^${preset} .*seed 77`) }).waitFor();
      const ticks = (await lab.page.locator('header dt:text-is("Cells")').count()) ? 100 : 3000;
      await lab.goTo(ticks);
      const { checksum } = home.json(
        "run",
        preset,
        "--seed",
        "77",
        "--bank",
        "none",
        "--ticks",
        String(ticks),
      );
      await waitUntil(async () => assert.equal(await lab.checksum(), checksum, preset));
    }
    for (const name of ["animals", "meadow", "cells", "threads"]) {
      const { summary } = JSON.parse(readFileSync(join(RELEASE_SNAPSHOTS, `${name}.json`), "utf8"));
      home.write(`site/old-${name}.snapshot`, readFileSync(join(RELEASE_SNAPSHOTS, `${name}.snapshot`)));
      await navigate(lab, `#world?file=old-${name}.snapshot`);
      await lab.page.locator(".caption", { hasText: `old-${name}` }).waitFor();
      await lab.goTo(summary.tick);
      await waitUntil(async () => assert.equal(await lab.checksum(), summary.checksum, name));
    }
  },
);

siteScenario(
  "a link replays a world with its actions, and another opens a genome",
  async ({ home, lab, start }) => {
    await start("meadow");
    await lab.goTo(500);
    assert.equal(await lab.command({ do: "remove", area: { x: 0, y: 0, width: 40, height: 30 } }), undefined);
    await lab.goTo(1500);
    const checksum = await lab.checksum();
    await lab.button("Save and open").click();
    const worldLink = await readLink(lab);
    const other = await lab.openTab();
    await other.visit(`${worldLink}&paused`);
    await other.goTo(1500);
    assert.equal(await other.checksum(), checksum);
    assert.match(other.page.url(), /#world$/);

    await other.visit(worldLink.slice(0, -20));
    await other.getAlert("cut short").waitFor();
    await navigate(other, "#world?preset=meadow&widht=50");
    await other.getAlert(/the link does not open.*did you mean `?width/is).waitFor();
    await navigate(other, "#world?file=//127.0.0.1/lesson.toml");
    await other.getAlert("must be on").waitFor();

    await navigate(other, `#workshop?${new URLSearchParams({ name: "<b>mine", text: RAM })}`);
    const { name } = home.json("bank", "add", home.write("ram.gene", RAM), "--bank", "scratch.db");
    await other.page.locator(".assembly", { hasText: name }).waitFor();
    const genomeLink = await readLink(other);
    await lab.page.goto("about:blank");
    await lab.page.goto(genomeLink);
    await lab.page.locator(".assembly", { hasText: name }).waitFor();
    assert.equal(await lab.page.getByLabel("Name", { exact: true }).inputValue(), "<b>mine");
    assert.deepEqual(other.errors, []);
  },
);

siteScenario(
  "a long tournament leaves the world running, and stopping it ends its worker",
  async ({ lab, start }) => {
    await start("cells");
    await lab.goToPage("Workshop");
    await lab.tab("Tournament");
    await lab.page.getByLabel("Rounds").fill("10000");
    await lab.page.getByLabel("Ticks in a contest").fill("1e9");
    await lab.button("Play the tournament").click();
    await waitUntil(async () => assert.equal(lab.page.workers().length, 2));
    assert.equal(await lab.command({ do: "step", ticks: 5 }), undefined);
    await waitUntil(async () => assert.equal(await lab.fact("Tick"), 5));
    await lab.button("Cancel").click();
    await waitUntil(async () => assert.equal(lab.page.workers().length, 1));
  },
);

siteScenario("a report of the world downloads", async ({ lab, start }) => {
  await start("animals");
  await lab.goTo(6000);
  await lab.button("Save and open").click();
  const { name, bytes } = await lab.download("Report");
  assert.equal(name, "animals-6000-report.html");
  await lab.page.goto("about:blank");
  await lab.page.setContent(bytes.toString());
  assert.equal(await lab.fact("Tick", ".figures"), 6000);
});

siteScenario(
  "a module that the server has decompressed runs, and a damaged one is explained",
  async ({ home, lab }) => {
    const url = await home.serveSite();
    const [path = ""] = globSync("site/*/module.wasm.gz", { cwd: home.directory });
    home.write(path, gunzipSync(readFileSync(join(home.directory, path))));
    await lab.visit(url);
    home.write(path, "<html>");
    await lab.page.reload();
    await lab.getAlert(/the lab cannot run.*reload the page/is).waitFor();
    lab.errors.length = 0;
  },
);

for (const [width, height] of [
  [390, 664],
  [1366, 650],
] as const) {
  siteScenario(
    `every page fits ${width} x ${height}, and works by touch`,
    async ({ lab, start }) => {
      const checkFits = async (...selectors: string[]) => {
        for (const selector of selectors) {
          const box = await lab.page.locator(selector).last().boundingBox();
          assert(
            box && box.x >= 0 && box.x + box.width <= width + 1 && box.y + box.height <= height + 1,
            selector,
          );
        }
        assert.equal(await lab.page.evaluate(() => document.documentElement.scrollWidth), width);
      };
      await start("meadow");
      await lab.button("Got it").tap();
      await checkFits("nav", ".actions", ".readouts div", ".tools", ".stage", ".play", ".track");
      assert(((await lab.page.locator(".stage").boundingBox())?.height ?? 0) > 0.3 * height);
      await lab.button("Play").tap();
      await waitUntil(async () => assert((await lab.fact("Tick")) > 0));
      await lab.button("Pause").tap();
      await lab.button("Play").waitFor();
      const population = await lab.fact("Animals");
      await lab.button("Place animals").tap();
      await lab.page.locator(".stage").tap();
      await waitUntil(async () => assert((await lab.fact("Animals")) > population));
      await lab.page.getByRole("link", { name: "Workshop", exact: true }).tap();
      await lab.button("Test").tap();
      await lab.page
        .locator(".check-tool")
        .getByText(/breeds true/i)
        .first()
        .waitFor();
      await checkFits("nav");
      await lab.page.getByRole("link", { name: "Genebank" }).tap();
      await lab.button("Export and import").tap();
      await checkFits("dialog");
    },
    { viewport: { width, height }, hasTouch: true, isMobile: width < 500 },
  );
}
