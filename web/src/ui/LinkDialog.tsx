import { useRef, useState } from "preact/hooks";
import { Dialog } from "./Dialog";
import { Problem } from "./Problem";
import { useLoad } from "./useLoad";

interface Props {
  description: string;
  buildLink: () => Promise<string>;
  onClose: () => void;
}

/** Shows a link to copy. */
export function LinkDialog({ description, buildLink, onClose }: Props) {
  const { value: url, problem } = useLoad(buildLink, []);
  const input = useRef<HTMLInputElement>(null);
  const [isCopied, setCopied] = useState(false);
  const copyLink = () => {
    input.current?.select();
    // `navigator.clipboard` exists only under HTTPS.
    setCopied(document.execCommand("copy"));
  };
  return (
    <Dialog title="Link" onClose={onClose}>
      <div class="stack">
        <p>{description}</p>
        <Problem problem={problem} />
        {url && (
          <div class="row link-row">
            <input ref={input} aria-label="Link address" readOnly value={url} />
            <button type="button" class="primary" onClick={copyLink}>
              {isCopied ? "Copied" : "Copy"}
            </button>
          </div>
        )}
      </div>
    </Dialog>
  );
}
