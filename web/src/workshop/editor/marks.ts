// What the debugger draws in the editor: breakpoints, and the line that runs next.
import { type EditorState, RangeSet, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, GutterMarker, gutterLineClass } from "@codemirror/view";

const BREAKPOINT = new (class extends GutterMarker {
  elementClass = "breakpoint";
})();
const RUNNING = Decoration.line({ class: "running" });

export const setBreakpoints = StateEffect.define<number[]>();
export const setRunning = StateEffect.define<number | null>();

const startsOf = ({ doc }: EditorState, lines: number[]) =>
  lines.filter((line) => line <= doc.lines).map((line) => doc.line(line).from);

export const breakpointMarks = StateField.define<RangeSet<GutterMarker>>({
  create: () => RangeSet.empty,
  update(marks, { effects, changes, state, docChanged }) {
    const lines = effects.find((effect) => effect.is(setBreakpoints))?.value;
    if (!lines && !docChanged) return marks;
    // A breakpoint stays with its instruction, and a gutter sees only marks at the start of a line.
    const moved = () => positions(marks).map((from) => state.doc.lineAt(changes.mapPos(from, 1)).from);
    const starts = new Set(lines ? startsOf(state, lines) : moved());
    return RangeSet.of(
      [...starts].map((from) => BREAKPOINT.range(from)),
      true,
    );
  },
  provide: (field) => gutterLineClass.from(field),
});

export const runningMark = StateField.define({
  create: () => Decoration.none,
  update(mark, { effects, changes, state }) {
    const line = effects.find((effect) => effect.is(setRunning))?.value;
    if (line === undefined) return mark.map(changes);
    return Decoration.set(startsOf(state, line ? [line] : []).map((from) => RUNNING.range(from)));
  },
  provide: (field) => EditorView.decorations.from(field),
});

export function breakpointLines(state: EditorState): number[] {
  return positions(state.field(breakpointMarks)).map((from) => state.doc.lineAt(from).number);
}

export function toggleBreakpoint(view: EditorView, position: number): boolean {
  const [lines, { number }] = [breakpointLines(view.state), view.state.doc.lineAt(position)];
  const toggled = lines.includes(number) ? lines.filter((line) => line !== number) : [...lines, number];
  view.dispatch({ effects: setBreakpoints.of(toggled) });
  return true;
}

function positions(marks: RangeSet<GutterMarker>): number[] {
  const found = [];
  for (const cursor = marks.iter(); cursor.value; cursor.next()) found.push(cursor.from);
  return found;
}
