//! Dispatches the animals that are due, and responds to what their turns do to others.

use super::exhaustion::can_afford_turn;
use super::prefetch;
use super::scheduler_state::{
    EventScheduler, apply_transition, begin_transition, find_mutation_tick, find_next_dispatch,
    has_memory_conflict,
};
use super::timing_wheel::ScheduleKey;
use crate::animal_data::{CachedThread, Mode, Overflow};
use crate::callbacks::Scheduler;
use crate::census::EpisodeIndex;
use crate::geometry::Square;
use crate::interactions::{
    Actor, can_start_thread, look_ahead, saturate_cputime, smell_food, step_or_attack, try_buy_memory,
    try_divide,
};
use crate::pending::Pending;
use crate::population::Slot;
use crate::tasks::Task;
use crate::totals::Cause;
use crate::transitions::{Exit, TransitionId};
use crate::turn::{begin_tick, kill_animal};
use crate::world::{Cursor, World};

/// About so many animals fit in a core's own caches.
const CACHED_POPULATION: usize = 8000;

struct ExitOutcome {
    /// The thread's next transition, and the tick of its first turn.
    next: TransitionId,
    start: u32,
    /// Whether the exit changed nothing, as in a cycle that can be parked.
    is_failure: bool,
}

impl EventScheduler {
    #[inline(always)]
    pub fn open_tick(&mut self, world: &mut World) {
        begin_tick(world, self);
        self.wheel.open_tick(world.tick as u32, &world.population);
    }

    /// Dispatches the animals of the open tick that are older than `rank`.
    #[inline(always)]
    pub fn dispatch_before(&mut self, world: &mut World, rank: u32) {
        let is_large = world.population.len() > CACHED_POPULATION;
        if !is_large {
            prefetch::prefetch_transitions(world, self.wheel.upcoming_keys());
        }
        while let Some(key) = self.wheel.pop_before(rank) {
            if is_large {
                prefetch::prefetch_upcoming(world, self.wheel.upcoming_keys());
            }
            self.dispatch_turn(world, key);
        }
    }

    #[inline(always)]
    fn dispatch_turn(&mut self, world: &mut World, key: ScheduleKey) {
        let (slot, animal) = (key.slot(), &world.population[key.slot()]);
        if animal.rank != key.rank() {
            return;
        }
        if animal.due != world.tick as u32 {
            return self.wheel.keep_if_early(key, animal.due);
        }
        world.scheduler_stats.dispatch_count += 1;
        match (animal.mode, animal.thread_count) {
            (Mode::Cached, 1) => self.run_common_turn::<1>(world, slot),
            (Mode::Cached, 2) => self.run_common_turn::<2>(world, slot),
            _ => self.dispatch_with_checks(world, slot),
        }
    }

    #[inline(never)]
    fn dispatch_with_checks(&mut self, world: &mut World, slot: Slot) {
        world.cursor = Cursor::before_thread(world.population[slot].rank, 0);
        if world.population.get_cold(slot).dies_at <= world.tick {
            return kill_animal(world, self, slot, Cause::Mortality);
        }
        match world.population[slot].mode {
            Mode::Interpreted => return self.run_interpreted_turn(world, slot, Default::default()),
            Mode::Parked => world.unpark_animal(slot),
            Mode::Cached | Mode::Checked | Mode::Newborn => world.population[slot].mode = Mode::Cached,
        }
        if is_turn_safe(world, slot) {
            self.run_remaining_exits(world, slot, false);
        } else {
            self.fall_back(world, slot, 0);
        }
    }

    /// As [`EventScheduler::run_remaining_exits`], but quicker if the turn has one exit and nothing needs checking.
    #[inline(always)]
    fn run_common_turn<const THREAD_COUNT: usize>(&mut self, world: &mut World, slot: Slot) {
        let (now, animal) = (world.tick as u32, &world.population[slot]);
        // It is as good as random which of two threads is due, so this avoids a branch.
        let index = usize::from(THREAD_COUNT == 2 && animal.threads[0].due != now);
        let (id, other) = (animal.threads[index].transition, animal.threads[1 - index]);
        let mut pending = Pending::default();
        if THREAD_COUNT == 2 {
            world.add_pending(&mut pending, other, now.wrapping_add(index as u32));
        }
        let Some(outcome) = self.execute_exit(world, slot, index, id, pending) else { return };

        let next = &world.transitions[outcome.next];
        // If it begins in the next tick, income also pays for its first instruction.
        let own_cost = i64::from(next.instruction_count) + i64::from(outcome.start.wrapping_sub(now));
        let covered_cost = pending.covered_cost.max(if next.speed == 1 { own_cost } else { 0 });
        let may_park = THREAD_COUNT == 1 && outcome.is_failure & next.may_begin_cycle();
        let cumulative_income = world.cumulative_income;
        let (animal, thread) = apply_transition(world, slot, outcome.next, outcome.start);
        if usize::from(animal.thread_count) != THREAD_COUNT {
            world.population.get_threads_mut(slot)[index] = thread;
            return self.continue_turn(world, slot, index, false);
        }
        animal.threads[index] = thread;
        let get_delay = |thread: CachedThread| thread.due.wrapping_sub(now);
        let delay =
            if THREAD_COUNT == 2 { get_delay(thread).min(get_delay(other)) } else { get_delay(thread) };
        let is_common = (delay > 0)
            & (animal.balance.wrapping_add(cumulative_income) + covered_cost > 1)
            & !(animal.has_pending_mutation | (THREAD_COUNT == 2 && animal.is_modified));
        if !is_common || self.is_dead_by(world, slot, now.wrapping_add(delay)) {
            self.continue_turn(world, slot, index, outcome.is_failure);
        } else if !(may_park && self.try_park(world, slot)) {
            self.schedule_at(world, slot, now.wrapping_add(delay));
        }
    }

