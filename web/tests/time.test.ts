import assert from "node:assert/strict";
import { type Lab, waitUntil } from "./harness.ts";
import { IS_SITE, scenario, WORLDS } from "./scenario.ts";
import { pen, SLEEPER } from "./specimens.ts";

/** Drags the timeline from its right end to this share of its width, and waits for the world. */
async function rewind(lab: Lab, share: number): Promise<number> {
  const box = await lab.page.locator(".track").boundingBox();
  assert(box);
  await lab.page.mouse.move(box.x + box.width - 2, box.y + 20);
  await lab.page.mouse.down();
  await lab.page.mouse.move(box.x + box.width * share, box.y + 20, { steps: 4 });
  await lab.page.mouse.up();
  const tick = Number((await lab.page.locator(".hover b").innerText()).replaceAll(",", ""));
  await lab.reached(tick);
  return tick;
}

for (const { world, noun, ticks } of WORLDS) {
  scenario(
    `${world}: a watched, paused and rewound run ends as a headless one does`,
    async ({ home, lab, start }) => {
      const headless = (tick: number, bank = "none") =>
        home.json("run", world, "--seed", "1", "--bank", bank, "--ticks", String(tick)).checksum;
      const server = await start(world, "--bank", "watched.db");
      await lab.button("Step").click();
      await lab.reached(1);
      await lab.page.getByLabel("Speed").fill(world === "cells" ? "5" : "8");
      await lab.button("Play").click();
      await waitUntil(async () => assert((await lab.fact("Tick")) > ticks));
      await lab.button("Pause").click();
      await lab.checksum();
      const head = await lab.fact("Tick");
      await lab.page.locator(`[role=slider][aria-valuemax="${head}"]`).waitFor();

      const past = await rewind(lab, 0.4);
      assert(Math.abs(past - head * 0.4) < head * 0.01);
      await waitUntil(async () => assert.equal(await lab.checksum(), headless(past)));
      await lab.button("Step back").click();
      await lab.reached(past - 1);
      await lab.setSpeed("flat out");
      await lab.button("Play").click();
      await waitUntil(async () => assert((await lab.fact("Tick")) > head));
      await lab.button("Pause").click();
      const checksum = await lab.checksum();
      const end = await lab.fact("Tick");
      if (IS_SITE)
        home.run(
          "bank",
          "import",
          home.write("export.jsonl", await lab.exportBank()),
          "--bank",
          "watched.db",
        );
      await lab.page.goto("about:blank");
      if (!IS_SITE) await server.stop();

      assert.equal(checksum, headless(end, "headless.db"));
      if (world !== "cells") {
        const list = (bank: string) => home.json("bank", "list", "--bank", bank, "--habitat", world);
        assert(list("watched.db").some((species: { successes: number }) => species.successes > 0));
        assert.deepEqual(list("watched.db"), list("headless.db"));
      }
    },
  );

  scenario(
    `${world}: the timeline and the charts follow the run, and acting in the past branches`,
    async ({ lab, start }) => {
      await start(world);
      await lab.goTo(ticks);
      const first = await lab.checksum();
      await lab.tab("Census");
      const middle =
        { animals: ["DIVERSITY"], meadow: ["DIVERSITY", "FOOD"], cells: ["MATURITY", "FOOD"] }[world] ?? [];
      assert.deepEqual(await lab.page.locator(".series h3").allInnerTexts(), [
        "POPULATION",
        ...middle,
        "DEATHS BY CAUSE",
      ]);
      assert.match(
        await lab.page.locator(".series").last().innerText(),
        world === "cells" ? /starvation/ : /battle/,
      );
      assert((await lab.page.locator(".muller path").count()) >= (world === "cells" ? 2 : 10));
      assert.equal((await lab.page.locator(".marks button").count()) > 0, world !== "cells");

      const fork = await rewind(lab, 0.5);
      await lab.button(`Place ${noun.toLowerCase()}s`).click();
      await lab.click(20, 20);
      await lab.page.locator(`[role=slider][aria-valuemax="${fork}"]`).waitFor();
      await lab.page.locator(".marks .action").waitFor();
      await lab.goTo(ticks);
      await waitUntil(async () => assert.notEqual(await lab.checksum(), first));
      await lab.page.getByLabel("Branch", { exact: true }).selectOption("1");
      await waitUntil(async () => assert.equal(await lab.checksum(), first));
    },
  );
}

scenario("a stalled world says why, and offers ways on", async ({ home, lab, start }) => {
  const stalled = pen(home, "animals", [{ code: SLEEPER, x: 1, y: 1 }], "stall_after = 50");
  for (const [way, caption] of [
    ["Fresh founders", /season 2/],
    ["Take them along to logic", /^logic/],
    ["Try meadow", /^meadow/],
  ] as const) {
    await start(stalled);
    await lab.goTo(120);
    assert.match(await lab.page.getByLabel("What happened").innerText(), /stalled[\s\S]*hardly breed/);
    await lab.button(way).click();
    await lab.page.locator(".caption", { hasText: caption }).waitFor();
    // The sleepers that were taken along starve, which the notice explains.
    if (way.startsWith("Take"))
      await lab.page
        .getByLabel("What happened")
        .getByText(/died out.*starv/)
        .waitFor();
    else await waitUntil(async () => assert((await lab.fact("Animals")) > 1));
  }
});
