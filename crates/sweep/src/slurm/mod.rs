//! A sweep as a Slurm job array, followed by one job that writes the tables.
//!
//! Each submission has a numbered directory with its own copy of the plan, so that the experiment can be
//! edited while tasks are queued. A task writes one journal and one log, and opens no genebank.

mod commands;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use refugium_runner::output_file::write_atomically;
use refugium_scenario::{Error, Result};
use serde::Serialize;

use crate::directory::Sweep;
use crate::executor::{self, ExecutorOptions, Progress, Workload};
pub use crate::format::SubmissionV1 as Submission;
use crate::format::{self, ExecutorOptionsV1, TaskManifestV1};
use crate::journal::JournalIndex;
use crate::plan::Plan;
use crate::sweep_run::SweepRun;

const SUBMISSION_DIRECTORY: &str = "slurm";
const TASK_MANIFEST: &str = "orders.json";
const JOB_LIST: &str = "jobs.json";
/// Long enough to outweigh the scheduler's overhead, and short enough for backfilling.
const TARGET_TASK_DURATION: Duration = Duration::from_secs(300);
/// The total time for which a login node simulates, to estimate the duration of a run.
const PROBE_DURATION: Duration = Duration::from_secs(1);
const MAX_PROBE_RUNS: usize = 8;

pub struct SlurmOptions {
    /// The `refugium` that the nodes can reach.
    pub program: PathBuf,
    /// The user's own options, which override the defaults.
    pub sbatch_options: Vec<OsString>,
    /// Estimated from a few short runs if not given.
    pub task_count: Option<usize>,
    pub max_concurrent_tasks: Option<usize>,
    pub executor: ExecutorOptions,
    /// A served genebank for the last job to report to.
    pub bank_url: Option<String>,
}

/// How the missing runs would be divided among tasks.
#[derive(Clone, Debug, Serialize)]
pub struct ArrayPlan {
    #[serde(rename = "runs")]
    pub run_count: usize,
    #[serde(rename = "tasks")]
    pub task_count: usize,
    pub array_limit: usize,
}

impl SlurmOptions {
    pub fn plan_array(&self, sweep: &Sweep) -> Result<ArrayPlan> {
        commands::check_options(&self.sbatch_options)?;
        let array_limit = commands::query_array_limit()?;
        let missing = sweep.list_missing_runs();
        let requested_count = match self.task_count {
            Some(count) => count,
            None => {
                let total_seconds = estimate_run_seconds(sweep, &missing)? * missing.len() as f64;
                let thread_count = self.executor.thread_count.unwrap_or(1) as f64;
                (total_seconds / thread_count / TARGET_TASK_DURATION.as_secs_f64()).ceil() as usize
            }
        };
        let task_count = requested_count.max(1).min(missing.len()).min(array_limit);
        Ok(ArrayPlan { run_count: missing.len(), task_count, array_limit })
    }

    pub fn submit_jobs(&self, sweep: &Sweep, array_plan: &ArrayPlan) -> Result<Submission> {
        let root =
            std::path::absolute(sweep.root()).map_err(|cause| Error::io("read", sweep.root(), cause))?;
        let submission_id = find_last_submission_id(&root) + 1;
        let directory = get_submission_directory(&root, submission_id);
        fs::create_dir_all(&directory).map_err(|cause| Error::io("write", &directory, cause))?;
        let ExecutorOptions { thread_count, timeout, save_interval } = self.executor;
        let manifest = TaskManifestV1 {
            plan: sweep.plan().to_stored(),
            runs: sweep.list_missing_runs(),
            tasks: array_plan.task_count,
            options: ExecutorOptionsV1 { threads: thread_count, timeout, save_every: save_interval },
        };
        write_atomically(&directory.join(TASK_MANIFEST), |out| format::write_json(out, &manifest))?;

        let throttle = self.max_concurrent_tasks.map(|count| format!("%{count}")).unwrap_or_default();
        let array_option = format!("--array=0-{}{throttle}", array_plan.task_count - 1);
        let mut defaults = vec![commands::format_log_option(&directory, "task-%a.log")];
        defaults.extend(thread_count.map(|count| format!("--cpus-per-task={count}")));
        let script = directory.join("task.sh");
        self.write_script(&script, &root, &["--submission", &submission_id.to_string()])?;
        let output = commands::submit_script(&script, &defaults, &self.sbatch_options, &[array_option]);
        // Only after a refusal is it certain that no task needs the directory.
        let array = commands::parse_job_id(&output.inspect_err(|_| _ = fs::remove_dir_all(&directory))?)?;
        let array_id = array.id;
        let mut submission = Submission { directory: directory.clone(), array, tables: None };
        write_atomically(&directory.join(JOB_LIST), |out| format::write_json(out, &submission))?;

        let bank_flags: Vec<_> = self.bank_url.iter().flat_map(|url| ["--bank", url]).collect();
        let script = directory.join("tables.sh");
        self.write_script(&script, &root, &bank_flags)?;
        let mut fixed = vec![format!("--dependency=afterany:{array_id}")];
        fixed.extend(commands::format_cluster_option(&submission.array));
        let defaults = [commands::format_log_option(&directory, "tables.log")];
        let tables = commands::submit_script(&script, &defaults, &self.sbatch_options, &fixed)
            .and_then(|output| commands::parse_job_id(&output));
        let help =
            format!("the runs are submitted, as job {array_id}; when it ends, repeat this for the tables");
        submission.tables = Some(tables.map_err(|error| error.help(help))?);
        write_atomically(&directory.join(JOB_LIST), |out| format::write_json(out, &submission))?;
        Ok(submission)
    }