    /// Continues a turn in which thread number `index` has just begun a transition.
    #[inline(never)]
    fn continue_turn(&mut self, world: &mut World, slot: Slot, index: usize, is_failure: bool) {
        if self.check_turn(world, slot, index) {
            self.run_remaining_exits(world, slot, is_failure);
        }
    }

    /// Executes the exits that are due in this tick, in the order of the threads, and schedules the animal.
    #[inline(never)]
    fn run_remaining_exits(&mut self, world: &mut World, slot: Slot, mut is_failure: bool) {
        let (now, rank) = (world.tick as u32, world.population[slot].rank);
        while let Some(index) = world.population.get_threads(slot).iter().position(|thread| thread.due == now)
        {
            world.cursor = Cursor::at_exit(rank, index);
            // Each exit reads every thread.
            world.scheduler_stats.extra_cost += u64::from(world.population[slot].thread_count / 3);
            let id = world.population.get_threads(slot)[index].transition;
            let Some(outcome) = self.execute_exit(world, slot, index, id, world.get_pending(slot)) else {
                return;
            };
            begin_transition(world, slot, index, outcome.next, outcome.start);
            if !self.check_turn(world, slot, index) {
                return;
            }
            is_failure = outcome.is_failure;
        }
        world.cursor = Cursor::after_animal(rank);
        if !(is_failure && world.population[slot].thread_count == 1 && self.try_park(world, slot)) {
            self.schedule_with_checks(world, slot);
        }
    }

    /// Returns whether the turn can go on in the cache after thread number `index` has begun a transition.
    /// Otherwise the rest of it has been interpreted.
    #[inline(always)]
    fn check_turn(&mut self, world: &mut World, slot: Slot, index: usize) -> bool {
        world.cursor = Cursor::before_thread(world.population[slot].rank, index);
        let is_safe = is_turn_safe(world, slot);
        if !is_safe {
            self.fall_back(world, slot, index);
        }
        is_safe
    }

    /// `pending` is that of the animal's other threads. Returns `None` if the rest of the turn has been dealt with.
    #[inline(always)]
    fn execute_exit(
        &mut self,
        world: &mut World,
        slot: Slot,
        index: usize,
        id: TransitionId,
        pending: Pending,
    ) -> Option<ExitOutcome> {
        let (transition, animal) = (&world.transitions[id], &world.population[slot]);
        world.cursor = Cursor::at_exit(animal.rank, index);
        let actor = Actor {
            slot,
            square: animal.square(),
            facing: animal.facing.turn_right(pending.turn_count.wrapping_neg()),
            cputime: world.get_min_cputime(slot) + pending.cost,
        };
        let (exit, start) = (transition.exit, (world.tick as u32).wrapping_add(transition.ends_turn.into()));
        if (transition.move_count > 0) | (transition.has_tasks & animal.has_pending_tasks) {
            finish_transition(world, slot, index, id);
        }
        let mut is_success = false;
        let mut is_failure = false;
        match exit {
            Exit::Move => step_or_attack(world, self, actor),
            Exit::Divide => {
                let find_episode =
                    |world: &mut World, parent: EpisodeIndex| match world.transitions[id].is_true_copy {
                        true => parent,
                        false => world.census.episode_of_child(
                            world.transitions.get_child_words(id),
                            parent,
                            world.tick,
                        ),
                    };
                is_success = try_divide(world, self, actor, find_episode);
                is_failure = !is_success;
            }
            Exit::Alloc => {
                is_success = try_buy_memory(world, actor, world.transitions[id].alloc_word_count());
                is_failure = !is_success;
            }
            Exit::Look => set_sensed(look_ahead(world, actor), world, slot, index),
            Exit::Smell => set_sensed([smell_food(world, actor)], world, slot, index),
            Exit::PushCpuTime => set_sensed([saturate_cputime(actor.cputime)], world, slot, index),
            Exit::PushMemSize => set_sensed([world.get_memory_len(slot) as i32], world, slot, index),
            Exit::RunThread => start_thread(world, slot, id),
            Exit::Continue => is_failure = true,
            Exit::Search => {
                return Some(ExitOutcome { next: search_label(world, slot, index, id), start, is_failure });
            }
            Exit::Fault => {
                kill_animal(world, self, slot, Cause::Fault);
                return None;
            }
            Exit::Interpret | Exit::Conflict => {
                self.fall_back(world, slot, index);
                return None;
            }
        }
        let next = match world.transitions.get_successor(id, is_success) {
            Some(next) => next,
            None => find_successor(world, slot, index, id, is_success),
        };
        Some(ExitOutcome { next, start, is_failure })
    }
}

