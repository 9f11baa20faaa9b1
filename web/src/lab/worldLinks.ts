// Opens the world of a `#world?…` link, whether the page loads with one or navigates to one.
import { post, problemOf, workerLab } from "../api";
import { hasLinkedFile, readLinkedFile } from "../links";
import { link, route } from "../route";
import { lastError } from "./state";

/** Also starts the worker if the lab runs in one, so that a link's world is its first. */
export async function followWorldLinks(): Promise<void> {
  const first = await takeWorldLink();
  if (workerLab)
    workerLab.start(first && { query: `${new URLSearchParams(first.parameters)}`, body: first.body });
  else if (first) openWorld(first);
  addEventListener("hashchange", async () => {
    const next = await takeWorldLink();
    if (next) openWorld(next);
  });
}

async function takeWorldLink() {
  const { path, parameters } = route.peek();
  if (path !== "world" || !(parameters.has("preset") || hasLinkedFile(parameters))) return undefined;
  // A reload must return to the world, not start it again.
  location.replace(link("world"));
  return readLinkedFile(parameters).catch((error) => {
    lastError.value = problemOf(error);
    return undefined;
  });
}

async function openWorld({ body, parameters }: Awaited<ReturnType<typeof readLinkedFile>>): Promise<void> {
  const problem = await post("/api/lab/open", body, parameters);
  lastError.value = problem && { ...problem, message: `the link does not open: ${problem.message}` };
}
