import { useLayoutEffect, useRef } from "preact/hooks";
import { Instruction } from "../../charts/Listing";
import { clamp, grouped } from "../../format";
import { Facts } from "../../ui/Facts";
import type { ThreadView } from "../../wire";

const POINTERS = [
  ["ip", "▶"],
  ["read", "R"],
  ["write", "W"],
] as const;

interface Props {
  memory: string[];
  genomeWords: number;
  threads: ThreadView[];
  meanings: Record<string, string>;
  /** The thread whose instruction is kept in view. */
  followed?: ThreadView;
}

/** The genome, and beside it whatever lies beyond, which is where a child is written. */
export function Memory({ memory, genomeWords, threads, meanings, followed }: Props) {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const list = box.current;
    const line = followed && list?.querySelectorAll("li")[followed.ip];
    if (!list || !line) return;
    list.scrollTop = clamp(
      list.scrollTop,
      line.offsetTop + 2 * line.offsetHeight - list.clientHeight,
      line.offsetTop,
    );
  }, [followed?.ip]);
  const column = (label: string, from: number, to: number) => (
    <ol class="listing" aria-label={label}>
      {memory.slice(from, to).map((text, index) => {
        const address = from + index;
        const here = POINTERS.flatMap(([pointer, sign]) =>
          threads
            .filter((thread) => thread[pointer] === address)
            .map(({ number }) => ({ pointer, sign, number })),
        );
        const state = here[0]?.pointer === "ip" ? "running" : text === "nop 0" ? "blank" : undefined;
        return (
          <li key={address} class={state}>
            <span class="address">{address}</span>
            <Instruction text={text} meanings={meanings} />
            <span class="pointers">
              {here.map(({ pointer, sign, number }) => (
                <b key={`${pointer}${number}`} class={pointer} title={`Thread ${number}: ${pointer}`}>
                  {sign}
                  {threads.length > 1 && number}
                </b>
              ))}
            </span>
          </li>
        );
      })}
      {from >= memory.length && <li class="blank">no child yet</li>}
    </ol>
  );
  return (
    <div class="memory" ref={box}>
      {column("Its code", 0, genomeWords)}
      {column("Its unborn child", genomeWords, memory.length)}
    </div>
  );
}

export function Thread({ thread, first }: { thread: ThreadView; first: boolean }) {
  const state = thread.sleep > 0 ? `asleep for ${grouped(thread.sleep)}` : "awake";
  return (
    <section class={first ? "thread" : "thread later"} aria-label={`Thread ${thread.number}`}>
      <h3>
        Thread {thread.number} · {state} · speed {thread.speed}
      </h3>
      <p class="pointers">
        {POINTERS.map(([pointer, sign]) => (
          <span key={pointer}>
            <b class={pointer}>{sign}</b> {pointer} {thread[pointer]}
          </span>
        ))}
      </p>
      <Facts
        class="registers"
        facts={{
          Stack: thread.stack.join(" ") || "empty",
          Slots: inUse(thread.slots),
          Counters: inUse(thread.counters),
        }}
      />
    </section>
  );
}

function inUse(registers: number[]): string {
  return registers.flatMap((value, index) => (value ? [`[${index}] ${value}`] : [])).join("  ") || "all 0";
}