/// Applies the moves and tasks of a thread's transition.
#[inline(never)]
fn finish_transition(world: &mut World, slot: Slot, index: usize, id: TransitionId) {
    let transition = &world.transitions[id];
    if transition.move_count > 0 {
        let values = Overflow::get_values_mut(&mut world.population.get_cold_mut(slot).overflow, index);
        world.transitions.execute_moves(transition, values);
    }
    if transition.has_tasks & world.population[slot].has_pending_tasks {
        world.add_tasks(slot, world.transitions.get_tasks(id));
    }
}

#[inline(never)]
fn find_successor(
    world: &mut World,
    slot: Slot,
    index: usize,
    id: TransitionId,
    is_success: bool,
) -> TransitionId {
    let get_values = Overflow::lend_values(&mut world.population.get_cold_mut(slot).overflow, index);
    world.transitions.find_successor(id, is_success, get_values)
}

#[inline(always)]
fn set_sensed<const COUNT: usize>(values: [i32; COUNT], world: &mut World, slot: Slot, index: usize) {
    Overflow::get_values_mut(&mut world.population.get_cold_mut(slot).overflow, index).set_sensed(values);
}

#[inline(never)]
fn start_thread(world: &mut World, slot: Slot, parent: TransitionId) {
    if can_start_thread(&world.rules, world.population[slot].thread_count.into()) {
        let id = world.transitions.find_spawned_transition(parent);
        let index = world.population.add_thread(slot);
        begin_transition(world, slot, index, id, (world.tick as u32).wrapping_add(1));
    }
}

#[inline(never)]
fn search_label(world: &mut World, slot: Slot, index: usize, id: TransitionId) -> TransitionId {
    let (primary_index, primary) = world.get_primary_thread(slot);
    let step = world.get_current_step(world.population[slot].rank, primary_index, primary);
    let overflow = &mut world.population.get_cold_mut(slot).overflow;
    let get_values = Overflow::lend_values(overflow, index);
    world.transitions.find_search_successor(id, (primary.transition, step), get_values)
}

/// Whether the rest of this tick's turn surely goes as the animal's transitions have it.
#[inline(always)]
fn is_turn_safe(world: &World, slot: Slot) -> bool {
    (world.get_min_cputime(slot) > 0 || can_afford_turn(world, slot))
        && find_mutation_tick(world, slot) != Some(world.tick as u32)
        && !(world.population[slot].is_modified && has_memory_conflict(world, slot))
}

impl Scheduler for EventScheduler {
    #[inline(always)]
    fn on_birth(&mut self, world: &mut World, slot: Slot, parent: Slot) {
        if let Some(boundary) = &mut self.boundary {
            boundary.log.record_birth(world, slot, parent);
        }
        self.start_newborn(world, slot);
    }

    #[inline(always)]
    fn on_death(&mut self, world: &World, slot: Slot) {
        if let Some(boundary) = &mut self.boundary {
            boundary.log.record_death(world, slot);
        }
    }

    fn on_first_task(&mut self, world: &World, slot: Slot, task: Task) {
        // The cached transitions stop before this task.
        self.max_cache_bytes = 0;
        if let Some(boundary) = &mut self.boundary {
            boundary.log.record_task(world, slot, task);
        }
    }

    #[inline(always)]
    fn on_instruction(&mut self, world: &mut World, _: Slot, _: usize) {
        world.scheduler_stats.interpreted_count += 1;
    }

    /// An animal's transitions do not depend on its cputime. It only matters whether it lives to finish them.
    #[inline(always)]
    fn on_cputime_reduced(&mut self, world: &mut World, slot: Slot, cputime: i64) {
        let animal = &world.population[slot];
        let is_safe = match animal.thread_count {
            0 => true,
            1 if world.transitions[animal.threads[0].transition].speed == 1 => cputime > 1,
            _ => world.get_min_cputime(slot) > 0,
        };
        if is_safe {
            return;
        }
        if animal.mode == Mode::Parked {
            world.unpark_animal(slot);
            return self.schedule_with_checks(world, slot);
        }
        let due = find_next_dispatch(world, slot);
        if due != world.population[slot].due {
            self.schedule_at(world, slot, due);
        }
    }

    #[inline(always)]
    fn on_square_vacated(&mut self, world: &mut World, square: Square) {
        if self.has_parked && self.watched_squares.remove(&world.grid, square) {
            self.wake_neighbours(world, square);
        }
    }
}
