use refugium_cells::*;

fn refusal(change: impl FnOnce(&mut Setup)) -> String {
    let mut setup = Setup { width: 4, height: 3, ..Setup::default() };
    change(&mut setup);
    World::new(&setup).unwrap_err().to_string()
}

#[test]
fn an_impossible_setup_is_refused_with_its_cause() {
    let listed = |cells: &[Placement]| refusal(|setup| setup.start = Start::Listed(cells.to_vec()));
    let overhanging = Some(Area { x: 3, y: 0, width: 2, height: 1 });
    let refusals = [
        (refusal(|setup| setup.width = 0), "width is 0"),
        (refusal(|setup| setup.height = MAX_SIDE + 1), "height is 16385"),
        (refusal(|setup| setup.rules.grow_every = 0), "grow_every is 0"),
        (refusal(|setup| setup.rules.eat_every = u64::MAX), "eat_every is 18446744073709551615"),
        (refusal(|setup| setup.food = Food::Even(MAX_FOOD + 1)), "food is 500000001"),
        (refusal(|setup| setup.food = Food::Squares(vec![1; 11])), "for 11 squares"),
        (
            refusal(|setup| setup.start = Start::Count { count: 13, area: None }),
            "more cells (13) than squares",
        ),
        (refusal(|setup| setup.start = Start::Count { count: 1, area: overhanging }), "does not lie on"),
        (refusal(|setup| setup.start = Start::Density { density: f64::NAN, area: None }), "density is NaN"),
        (listed(&[Placement::at(4, 0)]), "(4, 0) is off the 4 x 3 board"),
        (listed(&[Placement::at(1, 2), Placement::at(1, 2)]), "same square, (1, 2)"),
        (listed(&[Placement { hunger: u64::MAX, ..Placement::at(0, 0) }]), "the hunger of the cell"),
    ];
    for (message, cause) in refusals {
        assert!(message.contains(cause), "{message:?} should say {cause:?}");
    }
}

#[test]
fn a_damaged_state_is_refused() {
    let damages: [fn(&mut State); 8] = [
        |state| state.width = u32::MAX,
        |state| state.tick = u64::MAX,
        |state| state.rules.eat_every = 0,
        |state| state.food.truncate(5),
        |state| state.cells.swap(0, 1),
        |state| state.cells[309].y = 128,
        |state| state.cells[1].number = Some(1),
        |state| state.last_number = 3,
    ];
    for (i, damage) in damages.into_iter().enumerate() {
        let mut state = World::new(&Setup::default()).unwrap().state();
        damage(&mut state);
        assert!(World::from_state(&state).is_err(), "damage {i}");
    }
}
