//! The meadow's rules that no worked case reaches.

use serde_json::{Value, json};

use crate::support::Sandbox;

/// The state of a one-square meadow with an animal that sleeps through its meals.
fn sleeper(settings: &str, ticks: u64) -> Value {
    let sandbox = Sandbox::new();
    let scenario =
        "world = 'meadow'\nwidth = 1\nheight = 1\nanimals = [{ code = 'sleep 9999', cputime = 100 }]";
    sandbox.write("sleeper.toml", format!("{scenario}\n{settings}"));
    sandbox.json(&format!("run sleeper.toml --bank none --ticks {ticks} --state -"))
}

fn is_alive(state: &Value) -> bool {
    state["animals"] != json!([])
}

#[test]
fn food_starts_at_three_and_grows_every_256_ticks_up_to_fifty() {
    let food = |ticks| sleeper("rules.eat_every = 1000000", ticks)["food"][0][0].clone();
    assert_eq!([0, 255, 256, 511, 512].map(food), [3, 3, 4, 4, 5]);
    for (start, later) in [(49, 50), (70, 70)] {
        let settings = format!("rules.eat_every = 1000000\nstart.food = {start}");
        assert_eq!(sleeper(&settings, 1024)["food"], json!([[later]]));
    }
}

#[test]
fn food_grows_before_the_meal_of_the_same_tick() {
    let state = sleeper("start.food = 0\nrules.grow_every = 32", 32);
    assert_eq!(state["food"], json!([[0]]));
    assert_eq!(state["animals"][0]["cputime"], 100 - 1 + 32 + 64);
}

#[test]
fn a_meal_clears_the_missed_ones() {
    // Food comes for every fifth meal in the one, and for every sixth in the other.
    assert!(is_alive(&sleeper("start.food = 0\nrules.grow_every = 160", 5000)));
    assert!(!is_alive(&sleeper("start.food = 0\nrules.grow_every = 192", 160)));
}

#[test]
fn the_meadow_has_its_own_founders_and_scores() {
    let sandbox = Sandbox::new();
    sandbox.ok("run animals --seed 1 --ticks 5000");
    let before = sandbox.json("bank list --json");
    let summary = sandbox.json("run meadow --seed 1 --ticks 5000 --json");
    assert!(
        summary["bank"]["successes"].as_u64() > Some(0) && summary["bank"]["extinctions"].as_u64() > Some(0)
    );
    assert_eq!(sandbox.json("bank list --json"), before);

    let families =
        |list: &Value| list.as_array().unwrap().iter().map(|it| it["family"].clone()).collect::<Vec<_>>();
    let grazers = families(&sandbox.json("bank list --habitat meadow --json"));
    assert!(grazers.len() >= 15 && grazers.iter().all(|family| !families(&before).contains(family)));
}

#[test]
fn a_snapshot_resumes_between_two_meals_of_a_drought() {
    let sandbox = Sandbox::new();
    let run = "run meadow --seed 1 --bank none --set events=[{tick=3000,set={grow_every=1024}}]";
    sandbox.ok(&format!("{run} --ticks 4001 --save half"));
    let resumed = sandbox.json("run half --bank none --ticks 8000 --state -");
    assert!(is_alive(&resumed));
    assert!(resumed == sandbox.json(&format!("{run} --ticks 8000 --state -")));
}
