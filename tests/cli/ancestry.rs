//! `lineage`, `phylogeny`, the MODES metrics, and the names that a run prints.

use std::collections::{BTreeMap, HashMap};
use std::fs;

use serde_json::Value;

use crate::support::{Sandbox, assert_contains};

type Row = HashMap<String, String>;

const SMALL: &str = "--seed 1 --set width=32 --set height=20 --bank none";
/// Few species reach `save_at`.
const MUTAGENIC: &str = "--set rules.mutation_rate=0.008 --set rules.save_at=60";

fn parse_rows(csv: &str) -> Vec<Row> {
    csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect()
}

fn sum_populations(rows: &[Row]) -> u64 {
    rows.iter().map(|row| row["population"].parse::<u64>().unwrap()).sum()
}

fn get_steps(lineage: &Value) -> &[Value] {
    lineage["steps"].as_array().unwrap()
}

#[test]
fn lineage_leads_from_a_founder_to_the_leader() {
    let sandbox = Sandbox::new();
    let summary =
        sandbox.json(&format!("run {SMALL} {MUTAGENIC} --ticks 60000 --out out --save s.snapshot --json"));
    let lineage = sandbox.json("lineage out --no-fitness --genomes genes --json");
    let steps = get_steps(&lineage);
    assert!(steps.len() > 2 && steps[0]["nickname"] == summary["leaders"][0]["family"], "{lineage}");
    assert_eq!(steps.last().unwrap()["species"], summary["leaders"][0]["name"]);
    assert_eq!(sandbox.json("lineage s.snapshot --no-fitness --json"), lineage);

    // Applying each step's mutations to the previous file gives the next.
    let mut words: Vec<String> = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        assert_eq!(step["step"], index);
        for edit in step["mutations"].as_array().unwrap() {
            let position = edit["position"].as_u64().unwrap() as usize;
            let end = position + usize::from(edit["old"].is_string());
            words.splice(position..end, edit["new"].as_str().map(String::from));
        }
        let source = sandbox.read(&format!("genes/{index:05}-{}.gene", step["species"].as_str().unwrap()));
        let genome = refugium_genome::assemble(&source).unwrap();
        assert_eq!(genome.id().to_string(), step["species"]);
        let expected: Vec<_> = genome.words().iter().map(ToString::to_string).collect();
        assert!(index == 0 || words == expected, "step {index}");
        words = expected;
    }

    let first_file = format!("genes/00000-{}.gene", steps[0]["species"].as_str().unwrap());
    sandbox.ok("lineage out --no-fitness --genomes genes");
    sandbox.write(&first_file, "nop 1");
    assert_contains(&sandbox.refused("lineage out --no-fitness --genomes genes"), &[&first_file]);

    let last = sandbox.json("lineage out --last 1 --rounds 4 --json");
    assert!(get_steps(&last).len() == 1 && get_steps(&last)[0]["fitness"]["selection_coefficient"].is_f64());
}

#[test]
fn lineage_shows_the_gain_of_a_task() {
    let sandbox = Sandbox::new();
    let summary = sandbox.json("run logic --seed 1 --ticks 40000 --bank none --out out --json");
    let mut gain_count = 0;
    for task in summary["tasks"].as_array().unwrap() {
        let lineage =
            sandbox.json(&format!("lineage out --no-fitness --json --species {}", task["first_species"]));
        let steps = get_steps(&lineage);
        assert_eq!(steps[0]["tasks"], serde_json::json!([]));
        gain_count +=
            usize::from(steps.last().unwrap()["gained_tasks"].as_array().unwrap().contains(&task["name"]));
    }
    assert!(gain_count >= 2, "{gain_count}");
}

#[test]
fn lineage_continues_through_earlier_seasons() {
    let sandbox = Sandbox::new();
    sandbox.ok("run --seed 1 --set width=32 --set height=20 --ticks 40000 --seasons 5 --out out");
    let mut is_inherited = false;
    for season in parse_rows(&sandbox.read("out/seasons.csv")) {
        let lineage = sandbox.json(&format!("lineage out --season {} --no-fitness --json", season["season"]));
        let steps = get_steps(&lineage);
        assert_eq!(steps.last().unwrap()["species"], season["leader"]);
        assert_eq!(steps[0]["nickname"], season["family"]);
        is_inherited |= steps[0]["season"] != lineage["season"];
    }
    assert!(is_inherited);
    assert_contains(&sandbox.refused("lineage out --season 6"), &["no records of season 6", "season 5"]);
    assert_contains(&sandbox.refused("lineage out --species Bababa-bababal"), &["no species called"]);
}

