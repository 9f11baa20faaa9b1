interface Props {
  id?: string;
  disabled?: boolean;
  onChoose: (file: File) => Promise<void>;
}

/** Forgets the file afterwards, so that it can be mended and chosen again. */
export function FileInput({ onChoose, ...input }: Props) {
  return (
    <input
      {...input}
      type="file"
      onChange={async ({ currentTarget }) => {
        const file = currentTarget.files?.[0];
        if (file) await onChoose(file);
        currentTarget.value = "";
      }}
    />
  );
}
