//! The genebank's rules, all the way from a run to the bank's file.

use std::collections::HashSet;

use serde_json::json;

use crate::support::Sandbox;

#[test]
fn a_draw_places_one_each_of_fifteen_species_at_random() {
    let sandbox = Sandbox::new();
    let (mut squares, mut facings) = (HashSet::new(), HashSet::new());
    for seed in 1..=4 {
        let state = sandbox.json(&format!("run --seed {seed} --ticks 0 --state -"));
        let animals = state["animals"].as_array().unwrap();
        let genomes: HashSet<_> = animals.iter().map(|animal| animal["memory"].clone()).collect();
        assert_eq!((animals.len(), genomes.len()), (15, 15));
        assert!(animals.iter().all(|animal| animal["cputime"] == 3000));
        squares.extend(animals.iter().map(|animal| (animal["x"].clone(), animal["y"].clone())));
        facings.extend(animals.iter().map(|animal| animal["facing"].clone()));
    }
    assert!(squares.len() > 55 && facings.len() == 4);
}

/// Bears one `sleep 5` in tick 5, which dies in tick 12.
const PARENT: &str =
    "jmpReadPtrF a\nincReadPtr\njmpWritePtrF b\nnop\ndivide\nsleep 999\nnop a\nsleep 5\nnop b";

/// The scores after `count` animals of one have been born.
fn get_scores(count: u32, arguments: &str) -> Vec<[u64; 2]> {
    let sandbox = Sandbox::new();
    sandbox.write("parent.gene", PARENT);
    let mut scenario = "world = 'animals'\nwidth = 200\nseed = 1\n".to_owned();
    for index in 0..count {
        scenario +=
            &format!("[[animals]]\nfile = 'parent.gene'\nx = {}\ny = 0\nfacing = 'east'\n", 2 * index);
    }
    sandbox.write("brief.toml", scenario);
    sandbox.ok(&format!("run brief.toml {arguments}"));
    list_scores(&sandbox)
}

/// The successes and extinctions of each banked species other than the built-in founders.
fn list_scores(sandbox: &Sandbox) -> Vec<[u64; 2]> {
    let mut scores = Vec::new();
    for species in sandbox.json("bank list --json").as_array().unwrap() {
        if species["author"] != "Refugium" {
            scores.push(["successes", "extinctions"].map(|key| species[key].as_u64().unwrap()));
        }
    }
    scores
}

#[test]
fn ten_are_saved_seventy_five_succeed_and_dying_out_costs_one() {
    let scores = [9, 10, 74, 75].map(|count| get_scores(count, ""));
    assert_eq!(scores, [vec![], vec![[0, 1]], vec![[0, 1]], vec![[1, 1]]]);
}

#[test]
fn neither_stopping_nor_removal_is_an_extinction() {
    assert_eq!(get_scores(75, "--ticks 11"), [[1, 0]]);
    assert_eq!(get_scores(75, "--set events=[{tick=8,kill=1.0}]"), [[1, 0]]);
}

#[test]
fn placed_animals_that_never_breed_are_recorded_but_not_banked() {
    for (code, count) in [("nop a\nsleep 100\njmpB a", 10), ("move", 100)] {
        let sandbox = Sandbox::new();
        let group = format!("{{ name = 'released', code = {code:?}, count = {count} }}");
        let scenario =
            format!("world = 'animals'\nanimals = [{group}]\nevents = [{{ tick = 50, add = {group} }}]");
        sandbox.write("placed.toml", scenario);
        let summary = sandbox.json("run placed.toml --seed 1 --ticks 2000 --out out --json");
        assert_eq!(summary["episodes"], json!({ "saved": 0, "succeeded": 0, "extinct": 0 }), "{code}");
        assert!(list_scores(&sandbox).is_empty(), "{code}");
        assert!(sandbox.read("out/phylogeny.csv").contains("[none]"));
    }
}