    /// With `exec`, the signal that precedes pre-emption or the time limit reaches the program itself.
    fn write_script(&self, path: &Path, root: &Path, flags: &[&str]) -> Result<()> {
        let words = [&self.program, Path::new("sweep-job"), root].map(|it| it.as_os_str().as_encoded_bytes());
        let words = words.into_iter().chain(flags.iter().map(|flag| flag.as_bytes()));
        let command = shlex::bytes::try_join(words).map_err(Error::input)?;
        write_atomically(path, |out| out.write_all(&[b"#!/bin/sh\nexec ", &command[..], b"\n"].concat()))
    }
}

/// The latest submission in the sweep directory `root`, if any of its jobs are queued or running.
pub fn find_active_submission(root: &Path) -> Result<Option<Submission>> {
    let path = get_submission_directory(root, find_last_submission_id(root)).join(JOB_LIST);
    if !path.exists() {
        return Ok(None);
    }
    let submission = format::read_json(&path)?;
    Ok((count_active_jobs(&submission)? > 0).then_some(submission))
}

pub fn format_cancel_command(submission: &Submission) -> String {
    let mut words = vec!["scancel".to_owned()];
    words.extend(commands::format_cluster_option(&submission.array));
    // The tables' job comes first, or it would start as soon as the array is cancelled.
    words.extend(submission.tables.iter().chain([&submission.array]).map(|job| job.id.to_string()));
    words.join(" ")
}

/// Counts each task, and the job that writes the tables.
pub fn count_active_jobs(submission: &Submission) -> Result<usize> {
    commands::count_queued(&submission.array, submission.tables.as_ref())
}

/// Executes the runs of one array task, except those that it finished before it was requeued.
pub fn execute_task(
    root: &Path,
    submission_id: u32,
    interrupt: &AtomicBool,
    on_progress: &mut dyn FnMut(Progress),
) -> Result<Progress> {
    let read_variable = |name| std::env::var(name).ok()?.parse::<usize>().ok();
    let path = get_submission_directory(root, submission_id).join(TASK_MANIFEST);
    let TaskManifestV1 { plan, runs, tasks, options } = format::read_json(&path)?;
    let plan = Plan::from_stored(plan);
    let Some(task_index) = read_variable("SLURM_ARRAY_TASK_ID").filter(|&index| index < tasks) else {
        return Err(Error::input(format!("SLURM_ARRAY_TASK_ID must be set, and less than {tasks}")));
    };
    let writer_name = format!("slurm-{submission_id}-{task_index}");
    let own_journals = JournalIndex::scan(root, &format!("{writer_name}-"))?;
    let mut run_indices =
        runs[runs.len() * task_index / tasks..runs.len() * (task_index + 1) / tasks].to_vec();
    run_indices.retain(|&run_index| !own_journals.has_finished(plan.get_key(run_index)));
    let options = ExecutorOptions {
        thread_count: read_variable("SLURM_CPUS_PER_TASK")
            .or(read_variable("SLURM_CPUS_ON_NODE"))
            .or(Some(1)),
        timeout: options.timeout,
        save_interval: options.save_every,
    };
    let workload = Workload { root, writer_name: &writer_name, plan: &plan, run_indices: &run_indices };
    executor::execute_runs(workload, &options, interrupt, on_progress)
}

fn get_submission_directory(root: &Path, submission_id: u32) -> PathBuf {
    root.join(SUBMISSION_DIRECTORY).join(submission_id.to_string())
}

/// 0 if there is none.
fn find_last_submission_id(root: &Path) -> u32 {
    let entries = root.join(SUBMISSION_DIRECTORY).read_dir().into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).max().unwrap_or(0)
}

/// Extrapolates from the first ticks of a few of the `missing` runs, on one thread.
fn estimate_run_seconds(sweep: &Sweep, missing: &[usize]) -> Result<f64> {
    let plan = sweep.plan();
    let measure_run = |&run_index: &usize| {
        let start_time = Instant::now();
        let mut run = SweepRun::open(sweep.root(), plan, run_index, None)?;
        while !run.advance()? {
            if start_time.elapsed() > PROBE_DURATION / MAX_PROBE_RUNS as u32 && run.get_fraction_done() > 0.0
            {
                return Ok(start_time.elapsed().as_secs_f64() / run.get_fraction_done());
            }
        }
        Ok(start_time.elapsed().as_secs_f64())
    };
    let first_round = &missing[..missing.len().min(plan.combinations.len())];
    let probed = first_round.iter().step_by(first_round.len().div_ceil(MAX_PROBE_RUNS).max(1));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().map_err(Error::system)?;
    let seconds = pool.install(|| probed.map(measure_run).collect::<Result<Vec<f64>>>())?;
    Ok(seconds.iter().sum::<f64>() / seconds.len().max(1) as f64)
}
