import { get } from "../api";
import { Changes, Listing } from "../charts/Listing";
import { grouped } from "../format";
import { DownloadLink } from "../ui/DownloadLink";
import { Facts } from "../ui/Facts";
import { Problem } from "../ui/Problem";
import { TaskNames } from "../ui/TaskNames";
import { useLoad } from "../ui/useLoad";
import type { Comparison, Site, Species } from "../wire";
import { WorkshopLink } from "../workshop/entrance";
import { LabelForm, ReleaseForm } from "./forms";
import { buildBankLink } from "./links";
import { CompareLink, knownAs, SpeciesLink } from "./SpeciesList";
import { useTasks } from "./useTasks";

const ANCESTORS_SHOWN = 200;

interface Props {
  site: Site;
  habitat: string;
  name: string;
  /** The species to compare it with, instead of its parent. */
  against: string | null;
  edition: number;
  onChange: () => void;
}

export function SpeciesRecord({ site, habitat, name, against, edition, onChange }: Props) {
  const { value, problem } = useLoad(async () => {
    const species = await get<Species>("/api/v1/find", { habitat, name });
    const [lineage, comparison] = await Promise.all([
      get<Species[]>("/api/v1/lineage", { habitat, id: species.id, limit: ANCESTORS_SHOWN + 1 }),
      get<Comparison>("/api/lab/compare", { species: species.id, against: against ?? species.parent }),
    ]);
    return { species, ancestors: lineage.slice(1), comparison };
  }, [habitat, against, edition]);
  if (!value) return <Problem problem={problem} />;

  const { species, ancestors, comparison } = value;
  return (
    <>
      <div>
        <h2>{knownAs(species)}</h2>
        <small>
          {species.nickname && `${species.name} · `}
          <code>{species.id}</code>
        </small>
      </div>
      <div class="row">
        {site.has_world && <WorkshopLink to={{ species: species.id }} />}
        <DownloadLink path="/api/lab/gene" parameters={{ species: species.id }} label="Download" />
      </div>
      <Facts
        facts={{
          Successes: grouped(species.successes),
          Extinctions: grouped(species.extinctions),
          Words: species.genome.length,
          Family: <a href={buildBankLink({ species: species.family.id })}>{species.family.name}</a>,
          Author: species.author,
        }}
      />
      <Tasks habitat={habitat} species={species} />
      {site.has_world && <ReleaseForm species={species} />}
      {site.has_world && <LabelForm species={species} onSaved={onChange} />}
      {ancestors.length > 0 && (
        <section>
          <h3>Ancestry, nearest first</h3>
          <ol class="ancestry" aria-label="Ancestry">
            {ancestors.map((ancestor) => (
              <li key={ancestor.id}>
                <SpeciesLink species={ancestor} />
                <small>
                  {ancestor.genome.length} words · +{ancestor.successes} −{ancestor.extinctions}
                </small>
                <CompareLink chosen={species.id} other={ancestor} />
              </li>
            ))}
            {ancestors.at(-1)?.parent && <li class="dim">Choose the last to go further back.</li>}
          </ol>
        </section>
      )}
      <section>
        <h3>Genome{comparison.against && `, against ${comparison.against}`}</h3>
        <Changes lines={comparison.code} />
        <Listing lines={comparison.code} meanings={site.meanings} />
      </section>
    </>
  );
}

function Tasks({ habitat, species }: { habitat: string; species: Species }) {
  const { value, problem } = useTasks(habitat, [species]);
  const names = value?.[species.id];
  if (!names) return <Problem problem={problem} />;
  return (
    <section aria-label="Tasks performed">
      <h3>Tasks performed when raised alone</h3>
      <TaskNames names={names} />
    </section>
  );
}
