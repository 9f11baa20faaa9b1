//! What the shared instructions do to the world. Both schedulers run this code and no other.

use refugium_genome::Reach;

use crate::callbacks::Scheduler;
use crate::census::EpisodeIndex;
use crate::event_log::{AnimalEvent, AnimalEventKind};
use crate::geometry::{Facing, Square};
use crate::meadow::bracket;
use crate::population::Slot;
use crate::rules::{Rules, share_of};
use crate::totals::Cause;
use crate::world::World;

/// An animal that has just paid for a shared instruction.
#[derive(Clone, Copy)]
pub(crate) struct Actor {
    pub slot: Slot,
    pub square: Square,
    pub facing: Facing,
    pub cputime: i64,
}

/// The squares, besides its own, that an animal may read or change with an instruction of this reach.
pub(crate) fn list_squares_in_reach(
    reach: Reach,
    world: &World,
    square: Square,
    facing: Facing,
) -> impl Iterator<Item = Square> {
    let grid = &world.grid;
    let (distance, has_bracket) = match reach {
        Reach::None => (0, false),
        Reach::Ahead => (1, false),
        Reach::LineOfSight => (world.rules.look_range as usize, false),
        Reach::Bracket => (0, world.meadow.is_some()),
    };
    let line = std::iter::successors(Some(square), move |&square| Some(grid.ahead(square, facing)));
    line.skip(1)
        .take(distance)
        .chain(has_bracket.then(|| bracket(grid, square, facing)).into_iter().flatten())
}

#[inline]
pub(crate) fn get_memory_price(word_count: u32, rules: &Rules) -> i64 {
    i64::from(word_count) * i64::from(rules.memory_price)
}

/// Returns whether `alloc` succeeds, which it does if that leaves the animal some cputime.
#[inline(always)]
pub(crate) fn try_buy_memory(world: &mut World, actor: Actor, word_count: u32) -> bool {
    let price = get_memory_price(word_count, &world.rules);
    let is_success = actor.cputime > price;
    let price = price * i64::from(is_success);
    world.population[actor.slot].add_cputime(-price);
    world.totals.accounts.spent_on_memory += i128::from(price);
    is_success
}

/// The value that stands for `cputime` on a stack.
#[inline(always)]
pub(crate) fn saturate_cputime(cputime: i64) -> i32 {
    cputime.min(i32::MAX.into()) as i32
}

#[inline(always)]
pub(crate) fn step_or_attack(world: &mut World, scheduler: &mut impl Scheduler, actor: Actor) {
    let target = world.grid.ahead(actor.square, actor.facing);
    if !world.grid.is_free(target) {
        let Some(defender) = world.grid.occupant(target) else { return };
        if defender == actor.slot || !attack(world, scheduler, actor, defender) {
            return;
        }
    }
    world.grid.set(actor.square, None);
    world.grid.set(target, Some(actor.slot));
    world.population[actor.slot].set_square(target);
    scheduler.on_square_vacated(world, actor.square);
}

/// Returns whether the defender died.
#[inline(never)]
fn attack(world: &mut World, scheduler: &mut impl Scheduler, attacker: Actor, defender: Slot) -> bool {
    let defender_cputime = world.get_cputime(defender);
    let loss = attacker.cputime.min(defender_cputime);
    let attacker_loss = share_of(loss, world.rules.attacker_share);
    world.population[defender].add_cputime(-loss);
    world.population[attacker.slot].add_cputime(-attacker_loss);
    world.totals.battles += 1;
    world.totals.accounts.lost_in_battle += i128::from(loss) + i128::from(attacker_loss);
    if world.event_log.is_watched {
        let [attacker_id, animal] = [attacker.slot, defender].map(|slot| world.population.get_cold(slot).id);
        let kind = AnimalEventKind::Attack { attacker: attacker_id, from: attacker.square, loss };
        let square = world.population[defender].square();
        world.event_log.push(AnimalEvent { tick: world.tick, animal, square, kind });
    }
    if loss < defender_cputime {
        scheduler.on_cputime_reduced(world, defender, defender_cputime - loss);
        return false;
    }
    let remains = world.get_memory_len(defender) as i64 * i64::from(world.rules.remains_value);
    world.population[attacker.slot].add_cputime(remains);
    world.totals.accounts.remains += i128::from(remains);
    scheduler.on_death(world, defender);
    world.remove_dead_animal(defender, Cause::Battle, Some(world.population.get_cold(attacker.slot).id));
    true
}

/// Returns whether `divide` succeeds. `find_episode` is given the parent's episode, and returns the child's.
#[inline(always)]
pub(crate) fn try_divide(
    world: &mut World,
    scheduler: &mut impl Scheduler,
    actor: Actor,
    find_episode: impl FnOnce(&mut World, EpisodeIndex) -> EpisodeIndex,
) -> bool {
    let square = world.grid.ahead(actor.square, actor.facing);
    world.grid.is_free(square) && try_create_child(world, scheduler, actor, square, find_episode)
}

#[inline(never)]
fn try_create_child(
    world: &mut World,
    scheduler: &mut impl Scheduler,
    actor: Actor,
    square: Square,
    find_episode: impl FnOnce(&mut World, EpisodeIndex) -> EpisodeIndex,
) -> bool {
    let inheritance = share_of(actor.cputime, world.rules.child_share);
    if inheritance == 0 {
        return false;
    }
    let (parent, cold) = world.population.get_both_mut(actor.slot);
    parent.add_cputime(-inheritance);
    cold.children = cold.children.saturating_add(1);
    let (parent_id, parent_episode, mark) = (cold.id, cold.episode, cold.mark);
    world.totals.parent_age_sum += u128::from(world.tick - cold.born);
    let (generation, missed_meals) = (cold.generation + 1, parent.missed_meals);
    let episode = find_episode(world, parent_episode);
    world.totals.births += 1;
    world.totals.true_births += u64::from(episode == parent_episode);

    let slot = world.create_animal(episode, parent_id, square, actor.facing, inheritance);
    let (child, cold) = world.population.get_both_mut(slot);
    (cold.generation, child.missed_meals) = (generation, missed_meals);
    cold.mark = mark;
    let kind = AnimalEventKind::Birth { parent: parent_id };
    world.event_log.push(AnimalEvent { tick: world.tick, animal: cold.id, square, kind });
    scheduler.on_birth(world, slot, actor.slot);
    true
}

/// The tag, memory length, cputime and distance of the nearest animal ahead. A wall has only a distance.
#[inline(never)]
pub(crate) fn look_ahead(world: &World, actor: Actor) -> [i32; 4] {
    match world.grid.find_ahead(actor.square, actor.facing, world.rules.look_range) {
        None => [0, 0, 0, -1],
        Some((distance, None)) => [0, 0, 0, distance as i32],
        Some((distance, Some(slot))) => {
            let tag = world.census.node(world.population.get_cold(slot).episode).tag;
            [
                tag,
                world.get_memory_len(slot) as i32,
                saturate_cputime(world.get_cputime(slot)),
                distance as i32,
            ]
        }
    }
}

#[inline(never)]
pub(crate) fn smell_food(world: &World, actor: Actor) -> i32 {
    let meadow = world.meadow.as_ref().expect("smell is local where there is no food");
    meadow.smell(&world.grid, actor.square, actor.facing)
}

/// Returns whether `runThread` starts a thread in an animal that has `thread_count`.
#[inline(always)]
pub(crate) fn can_start_thread(rules: &Rules, thread_count: usize) -> bool {
    thread_count < rules.max_threads as usize
}
