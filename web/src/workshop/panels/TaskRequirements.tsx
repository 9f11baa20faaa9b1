import type { Explanation } from "../../wire";

/** One row for each task, laid out as the genome is, with the words that the task needs filled in. */
export function TaskRequirements({ result: { tasks, lines } }: { result: Explanation }) {
  return (
    <section aria-label="Tasks">
      <h3>The words that each task needs</h3>
      <div class="task-requirements">
        {tasks.map((task) => (
          <div key={task.name}>
            <code>{task.name}</code>
            <svg
              class="karyotype"
              viewBox={`0 0 ${lines.length} 1`}
              preserveAspectRatio="none"
              role="img"
              aria-label={`${task.name} needs lines ${task.lines.join(", ")}`}
            >
              {lines.map(({ address, line, readable }) => (
                <rect
                  key={address}
                  class={task.addresses.includes(address) ? "required" : "neutral"}
                  x={address}
                  width="0.88"
                  height="1"
                >
                  <title>{`Line ${line}: ${readable}`}</title>
                </rect>
              ))}
            </svg>
            <small>{task.addresses.length}</small>
          </div>
        ))}
      </div>
      {tasks.some((task) => task.addresses.length === 0) && (
        <small class="footnote">A task that is computed in several ways needs no single word.</small>
      )}
    </section>
  );
}
