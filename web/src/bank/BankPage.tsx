import { useEffect, useState } from "preact/hooks";
import { get, workerLab } from "../api";
import { grouped } from "../format";
import { about } from "../lab/connection";
import { route } from "../route";
import { Problem } from "../ui/Problem";
import { Tabs } from "../ui/Tabs";
import { useLoad } from "../ui/useLoad";
import type { Habitat, Site } from "../wire";
import { Join } from "./Join";
import { Leaderboards } from "./Leaderboards";
import { buildUpdatedLink } from "./links";
import { SpeciesList } from "./SpeciesList";
import { SpeciesRecord } from "./SpeciesRecord";
import { Transfer } from "./Transfer";
import "./bank.css";

/** Needs no world. Where there is one, species can also be named and released, and a shared bank joined. */
export function BankPage({ site }: { site: Site }) {
  if (!site.has_world) return <Browser site={site} />;
  const world = about.value;
  if (!world) return null;
  if (world.bank) return <Browser key={world.bank} site={site} home={world.habitat} bank={world.bank} />;
  return (
    <main class="empty">
      This lab was started with <code>--bank none</code>, so it has no genebank.
    </main>
  );
}

function Browser({ site, home, bank }: { site: Site; home?: string | null; bank?: string }) {
  const [edition, setEdition] = useState(0);
  const [joining, setJoining] = useState(false);
  const [isTransferring, setTransferring] = useState(false);
  const endTransfer = () => {
    setTransferring(false);
    setEdition(edition + 1);
  };
  const habitats = useLoad(() => get<Habitat[]>("/api/v1/habitats"), [edition]);
  const { parameters } = route.value;
  const tab = parameters.get("view") === "leaders" ? "leaders" : "species";
  const urlHabitat = parameters.get("habitat");
  const defaultHabitat = habitats.value?.find(({ name }) => name === home) ?? habitats.value?.[0];
  const habitat = urlHabitat || defaultHabitat?.name;
  useEffect(() => {
    if (habitat && !urlHabitat) location.replace(buildUpdatedLink({ habitat }));
  }, [habitat, urlHabitat]);
  // A URL can name a habitat that this genebank lacks.
  const options = [...(habitats.value ?? [])];
  if (habitats.value && habitat && !options.some(({ name }) => name === habitat))
    options.push({ name: habitat, species: 0 });
  const chosen = parameters.get("species");
  return (
    <main class="bank">
      <div class="catalogue stack">
        <div class="spread">
          <div>
            <h2>Genebank</h2>
            <small>{bank ?? "Species that outlive their worlds, with their records"}</small>
          </div>
          <div class="row">
            <select
              aria-label="Habitat"
              value={habitat}
              onChange={({ currentTarget }) =>
                location.assign(buildUpdatedLink({ habitat: currentTarget.value }))
              }
            >
              {options.map(({ name, species }) => (
                <option key={name} value={name}>
                  {name} ({grouped(species)})
                </option>
              ))}
            </select>
            <button type="button" onClick={() => setEdition(edition + 1)}>
              Refresh
            </button>
            {site.has_world && (
              <button type="button" onClick={() => setTransferring(true)}>
                Export and import
              </button>
            )}
            {site.has_world && !workerLab && (
              <button type="button" onClick={() => setJoining(true)}>
                Join a shared bank
              </button>
            )}
          </div>
        </div>
        <Problem problem={habitats.problem} />
        <Tabs
          label="Views"
          titles={{ species: "Species", leaders: "Leaderboards" }}
          chosen={tab}
          onChoose={(view) => location.assign(buildUpdatedLink({ view }))}
        />
        {habitats.value?.length === 0 && <p class="empty">No species yet. Animal worlds save theirs here.</p>}
        {habitat && tab === "species" && (
          <SpeciesList key={habitat} habitat={habitat} edition={edition} chosen={chosen} />
        )}
        {habitat && tab === "leaders" && <Leaderboards key={habitat} habitat={habitat} edition={edition} />}
      </div>
      <aside class="record stack" aria-label="Record">
        {habitat && chosen ? (
          <SpeciesRecord
            key={chosen}
            site={site}
            habitat={habitat}
            name={chosen}
            against={parameters.get("against")}
            edition={edition}
            onChange={() => setEdition(edition + 1)}
          />
        ) : (
          <p class="empty">Choose a species to see its record, its ancestry and its genome.</p>
        )}
      </aside>
      {isTransferring && <Transfer onClose={endTransfer} />}
      {joining && <Join onClose={() => setJoining(false)} />}
    </main>
  );
}
