//! The event-driven scheduler's state, and how an animal gets its next dispatch.

use super::boundary::BoundaryTracker;
use super::timing_wheel::{ScheduleKey, TimingWheel};
use super::watched_squares::WatchedSquares;
use crate::animal_data::{CachedThread, HotData, Mode};
use crate::population::Slot;
use crate::transitions::{TransitionCache, TransitionId};
use crate::world::{Cursor, World};

/// No dispatch is scheduled further ahead, and a scheduler is rebuilt at this age, so that the low 32 bits of
/// ticks can be compared.
pub(super) const MAX_DELAY: u32 = 1 << 29;

pub(super) struct EventScheduler {
    pub wheel: TimingWheel,
    pub watched_squares: WatchedSquares,
    /// Set if the world is one partition of a larger one.
    pub boundary: Option<Box<BoundaryTracker>>,
    pub has_mortality: bool,
    /// Whether any square has ever been watched.
    pub has_parked: bool,
    pub start_tick: u64,
    /// The transition cache is compacted once it is larger.
    pub max_cache_bytes: usize,
    /// The cache before the last compaction, if it is small. Reusing it saves page faults.
    pub spare_cache: Option<Box<TransitionCache>>,
}

impl EventScheduler {
    /// Schedules no animal.
    pub fn new(world: &World) -> EventScheduler {
        EventScheduler {
            wheel: TimingWheel::new(world.tick as u32),
            watched_squares: WatchedSquares::new(&world.grid),
            boundary: None,
            has_mortality: world.rules.mortality > 0.0,
            has_parked: false,
            start_tick: world.tick,
            max_cache_bytes: 0,
            spare_cache: None,
        }
    }

    #[inline(always)]
    pub fn schedule_at(&mut self, world: &mut World, slot: Slot, due: u32) {
        let animal = &mut world.population[slot];
        animal.due = due;
        let key = ScheduleKey::new(animal.rank, slot);
        if self.boundary.as_mut().is_none_or(|boundary| boundary.register_turn(world, key, due)) {
            self.wheel.schedule(key, due);
        }
    }

    /// Schedules an animal in any mode but [`Mode::Newborn`] and [`Mode::Parked`].
    pub fn schedule_animal(&mut self, world: &mut World, slot: Slot) {
        let (animal, cold) = (&world.population[slot], world.population.get_cold(slot));
        let Some(machine) = &cold.machine else { return self.schedule_with_checks(world, slot) };
        let next_turn = world.get_next_turn(animal.rank, 0);
        let wakes_at = machine.threads.iter().fold(cold.dies_at, |tick, thread| tick.min(thread.wakes_at));
        self.schedule_at(world, slot, next_turn.wrapping_add(get_delay(world, next_turn, wakes_at)));
    }

    /// Whether `mortality` strikes the animal by the tick `due`.
    #[inline(always)]
    pub fn is_dead_by(&self, world: &World, slot: Slot, due: u32) -> bool {
        let delay = u64::from(due.wrapping_sub(world.tick as u32));
        self.has_mortality && world.population.get_cold(slot).dies_at <= world.tick + delay
    }

    /// Schedules a cached animal for its next exit, or earlier if it may mutate or die before that.
    #[inline(never)]
    pub fn schedule_with_checks(&mut self, world: &mut World, slot: Slot) {
        let due = find_next_dispatch(world, slot);
        self.schedule_at(world, slot, due);
    }
}

/// Returns the tick of a cached animal's next dispatch, and sets its mode for that.
#[inline(always)]
pub(super) fn find_next_dispatch(world: &mut World, slot: Slot) -> u32 {
    let cold = world.population.get_cold(slot);
    let mut next_turn = world.get_next_turn(world.population[slot].rank, 0);
    if cold.born == world.tick {
        next_turn = (world.tick as u32).wrapping_add(1);
    }
    let threads = world.population.get_threads(slot).iter();
    let exit_delay = threads.fold(MAX_DELAY, |delay, thread| delay.min(thread.due.wrapping_sub(next_turn)));
    let mut check_delay = get_exhaustion_delay(world, slot, next_turn);
    check_delay = check_delay.min(get_delay(world, next_turn, cold.dies_at));
    if let Some(tick) = find_mutation_tick(world, slot) {
        check_delay = check_delay.min(tick.wrapping_sub(next_turn));
    }
    world.population[slot].mode = if check_delay <= exit_delay { Mode::Checked } else { Mode::Cached };
    next_turn.wrapping_add(exit_delay.min(check_delay))
}

