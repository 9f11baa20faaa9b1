import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";

/** The test browsers resolve it to 127.0.0.1. Unlike that address it is no secure context, as in a classroom. */
export const SITE_HOST_NAME = "lab.test";
const BASE_PATH = "/some/path/";
const CONTENT_TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
};

export interface StaticHost {
  url: string;
  close: () => void;
}

/** The least that a web server does: `directory` below a path, with no header but the content type. */
export async function serveDirectory(directory: string): Promise<StaticHost> {
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url ?? "", "http://host");
    const name = pathname.slice(BASE_PATH.length) || "index.html";
    const bytes = pathname.startsWith(BASE_PATH) && (await readFile(join(directory, name)).catch(() => null));
    response.writeHead(bytes ? 200 : 404, {
      "content-type": CONTENT_TYPES[extname(name)] ?? "application/octet-stream",
    });
    response.end(bytes || "");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return {
    url: `http://${SITE_HOST_NAME}:${port}${BASE_PATH}`,
    close: () => server.close().closeAllConnections(),
  };
}
