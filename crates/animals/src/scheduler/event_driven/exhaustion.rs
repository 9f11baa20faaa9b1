//! Whether a cached animal can pay for its turn in this tick.

use crate::animal_data::CachedThread;
use crate::population::Slot;
use crate::transitions::{Exit, MAX_SPEED};
use crate::world::{Cursor, World};

/// Whether it can pay for what its current transitions have left in this tick.
#[inline(never)]
pub(super) fn can_afford_turn(world: &World, slot: Slot) -> bool {
    let (now, rank) = (world.tick as u32, world.population[slot].rank);
    let mut cost = 0;
    for (index, &thread) in world.population.get_threads(slot).iter().enumerate() {
        if world.get_next_turn(rank, index) == now {
            cost += get_turn_cost(world, thread);
        }
    }
    world.get_cputime(slot) > cost
}

/// The point in this tick at which the animal dies of exhaustion, if that is known without decoding it. The cursor
/// is at thread number `first_index`.
#[inline(always)]
pub(super) fn find_exhaustion(world: &World, slot: Slot, first_index: usize) -> Option<Cursor> {
    let animal = &world.population[slot];
    // A copying error is counted first, and a thread that is outside a shortened memory faults.
    if animal.has_pending_mutation || animal.is_modified {
        return None;
    }
    let (mut cputime, threads) = (world.get_cputime(slot), world.population.get_threads(slot));
    if world.cursor == Cursor::at_exit(animal.rank, first_index) {
        let transition = &world.transitions[threads[first_index].transition];
        let is_too_fast = u32::from(transition.speed) > MAX_SPEED && transition.exit == Exit::Interpret;
        return (is_too_fast && cputime <= transition.unit_cost()).then_some(world.cursor);
    }
    for (index, &thread) in threads.iter().enumerate().skip(first_index) {
        let cost = get_turn_cost(world, thread);
        if cost > 0 && cputime <= world.transitions[thread.transition].unit_cost() {
            return Some(Cursor::before_thread(animal.rank, index));
        }
        if cputime <= cost || thread.due == world.tick as u32 {
            break;
        }
        cputime -= cost;
    }
    None
}

/// What the instructions of `thread`'s transition in this tick cost.
#[inline(always)]
fn get_turn_cost(world: &World, thread: CachedThread) -> i64 {
    let (transition, now) = (&world.transitions[thread.transition], world.tick as u32);
    let turn_count = thread.count_turns_before(transition, now);
    let count_before = |turn_count| transition.count_instructions(transition.get_step(turn_count));
    let end_count =
        if thread.due == now { transition.instruction_count } else { count_before(turn_count + 1) };
    i64::from(end_count - count_before(turn_count)) * transition.unit_cost()
}
