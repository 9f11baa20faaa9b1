import assert from "node:assert/strict";
import { waitUntil } from "./harness.ts";
import { scenario, serverScenario, WORLDS } from "./scenario.ts";
import { LONE_CELL, pen, RAM, SLEEPER } from "./specimens.ts";

const isLit = (colour: number[]) => Math.max(...colour) > 110;

for (const { world, noun } of WORLDS) {
  scenario(
    `${world}: starts moving at a gentle pace, with a legend and a hint that is shown once`,
    async ({ lab, serve }) => {
      const server = await serve(world);
      await lab.visit(server.url);
      await waitUntil(async () => assert((await lab.fact("Tick")) > 20));
      assert((await lab.fact(`${noun}s`)) > 0);
      assert.equal(
        await lab.page.locator(".speed b").innerText(),
        world === "cells" ? "30 ticks/s" : "300 ticks/s",
      );
      const legend = await lab.page.getByLabel("Legend").innerText();
      assert.match(legend, world === "cells" ? /young\s+mature/ : /kin look alike/);
      assert.equal(legend.includes("food"), world !== "animals");

      await lab.button("Got it").click();
      await lab.page.getByLabel("Hint").waitFor({ state: "detached" });
      await lab.visit(server.url);
      assert.equal(await lab.page.getByLabel("Hint").count(), 0);
    },
  );
}

serverScenario(
  "a million squares zoom down to single animals, and only what is in view is sent",
  async ({ lab, start }) => {
    let bytes = 0;
    lab.page.on("websocket", (socket) =>
      socket.on("framereceived", ({ payload }) => {
        bytes = payload.length;
      }),
    );
    await start(
      "animals",
      "--set",
      "width=1024",
      "--set",
      "height=1024",
      "--set",
      "rules.start_species=10000",
    );
    await waitUntil(async () => assert(bytes > 1_000_000));
    assert.equal(await lab.page.getByText("with child").count(), 0);

    await lab.page.mouse.move(...(await lab.point(512, 512)));
    await lab.page.mouse.wheel(0, -1400);
    await lab.page.getByText("with child").waitFor();
    await waitUntil(async () => assert(bytes < 60_000));
    await lab.page.keyboard.press("0");
    await waitUntil(async () => assert(bytes > 1_000_000));
  },
);

scenario("dragging pans the world", async ({ home, lab, start }) => {
  await lab.page.emulateMedia({ reducedMotion: "reduce" });
  await start(pen(home, "animals", [{ code: RAM, x: 20, y: 12 }], "", [40, 24]));
  const [from, to] = [await lab.point(20, 12), await lab.point(28, 14)];
  // A world that fits stays in the middle, so zoom until the body covers the next square's middle.
  const beside = await lab.point(19, 12);
  await lab.page.mouse.move(...from);
  await lab.page.mouse.wheel(0, -700);
  await waitUntil(async () => assert(isLit(await lab.colourAt(beside))));
  await lab.page.mouse.down();
  await lab.page.mouse.move(...to);
  await lab.page.mouse.up();
  await waitUntil(async () => assert(isLit(await lab.colourAt(to)) && !isLit(await lab.colourAt(from))));
});

for (const world of ["animals", "meadow"]) {
  scenario(
    `${world}: every colouring tells animals apart, and has its legend`,
    async ({ home, lab, start }) => {
      const residents = [
        { code: RAM, x: 2, y: 2, cputime: 90_000 },
        { code: SLEEPER, x: 8, y: 5, cputime: 100 },
      ];
      await start(pen(home, world, residents));
      await lab.goTo(20);
      const [rich, sleepy] = [await lab.point(2, 2), await lab.point(8, 5)];
      const seen = new Set<string>();
      const legends = {
        Cputime: "≤100",
        Age: "ticks",
        "Genome length": "words",
        Activity: "writing a child",
      };
      for (const [label, legend] of Object.entries(legends)) {
        await lab.page.getByLabel("Colour by").selectOption({ label });
        await lab.page.locator(".legend span", { hasText: legend }).waitFor();
        await waitUntil(async () =>
          assert(!seen.has(`${await lab.colourAt(rich)} ${await lab.colourAt(sleepy)}`)),
        );
        seen.add(`${await lab.colourAt(rich)} ${await lab.colourAt(sleepy)}`);
      }
    },
  );

  scenario(
    `${world}: a followed animal shows its code, threads, child and parent`,
    async ({ home, lab, start }) => {
      const path = pen(home, world, [{ code: RAM, x: 2, y: 2 }], "[rules]\nmutation_rate = 0.0");
      await start(path, "--set", `rules.${world === "meadow" ? "max_missed_meals" : "look_range"}=100`);
      await lab.click(2, 2);
      await lab.page.getByRole("heading", { name: "Animal 1" }).waitFor();
      assert.equal(await lab.page.getByLabel("Its code").locator("li").count(), 30);

      await lab.goTo(62);
      await lab.tab("Animal");
      const state = JSON.parse(
        home.run("run", path, "--seed", "1", "--bank", "none", "--ticks", "62", "--state", "-"),
      );
      const [{ cputime, threads }] = state.animals;
      const { ip, read, write, stack } = threads[0];
      assert.equal(await lab.fact("Cputime", ".panel"), cputime);
      const shown = (await lab.page.getByLabel("Thread 1", { exact: true }).innerText()).replace(/\s+/g, " ");
      assert.match(
        shown,
        new RegExp(`ip ${ip} R read ${read} W write ${write} STACK ${stack.join(" ") || "empty"} SLOTS`),
      );
      assert.equal(await lab.page.locator(".running .address").innerText(), String(ip));
      assert.match(await lab.page.getByLabel("Its unborn child").innerText(), /nop 1\s+31\s+pushMemSize/);

      await lab.goTo(300);
      await lab.click(3, 2);
      await lab.page.getByRole("heading", { name: "Animal 2" }).waitFor();
      await lab.page.locator('dt:text-is("Parent") + dd button').click();
      await lab.page.getByRole("heading", { name: "Animal 1" }).waitFor();
    },
  );

  scenario(
    `${world}: a battle shows on the map, and the loser's panel says who killed it`,
    async ({ home, lab, start }) => {
      const residents = [
        { code: "nop 1\nnop 2\nmove\nsleep 1000", x: 2, y: 2 },
        { code: SLEEPER, x: 3, y: 2, cputime: 50 },
      ];
      await start(pen(home, world, residents));
      await lab.click(3, 2);
      await lab.page.getByRole("heading", { name: "Animal 2" }).waitFor();
      // The sparks of an attack are the only strokes of their colour.
      await lab.page.evaluate(`{
      const { stroke } = CanvasRenderingContext2D.prototype;
      CanvasRenderingContext2D.prototype.stroke = function (path) {
        if (this.canvas.dataset.tick && this.strokeStyle === "#ffb347") this.canvas.dataset.sparks = "";
        stroke.call(this, path);
      };
    }`);
      for (let step = 0; step < 3; step++) {
        await lab.button("Step").click();
        await lab.reached(step + 1);
      }
      await lab.page.locator("canvas[data-sparks]").waitFor();
      await lab.page.getByText("Died on tick 3: killed in battle by animal 1.").waitFor();
      await lab.button("Go to tick 2").click();
      await lab.page.getByText(/^Asleep for/).waitFor();
      await lab.page.locator(".fate").waitFor({ state: "detached" });
    },
  );
}

