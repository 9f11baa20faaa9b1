// The static site keeps its genebank, worlds and drafts in the browser.
import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { type Lab, type TempHome, waitUntil } from "./harness.ts";
import { siteScenario } from "./scenario.ts";

/** Whether the page would ask before it closes. */
const asksBeforeClosing = (lab: Lab) =>
  lab.page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));

/** Returns once the world is stored at `tick`. */
async function waitForSave(lab: Lab, tick: number): Promise<void> {
  await waitUntil(async () => {
    await lab.button("Save and open").click();
    const list = lab.page.locator(".saved-worlds > ul");
    await list.waitFor({ state: "attached" });
    await lab.page.waitForTimeout(200);
    const text = await list.innerText();
    await lab.button("Close").click();
    assert.match(text, new RegExp(`tick ${tick.toLocaleString("en")}\\b`));
  });
}

function listScores(home: TempHome, bank: string, habitat: string): string[] {
  const species: Record<string, unknown>[] = home.json(
    "bank",
    "list",
    "--bank",
    bank,
    "--habitat",
    habitat,
    "--limit",
    "1000",
  );
  return species.map(({ name, successes, extinctions }) => `${name} ${successes} ${extinctions}`).sort();
}

async function removeCorner(lab: Lab): Promise<void> {
  assert.equal(await lab.command({ do: "remove", area: { x: 0, y: 0, width: 30, height: 20 } }), undefined);
}

siteScenario("a world and a draft outlast a reload and a closed tab", async ({ home, lab, start }) => {
  await start("meadow");
  await lab.goTo(1000);
  await removeCorner(lab);
  await lab.goTo(3000);
  const checksum = await lab.checksum();
  await waitForSave(lab, 3000);
  assert(!(await asksBeforeClosing(lab)));
  await lab.page.reload();
  await lab.reached(3000);
  assert.equal(await lab.checksum(), checksum);

  await lab.goToPage("Workshop");
  await lab.page.getByLabel("Name", { exact: true }).fill("my draft");
  await waitUntil(async () => assert.equal(await lab.page.evaluate(() => localStorage.length), 0));
  const next = await lab.openTab();
  await lab.page.close();
  await next.visit(await home.serveSite());
  await next.button("Continue it").click();
  await next.reached(3000);
  await waitUntil(async () => assert.equal(await next.checksum(), checksum));
  await next.goToPage("Workshop");
  assert.equal(await next.page.getByLabel("Name", { exact: true }).inputValue(), "my draft");
  assert.deepEqual(next.errors, []);
});

siteScenario(
  "two tabs both report to the genebank, and neither overwrites the other's world",
  async ({ home, lab, start }) => {
    const other = await lab.openTab();
    await start("animals");
    await other.visit(`${await home.serveSite()}#world?preset=meadow&seed=1&paused`);
    await Promise.all([lab.goTo(20_000), other.goTo(20_000)]);
    await Promise.all([waitForSave(lab, 20_000), waitForSave(other, 20_000)]);
    const third = await lab.openTab();
    await third.visit(`${await home.serveSite()}#world?preset=cells&paused`);
    await waitUntil(async () => {
      home.run(
        "bank",
        "import",
        home.write("export.jsonl", await third.exportBank()),
        "--bank",
        "browser.db",
      );
      for (const world of ["animals", "meadow"]) {
        home.run(
          "run",
          world,
          "--seed",
          "1",
          "--ticks",
          "20000",
          "--draw",
          "founders",
          "--bank",
          "native.db",
        );
        const isReported = (score: string) => !score.endsWith(" 0 0");
        const expected = listScores(home, "native.db", world).filter(isReported);
        assert(expected.length > 0);
        assert.deepEqual(listScores(home, "browser.db", world).filter(isReported), expected);
      }
    });

    await other.button("Save and open").click();
    await other.page.locator(".saved-world", { hasText: "animals" }).getByRole("button").first().click();
    await other.page.locator(".caption", { hasText: /^animals/ }).waitFor();
    await other.goTo(21_000);
    await waitForSave(other, 21_000);
    await lab.goTo(22_000);
    await lab.getAlert("saved as a separate one").waitFor();
    await waitForSave(lab, 22_000);
    await waitForSave(lab, 21_000);
    assert.deepEqual([...other.errors, ...third.errors], []);
  },
);

siteScenario(
  "an export from the command line comes back unchanged, and a damaged one imports nothing",
  async ({ home, lab, start }) => {
    home.run("run", "--seed", "1", "--ticks", "40000", "--bank", "bank.db");
    const exported = home.run("bank", "export", "--bank", "bank.db");
    await start("cells");
    await lab.importBank(exported.slice(0, exported.lastIndexOf("\n", exported.length - 2)));
    await lab.getAlert("cut short").waitFor();
    await lab.button("Close").click();
    await lab.page.getByText("No species yet").waitFor();
    await lab.importBank(exported);
    await lab.page.getByRole("dialog").waitFor({ state: "detached" });
    await lab.page.reload();
    assert.equal((await lab.exportBank()).toString(), exported);
  },
);

siteScenario(
  "full storage gives a lasting warning, and nothing is lost once there is space",
  async ({ home, lab, start }) => {
    const origin = new URL(await home.serveSite()).origin;
    const devTools = await lab.page.context().newCDPSession(lab.page);
    await devTools.send("Storage.overrideQuotaForOrigin", { origin, quotaSize: 1 });
    await start("animals");
    await lab.goTo(8000);
    await lab.getAlert(/this world is not being saved.*storage is full/is).waitFor();
    await lab.getAlert(/the genebank is not being saved.*storage is full/is).waitFor();
    assert(await asksBeforeClosing(lab));
    const exported = await lab.exportBank();

    await devTools.send("Storage.overrideQuotaForOrigin", { origin });
    await waitUntil(async () => assert.equal(await lab.getAlert("not being saved").count(), 0));
    await waitUntil(async () => assert(!(await asksBeforeClosing(lab))));
    await lab.page.reload();
    await waitUntil(async () => assert.equal(await lab.fact("Tick"), 8000));
    assert.deepEqual(await lab.exportBank(), exported);
  },
);

siteScenario("the lab runs without storage, says so, and still exports", async ({ home, lab, start }) => {
  // As when a browser blocks site data.
  const refuse = "{ get() { throw new DOMException('access is denied', 'SecurityError'); } }";
  await lab.page.addInitScript(
    `for (const name of ["localStorage", "sessionStorage"]) Object.defineProperty(window, name, ${refuse})`,
  );
  await home.serveSite();
  const [workerPath = ""] = globSync("site/*/worker.js", { cwd: home.directory });
  home.write(workerPath, `Object.defineProperty(self, "indexedDB", ${refuse});${home.read(workerPath)}`);
  await start("animals");
  await lab.goTo(8000);
  await lab.getAlert(/this world is not being saved.*refuses to store.*access is denied/is).waitFor();
  assert(await asksBeforeClosing(lab));
  assert.match((await lab.exportBank()).toString(), /"succeeded":true/);
  await lab.goToPage("Workshop");
  await lab.page.getByLabel("Name", { exact: true }).fill("my draft");
  await lab.getAlert(/“my draft” is not saved/).waitFor();
  await lab.command({ do: "start", preset: "cells", values: {} });
  await lab.page.getByRole("dialog", { name: "This world is not saved" }).waitFor();
  assert.equal((await lab.download("Download a snapshot")).name, "animals-8000.snapshot");
});
