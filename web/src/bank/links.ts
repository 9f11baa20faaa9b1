import { link, route } from "../route";

/** Builds a link within the genebank page. It keeps the habitat and the view, unless `parameters` sets them. */
export function buildBankLink(parameters: Record<string, string>): string {
  const retained = [...route.value.parameters].filter(([name]) => name === "habitat" || name === "view");
  return link("genebank", { ...Object.fromEntries(retained), ...parameters });
}

/** Builds a link to the current page with some of its parameters replaced. */
export function buildUpdatedLink(parameters: Record<string, string>): string {
  return link("genebank", { ...Object.fromEntries(route.value.parameters), ...parameters });
}
