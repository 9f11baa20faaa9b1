import assert from "node:assert/strict";
import { waitUntil } from "./harness.ts";
import { scenario, serverScenario } from "./scenario.ts";
import { pen, SLEEPER } from "./specimens.ts";

/** Performs `echo` on tick 1, `nand` on tick 53 and `and` on tick 55. */
const CALCULATOR = "input 0\nsleep 50\nnandInput 1\ndupTop\nnand\nsleep 1000";
const LOGIC = 'rules = { instruction_set = "logic", max_missed_meals = 1000 }';

scenario("tasks are charted, marked, highlighted and inspected", async ({ home, lab, start }) => {
  const region = 'regions = [{ name = "west", area = { x = 0, y = 0, width = 6, height = 8 } }]';
  const residents = [
    { code: CALCULATOR, x: 2, y: 2 },
    { code: SLEEPER, x: 8, y: 2 },
  ];
  await start(pen(home, "meadow", residents, `${LOGIC}\n${region}`));
  assert.equal(await lab.page.getByLabel("Colour by").inputValue(), "tasks");
  await lab.goTo(100);
  await lab.tab("Census");
  const rows = lab.page.getByRole("figure", { name: "Tasks" }).locator("li");
  await waitUntil(async () => assert.deepEqual(await rows.allTextContents(), ["echo1", "nand1", "and1"]));
  assert.match(await lab.page.locator(".series", { hasText: "Regions" }).innerText(), /west 1/);

  const point = await lab.point(8, 2);
  const undimmed = await lab.colourAt(point);
  await lab.button("and").click();
  await lab.page.getByLabel("Legend").getByText("1 with and").waitFor();
  await waitUntil(async () => assert.notDeepEqual(await lab.colourAt(point), undimmed));
  await lab.page.keyboard.press("Escape");
  await waitUntil(async () => assert.deepEqual(await lab.colourAt(point), undimmed));

  await lab.button("First nand").click();
  await lab.reached(53);
  await lab.page.getByLabel("Legend").getByText("1 with nand").waitFor();
  await lab.click(2, 2);
  assert.match(await lab.page.getByLabel("Tasks performed").innerText(), /\necho nand$/);
  assert.equal(await lab.page.locator(".activity").innerText(), "About to sleep for 1,000 ticks.");
});

scenario("the form has only the rewards that can act", async ({ lab, start }) => {
  await start("meadow");
  await lab.button("Settings").click();
  const getField = (label: string) => lab.page.getByRole("dialog").getByLabel(label, { exact: true });
  const countRewards = () =>
    Promise.all(["Reward equ", "Reward three input"].map((it) => getField(it).count()));
  await getField("Instruction set").waitFor();
  assert.deepEqual(await countRewards(), [0, 0]);
  await getField("Instruction set").selectOption("logic");
  await waitUntil(async () => assert.deepEqual(await countRewards(), [1, 0]));
  await getField("Logic inputs").selectOption("3");
  await waitUntil(async () => assert.deepEqual(await countRewards(), [1, 1]));
  assert(await lab.button("Apply to this world").isDisabled());
  await getField("Walls").selectOption("islands");
  await getField("Fertility").selectOption("patches");
  await lab.button("Start a new world").click();
  await waitUntil(async () =>
    assert.match(await lab.page.getByLabel("Legend").innerText(), /wall\s+barren\s+fertile/),
  );
  assert.equal(await lab.page.getByLabel("Colour by").inputValue(), "tasks");
});

scenario("walls and fertility are painted, erased and replayed", async ({ home, lab, start }) => {
  await start("meadow");
  await lab.goTo(500);
  await lab.button("Walls").click();
  await lab.page.getByLabel("Brush").selectOption("1");
  await lab.page.mouse.move(...(await lab.point(5, 10)));
  await lab.page.mouse.down();
  await lab.page.mouse.move(...(await lab.point(64, 10)));
  await lab.page.mouse.up();
  await lab.page.getByLabel("Mode").selectOption("Erase");
  await lab.click(20, 10);
  await lab.button("Paint fertility").click();
  await lab.page.getByRole("spinbutton", { name: "Fertility" }).fill("7");
  await lab.click(30, 30);
  await lab.page.getByLabel("Legend").getByText("fertile, up to ×7").waitFor();
  await lab.goTo(1500);
  const checksum = await lab.checksum();
  assert.match(await lab.page.locator(".caption").innerText(), /reports to .*genebank/);

  await lab.button("Save and open").click();
  const replay = home.write("replay.toml", (await lab.download("Scenario")).bytes);
  assert.equal(home.json("run", replay, "--bank", "none", "--state", "state.json").checksum, checksum);
  const { walls, fertility } = JSON.parse(home.read("state.json"));
  assert.equal(walls.flat().filter(Boolean).length, 59);
  assert.equal(fertility[30][30], 7);
});

scenario("a stalled world is taken along by a draw from its habitat", async ({ home, lab, start }) => {
  const drawnNames = async () => {
    await lab.button("Save and open").click();
    const text = (await lab.download("Scenario")).bytes.toString();
    await lab.page.keyboard.press("Escape");
    return [...text.matchAll(/^name = "(.*)"/gm)].map(([, name]) => name);
  };
  await start(home.write("tiny.toml", 'world = "animals"\nwidth = 4\nheight = 4\nstall_after = 5'));
  await lab.goTo(5);
  assert.match((await lab.button("Take them along to logic").getAttribute("class")) ?? "", /primary/);
  await lab.button("Take them along to logic").click();
  await lab.page.locator(".caption", { hasText: /^logic/ }).waitFor();
  await lab.button("Pause").click();
  const banked = home
    .json("bank", "list", "--habitat", "animals")
    .map((it: { nickname: string }) => it.nickname);
  const names = await drawnNames();
  assert(names.length > 0 && names.every((name) => banked.includes(name)), names.join());

  await start("meadow");
  await lab.button("Settings").click();
  await lab.page.getByLabel("Draw from").selectOption("animals");
  await lab.button("Start a new world").click();
  await lab.button("Pause").click();
  assert((await drawnNames()).every((name) => banked.includes(name)));
});

serverScenario(
  "the genebank page shows the tasks of a logic habitat's species",
  async ({ home, lab, start }) => {
    home.run("bank", "add", home.write("calculator.gene", CALCULATOR), "--habitat", "logic");
    await start("logic");
    await lab.page.getByRole("link", { name: "Genebank" }).click();
    await lab.page.getByLabel("Search").fill("calculator");
    const counts = lab.page.locator("tbody td.number:nth-child(4)");
    await waitUntil(async () => assert.deepEqual(await counts.allInnerTexts(), ["3"]));
    await lab.page.getByRole("link", { name: "calculator" }).first().click();
    assert.match(await lab.page.getByLabel("Tasks performed").innerText(), /echo nand and$/);
  },
);
