// All that other pages know of the workshop, so that its editor is loaded only when it is wanted.
import { Wrench } from "lucide-preact";
import { get } from "../api";
import { link } from "../route";
import { Problem } from "../ui/Problem";
import { useLoad } from "../ui/useLoad";
import type { EditorReference } from "../wire";
import { listBackupKeys } from "./backups";

// Drafts in browser storage move to the data directory even if the workshop is not opened.
if (listBackupKeys().length > 0) import("./draftStore").then((store) => store.flushDrafts());

async function loadPage() {
  const page = await import("./WorkshopPage");
  await page.restoreDraft();
  return page;
}

export function LazyWorkshop() {
  const { value, problem } = useLoad(
    () => Promise.all([loadPage(), get<EditorReference>("/api/lab/workshop/handbook")]),
    [],
  );
  if (!value) return <Problem problem={problem} />;
  const [{ WorkshopPage }, handbook] = value;
  return <WorkshopPage handbook={handbook} />;
}

interface LinkProps {
  to: { species: string } | { episode: string };
  /** Only the icon. */
  brief?: boolean;
}

export function WorkshopLink({ to, brief }: LinkProps) {
  const label = "Open in the workshop";
  return (
    <a class={brief ? "button icon" : "button"} href={link("workshop", to)} aria-label={label} title={label}>
      <Wrench aria-hidden="true" />
      {!brief && label}
    </a>
  );
}
