import { useState } from "preact/hooks";
import { createXScale } from "./Axis";

/** Chooses the sample whose values a chart shows: that under the pointer, or else at `cursor`, or else the last. */
export function useCursor(ticks: number[], cursor?: number) {
  const [hoveredTick, setHoveredTick] = useState<number>();
  const [from = 0, to = 0] = [ticks[0], ticks.at(-1)];
  const x = createXScale([from, to]);
  const shownTick = hoveredTick ?? cursor ?? to;
  const shownIndex = Math.max(
    ticks.findLastIndex((tick) => tick <= shownTick),
    0,
  );
  /** For the element that spans the ticks. */
  const pointerHandlers = {
    onPointerMove: ({ currentTarget, clientX }: { currentTarget: Element; clientX: number }) => {
      const box = currentTarget.getBoundingClientRect();
      setHoveredTick(Math.round(x.invert(((clientX - box.left) / box.width) * 100)));
    },
    onPointerLeave: () => setHoveredTick(undefined),
  };
  return { from, to, x, hoveredTick, shownTick, shownIndex, pointerHandlers };
}
