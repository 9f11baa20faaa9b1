//! The one loop body that advances a run, for the command line, the lab, sweeps and Python.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use refugium_scenario::Result;

use crate::batch_sizer::BatchSizer;
use crate::run::Run;
use crate::season::{SeasonPolicy, StopReason};
use crate::sink::{RunSink, find_next_sample_tick, push_to_sinks};

/// Returns the time since an arbitrary start, as `&|| start_time.elapsed()` does. It decides only where
/// batches end, which never changes a result.
pub type Clock<'a> = &'a dyn Fn() -> Duration;

/// Ends a batch that was sized while its world was idle, after a few tenths of a second.
const DISPATCH_LIMIT: u64 = 3_000_000;
/// Partitioning a world copies every animal, which this many make negligible.
const INTERRUPTIBLE_DISPATCHES_PER_ANIMAL: u64 = 50;

/// Advances a run in batches, between which its caller can show, save or stop it. Use one driver for one
/// run, and a new one after a jump to another tick.
#[derive(Clone, Debug)]
pub struct Driver<'a> {
    policy: SeasonPolicy,
    batch_sizer: BatchSizer,
    interrupt: Option<&'a AtomicBool>,
}

impl<'a> Driver<'a> {
    /// For throughput: batches are short enough for Ctrl-C.
    pub fn new(policy: SeasonPolicy) -> Self {
        Driver { policy, batch_sizer: BatchSizer::for_throughput(), interrupt: None }
    }

    /// For throughput in a world of any size: a batch may take seconds, but ends soon after `interrupt` is set.
    pub fn new_interruptible(policy: SeasonPolicy, interrupt: &'a AtomicBool) -> Self {
        let batch_sizer = BatchSizer::for_throughput().without_max_time_slice();
        Driver { policy, batch_sizer, interrupt: Some(interrupt) }
    }

    /// For latency: batches are short enough for a click, at some cost in speed in a large world.
    pub fn new_interactive(policy: SeasonPolicy) -> Self {
        Driver { policy, batch_sizer: BatchSizer::for_latency(), interrupt: None }
    }

    /// Runs one batch, no further than `max_tick`, and returns why the run should stop here, if it should.
    /// With `max_tick = run.tick()` it only delivers pending events and a sample that is due.
    ///
    /// After a sink's error the batch is still completed, so the run can be saved.
    pub fn advance(
        &mut self,
        run: &mut Run,
        max_tick: u64,
        sinks: &mut [&mut dyn RunSink],
        clock: Clock,
    ) -> Result<Option<StopReason>> {
        let start_tick = run.tick();
        let start_time = clock();
        // An event can make a world far slower, so a batch's size is not carried across one.
        let event_tick = run.future_events().first().map_or(u64::MAX, |event| event.tick);
        let batch_size = self.batch_sizer.get_batch_size(run.world());
        let end_tick =
            max_tick.min(event_tick).min(self.policy.find_next_stop(run)).min(start_tick + batch_size);

        let mut dispatch_limit = DISPATCH_LIMIT;
        if self.interrupt.is_some() {
            dispatch_limit += run.world().population() * INTERRUPTIBLE_DISPATCHES_PER_ANIMAL;
        }

        let mut result = Ok(());
        let events = run.advance_with_sampling(
            end_tick,
            dispatch_limit,
            self.interrupt,
            find_next_sample_tick(sinks),
            |run, events| {
                let pushed = push_to_sinks(sinks, run, &events);
                if result.is_ok() {
                    result = pushed;
                }
                find_next_sample_tick(sinks)
            },
        );
        let elapsed = clock().saturating_sub(start_time);
        run.add_compute_time(elapsed);
        if run.tick() == event_tick {
            self.batch_sizer.reset();
        } else {
            self.batch_sizer.record_batch(run.world(), run.tick() - start_tick, elapsed);
        }
        result.and(push_to_sinks(sinks, run, &events))?;
        Ok(self.policy.find_stop_reason(run))
    }
}
