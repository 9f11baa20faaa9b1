import { clamp } from "../../format";
import type { Area } from "../../wire";

/** The point of the world at the middle of the screen, and the CSS pixels to a square. */
interface Pose {
  x: number;
  y: number;
  scale: number;
}

const CLOSEST = 120;
/** Room for the rulers, in CSS pixels at the usual size of type. */
const MARGIN = 30;
const USUAL_REM = 14;
const EASING_MS = 70;

class Camera {
  pose: Pose = { x: 0, y: 0, scale: 1 };
  screen = { width: 1, height: 1 };
  world = { width: 1, height: 1 };
  /** How much larger than usual the page's type is, as on a 4K screen. */
  magnified = 1;
  onMove = () => {};
  private goal: Pose = this.pose;
  /** Until the user moves it, the camera keeps the whole world in view. */
  private fitted = true;

  setWorld(width: number, height: number): void {
    if (width === this.world.width && height === this.world.height) return;
    this.world = { width, height };
    this.fit();
    this.pose = this.goal;
  }

  setScreen(width: number, height: number): void {
    this.screen = { width, height };
    this.magnified = Number.parseFloat(getComputedStyle(document.documentElement).fontSize) / USUAL_REM;
    if (this.fitted) this.fit();
    else this.aim(this.goal);
    this.pose = this.goal;
    this.onMove();
  }

  fit(): void {
    this.aim({ x: this.world.width / 2, y: this.world.height / 2, scale: this.fitScale() });
    this.fitted = true;
  }

  /** Keeps the point under (`left`, `top`) where it is. */
  zoom(factor: number, left = this.screen.width / 2, top = this.screen.height / 2): void {
    const { x, y, scale: old } = this.goal;
    const scale = clamp(old * factor, this.fitScale(), Math.max(CLOSEST * this.magnified, this.fitScale()));
    if (scale === this.fitScale()) {
      this.fit();
      return;
    }
    const shift = 1 / old - 1 / scale;
    this.aim({
      x: x + (left - this.screen.width / 2) * shift,
      y: y + (top - this.screen.height / 2) * shift,
      scale,
    });
  }

  /** Moves the world by so many pixels, at once. */
  drag(right: number, down: number): void {
    const { x, y, scale } = this.pose;
    this.aim({ x: x - right / scale, y: y - down / scale, scale: this.goal.scale });
    this.pose = { ...this.goal, scale };
  }

  centre(x: number, y: number, leastScale = 0): void {
    this.aim({ x: x + 0.5, y: y + 0.5, scale: Math.max(this.goal.scale, leastScale * this.magnified) });
  }

  /** Glides towards the goal, and says whether there is further to go. */
  advance(milliseconds: number): boolean {
    const { pose, goal } = this;
    const distance = Math.hypot(goal.x - pose.x, goal.y - pose.y) * pose.scale;
    const arrived = distance < 0.3 && Math.abs(goal.scale / pose.scale - 1) < 0.002;
    const share = 1 - Math.exp(-milliseconds / EASING_MS);
    const blend = (from: number, to: number) => from + (to - from) * share;
    // Blending the inverse of the scale keeps the point under the pointer still all the way.
    const scale = 1 / blend(1 / pose.scale, 1 / goal.scale);
    this.pose =
      arrived || calm.matches ? goal : { x: blend(pose.x, goal.x), y: blend(pose.y, goal.y), scale };
    return this.pose !== goal;
  }

  left(x: number): number {
    return (x - this.pose.x) * this.pose.scale + this.screen.width / 2;
  }

  top(y: number): number {
    return (y - this.pose.y) * this.pose.scale + this.screen.height / 2;
  }

  /** An area's left, top, width and height on the screen. */
  box({ x, y, width, height }: Area): [number, number, number, number] {
    return [this.left(x), this.top(y), width * this.pose.scale, height * this.pose.scale];
  }

  /** May be outside the world. */
  squareAt(left: number, top: number): { x: number; y: number } {
    const { x, y, scale } = this.pose;
    return {
      x: Math.floor(x + (left - this.screen.width / 2) / scale),
      y: Math.floor(y + (top - this.screen.height / 2) / scale),
    };
  }

  /** The squares on the screen, and those within `margin` pixels of it. */
  visible(margin: number): Area {
    const first = this.squareAt(-margin, -margin);
    const last = this.squareAt(this.screen.width + margin, this.screen.height + margin);
    return this.within({ ...first, width: last.x - first.x + 1, height: last.y - first.y + 1 });
  }

  /** The part of an area that is in the world. */
  within({ x, y, width, height }: Area): Area {
    const [left, top] = [clamp(x, 0, this.world.width), clamp(y, 0, this.world.height)];
    const [right, bottom] = [clamp(x + width, 0, this.world.width), clamp(y + height, 0, this.world.height)];
    return { x: left, y: top, width: right - left, height: bottom - top };
  }

  private aim({ x, y, scale }: Pose): void {
    // The world is centred if it fits, and otherwise leaves no more than the margin bare.
    const keep = (wanted: number, side: "width" | "height") => {
      const reach = Math.min((this.screen[side] / 2 - this.margin) / scale, this.world[side] / 2);
      return clamp(wanted, reach, this.world[side] - reach);
    };
    this.goal = { x: keep(x, "width"), y: keep(y, "height"), scale };
    this.fitted = false;
    this.onMove();
  }

  private get margin(): number {
    return MARGIN * this.magnified;
  }

  private fitScale(): number {
    const room = (side: number) => Math.max(side - 2 * this.margin, 1);
    return Math.min(room(this.screen.width) / this.world.width, room(this.screen.height) / this.world.height);
  }
}

export const calm = matchMedia("(prefers-reduced-motion: reduce)");
export const camera = new Camera();
