import { about, status } from "./connection";
import { camera } from "./stage/camera";
import {
  act,
  chooseTool,
  colouring,
  dialog,
  fit,
  highlightedTask,
  open,
  panelOpen,
  setSpeed,
  speedIndex,
  togglePlay,
} from "./state";

/** The help lists them in this order. An action is told which of its keys was pressed. */
export const SHORTCUTS: { keys: string[]; meaning: string; action: (which: number) => void }[] = [
  { keys: ["Space"], meaning: "Play or pause", action: togglePlay },
  {
    keys: [",", "."],
    meaning: "One tick back, forward",
    action: (on) => act({ do: "step", ticks: on ? 1 : -1 }),
  },
  { keys: ["[", "]"], meaning: "Slower, faster", action: (up) => setSpeed(speedIndex.value + (up ? 1 : -1)) },
  {
    keys: ["Home", "End"],
    meaning: "Go to the first tick, the latest",
    action: (end) => act({ do: "seek", tick: end ? (status.value?.head ?? 0) : 0 }),
  },
  { keys: ["-", "+"], meaning: "Zoom out, in", action: (closer) => camera.zoom(closer ? 1.6 : 1 / 1.6) },
  { keys: ["0"], meaning: "Fit the world", action: fit },
  {
    keys: ["I", "P", "R", "F"],
    meaning: "Inspect, place, remove, paint food",
    action: (which) => chooseTool((["inspect", "place", "remove", "food"] as const)[which] ?? "inspect"),
  },
  {
    keys: ["D", "G"],
    meaning: "Draw walls, paint the ground's fertility",
    action: (isFertility) => chooseTool(isFertility ? "fertility" : "walls"),
  },
  { keys: ["C"], meaning: "Next colouring", action: nextColouring },
  {
    keys: ["B"],
    meaning: "Show or hide the side panel",
    action: () => {
      panelOpen.value = !panelOpen.value;
    },
  },
  {
    keys: ["W", "S", "O", "?"],
    meaning: "Worlds, settings, save and open, help",
    action: (which) => open((["gallery", "settings", "files", "help"] as const)[which] ?? null),
  },
  { keys: ["Escape"], meaning: "Stop following and highlighting", action: clearSelection },
];

const ALIASES: Record<string, string> = { " ": "Space", "=": "+" };

export function onShortcut(event: KeyboardEvent): void {
  const key = ALIASES[event.key] ?? (event.key.length === 1 ? event.key.toUpperCase() : event.key);
  const target = event.target as HTMLElement;
  const typing = target.matches("input:not([type=range]), select, textarea, [contenteditable]");
  const nativeKey = key === "Space" ? "button" : key === "Home" || key === "End" ? "input" : null;
  if (typing || (nativeKey && target.matches(nativeKey))) return;
  if (dialog.value || event.ctrlKey || event.metaKey || event.altKey) return;
  const shortcut = SHORTCUTS.find(({ keys }) => keys.includes(key));
  if (!shortcut) return;
  event.preventDefault();
  shortcut.action(shortcut.keys.indexOf(key));
}

function nextColouring(): void {
  const choices = about.value?.colourings ?? [];
  colouring.value = choices[(choices.indexOf(colouring.value) + 1) % choices.length] ?? colouring.value;
}

function clearSelection(): void {
  chooseTool("inspect");
  highlightedTask.value = null;
  act({ do: "unfollow" });
  act({ do: "select_species", episode: null });
}
