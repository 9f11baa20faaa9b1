import { Dialog } from "../../ui/Dialog";
import { DownloadLink } from "../../ui/DownloadLink";
import { Problem } from "../../ui/Problem";
import { status } from "../connection";
import { act } from "../state";

/** Asks before another world replaces one that could not be saved. */
export function UnsavedWorld() {
  const error = status.value?.unconfirmed_switch;
  if (!error) return null;
  const cancel = () => act({ do: "cancel_switch" });
  return (
    <Dialog title="This world is not saved" onClose={cancel}>
      <div class="stack">
        <Problem problem={error} />
        <p>If you open another world now, this one is lost. A snapshot keeps the branch that you are on.</p>
        <div class="row">
          <button type="button" class="primary" onClick={cancel}>
            Stay here
          </button>
          <DownloadLink path="/api/lab/download/snapshot" label="Download a snapshot" />
          <button type="button" onClick={() => act({ do: "confirm_switch" })}>
            Discard it and go on
          </button>
        </div>
      </div>
    </Dialog>
  );
}
