// Links that carry a file: `#world?…` opens a scenario or a snapshot, and `#workshop?…` a genome.
import { Refusal } from "./api";
import { link } from "./route";

const FILE_PARAMETERS = ["text", "gzip", "file"];
const MAX_UNPACKED_BYTES = 8 << 20;
/** Chromium's limit is 2 MB, and Firefox's 1 MB. */
const MAX_LINK_LENGTH = 1_000_000;

export const hasLinkedFile = (parameters: URLSearchParams) =>
  FILE_PARAMETERS.some((name) => parameters.has(name));

/** Returns the file that a link holds or names, and the link's other parameters with the file's `name`. */
export async function readLinkedFile(parameters: URLSearchParams) {
  const others = Object.fromEntries([...parameters].filter(([name]) => !FILE_PARAMETERS.includes(name)));
  const path = parameters.get("file");
  const packed = parameters.get("gzip");
  if (hasLinkedFile(parameters)) others.name ??= path?.split("/").at(-1) ?? "link";
  try {
    if (path) return { body: await fetchSiteFile(path), parameters: others };
    const body = packed ? await unpackFile(packed) : new Blob([parameters.get("text") ?? ""]);
    return { body, parameters: others };
  } catch (error) {
    const cause = error instanceof Error ? error.message : error;
    throw new Refusal({ message: `the link does not open: ${cause}` });
  }
}

/** Returns an absolute URL that opens `file` on the page at `path`. */
export async function buildFileLink(path: string, name: string, file: Blob): Promise<string> {
  const packed = await new Response(file.stream().pipeThrough(new CompressionStream("gzip"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
  const gzip = base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  if (file.size > MAX_UNPACKED_BYTES || gzip.length > MAX_LINK_LENGTH)
    throw new Refusal({ message: "this is too large for a link", help: "download it, and pass on the file" });
  return new URL(link(path, { name, gzip }), location.origin + location.pathname).href;
}

async function fetchSiteFile(path: string): Promise<Blob> {
  const url = new URL(path, location.href);
  if (url.origin !== location.origin) throw new Error(`\`file\` must be on ${location.origin}`);
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the server answers ${response.status} for ${url.pathname}`);
  return response.blob();
}

async function unpackFile(base64Url: string): Promise<Blob> {
  let byteCount = 0;
  const limiter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      byteCount += chunk.length;
      if (byteCount > MAX_UNPACKED_BYTES) stream.error();
      else stream.enqueue(chunk);
    },
  });
  try {
    const binary = atob(base64Url.replaceAll("-", "+").replaceAll("_", "/"));
    const packed = new Blob([Uint8Array.from(binary, (character) => character.charCodeAt(0))]);
    const reader = packed
      .stream()
      .pipeThrough(new DecompressionStream("gzip"))
      .pipeThrough(limiter)
      .getReader();
    const chunks = [];
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read())
      chunks.push(chunk.value.slice());
    return new Blob(chunks);
  } catch {
    if (byteCount > MAX_UNPACKED_BYTES) throw new Error(`its file exceeds ${MAX_UNPACKED_BYTES >> 20} MB`);
    throw new Error("it is cut short or damaged");
  }
}
