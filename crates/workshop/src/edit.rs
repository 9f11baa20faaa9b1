//! One-statement edits, applied to a genome's words or to its source text.

use std::ops::Range;

use refugium_genome::{Op, Word};

use crate::subject::GenomeUnderTest;

/// `before` is an address, or the genome's length for its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GenomeEdit {
    Delete { address: usize },
    Replace { address: usize, word: Word },
    Insert { before: usize, word: Word },
    Move { address: usize, before: usize },
}

impl GenomeEdit {
    /// The address of the statement that the edit changes, or that an insertion follows.
    pub fn get_address(self) -> usize {
        match self {
            GenomeEdit::Insert { before, .. } => before.saturating_sub(1),
            GenomeEdit::Delete { address }
            | GenomeEdit::Replace { address, .. }
            | GenomeEdit::Move { address, .. } => address,
        }
    }

    pub fn apply_to_words(self, words: &[Word]) -> Vec<Word> {
        let mut words = words.to_vec();
        match self {
            GenomeEdit::Delete { address } => _ = words.remove(address),
            GenomeEdit::Replace { address, word } => words[address] = word,
            GenomeEdit::Insert { before, word } => words.insert(before, word),
            GenomeEdit::Move { address, before } => {
                let word = words.remove(address);
                words.insert(before - usize::from(before > address), word);
            }
        }
        words
    }

    /// Keeps the syntax, the layout and the comments of the other statements.
    pub fn apply_to_source(self, subject: &GenomeUnderTest) -> String {
        let editor = SourceEditor::new(subject);
        let mut replacements = match self {
            GenomeEdit::Delete { address } => vec![(editor.get_full_range(address), String::new())],
            GenomeEdit::Replace { address, word } => {
                vec![(editor.get_statement_range(address), editor.format_statement(word))]
            }
            GenomeEdit::Insert { before, word } => {
                let indent = editor.get_indent(word.op() == Op::Nop);
                vec![editor.plan_insertion(before, &(indent + &editor.format_statement(word)))]
            }
            GenomeEdit::Move { address, before } => {
                let range = editor.get_full_range(address);
                let text = match editor.syntax {
                    Syntax::Lines => subject.source[range.clone()].trim_end(),
                    Syntax::Pairs | Syntax::Numbers => &subject.source[editor.get_statement_range(address)],
                };
                vec![(range, String::new()), editor.plan_insertion(before, text)]
            }
        };
        // From the end backwards, so that the remaining offsets stay valid.
        replacements.sort_by_key(|(range, _)| (range.start, range.end));
        let mut source = subject.source.clone();
        for (range, text) in replacements.into_iter().rev() {
            source.replace_range(range, &text);
        }
        source
    }

