use std::io::{self, Write};
use std::process::ExitCode;

use clap::Args;
use refugium_scenario::Result;
use refugium_scenario::format::{format_count, format_thousands};
use refugium_workshop::check::{Check, check_genome};
use refugium_workshop::diagnostic::{Diagnostic, Severity};

use super::input::{ANIMAL_HELP, InputFlags};
use super::output::{OutputFlags, write_notes};

#[derive(Args)]
pub struct CheckFlags {
    #[arg(help = ANIMAL_HELP)]
    animal: String,
    /// Exit with status 1 unless it breeds true
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    output: OutputFlags,
}

pub fn run(flags: &CheckFlags, out: &mut dyn Write) -> Result<ExitCode> {
    let subject = flags.input.load_genome(&flags.animal)?;
    let habitat = flags.input.load_habitat(std::slice::from_ref(&subject), &["width", "height"])?;
    let check = check_genome(&subject, &habitat)?;
    flags.output.print_result(&check, out, |out| {
        write_heading(&check, out)?;
        write_details(&check, out)?;
        check.diagnostics.iter().try_for_each(|diagnostic| write_diagnostic(diagnostic, out))
    })?;
    Ok(if flags.strict && !check.breeds_true { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

pub(super) fn write_heading(check: &Check, out: &mut dyn Write) -> io::Result<()> {
    let species = if check.name == check.species { String::new() } else { format!(" ({})", check.species) };
    let word_count = format_count(check.words as u64, "word");
    writeln!(out, "{}{species}: {word_count}, in {}\n{}", check.name, check.habitat, check.summary)?;
    match check.tasks.as_deref() {
        None => Ok(()),
        Some([]) => writeln!(out, "It performs no task."),
        Some(tasks) => {
            writeln!(out, "It performs {}: {}.", format_count(tasks.len() as u64, "task"), tasks.join(", "))
        }
    }
}

fn write_details(check: &Check, out: &mut dyn Write) -> io::Result<()> {
    if let Some(breeding) = check.breeding {
        let tick = format_thousands(breeding.first_child);
        writeln!(out, "As a founder it has its first child on tick {tick}.")?;
    }
    if let Some(colony) = check.colony {
        let population = format_thousands(colony.population as u64);
        let squares = format_count(colony.squares.into(), "square");
        writeln!(out, "On {squares}, one becomes {population} in {}.", format_count(colony.ticks, "tick"))?;
    }
    write_notes(&check.notes, out)
}

pub(super) fn write_diagnostic(diagnostic: &Diagnostic, out: &mut dyn Write) -> io::Result<()> {
    let severity = if diagnostic.severity == Severity::Error { "problem" } else { "warning" };
    writeln!(out, "\n{severity}: {}", diagnostic.message)?;
    if let (Some(line), Some(statement)) = (diagnostic.line, &diagnostic.statement) {
        writeln!(out, "{line:>7} | {}", statement.instruction)?;
    }
    writeln!(out, "    fix: {}", diagnostic.fix)
}
