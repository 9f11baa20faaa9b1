import assert from "node:assert/strict";
import { waitUntil } from "./harness.ts";
import { scenario, WORLDS } from "./scenario.ts";
import { RAM } from "./specimens.ts";

scenario("the gallery has a picture of every preset, and starts one", async ({ home, lab, start }) => {
  await start("animals");
  await lab.button("Worlds").click();
  const cards = lab.page.locator(".gallery button");
  await cards.first().waitFor();
  const listed = home.run("presets");
  for (const name of await cards.locator("b").allTextContents()) assert(listed.includes(name));
  await lab.page.waitForFunction(() => [...document.images].every((image) => image.naturalWidth > 0), null, {
    timeout: 90_000,
  });
  assert(((await cards.first().locator("img").boundingBox())?.width ?? 0) > 150);
  await cards.filter({ has: lab.page.locator('b:text-is("cells")') }).click();
  await waitUntil(async () => assert((await lab.fact("Cells")) > 0));
});

for (const { world, noun, ticks } of WORLDS) {
  scenario(
    `${world}: every action is in the downloaded scenario, which replays it`,
    async ({ home, lab, start }) => {
      await start(world);
      await lab.goTo(ticks / 2);
      const population = () => lab.fact(`${noun}s`);
      const before = await population();
      await lab.button(`Remove ${noun.toLowerCase()}s`).click();
      await lab.page.getByLabel("Brush").selectOption("33");
      await lab.click(30, 20);
      await waitUntil(async () => assert((await population()) < before));
      const fewer = await population();
      await lab.button(`Place ${noun.toLowerCase()}s`).click();
      await lab.page.getByLabel("Brush").selectOption("3");
      await lab.click(30, 20);
      await waitUntil(async () => assert.equal(await population(), fewer + 3));

      assert.equal(await lab.button("Paint food").count(), world === "animals" ? 0 : 1);
      if (world !== "animals") {
        const spot = await lab.point(24, 14);
        const bare = await lab.colourAt(spot);
        await lab.button("Paint food").click();
        await lab.page.getByRole("spinbutton", { name: "Food" }).fill("500");
        await lab.page.mouse.move(...(await lab.point(20, 14)));
        await lab.page.mouse.down();
        await lab.page.mouse.move(...(await lab.point(28, 14)));
        await lab.page.mouse.up();
        await waitUntil(async () => assert(((await lab.colourAt(spot))[1] ?? 0) > (bare[1] ?? 0)));
      }
      await lab.button("Settings").click();
      await lab.page.getByLabel(world === "cells" ? "Maturity" : "Income", { exact: true }).fill("3");
      await lab.button("Apply to this world").click();
      await lab.goTo(ticks);
      const checksum = await lab.checksum();
      const living = await population();

      await lab.button("Save and open").click();
      const replay = home.write("replay.toml", (await lab.download("Scenario")).bytes);
      assert.equal(home.json("run", replay, "--bank", "none").checksum, checksum);
      const stats = (await lab.download("Statistics")).bytes.toString().trim().split("\n");
      assert.match(stats[0] ?? "", /^season,tick,population,/);
      assert.match(stats.at(-1) ?? "", new RegExp(`^1,${ticks},${living},`));
      if (world !== "cells")
        assert.match((await lab.download("Phylogeny")).bytes.toString(), /^id,ancestor_list,.*\n1,\[none\]/);
      assert.equal((await lab.download("Picture")).bytes.subarray(1, 4).toString(), "PNG");
      const snapshot = await lab.download("Snapshot");
      assert.equal(snapshot.name, `${world}-${ticks}.snapshot`);

      await lab.page.keyboard.press("Escape");
      await lab.goTo(0);
      await lab.button("Save and open").click();
      await lab.page.getByLabel("Open a snapshot").setInputFiles(home.write(snapshot.name, snapshot.bytes));
      await lab.reached(ticks);
      await waitUntil(async () => assert.equal(await lab.checksum(), checksum));
    },
  );

  scenario(
    `${world}: a bad setting shows beside its field, and the world runs on`,
    async ({ lab, start }) => {
      await start(world);
      await lab.button("Play").click();
      await lab.button("Settings").click();
      const field = (label: string) => lab.page.getByLabel(label, { exact: true });
      const problem = (label: string) => lab.page.locator(".field", { has: field(label) }).getByRole("alert");
      const rule = world === "cells" ? "Grow every" : "Mutation rate";
      const usual = await field(rule).inputValue();
      for (const typed of ["-5", "lots", ""]) {
        await field(rule).fill(typed);
        await lab.button("Apply to this world").click();
        await problem(rule)
          .filter({ hasText: typed || '""' })
          .waitFor();
      }
      await field(rule).fill(usual);
      await field("Width").fill("0");
      await lab.button("Start a new world").click();
      await problem("Width").waitFor();
      const tick = await lab.fact("Tick");
      await waitUntil(async () => assert((await lab.fact("Tick")) > tick));

      await field("Width").fill("90");
      await field("Seed").fill("7");
      await lab.button("Start a new world").click();
      await lab.page.locator(".caption", { hasText: /90 × \d+ · seed 7/ }).waitFor();
    },
  );
}

