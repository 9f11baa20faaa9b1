//! The event-driven scheduler.
//!
//! Each thread is in a cached transition, which says when it reaches its next shared instruction. An animal is
//! dispatched only in those ticks. The world can be read after any tick, so a pause costs nothing.

mod boundary;
mod census_log;
mod event_scheduler;
mod eviction;
mod exhaustion;
mod fallback;
mod limit;
mod parallel;
mod parking;
mod prefetch;
mod reference_policy;
mod scheduler_state;
mod timing_wheel;
mod watched_squares;

use std::sync::atomic::AtomicBool;

use limit::BatchLimit;
use parallel::ParallelismPolicy;
use reference_policy::{ReferencePolicy, run_reference_part};
use scheduler_state::{EventScheduler, MAX_DELAY};
use timing_wheel::{MAX_RANK, ScheduleKey};

use crate::world::World;

/// What is kept in [`World::scheduler_cache`].
#[derive(Default)]
struct Cache {
    parallelism: ParallelismPolicy,
    reference: ReferencePolicy,
    scheduler: Option<EventScheduler>,
}

/// The ticks of one world up to an end tick, which are run in parts with [`World::run_batch_until`].
pub struct TickBatch<'a> {
    end_tick: u64,
    remaining_dispatches: u64,
    interrupt: Option<&'a AtomicBool>,
}

impl<'a> TickBatch<'a> {
    pub fn until(end_tick: u64) -> Self {
        TickBatch { end_tick, remaining_dispatches: u64::MAX, interrupt: None }
    }

    /// Once the batch has done the work of `dispatch_count` dispatched turns, it lowers its
    /// [`TickBatch::end_tick`] to the current tick. This never changes a result.
    pub fn with_dispatch_limit(self, dispatch_count: u64) -> Self {
        TickBatch { remaining_dispatches: dispatch_count, ..self }
    }

    /// The batch also lowers its end tick once `interrupt` is set.
    pub fn with_interrupt(self, interrupt: Option<&'a AtomicBool>) -> Self {
        TickBatch { interrupt, ..self }
    }

    pub fn end_tick(&self) -> u64 {
        self.end_tick
    }
}

impl World {
    /// Runs to the end of `tick`, or of the tick in which the last animal dies. A large world uses the
    /// threads of the current rayon pool.
    pub fn run_until(&mut self, tick: u64) {
        self.run_batch_until(&mut TickBatch::until(tick), tick);
    }

    /// Runs to the end of `tick` or of `batch`, whichever comes first, and at least one tick if there is one.
    pub fn run_batch_until(&mut self, batch: &mut TickBatch, tick: u64) {
        let end_tick = tick.min(batch.end_tick);
        let max_cost = self.scheduler_stats().estimate_cost().saturating_add(batch.remaining_dispatches);
        let limit = BatchLimit { max_cost, interrupt: batch.interrupt };
        let mut cache: Box<Cache> =
            self.scheduler_cache.0.take().and_then(|it| it.downcast().ok()).unwrap_or_default();
        while self.tick < end_tick && self.population.len() > 0 {
            if let Some((partition_count, last_tick)) = cache.parallelism.choose_partitions(self, end_tick) {
                cache.scheduler = None;
                let dispatch_count = self.scheduler_stats.dispatch_count;
                let barrier_count = parallel::run_partitions(self, last_tick, partition_count, limit);
                let dispatch_count =
                    (self.scheduler_stats.dispatch_count - dispatch_count) / partition_count as u64;
                cache.parallelism =
                    ParallelismPolicy::evaluate_batch(self.tick, dispatch_count, barrier_count);
                cache.reference = ReferencePolicy::default();
            } else if let Some(last_tick) = cache.reference.choose_reference(self) {
                cache.scheduler = None;
                run_reference_part(self, last_tick.min(end_tick));
            } else {
                let limit =
                    BatchLimit { max_cost: max_cost.min(cache.reference.get_trial_end(self)), ..limit };
                cache.scheduler.take_if(|scheduler| scheduler.needs_rebuilding(self));
                cache
                    .scheduler
                    .get_or_insert_with(|| EventScheduler::build(self))
                    .run_until(self, end_tick, limit);
            }
            if limit.is_reached(self.scheduler_stats().estimate_cost()) {
                batch.end_tick = self.tick;
                break;
            }
        }
        batch.remaining_dispatches = max_cost.saturating_sub(self.scheduler_stats().estimate_cost());
        self.sync_all_tasks();
        self.scheduler_cache.0 = Some(cache);
    }

    /// Gives the same world as [`World::run_until`], in `partition_count` partitions whether that pays or not.
    /// No [`crate::AnimalEvent`] is kept.
    pub fn run_partitioned_until(&mut self, tick: u64, partition_count: usize) {
        self.scheduler_cache = Default::default();
        while self.tick < tick && self.population.len() > 0 {
            let partition_count = partition_count.clamp(1, self.height() as usize);
            parallel::run_partitions(
                self,
                tick.min(self.tick + u64::from(MAX_DELAY)),
                partition_count,
                BatchLimit::NONE,
            );
        }
        self.sync_all_tasks();
    }

    /// The size of the transition cache, which is bounded.
    pub fn count_cache_bytes(&self) -> usize {
        self.transitions.count_bytes()
    }
}

impl EventScheduler {
    fn build(world: &mut World) -> EventScheduler {
        let mut scheduler = EventScheduler::new(world);
        scheduler.reset_cache_limit(world);
        if world.population.last_rank > MAX_RANK / 2 {
            world.population.renumber_ranks();
        }
        for slot in world.population.iter_all_slots() {
            if world.population[slot].is_alive() {
                scheduler.register_animal(world, slot);
            }
        }
        scheduler
    }

    #[inline(always)]
    fn needs_rebuilding(&self, world: &World) -> bool {
        world.population.last_rank > MAX_RANK || world.tick - self.start_tick >= MAX_DELAY.into()
    }

    fn run_until(&mut self, world: &mut World, end_tick: u64, limit: BatchLimit) {
        let mut checked_count = u64::MAX;
        while world.tick < end_tick.min(self.start_tick + u64::from(MAX_DELAY)) && world.population.len() > 0
        {
            self.open_tick(world);
            self.dispatch_before(world, ScheduleKey::RANK_LIMIT);
            world.pay_income();
            // These checks would be a tenth of a small world's tick.
            if world.scheduler_stats.dispatch_count.abs_diff(checked_count) >= 256
                || world.tick.is_multiple_of(1024)
            {
                checked_count = world.scheduler_stats.dispatch_count;
                self.bound_cache(world);
                if limit.is_reached(world.scheduler_stats().estimate_cost()) || self.needs_rebuilding(world) {
                    break;
                }
            }
        }
    }
}
