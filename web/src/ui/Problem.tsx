import { capitalised } from "../format";
import type * as wire from "../wire";

export function Problem({ problem, id }: { problem?: wire.Problem | null; id?: string }) {
  if (!problem) return null;
  return (
    <p class="problem" role="alert" id={id}>
      {/^\w+_/.test(problem.message) ? problem.message : capitalised(problem.message)}
      {problem.help && <span>{capitalised(problem.help)}</span>}
      {problem.excerpt && <code>{problem.excerpt}</code>}
    </p>
  );
}
