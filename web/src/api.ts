import type { Answer, Problem } from "./wire";
import { WorkerLab } from "./worker/client";

/** On a page that `refugium site` wrote, the lab runs in a worker, and there is no server. */
export const workerLab = document.querySelector("meta[name=refugium-site]") ? new WorkerLab() : undefined;

/** Kept in the address, not in a cookie: a cookie would go to every port of this host. */
const token = new URLSearchParams(location.search).get("token");

const NETWORK_ERROR: Problem = {
  message: "Refugium does not answer",
  help: "check that it is still running",
};

export type QueryParameters = Record<string, string | number | null | undefined>;

/** A request that the server turned down, or that never reached it. */
export class Refusal extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}

/** With the token, for a server's links and WebSocket, which cannot send a header. */
export const address = (path: string, parameters?: QueryParameters) =>
  `.${path}?${buildQuery({ ...parameters, token })}`;

function buildQuery(parameters: QueryParameters = {}): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(parameters)) {
    if (value != null) query.set(name, String(value));
  }
  return query.toString();
}

export async function get<T>(path: string, parameters?: QueryParameters): Promise<T> {
  return (await request(path, parameters)).json();
}

/** The file has a name only if it is from `workerLab`. */
export async function getFile(
  path: string,
  parameters?: QueryParameters,
  signal?: AbortSignal,
): Promise<File> {
  const response = await request(path, parameters, undefined, signal);
  const blob = await response.blob();
  return new File([blob], response.headers.get("file-name") ?? "", { type: blob.type });
}

/** For routes that answer with a problem or `null`, as commands do. */
export async function post(path: string, body: Blob, parameters?: QueryParameters): Promise<Problem | null> {
  return request(path, parameters, body).then((response) => response.json(), problemOf);
}

interface Asking {
  parameters?: QueryParameters;
  /** The server stops working when this aborts. */
  signal?: AbortSignal;
  onProgress?: (share: number) => void;
}

/** For the workshop's routes, which answer with lines of progress and then a result or a problem. */
export async function ask<T>(tool: string, question: object, asking: Asking = {}): Promise<T> {
  const body = question instanceof Blob ? question : new Blob([JSON.stringify(question)]);
  const response = await request(`/api/lab/workshop/${tool}`, asking.parameters, body, asking.signal);
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let [unfinished, last] = ["", undefined as Answer | undefined];
  for (;;) {
    const chunk = await reader?.read().catch(() => undefined);
    if (!chunk || chunk.done) break;
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop() ?? "";
    last = lines.length ? JSON.parse(lines.at(-1) ?? "") : last;
    if (last?.progress !== undefined) asking.onProgress?.(last.progress);
  }
  if (last && "result" in last) return last.result as T;
  throw new Refusal(last?.problem ?? NETWORK_ERROR);
}

export function problemOf(error: unknown): Problem {
  return error instanceof Refusal ? error.problem : { message: String(error) };
}

/** A request with a `body` is a POST. */
async function request(
  path: string,
  parameters?: QueryParameters,
  body?: Blob,
  signal?: AbortSignal,
): Promise<Response> {
  const query = buildQuery(parameters);
  const headers: HeadersInit = token ? { authorization: `Bearer ${token}` } : {};
  // Relative, since a proxy may serve a genebank below a path of its own.
  const pending = workerLab
    ? workerLab.fetch(path, query, body, signal)
    : fetch(`.${path}?${query}`, { method: body ? "POST" : "GET", body, signal, headers });
  const response = await pending.catch(() => {
    throw new Refusal(workerLab?.failure.peek() ?? NETWORK_ERROR);
  });
  if (response.ok) return response;
  throw new Refusal(await response.json().catch(() => ({ message: response.statusText })));
}
