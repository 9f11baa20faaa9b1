import { effect, signal, untracked } from "@preact/signals";
import type { AssemblyResult, Check, DebuggerState, Explanation, Ranking } from "../wire";
import { Analysis } from "./Analysis";
import { draft, sessionKey } from "./drafts";

export const TABS = { check: "Check", debug: "Debug", explain: "Explain", tournament: "Tournament" };

export const tab = signal<keyof typeof TABS>("check");
export const review = new Analysis<AssemblyResult>("review");
export const check = new Analysis<Check>("check");
export const moment = new Analysis<DebuggerState>("debug");
export const explanation = new Analysis<Explanation>("explain");
export const ranking = new Analysis<Ranking>("tournament");
export const ANALYSES = [review, check, moment, explanation, ranking];

/** Lines, counted from 1. */
export const breakpoints = signal<number[]>([]);
/** Set this to move the editor's cursor to a line. */
export const revealed = signal<{ line: number } | null>(null);

effect(() => {
  if (!sessionKey.value) return;
  untracked(() => {
    for (const analysis of ANALYSES) analysis.clear();
    breakpoints.value = [];
  });
});

/** Only `explain` and `tournament` need the whole ancestry, which can be long. */
export const briefDraft = () => ({ ...draft.peek(), line: draft.peek().line.slice(-1) });

export function test(): void {
  tab.value = "check";
  check.run(briefDraft());
}

export function reveal(line: number): void {
  revealed.value = { line };
}
