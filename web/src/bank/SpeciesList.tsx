import { ChevronLeft, ChevronRight, GitCompare } from "lucide-preact";
import { useState } from "preact/hooks";
import { get } from "../api";
import { grouped } from "../format";
import { IconButton } from "../ui/IconButton";
import { Problem } from "../ui/Problem";
import { useLoad } from "../ui/useLoad";
import type { Page, Species } from "../wire";
import { Barcode } from "./Barcode";
import { buildBankLink } from "./links";
import { useTasks } from "./useTasks";

const SORTS = {
  successes: "Most successes",
  extinctions: "Fewest extinctions",
  newest: "Newest",
  oldest: "Oldest",
  name: "Name",
};
const PAGE_SIZE = 20;

interface Props {
  habitat: string;
  /** Rises when the bank should be read again. */
  edition: number;
  chosen: string | null;
}

export function SpeciesList({ habitat, edition, chosen }: Props) {
  // `trail` holds the cursor of every page up to this one.
  const [query, setQuery] = useState({ search: "", sort: "successes", trail: [] as string[] });
  const { search, sort, trail } = query;
  const { value: page, problem } = useLoad(
    () =>
      get<Page>("/api/v1/species", {
        habitat,
        search: search.trim() || null,
        sort,
        after: trail.at(-1),
        limit: PAGE_SIZE,
      }),
    [query, edition],
  );
  const next = page?.next;
  return (
    <>
      <div class="row">
        <input
          type="search"
          aria-label="Search"
          placeholder="Name, author or tag"
          value={search}
          onInput={({ currentTarget }) => setQuery({ search: currentTarget.value, sort, trail: [] })}
        />
        <select
          aria-label="Sort by"
          value={sort}
          onChange={({ currentTarget }) => setQuery({ search, sort: currentTarget.value, trail: [] })}
        >
          {Object.entries(SORTS).map(([value, title]) => (
            <option key={value} value={value}>
              {title}
            </option>
          ))}
        </select>
        <span class="dim pages">
          Page {trail.length + 1} · {grouped(page?.total ?? 0)} species in all
        </span>
        <IconButton
          icon={ChevronLeft}
          label="Previous page"
          disabled={trail.length === 0}
          onClick={() => setQuery({ ...query, trail: trail.slice(0, -1) })}
        />
        <IconButton
          icon={ChevronRight}
          label="Next page"
          disabled={!next || next === trail.at(-1)}
          onClick={() => next && setQuery({ ...query, trail: [...trail, next] })}
        />
      </div>
      <Problem problem={problem} />
      {page && <SpeciesTable habitat={habitat} species={page.species} chosen={chosen} />}
      {page?.species.length === 0 && <p class="empty">No species matches.</p>}
    </>
  );
}

interface TableProps {
  habitat: string;
  species: Species[];
  chosen?: string | null;
}

export function SpeciesTable({ habitat, species, chosen }: TableProps) {
  const tasks = useTasks(habitat, species).value;
  return (
    <table aria-label="Species">
      <thead>
        <tr>
          <th>Species</th>
          <th>Family</th>
          <th class="genome">Genome</th>
          {tasks && <th class="number">Tasks</th>}
          <th class="number">Words</th>
          <th class="number">Successes</th>
          <th class="number">Extinctions</th>
          <th class="compare" aria-label="Compare" />
        </tr>
      </thead>
      <tbody>
        {species.map((one) => (
          <tr key={one.id} aria-current={one.id === chosen}>
            <td class="chooses">
              <SpeciesLink species={one} />
              {one.tags.map((tag) => (
                <span key={tag} class="tag">
                  {tag}
                </span>
              ))}
            </td>
            <td class="dim">{one.family.name}</td>
            <td class="genome">
              <Barcode words={one.genome} />
            </td>
            {tasks && <td class="number">{tasks[one.id]?.length}</td>}
            <td class="number">{one.genome.length}</td>
            <td class="number">{grouped(one.successes)}</td>
            <td class="number">{grouped(one.extinctions)}</td>
            <td class="compare">
              {chosen && chosen !== one.id && <CompareLink chosen={chosen} other={one} />}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export const knownAs = (species: Species) => species.nickname ?? species.name;

export function SpeciesLink({ species }: { species: Species }) {
  return <a href={buildBankLink({ species: species.id })}>{knownAs(species)}</a>;
}

export function CompareLink({ chosen, other }: { chosen: string; other: Species }) {
  const label = `Compare with ${knownAs(other)}`;
  return (
    <a href={buildBankLink({ species: chosen, against: other.id })} title={label} aria-label={label}>
      <GitCompare size="1.1em" aria-hidden="true" />
    </a>
  );
}
