//! What an observer needs to follow descent: marks that children inherit, parents' ages and past episodes.

use crate::animal::Animal;
use crate::episode::Episode;
use crate::world::World;

impl World {
    /// The animals in row order, each with its mark. That is 0 unless it or an ancestor was given one.
    pub fn iter_marked_animals(&self) -> impl Iterator<Item = (Animal<'_>, u32)> {
        self.grid.occupants().map(|slot| (Animal::new(self, slot), self.population.get_cold(slot).mark))
    }

    /// Gives the animals, in row order, marks that their descendants inherit. No rule reads a mark, and it is no
    /// part of the checksum.
    pub fn set_marks(&mut self, marks: &[u32]) {
        for (slot, &mark) in self.grid.occupants().zip(marks) {
            self.population.get_cold_mut(slot).mark = mark;
        }
    }

    /// Oldest first: the living, their ancestors back to the first that is traced, and the tasks' first performers.
    pub fn list_retained_episodes(&self) -> Vec<&Episode> {
        self.census.nodes().into_iter().map(|node| &node.episode).collect()
    }

    /// As in [`World::totals`], in constant time.
    pub fn get_parent_age_sum(&self) -> u128 {
        self.totals.parent_age_sum
    }

    /// In row order, and empty if all are 0.
    pub(crate) fn list_marks(&self) -> Vec<u32> {
        if self.population.iter_living().all(|(slot, _)| self.population.get_cold(slot).mark == 0) {
            return Vec::new();
        }
        self.iter_marked_animals().map(|(_, mark)| mark).collect()
    }
}
