//! What can be read of one animal.

use std::borrow::Cow;

use refugium_genome::Word;

use crate::animal_data::ColdData;
use crate::episode::Episode;
use crate::geometry::{Facing, Square};
use crate::machine::Thread;
use crate::population::Slot;
use crate::tasks::TaskSet;
use crate::world::World;

/// A living animal, as the rules describe it.
#[derive(Clone, Copy)]
pub struct Animal<'a> {
    world: &'a World,
    slot: Slot,
}

impl<'a> Animal<'a> {
    #[inline]
    pub(crate) fn new(world: &'a World, slot: Slot) -> Animal<'a> {
        Animal { world, slot }
    }

    /// Animals are numbered from 1, in the order in which they were placed or born.
    #[inline]
    pub fn id(self) -> u64 {
        self.cold().id
    }

    /// `None` for an animal that was placed.
    pub fn parent(self) -> Option<u64> {
        (!self.cold().is_placed()).then_some(self.cold().parent)
    }

    /// The tick of its birth or placing.
    #[inline]
    pub fn born(self) -> u64 {
        self.cold().born
    }

    /// 0 for an animal that was placed, else one more than its parent's.
    #[inline]
    pub fn generation(self) -> u64 {
        self.cold().generation
    }

    #[inline]
    pub fn children(self) -> u32 {
        self.cold().children
    }

    #[inline]
    pub fn square(self) -> Square {
        self.world.population[self.slot].square()
    }

    pub fn facing(self) -> Facing {
        let pending_turn_count = self.world.get_pending(self.slot).turn_count;
        self.world.population[self.slot].facing.turn_right(pending_turn_count.wrapping_neg())
    }

    pub fn cputime(self) -> i64 {
        self.world.get_cputime(self.slot)
    }

    /// Far quicker than [`Animal::memory`].
    pub fn memory_len(self) -> usize {
        self.world.get_memory_len(self.slot)
    }

    /// This may replay a few hundred instructions.
    pub fn memory(self) -> Cow<'a, [Word]> {
        match self.world.get_machine(self.slot) {
            Cow::Borrowed(machine) => Cow::Borrowed(&machine.memory),
            Cow::Owned(machine) => Cow::Owned(machine.memory),
        }
    }

    /// Oldest first. This may replay a few hundred instructions.
    pub fn threads(self) -> Cow<'a, [Thread]> {
        match self.world.get_machine(self.slot) {
            Cow::Borrowed(machine) => Cow::Borrowed(&machine.threads),
            Cow::Owned(machine) => machine.threads.into_iter().collect(),
        }
    }

    /// Meals missed in a row; always 0 outside the meadow.
    pub fn missed_meals(self) -> u32 {
        self.world.population[self.slot].missed_meals
    }

    /// The logic tasks that it has performed.
    #[inline]
    pub fn tasks(self) -> TaskSet {
        self.world.population[self.slot].tasks
    }

    #[inline]
    fn cold(self) -> &'a ColdData {
        self.world.population.get_cold(self.slot)
    }
}

impl World {
    /// In row order.
    pub fn animals(&self) -> impl Iterator<Item = Animal<'_>> {
        self.grid.occupants().map(|slot| Animal::new(self, slot))
    }

    #[inline]
    pub fn animal_at(&self, square: Square) -> Option<Animal<'_>> {
        self.grid.contains(square).then(|| self.grid.occupant(square))?.map(|slot| Animal::new(self, slot))
    }

    /// Searches the whole population.
    pub fn animal(&self, id: u64) -> Option<Animal<'_>> {
        self.population
            .iter_living()
            .map(|(slot, _)| Animal::new(self, slot))
            .find(|animal| animal.id() == id)
    }

    #[inline]
    pub fn episode_of(&self, animal: Animal) -> &Episode {
        &self.census.node(animal.cold().episode).episode
    }

    /// The episode's ancestors, nearest first, as far back as the first that has been traced.
    pub fn recent_ancestors(&self, animal: Animal) -> Vec<&Episode> {
        self.census.untraced_line(self.census.node(animal.cold().episode)).skip(1).collect()
    }
}
