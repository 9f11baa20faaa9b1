//! Rebuilds a cached animal's memory and threads.

use std::borrow::Cow;

use crate::animal_data::Mode;
use crate::machine::Machine;
use crate::population::Slot;
use crate::world::{SchedulerCache, World};

impl World {
    /// For a cached animal, this replays its transitions up to the cursor.
    pub(crate) fn get_machine(&self, slot: Slot) -> Cow<'_, Machine> {
        let (animal, cold) = (&self.population[slot], self.population.get_cold(slot));
        if let Some(machine) = &cold.machine {
            return Cow::Borrowed(machine);
        }
        let tag = self.census.node(cold.episode).tag;
        if animal.mode == Mode::Newborn {
            return Cow::Owned(Machine::new(self.get_genome(slot), tag, cold.born));
        }
        let mut machine = Machine { tag, memory: Vec::new(), threads: Default::default() };
        let mut genome = Vec::new();
        for (index, &thread) in self.population.get_threads(slot).iter().enumerate() {
            let (mut thread, mut values) = (thread, cold.get_values(index).map(Cow::Borrowed));
            if animal.mode == Mode::Parked {
                let progress = self.follow_cycle(slot);
                progress.advance_values(&self.transitions, || values.get_or_insert_default().to_mut());
                thread = progress.thread;
            }
            let transition = &self.transitions[thread.transition];
            let count = transition.count_instructions(self.get_current_step(animal.rank, index, thread));
            let start_tick = self
                .tick
                .wrapping_add_signed(-i64::from(thread.count_turns_before(transition, self.tick as u32)));
            let memory = if transition.is_primary() { &mut machine.memory } else { &mut genome };
            machine.threads.push(self.transitions.replay_transition(
                thread.transition,
                count,
                start_tick,
                values.as_deref(),
                memory,
            ));
        }
        Cow::Owned(machine)
    }

    /// Puts an animal in [`Mode::Interpreted`], as it is at the cursor. The caller must schedule it.
    pub(crate) fn decode_animal(&mut self, slot: Slot) {
        match self.population[slot].mode {
            Mode::Interpreted => return,
            Mode::Parked => self.unpark_animal(slot),
            Mode::Cached | Mode::Checked | Mode::Newborn => {}
        }
        self.sync_tasks(slot);
        let machine = Box::new(self.get_machine(slot).into_owned());
        let writes_until_mutation = self.get_writes_until_mutation(slot);
        self.revert_pending(slot, self.get_pending(slot));
        let (animal, cold) = self.population.get_both_mut(slot);
        (cold.machine, cold.overflow) = (Some(machine), None);
        (animal.mode, animal.thread_count) = (Mode::Interpreted, 0);
        animal.writes_until_mutation = writes_until_mutation;
        (animal.has_pending_mutation, animal.has_pending_tasks, animal.is_modified) = (false, false, false);
    }

    pub(crate) fn decode_all_animals(&mut self) {
        self.scheduler_cache = SchedulerCache::default();
        for slot in self.population.iter_all_slots() {
            if self.population[slot].is_alive() {
                self.decode_animal(slot);
            }
        }
    }
}