    /// An imperative clause.
    pub fn describe(self, subject: &GenomeUnderTest) -> String {
        let format_target = |before: usize| match before.checked_sub(1) {
            Some(previous) => format!("after {}", subject.format_instruction(previous)),
            None => format!("before {}", subject.format_instruction(0)),
        };
        match self {
            GenomeEdit::Delete { address } => format!("delete {}", subject.format_instruction(address)),
            GenomeEdit::Replace { address, word } => {
                format!(
                    "replace {} with `{}`",
                    subject.format_instruction(address),
                    subject.format_word(word)
                )
            }
            GenomeEdit::Insert { before, word } => {
                format!("insert `{}` {}", subject.format_word(word), format_target(before))
            }
            GenomeEdit::Move { address, before } => {
                format!("move {} to just {}", subject.format_instruction(address), format_target(before))
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Syntax {
    /// `sleep 9`, one statement a line.
    Lines,
    /// `["sleep", 9],`
    Pairs,
    /// Encoded words.
    Numbers,
}

/// Maps addresses to byte ranges of the source.
struct SourceEditor<'a> {
    subject: &'a GenomeUnderTest,
    syntax: Syntax,
}

impl<'a> SourceEditor<'a> {
    fn new(subject: &'a GenomeUnderTest) -> SourceEditor<'a> {
        let (before, first) = subject.source.split_at(subject.listing.spans[0].start);
        let syntax = if first.starts_with(|c: char| c.is_ascii_digit()) {
            Syntax::Numbers
        } else if before.rsplit('\n').next().is_some_and(|line| line.contains('[')) {
            Syntax::Pairs
        } else {
            Syntax::Lines
        };
        SourceEditor { subject, syntax }
    }

    fn format_statement(&self, word: Word) -> String {
        let text = self.subject.format_word(word);
        match self.syntax {
            Syntax::Lines => text,
            Syntax::Pairs => {
                let (name, operand) = text.split_once(' ').unwrap_or((&text, "0"));
                format!("[\"{name}\", {operand}]")
            }
            Syntax::Numbers => word.bits().to_string(),
        }
    }

    fn get_statement_range(&self, address: usize) -> Range<usize> {
        let (source, span) = (&self.subject.source, self.subject.listing.spans[address].clone());
        if self.syntax != Syntax::Pairs {
            return span;
        }
        let start = source[..span.start].rfind('[').unwrap_or(span.start);
        start..span.end + source[span.end..].find(']').map_or(0, |offset| offset + 1)
    }

    /// The statement with its separator: its whole line, or up to the comma after it.
    fn get_full_range(&self, address: usize) -> Range<usize> {
        let Range { start, end } = self.get_statement_range(address);
        let (before, after) = (&self.subject.source[..start], &self.subject.source[end..]);
        if self.syntax != Syntax::Lines {
            return start..end + usize::from(after.starts_with(','));
        }
        let line_start = before.rfind('\n').map_or(0, |offset| offset + 1);
        line_start..end + after.find('\n').map_or(after.len(), |offset| offset + 1)
    }

    /// The indent of the first label, or of the first word that is not one.
    fn get_indent(&self, is_label: bool) -> String {
        let address =
            self.subject.words().iter().position(|word| (word.op() == Op::Nop) == is_label).unwrap_or(0);
        let text = &self.subject.source[self.get_full_range(address)];
        text.chars().take_while(|&c| c == ' ' || c == '\t').collect()
    }

    /// The empty range at which to insert `statement`, and `statement` with its separator.
    fn plan_insertion(&self, before: usize, statement: &str) -> (Range<usize>, String) {
        let separator = if self.syntax == Syntax::Lines { "\n" } else { "," };
        if before < self.subject.words().len() {
            let offset = self.get_full_range(before).start;
            return (offset..offset, format!("{statement}{separator}"));
        }
        let offset = self.get_full_range(before - 1).end;
        if self.subject.source[..offset].ends_with(separator) {
            return (offset..offset, format!("{statement}{separator}"));
        }
        (offset..offset, format!("{separator}{statement}"))
    }
}

#[cfg(test)]
mod tests {
    use refugium_genome::assemble;

    use super::*;

    #[test]
    fn source_edits_match_word_edits_in_every_syntax() {
        let word = Word::new(Op::Sleep, 7);
        for source in [
            "# [é]\nnop 1\n  look # comment\r\n\n  jmpB 1",
            r#"["nop",1],["look",0],["jmpB",1]"#,
            "[\n  [\"nop\", 1], // a\n  [\"look\"],\n  [\"jmpB\", 1],\n]\n",
            "[1, 369098752, 234881025]",
        ] {
            let subject = GenomeUnderTest::parse("test", source).unwrap();
            let mut edits = Vec::new();
            for before in 0..=3 {
                edits.push(GenomeEdit::Insert { before, word });
                edits.extend((0..3).map(|address| GenomeEdit::Move { address, before }));
            }
            for address in 0..3 {
                edits.extend([GenomeEdit::Delete { address }, GenomeEdit::Replace { address, word }]);
            }
            for edit in edits {
                let edited = edit.apply_to_source(&subject);
                let expected = edit.apply_to_words(subject.words());
                assert_eq!(assemble(&edited).unwrap().words(), expected, "{edit:?} gave {edited:?}");
            }
        }
    }

    #[test]
    fn moved_line_keeps_its_comment_and_indent() {
        let subject = GenomeUnderTest::parse("test", "nop a\n  look # why\n  move\n").unwrap();
        let edit = GenomeEdit::Move { address: 1, before: 3 };
        assert_eq!(edit.apply_to_source(&subject), "nop a\n  move\n  look # why\n");
    }
}
