import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Page } from "playwright-core";
import { type TempHome, waitUntil } from "./harness.ts";
import { scenario } from "./scenario.ts";

/** As release 0.1.0 left them in browser storage: one edited, and one that was only opened. */
const RELEASED_DRAFTS = [
  {
    key: "refugium.draft.0b7c6a52-1d0e-4f0b-9a55-3a4f6f1d2c01",
    draft: {
      name: "Zoë",
      source: "# 🐑\nsleep 7\n",
      world: "meadow",
      line: [{ name: "cow", genome: [1, 402653184] }],
    },
    edited: 1760000000000,
  },
  {
    key: "refugium.draft.0b7c6a52-1d0e-4f0b-9a55-3a4f6f1d2c02",
    draft: { name: "opened", source: "move", world: null, line: [] },
  },
];

const getDirectory = (home: TempHome) => join(home.directory, "data", "refugium", "drafts");
const getEditor = (page: Page) => page.getByRole("textbox", { name: "Genome" });

function readDrafts(home: TempHome) {
  const directory = getDirectory(home);
  const names = existsSync(directory) ? readdirSync(directory).filter((name) => name.endsWith(".json")) : [];
  const files = names.map((name) => JSON.parse(readFileSync(join(directory, name), "utf8")));
  return files.sort((a, b) => a.edited_at - b.edited_at);
}

const waitForSources = (home: TempHome, expected: string[]) =>
  waitUntil(async () =>
    assert.deepEqual(
      readDrafts(home).map(({ source }) => source),
      expected,
    ),
  );
const waitForEditorText = (page: Page, expected: string) =>
  waitUntil(async () => assert.equal(await getEditor(page).innerText(), expected));

async function openWorkshop(page: Page, url: string): Promise<void> {
  await page.goto(url);
  await page.getByRole("link", { name: "Workshop", exact: true }).click();
  await getEditor(page).waitFor();
}

async function replaceSource(page: Page, source: string): Promise<void> {
  await getEditor(page).press("ControlOrMeta+a");
  await page.keyboard.insertText(source);
}

scenario(
  "released drafts move to the data directory, and open on another port",
  async ({ home, lab, start }) => {
    await start("animals");
    await lab.page.evaluate((entries) => {
      for (const entry of entries) localStorage.setItem(entry.key, JSON.stringify(entry));
    }, RELEASED_DRAFTS);
    await lab.page.reload();
    await waitForSources(home, ["# 🐑\nsleep 7\n", "move"]);
    const [{ name, world, ancestry, edited_at }] = readDrafts(home);
    assert.deepEqual(
      [name, world, ancestry, edited_at],
      ["Zoë", "meadow", [{ name: "cow", words: [1, 402653184] }], 1760000000000],
    );
    await lab.page.waitForFunction(
      () => !Object.keys(localStorage).some((key) => key.startsWith("refugium.draft.")),
    );

    await openWorkshop(lab.page, (await home.serve("serve", "animals", "--paused")).url);
    await waitForEditorText(lab.page, "move");
    await lab.button("Open").click();
    lab.page.once("dialog", (dialog) => dialog.accept());
    await lab.button("Delete Zoë").click();
    await waitForSources(home, ["move"]);
  },
);

scenario("two labs that edit one draft keep both versions", async ({ home, lab, start }) => {
  await openWorkshop(lab.page, (await start("animals")).url);
  await replaceSource(lab.page, "sleep 1");
  await waitForSources(home, ["sleep 1"]);
  const otherPage = await lab.page.context().browser()?.newPage();
  assert(otherPage);
  await openWorkshop(otherPage, (await home.serve("serve", "meadow", "--paused")).url);
  await replaceSource(otherPage, "sleep 2");
  await waitForSources(home, ["sleep 2"]);

  await lab.page.evaluate(() => dispatchEvent(new Event("focus")));
  await waitForEditorText(lab.page, "sleep 2");
  await replaceSource(lab.page, "sleep 3");
  await waitForSources(home, ["sleep 3"]);

  await replaceSource(otherPage, "sleep 4");
  await otherPage.getByRole("alert").getByText("also changed in another tab or lab").waitFor();
  await replaceSource(otherPage, "sleep 5");
  await waitForSources(home, ["sleep 3", "sleep 5"]);
  await otherPage.close();
});

scenario("a failed save is shown until it succeeds, and survives a reload", async ({ home, lab, start }) => {
  mkdirSync(dirname(getDirectory(home)), { recursive: true });
  writeFileSync(getDirectory(home), "a file where the directory should be");
  await openWorkshop(lab.page, (await start("animals")).url);
  await replaceSource(lab.page, "sleep 1");
  const alert = lab.page.getByRole("alert").getByText("is not saved");
  await alert.waitFor();
  lab.page.on("dialog", (dialog) => dialog.accept());
  await lab.page.reload();
  await waitForEditorText(lab.page, "sleep 1");
  await alert.waitFor();

  rmSync(getDirectory(home));
  await alert.waitFor({ state: "detached" });
  await waitForSources(home, ["sleep 1"]);
});