/// The ticks from `next_turn` to `tick`, within `0..=MAX_DELAY`.
#[inline(always)]
pub(super) fn get_delay(world: &World, next_turn: u32, tick: u64) -> u32 {
    let next_turn = world.tick + u64::from(next_turn.wrapping_sub(world.tick as u32));
    tick.saturating_sub(next_turn).min(MAX_DELAY.into()) as u32
}

/// The tick of the write that is due to mutate, if the animal's primary transition has it.
#[inline(always)]
pub(super) fn find_mutation_tick(world: &World, slot: Slot) -> Option<u32> {
    let animal = &world.population[slot];
    if !animal.has_pending_mutation {
        return None;
    }
    let (_, thread) = world.get_primary_thread(slot);
    let transition = &world.transitions[thread.transition];
    let index = animal.writes_until_mutation.wrapping_add(transition.write_count.into()) as usize;
    let start = thread.due.wrapping_sub(transition.delay);
    Some(start.wrapping_add(world.transitions.get_write_delay(thread.transition, index)))
}

/// What a turn costs a cached animal if all its threads are awake.
#[inline(always)]
fn get_max_turn_cost(world: &World, slot: Slot) -> i64 {
    let threads = world.population.get_threads(slot).iter();
    threads.map(|thread| i64::from(world.transitions[thread.transition].speed).pow(3)).sum()
}

/// A lower bound on the turns from `next_turn` on that the animal can pay for in its current transitions.
#[inline(always)]
fn get_exhaustion_delay(world: &World, slot: Slot, next_turn: u32) -> u32 {
    let income = i64::from(world.rules.income);
    let is_income_due = next_turn != world.tick as u32 && world.cursor != Cursor::END_OF_TICK;
    let min_cputime = world.get_min_cputime(slot) + income * i64::from(is_income_due);
    if min_cputime > 0 {
        return MAX_DELAY;
    }
    let mut pending = Default::default();
    for &thread in world.population.get_threads(slot) {
        world.add_pending(&mut pending, thread, next_turn);
    }
    let (cputime, turn_cost) = (min_cputime + pending.cost, get_max_turn_cost(world, slot));
    if min_cputime + pending.covered_cost > 1 {
        MAX_DELAY
    } else if cputime <= turn_cost {
        0
    } else {
        ((cputime - turn_cost - 1) / (turn_cost - income).max(1) + 1).min(MAX_DELAY.into()) as u32
    }
}

/// Applies transition `id`, which a thread begins with its turn in `start`, to the animal's hot data.
/// Returns the animal's hot data, and the thread.
#[inline(always)]
pub(super) fn apply_transition(
    world: &mut World,
    slot: Slot,
    id: TransitionId,
    start: u32,
) -> (&mut HotData, CachedThread) {
    let (transition, animal) = (&world.transitions[id], &mut world.population[slot]);
    let (write_count, is_mutated) =
        animal.writes_until_mutation.overflowing_sub(transition.write_count.into());
    animal.writes_until_mutation = write_count;
    if is_mutated || transition.modifies_genome() {
        animal.has_pending_mutation |= is_mutated;
        animal.is_modified |= transition.modifies_genome();
    }
    animal.facing = animal.facing.turn_right(transition.turn_count);
    if transition.has_tasks {
        animal.has_pending_tasks |= !animal.tasks.contains_all(world.transitions.get_tasks(id));
    }
    let count = i64::from(transition.instruction_count);
    animal.add_cputime(-count * transition.unit_cost());
    world.totals.count_instructions(count, count * transition.unit_cost());
    (animal, CachedThread { transition: id, due: start.wrapping_add(transition.delay) })
}

/// As [`apply_transition`], and makes it that of thread number `index`.
#[inline(never)]
pub(super) fn begin_transition(world: &mut World, slot: Slot, index: usize, id: TransitionId, start: u32) {
    let (_, thread) = apply_transition(world, slot, id, start);
    world.population.get_threads_mut(slot)[index] = thread;
}

/// Whether a secondary thread needs words of the genome that the primary one changes.
#[inline(never)]
pub(super) fn has_memory_conflict(world: &World, slot: Slot) -> bool {
    let prefix_len = world.transitions[world.get_primary_thread(slot).1.transition].prefix_len;
    world
        .population
        .get_threads(slot)
        .iter()
        .any(|thread| world.transitions[thread.transition].prefix_len > prefix_len)
}
