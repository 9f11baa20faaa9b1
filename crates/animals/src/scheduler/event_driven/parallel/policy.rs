//! When partitions are faster than one scheduler. They never change a result.

use crate::world::World;

/// A smaller or narrower partition has too little to do between two barriers.
const MIN_ANIMAL_COUNT: usize = 20_000;
const MIN_ROW_COUNT: usize = 64;
const MIN_DISPATCHES_PER_BARRIER: u64 = 32;
/// A shorter batch does not make up for splitting and joining.
const MIN_TICK_COUNT: u64 = 200;
/// The policy is evaluated again after this many ticks.
const TRIAL_TICK_COUNT: u64 = 1000;
const MAX_TICK_COUNT: u64 = 20_000;

#[derive(Clone, Copy, Default)]
pub(crate) struct ParallelismPolicy {
    was_profitable: bool,
    next_trial_tick: u64,
}

impl ParallelismPolicy {
    /// How many partitions to run, and until when, on the way to `last_tick`. `None` if one core is better.
    pub fn choose_partitions(self, world: &World, last_tick: u64) -> Option<(usize, u64)> {
        let count = (world.population() / MIN_ANIMAL_COUNT).min(world.height() as usize / MIN_ROW_COUNT);
        // The event log is kept in the order of the turns.
        let is_watched = world.event_log.is_watched || world.event_log.followed.is_some();
        if count < 2
            || is_watched
            || last_tick - world.tick < MIN_TICK_COUNT
            || world.tick < self.next_trial_tick
        {
            return None;
        }
        let tick_count = if self.was_profitable { MAX_TICK_COUNT } else { TRIAL_TICK_COUNT };
        let count = count.min(rayon::current_num_threads());
        (count > 1).then_some((count, last_tick.min(world.tick + tick_count)))
    }

    /// After a batch that ended with `tick`, and had `dispatch_count` in each partition.
    pub fn evaluate_batch(tick: u64, dispatch_count: u64, barrier_count: u64) -> ParallelismPolicy {
        let was_profitable = dispatch_count >= MIN_DISPATCHES_PER_BARRIER * barrier_count;
        ParallelismPolicy {
            was_profitable,
            next_trial_tick: if was_profitable { 0 } else { tick + MAX_TICK_COUNT },
        }
    }
}
