import { post, workerLab } from "../api";
import { Dialog } from "../ui/Dialog";
import { DownloadLink } from "../ui/DownloadLink";
import { FileInput } from "../ui/FileInput";
import { Problem } from "../ui/Problem";
import { useAttempt } from "../ui/useAttempt";

export function Transfer({ onClose }: { onClose: () => void }) {
  const { problem, busy, attempt } = useAttempt(onClose);
  return (
    <Dialog title="Export and import" onClose={onClose}>
      <div class="stack">
        <p>
          An export holds every species with its record, for another lab or <code>refugium bank import</code>.
          {workerLab && " Keep one: a browser deletes this genebank when it clears the site's data."}
        </p>
        <div class="row">
          <DownloadLink path="/api/lab/bank/export" label="Export" />
        </div>
        <section class="open stack">
          <h3>
            <label for="bank-import">Import an export</label>
          </h3>
          <FileInput
            id="bank-import"
            disabled={busy}
            onChoose={(file) => attempt(post("/api/lab/bank/import", file))}
          />
          <small>This only adds to the genebank, and importing a file twice changes nothing.</small>
          <Problem problem={problem} />
        </section>
      </div>
    </Dialog>
  );
}
