//! Parking: an animal that repeats a cycle of failures is not dispatched until something changes for it.

use super::scheduler_state::{EventScheduler, MAX_DELAY, get_delay};
use crate::animal_data::{HotData, Mode};
use crate::geometry::{Facing, Square};
use crate::interactions::get_memory_price;
use crate::population::Slot;
use crate::transitions::Cycle;
use crate::world::{Cursor, World};

/// Parking and waking cost about as much as this many dispatches.
const MIN_CYCLE_COUNT: u32 = 3;

impl EventScheduler {
    /// Parks an animal with one thread, whose turn has just ended, if it is in a cycle that will go on failing.
    #[inline(always)]
    pub fn try_park(&mut self, world: &mut World, slot: Slot) -> bool {
        let get_values = || world.population.get_cold(slot).get_values(0);
        match world.transitions.find_cycle(world.population[slot].threads[0].transition, get_values) {
            Some(&cycle) => self.try_park_in(world, slot, &cycle),
            None => false,
        }
    }

    #[inline(never)]
    fn try_park_in(&mut self, world: &mut World, slot: Slot, cycle: &Cycle) -> bool {
        let animal = &world.population[slot];
        world.cursor = Cursor::after_animal(animal.rank);
        let mut delay = get_allocation_delay(world, slot, cycle);
        if delay < MIN_CYCLE_COUNT * cycle.total.tick_count {
            return false;
        }
        if self.boundary.as_ref().is_some_and(|boundary| !boundary.allows_parking(animal.square())) {
            return false;
        }
        let facings = Facing::ALL.into_iter().filter(|&facing| divides_towards(cycle, animal, facing));
        for square in facings.map(|facing| world.grid.ahead(animal.square(), facing)) {
            if world.grid.is_free(square) {
                return false;
            }
            self.watched_squares.insert(&world.grid, square);
            self.has_parked = true;
        }
        if !world.transitions.is_fixed_point(cycle, || world.population.get_cold(slot).get_values(0)) {
            return false;
        }
        world.population[slot].mode = Mode::Parked;
        let next_turn = (world.tick as u32).wrapping_add(1);
        if self.has_mortality {
            delay = delay.min(get_delay(world, next_turn, world.population.get_cold(slot).dies_at));
        }
        if delay < u32::MAX {
            self.schedule_at(world, slot, next_turn.wrapping_add(delay));
        } else {
            // The scheduler is rebuilt before this tick.
            world.population[slot].due = next_turn.wrapping_add(2 * MAX_DELAY - 2);
        }
        true
    }

    /// Wakes the animals that were parked because `square` was occupied.
    #[inline(never)]
    pub fn wake_neighbours(&mut self, world: &mut World, square: Square) {
        for side in Facing::ALL {
            let Some(slot) = world.grid.occupant(world.grid.ahead(square, side)) else { continue };
            let animal = &world.population[slot];
            if animal.mode == Mode::Parked
                && let Some(cycle) = world.transitions.get_cycle(animal.threads[0].transition)
                && divides_towards(cycle, animal, side.turn_right(2))
            {
                self.wake_animal(world, slot);
            }
        }
    }

    pub fn wake_animal(&mut self, world: &mut World, slot: Slot) {
        world.unpark_animal(slot);
        let due = world.population[slot].threads[0].due;
        if self.is_dead_by(world, slot, due) {
            self.schedule_with_checks(world, slot);
        } else {
            self.schedule_at(world, slot, due);
        }
    }
}

/// The ticks, from the next on, in which each `alloc` of `cycle` surely fails; `u32::MAX` if it always does.
#[inline(always)]
fn get_allocation_delay(world: &World, slot: Slot, cycle: &Cycle) -> u32 {
    let Some(word_count) = cycle.min_word_count else { return u32::MAX };
    let (income, period) = (i64::from(world.rules.income), i64::from(cycle.total.tick_count));
    // At speed 1 its cputime never falls from tick to tick. An `alloc` is paid for before the comparison.
    let shortfall = get_memory_price(word_count, &world.rules) - (world.get_cputime(slot) + income - 1);
    let gain = income * period - i64::from(cycle.total.instruction_count);
    let delay = match gain {
        _ if shortfall < 0 => 0,
        0 => u32::MAX,
        _ => (shortfall / gain).saturating_mul(period).min(MAX_DELAY.into()) as u32,
    };
    let Some(meadow) = &world.meadow else { return delay };
    let next_meal = (world.tick + 1).next_multiple_of(meadow.rules.eat_every.into());
    delay.min(get_delay(world, (world.tick as u32).wrapping_add(1), next_meal))
}

#[inline(always)]
fn divides_towards(cycle: &Cycle, animal: &HotData, facing: Facing) -> bool {
    cycle.direction_mask >> ((facing as u8).wrapping_sub(animal.facing as u8) % 4) & 1 == 1
}
