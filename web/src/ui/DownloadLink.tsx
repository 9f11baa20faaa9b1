import { Download } from "lucide-preact";
import { useState } from "preact/hooks";
import { address, getFile, problemOf, type QueryParameters, workerLab } from "../api";
import type * as wire from "../wire";
import { Problem } from "./Problem";
import { saveFile } from "./saveFile";

interface Props {
  path: string;
  parameters?: QueryParameters;
  label: string;
}

/** A link to a file that the lab makes. */
export function DownloadLink({ path, parameters, label }: Props) {
  const [problem, setProblem] = useState<wire.Problem | null>(null);
  const downloadFromWorker = (event: Event) => {
    event.preventDefault();
    setProblem(null);
    getFile(path, parameters).then(saveFile, (error) => setProblem(problemOf(error)));
  };
  return (
    <>
      <a
        class="button"
        href={workerLab ? location.hash || "#" : address(path, parameters)}
        download={!workerLab}
        onClick={workerLab && downloadFromWorker}
      >
        <Download aria-hidden="true" /> {label}
      </a>
      {problem && <Problem problem={problem} />}
    </>
  );
}
