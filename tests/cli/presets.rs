//! Each preset of the animal world and the meadow shows what its first line promises.

use serde_json::Value;

use crate::support::Sandbox;

fn summary(arguments: &str) -> Value {
    Sandbox::new().json(&format!("run {arguments} --seed 1 --bank none --json"))
}

fn number(summary: &Value, name: &str) -> f64 {
    summary[name].as_f64().expect(name)
}

#[test]
fn copying_errors_set_the_number_of_species() {
    let [clones, usual, radiation] =
        ["clones", "animals", "radiation"].map(|preset| summary(&format!("{preset} --ticks 20000")));
    assert!(number(&clones, "species") <= 15.0 && clones["true_births"] == clones["births"]);
    assert!(number(&usual, "species") > 15.0);
    assert!(number(&radiation, "species") > 3.0 * number(&usual, "species"));
}

#[test]
fn hoarders_freeze_the_original_rules_but_not_the_mortal_world() {
    let sandbox = Sandbox::new();
    sandbox.write("moss.gene", include_str!("../../benchmarks/workloads/moss.gene"));
    let moss =
        "--set width=12 --set height=12 --set animals=[{file='\"moss.gene\"'}] --seed 1 --ticks 300000";
    let [frozen, mortal] =
        ["animals", "mortal"].map(|preset| sandbox.json(&format!("run {preset} {moss} --bank none --json")));
    assert_eq!(frozen["diagnosis"]["reason"], "hoarders");
    assert_eq!(mortal["diagnosis"], Value::Null);
    assert!(number(&mortal, "generation") > 2.0 * number(&frozen, "generation"));
}

#[test]
fn the_refuge_is_settled_again() {
    let [before, after, later] = [19_999, 20_000, 30_000]
        .map(|tick| number(&summary(&format!("refuge --ticks {tick}")), "population"));
    assert!(after > 0.0 && after < before / 10.0 && later > before / 2.0, "{before} {after} {later}");
}

#[test]
fn the_herd_shrinks_in_the_drought_and_recovers() {
    let [before, during, after] = [50_000, 80_000, 120_000]
        .map(|tick| number(&summary(&format!("drought --ticks {tick}")), "population"));
    assert!(during > 0.0 && during < before / 2.0 && after > 2.0 * during, "{before} {during} {after}");
}

#[test]
fn the_oases_are_eaten_bare() {
    let [start, end] =
        [0, 50_000].map(|tick| summary(&format!("oases --set width=60 --set height=40 --ticks {tick}")));
    assert!(number(&end, "population") > 0.0 && number(&end, "food") < number(&start, "food") / 10.0);
}

#[test]
fn logic_worlds_start_without_tasks_and_invent_some() {
    for preset in ["logic", "logic3"] {
        let [first, last] = [1, 100_000].map(|tick| summary(&format!("{preset} --ticks {tick}")));
        assert_eq!(first["tasks"], serde_json::json!([]));
        assert!(last["tasks"].as_array().unwrap().iter().any(|task| number(task, "performers") > 0.0));
    }
}

#[test]
fn smell_pays_in_the_patches() {
    let sandbox = Sandbox::new();
    sandbox.json("run patches --seed 1 --ticks 100000 --bank none --save p.snapshot --json");
    let senses = &sandbox.json("explain p.snapshot --json")["senses"];
    assert!(["harmful", "lethal"].contains(&senses["knockout"]["impact"].as_str().unwrap()), "{senses}");
}

#[test]
fn island_regions_partition_the_population() {
    let last = summary("islands --ticks 10000");
    let regions = last["regions"].as_array().unwrap();
    assert_eq!(regions.len(), 4);
    let total: f64 = regions.iter().map(|region| number(region, "population")).sum();
    assert_eq!(total, number(&last, "population"));
}

#[test]
fn the_population_follows_the_tides() {
    for (tick, fertile_index) in [(49_000, 0), (99_000, 1), (149_000, 0)] {
        let last = summary(&format!("tides --ticks {tick}"));
        let fertile_population = number(&last["regions"][fertile_index], "population");
        assert!(fertile_population > 0.8 * number(&last, "population"), "tick {tick}");
    }
}
