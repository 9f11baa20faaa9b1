import { grouped } from "../../format";
import { Swatch } from "../../ui/Facts";
import { Prose } from "../../ui/Prose";
import type { ReportedSpecies, Season } from "../../wire";
import { Bar, share } from "../parts";

const EDITS = 4;

export function Leaders({ season, onChoose }: { season: Season; onChoose: (episode: number) => void }) {
  if (season.leaders.length === 0) return <p class="dim">The records name no leader.</p>;
  const isComplete = season.leaders.every((leader) => leader.share_of_time != null);
  return (
    <table class="leaders">
      <thead>
        <tr>
          <th>Species</th>
          <th>{isComplete ? "First led at tick" : "Led at tick"}</th>
          {isComplete && <th>Time in the lead</th>}
          <th class="number">Top share</th>
          <th>Mutations</th>
        </tr>
      </thead>
      <tbody>
        {season.leaders.map((leader, rank) => {
          const portrait = season.portraits.find(({ episode }) => episode === leader.episode);
          return (
            <tr key={`${leader.tick} ${leader.name}`}>
              <td class="name">
                <span class="pin">{rank + 1}</span>
                <Swatch colour={leader.colour} />
                {portrait ? (
                  <button type="button" class="link" onClick={() => onChoose(portrait.episode)}>
                    {leader.name}
                  </button>
                ) : (
                  leader.name
                )}
              </td>
              <td>
                <b>{grouped(leader.tick)}</b> {leader.displaced && <small>after {leader.displaced}</small>}
              </td>
              {leader.share_of_time != null && (
                <td class="name">
                  <Bar part={leader.share_of_time} colour={leader.colour} />{" "}
                  <b>{share(leader.share_of_time)}</b>
                </td>
              )}
              <td class="number">{leader.greatest_share == null ? "–" : share(leader.greatest_share)}</td>
              <td>{portrait ? <Edits portrait={portrait} /> : <small>Not in the phylogeny</small>}</td>
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}

function Edits({ portrait: { since, descent, depth } }: { portrait: ReportedSpecies }) {
  if (!since)
    return <small>{depth === 0 ? "None: it is a founder" : "Its ancestors are not on record"}</small>;
  const edits = descent.flatMap((step) => step.edits);
  return (
    <>
      <small>
        {depth === 0 ? "In earlier seasons, since" : "Since"} {since}
        {edits.length > EDITS && `, ${edits.length - EDITS} earlier and then`}:
      </small>{" "}
      <Prose text={edits.slice(-EDITS).join(", ")} />
    </>
  );
}
