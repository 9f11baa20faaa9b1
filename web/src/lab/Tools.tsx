import type { Signal } from "@preact/signals";
import {
  BrickWall,
  CirclePlus,
  Eraser,
  MousePointer2,
  PanelRight,
  Scan,
  Shovel,
  Sprout,
  ZoomIn,
  ZoomOut,
} from "lucide-preact";
import { capitalised, grouped } from "../format";
import { IconButton } from "../ui/IconButton";
import type { WorldInfo } from "../wire";
import { about, overview } from "./connection";
import { camera } from "./stage/camera";
import {
  brush,
  chooseTool,
  fertilityAmount,
  fit,
  foodAmount,
  isErasingWalls,
  isToolAvailable,
  kind,
  noun,
  panelOpen,
  placing,
  type Tool,
  tool,
} from "./state";

export function Tools() {
  const button = (name: Tool) => ({
    pressed: tool.value === name,
    worded: capitalised(name),
    onClick: () => chooseTool(name),
  });
  return (
    <div class="tools" role="toolbar" aria-label="Tools">
      <IconButton icon={MousePointer2} label="Inspect" shortcut="I" {...button("inspect")} />
      <IconButton icon={CirclePlus} label={`Place ${noun.value}s`} shortcut="P" {...button("place")} />
      <IconButton icon={Eraser} label={`Remove ${noun.value}s`} shortcut="R" {...button("remove")} />
      {isToolAvailable("food") && (
        <IconButton icon={Sprout} label="Paint food" shortcut="F" {...button("food")} />
      )}
      {isToolAvailable("walls") && (
        <IconButton icon={BrickWall} label="Walls" shortcut="D" {...button("walls")} />
      )}
      {isToolAvailable("fertility") && (
        <IconButton icon={Shovel} label="Paint fertility" shortcut="G" {...button("fertility")} />
      )}
      {tool.value === "place" && kind.value !== "cells" && <SpeciesChoice />}
      {tool.value !== "inspect" && (
        <label>
          Brush
          <select
            value={brush.value}
            onChange={({ currentTarget }) => {
              brush.value = Number(currentTarget.value);
            }}
          >
            {[1, 3, 5, 9, 17, 33].map((side) => (
              <option key={side} value={side}>
                {side} × {side}
              </option>
            ))}
          </select>
        </label>
      )}
      {tool.value === "food" && <AmountInput label="Food" amount={foodAmount} />}
      {tool.value === "fertility" && <AmountInput label="Fertility" amount={fertilityAmount} />}
      {tool.value === "walls" && (
        <label>
          Mode
          <select
            value={isErasingWalls.value ? "Erase" : "Draw"}
            onChange={({ currentTarget }) => {
              isErasingWalls.value = currentTarget.value === "Erase";
            }}
          >
            <option>Draw</option>
            <option>Erase</option>
          </select>
        </label>
      )}
    </div>
  );
}

function AmountInput({ label, amount }: { label: string; amount: Signal<string> }) {
  return (
    <label>
      {label}
      <input
        type="number"
        min="0"
        value={amount}
        onInput={({ currentTarget }) => {
          amount.value = currentTarget.value;
        }}
      />
    </label>
  );
}

/** The species that the place tool puts down, unless the user has chosen another. */
export function speciesToPlace(): string | undefined {
  const ids = placeable().map(({ id }) => id);
  return ids.find((id) => id === placing.value) ?? ids[0];
}

function placeable() {
  return overview.value?.placeable_species ?? [];
}

function SpeciesChoice() {
  return (
    <label>
      Species
      <select
        value={speciesToPlace()}
        onChange={({ currentTarget }) => {
          placing.value = currentTarget.value;
        }}
      >
        {placeable().map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}

/** Where the world reports, short enough for the caption: a host or a file name. */
function describeReporting({ reports_to: location }: WorldInfo): string {
  if (location == null) return "reports to no genebank";
  const host = location.includes("://") ? URL.parse(location)?.host : undefined;
  return `reports to ${host ?? location.split(/[\\/]/).at(-1)}`;
}

export function Caption() {
  const world = about.value;
  return (
    <>
      <p class="caption" title={world?.reports_to ? `Reports to ${world.reports_to}` : undefined}>
        {world && (
          <>
            <b>{world.title}</b> {grouped(world.width)} × {grouped(world.height)} · seed {world.seed}
            {world.season > 1 && ` · season ${world.season}`}
            {world.kind !== "cells" && ` · ${describeReporting(world)}`}
          </>
        )}
      </p>
      <div class="tools" role="toolbar" aria-label="View">
        <IconButton icon={ZoomOut} label="Zoom out" shortcut="-" onClick={() => camera.zoom(1 / 1.6)} />
        <IconButton icon={ZoomIn} label="Zoom in" shortcut="+" onClick={() => camera.zoom(1.6)} />
        <IconButton icon={Scan} label="Fit the world" shortcut="0" onClick={fit} />
        <IconButton
          icon={PanelRight}
          label="Side panel"
          shortcut="B"
          pressed={panelOpen.value}
          onClick={() => {
            panelOpen.value = !panelOpen.value;
          }}
        />
      </div>
    </>
  );
}
