import type { Diagnostic as EditorDiagnostic } from "@codemirror/lint";
import type { Text } from "@codemirror/state";
import { render } from "preact";
import { capitalised } from "../../format";
import type { AssemblyResult, Check, Diagnostic } from "../../wire";
import { Prose } from "../parts";

/** A check of the same text knows more than its review does. */
export function diagnostics(doc: Text, review: AssemblyResult, check: Check | null): EditorDiagnostic[] {
  if (review.fails) {
    const { from, to, message, help } = review.fails;
    return from < to ? [{ from, to, severity: "error", ...worded(message, help) }] : [];
  }
  const findings: Diagnostic[] = check?.findings ?? review.assembles.warnings;
  return findings.flatMap(({ line, statement, severity, message, fix }) => {
    if (!line || !statement) return [];
    const { from, text } = doc.line(line);
    // The server counts code points, and the editor UTF-16 units.
    const getOffset = (column: number) => from + [...text].slice(0, column - 1).join("").length;
    const { column, length } = statement;
    return { from: getOffset(column), to: getOffset(column + length), severity, ...worded(message, fix) };
  });
}

function worded(message: string, fix?: string | null) {
  const renderMessage = () => {
    const element = document.createElement("div");
    const sentences = [message, fix ?? ""].map((text) => (
      <p key={text}>
        <Prose text={capitalised(text)} />
      </p>
    ));
    render(sentences, element);
    return element;
  };
  return { message, renderMessage };
}
