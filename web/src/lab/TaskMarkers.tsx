import { createXScale, type Span } from "../charts/Axis";
import { grouped } from "../format";
import type { TaskTimeline } from "../wire";
import { goToFirstPerformance, highlightedTask } from "./state";

/** A flag at each task's first performance. CSS hides a name that does not fit before the next flag. */
export function TaskMarkers({ tasks, span }: { tasks: TaskTimeline[]; span: Span }) {
  const x = createXScale(span);
  const sorted = tasks
    .filter(({ first_performance }) => first_performance.tick >= span[0])
    .sort((a, b) => a.first_performance.tick - b.first_performance.tick);
  return (
    <div class="task-markers">
      {sorted.map((task, index) => {
        const { tick, text } = task.first_performance;
        const right = x(sorted[index + 1]?.first_performance.tick ?? span[1]);
        return (
          <div key={task.index} style={{ left: `${x(tick)}%`, width: `${right - x(tick)}%` }}>
            <button
              type="button"
              tabIndex={-1}
              aria-label={`First ${task.name}`}
              aria-current={task.index === highlightedTask.value}
              title={`Tick ${grouped(tick)}: ${text}`}
              onClick={() => goToFirstPerformance(task)}
            >
              <span>{task.name}</span>
            </button>
          </div>
        );
      })}
    </div>
  );
}
