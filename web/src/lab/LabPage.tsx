import { useEffect } from "preact/hooks";
import type { Site } from "../wire";
import { LegendBar } from "./Legend";
import { Notices } from "./Notices";
import { SidePanel } from "./panels/SidePanel";
import { onShortcut } from "./shortcuts";
import { Stage } from "./stage/Stage";
import { Timeline } from "./Timeline";
import { Caption, Tools } from "./Tools";
import { Transport } from "./Transport";
import "./lab.css";
import "./time.css";

export function LabPage({ site }: { site: Site }) {
  useEffect(() => {
    addEventListener("keydown", onShortcut);
    return () => removeEventListener("keydown", onShortcut);
  }, []);
  return (
    <main class="lab">
      <section class="world" aria-label="World">
        <div class="world-bar">
          <Tools />
          <Caption />
        </div>
        <div class="viewport">
          <Stage />
          <Notices />
        </div>
        <LegendBar />
      </section>
      <SidePanel site={site} />
      <section class="time" aria-label="Time">
        <Transport />
        <Timeline />
      </section>
    </main>
  );
}
