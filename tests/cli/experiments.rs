//! The classroom experiments of `docs/experiments.md`, with fewer replicates, against their theory.

use std::collections::HashMap;
use std::fs;

use crate::support::{Sandbox, repository};

/// With three degrees of freedom, chance exceeds this once in a thousand.
const CHI_SQUARE_LIMIT: f64 = 16.27;

#[test]
fn equally_fit_founders_take_over_equally_often() {
    let winners = drift_winners("");
    assert!(chi_square(winners, [0.25; 4]) < CHI_SQUARE_LIMIT, "{winners:?}");
}

/// The oldest moves first, which decides ties among founders that run in step. The effect is too small to
/// show in a few hundred takeovers, but a mean share has far less noise.
#[test]
fn moving_last_is_an_advantage_that_mirrored_places_cancel() {
    let lead_of_last = |order: &str| {
        let runs = sweep("drift", 1500, &format!("ticks = 1000\nsample_every = 1000\n{order}"));
        let leads = runs.iter().map(|run| (run["family.west"] - run["family.north"]) / run["population"]);
        // In standard errors, if the true lead is 0.
        leads.clone().sum::<f64>() / leads.map(|lead| lead * lead).sum::<f64>().sqrt()
    };
    let in_blocks = fs::read_to_string(repository("experiments/drift/order.toml")).unwrap();
    let [mirrored, in_blocks] = ["", &in_blocks[in_blocks.find("[set]").unwrap()..]].map(lead_of_last);
    assert!(mirrored.abs() < 3.0 && in_blocks > 3.0, "{mirrored} and {in_blocks}");
}

#[test]
fn a_founder_takes_over_as_often_as_its_share_of_the_start() {
    let winners = drift_winners("[set]\n'animals.3.count' = 6\n'animals.4.count' = 6");
    assert!(chi_square(winners, [1.0 / 6.0, 1.0 / 6.0, 1.0 / 6.0, 0.5]) < CHI_SQUARE_LIMIT, "{winners:?}");
    assert!(chi_square(winners, [0.25; 4]) > CHI_SQUARE_LIMIT, "{winners:?}");
}

#[test]
fn a_child_is_a_true_copy_if_every_word_is() {
    for (file, words) in [("short.gene", 25), ("long.gene", 100)] {
        for rate in [0.001_f64, 0.01, 0.03] {
            let vary = format!("[vary]\n'animals.0.file' = ['{file}']\n'rules.mutation_rate' = [{rate}]");
            let runs = sweep("fidelity", 2, &vary);
            let [births, true_births] =
                ["births", "true_births"].map(|name| runs.iter().map(|run| run[name]).sum::<f64>());
            let expected = (1.0 - rate).powi(words);
            let standard_error = (expected * (1.0 - expected) / births).sqrt();
            assert!(births > 3500.0);
            assert!((true_births / births - expected).abs() < 3.5 * standard_error, "{file} at {rate}");
        }
    }
}

#[test]
fn rising_mutation_loses_the_genome_first_and_the_population_later() {
    let survivals = |rate: f64| {
        let runs = sweep("meltdown", 4, &format!("[vary]\n'rules.mutation_rate' = [{rate}]"));
        ["species.mayfly", "population"].map(|name| runs.iter().filter(|run| run[name] > 0.0).count())
    };
    // Above this rate, a mayfly's three children include fewer than one true copy.
    let threshold = 1.0 - 3_f64.powf(-1.0 / 30.0);
    assert_eq!(survivals(0.001), [4, 4]);
    assert_eq!(survivals(threshold), [0, 4]);
    assert_eq!(survivals(0.15), [0, 0]);
}

#[test]
fn evolved_species_beat_their_ancestor() {
    let sandbox = handout("adaptation");
    for seed in 1..=3 {
        let run = sandbox.json(&format!("run scenario.toml --seed {seed} --bank none --save evolved --json"));
        let ranking =
            sandbox.json("tournament evolved ancestor.gene --rounds 7 --no-fitness --bank none --json");
        let best = &ranking["standings"][0];
        assert!(best["id"] == run["leaders"][0]["id"] && best["beats_next"] == true, "{best}");
    }
}

#[test]
fn the_sweeps_of_the_manual_are_accepted() {
    for (experiment, runs) in [("drift", 2000), ("fidelity", 70), ("meltdown", 200), ("lenski", 100)] {
        assert_eq!(handout(experiment).json("sweep sweep.toml --dry-run --json")["runs"], runs);
    }
}

/// A student's copy of an experiment's folder.
fn handout(experiment: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for file in fs::read_dir(repository("experiments").join(experiment)).unwrap().map(Result::unwrap) {
        sandbox.write(file.file_name().to_str().unwrap(), fs::read(file.path()).unwrap());
    }
    sandbox
}

/// The numbers in each row of `results.csv`, by column.
fn sweep(experiment: &str, replicates: u32, settings: &str) -> Vec<HashMap<String, f64>> {
    let sandbox = handout(experiment);
    sandbox.write(
        "few.toml",
        format!("scenario = 'scenario.toml'\nseed = 1\nreplicates = {replicates}\n{settings}"),
    );
    sandbox.ok("sweep few.toml --out out");
    let numbers = |row: HashMap<String, String>| {
        row.into_iter().filter_map(|(name, value)| Some((name, value.parse().ok()?))).collect()
    };
    let table = csv::Reader::from_path(sandbox.path("out/results.csv")).unwrap();
    table.into_deserialize().map(|row| numbers(row.unwrap())).collect()
}

/// How often each founder is the only one left.
fn drift_winners(settings: &str) -> [f64; 4] {
    let runs = sweep("drift", 300, &format!("ticks = 40000\n{settings}"));
    let winners = ["north", "east", "south", "west"].map(|name| {
        let family = format!("family.{name}");
        runs.iter().filter(|run| run["species"] == 1.0 && run[&family] > 0.0).count() as f64
    });
    assert!(winners.iter().sum::<f64>() > 270.0, "{winners:?}");
    winners
}

fn chi_square(counts: [f64; 4], shares: [f64; 4]) -> f64 {
    let total: f64 = counts.iter().sum();
    counts
        .into_iter()
        .zip(shares)
        .map(|(count, share)| (count - total * share).powi(2) / (total * share))
        .sum()
}
