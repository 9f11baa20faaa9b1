import { useEffect, useState } from "preact/hooks";
import { address, get, getFile, workerLab } from "../../api";
import { link } from "../../route";
import { Dialog } from "../../ui/Dialog";
import { Problem } from "../../ui/Problem";
import { useAttempt } from "../../ui/useAttempt";
import { useLoad } from "../../ui/useLoad";
import type { PresetCard } from "../../wire";
import { send } from "../connection";
import type { DialogProps } from "./props";

const SECTIONS = {
  animals: "Animals: programs that copy themselves, fight and evolve",
  meadow: "Meadow: the same animals, who must find food",
  cells: "Cells: simple foragers, intricate patterns",
};

export function Gallery({ onClose }: DialogProps) {
  const presets = useLoad(() => get<PresetCard[]>("/api/lab/presets"), []);
  const { problem, busy, attempt } = useAttempt(() => {
    location.hash = link("world");
    onClose();
  });
  return (
    <Dialog title="Worlds" wide onClose={onClose}>
      <div class="stack">
        <Problem problem={problem ?? presets.problem} />
        {Object.entries(SECTIONS).map(([kind, heading]) => (
          <section key={kind}>
            <h3>{heading}</h3>
            <div class="gallery">
              {presets.value
                ?.filter((preset) => preset.kind === kind)
                .map(({ name, description }) => (
                  <button
                    key={name}
                    type="button"
                    disabled={busy}
                    onClick={() => attempt(send({ do: "start", preset: name, values: {} }))}
                  >
                    <Thumbnail path={`/api/lab/presets/${name}`} />
                    <b>{name}</b>
                    <small>{description.replaceAll("`", "")}</small>
                  </button>
                ))}
            </div>
          </section>
        ))}
      </div>
    </Dialog>
  );
}

function Thumbnail({ path }: { path: string }) {
  const [url, setUrl] = useState(workerLab ? undefined : address(path));
  useEffect(() => {
    if (!workerLab) return;
    const cancellation = new AbortController();
    let objectUrl = "";
    const showFile = (file: File) => {
      objectUrl = URL.createObjectURL(file);
      setUrl(objectUrl);
    };
    // The card works without its picture.
    getFile(path, {}, cancellation.signal).then(showFile, () => {});
    return () => {
      cancellation.abort();
      URL.revokeObjectURL(objectUrl);
    };
  }, [path]);
  return <img src={url} alt="" />;
}
