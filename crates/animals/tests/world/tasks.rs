use std::collections::BTreeSet;

use refugium_animals::{Error, LOGIC_INPUTS, MeadowRules, Placement, Site, Task};

use crate::support::*;

/// The function with this truth table, of the inputs in this order.
fn evaluate(truth_table: u8, order: [usize; 3]) -> i32 {
    let mut value = 0;
    for row in (0..8).filter(|row| truth_table >> row & 1 == 1) {
        let get_literal = |bit: usize| {
            if row >> bit & 1 == 1 { LOGIC_INPUTS[order[bit]] } else { !LOGIC_INPUTS[order[bit]] }
        };
        value |= get_literal(0) & get_literal(1) & get_literal(2);
    }
    value as i32
}

#[test]
fn every_function_but_the_constants_is_one_task_in_any_order_of_its_inputs() {
    const ORDERS: [[usize; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    let mut names = BTreeSet::new();
    for truth_table in 1..255 {
        let values = ORDERS.map(|order| evaluate(truth_table, order));
        let task = Task::from_value(values[0], 3).unwrap();
        assert!(values.iter().all(|&value| Task::from_value(value, 3) == Some(task)));
        assert_eq!(Task::from_value(values[0] ^ 1 << 20, 3), None);
        if task.index() >= Task::NAMED_COUNT {
            assert_eq!(task.name(), format!("t{}", values.iter().map(|&value| value as u8).min().unwrap()));
        }
        names.insert(task.name());
    }
    assert_eq!(names.len(), 78);
    assert_eq!([Task::from_value(0, 3), Task::from_value(-1, 3)], [None, None]);
}

#[test]
fn with_two_inputs_the_third_performs_nothing() {
    let [a, b, c] = LOGIC_INPUTS.map(|input| input as i32);
    let find_name = |value, input_count| Task::from_value(value, input_count).map(Task::name);
    assert_eq!([find_name(!(a ^ b), 2), find_name(b & !a, 2)], [Some("equ"), Some("andn")]);
    assert_eq!([find_name(c, 2), find_name(c, 3)], [None, Some("echo")]);
}

#[test]
fn a_meal_pays_the_sum_of_the_tasks_with_a_shared_supply() {
    let rules = MeadowRules { logic_inputs: 3, reward_supply: 2, reward_three_input: 500, ..logic_rules() };
    let mut world = build_meadow(4, 1, 1, flawless(), rules);
    // `echo`, `nand`, `and` and `t127`.
    put(&mut world, "input 2\nnandInput 1\ndupTop\nnand\nnandInput 0\nsleep 999", 0, 0, 100);
    put(&mut world, "input 0\nsleep 999", 1, 0, 100);
    put(&mut world, "input 1\nsleep 999", 2, 0, 100);
    world.run_until(31);
    let before = world.animal(1).unwrap().cputime();
    world.run_until(32);
    assert_eq!(world.animal(1).unwrap().cputime() - before, 1 + 64 + 32 * 2 / 3 + 64 + 128 + 500);
}

#[test]
fn a_first_performance_outlives_its_performer() {
    let mut world = build_meadow(4, 1, 1, flawless(), logic_rules());
    put(&mut world, "sleep 3\ninput 0", 0, 0, 100);
    put(&mut world, "sleep 999", 2, 0, 100);
    world.run_until(50);
    let [first] = world.task_firsts() else { panic!("{:?}", world.task_firsts()) };
    assert_eq!((first.task.name(), first.tick, first.episode), ("echo", 5, 1));
    assert_eq!(world.count_performers(first.task), 0);
}

#[test]
fn a_classic_world_refuses_a_logic_instruction() {
    let result =
        empty_world(3, 3, 1, flawless()).place(&Placement::new(genome("nop\nswap"), Site::Random(1)));
    assert_eq!(result, Err(Error::UnknownInstruction { instruction: "swap", position: 1 }));
}
