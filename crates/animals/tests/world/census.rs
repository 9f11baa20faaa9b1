//! Episodes, and the events on which the genebank's rules rest.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use refugium_animals::EventKind::{self, Extinct, Removed, Saved, Succeeded, Traced};
use refugium_animals::{Area, Placement, Rules, Site, World};

use crate::support::*;

const DIES_IN_TICK_7: &str = "sleep 5";

fn kinds(world: &mut World) -> Vec<EventKind> {
    world.take_events().iter().map(|event| event.kind).collect()
}

/// Bears one `sleep 5` in its tick 5, which dies seven ticks later.
const BEARS_ONE_SLEEPER: &str =
    "jmpReadPtrF child\nincReadPtr\njmpWritePtrF end\nnop\ndivide\nsleep 999\nnop child\nsleep 5\nnop end";

/// Places `count` parents in `row`, so that as many of [`DIES_IN_TICK_7`] are born five ticks later.
fn breed_sleepers(world: &mut World, row: u32, count: u32) {
    for index in 0..count {
        put(world, BEARS_ONE_SLEEPER, 2 * index, row, 100);
    }
}

fn take_sleeper_events(world: &mut World) -> Vec<EventKind> {
    let events = world.take_events().into_iter();
    events.filter(|event| event.episode.genome == genome(DIES_IN_TICK_7)).map(|event| event.kind).collect()
}

#[test]
fn a_species_is_saved_at_ten_and_succeeds_at_seventy_five() {
    for (count, expected) in [
        (9, &[][..]),
        (10, &[Traced, Saved, Extinct]),
        (74, &[Traced, Saved, Extinct]),
        (75, &[Traced, Saved, Succeeded, Extinct]),
    ] {
        let mut world = empty_world(200, 1, 1, flawless());
        breed_sleepers(&mut world, 0, count);
        world.run_until(100);
        assert_eq!(take_sleeper_events(&mut world), expected, "{count} born");
    }
}

#[test]
fn placed_animals_alone_are_traced_but_never_score() {
    for (source, count) in [("nop a\nsleep 100\njmpB a", 10), ("move", 100)] {
        let mut world = empty_world(20, 20, 1, flawless());
        scatter(&mut world, source, count);
        world.run_until(1000);
        scatter(&mut world, source, count);
        let events = world.take_events();
        assert_eq!(events[0].kind, Traced);
        assert!(events.iter().all(|event| !event.episode.on_record && !event.episode.succeeded));
    }
}

#[test]
fn exactly_one_living_placed_animal_counts() {
    let schedulers: [fn(&mut World, u64); 3] =
        [World::run_until, World::run_reference_until, |world, tick| world.run_partitioned_until(tick, 2)];
    // Those placed at tick 0 die in tick 7, while births are in tick 5 after the parents' placing.
    for (placed_count, born_count, parents_tick, is_saved) in
        [(1, 9, 0, true), (30, 9, 0, true), (30, 8, 0, false), (30, 9, 3, false), (30, 10, 3, true)]
    {
        for (index, run_until) in schedulers.into_iter().enumerate() {
            let mut world = empty_world(200, 4, 1, flawless());
            for x in 0..placed_count {
                put(&mut world, DIES_IN_TICK_7, x, 3, 100);
            }
            // Keeps the episode alive, as a born animal, when the placed ones die.
            breed_sleepers(&mut world, 1, 1);
            run_until(&mut world, parents_tick);
            breed_sleepers(&mut world, 0, born_count - 1);
            let mut world = World::from_state(world.state()).unwrap();
            run_until(&mut world, 100);
            let mut expected = vec![Traced, Saved, Extinct];
            expected.retain(|&kind| is_saved || kind != Saved);
            assert_eq!(take_sleeper_events(&mut world), expected, "scheduler {index}, {born_count} born");
        }
    }
}

#[test]
fn only_an_episode_that_was_drawn_or_saved_is_on_record_at_its_end() {
    for (count, drawn, on_record) in [(10, false, false), (1, true, true)] {
        let mut world = empty_world(20, 20, 1, flawless());
        world
            .place(&Placement { drawn, ..Placement::new(genome(DIES_IN_TICK_7), Site::Random(count)) })
            .unwrap();
        world.run_until(100);
        let last = world.take_events().pop().unwrap();
        assert_eq!((last.kind, last.tick, last.episode.on_record), (Extinct, 7, on_record));
        assert_eq!(world.tick(), 7, "a run stops when everything is dead");
    }
}

