// Loads the WebAssembly module of `crates/browser`, which `refugium site` puts beside this script.
import type * as Bindings from "../../../crates/browser/bundle/module";
import type { Bytes } from "./messages";
import type { FileTransaction } from "./storage";

export type LabModule = typeof Bindings;

/** What the module imports. `crates/browser/src/imports.rs` declares the same. */
export interface Environment {
  sendReply(text: string): void;
  sendFrame(frame: Bytes): void;
  sendProgress(line: Bytes): void;
  reportPanic(message: string): void;
  schedulePoll(): void;
  runJob(requestId: number, json: string, isBackground: boolean): Promise<Bytes>;
  beginTransaction(isWrite: boolean): FileTransaction;
}

const GZIP_FIRST_BYTE = 0x1f;

const locateFile = (name: string) => new URL(name, location.href).href;

export async function compileModule(): Promise<WebAssembly.Module> {
  const response = await fetch(locateFile("module.wasm.gz"));
  if (!response.ok) throw new Error(`cannot load ${response.url}: ${response.status}`);
  const file = await response.blob();
  // Some servers declare a `.gz` file as gzip-encoded, and the browser has then decompressed it.
  const isCompressed = new Uint8Array(await file.slice(0, 1).arrayBuffer())[0] === GZIP_FIRST_BYTE;
  const stream = isCompressed ? file.stream().pipeThrough(new DecompressionStream("gzip")) : file.stream();
  return WebAssembly.compileStreaming(
    new Response(stream, { headers: { "content-type": "application/wasm" } }),
  );
}

export async function instantiateModule(
  module: WebAssembly.Module | Promise<WebAssembly.Module>,
  environment: Partial<Environment>,
): Promise<LabModule> {
  Object.assign(globalThis, { environment });
  const bindings: LabModule = await import(/* @vite-ignore */ locateFile("module.js"));
  await bindings.default({ module_or_path: await module });
  return bindings;
}
