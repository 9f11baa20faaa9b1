import { useState } from "preact/hooks";
import { grouped } from "../../format";
import type { Report } from "../../wire";
import { SeasonsOverviewView } from "./SeasonsOverviewView";
import { SeasonView } from "./SeasonView";
import "./run.css";

const WORLDS = { animals: "The animal world", meadow: "The meadow", cells: "The cell world" };

export function RunPage({ run }: { run: Extract<Report, { about: "run" }> }) {
  const [season, setSeason] = useState(run.seasons.at(-1));
  const rules = run.habitat.split(" ").slice(1);
  return (
    <>
      <h1>{run.title}</h1>
      <p class="caption">
        {[WORLDS[run.world], `${grouped(run.width)} × ${grouped(run.height)}`, ...rules].join(" · ")}
        {season?.seed && !run.night && ` · seed ${season.seed}`}
      </p>
      {run.unfinished && (
        <p class="notice">
          This run is still going on, or was killed. The page shows it as far as it had come.
        </p>
      )}
      {run.night && (
        <SeasonsOverviewView overview={run.night} detailed={run.seasons} shown={season} onShow={setSeason} />
      )}
      {season && <SeasonView key={season.number} season={season} hasSpecies={run.world !== "cells"} />}
      {run.reproduce && (
        <footer>
          To have {run.night ? "the last season" : "this world"} again: <code>{run.reproduce}</code>
        </footer>
      )}
    </>
  );
}
