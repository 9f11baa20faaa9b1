import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { type Lab, waitUntil } from "./harness.ts";
import { scenario, serverScenario } from "./scenario.ts";

const MARKUP = "<img src=x onerror=console.error(1)>";
const TUTORIAL = readFileSync("../docs/tutorial.md", "utf8");
const BREEDER = TUTORIAL.match(/```gene\n(# breeder\.gene[^`]+)```/)?.[1] ?? "";
const lineOf = (text: string) => BREEDER.split("\n").findIndex((line) => line.trim().startsWith(text)) + 1;

const genome = (lab: Lab) => lab.page.getByRole("textbox", { name: "Genome" });
const lines = (lab: Lab) => lab.page.locator(".cm-line").allTextContents();
const shows = (lab: Lab, text: string | RegExp) => lab.page.getByText(text).first().waitFor();
const named = (lab: Lab, name: string) =>
  waitUntil(async () => assert.equal(await lab.page.getByLabel("Name", { exact: true }).inputValue(), name));

async function enter(lab: Lab): Promise<void> {
  await lab.page.getByRole("link", { name: "Workshop", exact: true }).click();
  await genome(lab).waitFor();
}

async function write(lab: Lab, source: string): Promise<void> {
  await genome(lab).press("ControlOrMeta+a");
  await lab.page.keyboard.insertText(source);
}

scenario("an animal is written, tested, kept over a reload and released", async ({ home, lab, start }) => {
  const fetched: string[] = [];
  lab.page.on("request", (request) => fetched.push(request.url()));
  await start("animals");
  assert(!fetched.some((url) => /workshop/i.test(url)), "the first picture does not wait for the editor");
  await enter(lab);
  await lab.button("Open").click();
  await lab.button("New animal").click();
  await shows(lab, "No words yet");

  const { keyboard } = lab.page;
  await genome(lab).pressSequentially("nop start\npushMemS");
  await lab.page.getByRole("option", { name: "pushMemSize" }).click();
  await shows(lab, "2 words");
  assert.match(await lab.page.locator(".cursor-help").innerText(), /number of words in memory/);
  await keyboard.type("\nmove");
  await lab.page.getByRole("option", { name: "move" }).waitFor();
  await keyboard.type("\n# 🐑\nslep 5");
  await lab.page.getByRole("status").getByText("did you mean sleep?").waitFor();
  assert.equal(await lab.page.locator(".cm-lintRange-error").innerText(), "slep");
  assert.deepEqual(await lines(lab), ["nop start", "pushMemSize", "move", "# 🐑", "slep 5"]);

  await write(lab, BREEDER.replace(/ *incWritePtr.*\n/, ""));
  await lab.button("Test").click();
  await lab.page.getByLabel("Findings").getByText("Insert incWritePtr after copy").waitFor();
  assert.equal(await lab.page.locator(".cm-lintRange-error").innerText(), "copy");
  await lab.button("Apply this fix").click();
  await shows(lab, "It breeds true");
  await write(lab, '/* 🐑 */ ["nop",1],["sleep",9],["look",0],["jmpB",1]');
  await waitUntil(async () =>
    assert.equal(await lab.page.locator(".cm-lintRange-warning").innerText(), 'look",0'),
  );
  await write(lab, BREEDER);
  await keyboard.press("ControlOrMeta+Enter");
  home.write("breeder.gene", BREEDER);
  await shows(lab, home.json("check", "breeder.gene").summary);

  await lab.page.getByLabel("Name", { exact: true }).fill("mine");
  await lab.page.reload();
  await named(lab, "mine");
  const [download] = await Promise.all([lab.page.waitForEvent("download"), lab.button("Download").click()]);
  assert.deepEqual(
    [download.suggestedFilename(), readFileSync(await download.path(), "utf8")],
    ["mine.gene", BREEDER],
  );

  await lab.page.getByLabel("How many").fill("many");
  await lab.button("Release").click();
  await shows(lab, "Give a whole number");
  await lab.page.getByLabel("How many").fill("7");
  await lab.button("Release").click();
  await lab.page.getByRole("heading", { name: "mine" }).waitFor();
  await waitUntil(async () =>
    assert.deepEqual([await lab.fact("Alive", ".side"), await lab.fact("Animals")], [7, 22]),
  );
});

scenario(
  "the debugger steps both ways, stops at breakpoints and shows the child",
  async ({ home, lab, start }) => {
    await start("animals");
    await enter(lab);
    await write(lab, BREEDER);
    await lab.tab("Debug");
    const at = (step: number) =>
      waitUntil(async () => assert.equal(await lab.fact("Step", ".debug-bar"), step));
    const child = () =>
      lab.page.getByLabel("Its unborn child").locator("li:not(.blank) code").allInnerTexts();
    await at(0);
    for (const key of "....,") await lab.page.keyboard.press(key);
    await at(3);

    home.write("breeder.gene", BREEDER);
    const line = String(lineOf("incReadPtr"));
    const [first, second] = home.json("trace", "breeder.gene", "--line", line).steps;
    await lab.page.locator(".cm-lineNumbers").getByText(line, { exact: true }).click();
    await lab.button("On to the next breakpoint").click();
    await at(first.step - 1);
    await lab.button("On to the next breakpoint").click();
    await at(second.step - 1);
    assert.deepEqual(
      (await child()).map((word) => word.trim()),
      ["nop start", "sleep 200"],
    );
    assert.match(await lab.page.locator(".cm-line.running").innerText(), /incReadPtr/);
    assert.match(await lab.page.getByLabel("Thread 1").innerText(), new RegExp(`write ${second.write}`));
    await lab.button("Back to the last breakpoint").click();
    await at(first.step - 1);
    assert.equal((await child()).length, 1);

    await genome(lab).press("ControlOrMeta+Home");
    await lab.page.keyboard.press("Enter");
    await waitUntil(async () =>
      assert.equal(await lab.page.locator(".cm-lineNumbers .breakpoint").innerText(), String(+line + 1)),
    );
    await write(lab, "sleep 3\nmove");
    await shows(lab, "It died of a fault on tick 6.");
  },
);

scenario("an evolved species comes with its ancestry, and nothing scores", async ({ home, lab, start }) => {
  home.run("run", "--seed", "1", "--ticks", "40000", "--bank", "bank.db");
  const [{ name }] = home.json("bank", "list", "--bank", "bank.db", "--sort", "newest");
  await start("animals", "--bank", "bank.db");
  const before = home.run("bank", "export", "--bank", "bank.db");
  await lab.page.getByRole("link", { name: "Genebank" }).click();
  await lab.page.getByLabel("Search").fill(name);
  await lab.page.getByRole("link", { name, exact: true }).click();
  await lab.page.getByRole("link", { name: "Open in the workshop" }).click();
  await lab.page.getByLabel("Mutations").getByText(name).waitFor();
  const explained = home.json("explain", name, "--bank", "bank.db");
  assert.deepEqual(
    await lab.page.locator("td.impact").allInnerTexts(),
    explained.lines.map((line: { knockout: { impact: string } }) => line.knockout.impact),
  );

  await lab.tab("Tournament");
  await lab.page.getByLabel("Rounds").fill("100 or so");
  await lab.button("Play the tournament").click();
  await lab.page.locator(".field", { hasText: "Rounds" }).getByRole("alert").waitFor();
  await lab.page.getByLabel("Rounds").fill("2");
  await lab.page.getByLabel("Ticks in a contest").fill("2,000");
  await lab.button("Play the tournament").click();
  await shows(
    lab,
    home.json("tournament", name, "--bank", "bank.db", "--rounds", "2", "--ticks", "2000").summary,
  );
  await lab.page.getByRole("table", { name: "Fitness in an established population of" }).waitFor();
  assert.equal(home.run("bank", "export", "--bank", "bank.db"), before);
});

scenario(
  "an animal of the world opens without loss of the draft, and so does a file",
  async ({ home, lab, start }) => {
    await start("meadow");
    await enter(lab);
    await write(lab, "sleep 77");
    await lab.page.getByLabel("Name", { exact: true }).fill(MARKUP);
    await lab.page.getByRole("link", { name: "World" }).click();
    await lab.page.locator(".ranking button").first().click();
    const species = (await lab.page.locator(".side h2").innerText()).trim();
    await lab.button("Follow one").click();
    await lab.page.getByLabel("Thread 1").waitFor();
    await lab.page.getByRole("link", { name: "Open in the workshop" }).click();
    await shows(lab, `${species}, in meadow`);

    await lab.button("Open").click();
    await lab.page
      .getByLabel("A .gene file")
      .setInputFiles(home.write("photo.png", Buffer.from([137, 80, 0, 0])));
    await shows(lab, "is not a genome");
    const windows = Buffer.from("\ufeffNOP a\r\nJMPB a\r\n", "utf16le");
    await lab.page.getByLabel("A .gene file").setInputFiles(home.write("loop.gene", windows));
    await named(lab, "loop");
    assert.deepEqual(await lines(lab), ["NOP a", "JMPB a", ""]);
    await lab.button("Open").click();
    await lab.page.getByRole("dialog").getByText(MARKUP).click();
    await waitUntil(async () => assert.deepEqual(await lines(lab), ["sleep 77"]));
  },
);

serverScenario(
  "a long tournament leaves the world running, and ends with its page",
  async ({ lab, start }) => {
    const { pid } = await start("cells");
    const cpuTicks = () => Number(readFileSync(`/proc/${pid}/stat`, "utf8").split(" ")[13]);
    await enter(lab);
    await lab.button("Release").click();
    await shows(lab, "cannot live in the cell world");
    await lab.tab("Tournament");
    await lab.page.getByLabel("Rounds").fill("10000");
    await lab.page.getByLabel("Ticks in a contest").fill("1e9");
    const idle = cpuTicks();
    await lab.button("Play the tournament").click();
    await waitUntil(async () => assert(cpuTicks() > idle + 20));
    assert.equal(await lab.command({ do: "step", ticks: 5 }), undefined);
    await waitUntil(async () => assert.equal(await lab.fact("Tick"), 5));

    await lab.page.goto("about:blank");
    await waitUntil(async () => {
      const busy = cpuTicks();
      await lab.page.waitForTimeout(500);
      assert.equal(cpuTicks(), busy);
    });
  },
);

scenario("a logic genome's tasks and senses are checked and explained", async ({ lab, start }) => {
  await start("animals");
  await enter(lab);
  await write(lab, BREEDER.replace("pushMemSize", "input 0\nnandInput 1\nsmell\npop 2\npushMemSize"));
  await lab.button("Test").click();
  await waitUntil(async () =>
    assert.deepEqual(await lab.page.locator(".performed-tasks code").allTextContents(), ["echo", "nand"]),
  );
  await lab.tab("Explain");
  const line = lineOf("pushMemSize");
  await lab.page.getByRole("img", { name: new RegExp(`nand needs lines.* ${line}, ${line + 1}`) }).waitFor();
  await lab.page.getByRole("region", { name: "Senses" }).getByText("never changes a decision").waitFor();
});
