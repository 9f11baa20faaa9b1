import { clamp } from "../../format";
import type { Area, Kind } from "../../wire";
import type { Scene } from "../connection";
import { calm, camera } from "./camera";
import { drawEffect, EFFECT_MS, type Effect } from "./effects";
import { drawRulers } from "./rulers";
import { drawAnimal, drawCell, readSprites, type Sprite } from "./sprites";

/** How long a step from one square to the next takes to show. */
const GLIDE_MS = 110;
const MOST_EFFECTS = 400;
const FULL_EFFECTS = 25;

/** Draws the latest scene through the camera, whenever either has changed. */
export class Painter {
  /** The squares that the pointer's tool would touch. */
  cursor: Area | null = null;
  private scene: Scene | null = null;
  private kind: Kind = "animals";
  private sprites: Sprite[] = [];
  private glides = new Map<number, { x: number; y: number; since: number }>();
  private effects: Effect[] = [];
  private readonly ground = document.createElement("canvas");
  private readonly pen: CanvasRenderingContext2D;
  private request = 0;
  private drawnAt = 0;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly afterDraw: () => void,
  ) {
    this.pen = canvas.getContext("2d", { alpha: false }) as CanvasRenderingContext2D;
  }

  show(scene: Scene, kind: Kind): void {
    const { patch, events, status } = scene.frame;
    const now = performance.now();
    const sprites = readSprites(scene.sprites);
    const slow =
      !calm.matches && (!status.playing || (status.speed ?? Infinity) <= (kind === "cells" ? 10 : 300));
    if (slow) this.noteSteps(sprites, now);
    this.effects = [...this.effects, ...events.map((it) => ({ ...it, since: now }))].slice(-MOST_EFFECTS);
    [this.scene, this.sprites, this.kind] = [scene, sprites, kind];
    if (scene.pixels.length > 0) {
      if (this.ground.width !== patch.columns) this.ground.width = patch.columns;
      if (this.ground.height !== patch.rows) this.ground.height = patch.rows;
      this.ground.getContext("2d")?.putImageData(new ImageData(scene.pixels, patch.columns), 0, 0);
    }
    this.redraw();
  }

  /** Who the user sees on or beside a square, who may have moved on by the time the server hears. */
  spriteNear(x: number, y: number): Sprite | undefined {
    const within = (reach: number) => this.sprites.find((it) => Math.hypot(it.x - x, it.y - y) <= reach);
    return within(0) ?? (camera.pose.scale < 24 ? within(1.5) : undefined);
  }

  redraw = (): void => {
    this.request ||= requestAnimationFrame(this.draw);
  };

  stop(): void {
    cancelAnimationFrame(this.request);
  }

  private noteSteps(sprites: Sprite[], now: number): void {
    const before = new Map(this.sprites.map((sprite) => [sprite.id, sprite]));
    for (const { id, x, y } of sprites) {
      const old = before.get(id);
      if (id && old && Math.abs(old.x - x) + Math.abs(old.y - y) === 1) {
        this.glides.set(id, { x: old.x - x, y: old.y - y, since: now });
      }
    }
  }

  private draw = (): void => {
    const now = performance.now();
    const moving = camera.advance(Math.min(now - this.drawnAt, 40));
    [this.request, this.drawnAt] = [0, now];
    this.effects = this.effects.filter(({ since }) => now - since < EFFECT_MS);
    for (const [id, { since }] of this.glides) if (now - since >= GLIDE_MS) this.glides.delete(id);

    const { canvas, pen } = this;
    const density = devicePixelRatio;
    const [width, height] = [
      Math.round(camera.screen.width * density),
      Math.round(camera.screen.height * density),
    ];
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    pen.setTransform(density, 0, 0, density, 0, 0);
    pen.fillStyle = "#090d12";
    pen.fillRect(0, 0, camera.screen.width, camera.screen.height);
    if (this.scene) {
      this.drawGround(this.scene);
      this.drawLife(now, density);
      pen.setTransform(density, 0, 0, density, 0, 0);
      this.drawMarkers(this.scene, now);
      drawRulers(pen);
      if (this.scene.pixels.length > 0) canvas.dataset.tick = String(this.scene.frame.status.tick);
    }
    if (moving || this.effects.length > 0 || this.glides.size > 0) this.redraw();
    this.afterDraw();
  };

  private drawGround({ frame: { patch }, pixels }: Scene): void {
    const { pen } = this;
    const { scale } = camera.pose;
    pen.fillStyle = "#0d131a";
    pen.fillRect(...camera.box({ x: 0, y: 0, ...camera.world }));
    // Without food, the ground holds only the glow of the animals.
    const glows = patch.detailed && this.kind === "animals";
    pen.imageSmoothingEnabled = glows || scale * patch.step * devicePixelRatio < 2;
    const source = [0, 0, patch.area.width / patch.step, patch.area.height / patch.step] as const;
    if (pixels.length > 0) pen.drawImage(this.ground, ...source, ...camera.box(patch.area));
    if (scale < 9) return;
    const seen = camera.visible(0);
    const [left, top, width, height] = camera.box(seen);
    pen.fillStyle = `rgb(130 160 190 / ${clamp(scale / 400, 0.035, 0.09)})`;
    for (let x = 1; x < seen.width; x++) pen.fillRect(Math.round(left + x * scale), top, 1, height);
    for (let y = 1; y < seen.height; y++) pen.fillRect(left, Math.round(top + y * scale), width, 1);
  }

  private drawLife(now: number, density: number): void {
    const side = camera.pose.scale * density;
    const draw = this.kind === "cells" ? drawCell : drawAnimal;
    for (const sprite of this.sprites) {
      const [left, top] = this.centreOf(sprite, now);
      draw(this.pen, sprite, left * density, top * density, side);
    }
    // A crowd of effects would hide the animals.
    const strength = clamp(Math.sqrt(FULL_EFFECTS / this.effects.length), 0.3, 1);
    for (const { kind, x, y, since } of this.effects) {
      const [left, top] = [camera.left(x + 0.5) * density, camera.top(y + 0.5) * density];
      drawEffect(this.pen, kind, left, top, Math.max(side, 6), (now - since) / EFFECT_MS, strength);
    }
  }

  private centreOf({ id, x, y }: { id: number; x: number; y: number }, now: number): [number, number] {
    const glide = this.glides.get(id);
    const behind = glide ? (1 - (now - glide.since) / GLIDE_MS) ** 2 : 0;
    return [camera.left(x + 0.5 + (glide?.x ?? 0) * behind), camera.top(y + 0.5 + (glide?.y ?? 0) * behind)];
  }

  private drawMarkers({ frame: { entity: subject } }: Scene, now: number): void {
    const { pen } = this;
    pen.lineWidth = 1;
    pen.strokeStyle = "#e2e9efaa";
    if (this.cursor) pen.strokeRect(...camera.box(this.cursor));
    if (!subject) return;
    const [left, top] = this.centreOf(subject, now);
    const radius = Math.max(camera.pose.scale * 0.8, 9);
    const reticle = new Path2D();
    reticle.arc(left, top, radius, 0, 2 * Math.PI);
    for (const [x = 0, y = 0] of [
      [1, 0],
      [0, 1],
      [-1, 0],
      [0, -1],
    ]) {
      reticle.moveTo(left + x * radius, top + y * radius);
      reticle.lineTo(left + x * (radius + 7), top + y * (radius + 7));
    }
    for (const [colour, width] of [
      ["#090d12", 4.5],
      [subject.absence ? "#f2b85b" : "#fff", 1.75],
    ] as const) {
      pen.strokeStyle = colour;
      pen.lineWidth = width;
      pen.stroke(reticle);
    }
  }
}
