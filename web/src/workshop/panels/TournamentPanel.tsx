import { signal } from "@preact/signals";
import { Swords, X } from "lucide-preact";
import { useState } from "preact/hooks";
import { problemOf } from "../../api";
import { grouped } from "../../format";
import { Field } from "../../ui/Field";
import { Problem } from "../../ui/Problem";
import { useLoad } from "../../ui/useLoad";
import type { DraftSummary, EditorReference, Fitness, Ranking, TournamentRequest } from "../../wire";
import { getTitle, loadDraft } from "../draftStore";
import { draft, listOtherDrafts } from "../drafts";
import { Notes, Progress, Toggle, Whisker } from "../parts";
import { ranking } from "../state";

const NUMBERS = { rounds: "Rounds", ticks: "Ticks in a contest", animals: "Animals of each", seed: "Seed" };
const SWITCHES = {
  parent: "Its parent",
  founders: "All the founders",
  duels: "Duels, not one melee",
  mutation: "Copying errors",
  invade: "Invade from rare",
};
type Form = Omit<TournamentRequest, "draft" | "drafts">;

/** What the user has changed of the form. */
const changes = signal<Partial<Form>>({});
const formatCoefficient = (value: number) => `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(3)}`;
const precisely = (share: number) => `${(100 * share).toFixed(1)}%`;

/** The id of each draft, by a name that is unique among the rivals. */
function nameDrafts(summaries: DraftSummary[]): Map<string, string> {
  const ids = new Map<string, string>();
  for (const summary of summaries) {
    let name = `${getTitle(summary)} (draft)`;
    for (let index = 2; ids.has(name); index++) name = `${getTitle(summary)} (draft ${index})`;
    ids.set(name, summary.version.id);
  }
  return ids;
}

export function TournamentPanel({ handbook: { tournament, founders } }: { handbook: EditorReference }) {
  const [typed, setTyped] = useState("");
  const draftIds = nameDrafts(useLoad(listOtherDrafts, []).value?.drafts ?? []);
  const form: Form = {
    rivals: [],
    parent: false,
    founders: false,
    duels: tournament.format === "duels",
    mutation: Boolean(tournament.mutation),
    invade: false,
    rounds: String(tournament.rounds),
    ticks: String(tournament.ticks),
    animals: "",
    seed: String(tournament.seed),
    ...changes.value,
  };
  const change = (some: Partial<Form>) => {
    changes.value = { ...changes.value, ...some };
  };
  const addRival = () => {
    const rivals = [...new Set([...form.rivals, typed.trim()])].filter(Boolean);
    change({ rivals });
    setTyped("");
    return rivals;
  };
  const play = async () => {
    const names = addRival();
    const ids = names.flatMap((name) => draftIds.get(name) ?? []);
    try {
      const drafts = (await Promise.all(ids.map(loadDraft))).flatMap((state) => state?.draft ?? []);
      const rivals = names.filter((name) => !draftIds.has(name));
      ranking.run({ ...form, draft: draft.peek(), rivals, drafts } satisfies TournamentRequest);
    } catch (error) {
      ranking.problem.value = problemOf(error);
    }
  };
  const toggle = (key: keyof typeof SWITCHES) => (
    <Toggle label={SWITCHES[key]} on={form[key]} onChange={(on) => change({ [key]: on })} />
  );
  const problem = ranking.problem.value;
  return (
    <>
      <form
        class="stack"
        onSubmit={(event) => {
          event.preventDefault();
          play();
        }}
      >
        <section>
          <h3>Rivals</h3>
          <div class="row rivals">
            {form.rivals.map((name) => (
              <button
                key={name}
                type="button"
                aria-label={`Remove ${name}`}
                onClick={() => change({ rivals: form.rivals.filter((other) => other !== name) })}
              >
                {name} <X aria-hidden="true" />
              </button>
            ))}
            <input
              aria-label="Add a rival"
              placeholder="A founder, a species or a draft"
              list="rivals"
              value={typed}
              onInput={({ currentTarget }) => setTyped(currentTarget.value)}
              onKeyDown={(event) => {
                if (event.key !== "Enter" || !typed) return;
                event.preventDefault();
                addRival();
              }}
            />
            <datalist id="rivals">
              {[...draftIds.keys(), ...founders.map(({ name }) => name)].map((name) => (
                <option key={name} value={name} />
              ))}
            </datalist>
            {toggle("parent")}
            {toggle("founders")}
          </div>
          <small>With no rival it meets its nearest known ancestor or, if it has none, the founders.</small>
        </section>
        <div class="fields">
          {(Object.keys(NUMBERS) as (keyof typeof NUMBERS)[]).map((key) => (
            <Field
              key={key}
              label={NUMBERS[key]}
              value={form[key]}
              placeholder={key === "animals" ? "Fill the world" : undefined}
              problem={problem?.key === key ? problem : null}
              onChange={(value) => change({ [key]: value })}
            />
          ))}
        </div>
        <div class="row">
          <button type="submit" class="primary">
            <Swords aria-hidden="true" /> Play the tournament
          </button>
          {toggle("duels")}
          {toggle("mutation")}
          {toggle("invade")}
        </div>
      </form>
      <Problem problem={problem?.key && problem.key in NUMBERS ? null : problem} />
      <Progress of={ranking} again={play} />
      {ranking.result.value && <Standings result={ranking.result.value} />}
    </>
  );
}

