//! `--worlds`: running later seasons on other threads while the job runs its current one.
//!
//! Seasons reach the records and the genebank strictly in order. A season that runs ahead buffers both, and the
//! job takes it over at whatever tick it has reached when its turn comes. Season `n` is drawn when season
//! `n - get_draw_lag(worlds)` has been banked, so neither timing nor the thread count changes a result.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::Instant;

use refugium_genebank_model::report::Batch;
use refugium_scenario::resolved::Scenario;
use refugium_scenario::{Error, Result};
use refugium_simulation::driver::Driver;
use refugium_simulation::run::Run;
use refugium_simulation::season::SeasonPolicy;
use refugium_simulation::sink::RunSink;

use crate::output_directory::snapshot_archive::SnapshotArchive;
use crate::records::buffer::{BufferOptions, RecordBuffer};
use crate::report_collector::ReportCollector;

/// Each further world gets this many seasons to work on while a long one holds up the draw.
const LAG_PER_WORLD: u64 = 4;
/// A season with this much in its buffers waits for its turn.
const MAX_BUFFER_BYTES: u64 = 32 << 20;
const ESTIMATED_BYTES_PER_REPORT: u64 = 300;
const POISON_MESSAGE: &str = "no season panics";

/// The draw of season `n` sees the reports of the seasons up to `n` minus this.
pub fn get_draw_lag(world_count: u64) -> u64 {
    1 + LAG_PER_WORLD * (world_count - 1)
}

/// Counts the seasons after the current one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LookAheadStatus {
    pub running_count: usize,
    pub finished_count: usize,
}

pub(super) struct SeasonPlan {
    pub season: u64,
    pub scenario: Scenario,
    /// `None` if the job keeps no records.
    pub buffer_options: Option<BufferOptions>,
    pub archive: Option<SnapshotArchive>,
    pub needs_cell_ids: bool,
}

/// A season at any tick, with all that it has produced so far.
pub(super) struct BufferedSeason {
    pub run: Run,
    pub records: Option<RecordBuffer>,
    pub batches: Vec<Batch>,
}

pub(super) struct LookAhead {
    /// The seasons after the current one that have been drawn, in order.
    tasks: VecDeque<Arc<SeasonTask>>,
    /// The workers end when this is dropped.
    sender: mpsc::Sender<Arc<SeasonTask>>,
}

struct SeasonTask {
    plan: SeasonPlan,
    should_stop: AtomicBool,
    /// `None` until a worker has run it. That worker holds the lock meanwhile.
    result: Mutex<Option<Result<BufferedSeason>>>,
}

impl LookAhead {
    /// With the job's own thread, at most `world_count` threads run seasons, and no more than rayon has.
    pub fn new(world_count: u64) -> Result<LookAhead> {
        let thread_count = rayon::current_num_threads();
        let (sender, receiver) = mpsc::channel::<Arc<SeasonTask>>();
        let receiver = Arc::new(Mutex::new(receiver));
        for _ in 1..thread_count.min(world_count as usize) {
            let builder =
                rayon::ThreadPoolBuilder::new().num_threads((thread_count / world_count as usize).max(1));
            let pool = builder.build().map_err(Error::system)?;
            let receiver = receiver.clone();
            let receive_task = move || receiver.lock().expect(POISON_MESSAGE).recv();
            let run_tasks = move || {
                while let Ok(task) = receive_task() {
                    pool.install(|| task.run());
                }
            };
            thread::Builder::new().spawn(run_tasks).map_err(Error::system)?;
        }
        Ok(LookAhead { tasks: VecDeque::new(), sender })
    }

    /// The latest season that has been drawn ahead.
    pub fn get_last_plan(&self) -> Option<&SeasonPlan> {
        self.tasks.back().map(|task| &task.plan)
    }

    /// A season beyond the job's last is only drawn, and not `is_runnable`.
    pub fn push_season(&mut self, plan: SeasonPlan, is_runnable: bool) {
        let task =
            Arc::new(SeasonTask { plan, should_stop: AtomicBool::new(false), result: Mutex::new(None) });
        if is_runnable {
            // This fails if there is no worker. The job then runs every season itself.
            let _ = self.sender.send(task.clone());
        }
        self.tasks.push_back(task);
    }

    /// Takes the next season from its worker.
    pub fn pop_season(&mut self) -> Result<BufferedSeason> {
        let task = self.tasks.pop_front().expect("a season has been drawn ahead");
        task.should_stop.store(true, Ordering::Relaxed);
        let result = task.result.lock().expect(POISON_MESSAGE).take();
        result.unwrap_or_else(|| task.plan.start_season())
    }

    pub fn get_status(&self) -> LookAheadStatus {
        let mut status = LookAheadStatus::default();
        for task in &self.tasks {
            match task.result.try_lock() {
                Ok(result) => status.finished_count += usize::from(result.is_some()),
                Err(_) => status.running_count += 1,
            }
        }
        status
    }
}

impl Drop for LookAhead {
    fn drop(&mut self) {
        for task in &self.tasks {
            task.should_stop.store(true, Ordering::Relaxed);
        }
    }
}

impl SeasonPlan {
    fn start_season(&self) -> Result<BufferedSeason> {
        let mut run = Run::new(self.scenario.clone())?;
        if self.needs_cell_ids {
            run.world_mut().track_numbers();
        }
        let records =
            self.buffer_options.map(|options| RecordBuffer::new(options, (&run).into(), self.season));
        Ok(BufferedSeason { run, records, batches: Vec::new() })
    }
}

impl SeasonTask {
    fn run(&self) {
        let mut result = self.result.lock().expect(POISON_MESSAGE);
        if !self.should_stop.load(Ordering::Relaxed) {
            *result = Some(self.simulate_season());
        }
    }

    /// Runs until the season ends, its buffers are full, or `should_stop` is set.
    fn simulate_season(&self) -> Result<BufferedSeason> {
        let BufferedSeason { mut run, mut records, batches } = self.plan.start_season()?;
        let mut reports = ReportCollector(batches);
        let mut driver = Driver::new_interruptible(SeasonPolicy::SEASONS, &self.should_stop);
        let start_time = Instant::now();
        // The first batch is empty, and only delivers the events and the sample of the start.
        let mut max_tick = run.tick();
        loop {
            let mut sinks: Vec<&mut dyn RunSink> = vec![&mut reports];
            if let Some(records) = &mut records {
                sinks.push(records);
            }
            let stop = driver.advance(&mut run, max_tick, &mut sinks, &|| start_time.elapsed())?;
            if let Some(archive) = &self.plan.archive {
                archive.write_if_due(&run, self.plan.season)?;
            }
            let buffer_bytes = Batch::count_reports(&reports.0) * ESTIMATED_BYTES_PER_REPORT
                + records.as_ref().map_or(0, RecordBuffer::estimate_bytes);
            if stop.is_some() || buffer_bytes > MAX_BUFFER_BYTES || self.should_stop.load(Ordering::Relaxed) {
                return Ok(BufferedSeason { run, records, batches: reports.0 });
            }
            max_tick = self.plan.archive.as_ref().map_or(u64::MAX, |it| it.find_next_tick(run.tick()));
        }
    }
}
