import { X } from "lucide-preact";
import { FamilyTree } from "../../charts/FamilyTree";
import { Changes, Listing } from "../../charts/Listing";
import { grouped } from "../../format";
import { link } from "../../route";
import { Facts, Swatch } from "../../ui/Facts";
import { IconButton } from "../../ui/IconButton";
import type { Site } from "../../wire";
import { WorkshopLink } from "../../workshop/entrance";
import { about, overview, status } from "../connection";
import { act, selectSpecies, show } from "../state";
import { Ranking } from "./CensusPanel";

export function SpeciesPanel({ site }: { site: Site }) {
  const species = overview.value?.selected_species;
  if (!species) {
    return (
      <>
        <p class="dim">Choose a species to highlight it on the map and see where it came from.</p>
        <Ranking ranking={overview.value?.ranking ?? []} />
      </>
    );
  }
  const { animal_id: animalId } = species;
  return (
    <>
      <div class="spread">
        <h2>
          <Swatch colour={species.colour} />
          {species.name}
        </h2>
        <IconButton
          icon={X}
          label="Stop highlighting"
          shortcut="Esc"
          onClick={() => act({ do: "select_species", episode: null })}
        />
      </div>
      <Facts
        facts={{
          Alive: grouped(species.population),
          Peak: grouped(species.peak),
          Standing: species.standing,
          Appeared: grouped(species.start_tick),
          Ended: species.end_tick == null ? null : grouped(species.end_tick),
          Family: species.family,
        }}
      />
      <div class="row">
        {animalId != null && (
          <button
            type="button"
            onClick={() => {
              act({ do: "follow_animal", id: animalId });
              show("subject");
            }}
          >
            Follow one
          </button>
        )}
        <WorkshopLink to={{ episode: String(species.episode) }} />
        {species.is_reported && about.value?.bank === about.value?.reports_to && (
          <a
            class="button"
            href={link("genebank", { habitat: about.value?.habitat ?? "", species: species.id })}
          >
            Show in the genebank
          </a>
        )}
      </div>
      <section>
        <h3>Family tree</h3>
        <FamilyTree
          relatives={species.relatives}
          now={status.peek()?.tick ?? 0}
          chosen={species.episode}
          onChoose={selectSpecies}
        />
      </section>
      <section>
        <h3>Genome{species.parent && `, against its parent ${species.parent}`}</h3>
        <Changes lines={species.code} />
        <Listing lines={species.code} meanings={site.meanings} />
      </section>
    </>
  );
}
