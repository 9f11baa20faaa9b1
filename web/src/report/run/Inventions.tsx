import { useState } from "preact/hooks";
import { createXScale } from "../../charts/Axis";
import { Listing } from "../../charts/Listing";
import { Ribbon } from "../../charts/Ribbon";
import { buildSeriesRows, SaveChart } from "../../charts/SaveChart";
import { getSeriesColor } from "../../charts/TimeSeries";
import { compact, grouped } from "../../format";
import { Prose } from "../../ui/Prose";
import type { FirstPerformance, Performer, Season, SeasonsOverview } from "../../wire";
import { GeneDownload, Section, share } from "../parts";

/** A row lists up to this many mutations. The genome shows them all. */
const MAX_LISTED_EDITS = 4;

interface Row {
  first: FirstPerformance;
  shares: number[];
  when: string;
  outcome: string;
}

function joinClauses(...clauses: (string | false)[]): string {
  return clauses.filter(Boolean).join(", ");
}

export function Inventions({ season: { tasks, ticks } }: { season: Season }) {
  const rows = tasks.map(({ first, shares, common_since, lost_at }) => ({
    first,
    shares,
    when: `tick ${grouped(first.tick)}`,
    outcome: joinClauses(
      common_since != null && `common from ${compact(common_since)}`,
      lost_at != null && `lost by ${compact(lost_at)}`,
    ),
  }));
  return (
    <Section
      title="Inventions"
      hint="The first performer of each logic task, and how it differed from its parent species. A task is common once over 10% of the animals perform it."
    >
      <TaskTable rows={rows} positions={ticks} unit="ticks" />
    </Section>
  );
}

export function InventionsOverSeasons({ overview: { tasks, task_seasons } }: { overview: SeasonsOverview }) {
  const rows = tasks.map(
    ({ first, shares, inherited_count, invented_count, is_lost, last_common_season }) => ({
      first,
      shares,
      when: `season ${grouped(first.season)}, tick ${grouped(first.tick)}`,
      outcome: joinClauses(
        invented_count > 0 && `invented in ${grouped(invented_count)}`,
        inherited_count > 0 && `inherited in ${grouped(inherited_count)}`,
        is_lost && `lost after season ${last_common_season}`,
      ),
    }),
  );
  return (
    <Section
      title="Inventions of all seasons"
      hint="The season that first had each logic task, its share of the animals at the end of every season, and how many seasons invented or inherited it."
    >
      <TaskTable rows={rows} positions={task_seasons} unit="seasons" />
    </Section>
  );
}

/** `positions` are the ticks or the seasons of each row's shares. */
function TaskTable({ rows, positions, unit }: { rows: Row[]; positions: number[]; unit: string }) {
  const [start = 0, end = 0] = [positions[0], positions.at(-1)];
  const x = createXScale([start, end]);
  const toPoint = (fraction: number, index: number) => {
    const y = 100 - 100 * fraction;
    return { x: x(positions[index] ?? 0), y, upper: y, lower: 100 };
  };
  return (
    <figure class="task-table">
      <div class="scrolls inventions">
        <table>
          <thead>
            <tr>
              <th>Task</th>
              <th>First</th>
              <th class="screen-only">How</th>
              <th colSpan={2}>
                Performers, {unit} {compact(start)} to {compact(end)}
              </th>
            </tr>
          </thead>
          <tbody>
            {rows.map(({ first, shares, when, outcome }) => (
              <tr key={first.task}>
                <td>
                  <b>{first.task}</b>
                </td>
                <td class="name">{when}</td>
                <td class="screen-only">
                  {first.performer ? <Origin performer={first.performer} /> : <small>Not on record</small>}
                </td>
                <td class="performers">
                  <svg
                    viewBox="0 0 100 100"
                    preserveAspectRatio="none"
                    role="img"
                    aria-label={`Performers of ${first.task}`}
                  >
                    <Ribbon
                      points={shares.map(toPoint)}
                      color={getSeriesColor("", 0)}
                      fillOpacity={0.8}
                      hasLine={false}
                    />
                  </svg>
                  <small>{outcome}</small>
                </td>
                <td class="number">{share(shares.at(-1) ?? 0)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <SaveChart
        name={`Performers over ${unit}`}
        getRows={() =>
          buildSeriesRows(
            unit.slice(0, -1),
            positions,
            rows.map(({ first, shares }) => ({ name: first.task, values: shares })),
          )
        }
      />
    </figure>
  );
}

function Origin({
  performer: { name, is_founder, ancestor, steps, edits, code, source },
}: {
  performer: Performer;
}) {
  const [isOpen, setIsOpen] = useState(false);
  const unlistedCount = edits.length - MAX_LISTED_EDITS;
  return (
    <>
      {is_founder ? "Inherited from a founder" : <Prose text={edits.slice(0, MAX_LISTED_EDITS).join(", ")} />}
      {unlistedCount > 0 && ` and ${unlistedCount} more`}
      <details onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}>
        <summary>
          {name}
          {ancestor && `, from ${ancestor}`}
          {steps > 1 && ` in ${steps} steps`}
        </summary>
        {isOpen && (
          <div class="genome">
            <Listing lines={code} />
            <GeneDownload name={name} source={source} />
          </div>
        )}
      </details>
    </>
  );
}
