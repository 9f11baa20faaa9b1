import { effect } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { about, scene, setView, subject } from "../connection";
import { colouring, highlightedTask, keepCentred, kind, tool } from "../state";
import { camera } from "./camera";
import { listen } from "./gestures";
import { Painter } from "./Painter";

/** A little more than the screen is asked for, so that a pan does not show bare edges. */
const SPARE_PIXELS = 60;

export function Stage() {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => (canvas.current ? mount(canvas.current) : undefined), []);
  return (
    <canvas
      ref={canvas}
      class={`stage ${tool.value}`}
      tabIndex={0}
      aria-label="Map of the world. Arrow keys move a cursor, and Enter uses the tool there."
    />
  );
}

function mount(canvas: HTMLCanvasElement): () => void {
  const ask = () =>
    setView({
      area: camera.visible(SPARE_PIXELS),
      pixels_per_square: camera.pose.scale,
      colouring: colouring.value,
      highlighted_task: highlightedTask.value,
    });
  const painter = new Painter(canvas, ask);
  camera.onMove = painter.redraw;
  listen(canvas, painter);
  const resizes = new ResizeObserver(() => camera.setScreen(canvas.clientWidth, canvas.clientHeight));
  resizes.observe(canvas);

  const disposers = [
    effect(() => {
      if (about.value) camera.setWorld(about.value.width, about.value.height);
    }),
    effect(() => {
      if (scene.value && kind.value) painter.show(scene.value, kind.value);
    }),
    effect(() => {
      if (keepCentred.value && subject.value) camera.centre(subject.value.x, subject.value.y);
    }),
    colouring.subscribe(painter.redraw),
    highlightedTask.subscribe(painter.redraw),
  ];
  return () => {
    for (const dispose of disposers) dispose();
    resizes.disconnect();
    painter.stop();
    camera.onMove = () => {};
    setView({ area: { x: 0, y: 0, width: 0, height: 0 }, pixels_per_square: 1, colouring: colouring.value });
  };
}
