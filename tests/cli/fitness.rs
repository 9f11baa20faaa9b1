//! `fitness`, `mutants`, a tournament's invasions and populations, and the two experiments that use them.

use std::fs;

use serde_json::Value;

use crate::support::{Sandbox, assert_contains, repository};

const SMALL_SCAN: &str = "mutants ram --samples 6 --rounds 2 --generations 5 --set width=24 --set height=24";
const SUBSTITUTIONS_ONLY: &str = "--set rules.insertion_weight=0 --set rules.deletion_weight=0";

fn copy_experiment(name: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for entry in fs::read_dir(repository(&format!("experiments/{name}"))).unwrap() {
        let path = entry.unwrap().path();
        if path.is_file() {
            sandbox.write(path.file_name().unwrap().to_str().unwrap(), fs::read(&path).unwrap());
        }
    }
    sandbox
}

fn get_number(value: &Value, key: &str) -> f64 {
    value[key].as_f64().unwrap_or_else(|| panic!("no number `{key}` in {value}"))
}

#[test]
fn mutants_are_the_same_as_json_csv_and_text() {
    let sandbox = Sandbox::new();
    let scan = sandbox.json(&format!("{SMALL_SCAN} --json --threads 1"));
    let table = sandbox.ok(&format!("{SMALL_SCAN} --csv --threads 3"));
    let rows: Vec<_> =
        csv::Reader::from_reader(table.as_bytes()).into_records().map(Result::unwrap).collect();
    let mutants = scan["mutants"].as_array().unwrap();
    assert_eq!((mutants.len(), rows.len()), (18, 18));
    for (mutant, row) in mutants.iter().zip(&rows) {
        assert_eq!(mutant["kind"], row[0]);
        assert_eq!(get_number(mutant, "position"), row[1].parse::<f64>().unwrap());
        assert_eq!(get_number(mutant, "selection_coefficient"), row[6].parse::<f64>().unwrap());
    }
    let mean = format!("{:+.3}", get_number(&scan["overall"], "mean"));
    assert_contains(&sandbox.ok(SMALL_SCAN), &["18 one-step mutants of ram", "6 of the 26 positions", &mean]);
}

#[test]
fn a_picture_replaces_only_an_earlier_picture() {
    let sandbox = Sandbox::new();
    sandbox.write("a<b.gene", fs::read(repository("crates/animals/founders/animals/ram.gene")).unwrap());
    for name in ["plot.png", "plot.svg", "plot.svg"] {
        sandbox.ok(&format!("{} --picture {name}", SMALL_SCAN.replace("ram", "a<b.gene")));
    }
    assert!(fs::read(sandbox.path("plot.png")).unwrap().starts_with(b"\x89PNG"));
    let svg = sandbox.read("plot.svg");
    assert!(svg.contains("mutants of a&lt;b") && svg.matches("<circle").count() == 18, "{svg}");
    sandbox.write("notes.svg", "notes");
    assert_contains(&sandbox.refused("mutants ram --picture notes.svg"), &["notes.svg exists"]);
    assert_contains(&sandbox.refused("mutants ram --picture plot.jpg"), &[".png or .svg"]);
    assert_eq!(sandbox.read("notes.svg"), "notes");
}

#[test]
fn invalid_assays_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("dud.gene", "move\n");
    for (command, expected) in [
        ("fitness ram", "no ancestor of `ram`"),
        ("fitness ram dud.gene", "`dud` dies out or stalls"),
        ("fitness ram crab --share 5", "write 5% as 0.05"),
        ("fitness ram crab --populations", "needs a snapshot"),
        ("tournament ram crab --invade --share 0", "above 0 and below 1"),
        ("mutants dud.gene", "`dud` dies out or stalls"),
        ("mutants ram --samples 0", "from 1 to 10,000"),
        ("mutants ram --kinds inversion", "`inversion` is not a kind"),
        (&format!("run {SUBSTITUTIONS_ONLY} --set rules.substitution_weight=0"), "substitution_weight"),
    ] {
        assert_contains(&sandbox.refused(command), &[expected]);
    }
}

#[test]
fn a_population_is_fitter_than_it_was_earlier() {
    let sandbox = copy_experiment("adaptation");
    sandbox.ok("run scenario.toml --seed 1 --ticks 3000 --bank none --save early");
    sandbox.ok("run scenario.toml --seed 1 --bank none --save late");
    let ranking = sandbox.json("tournament late early --populations --rounds 4 --json");
    let leader = &ranking["standings"][0];
    assert_eq!((&leader["name"], &ranking["resident"]), (&"late".into(), &"early".into()));
    assert!(get_number(&leader["fitness"], "low") > 0.0, "{leader}");
    let comparison = sandbox.json("fitness late early --populations --rounds 4 --json");
    assert_eq!(comparison["selection_coefficient"], leader["fitness"]["selection_coefficient"]);
    assert_contains(&sandbox.refused("tournament late late --populations"), &["the same population"]);
}

#[test]
fn the_flat_genome_wins_only_at_a_high_mutation_rate() {
    let sandbox = copy_experiment("flattest");
    let effects = [0.0, 0.02].map(|rate| {
        let options = format!("{SUBSTITUTIONS_ONLY} --set rules.mutation_rate={rate} --rounds 6 --json");
        sandbox.json(&format!("fitness peak.gene flat.gene {options}"))["effect"].clone()
    });
    assert_eq!(effects, ["beneficial", "harmful"]);
}

#[test]
fn evolving_at_a_high_mutation_rate_costs_fitness() {
    let sandbox = copy_experiment("flattest");
    for (name, rate) in [("low", 0.005), ("high", 0.02)] {
        let options = format!("--set rules.mutation_rate={rate} --seed 2 --ticks 150000 --bank none");
        sandbox.ok(&format!("run scenario.toml {options} --save {name}"));
    }
    let options = "--populations --world scenario.toml --set rules.mutation_rate=0 --rounds 4 --json";
    assert_eq!(sandbox.json(&format!("fitness low high {options}"))["effect"], "beneficial");
}

#[test]
fn fast_and_slow_breeders_invade_each_other_and_settle_near_a_third() {
    let sandbox = copy_experiment("coexistence");
    let options = "fast.gene slow.gene --world meadow --json";
    let ranking = sandbox.json(&format!("tournament {options} --invade --rounds 8 --ticks 1 --no-fitness"));
    assert_eq!(ranking["invasions"]["summary"], "fast and slow each invade the other, so they coexist.");
    for fraction in [0.1, 0.9] {
        let comparison =
            sandbox.json(&format!("fitness {options} --share {fraction} --generations 80 --rounds 3"));
        assert!((0.2..0.42).contains(&get_number(&comparison, "final_share")), "{comparison}");
    }
}
