import { capitalised } from "../../format";
import { Tabs } from "../../ui/Tabs";
import type { Site } from "../../wire";
import { subject } from "../connection";
import { kind, noun, panel, panelOpen, show } from "../state";
import { AnimalPanel } from "./AnimalPanel";
import { CellPanel } from "./CellPanel";
import { CensusPanel } from "./CensusPanel";
import { LogPanel } from "./LogPanel";
import { SpeciesPanel } from "./SpeciesPanel";
import "./panels.css";

export function SidePanel({ site }: { site: Site }) {
  if (!panelOpen.value) return null;
  const species = kind.value === "cells" ? {} : { species: "Species" };
  const titles = { census: "Census", subject: capitalised(noun.value), ...species, log: "Log" };
  const Body = { census: CensusPanel, subject: SubjectPanel, species: SpeciesPanel, log: LogPanel }[
    panel.value
  ];
  return (
    <aside class="side">
      <Tabs label="Panels" titles={titles} chosen={panel.value} onChoose={show} />
      <div class="panel stack" role="tabpanel" key={panel.value}>
        <Body site={site} />
      </div>
    </aside>
  );
}

function SubjectPanel({ site }: { site: Site }) {
  const followed = subject.value;
  if (followed?.animal) return <AnimalPanel subject={followed} animal={followed.animal} site={site} />;
  if (followed?.cell) return <CellPanel subject={followed} cell={followed.cell} />;
  return <p class="empty">Click any {noun.value} on the map to follow it and look inside.</p>;
}
