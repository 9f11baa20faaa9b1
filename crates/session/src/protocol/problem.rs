//! An error as a client shows it.

use refugium_scenario::error::Error;
use schemars::JsonSchema;
use serde::Serialize;

const MAX_EXCERPT_BYTES: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Problem {
    pub message: String,
    pub help: Option<String>,
    /// The form field that caused the error.
    pub key: Option<String>,
    /// The line of an uploaded file that caused the error.
    pub excerpt: Option<String>,
}

impl From<Error> for Problem {
    fn from(Error { message, help, key, source_span, .. }: Error) -> Problem {
        let excerpt = source_span.filter(|span| !span.is_override).map(|span| {
            let line = span.text.lines().nth(span.line() - 1).unwrap_or_default();
            let line = &line[..line.floor_char_boundary(MAX_EXCERPT_BYTES)];
            format!("{}, line {}: {line}", span.name, span.line())
        });
        Problem { message, help, key: key.map(String::from), excerpt }
    }
}
