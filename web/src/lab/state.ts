import { computed, effect, signal } from "@preact/signals";
import { clamp } from "../format";
import type { Colouring, Command, Problem, TaskTimeline } from "../wire";
import { about, overview, playing, send, status } from "./connection";
import { camera } from "./stage/camera";

export type Tool = "inspect" | "place" | "remove" | "food" | "walls" | "fertility";
export type Panel = "census" | "subject" | "species" | "log";
export type DialogName = "gallery" | "settings" | "files" | "help";

/** In ticks a second; `null` is flat out. */
export const SPEEDS = [1, 3, 10, 30, 100, 300, 1000, 3000, 10_000, 30_000, 100_000, null];

export const tool = signal<Tool>("inspect");
export const brush = signal(3);
export const foodAmount = signal("30");
export const fertilityAmount = signal("3");
export const isErasingWalls = signal(false);
/** The identity of the species that the place tool puts down. */
export const placing = signal<string | null>(null);
export const colouring = signal<Colouring>("species");
/** The index of the logic task whose performers the map highlights. */
export const highlightedTask = signal<number | null>(null);
export const panel = signal<Panel>("census");
export const panelOpen = signal(true);
export const dialog = signal<DialogName | null>(null);
export const keepCentred = signal(false);
/** What was wrong with the latest command that has no form of its own. */
export const lastError = signal<Problem | null>(null);

export const kind = computed(() => about.value?.kind);
export const noun = computed(() => (kind.value === "cells" ? "cell" : "animal"));
export const hasLogic = computed(() => about.value?.colourings.includes("tasks") ?? false);
export const selectedEpisode = computed(() => overview.value?.selected_species?.episode ?? null);
export const speedIndex = computed(() => {
  const speed = status.value?.speed;
  return SPEEDS.findIndex((step) => step === null || (speed != null && step >= speed));
});

const worldSerial = computed(() => about.value?.serial);
effect(() => {
  if (worldSerial.value === undefined) return;
  tool.value = "inspect";
  panel.value = "census";
  placing.value = null;
  keepCentred.value = false;
  highlightedTask.value = null;
});

// The user's colouring lasts until a world has another default.
const defaultColouring = computed(() => about.value?.colourings[0]);
effect(() => {
  colouring.value = defaultColouring.value ?? "species";
});

export async function act(command: Command): Promise<void> {
  lastError.value = await send(command);
}

export const togglePlay = () => act({ do: playing.value ? "pause" : "play" });

export const setSpeed = (index: number) =>
  act({ do: "speed", ticks_per_second: SPEEDS[clamp(index, 0, SPEEDS.length - 1)] });

export function fit(): void {
  keepCentred.value = false;
  camera.fit();
}

export function show(wanted: Panel): void {
  panel.value = wanted;
  panelOpen.value = true;
}

export function selectSpecies(episode: number): void {
  act({ do: "select_species", episode });
  show("species");
}

export function goToFirstPerformance({ index, first_performance }: TaskTimeline): void {
  highlightedTask.value = index;
  act({ do: "seek", tick: first_performance.tick, pause: true });
}

export function isToolAvailable(name: Tool): boolean {
  if (name === "food") return kind.value !== "animals";
  if (name === "walls") return kind.value !== "cells";
  return name !== "fertility" || kind.value === "meadow";
}

export function chooseTool(name: Tool): void {
  if (isToolAvailable(name)) tool.value = name;
}

export function open(name: DialogName | null): void {
  dialog.value = name;
}
