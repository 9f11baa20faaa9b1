//! What the workshop's commands share when they print.

use std::io::{self, Write};

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use refugium_scenario::Result;
use refugium_scenario::format::escape_control_chars;
use refugium_scenario::limit::Limit;
use serde::Serialize;

#[derive(Args)]
pub struct OutputFlags {
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl OutputFlags {
    /// Names and labels are user input, so control characters in the text are escaped.
    pub fn print_result<T: Serialize>(
        &self,
        result: &T,
        out: &mut dyn Write,
        write_text: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        if self.json {
            serde_json::to_writer_pretty(&mut *out, result).map_err(io::Error::from)?;
            return Ok(writeln!(out)?);
        }
        let mut text = Vec::new();
        write_text(&mut text)?;
        Ok(out.write_all(escape_control_chars(&String::from_utf8_lossy(&text)).as_bytes())?)
    }
}

/// Accepts `20,000` and `2e4` too, as `run --ticks` does.
pub fn parse_count(text: &str) -> Result<u64, String> {
    text.parse::<Limit>()?.finite().ok_or_else(|| "it must be finite".into())
}

/// Shows a bar on a terminal. `work` calls its argument with the total number of parts after each part.
pub fn run_with_progress<T>(work: impl FnOnce(&(dyn Fn(u64) + Sync)) -> T) -> T {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left").expect("a valid template");
    let bar = ProgressBar::no_length().with_style(style);
    let result = work(&|part_count| {
        bar.set_length(part_count);
        bar.inc(1);
    });
    bar.finish_and_clear();
    result
}

pub fn write_notes(notes: &[String], out: &mut dyn Write) -> io::Result<()> {
    notes.iter().try_for_each(|note| writeln!(out, "{note}"))
}

pub fn join_with_spaces(values: impl IntoIterator<Item = impl ToString>) -> String {
    values.into_iter().map(|value| value.to_string()).collect::<Vec<_>>().join(" ")
}
