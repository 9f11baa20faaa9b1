import { acceptCompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, insertNewlineKeepIndent } from "@codemirror/commands";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { Prec } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
  type ViewUpdate,
} from "@codemirror/view";
import { effect, signal, untracked } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { InstructionHelp } from "../../wire";
import { editDraft, sessionKey, source } from "../drafts";
import { breakpoints, check, moment, revealed, review, tab, test } from "../state";
import { diagnostics } from "./diagnostics";
import styles from "./editor.css?inline";
import { geneLanguage, instructionOn, isTypedOut, type Vocabulary, vocabularyOf } from "./language";
import {
  breakpointLines,
  breakpointMarks,
  runningMark,
  setBreakpoints,
  setRunning,
  toggleBreakpoint,
} from "./marks";

export const underCursor = signal<InstructionHelp | undefined>(undefined);

export function Editor({ instructions }: { instructions: InstructionHelp[] }) {
  const host = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    // In a shadow root CodeMirror adopts its styles. Elsewhere it writes a <style>, which our policy forbids.
    const root = host.current?.attachShadow({ mode: "open" });
    if (!root) return;
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(styles);
    root.adoptedStyleSheets = [sheet];
    const view = new EditorView({
      root,
      parent: root,
      doc: source.peek(),
      extensions: extensions(vocabularyOf(instructions)),
    });
    view.dispatch({ effects: setBreakpoints.of(breakpoints.peek()) });
    if (!source.peek()) view.focus();
    const stops = follow(view);
    return () => {
      for (const stop of stops) stop();
      view.destroy();
    };
  }, []);
  return <div class="editor" ref={host} />;
}

function extensions(vocabulary: Vocabulary) {
  const ownKey = sessionKey.peek();
  const testIt = () => {
    test();
    return true;
  };
  // The page's state leads back to the editor, which takes no change in the middle of another.
  const report = ({ view, docChanged }: ViewUpdate) =>
    queueMicrotask(() => {
      if (sessionKey.peek() !== ownKey) return;
      const { state } = view;
      if (docChanged && state.doc.toString() !== source.peek()) editDraft({ source: state.doc.toString() });
      if (String(breakpointLines(state)) !== String(breakpoints.peek()))
        breakpoints.value = breakpointLines(state);
      underCursor.value = instructionOn(state.doc.lineAt(state.selection.main.head), vocabulary);
    });
  return [
    Prec.highest(
      keymap.of([
        { key: "Enter", run: (view) => isTypedOut(view.state) && insertNewlineKeepIndent(view) },
        { key: "Tab", run: acceptCompletion },
        { key: "Mod-Enter", run: testIt },
        { key: "F9", run: (view) => toggleBreakpoint(view, view.state.selection.main.head) },
      ]),
    ),
    keymap.of([...defaultKeymap, ...historyKeymap]),
    history(),
    geneLanguage(vocabulary),
    lineNumbers({ domEventHandlers: { mousedown: (view, line) => toggleBreakpoint(view, line.from) } }),
    lintGutter(),
    breakpointMarks,
    runningMark,
    highlightActiveLine(),
    highlightActiveLineGutter(),
    highlightSpecialChars(),
    placeholder("One instruction a line, such as: sleep 100"),
    EditorView.lineWrapping,
    EditorView.darkTheme.of(true),
    EditorView.contentAttributes.of({ "aria-label": "Genome" }),
    EditorView.domEventHandlers({ beforeinput: typeOverSelection }),
    EditorView.updateListener.of(report),
  ];
}

/** Left to itself, Chromium would carry the old text's colour over in a style that our policy forbids. */
function typeOverSelection({ inputType, data }: InputEvent, view: EditorView): boolean {
  if (inputType !== "insertText" || !data || view.state.selection.main.empty) return false;
  view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
  return true;
}

/** Keeps the editor in step with the rest of the page. Returns the ways to stop. */
function follow(view: EditorView): (() => void)[] {
  revealed.value = null;
  return [
    source.subscribe((insert) => {
      const { doc } = view.state;
      if (insert !== doc.toString()) view.dispatch({ changes: { from: 0, to: doc.length, insert } });
    }),
    effect(() => {
      const [reviewed, checked] = [review.result.value, check.fresh.value ? check.result.value : null];
      if (!reviewed || !review.fresh.value || source.value !== view.state.doc.toString()) return;
      untracked(() =>
        view.dispatch(setDiagnostics(view.state, diagnostics(view.state.doc, reviewed, checked))),
      );
    }),
    effect(() => {
      const now = tab.value === "debug" && moment.fresh.value ? moment.result.value : null;
      const line = now?.next_thread ? now.threads[now.next_thread - 1]?.line : now?.recent.at(-1)?.line;
      const start = line && line <= view.state.doc.lines ? view.state.doc.line(line).from : null;
      // While the user types, the cursor is what must stay in view.
      const scroll =
        start === null || view.hasFocus ? [] : [EditorView.scrollIntoView(start, { yMargin: 60 })];
      untracked(() => view.dispatch({ effects: [setRunning.of(line ?? null), ...scroll] }));
    }),
    revealed.subscribe((wanted) => {
      if (!wanted) return;
      const { from, text } = view.state.doc.line(Math.min(wanted.line, view.state.doc.lines));
      const anchor = from + Math.max(text.search(/\S/), 0);
      view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { yMargin: 120 }) });
      view.focus();
    }),
  ];
}
