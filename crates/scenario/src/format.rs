//! Formatting of numbers and commands for messages.

use std::borrow::Cow;

/// `1234567` as `1,234,567`.
pub fn format_thousands(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", format_thousands(number / 1000), number % 1000),
    }
}

/// `1 animal`, `2,000 animals`, `3 species`.
pub fn format_count(number: u64, noun: &str) -> String {
    let plural = if number == 1 || noun.ends_with("species") { "" } else { "s" };
    format!("{} {noun}{plural}", format_thousands(number))
}

/// A fraction strictly between 0 and 1 never rounds to `0%` or `100%`.
pub fn format_percent(part: u64, total: u64) -> String {
    match (part as f64 / total.max(1) as f64 * 100.0).round() {
        0.0 if part > 0 => "under 1%".into(),
        100.0 if part < total => "over 99%".into(),
        rounded => format!("{rounded}%"),
    }
}

/// Replaces control characters, which a terminal would interpret.
pub fn escape_control_chars(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}

/// A line that a POSIX shell splits into exactly `refugium` and these arguments.
pub fn format_command_line(arguments: &[impl AsRef<str>]) -> String {
    let quoted = arguments.iter().map(|argument| quote_argument(argument.as_ref()));
    std::iter::once("refugium".into()).chain(quoted).collect::<Vec<_>>().join(" ")
}

fn quote_argument(argument: &str) -> Cow<'_, str> {
    let is_unquoted = |c: char| c.is_ascii_alphanumeric() || "-_./=:".contains(c);
    if !argument.starts_with('=') && !argument.is_empty() && argument.chars().all(is_unquoted) {
        return argument.into();
    }
    shlex::try_quote(argument).unwrap_or_default()
}
