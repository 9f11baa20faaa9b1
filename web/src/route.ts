import { computed, signal } from "@preact/signals";

const hash = signal(location.hash);
addEventListener("hashchange", () => {
  hash.value = location.hash;
});

/** The address after `#`: a page's path, and the page's own parameters after `?`. */
export const route = computed(() => {
  const [path = "", ...rest] = hash.value.slice(1).split("?");
  return { path, parameters: new URLSearchParams(rest.join("?")) };
});

export function link(path: string, parameters: Record<string, string> = {}): string {
  const query = new URLSearchParams(parameters).toString();
  return `#${path}${query && `?${query}`}`;
}
