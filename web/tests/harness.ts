import assert from "node:assert/strict";
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { SITE_HOST_NAME, type StaticHost, serveDirectory } from "./staticHost.ts";

export const BINARY = resolve(process.env.REFUGIUM ?? "../target/debug/refugium");

/** Only a failing test waits this long, so it can suit a very busy machine. */
const TIMEOUT_MS = Number(process.env.TEST_TIMEOUT_MS ?? 60_000);

export const launchBrowser = (): Promise<Browser> =>
  chromium.launch({
    executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
    args: ["--disable-gpu", "--no-proxy-server", `--host-resolver-rules=MAP ${SITE_HOST_NAME} 127.0.0.1`],
  });

/** A user's data and working directory, with the processes started there. */
export class TempHome {
  readonly directory = mkdtempSync(join(tmpdir(), "refugium-web-"));
  private readonly processes: ChildProcess[] = [];
  private site?: StaticHost;
  private readonly options = {
    cwd: this.directory,
    env: {
      PATH: `${this.directory}:${process.env.PATH}`,
      HOME: this.directory,
      XDG_DATA_HOME: join(this.directory, "data"),
    },
  };

  run(...args: string[]): string {
    return execFileSync(BINARY, args, {
      ...this.options,
      encoding: "utf8",
      stdio: "pipe",
      maxBuffer: 1 << 28,
    });
  }

  json(...args: string[]) {
    return JSON.parse(this.run(...args, "--json"));
  }

  read(name: string): string {
    return readFileSync(join(this.directory, name), "utf8");
  }

  write(name: string, content: string | Buffer, mode?: number): string {
    writeFileSync(join(this.directory, name), content, { mode });
    return join(this.directory, name);
  }

  /** Starts a server on a free port unless `args` give one, and waits for its URL. */
  async serve(...args: string[]): Promise<Server> {
    const child = spawn(BINARY, args.includes("--port") ? args : [...args, "--port", "0"], this.options);
    this.processes.push(child);
    let messages = "";
    child.stderr.on("data", (text) => {
      messages += text;
    });
    const exit = once(child, "close");
    const [url] = await Promise.race([once(createInterface(child.stdout), "line"), exit]);
    assert.equal(typeof url, "string", messages);
    const stop = async () => {
      child.kill("SIGINT");
      assert.equal((await exit)[0], 0, messages);
    };
    const kill = async () => {
      child.kill("SIGKILL");
      await exit;
    };
    return { url, stop, kill, pid: child.pid ?? 0 };
  }

  /** Writes the static site to `site/` and serves it, once. Returns its URL. */
  async serveSite(): Promise<string> {
    if (!this.site) {
      this.run("site", "--out", "site");
      this.site = await serveDirectory(join(this.directory, "site"));
    }
    return this.site.url;
  }

  async remove(): Promise<void> {
    this.site?.close();
    const running = this.processes.filter((child) => child.exitCode === null && child.signalCode === null);
    await Promise.all(running.map((child) => child.kill("SIGKILL") && once(child, "exit")));
    rmSync(this.directory, { recursive: true });
  }
}

export interface Server {
  url: string;
  pid: number;
  /** As Ctrl-C does. */
  stop: () => Promise<void>;
  /** With SIGKILL. */
  kill: () => Promise<void>;
}

/** A page of the lab, used as a person would use it. */
export class Lab {
  readonly errors: string[] = [];

  readonly page: Page;

  private constructor(page: Page) {
    this.page = page;
    page.on("console", (message) => message.type() === "error" && this.errors.push(message.text()));
    page.on("pageerror", (error) => this.errors.push(String(error)));
    page.setDefaultTimeout(TIMEOUT_MS);
  }

