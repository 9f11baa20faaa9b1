import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { request } from "node:http";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { waitUntil } from "./harness.ts";
import { scenario } from "./scenario.ts";

const UPGRADE = {
  connection: "upgrade",
  upgrade: "websocket",
  "sec-websocket-version": "13",
  "sec-websocket-key": "dGhlIHNhbXBsZSBub25jZQ==",
};

function statusOf(url: URL | string, headers: Record<string, string> = {}): Promise<number | undefined> {
  return new Promise((resolve, reject) => {
    const asked = request(url, { headers, agent: false }).on("error", reject);
    for (const event of ["response", "upgrade"]) {
      asked.on(event, (response) => {
        resolve(response.statusCode);
        response.socket.destroy();
      });
    }
    asked.end();
  });
}

scenario("the lab needs its token, its own host and its own origin", async ({ home }) => {
  const url = new URL((await home.serve("serve", "--paused")).url);
  assert.equal(url.hostname, "127.0.0.1");
  for (const path of [
    "/",
    "/api/lab/live",
    "/api/lab/download/snapshot",
    "/api/lab/worlds",
    "/api/v1/habitats",
  ]) {
    const [headers, welcome] = path.endsWith("live") ? [UPGRADE, 101] : [{}, 200];
    const bare = new URL(path, url);
    const whole = path.startsWith("/api/v1") ? bare : bare + url.search;
    const mine = { ...headers, authorization: `Bearer ${url.searchParams.get("token")}` };
    assert.equal(await statusOf(bare, headers), 401, path);
    assert.equal(await statusOf(`${bare}?token=${"0".repeat(32)}`, headers), 401, path);
    assert.equal(await statusOf(whole, { ...mine, origin: url.origin }), welcome, path);
    assert.equal(await statusOf(whole, { ...mine, host: "localhost:8000" }), welcome, "through a tunnel");
    assert.equal(await statusOf(whole, { ...mine, host: "elsewhere.example" }), 403, path);
    assert.equal(await statusOf(whole, { ...mine, origin: "http://127.0.0.1:1" }), 403, path);
  }
});

for (const hasSnaps of [false, true]) {
  scenario(`the browser gets a private file and no secret (snaps: ${hasSnaps})`, async ({ home, lab }) => {
    if (hasSnaps) mkdirSync(join(home.directory, "snap"));
    const argumentsPath = home.write("arguments", "");
    home.write("xdg-open", `#!/bin/sh\nprintf %s "$*" > ${argumentsPath}\n`, 0o755);
    const { url } = await home.serve();
    await waitUntil(async () => assert.match(readFileSync(argumentsPath, "utf8"), /\.html$/));
    const path = readFileSync(argumentsPath, "utf8");
    assert.doesNotMatch(path, /token|[0-9a-f]{32}/);
    assert.equal(statSync(path).mode & 0o777, 0o600);
    if (hasSnaps) assert.equal(dirname(path), home.directory);
    const [oneTimeUrl = ""] = readFileSync(path, "utf8").match(/http:[^"]+/) ?? [];
    assert.notEqual(oneTimeUrl, url);

    await lab.visit(pathToFileURL(path).href);
    assert.equal(lab.page.url(), url);
    assert.equal(await statusOf(oneTimeUrl), 401);
    assert(!existsSync(path));
  });
}

scenario("no command makes the server read a path", async ({ home, lab, start }) => {
  await start("cells");
  const checksum = await lab.checksum();
  const food = JSON.stringify(home.write("food.csv", "1,2\n3,4\n"));
  const values = { "start.food": food, width: "2", height: "2" };
  for (const [command, refusal] of [
    [{ do: "start", values }, /file/],
    [{ do: "start", preset: "cells", values }, /file/],
    [{ do: "start", preset: home.write("mine.toml", 'world = "cells"'), values: {} }, /no preset/],
    [{ do: "open_world", id: "../genebank" }, /no such saved world/],
    [{ do: "nonsense" }, /malformed/],
  ] as const) {
    assert.match((await lab.command(command)) ?? "obeyed", refusal);
  }
  assert.equal(await lab.checksum(), checksum);
});

scenario("a page that stops taking frames is sent none, and the world runs on", async ({ home, lab }) => {
  await lab.visit((await home.serve("serve", "cells")).url);
  const slow = await lab.page.evaluateHandle(async () => {
    const [socket, counts] = [
      new WebSocket(`ws://${location.host}/api/lab/live${location.search}`),
      { frames: 0 },
    ];
    socket.addEventListener("open", () => socket.send(JSON.stringify({ type: "ready" })));
    await new Promise((resolve) => socket.addEventListener("message", () => resolve(counts.frames++)));
    return counts;
  });
  const tick = await lab.fact("Tick");
  await waitUntil(async () => assert((await lab.fact("Tick")) > tick + 20));
  assert.deepEqual(await slow.jsonValue(), { frames: 1 });
});
