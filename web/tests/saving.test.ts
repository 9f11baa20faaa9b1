import assert from "node:assert/strict";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Lab, type TempHome, waitUntil } from "./harness.ts";
import { scenario, WORLDS } from "./scenario.ts";

const STARVING = ["--set", "start.food=0", "--set", "rules.grow_every=1000", "--set", "start.count=1"];

const getSaveDirectory = (home: TempHome) => join(home.directory, "data/refugium/lab");

const selectBranch = (lab: Lab, id: number) =>
  lab.page.getByLabel("Branch", { exact: true }).selectOption(String(id));

async function waitForTimeline(lab: Lab, lastTick: number): Promise<void> {
  await lab.page.locator(`[role=slider][aria-valuemin="0"][aria-valuemax="${lastTick}"]`).waitFor();
}

async function restart(home: TempHome, lab: Lab): Promise<void> {
  await lab.visit((await home.serve("serve", "--paused")).url);
}

scenario(
  "three unattended seasons and a SIGKILL lose no season, reason or branch",
  async ({ home, lab, start }) => {
    const server = await start("cells", ...STARVING);
    await lab.button("Play").click();
    await lab.page.getByLabel("What happened").waitFor();
    const firstHead = await lab.fact("Tick");
    await lab.goTo(2);
    const area = { x: 0, y: 0, width: 128, height: 128 };
    assert.equal(await lab.command({ do: "remove", area }), undefined);
    await lab.button("Play").click();
    await lab.page.getByText(/The next season begins in \d+ s/).waitFor();
    for (const season of [2, 3, 4])
      await lab.page.locator(".caption", { hasText: `season ${season}` }).waitFor();
    await lab.button("Pause").click();
    await lab.goTo(1);
    assert.match(await lab.page.getByLabel("Previous season").innerText(), /Season 3 died out.*starv/);
    await lab.page.goto("about:blank");
    await server.kill();

    await restart(home, lab);
    await lab.button("Save and open").click();
    await lab.button(/Show more seasons/).click();
    const rows = lab.page.locator(".saved-world", { hasText: "cells" });
    assert.equal(await rows.count(), 4);
    for (const season of [2, 3]) {
      assert.match(await rows.filter({ hasText: `season ${season}` }).innerText(), /Died out.*starv/);
    }
    await rows
      .filter({ hasText: /season 1.*2 branches/ })
      .getByRole("button")
      .first()
      .click();
    assert.match(await lab.page.getByLabel("What happened").innerText(), /died out at tick 2,/);
    await selectBranch(lab, 1);
    await waitForTimeline(lab, firstHead);
    await lab.page.getByLabel("What happened").filter({ hasText: /starv/ }).waitFor();
  },
);

scenario("the next season waits for a dialog to close", async ({ lab, start }) => {
  await start("cells", ...STARVING);
  await lab.button("Play").click();
  await lab.page.getByText(/The next season begins in/).waitFor();
  await lab.button("Settings").click();
  await lab.page.getByText(/because a dialog is open/).waitFor();
  await lab.page.keyboard.press("Escape");
  await lab.page.getByText(/The next season begins in 1[45] s/).waitFor();
});

for (const { world, noun, ticks } of WORLDS) {
  scenario(
    `${world}: every branch reopens with its timeline, even without snapshots`,
    async ({ home, lab, start }) => {
      const server = await start(world);
      await lab.goTo(ticks / 2);
      const middleChecksum = await lab.checksum();
      await lab.goTo(ticks);
      await waitUntil(async () => assert.notEqual(await lab.checksum(), middleChecksum));
      const checksum = await lab.checksum();
      await lab.goTo(ticks / 4);
      await lab.button(`Place ${noun.toLowerCase()}s`).click();
      await lab.click(20, 20);
      await waitForTimeline(lab, ticks / 4);
      await lab.page.goto("about:blank");
      await server.stop();

      for (const hasCache of [true, false]) {
        if (!hasCache) rmSync(join(getSaveDirectory(home), "cache"), { recursive: true });
        const restarted = await home.serve("serve", "--paused");
        await lab.visit(restarted.url);
        assert.match(await lab.page.getByLabel("Last world").innerText(), new RegExp(world));
        await lab.button("Continue it").click();
        await selectBranch(lab, 1);
        await waitForTimeline(lab, ticks);
        await waitUntil(async () => assert.equal(await lab.checksum(), checksum));
        await lab.goTo(ticks / 2);
        await waitUntil(async () => assert.equal(await lab.checksum(), middleChecksum));
        await lab.page.goto("about:blank");
        await restarted.stop();
      }
    },
  );
}

