//! Asks the processor early for the memory that the next dispatches will touch. This never changes a result.
//!
//! A dispatch follows a chain of indices, each a likely cache miss in a large world. The keys of a tick are
//! known in advance, so each link is requested a few dispatches before the next one is read.

use super::timing_wheel::ScheduleKey;
use crate::transitions::Exit;
use crate::world::World;

/// For a small world, whose few dispatches in a tick mostly wait for their transitions.
#[inline(always)]
pub(super) fn prefetch_transitions(world: &World, keys: &[ScheduleKey]) {
    for key in keys {
        for thread in &world.population[key.slot()].threads {
            prefetch_cache_line(world.transitions.get_address(thread.transition));
        }
    }
}

#[inline(always)]
pub(super) fn prefetch_upcoming(world: &World, keys: &[ScheduleKey]) {
    let Some([_, _, near, _, _, _, middle, .., far]) = keys.first_chunk::<14>() else { return };
    prefetch_cache_line(&world.population[far.slot()]);

    let animal = &world.population[middle.slot()];
    prefetch_cache_line(world.transitions.get_address(animal.threads[0].transition));
    prefetch_cache_line(world.grid.entry(animal.square()));
    prefetch_cache_line(world.grid.entry(world.grid.ahead(animal.square(), animal.facing)));

    let animal = &world.population[near.slot()];
    if animal.thread_count == 1 && animal.is_alive() {
        let exit = world.transitions[animal.threads[0].transition].exit;
        let other = world.grid.occupant(world.grid.ahead(animal.square(), animal.facing));
        // An attack needs the defender, and a birth the parent's cold data.
        let slot = other.filter(|_| exit == Exit::Move).unwrap_or(near.slot());
        prefetch_cache_line(&world.population[slot]);
        if (exit == Exit::Move) == other.is_some() {
            let cold = std::ptr::from_ref(world.population.get_cold(slot));
            prefetch_cache_line(cold);
            prefetch_cache_line(cold.wrapping_add(1).wrapping_byte_sub(1));
        }
    }
}

/// Rust has no safe prefetch. See `docs/engine.md` for the gain.
#[inline(always)]
#[allow(unsafe_code, unused_variables)]
fn prefetch_cache_line<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing and cannot fault, whatever the address, and every x86-64 has SSE.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
}
