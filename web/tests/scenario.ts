import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { after, before, test } from "node:test";
import { parseArgs } from "node:util";
import type { Browser, BrowserContextOptions } from "playwright-core";
import { Lab, launchBrowser, type Server, TempHome } from "./harness.ts";

/** With `REFUGIUM_HOST=site`, scenarios use the static site in place of `refugium serve`. */
export const IS_SITE = process.env.REFUGIUM_HOST === "site";

export interface TestContext {
  home: TempHome;
  lab: Lab;
  /** As `refugium serve`. */
  serve: (source: string, ...flags: string[]) => Promise<Server>;
  /** Starts a paused lab with seed 1, and opens it. */
  start: (source: string, ...flags: string[]) => Promise<Server>;
}

export const WORLDS = [
  { world: "animals", noun: "Animal", ticks: 6000 },
  { world: "meadow", noun: "Animal", ticks: 6000 },
  { world: "cells", noun: "Cell", ticks: 200 },
];

let browser: Browser;
before(async () => {
  browser = await launchBrowser();
});
after(() => browser.close());

type TestBody = (context: TestContext) => Promise<void>;

/** A test with a home and a page of its own, which fails on any error in the console. */
export const scenario = (name: string, body: TestBody) => defineTest(name, IS_SITE, body);

/** For a test that needs the server's process, files or sockets. */
export function serverScenario(name: string, body: TestBody): void {
  if (!IS_SITE) defineTest(name, false, body);
}

export const siteScenario = (name: string, body: TestBody, options?: BrowserContextOptions) =>
  defineTest(name, true, body, options);

function defineTest(name: string, isSite: boolean, body: TestBody, options?: BrowserContextOptions): void {
  test(name, async () => {
    const [home, lab] = [new TempHome(), await Lab.blank(browser, options)];
    const serve = (source: string, ...flags: string[]) =>
      isSite ? linkToSite(home, source, flags) : home.serve("serve", source, ...flags);
    const start = async (source: string, ...flags: string[]) => {
      const server = await serve(source, "--seed", "1", "--paused", ...flags);
      await lab.visit(server.url);
      const { bank } = parseFlags(flags);
      if (isSite && bank && existsSync(join(home.directory, bank))) {
        await lab.importBank(home.run("bank", "export", "--bank", bank));
        await lab.page.getByRole("dialog").waitFor({ state: "detached" });
        await lab.goToPage("World");
      }
      return server;
    };
    try {
      await body({ home, lab, serve, start });
      assert.deepEqual(lab.errors, []);
    } finally {
      await lab.close();
      await home.remove();
    }
  });
}

function parseFlags(args: string[]) {
  const options = {
    seed: { type: "string" },
    set: { type: "string", multiple: true },
    paused: { type: "boolean" },
    bank: { type: "string" },
  } as const;
  return parseArgs({ args, options }).values;
}

/** The site's counterpart of a server that was started with `source` and `flags`. */
async function linkToSite(home: TempHome, source: string, flags: string[]): Promise<Server> {
  const { seed, set = [], paused } = parseFlags(flags);
  const query = new URLSearchParams(
    source.endsWith(".toml")
      ? { name: basename(source), text: readFileSync(source, "utf8") }
      : { preset: source },
  );
  if (seed) query.set("seed", seed);
  if (paused) query.set("paused", "");
  for (const [key = "", value = ""] of set.map((assignment) => assignment.split("="))) query.set(key, value);
  const fail = () => assert.fail("a site has no process; use `serverScenario`");
  return { url: `${await home.serveSite()}#world?${query}`, pid: 0, stop: fail, kill: fail };
}
