//! Each setting does what it says, and keeps to its range.

use refugium_animals::{Error, MAX_SIDE, Rules, check_size};

use crate::support::*;

#[test]
fn settings_that_would_break_the_design_are_refused_by_name() {
    let default = Rules::default();
    for (rules, expected) in [
        (Rules { attacker_share: 1.0, ..default }, "attacker_share"),
        (Rules { remains_value: 6, ..default }, "remains_value"),
        (Rules { mutation_rate: f64::NAN, ..default }, "mutation_rate"),
        (Rules { mortality: -0.1, ..default }, "mortality"),
        (Rules { income: 0, ..default }, "income"),
        (Rules { max_memory: 4097, ..default }, "max_memory"),
        (Rules { success_at: 9, ..default }, "success_at"),
    ] {
        assert!(
            matches!(rules.validate(), Err(Error::Setting { name, .. }) if name == expected),
            "{expected}"
        );
    }
}

#[test]
fn sizes_are_limited_on_both_sides() {
    for (width, height) in [(1, 1), (8192, 8192), (MAX_SIDE, 4096)] {
        assert_eq!(check_size(width, height), Ok(()));
    }
    for (width, height) in [(0, 1), (8193, 8192), (1, MAX_SIDE + 1), (u32::MAX, u32::MAX)] {
        assert_eq!(check_size(width, height), Err(Error::Size { width, height }));
    }
}

#[test]
fn prices_and_shares_follow_their_settings() {
    let rules = Rules {
        income: 3,
        attacker_share: 0.29,
        memory_price: 7,
        remains_value: 2,
        child_share: 0.1,
        ..flawless()
    };
    let mut world = empty_world(5, 1, 1, rules);
    put(&mut world, "move\npush 10\nalloc\nincWritePtr\ndivide", 0, 0, 1000);
    put(&mut world, "sleep 9\nnop 0", 1, 0, 100);
    world.run_until(5);
    let before_dividing = 1000 - 29 + 2 * 2 - 7 * 10 - 5 + 4 * 3;
    let inheritance = before_dividing / 10;
    let cputimes: Vec<_> = world.animals().map(|animal| animal.cputime()).collect();
    assert_eq!(cputimes, [before_dividing - inheritance + 3, inheritance + 3]);
}

#[test]
fn sight_and_threads_follow_their_settings() {
    let mut world = empty_world(30, 2, 1, Rules { look_range: 12, max_threads: 2, ..flawless() });
    put(&mut world, "look\nsleep 9", 0, 0, 100);
    put(&mut world, "look\nsleep 9", 12, 0, 100);
    put(&mut world, "runThread\nrunThread\nsleep 9", 0, 1, 100);
    world.run_until(3);
    let animals: Vec<_> = world.animals().collect();
    assert_eq!([0, 1].map(|index| animals[index].threads()[0].stack()[3]), [12, -1]);
    assert_eq!(animals[2].threads().len(), 2);
}

#[test]
fn mortality_strikes_sleepers_at_its_rate() {
    let mut world = empty_world(100, 100, 1, Rules { mortality: 0.01, ..flawless() });
    scatter(&mut world, "sleep 9999", 10_000);
    world.run_until(100);
    let expected = 10_000.0 * 0.99_f64.powi(100);
    assert!((world.population() as f64 - expected).abs() < 200.0, "{}", world.population());
}
