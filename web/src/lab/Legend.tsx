import { useComputed } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { capitalised } from "../format";
import { Swatch } from "../ui/Facts";
import type { Colouring, Scale } from "../wire";
import { about, legend, scene } from "./connection";
import { drawEffect, type Effect } from "./stage/effects";
import { drawAnimal, type Sprite } from "./stage/sprites";
import { colouring, kind } from "./state";

const SPECIMEN: Sprite = {
  id: 0,
  x: 0,
  y: 0,
  rgb: 0xa9b8c6,
  facing: 1,
  asleep: false,
  size: 1,
  child: 0,
};
const ANIMALS: [string, Partial<Sprite>][] = [
  ["awake", {}],
  ["asleep", { asleep: true }],
  ["low cputime", { size: 0 }],
  ["with child", { child: 1 }],
];
const EFFECTS: Effect["kind"][] = ["birth", "attack", "death"];

export function LegendBar() {
  const detailed = useComputed(() => scene.value?.frame.patch.detailed && kind.value !== "cells");
  const choices = about.value?.colourings ?? [];
  return (
    <section class="legend" aria-label="Legend">
      {choices.length > 0 && (
        <select
          aria-label="Colour by"
          value={colouring.value}
          onChange={({ currentTarget }) => {
            colouring.value = currentTarget.value as Colouring;
          }}
        >
          {choices.map((choice) => (
            <option key={choice} value={choice}>
              {capitalised(choice.replace("_", " "))}
            </option>
          ))}
        </select>
      )}
      {legend.value?.keys.map(({ label, colour }) => (
        <span key={label}>
          <Swatch colour={colour} />
          {label}
        </span>
      ))}
      {legend.value?.scales.map((scale) => (
        <Ramp key={scale.label} {...scale} />
      ))}
      {detailed.value && (
        <div class="glyphs">
          {ANIMALS.map(([label, traits]) => (
            <Glyph
              key={label}
              label={label}
              draw={(pen) => drawAnimal(pen, { ...SPECIMEN, ...traits }, 24, 24, 48)}
            />
          ))}
          {EFFECTS.map((label) => (
            <Glyph key={label} label={label} draw={(pen) => drawEffect(pen, label, 24, 24, 36, 0.3)} />
          ))}
        </div>
      )}
    </section>
  );
}

function Ramp({ label, colours, low, high }: Scale) {
  return (
    <span class="ramp">
      {label} {low && <b>{low}</b>}
      <i style={{ background: `linear-gradient(90deg, ${colours.join()})` }} />
      {high && <b>{high}</b>}
    </span>
  );
}

/** Drawn by the code that draws the world, so that the two cannot drift apart. */
function Glyph({ label, draw }: { label: string; draw: (pen: CanvasRenderingContext2D) => void }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    const pen = canvas.current?.getContext("2d");
    if (pen) draw(pen);
  }, []);
  return (
    <span>
      <canvas ref={canvas} width="48" height="48" />
      {label}
    </span>
  );
}
