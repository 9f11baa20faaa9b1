//! An animal's values at the current point of the tick, given the transitions that it is part of the way through.

use refugium_genome::Word;

use crate::animal_data::{CachedThread, Mode};
use crate::population::Slot;
use crate::tasks::TaskSet;
use crate::totals::Totals;
use crate::world::{Cursor, World};

/// What has been applied to an animal's hot data, but lies in the future. For a parked animal, which has done
/// more than has been applied, the counts are negative.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pending {
    pub instruction_count: i64,
    pub cost: i64,
    /// The most of `cost` that is one thread's at speed 1. Income pays for all of that but the first instruction.
    pub covered_cost: i64,
    /// In quarters to the right, wrapping.
    pub turn_count: u8,
}

impl World {
    /// This visits every animal.
    pub fn totals(&self) -> Totals {
        let mut totals = self.totals;
        for (slot, _) in self.population.iter_living() {
            let pending = self.get_pending(slot);
            totals.count_instructions(-pending.instruction_count, -pending.cost);
        }
        totals
    }

    /// The low bits of the tick of the next turn that a thread has yet to begin.
    #[inline(always)]
    pub(crate) fn get_next_turn(&self, rank: u32, thread_index: usize) -> u32 {
        (self.tick as u32).wrapping_add((self.cursor > Cursor::at_exit(rank, thread_index)).into())
    }

    /// The cputime that would remain after all pending instructions, without further income.
    #[inline(always)]
    pub(crate) fn get_min_cputime(&self, slot: Slot) -> i64 {
        self.population[slot].balance.wrapping_add(self.cumulative_income)
    }

    #[inline(always)]
    pub(crate) fn get_cputime(&self, slot: Slot) -> i64 {
        self.get_min_cputime(slot) + self.get_pending(slot).cost
    }

    #[inline(always)]
    pub(crate) fn get_pending(&self, slot: Slot) -> Pending {
        let animal = &self.population[slot];
        if animal.mode == Mode::Parked {
            return self.get_parked_pending(slot);
        }
        let mut pending = Pending::default();
        for (index, &thread) in self.population.get_threads(slot).iter().enumerate() {
            if self.cursor != Cursor::at_exit(animal.rank, index) {
                self.add_pending(&mut pending, thread, self.get_next_turn(animal.rank, index));
            }
        }
        pending
    }

    /// Adds what `thread` does from its turn in `tick` on.
    #[inline(always)]
    pub(crate) fn add_pending(&self, pending: &mut Pending, thread: CachedThread, tick: u32) {
        let transition = &self.transitions[thread.transition];
        let step = transition.get_step(thread.count_turns_before(transition, tick));
        let executed_count = transition.count_instructions(step);
        let remaining_count = i64::from(transition.instruction_count - executed_count);
        pending.instruction_count += remaining_count;
        pending.cost += remaining_count * transition.unit_cost();
        pending.covered_cost =
            pending.covered_cost.max(if transition.speed == 1 { remaining_count } else { 0 });
        pending.turn_count =
            pending.turn_count.wrapping_add(self.transitions.get_remaining_turns(transition, executed_count));
    }

    /// Takes `pending` back from an animal's hot data.
    #[inline(always)]
    pub(crate) fn revert_pending(&mut self, slot: Slot, pending: Pending) {
        self.charge_instructions(slot, -pending.instruction_count, -pending.cost);
        let animal = &mut self.population[slot];
        animal.facing = animal.facing.turn_right(pending.turn_count.wrapping_neg());
    }

    /// The first step of a thread's transition that has not been executed.
    #[inline(always)]
    pub(crate) fn get_current_step(&self, rank: u32, thread_index: usize, thread: CachedThread) -> u16 {
        if self.cursor == Cursor::at_exit(rank, thread_index) {
            return u16::MAX;
        }
        let transition = &self.transitions[thread.transition];
        transition.get_step(thread.count_turns_before(transition, self.get_next_turn(rank, thread_index)))
    }

    /// The index of a cached animal's primary thread, and that thread.
    #[inline(always)]
    pub(crate) fn get_primary_thread(&self, slot: Slot) -> (usize, CachedThread) {
        let mut threads = self.population.get_threads(slot).iter().copied().enumerate();
        threads.find(|(_, thread)| self.transitions[thread.transition].is_primary()).expect("one is primary")
    }

    pub(crate) fn get_genome(&self, slot: Slot) -> &[Word] {
        self.census.node(self.population.get_cold(slot).episode).episode.genome.words()
    }

    #[inline]
    pub(crate) fn get_memory_len(&self, slot: Slot) -> usize {
        if self.population[slot].thread_count > 0 {
            return self.transitions[self.get_primary_thread(slot).1.transition].memory_len.into();
        }
        let machine = self.population.get_cold(slot).machine.as_ref();
        machine.map_or_else(|| self.get_genome(slot).len(), |machine| machine.memory.len())
    }

    pub(crate) fn get_writes_until_mutation(&self, slot: Slot) -> u64 {
        let animal = &self.population[slot];
        if animal.thread_count == 0 || animal.mode == Mode::Parked {
            return animal.writes_until_mutation;
        }
        let (index, thread) = self.get_primary_thread(slot);
        let step = self.get_current_step(animal.rank, index, thread);
        animal.writes_until_mutation.wrapping_add(self.transitions.count_writes_from(thread.transition, step))
    }

    /// Adds the tasks that an animal has performed up to the cursor.
    pub(crate) fn sync_tasks(&mut self, slot: Slot) {
        let rank = self.population[slot].rank;
        let (mut performed, mut planned) = (TaskSet::default(), TaskSet::default());
        for (index, &thread) in self.population.get_threads(slot).iter().enumerate() {
            if self.transitions[thread.transition].has_tasks {
                let step = self.get_current_step(rank, index, thread);
                performed = performed.union(self.transitions.get_tasks_before(thread.transition, step));
                planned = planned.union(self.transitions.get_tasks(thread.transition));
            }
        }
        self.add_tasks(slot, performed);
        let animal = &mut self.population[slot];
        animal.has_pending_tasks = !animal.tasks.contains_all(planned);
    }

    pub(crate) fn sync_all_tasks(&mut self) {
        if !self.limits().has_logic() {
            return;
        }
        for slot in self.population.iter_all_slots() {
            if self.population[slot].has_pending_tasks & self.population[slot].is_alive() {
                self.sync_tasks(slot);
            }
        }
    }
}
