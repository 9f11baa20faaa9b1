use refugium_cells::Area;
use serde_json::json;

use refugium_scenario::resolved::Scenario;
use refugium_simulation::run::Run;

use crate::support::*;

const SLEEPERS: &str =
    "world = 'animals'\nwidth = 10\nheight = 10\nseed = 1\n[[animals]]\ncode = 'sleep 99999'\ncount = 100\n";

#[test]
fn an_event_happens_when_its_tick_is_over() {
    let text = format!("{SLEEPERS}[[events]]\ntick = 7\nkill = 0.25");
    assert_eq!(run_to_tick(&text, 6).world().population(), 100);
    let sample = run_to_tick(&text, 7).sample();
    assert_eq!((sample.population, sample.deaths.removed, sample.turns), (75, 25, 700));
}

#[test]
fn an_area_confines_killing_and_adding_and_a_full_one_takes_what_fits() {
    let area = "area = { x = 2, y = 3, width = 4, height = 2 }";
    let mut run = start_run(&format!(
        "{SLEEPERS}[[events]]\ntick = 2\nadd = {{ code = 'sleep 5000', count = 50 }}
         [[events]]\ntick = 1\nkill = 1\n{area}"
    ));
    let events = run.advance_to(2);
    assert_eq!(events.applied.iter().map(|applied| applied.affected).collect::<Vec<_>>(), [8, 8]);
    let added = run.world().animals().unwrap().animals().filter(|animal| animal.born() == 2);
    let squares: Vec<_> = added.map(|animal| (animal.square().x, animal.square().y)).collect();
    assert_eq!(squares, Area { x: 2, y: 3, width: 4, height: 2 }.squares().collect::<Vec<_>>());
}

#[test]
fn added_cells_fall_on_every_square_equally_often() {
    let mut counts = [0; 6];
    for seed in 0..600 {
        let run = start_run(&format!(
            "world = 'cells'\nwidth = 3\nheight = 2\nseed = {seed}\nstart.count = 0
            events = [{{ tick = 0, add = {{ count = 4 }} }}, {{ tick = 0, kill = 0.5 }}]"
        ));
        let world = run.world().cells().unwrap();
        world.cells(world.area()).for_each(|cell| counts[(cell.y * 3 + cell.x) as usize] += 1);
    }
    assert_eq!(counts.iter().sum::<i32>(), 1200);
    assert!(counts.iter().all(|count| (160..240).contains(count)), "{counts:?}");
}

#[test]
fn an_empty_world_waits_for_an_arrival_while_its_food_grows() {
    let cells = "world = 'cells'\nwidth = 4\nheight = 1\nstart.count = 0\nevents = [{ tick = 100, add = { x = 0, y = 0 } }]";
    let sample = run_to_tick(cells, 100).sample();
    assert_eq!((sample.tick, sample.population, sample.food), (100, 1, Some(4 * (3 + 100 / 16))));

    let meadow = "world = 'meadow'\nwidth = 4\nheight = 1\nanimals = [{ code = 'nop' }]
        events = [{ tick = 1024, add = { code = 'nop' } }, { tick = 5000, kill = 1 }]";
    let run = run_to_tick(meadow, 9000);
    assert_eq!((run.tick(), run.is_dead(), run.sample().food), (1026, true, Some(4 * (3 + 4))));
}

#[test]
fn food_is_laid_on_its_area() {
    for world in ["world = 'cells'\nstart.count = 0", "world = 'meadow'\nanimals = [{ code = 'nop' }]"] {
        let run = start_run(&format!("{world}\nwidth = 3\nheight = 2
            events = [{{ tick = 0, food = 1 }}, {{ tick = 0, food = [[7, 8]], area = {{ x = 1, y = 1, width = 2, height = 1 }} }}]"));
        let mut state = Vec::new();
        run.write_state(&mut state).unwrap();
        assert_eq!(
            serde_json::from_slice::<serde_json::Value>(&state).unwrap()["food"],
            json!([[1, 1, 1], [1, 7, 8]])
        );
    }
}

#[test]
fn what_a_user_did_replays_from_the_scenario_and_from_an_earlier_copy() {
    let area = json!({ "x": 3, "y": 2, "width": 9, "height": 9 });
    let animal = json!({ "add": { "code": "sleep 900\nmove", "count": 20 }, "area": area });
    let cases = [
        (ANIMALS, [animal.clone(), json!({ "set": { "rules.mortality": 0.001 } })]),
        (MEADOW, [animal, json!({ "food": "patches", "area": area })]),
        (CELLS, [json!({ "add": { "count": 30, "countdown": 0 } }), json!({ "set": { "maturity": 3 } })]),
    ];
    for (text, actions) in cases {
        let mut run = run_to_tick(text, 300);
        let (mut earlier, identity) = (run.clone(), run.identity());
        for action in actions.into_iter().chain([json!({ "kill": 0.3 })]) {
            apply_json_event(&mut run, action).unwrap();
            run.advance_to(run.tick() + 150);
        }
        assert_ne!(run.world().checksum(), run_to_tick(text, run.tick()).world().checksum());

        let mut replay = Run::new(Scenario::from_toml("replay", &run.scenario().to_toml()).unwrap()).unwrap();
        earlier.replace_future_events(run.scenario().events.clone()).unwrap();
        for other in [&mut replay, &mut earlier] {
            other.advance_to(run.tick());
            assert_eq!(
                (other.world().checksum(), other.sample(), other.identity()),
                (run.world().checksum(), run.sample(), identity.clone())
            );
        }
    }
}

#[test]
fn a_refused_action_changes_nothing() {
    let mut run = run_to_tick(&format!("{ANIMALS}[[events]]\ntick = 900\nset = {{ remains_value = 5 }}"), 10);
    let before = (run.scenario().clone(), run.world().checksum(), run.world().rules());
    let outside = json!({ "kill": 1, "area": { "x": 20, "y": 0, "width": 5, "height": 1 } });
    let breaks_a_later_event = json!({ "set": { "memory_price": 1, "remains_value": 1 } });
    for action in
        [json!({ "set": { "income": 0 } }), json!({ "food": 3 }), json!({}), outside, breaks_a_later_event]
    {
        assert!(apply_json_event(&mut run, action).is_err());
        assert_eq!((run.scenario().clone(), run.world().checksum(), run.world().rules()), before);
    }
}
