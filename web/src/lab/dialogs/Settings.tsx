import { useState } from "preact/hooks";
import { get } from "../../api";
import { capitalised } from "../../format";
import { Dialog } from "../../ui/Dialog";
import { Field } from "../../ui/Field";
import { Problem } from "../../ui/Problem";
import { useAttempt } from "../../ui/useAttempt";
import { useLoad } from "../../ui/useLoad";
import type { Habitat, Setting } from "../../wire";
import { send } from "../connection";
import type { DialogProps } from "./props";

export function Settings({ about, onClose }: DialogProps) {
  const [typed, setTyped] = useState<Record<string, string>>({});
  const { problem, busy, attempt } = useAttempt(onClose);
  const canDraw = about.bank != null && about.kind !== "cells";
  const habitats =
    useLoad(async () => (canDraw ? get<Habitat[]>("/api/v1/habitats") : []), [canDraw]).value ?? [];
  const getValue = (key: string) =>
    typed[key] ?? about.settings.find((setting) => setting.key === key)?.value;
  const settings = about.settings
    .filter(({ requires }) => Object.entries(requires).every(([key, value]) => getValue(key) === value))
    .flatMap((setting) => {
      if (setting.key !== "draw_from") return setting;
      return canDraw ? { ...setting, choices: ["", ...habitats.map(({ name }) => name)] } : [];
    });
  const changed = settings.filter(({ key, value }) => (typed[key] ?? value) !== value);
  const values = Object.fromEntries(changed.map(({ key }) => [key, typed[key] ?? ""]));
  const applicable = changed.length > 0 && changed.every(({ is_live }) => is_live);

  const field = ({ key, value, help, choices, placeholder }: Setting) => (
    <Field
      key={key}
      label={capitalised(key.replace(/.*\./, "").replaceAll("_", " "))}
      value={typed[key] ?? value}
      onChange={(text) => setTyped({ ...typed, [key]: text })}
      help={help.replaceAll("`", "")}
      choices={choices}
      placeholder={placeholder}
      problem={problem?.key === key ? problem : null}
    />
  );
  const start = () => attempt(send({ do: "start", values }));
  return (
    <Dialog title="Settings" wide onClose={onClose}>
      <form
        class="stack"
        onSubmit={(event) => {
          event.preventDefault();
          if (applicable) attempt(send({ do: "rules", values }));
          else if (changed.length > 0) start();
        }}
      >
        <fieldset class="fields">
          <legend>For a new world</legend>
          {settings.filter(({ is_live }) => !is_live).map(field)}
        </fieldset>
        <fieldset class="fields">
          <legend>Rules at this tick</legend>
          {settings.filter(({ is_live }) => is_live).map(field)}
        </fieldset>
        <footer class="spread">
          <div>
            {problem && !settings.some(({ key }) => key === problem.key) ? (
              <Problem problem={problem} />
            ) : (
              about.reports_to && <small>A world whose rules change stops scoring in the genebank.</small>
            )}
          </div>
          <div class="row">
            <button type="submit" disabled={busy || !applicable}>
              Apply to this world
            </button>
            <button type="button" class="primary" disabled={busy} onClick={start}>
              Start a new world
            </button>
          </div>
        </footer>
      </form>
    </Dialog>
  );
}
