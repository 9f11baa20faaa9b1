use refugium_cells::*;

fn hedges_at(tick: u64, track_numbers: bool) -> World {
    let mut world = World::new(&Setup::default()).unwrap();
    if track_numbers {
        world.track_numbers();
    }
    world.run_until(tick);
    world
}

/// If this has to change, so does `RULES_VERSION`.
#[test]
fn seed_one_gives_the_documented_world() {
    assert_eq!(hedges_at(0, false).population(), 310);
    for track_numbers in [false, true] {
        let world = hedges_at(1000, track_numbers);
        assert_eq!(world.population(), 1298);
        assert_eq!((RULES_VERSION, world.checksum()), (1, 17_125_977_324_074_449_658));
    }
}

#[test]
fn a_saved_world_goes_on_as_if_it_had_never_stopped() {
    let expected = hedges_at(300, true).state();
    for (tick, tracked) in [(0, false), (0, true), (120, true)] {
        let bytes = postcard::to_vec(&hedges_at(tick, tracked).state()).unwrap();
        assert!(bytes.len() < 3 * 128 * 128, "{} bytes", bytes.len());
        let mut world = World::from_state(&postcard::from_bytes(&bytes).unwrap()).unwrap();
        world.track_numbers();
        world.run_until(300);
        assert!(world.state() == expected, "saved at tick {tick}");
    }
}

#[test]
fn numbers_tracked_late_are_unknown_or_right() {
    let mut late = hedges_at(100, false);
    late.track_numbers();
    late.run_until(110);
    let newest_untracked = hedges_at(100, false).state().last_number;
    let mut expected = hedges_at(110, true).state();
    for cell in &mut expected.cells {
        cell.number = cell.number.filter(|&number| number > newest_untracked);
    }
    assert!(expected.cells.iter().any(|cell| cell.number.is_some()));
    assert_eq!(late.state().cells, expected.cells);
}

#[test]
fn a_run_stops_when_the_last_cell_dies() {
    let start = Start::Listed(vec![Placement::at(1, 1)]);
    let mut world = World::new(&Setup { food: Food::Even(0), start, ..Setup::default() }).unwrap();
    world.run_until(1000);
    assert_eq!(world.tick(), 5);
    assert_eq!(world.totals(), Totals { turns: 5, births: 0, eaten: 0, starved: 1 });
}
