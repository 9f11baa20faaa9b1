//! What `sweep` prints.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use refugium_genebank_model::report::WriteStats;
use refugium_scenario::Result;
use refugium_scenario::format::{escape_control_chars, format_command_line, format_count, format_thousands};
use refugium_sweep::artifact::ARTIFACT_DIRECTORY;
use refugium_sweep::directory::SweepStatus;
use refugium_sweep::plan::{Combination, Plan};
use refugium_sweep::slurm::ArrayPlan;
use refugium_sweep::tables::{FAILURES, RESULTS, SERIES};
use serde_json::json;

use crate::table::Column::{Number, Text};
use crate::table::format_table;

const MAX_VALUE_CHARS: usize = 60;
const MAX_PRINTED_COMBINATIONS: usize = 40;
const MAX_PRINTED_FAILURES: usize = 5;

pub fn print_plan(
    plan: &Plan,
    missing_count: usize,
    array_plan: Option<ArrayPlan>,
    json: bool,
    out: &mut dyn Write,
) -> Result<ExitCode> {
    let Plan { varied_keys, replicate_count, combinations, .. } = plan;
    if json {
        let to_json = |it: &Combination| json!({"values": it.values, "ticks": it.setup.ticks, "first_seed": it.derive_seed(1)});
        let combinations: Vec<_> = combinations.iter().map(to_json).collect();
        let plan = json!({
            "runs": plan.run_count(), "missing": missing_count, "replicates": replicate_count,
            "varied": varied_keys, "combinations": combinations, "slurm": array_plan,
        });
        writeln!(out, "{plan}")?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut columns: Vec<_> = varied_keys.iter().map(|key| Text(key)).collect();
    columns.extend([Text("world"), Number("ticks"), Number("sample every"), Number("first seed")]);
    let shorten = |value: &String| value.replace('\n', " ").chars().take(MAX_VALUE_CHARS).collect::<String>();
    let mut rows = Vec::new();
    for combination in combinations.iter().take(MAX_PRINTED_COMBINATIONS) {
        let scenario = combination.setup.get_scenario()?;
        let mut row: Vec<_> = combination.values.iter().map(shorten).collect();
        row.push(format!("{} {} x {}", scenario.world.name(), scenario.width, scenario.height));
        row.extend([combination.setup.ticks, combination.setup.sample_every].map(format_thousands));
        row.push(combination.derive_seed(1).to_string());
        rows.push(row);
    }
    write!(out, "{}", escape_control_chars(&format_table(&columns, rows)))?;
    if combinations.len() > MAX_PRINTED_COMBINATIONS {
        writeln!(
            out,
            "and {} more",
            format_thousands((combinations.len() - MAX_PRINTED_COMBINATIONS) as u64)
        )?;
    }
    writeln!(
        out,
        "\n{} x {} = {}, with {} to do.",
        format_count(combinations.len() as u64, "combination"),
        format_count(*replicate_count, "replicate"),
        format_count(plan.run_count() as u64, "run"),
        format_thousands(missing_count as u64)
    )?;
    if let Some(ArrayPlan { task_count, array_limit, .. }) = array_plan {
        let tasks = format_count(task_count as u64, "task");
        writeln!(
            out,
            "Slurm would get an array of {tasks}; it allows {}.",
            format_thousands(array_limit as u64)
        )?;
    }
    Ok(ExitCode::SUCCESS)
}

pub fn print_status(
    status: &SweepStatus,
    directory: &Path,
    write_stats: Option<WriteStats>,
    json: bool,
    out: &mut dyn Write,
) -> Result<()> {
    let SweepStatus { run_count, finished_count, failures, orphaned_count } = status;
    let format_path = |name| escape_control_chars(&directory.join(name).to_string_lossy());
    let format_runs = |count: usize| format_count(count as u64, "run");
    for failure in failures.iter().take(MAX_PRINTED_FAILURES) {
        let line = format!("failed: {}: {}", failure.description, failure.message);
        let _ = writeln!(io::stderr(), "{}", escape_control_chars(&line));
    }
    if json {
        let mut summary = json!(status);
        summary["bank"] = json!(write_stats);
        return Ok(writeln!(out, "{summary}")?);
    }
    writeln!(out, "{} of {} finished.", format_thousands(*finished_count as u64), format_runs(*run_count))?;
    writeln!(out, "Results      {}\nTime series  {}", format_path(RESULTS), format_path(SERIES))?;
    if directory.join(ARTIFACT_DIRECTORY).is_dir() {
        writeln!(out, "Kept files   {}", format_path(ARTIFACT_DIRECTORY))?;
    }
    if !failures.is_empty() {
        writeln!(out, "Failures     {} ({})", format_path(FAILURES), format_runs(failures.len()))?;
    }
    if let Some(WriteStats { new_species, successes, extinctions, queued, refused }) = write_stats {
        let [new, successes, extinctions] = [new_species, successes, extinctions].map(format_thousands);
        writeln!(out, "Genebank     new species: {new}, successes: {successes}, extinctions: {extinctions}")?;
        if queued + refused > 0 {
            let reports = format_count(queued + refused, "report");
            writeln!(out, "             {reports} not delivered; see `refugium bank send`")?;
        }
    }
    if *orphaned_count > 0 {
        let runs = format_runs(*orphaned_count);
        writeln!(out, "Left out     {runs} that the experiment no longer has; the directory keeps them")?;
    }
    if finished_count < run_count {
        writeln!(out, "To run the rest, repeat the `refugium sweep` command.")?;
    } else {
        let command = format_command_line(&["report", &directory.to_string_lossy()]);
        writeln!(out, "To draw it:  {}", escape_control_chars(&command))?;
    }
    Ok(())
}
