import assert from "node:assert/strict";
import { type Lab, type TempHome, waitUntil } from "./harness.ts";
import { scenario, serverScenario } from "./scenario.ts";

const MARKUP = "<img src=x onerror=console.error(1)>";

const names = (lab: Lab) => lab.page.locator("table[aria-label=Species] td:first-child a").allInnerTexts();

function stock(home: TempHome, world: string): void {
  home.run("run", world, "--seed", "1", "--ticks", "40000", "--bank", "bank.db");
}

for (const world of ["animals", "meadow"]) {
  scenario(
    `${world}: species are searched, sorted, compared, named, downloaded and released`,
    async ({ home, lab, start }) => {
      stock(home, world);
      await start(world, "--bank", "bank.db");
      await lab.page.getByRole("link", { name: "Genebank" }).click();
      await waitUntil(async () => assert.equal((await names(lab)).length, 20));
      const firstPage = await names(lab);
      await lab.button("Next page").click();
      await waitUntil(async () => assert((await names(lab)).every((name) => !firstPage.includes(name))));

      await lab.page.getByLabel("Sort by").selectOption("newest");
      const [newest, other] = home.json(
        "bank",
        "list",
        "--bank",
        "bank.db",
        "--habitat",
        world,
        "--sort",
        "newest",
      );
      await waitUntil(async () => assert.equal((await names(lab))[0], newest.name));
      await lab.page.getByRole("link", { name: newest.name, exact: true }).click();
      const record = lab.page.getByLabel("Record");
      await record.getByLabel("Ancestry").waitFor();
      assert.equal(await lab.fact("Extinctions", ".record"), newest.extinctions);
      await lab.page.getByRole("table").getByLabel(`Compare with ${other.name}`).click();
      await record.getByRole("heading", { name: `against ${other.name}` }).waitFor();
      assert((await record.locator(":is(.added, .removed)").count()) > 0);
      const gene = await lab.download("Download");
      assert.equal(gene.bytes.toString().trim().split("\n").length, newest.genome.length + 1);

      await record.getByLabel("Nickname").fill("x".repeat(65));
      await lab.button("Save").click();
      await record.locator(".field", { hasText: "Nickname" }).getByRole("alert").waitFor();
      await record.getByLabel("Nickname").fill(MARKUP);
      await record.getByLabel("Tags").fill("odd, <b>bold</b>");
      await lab.button("Save").click();
      await record.getByRole("heading", { name: MARKUP }).waitFor();
      await lab.page.getByLabel("Search").fill("ODD");
      await waitUntil(async () => assert.deepEqual(await names(lab), [MARKUP]));
      assert.deepEqual(await lab.page.locator(".tag").allInnerTexts(), ["odd", "<b>bold</b>"]);

      await record.getByLabel("How many").fill("many");
      await lab.button("Release into the world").click();
      await record.getByText("Give a whole number").waitFor();
      await record.getByLabel("How many").fill("12");
      await lab.button("Release into the world").click();
      await lab.page.locator(".ranking .name", { hasText: MARKUP }).click();
      await lab.page.getByRole("heading", { name: MARKUP }).waitFor();
      assert.equal(await lab.fact("Animals"), 27);
      assert.equal(await lab.page.locator("main img").count(), 0);
    },
  );
}

serverScenario("`bank serve` shows the same pages read-only, with leaderboards", async ({ home, lab }) => {
  stock(home, "animals");
  await lab.page.goto((await home.serve("bank", "serve", "--bank", "bank.db")).url);
  await lab.page.locator("td a").first().click();
  await lab.page.getByRole("heading", { name: /^Genome/ }).waitFor();
  assert.match((await lab.download("Download")).name, /\.gene$/);
  for (const name of ["Save", "Release into the world", "Join a shared bank"])
    assert.equal(await lab.button(name).count(), 0);
  assert.equal(await lab.page.getByRole("link", { name: "World" }).count(), 0);
  await lab.tab("Leaderboards");
  await lab.page.getByRole("table", { name: "Authors" }).getByText("Refugium").waitFor();
  assert((await names(lab)).length > 0);
});

