interface Props<Key extends string> {
  label: string;
  titles: Partial<Record<Key, string>>;
  chosen: Key;
  onChoose: (key: Key) => void;
}

export function Tabs<Key extends string>({ label, titles, chosen, onChoose }: Props<Key>) {
  return (
    <div class="tabs" role="tablist" aria-label={label}>
      {(Object.keys(titles) as Key[]).map((key) => (
        <button
          key={key}
          type="button"
          role="tab"
          aria-selected={key === chosen}
          onClick={() => onChoose(key)}
        >
          {titles[key]}
        </button>
      ))}
    </div>
  );
}
