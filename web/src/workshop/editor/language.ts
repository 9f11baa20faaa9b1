// Colours, completion and help. Only the server's assembler says what is valid.
import { autocompletion, type CompletionContext, selectedCompletion } from "@codemirror/autocomplete";
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import type { EditorState, Extension, Line } from "@codemirror/state";
import { hoverTooltip } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { InstructionHelp } from "../../wire";

export type Vocabulary = Map<string, InstructionHelp>;

const WORD = /[\p{L}\p{N}_-]+/u;
const MARKED_LABELS = /^\s*nop\s+([\p{L}\p{N}_-]+)/gimu;

export const vocabularyOf = (instructions: InstructionHelp[]): Vocabulary =>
  new Map(instructions.map((instruction) => [instruction.name.toLowerCase(), instruction]));

export function instructionOn(line: Line, vocabulary: Vocabulary): InstructionHelp | undefined {
  return vocabulary.get(line.text.match(/^[\s["']*(\w+)/)?.[1]?.toLowerCase() ?? "");
}

export function geneLanguage(vocabulary: Vocabulary): Extension {
  const colours = HighlightStyle.define([
    { tag: tags.comment, class: "comment" },
    { tag: tags.labelName, class: "label" },
    { tag: tags.number, class: "number" },
    { tag: tags.keyword, class: "instruction" },
  ]);
  return [
    tokens(vocabulary),
    syntaxHighlighting(colours),
    autocompletion({ override: [(context) => complete(context, vocabulary)], icons: false }),
    help(vocabulary),
  ];
}

/** Whether accepting the chosen completion would add nothing, so that Enter should begin a line instead. */
export function isTypedOut(state: EditorState): boolean {
  const { head } = state.selection.main;
  const typed = state.sliceDoc(state.doc.lineAt(head).from, head).split(/\s/).at(-1);
  return typed?.toLowerCase() === selectedCompletion(state)?.label.toLowerCase();
}

function tokens(vocabulary: Vocabulary) {
  return StreamLanguage.define({
    languageData: { commentTokens: { line: "#" } },
    startState: () => ({ inComment: false, wantsLabel: false }),
    token(stream, state) {
      if (stream.sol()) state.wantsLabel = false;
      if (state.inComment || stream.match("/*")) {
        state.inComment = !stream.match(/^.*?\*\//);
        if (state.inComment) stream.skipToEnd();
        return "comment";
      }
      if (stream.match(/^(#|\/\/).*/)) return "comment";
      if (!stream.match(WORD)) {
        stream.next();
        return null;
      }
      const instruction = vocabulary.get(stream.current().toLowerCase());
      const isLabel = state.wantsLabel || instruction?.name === "nop";
      state.wantsLabel = !state.wantsLabel && instruction?.operand === "label";
      return isLabel
        ? "labelName"
        : instruction
          ? "keyword"
          : /^\d+$/.test(stream.current())
            ? "number"
            : null;
    },
  });
}

function complete({ state, pos, explicit }: CompletionContext, vocabulary: Vocabulary) {
  const line = state.doc.lineAt(pos);
  const [, name, typed] = line.text.slice(0, pos - line.from).match(/^\s*(\w+\s+)?([\p{L}\p{N}_-]*)$/u) ?? [];
  if (typed === undefined || (!typed && !explicit)) return null;
  const from = pos - typed.length;
  if (!name) {
    const options = [...vocabulary.values()].map(({ name, operand, meaning }) => ({
      label: name,
      detail: operand === "unused" ? undefined : operand,
      info: meaning,
    }));
    return { from, options };
  }
  const instruction = instructionOn(line, vocabulary);
  // A number is whole as it stands, and `nop` makes a label instead of seeking one.
  if (instruction?.operand !== "label" || instruction.name === "nop" || /^\d/.test(typed)) return null;
  const marked = [...state.doc.toString().matchAll(MARKED_LABELS)].map(([, label = ""]) => label);
  // Only labels that begin as typed, since the one that is meant may not be marked yet.
  const fitting = [...new Set(marked)].filter((label) => label.toLowerCase().startsWith(typed.toLowerCase()));
  return { from, options: fitting.map((label) => ({ label })) };
}

function help(vocabulary: Vocabulary): Extension {
  return hoverTooltip(({ state }, position) => {
    const [word, instruction] = [
      state.wordAt(position),
      instructionOn(state.doc.lineAt(position), vocabulary),
    ];
    if (
      !word ||
      !instruction ||
      vocabulary.get(state.sliceDoc(word.from, word.to).toLowerCase()) !== instruction
    )
      return null;
    const dom = Object.assign(document.createElement("p"), {
      className: "help",
      textContent: instruction.meaning,
    });
    return { pos: word.from, end: word.to, create: () => ({ dom }) };
  });
}
