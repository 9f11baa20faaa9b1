import { Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { get } from "../../api";
import { capitalised, dated, grouped } from "../../format";
import { IconButton } from "../../ui/IconButton";
import { Problem } from "../../ui/Problem";
import { useAttempt } from "../../ui/useAttempt";
import { useLoad } from "../../ui/useLoad";
import type { WorldSummary } from "../../wire";
import { send, status } from "../connection";

/** How many more series, or more seasons of a series, one click shows. */
const PAGE_SIZE = 20;

interface Actions {
  currentId: string;
  isBusy: boolean;
  openWorld: (id: string) => void;
  deleteWorlds: (ids: string[]) => void;
}

/** Every saved world, newest first. The seasons of one series share an entry. */
export function SavedWorlds({ currentId, onOpened }: { currentId: string; onOpened: () => void }) {
  const [query, setQuery] = useState("");
  const [seriesLimit, setSeriesLimit] = useState(PAGE_SIZE);
  const [deletionCount, setDeletionCount] = useState(0);
  const worlds = useLoad(() => get<WorldSummary[]>("/api/lab/worlds"), [deletionCount, currentId]);
  const opening = useAttempt(onOpened);
  const deleting = useAttempt(() => setDeletionCount(deletionCount + 1));
  const actions: Actions = {
    currentId,
    isBusy: opening.busy || deleting.busy,
    openWorld: (id) => opening.attempt(send({ do: "open_world", id })),
    deleteWorlds: (ids) => deleting.attempt(send({ do: "delete_worlds", ids })),
  };
  const matches = (worlds.value ?? []).filter((world) => matchesQuery(world, query));
  const series = [...Map.groupBy(matches, (world) => world.series_id)];
  return (
    <section class="saved-worlds" aria-label="Saved worlds">
      <h3>Saved worlds{worlds.value && ` (${grouped(worlds.value.length)})`}</h3>
      <input
        type="search"
        aria-label="Search saved worlds"
        placeholder="Search by name, seed, “season 12” or ending"
        value={query}
        onInput={({ currentTarget }) => setQuery(currentTarget.value)}
      />
      <Problem problem={opening.problem ?? deleting.problem ?? worlds.problem} />
      {worlds.value && matches.length === 0 && <p class="dim">No saved world matches.</p>}
      <ul>
        {series.slice(0, seriesLimit).map(([id, seasons]) => (
          <Series key={`${id} ${query}`} seasons={seasons} isExpanded={query !== ""} actions={actions} />
        ))}
      </ul>
      {series.length > seriesLimit && (
        <button type="button" onClick={() => setSeriesLimit(seriesLimit + PAGE_SIZE)}>
          Show older worlds
        </button>
      )}
    </section>
  );
}

function matchesQuery({ title, season, seed, ending }: WorldSummary, query: string): boolean {
  const seasonPattern = /season\s+(\d+)/i;
  const requestedSeason = query.match(seasonPattern)?.[1];
  if (requestedSeason && Number(requestedSeason) !== season) return false;
  const text = `${title} season seed ${seed ?? ""} ${ending ?? ""}`.toLowerCase();
  const terms = query.replace(seasonPattern, "").toLowerCase().split(/\s+/);
  return terms.every((term) => text.includes(term));
}

function Series(props: { seasons: WorldSummary[]; isExpanded: boolean; actions: Actions }) {
  const { seasons, isExpanded, actions } = props;
  const [limit, setLimit] = useState(isExpanded ? PAGE_SIZE : 1);
  const [isConfirming, setConfirming] = useState(false);
  const hiddenCount = seasons.length - limit;
  const deletableIds = seasons.map(({ id }) => id).filter((id) => id !== actions.currentId);
  return (
    <li>
      {seasons.slice(0, limit).map((world) => (
        <WorldRow key={world.id} world={world} actions={actions} />
      ))}
      {seasons.length > 1 && (
        <div class="row">
          {hiddenCount > 0 && (
            <button type="button" class="link" onClick={() => setLimit(limit + PAGE_SIZE)}>
              Show more seasons ({grouped(hiddenCount)})
            </button>
          )}
          {isConfirming ? (
            <Confirmation
              label={`Delete ${grouped(deletableIds.length)} for good`}
              onConfirm={() => actions.deleteWorlds(deletableIds)}
              onClose={() => setConfirming(false)}
            />
          ) : (
            <button type="button" class="link" onClick={() => setConfirming(true)}>
              Delete these seasons…
            </button>
          )}
        </div>
      )}
    </li>
  );
}

function WorldRow({ world, actions }: { world: WorldSummary; actions: Actions }) {
  const [isConfirming, setConfirming] = useState(false);
  const { id, title, season, seed, branch_count: branchCount, ending } = world;
  const isCurrent = id === actions.currentId;
  const { tick, population } = (isCurrent && status.value) || world;
  const name = season > 1 || ending ? `${title}, season ${season}` : title;
  return (
    <div class="saved-world">
      <button
        type="button"
        aria-current={isCurrent}
        title={seed ? `Seed ${seed}` : undefined}
        disabled={actions.isBusy || isCurrent}
        onClick={() => actions.openWorld(id)}
      >
        <span class="spread">
          <span>
            <b>{name}</b> · tick {grouped(tick)}, {grouped(population)} alive
            {branchCount > 1 && `, ${branchCount} branches`}
          </span>
          <small>{isCurrent ? "open now" : dated(world.saved_at * 1000)}</small>
        </span>
        {ending && <small>{capitalised(ending)}.</small>}
      </button>
      {isConfirming ? (
        <Confirmation
          label="Delete for good"
          onConfirm={() => actions.deleteWorlds([id])}
          onClose={() => setConfirming(false)}
        />
      ) : (
        <IconButton
          icon={Trash2}
          label={`Delete ${name}`}
          disabled={actions.isBusy || isCurrent}
          onClick={() => setConfirming(true)}
        />
      )}
    </div>
  );
}

/** Ignores the second click of a double click, which may land on the button that has just appeared. */
function Confirmation(props: { label: string; onConfirm: () => void; onClose: () => void }) {
  const confirm = ({ detail: clickCount }: MouseEvent) => {
    if (clickCount > 1) return;
    props.onConfirm();
    props.onClose();
  };
  return (
    <>
      <button type="button" onClick={confirm}>
        {props.label}
      </button>
      <button type="button" onClick={props.onClose}>
        Cancel
      </button>
    </>
  );
}