#[test]
fn counts_are_checked_at_every_birth_and_not_once_a_tick() {
    // In tick 5 ten are born, and a younger animal then kills the last of them.
    let mut world = empty_world(40, 1, 1, flawless());
    breed_sleepers(&mut world, 0, 10);
    put(&mut world, "turnL\nturnL\nnop\nnop\nmove\nsleep 99", 20, 0, 1000);
    world.take_events();
    world.run_until(5);
    let saved = world.take_events().pop().unwrap();
    assert_eq!((saved.kind, saved.episode.population), (Saved, 10));
    assert_eq!(world.episodes().last().unwrap().population, 9);
}

#[test]
fn an_episode_succeeds_once_however_often_it_passes_the_mark() {
    let mut world = empty_world(200, 2, 1, flawless());
    breed_sleepers(&mut world, 0, 80);
    world.run_until(5);
    world.remove(Area::EVERYWHERE, 0.8).unwrap();
    breed_sleepers(&mut world, 1, 80);
    world.run_until(100);
    assert_eq!(take_sleeper_events(&mut world), [Traced, Saved, Succeeded, Extinct]);
}

#[test]
fn removal_is_no_extinction_and_a_return_is_a_new_episode() {
    let mut world = empty_world(20, 20, 1, flawless());
    world
        .place(&Placement { drawn: true, ..Placement::new(genome(DIES_IN_TICK_7), Site::Random(10)) })
        .unwrap();
    world.remove(Area::EVERYWHERE, 1.0).unwrap();
    assert_eq!(kinds(&mut world), [Traced, Removed]);
    scatter(&mut world, DIES_IN_TICK_7, 1);
    assert_eq!(world.episodes().iter().map(|it| (it.id, it.on_record)).collect::<Vec<_>>(), [(2, false)]);
}

#[test]
fn ancestry_is_reported_parents_first_and_names_the_nearest_saved_ancestor() {
    let mut world = empty_world(40, 30, 3, Rules { mutation_rate: 0.004, ..Rules::default() });
    scatter(&mut world, FIGHTER, 15);
    world.run_until(150_000);
    let (mut traced, mut saved, mut through_unsaved) = (BTreeMap::new(), BTreeSet::new(), 0);
    for event in world.take_events() {
        let episode = event.episode;
        assert_eq!(episode.family, genome(FIGHTER).id());
        if event.kind == Traced {
            assert!(episode.parent.is_none_or(|parent| traced.contains_key(&parent)));
            assert!(traced.insert(episode.id, episode).is_none());
        } else if event.kind == Saved {
            let mut line = std::iter::successors(traced[&episode.id].parent, |id| traced[id].parent);
            let nearest = line.find(|id| saved.contains(id));
            assert_eq!(episode.ancestor, nearest.map(|id| traced[&id].genome.id()));
            through_unsaved += (nearest != episode.parent) as u32;
            saved.insert(episode.id);
        }
    }
    assert!(saved.len() > 30 && through_unsaved > 0, "{} saved, {through_unsaved} indirectly", saved.len());
}

#[test]
fn founders_have_hues_well_apart() {
    let mut world = empty_world(20, 20, 1, flawless());
    (0..15).for_each(|n| scatter(&mut world, &format!("sleep {n}"), 1));
    let mut hues: Vec<_> = world.episodes().iter().map(|episode| episode.hue).collect();
    hues.sort_unstable();
    assert!((0..15).all(|n| hues[(n + 1) % 15].wrapping_sub(hues[n]) > u16::MAX / 30), "{hues:?}");
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn each_living_species_has_one_episode_with_its_true_count(trial in any_trial()) {
        let mut world = trial.world();
        world.run_until(*trial.stops.last().unwrap());
        let mut counted = BTreeMap::new();
        for animal in world.animals() {
            *counted.entry(&world.episode_of(animal).genome).or_insert(0) += 1;
        }
        prop_assert_eq!(world.species(), counted.len());
        prop_assert_eq!(world.episodes().iter().map(|it| (&it.genome, it.population)).collect::<BTreeMap<_, _>>(), counted);
    }
}
