import { capitalised, compact, grouped } from "../../format";
import { Facts } from "../../ui/Facts";
import type { Bracket, CellDetail, EntityDetail } from "../../wire";
import { Followed } from "./Followed";

export function CellPanel({ subject, cell }: { subject: EntityDetail; cell: CellDetail }) {
  return (
    <>
      <Followed title={subject.id ? `Cell ${grouped(subject.id)}` : "Cell"} subject={subject} />
      <Facts
        facts={{
          Square: `${subject.x}, ${subject.y}`,
          Countdown: cell.countdown || "0, mature",
          Hunger: `${cell.hunger} of ${cell.hunger_limit}`,
        }}
      />
      <section>
        <h3>Brackets</h3>
        <div class="brackets">
          {cell.brackets.map((bracket) => (
            <BracketFigure key={bracket.direction} bracket={bracket} cell={cell} />
          ))}
        </div>
      </section>
      <p class="dim">
        It steps towards the highest mean food, and draws lots in a tie. A square with a cell (●) or beyond
        the edge counts as 0. Food may still grow before it chooses.
      </p>
    </>
  );
}

function BracketFigure({ bracket, cell }: { bracket: Bracket; cell: CellDetail }) {
  return (
    <figure class={bracket.best ? "best" : undefined} aria-label={`Bracket ${bracket.direction}`}>
      <div>
        {cell.around.map(({ index, food, occupied }) => (
          <span
            key={index}
            class={index === 4 ? "self" : bracket.indices.includes(index) ? "counted" : undefined}
          >
            {occupied ? "●" : food == null ? "" : compact(food)}
          </span>
        ))}
      </div>
      <figcaption>
        {capitalised(bracket.direction)} <b>{bracket.mean.toFixed(1)}</b> {bracket.best && "highest"}
      </figcaption>
    </figure>
  );
}
