//! Moves animals into the transition cache, and out of it for the turns that must be interpreted.

use super::exhaustion::find_exhaustion;
use super::scheduler_state::{
    EventScheduler, apply_transition, begin_transition, find_mutation_tick, has_memory_conflict,
};
use crate::animal_data::{Mode, Overflow};
use crate::population::Slot;
use crate::totals::Cause;
use crate::transitions::{Exit, MAX_SPEED};
use crate::turn::{TurnProgress, kill_animal, take_turn};
use crate::world::{Cursor, World};

/// An animal that leaves the cache sooner than this after entering it stays out for longer each time.
const MIN_CACHED_TICKS: u16 = 32;
const MAX_BACKOFF_EXPONENT: u8 = 12;
/// Up to this rate, an animal returns to the cache right after a copying error.
const MAX_CACHED_MUTATION_RATE: f64 = 0.1;

impl EventScheduler {
    /// Schedules an animal in any mode, between two ticks.
    pub fn register_animal(&mut self, world: &mut World, slot: Slot) {
        self.has_mortality |= world.population.get_cold(slot).dies_at != u64::MAX;
        match world.population[slot].mode {
            Mode::Newborn => return self.start_newborn(world, slot),
            Mode::Parked => world.unpark_animal(slot),
            Mode::Interpreted => try_encode_animal(world, slot),
            Mode::Cached | Mode::Checked => {}
        }
        self.schedule_animal(world, slot);
    }

    #[inline(always)]
    pub fn start_newborn(&mut self, world: &mut World, slot: Slot) {
        let start = (world.tick as u32).wrapping_add(1);
        let cold = world.population.get_cold_mut(slot);
        cold.cached_from = start as u16;
        let node = world.census.node_mut(cold.episode);
        if node.first_transition.is_none() {
            let genome = node.episode.genome.words();
            if genome.len() > world.rules.max_memory as usize {
                world.decode_animal(slot);
                return self.schedule_animal(world, slot);
            }
            node.first_transition = world.transitions.find_first_transition(genome, node.tag);
        }
        let id = node.first_transition;
        let (animal, thread) = apply_transition(world, slot, id, start);
        (animal.mode, animal.thread_count, animal.threads[0]) = (Mode::Cached, 1, thread);
        // Income pays for its first transition, which has a speed of 1, unless it was placed after this tick's.
        if animal.has_pending_mutation
            || world.cursor == Cursor::END_OF_TICK
            || self.is_dead_by(world, slot, thread.due)
        {
            self.schedule_with_checks(world, slot);
        } else {
            self.schedule_at(world, slot, thread.due);
        }
    }

    /// Interprets the rest of a cached animal's turn. The cursor is at thread number `index`.
    #[inline(never)]
    pub fn fall_back(&mut self, world: &mut World, slot: Slot, index: usize) {
        if let Some(cursor) = find_exhaustion(world, slot, index) {
            world.cursor = cursor;
            return kill_animal(world, self, slot, Cause::Exhaustion);
        }
        let id = world.population.get_threads(slot)[index].transition;
        let is_at_exit = world.cursor == Cursor::at_exit(world.population[slot].rank, index);
        let thread = world.population.get_threads(slot)[index];
        let has_begun = thread.count_turns_before(&world.transitions[id], world.tick as u32) > 0;
        let (speed, executed_count) = if has_begun && !is_at_exit {
            (0, 0)
        } else {
            world.transitions.get_turn_progress(id, is_at_exit)
        };
        let is_conflict = is_at_exit && world.transitions[id].exit == Exit::Conflict;
        let is_mutation = find_mutation_tick(world, slot) == Some(world.tick as u32);
        world.scheduler_stats.fallback_count += 1;
        world.decode_animal(slot);
        if is_conflict {
            world.population.get_cold_mut(slot).primary_index = index as u8;
        }
        if !is_mutation || world.rules.mutation_rate > MAX_CACHED_MUTATION_RATE {
            delay_encoding(world, slot);
        }
        self.run_interpreted_turn(world, slot, TurnProgress { thread_index: index, executed_count, speed });
    }

    pub fn run_interpreted_turn(&mut self, world: &mut World, slot: Slot, from: TurnProgress) {
        if !take_turn(world, self, slot, from) {
            return;
        }
        world.cursor = Cursor::after_animal(world.population[slot].rank);
        let remaining_delay = world.population.get_cold(slot).cached_from.wrapping_sub(world.tick as u16);
        if !(2..=1 << MAX_BACKOFF_EXPONENT).contains(&remaining_delay) {
            try_encode_animal(world, slot);
        }
        self.schedule_animal(world, slot);
    }
}

/// Sets the tick from which an animal that has just left the cache may enter it again.
fn delay_encoding(world: &mut World, slot: Slot) {
    let (now, cold) = (world.tick as u16, world.population.get_cold_mut(slot));
    let is_brief = now.wrapping_sub(cold.cached_from).wrapping_add(1) <= MIN_CACHED_TICKS;
    cold.fallback_count =
        if is_brief { (cold.fallback_count + 1).min(MAX_BACKOFF_EXPONENT / 2 + 1) } else { 0 };
    cold.cached_from = now.wrapping_add(1 << (2 * cold.fallback_count.saturating_sub(1)));
}

/// Moves an interpreted animal, whose turn in this tick is over, into the cache if it fits there.
#[inline(never)]
fn try_encode_animal(world: &mut World, slot: Slot) {
    let genome_len = world.get_genome(slot).len();
    let cold = world.population.get_cold_mut(slot);
    cold.cached_from = (world.tick as u16).wrapping_add(1);
    let Some(machine) = cold.machine.take_if(|machine| {
        machine.memory.len().max(genome_len) <= world.rules.max_memory as usize
            && machine.threads.iter().all(|thread| thread.core.speed <= MAX_SPEED)
    }) else {
        return delay_encoding(world, slot);
    };
    world.population[slot].mode = Mode::Cached;
    for thread in &machine.threads {
        let index = world.population.add_thread(slot);
        let cold = world.population.get_cold_mut(slot);
        let genome = (world.census.node(cold.episode).episode.genome.words(), machine.tag);
        let memory = (index == usize::from(cold.primary_index)).then_some(&machine.memory[..]);
        let get_values = Overflow::lend_values(&mut cold.overflow, index);
        let id = world.transitions.find_thread_transition(thread, genome, memory, get_values);
        begin_transition(world, slot, index, id, thread.wakes_at.max(world.tick + 1) as u32);
    }
    if world.population[slot].is_modified && has_memory_conflict(world, slot) {
        world.decode_animal(slot);
        delay_encoding(world, slot);
    }
}
