import type { VisibleEvent } from "../../wire";

/** A birth, an attack or a death, which shows for a moment from `since`. */
export type Effect = VisibleEvent & { since: number };

export const EFFECT_MS = 450;

// Each differs in shape as well as in colour.
const LOOKS = {
  birth: { colour: "#ffffff", shape: new Path2D("M0-.5a.5.5 0 1 0 .001 0Z") },
  attack: {
    colour: "#ffb347",
    shape: new Path2D(
      Array.from({ length: 8 }, (_, ray) => {
        const [x, y] = [Math.cos((ray * Math.PI) / 4), Math.sin((ray * Math.PI) / 4)];
        return `M${x * 0.28} ${y * 0.28}L${x * 0.56} ${y * 0.56}`;
      }).join(""),
    ),
  },
  death: { colour: "#aebbc8", shape: new Path2D("M-.25-.25L.25.25M.25-.25L-.25.25") },
};

/** `age` runs from 0 to 1. Leaves the pen transformed. */
export function drawEffect(
  pen: CanvasRenderingContext2D,
  kind: Effect["kind"],
  left: number,
  top: number,
  side: number,
  age: number,
  strength = 1,
): void {
  const size = side * (0.8 + 0.8 * age);
  pen.setTransform(size, 0, 0, size, left, top);
  pen.globalAlpha = (1 - age) * strength;
  pen.strokeStyle = LOOKS[kind].colour;
  pen.lineWidth = 0.09;
  pen.lineCap = "round";
  pen.stroke(LOOKS[kind].shape);
  pen.globalAlpha = 1;
}
