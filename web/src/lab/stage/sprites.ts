/** One animal or cell, as the server describes it to a close view. */
export interface Sprite {
  id: number;
  x: number;
  y: number;
  /** As 0xRRGGBB. */
  rgb: number;
  /** Quarter turns clockwise from north. */
  facing: number;
  asleep: boolean;
  /** From 0 to 1: an animal's cputime, or how well fed a cell is. */
  size: number;
  /** From 0 to 1: how much of a child an animal has written. */
  child: number;
}

type Pen = CanvasRenderingContext2D;

/** The layout is that of `Sprite::write` in crates/server. */
const SPRITE_BYTES = 18;

export function readSprites(bytes: DataView): Sprite[] {
  return Array.from({ length: bytes.byteLength / SPRITE_BYTES }, (_, index) => {
    const at = index * SPRITE_BYTES;
    const colourAndPose = bytes.getUint32(at + 12);
    return {
      id: bytes.getFloat64(at, true),
      x: bytes.getUint16(at + 8, true),
      y: bytes.getUint16(at + 10, true),
      rgb: colourAndPose >>> 8,
      facing: colourAndPose & 3,
      asleep: (colourAndPose & 4) !== 0,
      size: bytes.getUint8(at + 16) / 255,
      child: bytes.getUint8(at + 17) / 255,
    };
  });
}

const ellipse = (x: number, y: number, width: number, height = width) =>
  `M${x} ${y - height}a${width} ${height} 0 1 0 .001 0Z`;
const pair = (x: number, y: number, radius: number) =>
  new Path2D(ellipse(-x, y, radius) + ellipse(x, y, radius));

// An animal that faces north on a square of side 1, around its centre.
const DROP = new Path2D("M0-.54C.24-.44.43-.16.43.1A.43.41 0 0 1-.43.1C-.43-.16-.24-.44 0-.54Z");
const DOTS = pair(0.14, -0.17, 0.075);
const BODY = new Path2D(
  "M0-.42C.17-.42.25-.3.25-.19C.33-.12.36 0 .36.12C.36.35.2.48 0 .48S-.36.35-.36.12C-.36 0-.33-.12-.25-.19C-.25-.3-.17-.42 0-.42Z",
);
const FEELERS = "M.08-.4Q.1-.52.21-.54M-.08-.4Q-.1-.52-.21-.54";
const LIMBS = new Path2D(
  `${FEELERS}M.3-.07l.14-.08M.34.13h.15M.3.31l.12.1M-.3-.07l-.14-.08M-.34.13h-.15M-.3.31l-.12.1`,
);
const POUCH = new Path2D(ellipse(0, 0.16, 0.24));
const WHITES = pair(0.115, -0.25, 0.088);
const PUPILS = pair(0.11, -0.275, 0.05);
const LIDS = new Path2D("M-.19-.24q.07-.09.14 0M.05-.24q.07-.09.14 0");
const EGG = new Path2D("M0-1.1C.6-1.1.9-.3.9.1A.9.9 0 0 1-.9.1C-.9-.3-.6-1.1 0-1.1Z");
const DISC = new Path2D(ellipse(0, 0, 0.47));
const INK = "#090d12";
const COSINES = [1, 0, -1, 0];
/** From this many canvas pixels to a square, an animal has limbs and a pouch. */
const CLOSE_UP = 24;

/** `left`, `top` (the centre) and `side` are in canvas pixels. Leaves the pen transformed. */
export function drawAnimal(pen: Pen, sprite: Sprite, left: number, top: number, side: number) {
  const size = side * (0.72 + 0.28 * sprite.size);
  const [cos, sin] = [size * (COSINES[sprite.facing] ?? 0), size * (COSINES[(sprite.facing + 3) % 4] ?? 0)];
  pen.setTransform(cos, sin, -sin, cos, left, top);
  const colour = sprite.asleep ? cssColour(dusky(sprite.rgb)) : cssColour(sprite.rgb);
  if (side >= CLOSE_UP) {
    drawCloseUp(pen, sprite, colour);
  } else {
    fill(pen, DROP, colour);
    if (side >= 11 && !sprite.asleep) fill(pen, DOTS, INK);
  }
  if (sprite.child > 0 && side >= 11) {
    const egg = 0.05 + 0.13 * sprite.child;
    pen.transform(egg, 0, 0, egg, 0, 0.18);
    fill(pen, EGG, "#fff8e0");
  }
}

function drawCloseUp(pen: Pen, { asleep }: Sprite, colour: string): void {
  pen.lineWidth = 0.045;
  pen.lineCap = "round";
  fill(pen, BODY, colour);
  fill(pen, POUCH, "#090d1259");
  pen.strokeStyle = asleep ? INK : colour;
  pen.stroke(asleep ? LIDS : LIMBS);
  if (asleep) return;
  fill(pen, WHITES, "#fff");
  fill(pen, PUPILS, INK);
}

function fill(pen: Pen, shape: Path2D, colour: string): void {
  pen.fillStyle = colour;
  pen.fill(shape);
}

/** Three quarters of each channel. */
const dusky = (rgb: number) => rgb - ((rgb >> 2) & 0x3f3f3f);

export function drawCell(pen: Pen, sprite: Sprite, left: number, top: number, side: number) {
  const size = side * (0.55 + 0.45 * sprite.size);
  pen.setTransform(size, 0, 0, size, left, top);
  fill(pen, DISC, cssColour(sprite.rgb));
  if (side >= 16) {
    pen.transform(0.36, 0, 0, 0.36, 0.08, -0.06);
    fill(pen, DISC, "#0004");
  }
}

const cssColours = new Map<number, string>();

function cssColour(rgb: number): string {
  if (cssColours.size > 20_000) cssColours.clear();
  const css = cssColours.get(rgb) ?? `#${rgb.toString(16).padStart(6, "0")}`;
  cssColours.set(rgb, css);
  return css;
}
