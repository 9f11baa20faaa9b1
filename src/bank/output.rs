//! What `refugium bank` prints.

use std::io::Write;

use refugium_scenario::error::Result;
use refugium_scenario::format::escape_control_chars;
use serde::Serialize;

pub struct Output<'a> {
    pub out: &'a mut dyn Write,
    pub json: bool,
}

impl Output<'_> {
    /// Prints `value` with `--json`, or else the result of `format_text`.
    pub fn print(&mut self, value: &impl Serialize, format_text: impl FnOnce() -> String) -> Result<()> {
        // A genebank from elsewhere can contain any text. JSON escapes control characters itself.
        let text = if self.json {
            serde_json::to_string(value).expect("plain data")
        } else {
            escape_control_chars(&format_text())
        };
        Ok(writeln!(self.out, "{}", text.trim_end())?)
    }
}

/// Prints to standard error.
pub fn print_note(text: &str) {
    let _ = writeln!(std::io::stderr(), "{}", escape_control_chars(text));
}
