//! What is wrong with a genome's text, and where.

use std::fmt;
use std::ops::Range;

/// Displays as `line 3: MESSAGE; HELP`. The text is safe to print: control characters are escaped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AssembleError {
    pub message: String,
    /// The likely fix, such as "did you mean `push`?".
    pub help: Option<String>,
    /// The bytes of the source that are at fault.
    pub span: Range<usize>,
    /// Counted from 1.
    pub line: usize,
}

impl AssembleError {
    pub(super) fn help(self, help: impl Into<String>) -> AssembleError {
        AssembleError { help: Some(help.into()), ..self }
    }

    pub(super) fn did_you_mean(self, fix: Option<&str>) -> AssembleError {
        match fix {
            Some(fix) => self.help(format!("did you mean {}?", quoted(fix))),
            None => self,
        }
    }
}

impl fmt::Display for AssembleError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)?;
        self.help.iter().try_for_each(|help| write!(f, "; {help}"))
    }
}

impl std::error::Error for AssembleError {}

const LONGEST_QUOTE: usize = 40;

pub(super) fn quoted(text: &str) -> String {
    let start: String = text.chars().take(LONGEST_QUOTE).collect();
    format!("`{}{}`", start.escape_debug(), if start.len() < text.len() { "…" } else { "" })
}
