//! Keeps the transition cache bounded, by replacing it with one that has only the transitions in use.

use super::scheduler_state::EventScheduler;
use crate::transitions::{Importer, TransitionCache};
use crate::world::World;

/// The cache may grow by this much, or by half its size after the last compaction if that is more.
const MIN_GROWTH_BYTES: usize = 6 << 20;

impl EventScheduler {
    /// Must be called between two ticks.
    #[inline(always)]
    pub fn bound_cache(&mut self, world: &mut World) {
        if self.is_cache_full(world) {
            self.compact_cache(world);
        }
    }

    #[inline(always)]
    pub fn is_cache_full(&self, world: &World) -> bool {
        world.transitions.count_bytes() > self.max_cache_bytes
    }

    /// Sets the limit for a cache that may have been used by an earlier scheduler.
    pub fn reset_cache_limit(&mut self, world: &World) {
        let is_current = world.transitions.known_tasks().contains_all(world.list_known_tasks());
        let used_bytes = world.transitions.compacted_bytes;
        self.max_cache_bytes =
            if is_current { used_bytes + (used_bytes / 2).max(MIN_GROWTH_BYTES) } else { 0 };
    }

    #[inline(never)]
    pub fn compact_cache(&mut self, world: &mut World) {
        // Cycles are not copied.
        for slot in world.population.iter_all_slots() {
            if world.population[slot].is_parked() {
                self.wake_animal(world, slot);
            }
        }
        let known_tasks = world.transitions.known_tasks().union(world.list_known_tasks());
        let empty = match self.spare_cache.take() {
            Some(spare) => spare.into_empty(known_tasks),
            None => world.transitions.build_successor(known_tasks),
        };
        let source = world.replace_cache(empty);
        import_transitions(world, &source, 0);
        self.spare_cache = (source.count_bytes() <= 2 * MIN_GROWTH_BYTES).then(|| Box::new(source));
        self.reset_cache_limit(world);
    }
}

/// Copies the transitions of the animals from `first_slot` on, which are in `source`, into the world's own cache.
pub(super) fn import_transitions(world: &mut World, source: &TransitionCache, first_slot: u32) {
    let mut importer = Importer::new(source);
    for slot in world.population.iter_all_slots().skip(first_slot as usize) {
        if world.population[slot].is_alive() {
            for thread in world.population.get_threads_mut(slot) {
                thread.transition = importer.import_transition(thread.transition, &mut world.transitions);
            }
        }
    }
    world.transitions.compacted_bytes = world.transitions.count_bytes();
}
