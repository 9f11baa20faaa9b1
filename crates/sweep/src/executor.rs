//! The thread pool of one process, which executes some of a plan's runs.

use std::any::Any;
use std::collections::HashSet;
use std::ffi::OsString;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{OnceLock, mpsc};
use std::time::{Duration, Instant};

use refugium_scenario::{Error, Result};

use crate::journal::{JournalWriter, RunStatus};
use crate::plan::Plan;
use crate::sweep_run::SweepRun;

pub(crate) const CHECKPOINT_DIRECTORY: &str = "work/checkpoints";
/// The fixed-point units in the progress of one run.
const PROGRESS_SCALE: u64 = 1 << 20;
const POLL_INTERVAL: Duration = Duration::from_millis(100);
const SYNC_INTERVAL: Duration = Duration::from_secs(10);

/// How runs are executed, which never changes their results.
#[derive(Clone, Copy, Debug)]
pub struct ExecutorOptions {
    /// One for each core if not given.
    pub thread_count: Option<usize>,
    /// A run that takes longer is saved and counts as failed.
    pub timeout: Option<Duration>,
    pub save_interval: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    pub run_count: usize,
    /// Includes the failed runs.
    pub ended_count: usize,
    pub failed_count: usize,
    /// From 0 to 1, including the runs in progress.
    pub fraction: f64,
}

/// The runs that one process is to execute.
pub(crate) struct Workload<'a> {
    pub root: &'a Path,
    /// Starts the name of the process's journal.
    pub writer_name: &'a str,
    pub plan: &'a Plan,
    pub run_indices: &'a [usize],
}

struct ExecutorState<'a> {
    workload: Workload<'a>,
    options: &'a ExecutorOptions,
    existing_checkpoints: HashSet<OsString>,
    journal: JournalWriter,
    interrupt: &'a AtomicBool,
    /// The first error in storing an outcome or a checkpoint, which stops every thread.
    storage_error: OnceLock<Error>,
    started_count: AtomicUsize,
    ended_count: AtomicUsize,
    failed_count: AtomicUsize,
    progress_units: AtomicU64,
}

struct Attempt {
    run_index: usize,
    checkpoint_path: PathBuf,
    has_checkpoint: bool,
    progress_units: u64,
}

impl Default for ExecutorOptions {
    fn default() -> ExecutorOptions {
        ExecutorOptions { thread_count: None, timeout: None, save_interval: Duration::from_secs(60) }
    }
}

/// Returns once every run has ended or, after `interrupt` is set, once the runs in progress are saved.
/// `on_progress` is called on this thread every [`POLL_INTERVAL`].
pub(crate) fn execute_runs(
    workload: Workload,
    options: &ExecutorOptions,
    interrupt: &AtomicBool,
    on_progress: &mut dyn FnMut(Progress),
) -> Result<Progress> {
    if workload.run_indices.is_empty() {
        return Ok(Progress { run_count: 0, ended_count: 0, failed_count: 0, fraction: 1.0 });
    }
    let checkpoints = workload.root.join(CHECKPOINT_DIRECTORY).read_dir().into_iter().flatten().flatten();
    let state = ExecutorState {
        existing_checkpoints: checkpoints.map(|entry| entry.file_name()).collect(),
        journal: JournalWriter::create(workload.root, workload.writer_name)?,
        workload,
        options,
        interrupt,
        storage_error: OnceLock::new(),
        started_count: 0.into(),
        ended_count: 0.into(),
        failed_count: 0.into(),
        progress_units: 0.into(),
    };
    // In a pool, a thread that finds no run left helps with the tiles of a large cell world.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(options.thread_count.unwrap_or(0)).build();
    pool.map_err(Error::system)?.in_place_scope(|scope| {
        let state = &state;
        // The channel disconnects when the last thread returns.
        let (sender, receiver) = mpsc::channel::<()>();
        scope.spawn_broadcast(move |_, _| {
            state.record_error(state.run_worker());
            let _ = sender.send(());
        });
        let mut last_sync = Instant::now();
        while receiver.recv_timeout(POLL_INTERVAL) != Err(mpsc::RecvTimeoutError::Disconnected) {
            on_progress(state.get_progress());
            if last_sync.elapsed() > SYNC_INTERVAL {
                state.record_error(state.journal.sync());
                last_sync = Instant::now();
            }
        }
    });
    state.record_error(state.journal.sync());
    match state.storage_error.get() {
        Some(error) => Err(error.clone()),
        None => Ok(state.get_progress()),
    }
}

