import { scaleLinear } from "d3-scale";
import { compact } from "../../format";
import { camera } from "./camera";

/** Whole squares at a round step from `first` to `last`, about `count` of them. */
function getAxisTicks(first: number, last: number, count: number): number[] {
  return scaleLinear([first, last], [0, 1]).ticks(count).filter(Number.isInteger);
}

/** Along the world's top and left edges, or the screen's where those are out of sight. */
export function drawRulers(context: CanvasRenderingContext2D): void {
  const unit = camera.magnified;
  const seen = camera.visible(0);
  const [left, top, width, height] = camera.box(seen);
  const [gutterX, gutterY, notch] = [28 * unit, 18 * unit, 4 * unit];
  const [edgeX, edgeY] = [Math.max(left, gutterX), Math.max(top, gutterY)];
  context.lineWidth = 1;
  context.strokeStyle = "#344252";
  context.strokeRect(...camera.box({ x: 0, y: 0, ...camera.world }));
  context.fillStyle = "#090d12";
  context.fillRect(0, 0, camera.screen.width, gutterY);
  context.fillRect(0, 0, gutterX, camera.screen.height);
  context.fillStyle = "#7b8a99";
  context.font = `${9.5 * unit}px "JetBrains Mono"`;
  context.textBaseline = "middle";
  context.textAlign = "center";
  for (const x of getAxisTicks(seen.x, seen.x + seen.width - 1, width / (80 * unit))) {
    const at = camera.left(x + 0.5);
    if (at < gutterX) continue;
    context.fillRect(Math.round(at), edgeY - notch, 1, notch);
    context.fillText(String(x), at, edgeY - 10 * unit);
  }
  context.textAlign = "right";
  for (const y of getAxisTicks(seen.y, seen.y + seen.height - 1, height / (80 * unit))) {
    const at = camera.top(y + 0.5);
    if (at < gutterY) continue;
    context.fillRect(edgeX - notch, Math.round(at), notch, 1);
    context.fillText(y < 10_000 ? String(y) : compact(y), edgeX - 5 * unit, at);
  }
}
