import { Link } from "lucide-preact";
import { useState } from "preact/hooks";
import { getFile, post, workerLab } from "../../api";
import { buildFileLink } from "../../links";
import { Dialog } from "../../ui/Dialog";
import { DownloadLink } from "../../ui/DownloadLink";
import { FileInput } from "../../ui/FileInput";
import { LinkDialog } from "../../ui/LinkDialog";
import { Problem } from "../../ui/Problem";
import { useAttempt } from "../../ui/useAttempt";
import type { DialogProps } from "./props";
import { SavedWorlds } from "./SavedWorlds";

const DOWNLOADS = [
  { what: "snapshot", label: "Snapshot", meaning: "This world at this tick, to carry on with later" },
  {
    what: "scenario",
    label: "Scenario",
    meaning: "A TOML file that replays this run, with all that you did",
  },
  { what: "report", label: "Report", meaning: "The story of this run, as one page to keep or share" },
  { what: "stats", label: "Statistics", meaning: "The samples behind the charts, as CSV" },
  { what: "phylogeny", label: "Phylogeny", meaning: "Species and their ancestors, as CSV" },
  { what: "picture", label: "Picture", meaning: "The whole world, as PNG" },
];

export function Files({ about, onClose }: DialogProps) {
  const { problem, busy, attempt } = useAttempt(onClose);
  const [isLinking, setLinking] = useState(false);
  if (isLinking) {
    const buildLink = async () =>
      buildFileLink("world", `${about.title}.toml`, await getFile("/api/lab/download/scenario"));
    const description =
      "This link holds the scenario. It starts this world from tick 0, and repeats all that you did.";
    return <LinkDialog description={description} buildLink={buildLink} onClose={onClose} />;
  }
  return (
    <Dialog title="Save and open" wide onClose={onClose}>
      <div class="files">
        <section class="downloads">
          <h3>Download</h3>
          {DOWNLOADS.filter(({ what }) => what !== "phylogeny" || about.kind !== "cells").map((file) => (
            <p key={file.what}>
              <DownloadLink path={`/api/lab/download/${file.what}`} label={file.label} />
              <small>{file.meaning}</small>
            </p>
          ))}
          {workerLab && (
            <p>
              <button type="button" onClick={() => setLinking(true)}>
                <Link aria-hidden="true" /> Link
              </button>
              <small>An address that replays this run in anyone's browser</small>
            </p>
          )}
        </section>
        <section class="open">
          <h3>
            <label for="upload">Open a snapshot or a scenario</label>
          </h3>
          <FileInput
            id="upload"
            disabled={busy}
            onChoose={(file) => attempt(post("/api/lab/open", file, { name: file.name }))}
          />
          <Problem problem={problem} />
        </section>
        <SavedWorlds currentId={about.world_id} onOpened={onClose} />
      </div>
    </Dialog>
  );
}
