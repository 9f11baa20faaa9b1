import assert from "node:assert/strict";
import { test } from "node:test";
import { launchFirefox } from "./firefox.ts";
import { TempHome, waitUntil } from "./harness.ts";

test("Firefox runs the site to the native checksum, keeps its data, and runs the workshop", async () => {
  const home = new TempHome();
  const firefox = await launchFirefox(home.directory);
  const waitForText = (selector: string, expected: RegExp) =>
    waitUntil(async () =>
      assert.match(await firefox.evaluate(`document.querySelector("${selector}").innerText`), expected),
    );
  const click = (name: string) =>
    waitUntil(() =>
      firefox.evaluate(`[...document.querySelectorAll("a, button")]
        .find((element) => [element.innerText.trim(), element.ariaLabel].includes("${name}")).click()`),
    );
  try {
    await firefox.visit(`${await home.serveSite()}#world?preset=meadow&seed=1`);
    await waitForText(".readouts dd", /,/);
    await click("Pause");
    await click("Log");
    await waitForText(".checksum", /\w{8}/);
    const tick: string = await firefox.evaluate(`document.querySelector(".readouts dd").innerText`);
    const { checksum } = home.json(
      "run",
      "meadow",
      "--seed",
      "1",
      "--bank",
      "none",
      "--ticks",
      tick.replaceAll(",", ""),
    );
    await waitForText(".checksum", new RegExp(checksum));

    await waitUntil(async () => {
      await click("Save and open");
      await waitForText(".saved-worlds", /meadow/);
      const text = await firefox.evaluate(`document.querySelector(".saved-worlds").innerText`);
      await click("Close");
      assert(text.includes(`tick ${tick},`), text);
    });
    await firefox.reload();
    await waitForText(".readouts dd", new RegExp(tick));
    await click("Log");
    await waitForText(".checksum", new RegExp(checksum));
    await click("Genebank");
    await waitForText(".catalogue tbody", /cow/);
    await click("Workshop");
    await click("Test");
    await waitForText(".check-tool", /breeds true/);
    assert.equal(await firefox.evaluate(`document.querySelectorAll("[role=alert]").length`), 0);
  } finally {
    await firefox.close();
    await home.remove();
  }
});