scenario("Ctrl-C saves a world that has run flat out for a moment", async ({ home, lab }) => {
  const server = await home.serve("serve", "--seed", "1");
  await lab.visit(server.url);
  await lab.setSpeed("flat out");
  await waitUntil(async () => assert((await lab.fact("Tick")) > 20_000));
  const tick = await lab.fact("Tick");
  await lab.page.goto("about:blank");
  await server.stop();
  await restart(home, lab);
  await lab.button("Continue it").click();
  await waitUntil(async () => assert((await lab.fact("Tick")) >= tick));
});

scenario(
  "a world saved by release 0.1.0 opens, and gains its timeline from tick 0",
  async ({ home, lab }) => {
    const fixtures = "../tests/release/0.1.0/lab";
    cpSync(join(fixtures, "stored"), home.directory, { recursive: true });
    const { summary } = JSON.parse(readFileSync(join(fixtures, "continuation.json"), "utf8"));
    await restart(home, lab);
    await lab.button("Continue it").click();
    await waitForTimeline(lab, summary.tick - 5000);
    await lab.goTo(10);
    await lab.goTo(summary.tick);
    await waitUntil(async () => assert.equal(await lab.checksum(), summary.checksum));
  },
);

scenario(
  "an unwritable directory gives a lasting warning, and a question before a switch",
  async ({ home, lab, start }) => {
    // A file in its place also stops root.
    mkdirSync(join(home.directory, "data/refugium"), { recursive: true });
    writeFileSync(getSaveDirectory(home), "");
    await start("cells");
    const warning = lab.page.getByRole("alert").filter({ hasText: "not being saved" });
    await warning.waitFor();
    await lab.button("Settings").click();
    await lab.page.getByLabel("Seed").fill("7");
    await lab.button("Start a new world").click();
    await lab.page.getByRole("dialog", { name: "This world is not saved" }).waitFor();
    await lab.button("Stay here").click();
    await lab.page.getByRole("dialog").waitFor({ state: "detached" });
    assert.match(await lab.page.locator(".caption").innerText(), /seed 1\b/);

    await lab.command({ do: "start", values: { seed: "7" } });
    await lab.button("Discard it and go on").click();
    await lab.page.locator(".caption", { hasText: "seed 7" }).waitFor();
    rmSync(getSaveDirectory(home));
    await waitUntil(async () => assert.equal(readdirSync(join(getSaveDirectory(home), "worlds")).length, 1));
    await warning.waitFor({ state: "detached" });
  },
);

scenario(
  "hundreds of seasons are listed as one series, searched and deleted",
  async ({ home, lab, start }) => {
    const server = await start("cells");
    await lab.page.goto("about:blank");
    await server.stop();
    const worlds = join(getSaveDirectory(home), "worlds");
    const [id = ""] = readdirSync(worlds);
    const record = JSON.parse(readFileSync(join(worlds, id, "world.json"), "utf8"));
    for (let season = 2; season <= 400; season++) {
      cpSync(join(worlds, id), join(worlds, `s${season}`), { recursive: true });
      const copy = { ...record, season, saved_at: record.saved_at + season / 1e6 };
      writeFileSync(join(worlds, `s${season}`, "world.json"), JSON.stringify(copy));
    }
    await restart(home, lab);
    await lab.button("Save and open").click();
    await lab.button("Show more seasons (399)").waitFor();
    await lab.page.getByLabel("Search saved worlds").fill("season 37");
    await lab.button("Delete cells, season 37").click();
    await lab.button("Delete for good").click();
    await lab.page.getByText("No saved world matches").waitFor();
    await lab.page.getByLabel("Search saved worlds").fill("");
    await lab.button("Delete these seasons…").click();
    await lab.button("Delete 399 for good").click();
    await lab.page.getByText("Saved worlds (1)").waitFor();
    assert.equal(readdirSync(worlds).length, 1);
  },
);
