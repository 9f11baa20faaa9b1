use std::io::{self, Write};

use clap::Args;
use refugium_scenario::Result;
use refugium_scenario::format::format_thousands;
use refugium_workshop::sandbox::SandboxOptions;
use refugium_workshop::trace::{Debugger, DebuggerState, StepCommand, TraceOptions, TraceStep, trace_genome};

use super::input::{ANIMAL_HELP, InputFlags};
use super::output::{OutputFlags, join_with_spaces, parse_count, write_notes};
use crate::table::Column::{Number, Text};
use crate::table::format_table;

/// A longer trace is printed as several tables, since each takes kilobytes a row to lay out.
const MAX_TABLE_ROWS: usize = 10_000;

#[derive(Args)]
pub struct TraceFlags {
    #[arg(help = ANIMAL_HELP)]
    animal: String,
    /// Stop after this tick [default: at the first birth, or after 2,000 steps]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    ticks: Option<u64>,
    /// List nothing before this tick
    #[arg(long, value_name = "TICK", value_parser = parse_count, default_value_t = 0)]
    from: u64,
    /// List only the steps on this line; repeat it for more lines
    #[arg(long = "line", value_name = "LINE")]
    lines: Vec<usize>,
    /// Instead, show all threads and the memory after so many steps
    #[arg(long, value_name = "STEP", value_parser = parse_count, conflicts_with_all = ["ticks", "from", "lines"])]
    at: Option<u64>,
    /// Start with this much cputime [default: a founder's]
    #[arg(long, value_name = "N")]
    cputime: Option<i64>,
    /// Put this animal three squares ahead of it
    #[arg(long, value_name = "ANIMAL")]
    with: Option<String>,
    /// Leave its children where they are born
    #[arg(long)]
    keep_children: bool,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    output: OutputFlags,
}

pub fn run(flags: &TraceFlags, out: &mut dyn Write) -> Result<()> {
    let subject = &flags.input.load_genome(&flags.animal)?;
    let habitat = &flags.input.load_habitat(std::slice::from_ref(subject), &["width", "height"])?;
    let neighbor = flags.with.as_ref().map(|animal| flags.input.load_genome(animal)).transpose()?;
    let neighbor = neighbor.map(|neighbor| neighbor.listing.genome);
    let sandbox_options =
        &SandboxOptions { cputime: flags.cputime, neighbor, keep_children: flags.keep_children };
    if let Some(step) = flags.at {
        let state =
            Debugger { subject, habitat, sandbox_options, breakpoints: &[] }.seek(step, StepCommand::Stay)?;
        return flags.output.print_result(&state, out, |out| write_state(&state, out));
    }
    let options = TraceOptions { from: flags.from, ticks: flags.ticks, lines: flags.lines.clone() };
    let trace = trace_genome(subject, habitat, sandbox_options, &options)?;
    flags.output.print_result(&trace, out, |out| {
        write_steps(&trace.steps, out)?;
        writeln!(out, "{}", trace.ending)?;
        write_notes(&trace.notes, out)
    })
}

fn write_steps(steps: &[TraceStep], out: &mut dyn Write) -> io::Result<()> {
    let mut columns = ["step", "tick", "thread", "line"].map(Number).to_vec();
    columns.extend([
        Text("instruction"),
        Number("cputime"),
        Number("read"),
        Number("write"),
        Text("stack"),
        Text(""),
    ]);
    let to_row = |step: &TraceStep| {
        vec![
            step.step.to_string(),
            step.tick.to_string(),
            step.thread.to_string(),
            step.line.map_or_else(|| format!("@{}", step.address), |line| line.to_string()),
            step.instruction.clone(),
            step.cputime.to_string(),
            step.read.to_string(),
            step.write.to_string(),
            join_with_spaces(&step.stack),
            step.note.clone(),
        ]
    };
    for start in (0..steps.len().max(1)).step_by(MAX_TABLE_ROWS) {
        write!(out, "{}", format_table(&columns, steps[start..].iter().take(MAX_TABLE_ROWS).map(to_row)))?;
    }
    Ok(())
}

fn write_state(state: &DebuggerState, out: &mut dyn Write) -> io::Result<()> {
    let facing = format!("{:?}", state.facing).to_lowercase();
    let (step, tick) = (format_thousands(state.step), format_thousands(state.tick));
    writeln!(
        out,
        "After step {step}, in tick {tick}: {} cputime, facing {facing}.",
        format_thousands(state.cputime as u64)
    )?;
    state.ending.iter().try_for_each(|ending| writeln!(out, "{ending}"))?;
    writeln!(out, "\n{}\n{}", format_threads(state), format_memory(state))?;
    write_steps(&state.recent, out)?;
    write_notes(&state.notes, out)
}

fn format_threads(state: &DebuggerState) -> String {
    let format_registers = |values: &[i32]| {
        let nonzero = values.iter().enumerate().filter(|(_, value)| **value != 0);
        join_with_spaces(nonzero.map(|(index, value)| format!("{index}={value}")))
    };
    let mut columns = ["thread", "ip", "read", "write", "speed", "sleep"].map(Number).to_vec();
    columns.extend(["stack", "slots", "counters"].map(Text));
    let mut rows = Vec::new();
    for thread in &state.threads {
        let numbers = [
            thread.number as i32,
            thread.ip,
            thread.read,
            thread.write,
            thread.speed as i32,
            thread.sleep as i32,
        ];
        let mut cells = numbers.map(|number| number.to_string()).to_vec();
        cells.extend([
            join_with_spaces(&thread.stack),
            format_registers(&thread.slots),
            format_registers(&thread.counters),
        ]);
        rows.push(cells);
    }
    format_table(&columns, rows)
}

fn format_memory(state: &DebuggerState) -> String {
    let mut rows = Vec::new();
    for (address, word) in (0..).zip(&state.memory) {
        let mut pointers = Vec::new();
        for thread in &state.threads {
            let owner = if state.threads.len() > 1 { format!(" {}", thread.number) } else { String::new() };
            for (name, pointer) in [("ip", thread.ip), ("read", thread.read), ("write", thread.write)] {
                if pointer == address {
                    pointers.push(format!("<{name}{owner}"));
                }
            }
        }
        let line = word.line.map(|line| line.to_string()).unwrap_or_default();
        rows.push([address.to_string(), line, word.text.clone(), pointers.join(" ")]);
    }
    format_table(&[Number("address"), Number("line"), Text("word"), Text("")], rows)
}
