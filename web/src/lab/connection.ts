import { batch, computed, effect, signal } from "@preact/signals";
import { address, workerLab } from "../api";
import { openDialogCount } from "../ui/Dialog";
import type {
  Command,
  EntityDetail,
  Frame,
  Legend,
  Overview,
  Problem,
  Reply,
  Request,
  Status,
  View,
  WorldInfo,
} from "../wire";

/** A frame with the bytes that follow its JSON. */
export interface Scene {
  frame: Frame;
  /** RGBA for each sampled square of the patch. */
  pixels: Uint8ClampedArray<ArrayBuffer>;
  sprites: DataView;
}

export const about = signal<WorldInfo | null>(null);
export const status = signal<Status | null>(null);
export const overview = signal<Overview | null>(null);
export const legend = signal<Legend | null>(null);
export const subject = signal<EntityDetail | null>(null);
export const scene = signal<Scene | null>(null);
export const isDisconnected = signal(false);
export const playing = computed(() => status.value?.playing ?? false);

let socket: WebSocket | undefined;
let view: View | undefined;
let lastId = 0;
const waiting = new Map<number, (problem: Problem | null) => void>();
const UNREACHABLE: Problem = { message: "Refugium does not answer" };

effect(() => {
  post({ type: "dialog", is_open: openDialogCount.value > 0 });
});

const worldId = computed(() => about.value?.world_id);
effect(() => {
  if (worldId.value) workerLab?.rememberOpenWorld(worldId.value);
});
effect(() => {
  if (workerLab?.failure.value) handleClose();
});

export function connect(): void {
  if (workerLab) {
    workerLab.onMessage = handleMessage;
    handleOpen();
    return;
  }
  socket = new WebSocket(new URL(address("/api/lab/live"), `ws://${location.host}`));
  socket.binaryType = "arraybuffer";
  socket.onopen = handleOpen;
  socket.onmessage = ({ data }) => handleMessage(data);
  socket.onclose = () => {
    handleClose();
    setTimeout(connect, 2000);
  };
}

function handleOpen(): void {
  isDisconnected.value = false;
  if (view) post({ type: "view", view });
  post({ type: "dialog", is_open: openDialogCount.peek() > 0 });
  post({ type: "ready" });
}

function handleMessage(data: string | ArrayBuffer): void {
  if (typeof data === "string") settle(JSON.parse(data));
  else show(data);
}

function handleClose(): void {
  isDisconnected.value = true;
  for (const id of waiting.keys()) settle({ id, problem: UNREACHABLE });
}

/** Resolves when the command is done, to what was wrong with it if anything. */
export function send(command: Command): Promise<Problem | null> {
  return new Promise((resolve) => {
    const id = ++lastId;
    if (post({ type: "command", id, command })) waiting.set(id, resolve);
    else resolve(UNREACHABLE);
  });
}

/** Says which part of the world to send from now on. */
export function setView(requested: View): void {
  if (JSON.stringify(requested) === JSON.stringify(view)) return;
  view = requested;
  post({ type: "view", view });
}

function post(request: Request): boolean {
  if (workerLab?.onMessage) return workerLab.sendMessage(JSON.stringify(request));
  if (socket?.readyState !== WebSocket.OPEN) return false;
  socket.send(JSON.stringify(request));
  return true;
}

function settle({ id, problem }: Reply): void {
  waiting.get(id)?.(problem ?? null);
  waiting.delete(id);
}

function show(bytes: ArrayBuffer): void {
  const length = new DataView(bytes).getUint32(0, true);
  const frame: Frame = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, 4, length)));
  const pixels = new Uint8ClampedArray(bytes, 4 + length, frame.patch.columns * frame.patch.rows * 4);
  batch(() => {
    if (frame.world_info) about.value = frame.world_info;
    if (frame.overview) overview.value = frame.overview;
    if (JSON.stringify(frame.legend) !== JSON.stringify(legend.peek())) legend.value = frame.legend;
    status.value = frame.status;
    subject.value = frame.entity ?? null;
    scene.value = { frame, pixels, sprites: new DataView(bytes, 4 + length + pixels.length) };
  });
  // The server sends one frame for each `ready`, so a slow or hidden page is never sent a backlog.
  requestAnimationFrame(() => post({ type: "ready" }));
}