impl ExecutorState<'_> {
    fn run_worker(&self) -> Result<()> {
        let Workload { root, plan, run_indices, .. } = self.workload;
        while !self.should_stop()
            && let Some(&run_index) = run_indices.get(self.started_count.fetch_add(1, Relaxed))
        {
            let key = plan.get_key(run_index);
            let file_name = OsString::from(format!("{:016x}-{}", key.setup_id, key.seed));
            let mut attempt = Attempt {
                run_index,
                has_checkpoint: self.existing_checkpoints.contains(&file_name),
                checkpoint_path: root.join(CHECKPOINT_DIRECTORY).join(file_name),
                progress_units: 0,
            };
            let status = match catch_unwind(AssertUnwindSafe(|| self.execute_run(&mut attempt))) {
                Ok(Ok(status)) => status,
                Ok(Err(error)) => RunStatus::Failed(error.message),
                Err(payload) => {
                    let message = get_panic_message(&*payload);
                    RunStatus::Failed(format!("run {run_index} (seed {}) panicked: {message}", key.seed))
                }
            };
            match &status {
                RunStatus::Pending => break,
                RunStatus::Failed(message) => {
                    self.journal.append_failure(key, message)?;
                    self.failed_count.fetch_add(1, Relaxed);
                }
                RunStatus::Finished(outcome) => {
                    self.journal.append_outcome(key, outcome)?;
                    if attempt.has_checkpoint {
                        self.journal.sync()?;
                        let _ = std::fs::remove_file(&attempt.checkpoint_path);
                    }
                }
            }
            self.add_progress(&mut attempt, 1.0);
            self.ended_count.fetch_add(1, Relaxed);
        }
        Ok(())
    }

    /// The status is `Pending` if the executor had to stop before the run's end.
    fn execute_run(&self, attempt: &mut Attempt) -> Result<RunStatus> {
        let Workload { root, plan, .. } = self.workload;
        let start_time = Instant::now();
        let checkpoint_path = attempt.has_checkpoint.then_some(attempt.checkpoint_path.as_path());
        let mut run = SweepRun::open(root, plan, attempt.run_index, checkpoint_path)?;
        let mut next_save = self.options.save_interval;
        while !run.advance()? {
            self.add_progress(attempt, run.get_fraction_done());
            let should_stop = self.should_stop();
            let elapsed = start_time.elapsed();
            let expired_timeout = self.options.timeout.filter(|&timeout| elapsed > timeout);
            if should_stop || expired_timeout.is_some() || elapsed > next_save {
                self.record_error(run.save_checkpoint(&attempt.checkpoint_path));
                attempt.has_checkpoint = true;
                next_save = start_time.elapsed() + self.options.save_interval;
            }
            if let Some(timeout) = expired_timeout {
                return Ok(RunStatus::Failed(format!("the run exceeded the timeout of {timeout:?}")));
            }
            if should_stop {
                return Ok(RunStatus::Pending);
            }
        }
        if let Err(error) = run.write_artifacts(root, &plan.artifacts) {
            self.record_error(Err(error));
            return Ok(RunStatus::Pending);
        }
        Ok(run.finish(|| self.should_stop()))
    }

    fn add_progress(&self, attempt: &mut Attempt, fraction: f64) {
        let units = (fraction * PROGRESS_SCALE as f64) as u64;
        self.progress_units.fetch_add(units - attempt.progress_units, Relaxed);
        attempt.progress_units = units;
    }

    fn should_stop(&self) -> bool {
        self.interrupt.load(Relaxed) || self.storage_error.get().is_some()
    }

    fn record_error(&self, result: Result<()>) {
        if let Err(error) = result {
            let _ = self.storage_error.set(error);
        }
    }

    fn get_progress(&self) -> Progress {
        let run_count = self.workload.run_indices.len();
        Progress {
            run_count,
            ended_count: self.ended_count.load(Relaxed),
            failed_count: self.failed_count.load(Relaxed),
            fraction: self.progress_units.load(Relaxed) as f64 / PROGRESS_SCALE as f64 / run_count as f64,
        }
    }
}

fn get_panic_message(payload: &dyn Any) -> &str {
    match payload.downcast_ref::<String>() {
        Some(message) => message,
        None => payload.downcast_ref::<&str>().copied().unwrap_or_default(),
    }
}
