import { signal } from "@preact/signals";
import { ChevronFirst, FastForward, Pause, Play, Rewind, StepBack, StepForward } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { Instruction } from "../../charts/Listing";
import { grouped } from "../../format";
import { Memory, Thread } from "../../lab/panels/Workings";
import { Facts } from "../../ui/Facts";
import { Field } from "../../ui/Field";
import { IconButton } from "../../ui/IconButton";
import { Problem } from "../../ui/Problem";
import type { DebuggerState, DebugRequest, EditorReference, StepCommand } from "../../wire";
import { conditions } from "../Analysis";
import { TYPING_DELAY_MS } from "../drafts";
import { Notes, Prose, Toggle } from "../parts";
import { breakpoints, briefDraft, moment } from "../state";
import { Surroundings } from "./Surroundings";

const STEPS_A_SECOND = 16;

const stage = signal({ cputime: "", company: "nobody", keep_children: false });
const playing = signal(false);
/** Ahead of the moment shown, while keys are pressed faster than they are answered. */
let aim = 0;

async function go(step: number, motion: StepCommand = "stay"): Promise<void> {
  aim = Math.max(step, 0);
  const { company, ...rest } = stage.peek();
  const request: DebugRequest = {
    ...rest,
    company: company === "nobody" ? null : company,
    draft: briefDraft(),
    step: aim,
    motion,
    breakpoints: breakpoints.peek(),
  };
  const reached = await moment.run(request);
  if (reached) aim = reached.step;
  const atBreakpoint = breakpoints
    .peek()
    .includes(reached?.threads[(reached.next_thread ?? 0) - 1]?.line ?? 0);
  if (reached?.ending || atBreakpoint || moment.problem.peek()) playing.value = false;
}

function jump(step: number, motion?: StepCommand): void {
  playing.value = false;
  go(step, motion);
}

function togglePlay(): void {
  playing.value = !playing.value;
}

const controls = () => {
  const stop = breakpoints.value.length ? "breakpoint" : "divide";
  return [
    { icon: ChevronFirst, label: "Back to the start", shortcut: "Home", onClick: () => jump(0) },
    { icon: Rewind, label: `Back to the last ${stop}`, shortcut: "[", onClick: () => jump(aim, "backward") },
    { icon: StepBack, label: "Step back", shortcut: ",", onClick: () => jump(aim - 1) },
    {
      icon: playing.value ? Pause : Play,
      label: playing.value ? "Pause" : "Play",
      shortcut: "Space",
      class: "primary",
      onClick: togglePlay,
    },
    { icon: StepForward, label: "Step", shortcut: ".", onClick: () => jump(aim + 1) },
    {
      icon: FastForward,
      label: `On to the next ${stop}`,
      shortcut: "]",
      onClick: () => jump(aim, "forward"),
    },
  ];
};

function onShortcut(event: KeyboardEvent): void {
  const [target, key] = [event.target as HTMLElement, event.key === " " ? "Space" : event.key];
  const native = `.editor, input, select, dialog *${key === "Space" ? ", button:not([role=tab])" : ""}`;
  const control = controls().find(({ shortcut }) => shortcut === key);
  if (!control || target.matches(native) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  control.onClick();
}

export function DebugPanel({ handbook }: { handbook: EditorReference }) {
  // An edited animal lives its life again, up to the same step.
  useEffect(() => {
    const isNew = !moment.result.peek() && !moment.problem.peek();
    const timer = setTimeout(() => go(isNew ? 0 : aim), isNew ? 0 : TYPING_DELAY_MS);
    return () => clearTimeout(timer);
  }, [conditions.value, stage.value]);
  useEffect(() => {
    const timer = setInterval(
      () => playing.value && !moment.busy.value && go(aim + 1),
      1000 / STEPS_A_SECOND,
    );
    addEventListener("keydown", onShortcut);
    return () => {
      playing.value = false;
      clearInterval(timer);
      removeEventListener("keydown", onShortcut);
    };
  }, []);
  const [now, problem] = [moment.result.value, moment.problem.value];
  const change = (changes: Partial<typeof stage.value>) => {
    stage.value = { ...stage.value, ...changes };
  };
  return (
    <>
      <div class="debug-bar">
        <div class="row">
          {controls().map((control) => (
            <IconButton key={control.shortcut} {...control} />
          ))}
        </div>
        {now && (
          <Facts
            class="gauges"
            facts={{
              Step: grouped(now.step),
              Tick: grouped(now.tick),
              Cputime: grouped(now.cputime),
              Children: grouped(now.children),
            }}
          />
        )}
      </div>
      <div class="debug-state">
        <div class="debug-memory">
          <Problem problem={problem?.key === "cputime" ? null : problem} />
          {now && <Insides now={now} handbook={handbook} />}
        </div>
        <div class="debug-side stack">
          {now && <Surroundings now={now} />}
          {now?.threads.map((thread, index) => (
            <Thread key={thread.number} thread={thread} first={index === 0} />
          ))}
          <section class="staging stack">
            <h3>The pen</h3>
            <div class="fields">
              <Field
                label="Cputime"
                placeholder="a founder's"
                value={stage.value.cputime}
                problem={problem?.key === "cputime" ? problem : null}
                onChange={(cputime) => change({ cputime })}
              />
              <Field
                label="Ahead of it"
                choices={["nobody", ...handbook.founders.map(({ name }) => name)]}
                value={stage.value.company}
                onChange={(company) => change({ company })}
              />
            </div>
            <Toggle
              label="Its children stay"
              on={stage.value.keep_children}
              onChange={(keep_children) => change({ keep_children })}
            />
            <Notes notes={now?.notes ?? []} />
          </section>
        </div>
      </div>
    </>
  );
}

function Insides({ now, handbook }: { now: DebuggerState; handbook: EditorReference }) {
  const meanings = Object.fromEntries(handbook.instructions.map(({ name, meaning }) => [name, meaning]));
  const { threads } = now;
  return (
    <>
      <h3>Memory by address: its code, and its unborn child</h3>
      <Memory
        memory={now.memory.map(({ text }) => text)}
        genomeWords={now.memory.filter((word) => !word.new).length}
        threads={threads}
        meanings={meanings}
        followed={threads[(now.next_thread ?? 1) - 1]}
      />
      <h3>The last steps</h3>
      <ol class="listing steps" aria-label="The last steps">
        {now.recent.map(({ step, thread, line, instruction, note }) => (
          <li key={step}>
            <span class="address">
              {threads.length > 1 && `thread ${thread}, `}
              {line ? `line ${line}` : "no line"}
            </span>
            <Instruction text={instruction} meanings={meanings} />
            <span class="meaning">
              <Prose text={note} />
            </span>
          </li>
        ))}
      </ol>
      {now.ending && (
        <p class="fate" role="status">
          {now.ending}
        </p>
      )}
    </>
  );
}
