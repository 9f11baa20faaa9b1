import { SaveChart } from "../../charts/SaveChart";
import { grouped } from "../../format";
import type { PictureGrid } from "../../wire";
import { Section } from "../parts";

export function Pictures({ grid, runCount }: { grid: PictureGrid; runCount: number }) {
  const { column_setting, column_values, row_setting, rows } = grid;
  const shown = rows.flatMap(({ value, pictures }) =>
    pictures.flatMap((picture, index) =>
      picture ? [[value, column_values[index], picture.seed, picture.file]] : [],
    ),
  );
  const getRows = () => [[row_setting || "setting", column_setting, "seed", "picture_file"], ...shown];
  return (
    <Section
      title="Final pictures"
      hint={`${grouped(shown.length)} of the ${grouped(runCount)} runs, as they ended. The column picture_file of results.csv names each at full size.`}
    >
      <figure class="pictures" style={{ "--columns": column_values.length }}>
        <figcaption>
          {row_setting && `↓ ${row_setting}   `}→ {column_setting}
        </figcaption>
        <ol>
          <li>
            <span />
            {column_values.map((value) => (
              <span key={value} title={value}>
                {value}
              </span>
            ))}
          </li>
          {rows.map(({ value, pictures }) => (
            <li key={value}>
              <span title={value}>{value}</span>
              {pictures.map((picture, index) =>
                picture ? (
                  <img
                    key={column_values[index]}
                    src={`data:image/png;base64,${picture.png}`}
                    alt={`The run with seed ${picture.seed}`}
                    title={picture.file}
                  />
                ) : (
                  <span key={column_values[index]}>–</span>
                ),
              )}
            </li>
          ))}
        </ol>
        <SaveChart name="Final pictures" getRows={getRows} />
      </figure>
    </Section>
  );
}
