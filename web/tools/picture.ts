// Takes the manual's pictures of the lab, the workshop and the reports from real runs.
// The arguments are keys of `PICTURES`; without any, all are taken.
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { Lab, launchBrowser, TempHome } from "../tests/harness.ts";

async function captureLab(home: TempHome, lab: Lab): Promise<void> {
  await lab.visit((await home.serve("serve", "meadow", "--seed", "1", "--paused")).url);
  await lab.button("Got it").click();
  await lab.goTo(40_000);
  await lab.tab("Census");
  await lab.page.mouse.move(...(await lab.point(40, 20)));
  await lab.page.mouse.wheel(0, -270);
  await lab.page.mouse.move(0, 0);
  await lab.page.waitForTimeout(2000);
  await lab.page.screenshot({ path: "../docs/images/lab.png" });

  await lab.goTo(300_000);
  await lab.tab("Census");
  await lab.page.locator(".ranking button").first().click();
  await lab.page.getByRole("link", { name: "Open in the workshop" }).click();
  await lab.page.getByLabel("Mutations").waitFor();
  await lab.page.screenshot({ path: "../docs/images/workshop.png" });
}

async function captureLogic(home: TempHome, lab: Lab): Promise<void> {
  await lab.visit((await home.serve("serve", "logic", "--seed", "1", "--paused")).url);
  await lab.button("Got it").click();
  await lab.goTo(400_000);
  await lab.tab("Census");
  await lab.page.mouse.move(0, 0);
  await lab.page.waitForTimeout(2000);
  await lab.page.screenshot({ path: "../docs/images/logic.png" });
}

async function captureReports(home: TempHome, lab: Lab): Promise<void> {
  home.run("run", "mortal", "--seed", "1", "--ticks", "2000000", "--bank", "none", "--out", "night");
  home.run("sweep", resolve("../examples/mutation.toml"), "--out", "mutation");
  await lab.page.setViewportSize({ width: 1280, height: 1400 });
  for (const [directory, picture] of Object.entries({ night: "report", mutation: "report-sweep" })) {
    home.run("report", directory);
    await lab.page.goto(pathToFileURL(join(home.directory, directory, "report.html")).href);
    await lab.page.locator(".story").first().waitFor();
    await lab.page.screenshot({ path: `../docs/images/${picture}.png` });
  }
}

const PICTURES = { lab: captureLab, logic: captureLogic, reports: captureReports };
const requested = process.argv.slice(2);
const unknown = requested.find((name) => !(name in PICTURES));
if (unknown)
  throw new Error(`there is no picture "${unknown}"; choose from ${Object.keys(PICTURES).join(", ")}`);

await using browser = await launchBrowser();
for (const [name, capture] of Object.entries(PICTURES)) {
  if (requested.length > 0 && !requested.includes(name)) continue;
  const home = new TempHome();
  try {
    await capture(home, await Lab.blank(browser, { viewport: { width: 1600, height: 940 } }));
  } finally {
    await home.remove();
  }
}
