// Drives an unmodified Firefox through WebDriver BiDi. Playwright needs commands that Firefox ESR lacks.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { SITE_HOST_NAME } from "./staticHost.ts";

/** Its profile is in `directory`. */
export async function launchFirefox(directory: string) {
  const profile = join(directory, "firefox");
  mkdirSync(profile, { recursive: true });
  const preferences = `user_pref("network.dns.localDomains", "${SITE_HOST_NAME}");\nuser_pref("network.proxy.type", 0);\n`;
  writeFileSync(join(profile, "user.js"), preferences);
  const args = ["--headless", "--profile", profile, "--remote-debugging-port", "0"];
  const child = spawn(process.env.FIREFOX ?? "/usr/bin/firefox-esr", args, {
    env: { ...process.env, HOME: directory },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const exit = once(child, "exit");
  let url: string | undefined;
  for await (const line of createInterface(child.stderr)) {
    url = line.match(/listening on (ws:\S+)/)?.[1];
    if (url) break;
  }
  child.stderr.resume();
  const socket = new WebSocket(`${url}/session`);
  await once(socket, "open");

  /** One command at a time. */
  const send = async (method: string, params: object) => {
    socket.send(JSON.stringify({ id: 1, method, params }));
    const { type, result, message } = JSON.parse((await once(socket, "message"))[0].data);
    if (type !== "success") throw new Error(`${method}: ${message}`);
    return result;
  };
  await send("session.new", { capabilities: {} });
  const { context } = await send("browsingContext.create", { type: "tab" });
  return {
    visit: (url: string) => send("browsingContext.navigate", { context, url, wait: "complete" }),
    reload: () => send("browsingContext.reload", { context, wait: "complete" }),
    /** Returns the value of `expression`, which must be a primitive. */
    async evaluate(expression: string) {
      const outcome = await send("script.evaluate", { expression, target: { context }, awaitPromise: true });
      if (outcome.type !== "success") throw new Error(`${expression}: ${outcome.exceptionDetails.text}`);
      return outcome.result.value;
    },
    async close() {
      child.kill();
      await exit;
    },
  };
}
