import { get } from "../api";
import { grouped } from "../format";
import { Problem } from "../ui/Problem";
import { useLoad } from "../ui/useLoad";
import type { Leaderboard } from "../wire";
import { buildBankLink } from "./links";
import { SpeciesTable } from "./SpeciesList";

export function Leaderboards({ habitat, edition }: { habitat: string; edition: number }) {
  const { value: board, problem } = useLoad(
    () => get<Leaderboard>("/api/v1/leaderboard", { habitat, limit: 30 }),
    [habitat, edition],
  );
  if (!board) return <Problem problem={problem} />;
  return (
    <div class="leaders">
      <section>
        <h2>Authors</h2>
        <table aria-label="Authors">
          <thead>
            <tr>
              <th>Author</th>
              <th class="number">Species</th>
              <th class="number">Descendants</th>
            </tr>
          </thead>
          <tbody>
            {board.authors.map(({ author, species, descendants }) => (
              <tr key={author}>
                <td>{author}</td>
                <td class="number">{grouped(species)}</td>
                <td class="number">{grouped(descendants)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </section>
      <section>
        <h2>Families</h2>
        <table aria-label="Families">
          <thead>
            <tr>
              <th>Founder</th>
              <th>Author</th>
              <th class="number">Descendants</th>
            </tr>
          </thead>
          <tbody>
            {board.families.map(({ family, descendants }) => (
              <tr key={family.id}>
                <td>
                  <a href={buildBankLink({ species: family.id })}>{family.name}</a>
                </td>
                <td class="dim">{family.author}</td>
                <td class="number">{grouped(descendants)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </section>
      <section>
        <h2>Species, by successes</h2>
        <SpeciesTable habitat={habitat} species={board.species} />
      </section>
    </div>
  );
}
