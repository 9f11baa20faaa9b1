import { grouped } from "../../format";
import { Facts, Swatch } from "../../ui/Facts";
import { TaskNames } from "../../ui/TaskNames";
import type { AnimalDetail, EntityDetail, Site } from "../../wire";
import { WorkshopLink } from "../../workshop/entrance";
import { playing, status } from "../connection";
import { act, SPEEDS, selectSpecies, setSpeed, speedIndex } from "../state";
import { Followed } from "./Followed";
import { Memory, Thread } from "./Workings";

const READABLE = SPEEDS.indexOf(10);
const LONGEST_NAP = 100_000;

export function AnimalPanel({
  subject,
  animal,
  site,
}: {
  subject: EntityDetail;
  animal: AnimalDetail;
  site: Site;
}) {
  const { parent } = animal;
  const parentFact =
    parent == null ? (
      "none"
    ) : animal.parent_alive ? (
      <button type="button" class="link" onClick={() => act({ do: "follow_animal", id: parent })}>
        {grouped(parent)}
      </button>
    ) : (
      `${grouped(parent)} †`
    );
  return (
    <>
      <Followed title={`Animal ${grouped(subject.id)}`} subject={subject}>
        <WorkshopLink to={{ episode: String(animal.episode) }} brief />
      </Followed>
      <p class="kin">
        <Swatch colour={animal.colour} />
        <button type="button" class="link" onClick={() => selectSpecies(animal.episode)}>
          {animal.species}
        </button>
        <span class="dim">
          {" "}
          at {subject.x}, {subject.y}, facing {animal.facing}
        </span>
      </p>
      {!subject.absence && <p class="activity">{animal.activity}</p>}
      <Facts
        facts={{
          Cputime: grouped(animal.cputime),
          Age: grouped(animal.age),
          Generation: grouped(animal.generation),
          Children: grouped(animal.children),
          Parent: parentFact,
          Genome: `${animal.genome_words} words`,
          "Food here": animal.food,
          "Missed meals": animal.food == null ? null : animal.missed_meals,
          Fertility: animal.fertility === 1 ? null : animal.fertility,
        }}
      />
      {animal.tasks && (
        <section aria-label="Tasks performed">
          <h3>Tasks performed</h3>
          <TaskNames names={animal.tasks} />
        </section>
      )}
      <section>
        <div class="spread memory-heading">
          <h3>Code, and unborn child</h3>
          {subject.absence ? (
            <small>as on tick {grouped(subject.observed_tick)}</small>
          ) : (
            <Pacing animal={animal} />
          )}
        </div>
        <Memory
          memory={animal.memory}
          genomeWords={animal.genome_words}
          threads={animal.threads}
          meanings={site.meanings}
          followed={!playing.value || speedIndex.value <= READABLE ? animal.threads[0] : undefined}
        />
      </section>
      {animal.threads.map((thread, index) => (
        <Thread key={thread.number} thread={thread} first={index === 0} />
      ))}
    </>
  );
}

/** At the usual speed the code runs too fast to read, and a sleeper shows nothing for a long time. */
function Pacing({ animal }: { animal: AnimalDetail }) {
  const sleep = Math.min(...animal.threads.map((thread) => thread.sleep));
  if (playing.value && speedIndex.value > READABLE) {
    return (
      <button type="button" class="link" onClick={() => setSpeed(READABLE)}>
        Slow down to watch
      </button>
    );
  }
  const skip = () => act({ do: "seek", tick: (status.peek()?.tick ?? 0) + sleep });
  if (sleep < 2 || sleep > LONGEST_NAP) return null;
  return (
    <button type="button" class="link" onClick={skip}>
      Skip its sleep
    </button>
  );
}
