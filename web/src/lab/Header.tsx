import { CircleQuestionMark, LayoutGrid, Save, SlidersHorizontal } from "lucide-preact";
import { capitalised, grouped } from "../format";
import { Facts } from "../ui/Facts";
import { IconButton } from "../ui/IconButton";
import { about, status } from "./connection";
import { Files } from "./dialogs/Files";
import { Gallery } from "./dialogs/Gallery";
import { Help } from "./dialogs/Help";
import { Settings } from "./dialogs/Settings";
import { UnsavedWorld } from "./dialogs/UnsavedWorld";
import { dialog, noun, open } from "./state";
import "./dialogs/dialogs.css";

const DIALOGS = { gallery: Gallery, settings: Settings, files: Files, help: Help };

export function Readouts() {
  const now = status.value;
  const facts = now && {
    Tick: grouped(now.tick),
    [`${capitalised(noun.value)}s`]: grouped(now.population),
    Species: now.species == null ? null : grouped(now.species),
    Generation: now.generation == null ? null : grouped(now.generation),
  };
  return <Facts class="readouts" facts={facts ?? {}} />;
}

export function LabActions() {
  const Shown = dialog.value && DIALOGS[dialog.value];
  return (
    <div class="actions">
      <IconButton icon={LayoutGrid} label="Worlds" shortcut="W" worded onClick={() => open("gallery")} />
      <IconButton
        icon={SlidersHorizontal}
        label="Settings"
        shortcut="S"
        worded
        onClick={() => open("settings")}
      />
      <IconButton icon={Save} label="Save and open" shortcut="O" worded onClick={() => open("files")} />
      <IconButton icon={CircleQuestionMark} label="Help" shortcut="?" onClick={() => open("help")} />
      {Shown && about.value && <Shown about={about.value} onClose={() => open(null)} />}
      <UnsavedWorld />
    </div>
  );
}
