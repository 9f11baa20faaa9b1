import assert from "node:assert/strict";
import { type Lab, type TempHome, waitUntil } from "./harness.ts";
import { scenario } from "./scenario.ts";

const BANK = ["--bank", "class.db"];

const createToken = (home: TempHome) =>
  home.run("bank", "token", "new", "Pupil", ...BANK).match(/\S{30,}/)?.[0] ?? "";

const countSpecies = (home: TempHome): number => home.json("bank", "list", ...BANK).length;

const getWarning = (lab: Lab) => lab.page.locator(".warnings").getByRole("alert");

scenario(
  "a revoked token gives a lasting warning, and a new one delivers the reports",
  async ({ home, lab, start }) => {
    const token = createToken(home);
    const { url } = await home.serve("bank", "serve", ...BANK);
    await start("animals");
    assert.match(await lab.page.locator(".caption").innerText(), /reports to genebank\.db/);
    assert.equal(await lab.command({ do: "join", url, token }), undefined);
    assert.match(
      await lab.page.getByLabel("Genebank changed").innerText(),
      /still reports to .*genebank\.db/,
    );
    await lab.button("Start a new world").click();
    await lab.page.locator(".caption", { hasText: `reports to ${new URL(url).host}` }).waitFor();
    await lab.button("Pause").click();

    home.run("bank", "token", "revoke", "Pupil", ...BANK);
    const countBefore = countSpecies(home);
    await lab.goTo(30_000);
    assert.match(await getWarning(lab).innerText(), /not reaching the genebank[\s\S]*new token/);
    assert.doesNotMatch(await lab.page.getByLabel("Notable events").innerText(), /saved/);
    assert.equal(countSpecies(home), countBefore);

    assert.equal(await lab.command({ do: "join", url, token: createToken(home) }), undefined);
    await getWarning(lab).waitFor({ state: "detached" });
    await waitUntil(async () => assert(countSpecies(home) > countBefore));
  },
);

for (const failure of ["a revoked token", "the server down"]) {
  scenario(`the lab starts with ${failure}, explains, and can leave`, async ({ home, lab, start }) => {
    const token = createToken(home);
    const shared = await home.serve("bank", "serve", ...BANK);
    const first = await start("cells");
    assert.equal(await lab.command({ do: "join", url: shared.url, token }), undefined);
    await lab.page.goto("about:blank");
    await first.stop();
    if (failure === "the server down") await shared.kill();
    else home.run("bank", "token", "revoke", "Pupil", ...BANK);

    const server = await start("animals");
    await lab.page.getByText(/started from the built-in founders/).waitFor();
    await lab.goTo(5000);
    await getWarning(lab).waitFor();
    assert.equal(await lab.command({ do: "leave" }), undefined);
    await lab.button("Start a new world").click();
    await lab.page.locator(".caption", { hasText: "reports to genebank.db" }).waitFor();
    await getWarning(lab).waitFor({ state: "detached" });
    await lab.page.goto("about:blank");
    await server.stop();
  });
}
