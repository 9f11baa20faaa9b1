//! Placing and removing animals, laying food and changing rules.

use refugium_animals::{Area, Error, MeadowRules, MeadowSetup, Placement, Rules, Setup, Site, Square, World};

use crate::support::*;

const SLEEPER: &str = "nop 1\nsleep 100000\njmpB 1";

fn bare_meadow(rules: MeadowRules) -> World {
    let meadow = Some(MeadowSetup { rules, food: vec![0; 9] });
    World::new(Setup { width: 3, height: 3, seed: 1, rules: flawless(), meadow }).unwrap()
}

#[test]
fn a_refused_placement_changes_nothing() {
    let mut world = empty_world(3, 3, 1, flawless());
    put(&mut world, SLEEPER, 1, 1, 10);
    let before = world.state();
    let mut refusal = |site| world.place(&Placement::new(genome(FIGHTER), site)).unwrap_err();
    assert_eq!(refusal(Site::Random(9)), Error::NoRoom { requested: 9, free: 8 });
    assert_eq!(refusal(Site::At(Square { x: 1, y: 1 })), Error::Occupied { x: 1, y: 1 });
    assert_eq!(refusal(Site::At(Square { x: 3, y: 0 })), Error::Outside { x: 3, y: 0, width: 3, height: 3 });
    assert_eq!(world.state(), before);
}

#[test]
fn random_squares_and_facings_are_fair() {
    let (mut squares, mut facings) = ([0; 6], [0; 4]);
    for seed in 0..2400 {
        let mut world = empty_world(3, 2, seed, flawless());
        scatter(&mut world, SLEEPER, 1);
        let animal = world.animals().next().unwrap();
        squares[(animal.square().y * 3 + animal.square().x) as usize] += 1;
        facings[animal.facing() as usize] += 1;
    }
    assert!(squares.iter().all(|count| (330..470).contains(count)), "{squares:?}");
    assert!(facings.iter().all(|count| (520..680).contains(count)), "{facings:?}");
}

#[test]
fn removal_takes_its_share_of_the_area_and_nothing_outside() {
    let mut world = empty_world(10, 10, 1, flawless());
    scatter(&mut world, SLEEPER, 100);
    assert_eq!(world.remove(Area { x: 6, y: 5, width: 99, height: 5 }, 0.25), Ok(5));
    assert_eq!(world.animals().filter(|animal| animal.square().x < 6 || animal.square().y < 5).count(), 80);
    assert_eq!((world.population(), world.totals().deaths.removed), (95, 5));
}

#[test]
fn a_change_of_rules_reaches_the_living() {
    let mut world = empty_world(10, 10, 1, flawless());
    scatter(&mut world, SLEEPER, 100);
    world.run_until(50);
    world.set_rules(Rules { mortality: 1.0, ..flawless() }).unwrap();
    world.run_until(60);
    assert_eq!((world.tick(), world.totals().deaths.mortality), (51, 100));
}

#[test]
fn food_grows_while_nobody_lives_and_keeps_its_growth_when_rules_change() {
    let mut world = bare_meadow(MeadowRules { grow_every: 10, max_food: 5, ..MeadowRules::default() });
    world.set_food(Square { x: 0, y: 0 }, 7).unwrap();
    world.idle_until(39);
    assert_eq!(world.food().unwrap()[..2], [7, 3]);
    world.idle_until(1 << 40);
    world.set_meadow_rules(MeadowRules { grow_every: 1, max_food: 8, ..MeadowRules::default() }).unwrap();
    world.idle_until(world.tick() + 2);
    assert_eq!(world.food().unwrap()[..2], [8, 7]);
}

#[test]
fn reseeding_changes_only_the_random_streams_and_the_schedulers_agree_afterwards() {
    let mut actual = empty_world(8, 8, 1, Rules { mutation_rate: 0.005, mortality: 0.0002, ..flawless() });
    for source in [FIGHTER, POLLER, SITTER, WALKER] {
        scatter(&mut actual, source, 8);
    }
    let mut expected = actual.clone();
    let list_animals = |world: &World| -> Vec<_> {
        world.animals().map(|it| (it.id(), it.square(), it.cputime(), it.memory_len())).collect()
    };
    for round in 1..=12 {
        actual.run_until(round * 701);
        expected.run_reference_until(round * 701);
        assert_eq!(actual.state(), expected.state(), "round {round}");
        let before = actual.clone();
        actual.reseed(100 + round);
        expected.reseed(100 + round);
        assert_eq!((list_animals(&actual), actual.totals()), (list_animals(&before), before.totals()));
        for (new, old) in actual.state().animals.iter().zip(&before.state().animals) {
            assert_ne!(new.rng_state, old.rng_state);
        }
    }
    assert!(actual.totals().births > 50 && actual.totals().deaths.mortality > 10);
}

#[test]
fn frequent_reseeding_leaves_mortality_unbiased() {
    let mut world = empty_world(50, 40, 1, Rules { mortality: 0.01, ..flawless() });
    scatter(&mut world, SLEEPER, 2000);
    for tick in 1..=69 {
        world.reseed(tick);
        world.run_until(tick);
    }
    // 0.99^69 is 0.5, and the standard deviation is 22.
    assert!((930..1070).contains(&world.population()), "{}", world.population());
}
