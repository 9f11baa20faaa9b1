//! `refugium sweep`.

mod progress;
mod slurm;
mod summary;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::Ordering;
use std::time::Duration;

use clap::Args;
use refugium_runner::bank::LazyBank;
use refugium_scenario::format::escape_control_chars;
use refugium_scenario::{Error, Result};
use refugium_sweep::directory::Sweep;
use refugium_sweep::executor::ExecutorOptions;
use refugium_sweep::preparation::prepare_plan;
pub use slurm::{JobFlags, job};

use crate::signals::Interrupt;
use progress::SweepProgressBar;

#[derive(Args)]
pub struct SweepFlags {
    /// A file that names a scenario or a snapshot, the settings to vary and the number of replicates
    experiment: PathBuf,
    /// Where results.csv and series.csv go. Runs that are there already are not run again
    #[arg(long, value_name = "DIR", required_unless_present = "dry_run")]
    out: Option<PathBuf>,
    /// How many runs at a time, which never changes the results [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Check every combination of settings and show the plan, but run and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Count a run as failed after this long. It is saved, and goes on when the sweep is repeated
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    timeout: Option<Duration>,
    /// How often a long run is saved
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, default_value = "60")]
    save_every: Duration,
    /// A genebank to look up listed species in, and to tell what the runs found
    #[arg(long, value_name = "PATH|URL|none", default_value = "none")]
    bank: String,
    /// Print the plan or the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    slurm: slurm::SlurmFlags,
}

pub fn sweep(flags: SweepFlags, out: &mut dyn Write) -> Result<ExitCode> {
    let thread_count = flags.threads.map(usize::from);
    if let Some(count) = thread_count.filter(|_| !flags.slurm.slurm) {
        rayon::ThreadPoolBuilder::new().num_threads(count).build_global().map_err(Error::system)?;
    }
    let options = ExecutorOptions { thread_count, timeout: flags.timeout, save_interval: flags.save_every };
    let bank = LazyBank::parse(Some(&flags.bank))?;
    let (plan, warnings) = prepare_plan(&flags.experiment, flags.out.as_deref(), &bank)?;
    for warning in warnings {
        let _ = writeln!(io::stderr(), "warning: {}", escape_control_chars(&warning));
    }
    let Some(directory) = &flags.out else {
        return summary::print_plan(&plan, plan.run_count(), None, flags.json, out);
    };
    if flags.dry_run {
        let sweep = Sweep::inspect(directory, plan)?;
        let mut array_plan = None;
        if flags.slurm.slurm {
            array_plan = Some(flags.slurm.to_options(options, &bank)?.plan_array(&sweep)?);
        }
        return summary::print_plan(
            sweep.plan(),
            sweep.list_missing_runs().len(),
            array_plan,
            flags.json,
            out,
        );
    }
    if flags.slurm.slurm {
        return slurm::submit_sweep(&flags, directory, plan, options, &bank, out);
    }
    // Fails before the runs, rather than after them, if the genebank cannot be opened.
    bank.open()?;
    let mut sweep = Sweep::create(directory, plan)?;
    let interrupt = Interrupt::listen()?;
    let mut progress_bar = SweepProgressBar::new(sweep.plan().run_count());
    sweep.execute_missing_runs(&options, &interrupt.flag, &mut |progress| progress_bar.update(progress))?;
    drop(progress_bar);
    let is_interrupted = interrupt.flag.load(Ordering::Relaxed) && !sweep.list_missing_runs().is_empty();
    let bank = if is_interrupted { LazyBank::none() } else { bank };
    let exit_code = finish_sweep(&sweep, &bank, flags.json, out)?;
    Ok(if is_interrupted { interrupt.exit_code() } else { exit_code })
}

/// Writes the tables and reports to `bank`. The exit code is a failure unless every run has finished.
fn finish_sweep(sweep: &Sweep, bank: &LazyBank, json: bool, out: &mut dyn Write) -> Result<ExitCode> {
    let status = sweep.write_tables()?;
    if let Err(error) = sweep.index_leaders() {
        let message = escape_control_chars(&error.message);
        let _ = writeln!(io::stderr(), "warning: {message}; other commands may not find the runs' leaders");
    }
    let write_stats = bank.open().and_then(|bank| bank.map(|bank| sweep.send_reports(&bank)).transpose());
    summary::print_status(&status, sweep.root(), write_stats.clone().unwrap_or_default(), json, out)?;
    write_stats?;
    Ok(if status.finished_count == status.run_count { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|&seconds| seconds > 0.0 && seconds < 1e9);
    seconds.map(Duration::from_secs_f64).ok_or("it must be a number of seconds above 0")
}
