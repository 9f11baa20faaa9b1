import { useRef, useState } from "preact/hooks";
import { FamilyTree } from "../../charts/FamilyTree";
import { getSeriesColor, TimeSeries } from "../../charts/TimeSeries";
import { grouped } from "../../format";
import { Facts } from "../../ui/Facts";
import { Prose } from "../../ui/Prose";
import type { Season } from "../../wire";
import { Fractions, Section, Story } from "../parts";
import { Inventions } from "./Inventions";
import { Leaders } from "./Leaders";
import { ModesView } from "./ModesView";
import { SpeciesView } from "./SpeciesView";
import { Succession } from "./Succession";

export function SeasonView({ season, hasSpecies }: { season: Season; hasSpecies: boolean }) {
  const { tree, last_leader, ticks } = season;
  const [chosen, setChosen] = useState<number>();
  const kin = useRef<HTMLDivElement>(null);
  const relative = tree.find(({ episode }) => episode === (chosen ?? last_leader)) ?? tree[0];
  const portrait = season.portraits.find(({ episode }) => episode === relative?.episode);
  const study = (episode: number) => {
    setChosen(episode);
    kin.current?.scrollIntoView({ behavior: "smooth", block: "center" });
  };
  return (
    <>
      <Opening season={season} />
      {season.tasks.length > 0 && <Inventions season={season} />}
      {hasSpecies ? (
        <Section
          title="Who took over"
          hint={`The strip names the most numerous species, at samples up to ${grouped(season.max_sample_interval)} ticks apart. Below it, each species’ band opens inside its ancestor’s. Rare species count with an ancestor, or else are grey.`}
        >
          <Succession season={season} onChoose={study} />
          {season.strays > 0 && (
            <p class="dim">
              The phylogeny has no row for {grouped(season.strays)} of the larger species, because they are
              newer than the last snapshot or were deleted. They open inside the grey band.
            </p>
          )}
          <Leaders season={season} onChoose={study} />
        </Section>
      ) : (
        <Section
          title="Young and mature"
          hint="The width is the number of cells: orange for the young, cream for the mature."
        >
          <Succession season={season} />
        </Section>
      )}
      {relative && portrait && (
        <Section
          title="Family tree"
          hint="The leaders and the most numerous species. Choose one to see what changed in it."
        >
          <div class="kin" ref={kin}>
            <FamilyTree
              relatives={tree}
              now={ticks.at(-1) ?? 0}
              chosen={relative.episode}
              onChoose={setChosen}
            />
            <SpeciesView relative={relative} portrait={portrait} />
          </div>
        </Section>
      )}
      {season.modes && <ModesView modes={season.modes} />}
      <Section title="Census">
        <div class="charts">
          {season.charts.map((chart) => (
            <TimeSeries key={chart.title} ticks={ticks} chart={chart} hasAxis />
          ))}
          <Fractions title="All deaths" fractions={season.deaths} getColor={getSeriesColor} />
        </div>
      </Section>
    </>
  );
}

function Opening({ season }: { season: Season }) {
  const { setback, picture } = season;
  return (
    <div class="opening">
      <div class="stack">
        <Story sentences={season.story} />
        {setback && (
          <p class="notice">
            <b>{setback.explanation}</b> <Prose text={setback.advice ?? ""} />
          </p>
        )}
        {season.caveats.length > 0 && <p class="notice">{season.caveats.join(" ")}</p>}
        <Facts
          class="figures"
          facts={{
            Tick: grouped(season.ticks.at(-1) ?? 0),
            Alive: grouped(season.population),
            Species: season.species == null ? null : grouped(season.species),
            Generation: season.generation == null ? null : grouped(season.generation),
            Births: grouped(season.births),
          }}
        />
      </div>
      {picture && (
        <figure>
          <img src={`data:image/png;base64,${picture.png}`} alt="The whole world" />
          <figcaption class="dim">The world at tick {grouped(picture.tick)}</figcaption>
        </figure>
      )}
    </div>
  );
}
