//! A parked animal's values at the current point of the tick, given the cycle of transitions that it repeats.

use crate::animal_data::{CachedThread, Mode, Overflow};
use crate::pending::Pending;
use crate::population::Slot;
use crate::transitions::{Cycle, TransitionCache, ValueFile};
use crate::world::World;

/// How far a parked animal has got since it was parked.
pub(crate) struct CycleProgress {
    cycle: Cycle,
    cycle_count: u32,
    /// The transitions that it has finished after those whole cycles.
    step_count: usize,
    pub thread: CachedThread,
    /// The negative of all that it has begun on the way.
    pending: Pending,
}

impl World {
    #[inline(never)]
    pub(crate) fn get_parked_pending(&self, slot: Slot) -> Pending {
        let CycleProgress { thread, mut pending, .. } = self.follow_cycle(slot);
        self.add_pending(&mut pending, thread, self.get_next_turn(self.population[slot].rank, 0));
        pending
    }

    #[inline(always)]
    pub(crate) fn follow_cycle(&self, slot: Slot) -> CycleProgress {
        let animal = &self.population[slot];
        let (first, tick) = (animal.threads[0], self.get_next_turn(animal.rank, 0));
        let cycle = *self.transitions.get_cycle(first.transition).expect("a parked animal has a cycle");
        let (total, steps) = (cycle.total, self.transitions.get_cycle_steps(&cycle));
        let elapsed = (tick.wrapping_sub(first.due) as i32).max(0) as u32;
        let cycle_count = elapsed.saturating_sub(1) / total.tick_count;
        let remainder = elapsed - cycle_count * total.tick_count;
        let step_count = steps.iter().filter(|step| step.tick_count < remainder).count();
        let step = steps[step_count];
        let cost = -(i64::from(cycle_count) * i64::from(total.instruction_count)
            + i64::from(step.instruction_count));
        let turn_count = total.turn_count.wrapping_mul(cycle_count as u8).wrapping_add(step.turn_count);
        let due = first.due.wrapping_add(cycle_count * total.tick_count + step.tick_count);
        CycleProgress {
            cycle,
            cycle_count,
            step_count,
            thread: CachedThread { transition: step.transition, due },
            pending: Pending {
                instruction_count: cost,
                cost,
                covered_cost: 0,
                turn_count: turn_count.wrapping_neg(),
            },
        }
    }

    /// Takes a parked animal to the transition that it has reached. The caller must schedule it.
    #[inline]
    pub(crate) fn unpark_animal(&mut self, slot: Slot) {
        let progress = self.follow_cycle(slot);
        self.revert_pending(slot, progress.pending);
        let (animal, cold) = self.population.get_both_mut(slot);
        (animal.threads[0], animal.mode) = (progress.thread, Mode::Cached);
        progress.advance_values(&self.transitions, Overflow::lend_values(&mut cold.overflow, 0));
    }
}

impl CycleProgress {
    /// `get_values` returns the value file with which the animal was parked.
    #[inline(always)]
    pub fn advance_values<'a>(
        &self,
        cache: &TransitionCache,
        get_values: impl FnOnce() -> &'a mut ValueFile,
    ) {
        if self.cycle.has_values {
            cache.advance_cycle_values(&self.cycle, self.cycle_count, self.step_count, get_values());
        }
    }
}