scenario(
  "an uploaded scenario opens, but cannot read a file, and its names stay text",
  async ({ home, lab, start }) => {
    await start("animals");
    const upload = (name: string, text: string) =>
      lab.page
        .getByLabel("Open a snapshot")
        .setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
    const problem = lab.page.getByRole("dialog").getByRole("alert");
    await lab.button("Save and open").click();
    await upload("reads.toml", `world = "animals"\n[[animals]]\nfile = "${home.write("ram.gene", RAM)}"`);
    await problem.filter({ hasText: "reads.toml, line 3" }).waitFor();
    await upload("markup.toml", `world = "<img src=x onerror=console.error(1)>"`);
    await problem.filter({ hasText: "<img src=x onerror" }).waitFor();
    assert.equal(await problem.locator("img").count(), 0);
    await upload("mine.toml", `\uFEFFworld = "cells"\r\nwidth = 33\r\n`);
    await lab.page.locator(".caption", { hasText: /mine 33 ×/ }).waitFor();
  },
);

scenario(
  "the keyboard reaches everything, with visible focus and labelled controls",
  async ({ lab, start }) => {
    await start("cells");
    const press = (key: string) => lab.page.keyboard.press(key);
    for (const key of [".", ".", ".", ","]) await press(key);
    await lab.reached(2);
    await press("Home");
    await lab.reached(0);
    await press("]");
    await lab.page.getByText("100 ticks/s").waitFor();
    await press("Space");
    await lab.button("Pause").waitFor();
    await press("Space");
    await lab.checksum();

    const before = await lab.fact("Cells");
    await press("p");
    await lab.page.locator(".stage").focus();
    for (const key of ["Shift+ArrowRight", "Enter"]) await press(key);
    await waitUntil(async () => assert((await lab.fact("Cells")) > before));

    for (const key of ["Escape", "?", "Escape", "s", "Escape", "o"]) {
      await press(key);
      await lab.page.getByRole("dialog").waitFor({ state: key === "Escape" ? "detached" : "visible" });
      const unnamed = /^\s*- (button|textbox|combobox|slider|spinbutton|link|tab)(:|$| \[)/m;
      assert.doesNotMatch(await lab.page.locator("body").ariaSnapshot(), unnamed);
      await press("Tab");
      assert.equal(await lab.page.evaluate("getComputedStyle(document.activeElement).outlineStyle"), "solid");
    }
  },
);

scenario("the layout holds from a tablet to a 4K screen", async ({ lab, start }) => {
  await start("meadow");
  for (const [width = 0, height = 0] of [
    [768, 1024],
    [1024, 768],
    [3840, 2160],
  ]) {
    await lab.page.setViewportSize({ width, height });
    for (const part of [
      ".stage",
      ".actions",
      ".readouts div:last-child",
      ".side",
      ".track",
      ".play",
      ".legend",
    ]) {
      const box = await lab.page.locator(part).boundingBox();
      assert(
        box && box.x >= 0 && box.x + box.width <= width + 1 && box.y + box.height <= height + 1,
        `${part} at ${width}`,
      );
      if (part === ".stage") assert(box.width * box.height > 0.38 * width * height);
    }
  }
});