function Standings({ result }: { result: Ranking }) {
  const { standings, summary, contests, tournament, habitat, width, height } = result;
  const even = tournament.format === "duels" ? 0.5 : 1 / standings.length;
  return (
    <section class={ranking.fresh.value && !ranking.busy.value ? "standings" : "standings stale"}>
      <h2>{summary}</h2>
      <small>
        {grouped(contests)} contests of {grouped(tournament.ticks ?? 0)} ticks in {habitat}, {grouped(width)}{" "}
        × {grouped(height)}, seed {tournament.seed}. Each entrant starts with{" "}
        {grouped(tournament.animals ?? 0)}. Copying errors are {tournament.mutation ? "on" : "off"}.
      </small>
      <Notes notes={result.notes} />
      <div class="scroller">
        <table class="sheet" aria-label="Standings">
          <thead>
            <tr>
              <th class="number">Rank</th>
              <th>Animal</th>
              <th class="number">Share</th>
              <th colSpan={2}>95% interval</th>
              <th class="number">Won</th>
              <th class="number">Died out</th>
              {standings[0]?.against.map((_, index) => (
                <th key={index} class="number">
                  v {index + 1}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {standings.map(({ name, share, wins, extinctions, against, entrant }, index) => (
              <tr key={entrant} aria-current={entrant === 0}>
                <td class="number">{index + 1}</td>
                <td>{name}</td>
                <td class="number">{precisely(share.mean)}</td>
                <td class="share">
                  <Whisker share={share} even={even} />
                </td>
                <td class="number dim">
                  {precisely(share.low)}–{precisely(share.high)}
                </td>
                <td class="number">{grouped(wins)}</td>
                <td class="number">{grouped(extinctions)}</td>
                {against.map((share, rival) => (
                  <td key={rival} class="number">
                    {share == null ? "–" : `${Math.round(100 * share)}%`}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <small class="footnote">
        <b>Share</b> is its family's part of the animals born in a contest that are alive when it ends. The
        upright mark is an even share.
      </small>
      {result.resident != null && (
        <FitnessTable
          title={`Fitness in an established population of ${result.resident}`}
          rows={standings
            .filter(({ entrant }) => entrant + 1 < standings.length)
            .map(({ name, fitness }) => ({ name, fitness }))}
        />
      )}
      {result.invasions && (
        <FitnessTable
          title={result.invasions.summary}
          rows={result.invasions.pairs.map(({ invader, resident, fitness }) => ({
            name: `${invader} into ${resident}`,
            fitness,
          }))}
        />
      )}
    </section>
  );
}

function FitnessTable({
  title,
  rows,
}: {
  title: string;
  rows: { name: string; fitness?: Fitness | null }[];
}) {
  return (
    <>
      <h3>{title}</h3>
      <div class="scroller">
        <table class="sheet" aria-label={title}>
          <thead>
            <tr>
              <th>Animal</th>
              <th class="number">Selection coefficient per generation</th>
              <th class="number">95% interval</th>
            </tr>
          </thead>
          <tbody>
            {rows.map(({ name, fitness }, index) => (
              <tr key={index}>
                <td>{name}</td>
                <td class="number">{fitness ? formatCoefficient(fitness.selection_coefficient) : "–"}</td>
                <td class="number dim">
                  {fitness && `${formatCoefficient(fitness.low)} to ${formatCoefficient(fitness.high)}`}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </>
  );
}
