import type { Area } from "../../wire";
import {
  act,
  brush,
  fertilityAmount,
  foodAmount,
  isErasingWalls,
  keepCentred,
  lastError,
  show,
  tool,
} from "../state";
import { speciesToPlace } from "../Tools";
import { camera } from "./camera";
import type { Painter } from "./Painter";

type Square = { x: number; y: number };

/** A press that travels fewer pixels than this is a click. */
const CLICK_SLACK = 5;
/** A click picks the nearest within so many pixels, since they do not hold still. */
const CLICK_REACH = 40;
const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** Turns the mouse, fingers and keys on the canvas into camera moves and uses of the tool. */
export function listen(canvas: HTMLCanvasElement, painter: Painter): void {
  const pointers = new Map<number, { left: number; top: number }>();
  let travelled = 0;
  /** The last square of the stroke that is being painted. */
  let stroke: Square | null = null;
  let keyed: Square | null = null;

  const aim = (square: Square | null) => {
    painter.cursor = square && brushAt(square);
    painter.redraw();
  };
  const use = (square: Square) => (tool.value === "inspect" ? inspect(square, painter) : paint(square));

  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, { left: event.offsetX, top: event.offsetY });
    const plain = pointers.size === 1 && event.button === 0 && !event.shiftKey;
    travelled = plain ? 0 : Infinity;
    stroke = plain && tool.value !== "inspect" ? camera.squareAt(event.offsetX, event.offsetY) : null;
    if (stroke) paint(stroke);
  };

  canvas.onpointermove = ({ pointerId, offsetX: left, offsetY: top }) => {
    const square = camera.squareAt(left, top);
    aim(square);
    const last = pointers.get(pointerId);
    if (!last) return;
    pointers.set(pointerId, { left, top });
    if (stroke) {
      stroke = paintTowards(stroke, square);
      return;
    }
    travelled += Math.hypot(left - last.left, top - last.top);
    if (travelled < CLICK_SLACK) return;
    keepCentred.value = false;
    camera.drag((left - last.left) / pointers.size, (top - last.top) / pointers.size);
    const other = [...pointers].find(([id]) => id !== pointerId)?.[1];
    if (other) {
      const spread = (x: number, y: number) => Math.hypot(x - other.left, y - other.top) || 1;
      camera.zoom(
        spread(left, top) / spread(last.left, last.top),
        (left + other.left) / 2,
        (top + other.top) / 2,
      );
    }
  };

  canvas.onpointerup = (event) => {
    const clicked = pointers.delete(event.pointerId) && !stroke && travelled < CLICK_SLACK;
    if (clicked) use(camera.squareAt(event.offsetX, event.offsetY));
  };
  canvas.onpointercancel = ({ pointerId }) => pointers.delete(pointerId);
  canvas.onpointerleave = () => aim(null);
  canvas.onblur = () => aim(null);
  canvas.oncontextmenu = (event) => event.preventDefault();

  canvas.onwheel = (event) => {
    event.preventDefault();
    // A trackpad's pinch arrives as small turns of the wheel with Control held.
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    camera.zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.0025)), event.offsetX, event.offsetY);
  };

  canvas.onkeydown = (event) => {
    const [right, down] = ARROWS[event.key] ?? [0, 0];
    if (!right && !down && event.key !== "Enter") return;
    event.preventDefault();
    const from = keyed ?? camera.squareAt(camera.screen.width / 2, camera.screen.height / 2);
    const stride = event.shiftKey ? 10 : 1;
    const next = { x: from.x + right * stride, y: from.y + down * stride };
    keyed = contains({ x: 0, y: 0, ...camera.world }, next) ? next : from;
    if (!contains(camera.visible(-40), keyed)) camera.centre(keyed.x, keyed.y);
    aim(keyed);
    if (event.key === "Enter") use(keyed);
  };
}

function inspect(square: Square, painter: Painter): void {
  if (!contains({ x: 0, y: 0, ...camera.world }, square)) return;
  const seen = painter.spriteNear(square.x, square.y);
  const { x, y } = seen ?? square;
  act({ do: "follow", x, y, id: seen?.id || null, reach: Math.floor(CLICK_REACH / camera.pose.scale) });
  show("subject");
}

function paint(square: Square): void {
  const area = brushAt(square);
  if (area.width === 0 || area.height === 0) return;
  if (tool.value === "place") act({ do: "place", area, species: speciesToPlace() });
  else if (tool.value === "remove") act({ do: "remove", area });
  else if (tool.value === "walls") act({ do: "walls", area, is_wall: !isErasingWalls.value });
  else if (tool.value === "fertility") paintAmount("fertility", area, fertilityAmount.value);
  else paintAmount("food", area, foodAmount.value);
}

function paintAmount(quantity: "food" | "fertility", area: Area, text: string): void {
  const max = quantity === "food" ? "500,000,000" : "255";
  if (/^\d{1,9}$/.test(text)) act({ do: quantity, area, amount: Number(text) });
  else lastError.value = { message: `${quantity} must be a whole number from 0 to ${max}` };
}

/** Dabs along a line so that a quick stroke leaves no gaps, and returns the last square dabbed. */
function paintTowards(from: Square, to: Square): Square {
  const length = Math.max(Math.abs(to.x - from.x), Math.abs(to.y - from.y));
  // Animals would pass through any gap in a wall.
  const maxCount = tool.value === "walls" ? 1024 : 32;
  const dabs = Math.min(Math.floor(length / Math.ceil(brush.value / 2)), maxCount);
  for (let dab = 1; dab <= dabs; dab++) {
    const along = (start: number, end: number) => Math.round(start + ((end - start) * dab) / dabs);
    paint({ x: along(from.x, to.x), y: along(from.y, to.y) });
  }
  return dabs > 0 ? to : from;
}

function brushAt({ x, y }: Square): Area {
  const side = tool.value === "inspect" ? 1 : brush.value;
  const reach = (side - 1) / 2;
  return camera.within({ x: x - reach, y: y - reach, width: side, height: side });
}

function contains(area: Area, { x, y }: Square): boolean {
  return x >= area.x && y >= area.y && x < area.x + area.width && y < area.y + area.height;
}
