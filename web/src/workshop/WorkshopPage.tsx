import { useEffect, useState } from "preact/hooks";
import { ask, problemOf } from "../api";
import { hasLinkedFile, readLinkedFile } from "../links";
import { link, route } from "../route";
import { Problem } from "../ui/Problem";
import { Tabs } from "../ui/Tabs";
import type * as wire from "../wire";
import { Desk } from "./Desk";
import { createDraft, sessionKey } from "./drafts";
import { CheckPanel } from "./panels/CheckPanel";
import { DebugPanel } from "./panels/DebugPanel";
import { ExplainPanel } from "./panels/ExplainPanel";
import { TournamentPanel } from "./panels/TournamentPanel";
import { ANALYSES, TABS, tab } from "./state";
import "./workshop.css";
import "./panels/panels.css";

export { restoreDraft } from "./drafts";

const PANELS = { check: CheckPanel, debug: DebugPanel, explain: ExplainPanel, tournament: TournamentPanel };

export function WorkshopPage({ handbook }: { handbook: wire.EditorReference }) {
  const [problem, setProblem] = useState<wire.Problem | null>(null);
  const { parameters } = route.value;
  const [species, episode] = [parameters.get("species"), parameters.get("episode")];
  const linked = species ? { species } : episode ? { episode: Number(episode) } : null;
  const hasFile = hasLinkedFile(parameters);
  useEffect(() => {
    // A newcomer is shown the simplest founder.
    const requested = linked ?? (sessionKey.value ? null : { species: handbook.founders[0]?.name });
    if (!requested && !hasFile) return;
    const leaving = new AbortController();
    const loadDraft = async () => {
      const { signal } = leaving;
      if (requested && !hasFile) return ask<wire.Draft>("open", requested, { signal });
      const file = await readLinkedFile(parameters);
      return ask<wire.Draft>("read", file.body, { parameters: file.parameters, signal });
    };
    const open = async () => {
      try {
        createDraft(await loadDraft());
        if (linked) tab.value = "explain";
      } catch (error) {
        if (leaving.signal.aborted) return;
        setProblem(problemOf(error));
      }
      // A reload must come back to the draft, not open the animal afresh.
      location.replace(link("workshop"));
    };
    open();
    return () => leaving.abort();
  }, [species, episode, hasFile]);
  useEffect(() => setProblem(null), [sessionKey.value]);
  useEffect(
    () => () => {
      for (const analysis of ANALYSES) analysis.cancel();
    },
    [],
  );
  if (linked || hasFile || !sessionKey.value) return <Problem problem={problem} />;

  const Panel = PANELS[tab.value];
  return (
    <main class="workshop" key={sessionKey.value}>
      <Desk handbook={handbook} />
      <section class="bench" aria-label="Tools">
        <Tabs
          label="Tools"
          titles={TABS}
          chosen={tab.value}
          onChoose={(chosen) => {
            tab.value = chosen;
          }}
        />
        <div class={`tool stack ${tab.value}-tool`} role="tabpanel" key={tab.value}>
          <Problem problem={problem} />
          <Panel handbook={handbook} />
        </div>
      </section>
    </main>
  );
}
