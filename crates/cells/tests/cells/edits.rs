//! Looking at a world and changing it between ticks.

use refugium_cells::*;

/// Where four tiles of the board below meet.
const MIDDLE: Area = Area { x: 290, y: 140, width: 45, height: 30 };

fn large_world() -> World {
    let start = Start::Density { density: 0.2, area: Some(MIDDLE) };
    World::new(&Setup { width: 600, height: 300, start, ..Setup::default() }).unwrap()
}

#[test]
fn edits_take_effect_on_the_next_tick() {
    let mut world = large_world();
    world.track_numbers();
    world.run_until(8);
    let mut expected = world.state();
    let cleared = Area { x: 305, y: 0, width: 12, height: 9999 };

    let removed = expected.cells.extract_if(.., |cell| cleared.contains(cell.x, cell.y)).count();
    assert_eq!(world.remove(cleared), removed as u64);
    world.set_food(cleared, 1000).unwrap();
    cleared.overlap(world.area()).squares().for_each(|(x, y)| expected.food[(y * 600 + x) as usize] = 1000);
    world.place(Placement { x: 311, y: 151, countdown: Some(900), hunger: 2 }).unwrap();
    expected.last_number += 1;
    expected.cells.push(Cell {
        x: 311,
        y: 151,
        countdown: 900,
        hunger: 2,
        number: Some(expected.last_number),
    });

    world.run_until(14);
    (8..14).for_each(|_| reference::step(&mut expected));
    assert!(world.state() == expected);
}

#[test]
fn starting_cells_are_numbered_in_row_order_and_keep_their_numbers() {
    let start = Start::Listed(vec![Placement::at(1, 5), Placement::at(9, 2), Placement::at(3, 2)]);
    let mut world = World::new(&Setup { start, ..Setup::default() }).unwrap();
    assert_eq!(world.inspect(1, 5).unwrap().cell.unwrap().number, Some(3));
    world.place(Placement::at(0, 0)).unwrap();
    let numbers: Vec<_> = world.cells(world.area()).map(|cell| (cell.x, cell.number.unwrap())).collect();
    assert_eq!(numbers, [(0, 4), (3, 1), (9, 2), (1, 3)]);
}

#[test]
fn a_view_shows_the_same_squares_as_the_state() {
    let mut world = large_world();
    world.run_until(20);
    let state = world.state();
    let square = |(x, y)| Square {
        food: state.food[(y * 600 + x) as usize],
        occupant: match state.cells.iter().find(|cell| (cell.x, cell.y) == (x, y)) {
            None => Occupant::Nobody,
            Some(Cell { countdown: 0, .. }) => Occupant::Mature,
            Some(_) => Occupant::Young,
        },
    };
    let overhanging = Area { x: 251, y: 133, width: u32::MAX, height: 40 };
    for step in [1, 3, 70] {
        let shown = overhanging.overlap(world.area()).squares();
        let shown = shown.filter(|(x, y)| (x - 251) % step == 0 && (y - 133) % step == 0);
        assert!(world.squares(overhanging, step) == shown.map(square).collect::<Vec<_>>(), "step {step}");
    }
    assert_eq!(world.squares(Area { x: 600, y: 0, width: 5, height: 5 }, 1), []);
}

#[test]
fn scores_leave_out_occupied_squares_and_those_off_the_board() {
    let food = Food::Squares(vec![1, 2, 4, 8, 16, 32]);
    let start = Start::Listed(vec![Placement::at(1, 0), Placement::at(0, 1)]);
    let world = World::new(&Setup { width: 3, height: 2, food, start, ..Setup::default() }).unwrap();
    let seen = world.inspect(1, 0).unwrap();
    assert_eq!((seen.food, seen.scores), (2, [1 + 4, 4 + 32 + 16, 1 + 4 + 16 + 32, 1 + 16]));
    assert_eq!(world.inspect(3, 0), None);
}

#[test]
fn an_empty_board_idles_as_if_every_tick_were_played() {
    let (food, start) = (Food::Squares(vec![0, 7, MAX_FOOD - 2]), Start::Listed(Vec::new()));
    let mut world = World::new(&Setup { width: 3, height: 1, food, start, ..Setup::default() }).unwrap();
    let mut expected = world.state();
    for tick in [15, 16, 30, 100] {
        world.idle_until(tick);
        (expected.tick..tick).for_each(|_| reference::step(&mut expected));
        assert_eq!(world.state(), expected);
    }
}
