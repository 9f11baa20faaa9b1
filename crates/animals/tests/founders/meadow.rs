use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::pen::{Pen, assert_starts, square};

#[test]
fn the_blind_walkers_keep_their_patterns() {
    for (name, pattern) in [
        ("plough", "NNNNNNNN"),
        ("bishop", "NWNWNWNW"),
        ("snail", "NWWSSSEEEENNNNN"),
        ("mower", "NNNNNNNNWSSSSSSSSWNNNNNNNN"),
    ] {
        assert_starts(Pen::of(name).barren().route(3000), pattern);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn the_forager_steps_towards_the_first_best_bracket(around in prop::array::uniform9(0..4u32)) {
        let food = |east: i32, north: i32| around[((east + 1).rem_euclid(3) * 3 + (north + 1).rem_euclid(3)) as usize];
        let bracket = |(east, north): (i32, i32)| {
            let flanks = [(north, east), (-north, -east)];
            food(east, north) + flanks.map(|(x, y)| food(x, y) + food(x + east, y + north)).iter().sum::<u32>()
        };
        let sides = [('N', (0, 1)), ('E', (1, 0)), ('S', (0, -1)), ('W', (-1, 0))];
        let (best, _) = sides.into_iter().rev().max_by_key(|&(_, side)| bracket(side)).unwrap();
        assert_starts(Pen::of("forager").barren().with_food(food).route(150), &best.to_string());
    }
}

#[test]
fn the_grazer_turns_right_only_for_better_grass() {
    let route = |food: fn(i32, i32) -> u32| Pen::of("grazer").barren().with_food(food).route(200);
    assert_starts(route(|east, _| if east > 0 { 9 } else { 5 }), "E");
    assert_starts(route(|east, _| if east < 0 { 9 } else { 5 }), "N");
}

#[test]
fn the_tumbler_turns_when_the_smell_fades() {
    let route =
        |slope: i32| Pen::of("tumbler").barren().with_food(|_, north| (30 + slope * north) as u32).route(400);
    assert_starts(route(1), "NNNN");
    assert_starts(route(-1), "NWWW");
}

#[test]
fn the_goat_turns_at_the_edge_of_the_grass() {
    let mut pen = Pen::of("goat").barren().with_food(|_, north| if north < 3 { 9 } else { 0 });
    assert_starts(pen.route(400), "NNNW");
}

#[test]
fn the_nibbler_eats_its_square_bare_before_it_leaves() {
    let mut pen = Pen::of("nibbler").barren().with_food(|_, _| 1);
    let hasty = pen.steps(2000).len();
    let patient = Pen::of("nibbler").barren().with_food(|_, _| 20).steps(2000).len();
    assert!(patient * 4 < hasty, "{patient} steps on deep grass, {hasty} on thin");
    assert_eq!(pen.world.food_at(square(0, 1)), Some(0));
}

#[test]
fn the_deer_turns_away_from_company() {
    let mut pen = Pen::of("deer").barren().with_stranger(square(0, 4), 100);
    assert_starts(pen.route(700), "NNWW");
    assert_eq!(pen.world.totals().battles, 0);
}

#[test]
fn the_wolf_chases_only_the_poor() {
    let route = |cputime| Pen::of("wolf").barren().with_stranger(square(0, 6), cputime).route(170);
    assert_eq!(route(100), "NNNNNN");
    assert_eq!(route(9000), "N");
}

#[test]
fn the_locust_flies_over_bare_ground() {
    let route = |food| Pen::of("locust").barren().with_food(|_, _| food).route(120);
    assert_eq!(route(5), "N");
    assert_eq!(route(0), "NNNNN");
}

#[test]
fn the_camel_breeds_only_with_a_full_hump() {
    let mut pen = Pen::with_cputime("camel", 100);
    let length = pen.founder().memory_len();
    let mut cputime = 0;
    while pen.founder().memory_len() == length {
        cputime = pen.founder().cputime();
        pen.steps(1);
    }
    assert!((1000..1300).contains(&cputime), "{cputime}");
}

#[test]
fn the_plover_and_the_cow_breed_only_in_deep_grass() {
    for name in ["plover", "cow"] {
        // A strip one square wide feeds them, but smells thin.
        let mut thin = Pen::of(name).with_food(|east, _| if east == 0 { 3 } else { 0 });
        assert!(thin.births(600).is_empty() && thin.founder_is_alive(), "{name}");
        assert!(!Pen::of(name).births(600).is_empty(), "{name}");
    }
}

#[test]
fn the_aphid_steps_for_every_word_and_the_cow_stands_still() {
    let steps_to_first_child = |name| {
        let born = Pen::of(name).next_child().born();
        let mut pen = Pen::of(name);
        let steps = pen.steps(born).len();
        assert_eq!(pen.founder().threads().len(), 1);
        (steps, pen.founder().memory_len())
    };
    let (steps, words) = steps_to_first_child("aphid");
    assert_eq!(steps, 1 + words);
    assert_eq!(steps_to_first_child("cow").0, 2);
}