serverScenario(
  "the URL names the habitat, and the leaderboards are that habitat's",
  async ({ home, lab }) => {
    stock(home, "animals");
    home.write("pacer.gene", "nop a\nmove\njmpB a\n");
    home.run("bank", "add", "pacer.gene", "--author", "Zoë", "--habitat", "meadow", "--bank", "bank.db");
    await lab.page.goto((await home.serve("bank", "serve", "--bank", "bank.db")).url);
    await lab.page.waitForURL(/habitat=animals/);
    await lab.tab("Leaderboards");
    const authors = lab.page.getByRole("table", { name: "Authors" });
    const familyRows = lab.page.getByRole("table", { name: "Families" }).locator("tbody tr");
    await familyRows.first().waitFor();
    assert.equal(await authors.getByText("Zoë").count(), 0);

    await lab.page.getByLabel("Habitat").selectOption("meadow");
    await lab.page.getByRole("link", { name: "pacer", exact: true }).click();
    await lab.page.reload();
    await authors.getByText("Zoë").waitFor();
    await lab.page.getByLabel("Record").getByRole("heading", { name: "pacer" }).waitFor();
    assert.equal(await lab.page.getByLabel("Habitat").inputValue(), "meadow");
    assert.equal(await familyRows.count(), 0);
    await lab.page.goBack();
    await lab.page.goBack();
    await familyRows.first().waitFor();
  },
);

serverScenario(
  "the label form follows the record, and saves only what was edited",
  async ({ home, lab, start }) => {
    stock(home, "animals");
    const relabel = (...flags: string[]) => home.json("bank", "label", "ram", "--bank", "bank.db", ...flags);
    const readLabel = () => {
      const { nickname, author, tags } = home.json("bank", "show", "ram", "--bank", "bank.db");
      return { nickname, author, tags };
    };
    await start("animals", "--bank", "bank.db");
    await lab.page.getByRole("link", { name: "Genebank" }).click();
    await lab.page.getByLabel("Search").fill("ram");
    await lab.page.getByRole("link", { name: "ram", exact: true }).click();
    const nickname = lab.page.getByLabel("Nickname");
    const tags = lab.page.getByLabel("Tags");
    await nickname.waitFor();

    relabel("--nickname", "tup", "--tag", "old", "--tag", "big, slow");
    await lab.button("Refresh").click();
    await waitUntil(async () => assert.equal(await nickname.inputValue(), "tup"));
    assert.equal(await tags.inputValue(), "old, big, slow");

    await tags.fill("big, slow, mine");
    relabel("--nickname", "wether", "--tag", "theirs");
    await lab.button("Save").click();
    await waitUntil(async () => assert.equal(await tags.inputValue(), "big, slow, theirs, mine"));
    assert.equal(await nickname.inputValue(), "wether");
    assert.deepEqual(readLabel(), {
      nickname: "wether",
      author: "Refugium",
      tags: ["big, slow", "theirs", "mine"],
    });
  },
);

serverScenario(
  "a form joins a shared bank, which the next world reports to",
  async ({ home, lab, start }) => {
    const [token = ""] =
      home.run("bank", "token", "new", "Pupil", "--bank", "class.db").match(/\S{30,}/) ?? [];
    const shared = await home.serve("bank", "serve", "--bank", "class.db");
    const size = () => home.json("bank", "list", "--bank", "class.db").length;
    const founders = size();
    await start("animals");
    await lab.page.getByRole("link", { name: "Genebank" }).click();
    await lab.button("Join a shared bank").click();
    await lab.page.getByLabel("Address").fill(shared.url);
    await lab.page.getByLabel("Token").fill("wrong");
    await lab.button("Join").click();
    await lab.page.locator(".field", { hasText: "Token" }).getByRole("alert").waitFor();
    await lab.page.getByLabel("Token").fill(token);
    await lab.button("Join").click();
    await lab.page.getByText(shared.url.replace(/\/$/, "")).waitFor();

    await lab.page.getByRole("link", { name: "World" }).click();
    await lab.button("Settings").click();
    await lab.page.getByLabel("Seed").fill("2");
    await lab.page.getByRole("dialog").getByRole("button", { name: "Start a new world" }).click();
    await lab.page.getByText("seed 2").waitFor();
    await lab.goTo(30_000);
    await waitUntil(async () => assert(size() > founders));
  },
);
