import { CircleCheck, CircleDashed, CircleX, GitBranch, TrendingDown, Users, Wrench } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { capitalised, grouped } from "../../format";
import { Facts } from "../../ui/Facts";
import { Problem } from "../../ui/Problem";
import type { Check, Diagnostic, EditorReference } from "../../wire";
import { editDraft, source } from "../drafts";
import { LineLink, Notes, Progress, Prose, Synopsis } from "../parts";
import { check, test } from "../state";

const SIGNS = {
  breeds_true: CircleCheck,
  changes: GitBranch,
  needs_neighbours: Users,
  dies_out: TrendingDown,
  barren: CircleX,
};

export function CheckPanel({ handbook }: { handbook: EditorReference }) {
  useEffect(() => {
    if (source.value.trim() && !check.fresh.value && !check.busy.value) test();
  }, []);
  const result = check.result.value;
  return (
    <>
      <Problem problem={check.problem.value} />
      {result ? (
        <Report result={result} />
      ) : (
        <p class="verdict dim">
          <CircleDashed aria-hidden="true" />
          Test raises the animal alone, then its child, and so on, and says how that went.
        </p>
      )}
      <Progress of={check} again={test} />
      <section>
        <h3>Instructions</h3>
        <dl class="handbook">
          {handbook.instructions.map((instruction) => (
            <div key={instruction.name}>
              <dt>
                <Synopsis instruction={instruction} />
              </dt>
              <dd>{instruction.meaning}</dd>
            </div>
          ))}
        </dl>
      </section>
    </>
  );
}

export function Verdict({ result: { verdict, summary, name, habitat, notes, tasks } }: { result: Check }) {
  const Sign = SIGNS[verdict];
  return (
    <div class={`verdict ${verdict}`}>
      <Sign aria-hidden="true" />
      <div>
        <h2>{summary}</h2>
        {tasks && (
          <p class="performed-tasks">
            {tasks.length ? "It performs" : "It performs no task."}
            {tasks.map((task) => (
              <code key={task}>{task}</code>
            ))}
          </p>
        )}
        <small>
          {name}, in {habitat}
        </small>
        <Notes notes={notes} />
      </div>
    </div>
  );
}

function Report({ result }: { result: Check }) {
  const { breeding, colony, findings } = result;
  return (
    <div class={check.fresh.value ? "stack" : "stack stale"}>
      <Verdict result={result} />
      {breeding && (
        <Facts
          class="gauges"
          facts={{
            "First child": `tick ${grouped(breeding.first_child)}`,
            "True copies": `${breeding.true_children} of ${breeding.children}`,
            "Generations raised": breeding.generations,
            [`Family at tick ${grouped(colony?.ticks ?? 0)}`]: colony && grouped(colony.population),
          }}
        />
      )}
      {findings.length > 0 && (
        <ul class="findings" aria-label="Findings">
          {findings.map((finding, index) => (
            <Remark key={index} finding={finding} />
          ))}
        </ul>
      )}
    </div>
  );
}

function Remark({ finding: { severity, line, message, fix, repair } }: { finding: Diagnostic }) {
  const applyRepair = () => {
    editDraft({ source: repair?.source });
    test();
  };
  return (
    <li class={severity}>
      <b>{severity === "error" ? "Problem" : "Warning"}</b>
      <p>
        <Prose text={capitalised(message)} />.
      </p>
      <span>{line && <LineLink line={line} />}</span>
      <p class="dim">
        <Prose text={capitalised(fix)} />.
      </p>
      {repair && (
        <button type="button" class="apply" disabled={!check.fresh.value} onClick={applyRepair}>
          <Wrench aria-hidden="true" /> Apply this fix
        </button>
      )}
    </li>
  );
}
