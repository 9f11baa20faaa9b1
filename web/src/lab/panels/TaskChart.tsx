import { createYScale } from "../../charts/Axis";
import { Ribbon } from "../../charts/Ribbon";
import { buildSeriesRows, SaveChart } from "../../charts/SaveChart";
import { useCursor } from "../../charts/useCursor";
import { compact, grouped } from "../../format";
import type { TaskTimeline } from "../../wire";
import { goToFirstPerformance, highlightedTask } from "../state";

/** More tasks than this are laid out in columns. */
const MAX_ROW_COUNT = 12;

interface Props {
  ticks: number[];
  tasks: TaskTimeline[];
  /** The tick whose values are shown while the pointer is elsewhere. */
  cursor?: number;
}

/** One small plot for each task, all on the same scales, since dozens of lines in one plot are unreadable. */
export function TaskChart({ ticks, tasks, cursor }: Props) {
  const { to, x, hoveredTick, shownTick, shownIndex, pointerHandlers } = useCursor(ticks, cursor);
  const { y, max } = createYScale(tasks.map(({ performers }) => Math.max(...performers)));
  const highlighted = tasks.find(({ index }) => index === highlightedTask.value);
  const toPoints = ({ performers }: TaskTimeline) =>
    ticks.map((tick, index) => {
      const top = y(performers[index] ?? 0);
      return { x: x(tick), y: top, lower: 100, upper: top };
    });

  return (
    <figure class="series tasks" aria-label="Tasks">
      <figcaption>
        <h3>Tasks</h3>
        <span>
          {hoveredTick !== undefined
            ? `tick ${compact(hoveredTick)}`
            : tasks.length > 0 && `performers, 0 to ${compact(max)}`}
        </span>
      </figcaption>
      <ul class={tasks.length > MAX_ROW_COUNT ? "dense" : undefined}>
        {tasks.map((task) => (
          <li key={task.index}>
            <button
              type="button"
              aria-label={task.name}
              aria-pressed={task === highlighted}
              onClick={() => {
                highlightedTask.value = task === highlighted ? null : task.index;
              }}
            >
              <span>{task.name}</span>
              <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true" {...pointerHandlers}>
                <Ribbon points={toPoints(task)} color="currentcolor" fillOpacity={0.85} hasLine={false} />
                {shownTick < to && (
                  <line class="screen-only" x1={x(shownTick)} x2={x(shownTick)} y1="0" y2="100" />
                )}
              </svg>
              <b>{compact(task.performers[shownIndex] ?? 0)}</b>
            </button>
          </li>
        ))}
      </ul>
      <div class="export-only">
        <small>
          ticks {compact(ticks[0] ?? 0)} to {compact(to)}
        </small>
      </div>
      <small class="screen-only">
        {highlighted ? (
          <>
            {highlighted.first_performance.text}, on{" "}
            <button type="button" class="link" onClick={() => goToFirstPerformance(highlighted)}>
              tick {grouped(highlighted.first_performance.tick)}
            </button>
            .
          </>
        ) : tasks.length > 0 ? (
          "Click a task to find its performers on the map."
        ) : (
          "No animal has performed a logic task yet."
        )}
      </small>
      <SaveChart
        name="Tasks"
        getRows={() =>
          buildSeriesRows(
            "tick",
            ticks,
            tasks.map(({ name, performers }) => ({ name, values: performers })),
          )
        }
      />
    </figure>
  );
}
