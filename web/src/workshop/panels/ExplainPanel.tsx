import { useEffect } from "preact/hooks";
import { Instruction } from "../../charts/Listing";
import { compact, percent } from "../../format";
import { Problem } from "../../ui/Problem";
import type { ExplainedLine, Explanation, Impact, Mutation } from "../../wire";
import { draft } from "../drafts";
import { LineLink, Progress, Prose, Whisker } from "../parts";
import { explanation, reveal } from "../state";
import { Verdict } from "./CheckPanel";
import { SenseResults } from "./SenseResults";
import { TaskRequirements } from "./TaskRequirements";

const IMPACTS: Record<Impact, string> = {
  lethal: "Its line ends, even without rivals",
  harmful: "Loses to the whole genome",
  neutral: "No clear difference",
  better: "Beats the whole genome",
};
/** Deeper loops are not indented further. */
const DEEPEST = 6;
/** A word that more tasks need shows only their count. */
const MAX_LISTED_TASKS = 2;

const explain = () => explanation.run(draft.peek());

export function ExplainPanel() {
  useEffect(() => {
    if (!explanation.fresh.value && !explanation.busy.value) explain();
  }, []);
  const result = explanation.result.value;
  return (
    <>
      <Problem problem={explanation.problem.value} />
      <Progress of={explanation} again={explain} />
      {!result && !explanation.busy.value && (
        <p>
          <button type="button" onClick={explain}>
            Explain
          </button>
        </p>
      )}
      {result && (
        <div class={explanation.fresh.value ? "stack" : "stack stale"}>
          <Verdict result={result.check} />
          <Overview result={result} />
          {result.tasks.length > 0 && <TaskRequirements result={result} />}
          {result.senses && <SenseResults senses={result.senses} />}
          <Lines result={result} />
          {result.mutations.length > 0 && <Mutations mutations={result.mutations} />}
        </div>
      )}
    </>
  );
}

function Overview({ result: { lines, threads, viable } }: { result: Explanation }) {
  return (
    <section>
      <div class="spread">
        <h3>Each word, knocked out</h3>
        <p class="key">
          {Object.entries(IMPACTS).map(([impact, meaning]) => (
            <span key={impact} title={meaning}>
              <i class={`swatch ${impact}`} />
              <b>{lines.filter((line) => line.knockout.impact === impact).length}</b> {impact}
            </span>
          ))}
        </p>
      </div>
      <svg class="karyotype" viewBox={`0 0 ${lines.length} 1`} preserveAspectRatio="none" aria-hidden="true">
        {lines.map(({ address, line, readable, knockout }) => (
          <rect key={address} class={knockout.impact} x={address} width="0.88" height="1">
            <title>{`Line ${line}: ${readable}`}</title>
          </rect>
        ))}
      </svg>
      {!viable && <p class="dim">The line of the whole genome ends too, so no knock-out can do it harm.</p>}
      {threads.map(({ first_line, role }, index) => (
        <p key={first_line} class="dim">
          Thread {index + 1}, from line {first_line}, {role}.
        </p>
      ))}
    </section>
  );
}

function Lines({ result: { lines, threads, crowd, mutations, tasks } }: { result: Explanation }) {
  const dearest = Math.max(...lines.map((line) => line.crowd.share)) || 1;
  const per = crowd.children ? "for each child" : "in all";
  const runs = (rate: number) =>
    rate ? (rate < 0.05 ? "<0.1" : rate < 100 ? rate.toFixed(1) : compact(rate)) : "–";
  const row = ({ address, line, knockout, ...word }: ExplainedLine) => (
    <tr key={address}>
      <td class="number">
        <button type="button" class="link" aria-label={`Line ${line}`} onClick={() => reveal(line)}>
          {line}
        </button>
      </td>
      <td class="word">
        {Array.from({ length: Math.min(word.depth, DEEPEST) }, (_, depth) => (
          <i key={depth} />
        ))}
        <Instruction text={word.readable} />
        {word.mutation && (
          <span class="mutated" title={`New in ${mutations[word.mutation - 1]?.to}`}>
            #{word.mutation}
          </span>
        )}
      </td>
      {threads.length > 1 && <td class="number">{word.threads.join(" ")}</td>}
      <td class="number">{runs(word.alone.runs_per_child)}</td>
      <td class="number">{runs(word.crowd.runs_per_child)}</td>
      <td class="cost" title={percent(word.crowd.share)}>
        <i style={{ width: `${(100 * word.crowd.share) / dearest}%` }} />
      </td>
      <td class="number">{word.crowd.share ? `${(100 * word.crowd.share).toFixed(1)}%` : "–"}</td>
      <td class={`impact ${knockout.impact}`} title={IMPACTS[knockout.impact]}>
        {knockout.impact}
      </td>
      <td
        class={`share ${knockout.impact}`}
        title={knockout.share ? percent(knockout.share.mean) : undefined}
      >
        {knockout.share && <Whisker share={knockout.share} even={0.5} />}
      </td>
      {tasks.length > 0 && (
        <td class="lost-tasks" title={word.lost_tasks.join(", ")}>
          {word.lost_tasks.length > MAX_LISTED_TASKS
            ? `${word.lost_tasks.length} tasks`
            : word.lost_tasks.join(" ")}
        </td>
      )}
      <td class="note">{word.note}</td>
    </tr>
  );
  return (
    <section>
      <table class="sheet" aria-label="Lines">
        <thead>
          <tr>
            <th class="number">Line</th>
            <th>Instruction</th>
            {threads.length > 1 && <th class="number">Thread</th>}
            <th class="number">Alone</th>
            <th class="number">Crowd</th>
            <th colSpan={2}>Cost</th>
            <th colSpan={2}>Without it</th>
            {tasks.length > 0 && <th>Loses</th>}
            <th>What was seen</th>
          </tr>
        </thead>
        <tbody>{lines.map(row)}</tbody>
      </table>
      <small class="footnote">
        <b>Alone</b> and <b>crowd</b> count a line's runs {per}, on its own and among kin and strangers.{" "}
        <b>Cost</b> is its share of the cputime spent in the crowd
        {crowd.elsewhere.runs > 0 && `; blank or computed words take ${percent(crowd.elsewhere.share)}`}.{" "}
        <b>Without it</b> shows the knock-out's share of the living after contests with the whole genome, with
        a 99% interval.
      </small>
    </section>
  );
}

function Mutations({ mutations }: { mutations: Mutation[] }) {
  return (
    <section>
      <h3>Mutations since {mutations[0]?.from}</h3>
      <ol class="mutations" aria-label="Mutations">
        {mutations.map(({ to, edits }, index) => (
          <li key={index}>
            <span>
              <span class="mutated">#{index + 1}</span>
            </span>
            <span>{to}</span>
            <div>
              {edits.map(({ text, line }, index) => (
                <p key={index} class="spread">
                  <span class="dim">
                    <Prose text={text} />
                  </span>
                  {line && <LineLink line={line} />}
                </p>
              ))}
            </div>
          </li>
        ))}
      </ol>
    </section>
  );
}
