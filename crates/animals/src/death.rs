//! Takes a dead animal out of the world and its counts.

use crate::episode::EventKind;
use crate::event_log::{AnimalEvent, AnimalEventKind, TrackedDeath};
use crate::population::Slot;
use crate::totals::Cause;
use crate::world::World;

impl World {
    #[inline]
    pub(crate) fn remove_dead_animal(&mut self, slot: Slot, cause: Cause, killer: Option<u64>) {
        let pending = self.get_pending(slot);
        self.charge_instructions(slot, -pending.instruction_count, -pending.cost);
        let (animal, cold) = (&self.population[slot], self.population.get_cold(slot));
        let (square, cputime) = (animal.square(), self.get_min_cputime(slot));
        self.totals.deaths.count(cause);
        self.totals.accounts.lost_at_death += i128::from(cputime);
        let kind = AnimalEventKind::Death { cause, killer };
        let event = AnimalEvent { tick: self.tick, animal: cold.id, square, kind };
        self.event_log.push(event);
        if self.event_log.followed == Some(cold.id) {
            let (born, children) = (cold.born, cold.children);
            self.event_log.tracked_death = Some(TrackedDeath { event, born, children, cputime });
        }
        let ending = if cause == Cause::Removed { EventKind::Removed } else { EventKind::Extinct };
        self.census.count_departure(cold.episode, cold.is_placed(), ending, self.tick);
        if let Some(meadow) = &mut self.meadow {
            meadow.performers.remove_animal(animal.tasks);
        }
        self.grid.set(square, None);
        self.population.release(slot);
    }
}
