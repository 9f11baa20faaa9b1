import { Listing } from "../../charts/Listing";
import { grouped } from "../../format";
import { Facts, Swatch } from "../../ui/Facts";
import { Prose } from "../../ui/Prose";
import type { Relative, ReportedSpecies } from "../../wire";
import { GeneDownload } from "../parts";

export function SpeciesView({ relative, portrait }: { relative: Relative; portrait: ReportedSpecies }) {
  const { since, descent } = portrait;
  return (
    <article class="portrait">
      <div class="stack">
        <h2>
          <Swatch colour={relative.colour} />
          {relative.name}
        </h2>
        <Facts
          facts={{
            Appeared: grouped(relative.began),
            Ended: relative.ended == null ? "alive" : grouped(relative.ended),
            Peak: grouped(relative.peak),
            "Ever lived": grouped(portrait.animals),
            Family: portrait.family,
            Steps: grouped(portrait.depth),
          }}
        />
        {since && (
          <section>
            <h3>Mutations since {since}</h3>
            <ol class="descent">
              {descent.map(({ name, season, tick, peak, steps, edits }) => (
                <li key={`${tick}${name}`}>
                  <Prose text={edits.join(", ") || "the same genome"} />
                  <small>
                    {name}, {season && `season ${season}, `}tick {grouped(tick)}, peak {grouped(peak)}
                    {steps > 1 && `, in ${steps} steps`}
                  </small>
                </li>
              ))}
            </ol>
          </section>
        )}
        <p>
          <GeneDownload name={relative.name} source={portrait.source} />
        </p>
      </div>
      <div class="genome">
        <h3>Genome</h3>
        <Listing lines={portrait.code} />
      </div>
    </article>
  );
}
