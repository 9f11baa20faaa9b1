import { batch, computed, signal } from "@preact/signals";
import { ask, problemOf } from "../api";
import { about } from "../lab/connection";
import type { Problem } from "../wire";
import { draft, source } from "./drafts";

/** Changes whenever an answer about the draft might. */
export const conditions = computed(() =>
  JSON.stringify([source.value, draft.value.world ?? [about.value?.serial, about.value?.habitat]]),
);

/** One of the server's tools, and its latest answer. A new question cancels the one before. */
export class Analysis<T> {
  readonly result = signal<T | null>(null);
  readonly problem = signal<Problem | null>(null);
  /** From 0 to 1 while it runs. */
  readonly progress = signal<number | null>(null);
  readonly busy = computed(() => this.progress.value !== null);
  private readonly answered = signal<string | null>(null);
  readonly fresh = computed(() => this.answered.value === conditions.value);
  private running?: AbortController;

  constructor(private readonly tool: string) {}

  /** Resolves to the result, unless there was a problem or the question was cancelled. */
  async run(question: object): Promise<T | null> {
    this.running?.abort();
    this.running = new AbortController();
    const [{ signal }, asked] = [this.running, conditions.peek()];
    const onProgress = (share: number) => {
      if (!signal.aborted) this.progress.value = share;
    };
    onProgress(0);
    const [result, problem] = await ask<T>(this.tool, question, { signal, onProgress }).then(
      (result) => [result, null] as const,
      (error) => [null, problemOf(error)] as const,
    );
    if (signal.aborted) return null;
    this.settle(result, problem, asked);
    return result;
  }

  cancel(): void {
    this.running?.abort();
    this.progress.value = null;
  }

  clear(): void {
    this.settle(null, null, null);
  }

  private settle(result: T | null, problem: Problem | null, answered: string | null): void {
    batch(() => {
      this.cancel();
      this.result.value = result;
      this.problem.value = problem;
      this.answered.value = answered;
    });
  }
}