  static async blank(browser: Browser, options?: BrowserContextOptions): Promise<Lab> {
    const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, ...options });
    await context.addInitScript(exposeWorker);
    return new Lab(await context.newPage());
  }

  /** Another tab of the same browser profile. */
  async openTab(): Promise<Lab> {
    return new Lab(await this.page.context().newPage());
  }

  async close(): Promise<void> {
    await this.page.context().close();
  }

  /** Waits for the first picture. */
  async visit(url: string): Promise<void> {
    // A URL that differs only in its fragment would not load the page again.
    if (url.includes("#") && this.page.url() !== "about:blank") await this.page.goto("about:blank");
    await this.page.goto(url, { waitUntil: "commit" });
    await this.page.locator("canvas[data-tick]").waitFor();
  }

  button(name: string | RegExp) {
    return this.page.getByRole("button", { name, exact: true });
  }

  getAlert(text: string | RegExp) {
    return this.page.getByRole("alert").filter({ hasText: text });
  }

  tab(name: string): Promise<void> {
    return this.page.getByRole("tab", { name }).click();
  }

  /** The value under a heading such as `Tick`, in the header or else in the side panel. */
  async fact(name: string, within = "header"): Promise<number> {
    const text = await this.page.locator(`${within} dt:text-is("${name}") + dd`).innerText();
    return Number(text.replaceAll(",", ""));
  }

  async reached(tick: number): Promise<void> {
    await this.page.locator(`canvas[data-tick="${tick}"]`).waitFor();
  }

  /** Leaves the world paused there, with the log open. */
  async goTo(tick: number): Promise<void> {
    await this.tab("Log");
    await this.page.getByLabel("Go to tick").fill(String(tick));
    await this.button("Go").click();
    await this.reached(tick);
  }

  async checksum(): Promise<string> {
    await this.tab("Log");
    return this.page.locator(".checksum").innerText();
  }

  async setSpeed(speed: "slowest" | "flat out"): Promise<void> {
    await this.page.getByLabel("Speed").press(speed === "slowest" ? "Home" : "End");
  }

  /** Where the middle of a square is on the screen, while the whole world is in view. */
  async point(x: number, y: number): Promise<[number, number]> {
    const [, columns = "", rows = ""] =
      (await this.page.locator(".caption").innerText()).match(/([\d,]+) × ([\d,]+)/) ?? [];
    const [width, height] = [Number(columns.replace(",", "")), Number(rows.replace(",", ""))];
    const box = await this.page.locator(".stage").boundingBox();
    assert(box);
    const scale = Math.min((box.width - 60) / width, (box.height - 60) / height);
    return [
      box.x + box.width / 2 + (x + 0.5 - width / 2) * scale,
      box.y + box.height / 2 + (y + 0.5 - height / 2) * scale,
    ];
  }

  async click(x: number, y: number): Promise<void> {
    await this.page.mouse.click(...(await this.point(x, y)));
  }

  /** Sends a command to the worker or over a WebSocket of its own, and returns the message of its refusal if any. */
  command(command: object): Promise<string | undefined> {
    return this.page.evaluate(async (command) => {
      const worker: Worker | undefined = Reflect.get(window, "labWorker");
      if (worker) {
        const id = Date.now();
        worker.postMessage({ type: "message", text: JSON.stringify({ type: "command", id, command }) });
        return new Promise<string | undefined>((resolve) =>
          worker.addEventListener("message", ({ data: { data } }) => {
            const reply = typeof data === "string" && JSON.parse(data);
            if (reply.id === id) resolve(reply.problem?.message);
          }),
        );
      }
      const socket = new WebSocket(`ws://${location.host}/api/lab/live${location.search}`);
      await new Promise((resolve) => socket.addEventListener("open", resolve));
      socket.send(JSON.stringify({ type: "command", id: 1, command }));
      const { data } = await new Promise<MessageEvent>((resolve) =>
        socket.addEventListener("message", resolve),
      );
      socket.close();
      return JSON.parse(data).problem?.message;
    }, command);
  }

  /** The canvas's red, green and blue at a point of the screen. */
  colourAt(point: [number, number]): Promise<number[]> {
    return this.page.locator(".stage").evaluate((canvas: HTMLCanvasElement, [left, top]) => {
      const box = canvas.getBoundingClientRect();
      return [
        ...(canvas
          .getContext("2d")
          ?.getImageData(left - box.x, top - box.y, 1, 1)
          .data.slice(0, 3) ?? []),
      ];
    }, point);
  }

  async download(name: string): Promise<{ name: string; bytes: Buffer }> {
    const link = this.page.getByRole("link", { name, exact: true });
    const [download] = await Promise.all([this.page.waitForEvent("download"), link.click()]);
    return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
  }

  goToPage(title: string): Promise<void> {
    return this.page.getByRole("navigation").getByRole("link", { name: title }).click();
  }

  /** Leaves the genebank's page open. */
  async exportBank(): Promise<Buffer> {
    await this.goToPage("Genebank");
    await this.button("Export and import").click();
    const { bytes } = await this.download("Export");
    await this.button("Close").click();
    return bytes;
  }

  /** Leaves the genebank's page open, and its dialog too if the import fails. */
  async importBank(text: string): Promise<void> {
    await this.goToPage("Genebank");
    await this.button("Export and import").click();
    const file = { name: "bank.jsonl", mimeType: "text/plain", buffer: Buffer.from(text) };
    await this.page.getByLabel("Import an export").setInputFiles(file);
  }
}

/** Runs in the page. */
function exposeWorker(): void {
  window.Worker = class extends Worker {
    constructor(url: string | URL, options?: WorkerOptions) {
      super(url, options);
      Reflect.set(window, "labWorker", this);
    }
  };
}

/** Retries until the assertions in `check` hold. */
export async function waitUntil(check: () => Promise<unknown>): Promise<void> {
  for (const deadline = Date.now() + TIMEOUT_MS; ; await new Promise((resume) => setTimeout(resume, 30))) {
    try {
      await check();
      return;
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