scenario(
  "a followed cell shows its brackets and counters, and goes where they point",
  async ({ home, lab, start }) => {
    await start(home.write("lone.toml", LONE_CELL));
    await lab.click(2, 1);
    await lab.page.getByRole("heading", { name: "Cell 1" }).waitFor();
    assert.deepEqual(await lab.page.locator(".brackets figcaption").allInnerTexts(), [
      "Up 3.8",
      "Right 5.8 highest",
      "Down 3.8",
      "Left 0.4",
    ]);
    assert.equal(await lab.fact("Countdown", ".panel"), 4);
    await lab.button("Step").click();
    await lab.page.getByText("3, 1", { exact: true }).waitFor();
    assert.equal(await lab.fact("Countdown", ".panel"), 3);
  },
);

for (const world of ["animals", "meadow"]) {
  scenario(
    `${world}: a species is ranked, highlighted, placed in its family and compared`,
    async ({ home, lab, start }) => {
      await start(world);
      await lab.goTo(30_000);
      assert.match(
        await lab.page.getByLabel("Notable events").innerText(),
        /is established[\s\S]*dies out|dies out[\s\S]*is established/,
      );
      await lab.tab("Census");
      const { leaders } = home.json("run", world, "--seed", "1", "--bank", "none", "--ticks", "30000");
      const names = await lab.page.locator(".ranking .name").allInnerTexts();
      assert.deepEqual(
        names.slice(0, leaders.length),
        leaders.map((leader: Record<string, string>) => leader.nickname ?? leader.name),
      );

      const mutant = names.find((name) => name.includes("-")) ?? "";
      await lab.button(new RegExp(mutant)).first().click();
      await lab.page.getByRole("heading", { name: /against its parent/ }).waitFor();
      assert((await lab.page.locator(".listing :is(.added, .removed)").count()) > 0);
      assert.equal(await lab.page.locator('.family [aria-current="true"]').innerText(), mutant);
      await lab.page.locator(".muller .highlighted").waitFor();
      await lab.page.getByText("other species").waitFor();

      await lab.page.locator(".family button").first().click();
      await lab.page.getByRole("heading", { name: "Genome", exact: true }).waitFor();
      await lab.page.keyboard.press("Escape");
      await lab.page.getByText("other species").waitFor({ state: "detached" });
    },
  );
}

scenario("many events make one notice", async ({ lab, start }) => {
  await start("meadow");
  await lab.setSpeed("flat out");
  await lab.button("Play").click();
  await lab.page.locator(".headline", { hasText: /and [\d,]+ more/ }).waitFor();
  assert.equal(await lab.page.locator(".headline").count(), 1);
});

scenario("a followed animal can be slowed down, woken and kept in view", async ({ home, lab, start }) => {
  await start(pen(home, "animals", [{ code: "nop 1\nsleep 5000\njmpB 1", x: 2, y: 2 }], "", [60, 40]));
  const spot = await lab.point(2, 2);
  await lab.click(2, 2);
  await lab.button("Play").click();
  await lab.button("Slow down to watch").click();
  await lab.page.getByText("10 ticks/s").waitFor();
  await lab.button("Pause").click();
  await lab.button("Skip its sleep").click();
  await lab.page.getByText("Thread 1 · awake").waitFor();
  assert((await lab.fact("Tick")) >= 5000);

  await lab.button("Keep in view").click();
  await waitUntil(async () => assert(!isLit(await lab.colourAt(spot))));
  await lab.button("Fit the world").click();
  await waitUntil(async () => assert(isLit(await lab.colourAt(spot))));
});
