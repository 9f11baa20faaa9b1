//! When the reference scheduler is faster: in a world whose animals execute a shared instruction in most ticks, or
//! never repeat a state. The choice never changes a result.

use crate::world::World;

/// What the reference scheduler takes for an instruction and for a turn, in 16ths of a dispatch.
const INSTRUCTION_COST: u64 = 6;
const TURN_COST: u64 = 2;
/// A trial of the event-driven scheduler lasts for this many dispatches, in all and per animal.
const MIN_TRIAL_COST: u64 = 50_000;
const MIN_TRIAL_COST_PER_ANIMAL: u64 = 100;
/// After a lost trial, the reference scheduler runs for this many times its ticks; longer after each further one.
const MIN_REFERENCE_FACTOR: u64 = 8;
const MAX_REFERENCE_FACTOR: u64 = 128;

#[derive(Clone, Copy, Default)]
pub(super) struct ReferencePolicy {
    trial_start: Option<Counters>,
    reference_end_tick: u64,
    reference_factor: u64,
}

#[derive(Clone, Copy)]
struct Counters {
    tick: u64,
    event_cost: u64,
    reference_cost: u64,
}

impl ReferencePolicy {
    /// The tick up to which the reference scheduler is to run, if it is to run now.
    pub fn choose_reference(&mut self, world: &World) -> Option<u64> {
        if world.tick >= self.reference_end_tick
            && world.scheduler_stats().estimate_cost() >= self.get_trial_end(world)
        {
            let (start, end) = (self.trial_start.take()?, Counters::from_world(world));
            if end.event_cost - start.event_cost > end.reference_cost.saturating_sub(start.reference_cost) {
                self.reference_factor =
                    (2 * self.reference_factor).clamp(MIN_REFERENCE_FACTOR, MAX_REFERENCE_FACTOR);
                self.reference_end_tick = end.tick + (end.tick - start.tick) * self.reference_factor;
            } else {
                self.reference_factor = 0;
            }
        }
        (world.tick < self.reference_end_tick).then_some(self.reference_end_tick)
    }

    /// The estimated cost at which the current trial ends. Begins one if there is none.
    pub fn get_trial_end(&mut self, world: &World) -> u64 {
        let start = self.trial_start.get_or_insert_with(|| Counters::from_world(world));
        start.event_cost + MIN_TRIAL_COST.max(MIN_TRIAL_COST_PER_ANIMAL * world.population() as u64)
    }
}

impl Counters {
    fn from_world(world: &World) -> Counters {
        Counters {
            tick: world.tick,
            event_cost: world.scheduler_stats().estimate_cost(),
            reference_cost: world.totals.instructions / 16 * INSTRUCTION_COST
                + world.totals.turns / 16 * TURN_COST,
        }
    }
}

/// Runs the reference scheduler towards `end_tick` for a few milliseconds, or a few ticks of a large world.
pub(super) fn run_reference_part(world: &mut World, end_tick: u64) {
    const TURN_COUNT: u64 = 1 << 19;
    const MIN_TICK_COUNT: u64 = 8;
    world.decode_all_animals();
    let start = Counters::from_world(world);
    world.run_reference_until(
        end_tick.min(start.tick + MIN_TICK_COUNT.max(TURN_COUNT / world.population() as u64)),
    );
    let end = Counters::from_world(world);
    world.scheduler_stats.reference_tick_count += end.tick - start.tick;
    world.scheduler_stats.extra_cost += end.reference_cost - start.reference_cost;
}
