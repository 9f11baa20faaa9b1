import type { LucideIcon } from "lucide-preact";

interface Props {
  icon: LucideIcon;
  label: string;
  onClick: () => void;
  shortcut?: string;
  pressed?: boolean;
  disabled?: boolean;
  /** Shows the label, or this shorter text, where there is room. */
  worded?: boolean | string;
  class?: string;
}

export function IconButton({ icon: Icon, label, shortcut, pressed, worded, ...button }: Props) {
  return (
    <button
      {...button}
      type="button"
      class={`icon ${button.class ?? ""}`}
      aria-label={label}
      aria-pressed={pressed}
      title={shortcut ? `${label} (${shortcut})` : label}
    >
      <Icon aria-hidden="true" />
      {worded && <span>{worded === true ? label : worded}</span>}
    </button>
  );
}
