import { useState } from "preact/hooks";
import { about, send } from "../lab/connection";
import { Dialog } from "../ui/Dialog";
import { Field } from "../ui/Field";
import { useAttempt } from "../ui/useAttempt";

export function Join({ onClose }: { onClose: () => void }) {
  const [url, setUrl] = useState("");
  const [token, setToken] = useState("");
  const { problem, busy, attempt } = useAttempt(onClose);
  const ofToken = problem?.key === "token";
  return (
    <Dialog title="Join a shared genebank" onClose={onClose}>
      <form
        class="stack"
        onSubmit={(event) => {
          event.preventDefault();
          attempt(send({ do: "join", url, token }));
        }}
      >
        <p>
          Your worlds will draw their founders from it and report to it, starting with the next one. Its owner
          gives you the address and your token.
        </p>
        <Field
          label="Address"
          value={url}
          onChange={setUrl}
          placeholder="https://bank.example.org"
          problem={ofToken ? null : problem}
        />
        <Field label="Token" secret value={token} onChange={setToken} problem={ofToken ? problem : null} />
        <div class="row">
          <button type="submit" class="primary" disabled={busy}>
            Join
          </button>
          {about.value?.joined && (
            <button type="button" disabled={busy} onClick={() => attempt(send({ do: "leave" }))}>
              Go back to my own genebank
            </button>
          )}
        </div>
      </form>
    </Dialog>
  );
}
