//! The bitsliced stepper against the plain one.

use std::ops::RangeInclusive;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use refugium_cells::*;

fn config(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 32,
        ..Config::default()
    }
}

fn rules() -> impl Strategy<Value = Rules> {
    let period = |least: u64| prop_oneof![6 => least..5, 2 => 5..20u64, 1 => MAX_PERIOD - 2..=MAX_PERIOD];
    let starvation = select(&[Starvation::AnySquare, Starvation::SameSquare][..]);
    (period(1), period(1), period(0), starvation).prop_map(|(grow_every, eat_every, maturity, starvation)| {
        Rules { grow_every, eat_every, maturity, starvation }
    })
}

/// Worlds caught at any tick, with food and counters next to the values where a bit carries.
fn states(width: RangeInclusive<u32>, height: RangeInclusive<u32>) -> impl Strategy<Value = State> {
    let food = select(
        &[(0, 1), (0, 2), (0, 4), (0, 50), (254, 2), (65_533, 4), (MAX_FOOD - 3, 4), (0, MAX_FOOD)][..],
    );
    let tick = select(&[0, 77, (1 << 32) - 3, MAX_PERIOD - 4][..]);
    let percent = select(&[1, 10, 30, 90][..]);
    (width, height, any::<u64>(), rules(), food, tick, percent, any::<bool>()).prop_map(
        |(width, height, seed, rules, (least, spread), tick, percent, tracks_numbers)| {
            let roll = |layer, x, y| CounterRng::for_food(seed, layer).hash(x, y);
            let board = Area::board(width, height);
            let occupied = board.squares().filter(|&(x, y)| roll(1, x, y) % 100 < percent);
            let cells: Vec<Cell> = (occupied.zip(2..))
                .map(|((x, y), number)| Cell {
                    x,
                    y,
                    countdown: [0, 0, 0, 1, 8, rules.maturity][roll(2, x, y) as usize % 6],
                    hunger: [0, 0, 1, 7, rules.hunger_limit() - 1][roll(3, x, y) as usize % 5],
                    number: tracks_numbers.then_some(number),
                })
                .collect();
            let food = board.squares().map(|(x, y)| least + roll(0, x, y) % spread).collect();
            let (totals, last_number) = (Totals::default(), cells.len() as u64 + 1 + tick);
            State { width, height, seed, rules, tick, totals, last_number, tracks_numbers, food, cells }
        },
    )
}

fn step_reference(state: &mut State, ticks: u64) {
    for _ in 0..ticks {
        if !state.cells.is_empty() {
            reference::step(state);
        }
    }
}

fn assert_every_width_agrees(start: &State, ticks: u64, threads: usize) {
    let mut expected = start.clone();
    step_reference(&mut expected, ticks);
    let statistics = Statistics {
        cells: expected.cells.len() as u64,
        mature: expected.cells.iter().filter(|cell| cell.countdown == 0).count() as u64,
        food: expected.food.iter().copied().map(u64::from).sum(),
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    for simd_level in SimdLevel::available() {
        let mut world = pool.install(|| World::from_state(start)).unwrap();
        world.set_simd_level(simd_level);
        pool.install(|| world.run_until(start.tick + ticks));
        assert!(world.state() == expected, "{world:?} differs with {} on {threads} threads", simd_level.name);
        assert_eq!(world.statistics(), statistics);
        assert_eq!(world.population(), statistics.cells);
    }
}

proptest! {
    #![proptest_config(config(150))]

    #[test]
    fn on_tiny_boards(state in states(1..=9, 1..=9), ticks in 1..40u64) {
        assert_every_width_agrees(&state, ticks, 1);
    }

    #[test]
    fn across_word_boundaries(state in states(60..=135, 1..=20), ticks in 1..25u64) {
        assert_every_width_agrees(&state, ticks, 1);
    }

    #[test]
    fn when_the_rules_change(mut state in states(5..=30, 5..=30), later in rules()) {
        let mut world = World::from_state(&state).unwrap();
        for rules in [later, state.rules, later] {
            step_reference(&mut state, 6);
            world.run_until(world.tick() + 6);
            state.rules = rules;
            world.set_rules(rules).unwrap();
        }
        prop_assert_eq!(world.state(), state);
    }
}

proptest! {
    #![proptest_config(config(12))]

    #[test]
    fn on_wide_boards(state in states(505..=2100, 1..=14), threads in 1..=8usize) {
        assert_every_width_agrees(&state, 10, threads);
    }

    #[test]
    fn on_tall_boards(state in states(1..=24, 250..=1100), threads in 1..=8usize) {
        assert_every_width_agrees(&state, 10, threads);
    }
}

proptest! {
    #![proptest_config(config(3))]

    #[test]
    fn where_four_tiles_meet(state in states(513..=530, 257..=270), threads in 2..=8usize) {
        assert_every_width_agrees(&state, 4, threads);
    }
}

#[test]
fn any_number_of_threads_gives_the_same_world() {
    let run = |threads| {
        let mut world = World::new(&Setup { width: 1031, height: 517, ..Setup::default() }).unwrap();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| world.run_until(60));
        assert_eq!(world.parallel_tick_count(), if threads == 1 { 0 } else { 60 });
        world.checksum()
    };
    let alone = run(1);
    for threads in 2..=8 {
        assert_eq!(run(threads), alone, "{threads} threads");
    }
}

#[test]
fn a_mark_follows_the_same_cell_as_its_number() {
    // Two tiles meet at column 312 and at row 136.
    let mut start = World::new(&Setup { width: 600, height: 260, ..Setup::default() }).unwrap();
    start.track_numbers();
    start.run_until(40);
    let (mut alive_count, mut dead_count) = (0, 0);
    for cell in start.cells(Area { x: 309, y: 133, width: 6, height: 6 }) {
        let (mut numbered, mut marked) = (start.clone(), start.clone());
        marked.stop_tracking();
        marked.mark_cell(cell.x, cell.y);
        let area = Area { x: 290, y: 110, width: 50, height: 50 };
        for tick in 41..=52 {
            numbered.run_until(tick);
            marked.run_until(tick);
            let expected = numbered.cells(area).find(|other| other.number == cell.number);
            assert_eq!(marked.find_marked_cell(area), expected.map(|cell| Cell { number: None, ..cell }));
            *(if expected.is_some() { &mut alive_count } else { &mut dead_count }) += 1;
        }
        assert_eq!(marked.checksum(), numbered.checksum());
    }
    assert!(alive_count > 0 && dead_count > 0);
}
