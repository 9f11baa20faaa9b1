import { convertToSvg } from "./toSvg";
import "./charts.css";

/** The header, and then the data. */
export type CsvRows = (string | number | null | undefined)[][];

/** Buttons that save the enclosing `figure`, or element with `data-chart`. */
export function SaveChart({ name, getRows }: { name: string; getRows: () => CsvRows }) {
  const saveSvg = ({ currentTarget }: { currentTarget: Element }) => {
    const figure = currentTarget.closest("figure, [data-chart]");
    if (figure) downloadText(name, "svg", "image/svg+xml", convertToSvg(figure, name));
  };
  const saveCsv = () => {
    const lines = getRows().map((row) => `${row.map(formatCsvField).join(",")}\n`);
    downloadText(name, "csv", "text/csv", lines.join(""));
  };
  return (
    <span class="save-chart">
      <button type="button" title="Save this chart as SVG" onClick={saveSvg}>
        SVG
      </button>
      <button type="button" title="Save this chart’s data as CSV" onClick={saveCsv}>
        CSV
      </button>
    </span>
  );
}

/** A row for each of `positions`, with a column for each of `series`. */
export function buildSeriesRows(
  positionName: string,
  positions: number[],
  series: { name: string; values: (number | null)[] }[],
): CsvRows {
  return [
    [positionName, ...series.map(({ name }) => name)],
    ...positions.map((position, index) => [position, ...series.map(({ values }) => values[index])]),
  ];
}

function formatCsvField(field: CsvRows[number][number]): string {
  let text = String(field ?? "");
  // An apostrophe keeps a spreadsheet from evaluating text, as in a sweep's tables.
  if (/^[=+\-@\t\r]/.test(text) && Number.isNaN(Number(text))) text = `'${text}`;
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function downloadText(name: string, extension: string, type: string, text: string): void {
  const stem = (name.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? ["chart"]).join("-").slice(0, 100);
  const href = URL.createObjectURL(new Blob([text], { type }));
  Object.assign(document.createElement("a"), { href, download: `${stem}.${extension}` }).click();
  URL.revokeObjectURL(href);
}
