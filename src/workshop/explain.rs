use std::io::{self, Write};

use clap::Args;
use refugium_scenario::Result;
use refugium_scenario::format::{format_count, format_percent, format_thousands};
use refugium_workshop::contest::CancellationToken;
use refugium_workshop::diagnostic::Severity;
use refugium_workshop::explain::{
    ExplainedLine, Explanation, Impact, Knockout, Observation, SenseEffect, Usage, explain_genome,
};
use refugium_workshop::subject::Ancestor;

use super::check::{write_diagnostic, write_heading};
use super::input::{ANIMAL_HELP, InputFlags};
use super::output::{OutputFlags, run_with_progress, write_notes};
use crate::flags::ThreadsFlag;
use crate::table::Column::{Number, Text};
use crate::table::format_table;

/// Deeper loops are not indented further.
const MAX_INDENT_DEPTH: usize = 6;
/// The listing only counts the tasks of a word that more than this many need.
const MAX_LISTED_TASKS: usize = 3;

#[derive(Args)]
pub struct ExplainFlags {
    #[arg(help = ANIMAL_HELP)]
    animal: String,
    /// List the mutations since this animal [default: since its founder, if that is known]
    #[arg(long, value_name = "ANIMAL")]
    since: Option<String>,
    #[command(flatten)]
    threads: ThreadsFlag,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    output: OutputFlags,
}

pub fn run(flags: &ExplainFlags, out: &mut dyn Write) -> Result<()> {
    flags.threads.apply()?;
    let mut subject = flags.input.load_genome(&flags.animal)?;
    if let Some(since) = &flags.since {
        let since = flags.input.load_genome(since)?;
        match subject.ancestors.iter().position(|ancestor| ancestor.genome == *since.genome()) {
            Some(index) => drop(subject.ancestors.drain(..index)),
            None => subject.ancestors = vec![Ancestor { name: since.name, genome: since.listing.genome }],
        }
    }
    let habitat = flags.input.load_habitat(std::slice::from_ref(&subject), &[])?;
    let explanation = run_with_progress(|progress| {
        explain_genome(&subject, &habitat, &CancellationToken::default(), progress)
    })?;
    flags.output.print_result(&explanation, out, |out| {
        write_heading(&explanation.check, out)?;
        write_notes(&explanation.check.notes, out)?;
        let mut errors = explanation.check.diagnostics.iter().filter(|it| it.severity == Severity::Error);
        errors.try_for_each(|error| write_diagnostic(error, out))?;
        for (number, thread) in (1..).zip(&explanation.threads) {
            writeln!(out, "Thread {number}, from line {}, {}.", thread.first_line, thread.role)?;
        }
        write_listing(&explanation, out)?;
        write_tasks(&explanation, out)?;
        write_senses(&explanation, out)?;
        write_mutations(&explanation, out)
    })
}

fn write_listing(explanation: &Explanation, out: &mut dyn Write) -> io::Result<()> {
    let Explanation { lines, alone, crowd, .. } = explanation;
    let rate = |usage: Usage| match usage.runs_per_child {
        0.0 => "-".into(),
        ..0.05 => "<0.1".into(),
        rate @ ..100.0 => format!("{rate:.1}"),
        rate => format_thousands(rate.round() as u64),
    };
    let cost = |cputime: u64| {
        format_percent(cputime, crowd.total.cputime).replace("under ", "<").replace("over ", ">")
    };
    let describe = |line: &ExplainedLine| {
        let impact = format_impact(line.knockout.impact);
        let share = line.knockout.share.filter(|_| line.knockout.impact != Impact::Neutral);
        vec![
            line.line.to_string(),
            format!("{}{}", "  ".repeat(line.depth.min(MAX_INDENT_DEPTH)), line.readable),
            rate(line.alone),
            rate(line.crowd),
            if line.crowd.cputime == 0 { "-".into() } else { cost(line.crowd.cputime) },
            share.map_or(impact.clone(), |share| format!("{impact} {:.0}%", share.mean * 100.0)),
            format_lost_tasks(&line.lost_tasks),
            line.mutation.map(|number| format!("#{number}")).unwrap_or_default(),
            line.note.clone(),
        ]
    };
    let mutated = if explanation.mutations.is_empty() { "" } else { "new in" };
    let mut columns =
        vec![Number("line"), Text("instruction"), Number("alone"), Number("crowd"), Number("cost")];
    let loses = if explanation.tasks.is_empty() { "" } else { "loses" };
    columns.extend([Text("without it"), Text(loses), Number(mutated), Text("")]);
    write!(out, "\n{}", format_table(&columns, lines.iter().map(describe)))?;
    let per = |seen: &Observation| if seen.children == 0 { "in all" } else { "for each child" };
    writeln!(
        out,
        "\nalone, crowd: runs {} when alone, and {} among kin and strangers.",
        per(alone),
        per(crowd)
    )?;
    writeln!(out, "cost: its share of the cputime spent in the crowd.")?;
    if crowd.elsewhere.runs > 0 {
        writeln!(
            out,
            "Blank or computed words, which are on no line, cost {}.",
            cost(crowd.elsewhere.cputime)
        )?;
    }
    let count = |impact| lines.iter().filter(|line| line.knockout.impact == impact).count();
    let [lethal, harmful, neutral, better] =
        [Impact::Lethal, Impact::Harmful, Impact::Neutral, Impact::Better].map(count);
    writeln!(out, "without it: {lethal} lethal, {harmful} harmful, {neutral} neutral, {better} better.")?;
    writeln!(
        out,
        "{}",
        match explanation.viable {
            true =>
                "A percentage is the knock-out's share of the living after contests with the whole genome.",
            false => "The line of the whole genome ends too, so no knock-out can do it harm.",
        }
    )
}

