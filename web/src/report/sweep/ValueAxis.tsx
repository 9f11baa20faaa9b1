const MAX_LABELS = 7;
/** About as many characters fit along a chart. */
const MAX_CHARACTERS = 40;

/** Labels for some of `values`, each of which has an equal part of the width. */
export function ValueAxis({ values }: { values: string[] }) {
  const maxLength = Math.max(...values.map((value) => value.length));
  const labelCount = Math.max(MAX_LABELS, Math.floor(MAX_CHARACTERS / (maxLength + 1)));
  const step = Math.ceil(values.length / labelCount);
  return (
    <div class="axis values">
      {values.map(
        (value, index) =>
          index % step === 0 && (
            <span
              key={value}
              style={{
                left: `${((index + 0.5) / values.length) * 100}%`,
                maxWidth: `${(step / values.length) * 100}%`,
              }}
              title={value}
            >
              {value}
            </span>
          ),
      )}
    </div>
  );
}
