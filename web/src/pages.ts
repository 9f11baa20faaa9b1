import type { ComponentType } from "preact";
import { BankPage } from "./bank/BankPage";
import { LabPage } from "./lab/LabPage";
import type { Site } from "./wire";
import { LazyWorkshop } from "./workshop/entrance";

export interface Page {
  /** The page is at `#path`. */
  path: string;
  title: string;
  /** Left out by `bank serve`, which has no world. */
  needsWorld: boolean;
  Body: ComponentType<{ site: Site }>;
}

/** To add a page, add a row. The first one that applies is the home page. */
export const PAGES: Page[] = [
  { path: "world", title: "World", needsWorld: true, Body: LabPage },
  { path: "workshop", title: "Workshop", needsWorld: true, Body: LazyWorkshop },
  { path: "genebank", title: "Genebank", needsWorld: false, Body: BankPage },
];