#[test]
fn phylogeny_has_every_living_animals_line_in_any_season() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("run {SMALL} {MUTAGENIC} --ticks 20000 --seasons 3 --out out"));
    let recorded = parse_rows(&sandbox.read("out/phylogeny.csv"));
    for season in parse_rows(&sandbox.read("out/seasons.csv")) {
        let command = format!("phylogeny out --season {}", season["season"]);
        let saved = parse_rows(&sandbox.ok(&format!("{command} --include saved")));
        assert!(saved.iter().eq(recorded.iter().filter(|row| row["season"] == season["season"])));
        let all = parse_rows(&sandbox.ok(&command));
        assert!(saved.iter().all(|row| all.contains(row)) && sum_populations(&saved) < sum_populations(&all));
        assert_eq!(parse_rows(&sandbox.ok(&format!("{command} --replay"))), all);

        let living = parse_rows(&sandbox.ok(&format!("{command} --include living")));
        assert_eq!(sum_populations(&living).to_string(), season["population"]);
        let mut depths = HashMap::from([("[none]".to_owned(), -1)]);
        for row in living {
            let depth = row["depth"].parse().unwrap();
            assert_eq!(depths[&row["ancestor_list"]] + 1, depth);
            depths.insert(format!("[{}]", row["id"]), depth);
        }
    }

    for path in ["tree.nwk", "tree.nwk", "tree.csv", "tree.csv"] {
        sandbox.ok(&format!("phylogeny out --out {path}"));
    }
    assert_eq!(sandbox.read("tree.nwk").matches(':').count(), parse_rows(&sandbox.read("tree.csv")).len());
    assert_contains(&sandbox.refused("phylogeny out --newick --out tree.csv"), &["exists and is not"]);
    assert_contains(&sandbox.refused("phylogeny out --out out/phylogeny.csv"), &["reserved"]);
}

#[test]
fn printed_names_work_without_a_genebank_or_a_directory() {
    let sandbox = Sandbox::new();
    let summary = sandbox.json("run logic --seed 1 --ticks 20000 --bank none --json");
    let leaders = summary["leaders"].as_array().unwrap().iter().map(|leader| &leader["name"]);
    let performers = summary["tasks"].as_array().unwrap().iter().map(|task| &task["first_species"]);
    for name in leaders.chain(performers) {
        sandbox.ok(&format!("trace {name} --ticks 5"));
        sandbox.write(
            "s.toml",
            format!("world = 'meadow'\nrules.instruction_set = 'logic'\n[[animals]]\nspecies = {name}"),
        );
        let leader = &sandbox.json("run s.toml --ticks 0 --bank none --json")["leaders"][0];
        assert!(leader["name"] == *name || leader["id"] == *name);
    }
    assert_contains(&sandbox.refused("check Bababa-bababal --bank none"), &["no run has named"]);
}

#[test]
fn a_named_species_is_tested_under_the_rules_of_its_run() {
    for flags in ["--bank none", "--bank none --out out", "--bank bank.db"] {
        let sandbox = Sandbox::new();
        let summary = sandbox.json(&format!("run logic --seed 1 --ticks 20000 {flags} --json"));
        if flags.contains("--out") {
            fs::remove_dir_all(sandbox.path("data")).unwrap();
        }
        let name = &summary["tasks"][0]["first_species"];
        let bank_flag = flags.trim_end_matches(" --out out");
        assert_contains(&sandbox.ok(&format!("check {name} {bank_flag}")), &["reward_equ=4096"]);
    }
}

#[test]
fn names_work_from_a_directory_that_another_machine_wrote() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("run {SMALL} {MUTAGENIC} --ticks 60000 --out out"));
    fs::remove_dir_all(sandbox.path("data")).unwrap();
    fs::rename(sandbox.path("out"), sandbox.path("copied")).unwrap();
    let row = parse_rows(&sandbox.read("copied/genomes.csv")).swap_remove(0);
    sandbox.ok(&format!("trace {} --ticks 5", row["species"]));
    let lineage = sandbox.json(&format!("lineage copied --species {} --no-fitness --json", row["species"]));
    assert_eq!(lineage["species"], row["species"]);
}

#[test]
fn modes_show_stasis_without_mutation_and_novelty_with_it() {
    let sandbox = Sandbox::new();
    let mut novelties = Vec::new();
    for rate in ["0", "0.003"] {
        sandbox
            .ok(&format!("run {SMALL} --set rules.mutation_rate={rate} --set rules.mortality=3e-4 --ticks 200000 --out {rate}"));
        let modes = sandbox.json(&format!("report {rate} --json"))["seasons"][0]["modes"].take();
        let points = modes["points"].as_array().unwrap();
        let mut species_counts = BTreeMap::<u64, std::collections::BTreeSet<String>>::new();
        for row in parse_rows(&sandbox.read(&format!("{rate}/persistence.csv"))) {
            species_counts.entry(row["tick"].parse().unwrap()).or_default().insert(row["species"].clone());
        }
        assert!(points.len() >= 3 && points.len() == species_counts.len(), "{modes}");
        for (point, (tick, species)) in points.iter().zip(species_counts) {
            assert!(point["tick"] == tick && point["genomes"] == species.len());
            assert!((12..60).contains(&point["complexity"].as_u64().unwrap()));
        }
        novelties.push(points[1..].iter().map(|point| point["novelty"].as_u64().unwrap()).sum::<u64>());
    }
    assert!(novelties[0] == 0 && novelties[1] > 0, "{novelties:?}");
    assert_contains(&sandbox.refused("report 0 --persistence 10"), &["no fewer than 50"]);
}