fn format_impact(impact: Impact) -> String {
    format!("{impact:?}").to_lowercase()
}

fn format_lost_tasks(tasks: &[String]) -> String {
    if tasks.len() > MAX_LISTED_TASKS { format_count(tasks.len() as u64, "task") } else { tasks.join(" ") }
}

/// As in "3, 7-9", for ascending `lines`.
fn format_lines(lines: &[usize]) -> String {
    let format_range = |range: &[usize]| match range {
        [first, .., last] => format!("{first}-{last}"),
        _ => range[0].to_string(),
    };
    lines.chunk_by(|a, b| a + 1 == *b).map(format_range).collect::<Vec<_>>().join(", ")
}

fn write_tasks(Explanation { tasks, .. }: &Explanation, out: &mut dyn Write) -> io::Result<()> {
    if tasks.is_empty() {
        return Ok(());
    }
    let rows = tasks.iter().map(|task| {
        let lines = if task.lines.is_empty() { "no single one".into() } else { format_lines(&task.lines) };
        [task.name.clone(), task.addresses.len().to_string(), lines]
    });
    write!(out, "\n{}", format_table(&[Text("task"), Number("words needed"), Text("lines")], rows))
}

fn write_senses(Explanation { senses, .. }: &Explanation, out: &mut dyn Write) -> io::Result<()> {
    let Some(senses) = senses else { return Ok(()) };
    let format_knockout = |Knockout { impact, share }| {
        let interval = share.map_or(String::new(), |share| {
            format!(" {:.0}% ({:.0}% to {:.0}%)", share.mean * 100.0, share.low * 100.0, share.high * 100.0)
        });
        format_impact(impact) + &interval
    };
    let rows = senses.instructions.iter().map(|sense| {
        let effect = match sense.effect {
            SenseEffect::NeverExecuted => "never executed",
            SenseEffect::NoEffect => "never changes a decision",
            SenseEffect::ChangesBehavior => "changes behaviour",
            SenseEffect::Untestable => "cannot be tested",
        };
        let knockout = sense.knockout.map(format_knockout).unwrap_or_default();
        [sense.instruction.clone(), effect.into(), knockout, format_lines(&sense.lines)]
    });
    let columns = [Text("sense"), Text("effect"), Text("as a constant"), Text("lines")];
    write!(out, "\n{}", format_table(&columns, rows))?;
    writeln!(out, "{}", senses.summary)?;
    let (width, height, ticks) = (senses.width, senses.height, format_count(senses.ticks, "tick"));
    writeln!(out, "Senses are tested on {width} × {height} squares with the world's terrain, for {ticks}.")
}

fn write_mutations(Explanation { mutations, .. }: &Explanation, out: &mut dyn Write) -> io::Result<()> {
    let Some(first) = mutations.first() else { return Ok(()) };
    writeln!(out, "\n{} since {}:", format_count(mutations.len() as u64, "step"), first.from)?;
    let mut rows = Vec::new();
    for (number, mutation) in (1..).zip(mutations) {
        let mut heading = [format!("#{number}"), mutation.to.clone()];
        for edit in &mutation.edits {
            let location = edit.line.map(|line| format!(", now on line {line}")).unwrap_or_default();
            let [number, species] = std::mem::take(&mut heading);
            rows.push([number, species, format!("{}{location}", edit.text)]);
        }
    }
    if rows.is_empty() {
        return writeln!(out, "The genomes are the same.");
    }
    write!(out, "{}", format_table(&[Number("step"), Text("species"), Text("change")], rows))
}
