import { useState } from "preact/hooks";
import type { Problem } from "../wire";

/** For a form that moves on when its request succeeds, and otherwise shows why it did not. */
export function useAttempt(onDone: () => void) {
  const [problem, setProblem] = useState<Problem | null>(null);
  const [busy, setBusy] = useState(false);
  const attempt = async (request: Promise<Problem | null>) => {
    setBusy(true);
    const outcome = await request;
    setBusy(false);
    setProblem(outcome);
    if (!outcome) onDone();
  };
  return { problem, busy, attempt };
}
