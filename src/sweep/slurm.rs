//! `refugium sweep --slurm`, and the jobs that it submits.

use std::ffi::OsString;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use backon::{BlockingRetryable, ExponentialBuilder};
use clap::Args;
use refugium_runner::bank::{BankLocation, LazyBank};
use refugium_scenario::error::ErrorKind;
use refugium_scenario::format::{escape_control_chars, format_count, format_thousands};
use refugium_scenario::{Error, Result};
use refugium_sweep::directory::Sweep;
use refugium_sweep::executor::ExecutorOptions;
use refugium_sweep::plan::Plan;
use refugium_sweep::slurm::{self, SlurmOptions, Submission};
use refugium_sweep::tables::RESULTS;

use super::progress::SweepProgressBar;
use super::{SweepFlags, finish_sweep};
use crate::signals::Interrupt;

#[derive(Args)]
#[command(next_help_heading = "On a cluster")]
pub struct SlurmFlags {
    /// Submit the missing runs as a job array. --threads is then the number of cores for each task
    #[arg(long, requires = "out")]
    pub slurm: bool,
    /// How many tasks share the runs [default: about five minutes' work each, within the array limit]
    #[arg(long, value_name = "N", requires = "slurm")]
    tasks: Option<NonZeroUsize>,
    /// How many tasks may run at the same time
    #[arg(long, value_name = "N", requires = "slurm")]
    at_once: Option<NonZeroUsize>,
    /// Stay until the jobs have ended. They go on if this is interrupted
    #[arg(long, requires = "slurm")]
    wait: bool,
    /// Options for sbatch, as in `-- --partition=short --time=1:00:00`
    #[arg(last = true, value_name = "SBATCH_OPTION", requires = "slurm")]
    sbatch: Vec<OsString>,
}

#[derive(Args)]
pub struct JobFlags {
    directory: PathBuf,
    /// Be a task of this submission. Otherwise, write the tables.
    #[arg(long)]
    submission: Option<u32>,
    #[arg(long, default_value = "none")]
    bank: String,
}

impl SlurmFlags {
    pub fn to_options(&self, executor: ExecutorOptions, bank: &LazyBank) -> Result<SlurmOptions> {
        Ok(SlurmOptions {
            program: std::env::current_exe().map_err(Error::system)?,
            sbatch_options: self.sbatch.clone(),
            task_count: self.tasks.map(NonZeroUsize::get),
            max_concurrent_tasks: self.at_once.map(NonZeroUsize::get),
            executor,
            bank_url: if let BankLocation::Url(url) = bank.location() { Some(url.clone()) } else { None },
        })
    }
}

pub fn submit_sweep(
    flags: &SweepFlags,
    directory: &Path,
    plan: Plan,
    executor: ExecutorOptions,
    bank: &LazyBank,
    out: &mut dyn Write,
) -> Result<ExitCode> {
    let options = flags.slurm.to_options(executor, bank)?;
    if options.bank_url.is_some() {
        bank.open()?;
    }
    if let Some(earlier) = slurm::find_active_submission(directory)? {
        let job_id = earlier.array.id;
        if !flags.slurm.wait {
            return Err(Error::input(format!(
                "job {job_id} is still queued or running in {}",
                directory.display()
            ))
            .help(format!(
                "add --wait to wait for it, or stop it with `{}`",
                slurm::format_cancel_command(&earlier)
            )));
        }
        wait_for_jobs(&earlier)?;
    }
    let mut sweep = Sweep::create(directory, plan)?;
    if sweep.list_missing_runs().is_empty() {
        return finish_sweep(&sweep, bank, flags.json, out);
    }
    let array_plan = options.plan_array(&sweep)?;
    let submission = options.submit_jobs(&sweep, &array_plan)?;
    let message = escape_control_chars(&format!(
        "Submitted {} as job {}, an array of {}. Logs go to {}",
        format_count(array_plan.run_count as u64, "run"),
        submission.array.id,
        format_count(array_plan.task_count as u64, "task"),
        submission.directory.display()
    ));
    if flags.slurm.wait {
        let _ = writeln!(io::stderr(), "{message}");
        wait_for_jobs(&submission)?;
        sweep.reload_journals()?;
        return finish_sweep(&sweep, bank, flags.json, out);
    }
    if flags.json {
        let summary = serde_json::json!({
            "job": submission.array.id, "tables_job": submission.tables.map(|job| job.id),
            "runs": array_plan.run_count, "tasks": array_plan.task_count,
        });
        writeln!(out, "{summary}")?;
    } else {
        let results = escape_control_chars(&directory.join(RESULTS).to_string_lossy());
        writeln!(out, "{message}\nWhen they end, one more job writes {results}")?;
    }
    if let BankLocation::File(_) = bank.location() {
        let _ = writeln!(
            io::stderr(),
            "No job opens a genebank's file. Repeat this afterwards to merge into it."
        );
    }
    Ok(ExitCode::SUCCESS)
}

pub fn job(flags: JobFlags, out: &mut dyn Write) -> Result<ExitCode> {
    let Some(submission_id) = flags.submission else {
        let bank = LazyBank::parse(Some(&flags.bank))?;
        return finish_sweep(&Sweep::open(&flags.directory)?, &bank, false, out);
    };
    let interrupt = Interrupt::listen()?;
    let mut progress_bar = SweepProgressBar::new(0);
    let on_progress = &mut |progress| progress_bar.update(progress);
    let progress = slurm::execute_task(&flags.directory, submission_id, &interrupt.flag, on_progress)?;
    let finished = format_thousands((progress.ended_count - progress.failed_count) as u64);
    writeln!(out, "{finished} of {} finished.", format_count(progress.run_count as u64, "run"))?;
    if progress.ended_count < progress.run_count {
        writeln!(out, "Interrupted. The runs in progress are saved.")?;
        return Ok(interrupt.exit_code());
    }
    Ok(if progress.failed_count == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// With delays that double up to a minute, this outlasts half an hour without the controller.
const MAX_QUERY_RETRIES: usize = 35;

/// Polls at growing intervals, to spare the cluster's controller.
fn wait_for_jobs(submission: &Submission) -> Result<()> {
    let start_time = Instant::now();
    let mut printed_count = 0;
    let count_jobs = || {
        let backoff = ExponentialBuilder::new().with_max_times(MAX_QUERY_RETRIES);
        (|| slurm::count_active_jobs(submission))
            .retry(backoff)
            .when(|error| error.kind == ErrorKind::System)
            .notify(|error, _| {
                _ = writeln!(io::stderr(), "{}; trying again.", escape_control_chars(&error.message))
            })
            .call()
    };
    while let job_count @ 1.. = count_jobs()? {
        if job_count != printed_count {
            let _ = writeln!(io::stderr(), "Waiting for {}.", format_count(job_count as u64, "job"));
            printed_count = job_count;
        }
        std::thread::sleep(
            (start_time.elapsed() / 10).clamp(Duration::from_secs(1), Duration::from_secs(60)),
        );
    }
    Ok(())
}
