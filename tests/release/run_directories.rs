use std::collections::BTreeMap;

use crate::support::{
    Row, Sandbox, assert_rows, assert_superset, get_fixture_path, read_json_fixture, read_rows,
};

/// Resumes the directory `name` once with each of its commands, and passes each result to `check_records`.
fn resume_directory(name: &str, check_records: impl Fn(&Sandbox, &str)) {
    let continuation = read_json_fixture(&format!("runs/{name}/expected/continuation.json"));
    for index in 0..continuation["commands"].as_array().unwrap().len() {
        let sandbox = Sandbox::new();
        sandbox.copy_fixture(&format!("runs/{name}/stored"), "");
        let (summary, stderr) = sandbox.assert_continuation(&continuation, index);
        assert_superset(&summary["episodes"], &continuation["summary"]["episodes"], name);
        // A directory whose snapshots did not open would reach the same result from tick 0.
        assert!(stderr.contains("resuming") && !stderr.contains(" tick 0"), "{name}: {stderr}");
        check_records(&sandbox, name);
    }
}

fn read_actual_and_expected(sandbox: &Sandbox, name: &str, file: &str) -> [Vec<Row>; 2] {
    let expected = get_fixture_path(&format!("runs/{name}/expected/{file}"));
    [read_rows(&sandbox.get_path(&format!("{name}/{file}"))), read_rows(&expected)]
}

fn assert_release_records(sandbox: &Sandbox, name: &str) {
    // Diagnoses and leaders are interpretations of a run, which a later release may improve.
    for (file, ignored_columns) in [
        ("stats.csv", &[][..]),
        ("abundance.csv", &[]),
        ("seasons.csv", &["reason", "explanation", "leader", "family"]),
    ] {
        sandbox.assert_table(
            &format!("{name}/{file}"),
            &format!("runs/{name}/expected/{file}"),
            ignored_columns,
        );
    }
    let [actual, expected] = read_actual_and_expected(sandbox, name, "events.csv").map(|mut rows| {
        rows.retain(|row| row["event"] != "leader");
        rows
    });
    assert_rows(&actual, &expected, "events.csv");

    let [actual, mut expected] = read_actual_and_expected(sandbox, name, "phylogeny.csv");
    for row in &mut expected {
        row.insert("destruction_time".into(), row["destruction_time"].replace("none", "inf"));
        row.insert("num_orgs".into(), row["population"].clone());
        row.insert("tot_orgs".into(), row["animals"].clone());
    }
    assert_rows(&actual, &expected, "phylogeny.csv");
}

#[test]
fn killed_run_resumes_to_the_release_records() {
    resume_directory("killed", assert_release_records);
}

#[test]
fn interrupted_meadow_and_cell_runs_resume_to_the_release_records() {
    resume_directory("interrupted", assert_release_records);
    resume_directory("board", assert_release_records);
}

#[test]
fn seasons_resume_to_the_release_records() {
    resume_directory("seasons", assert_release_records);
}

#[test]
fn seasons_with_a_genebank_resume_to_the_release_scores() {
    resume_directory("banked", |sandbox, name| {
        assert_release_records(sandbox, name);
        sandbox.assert_bank_contents("banked.db", "runs/banked/expected/export.jsonl");
    });
}

/// Which rows a budget retains may change between releases, but not what the rows say.
#[test]
fn downsampled_records_resume_with_the_release_values() {
    resume_directory("thinned", |sandbox, name| {
        let [actual, expected] = read_actual_and_expected(sandbox, name, "stats.csv").map(|rows| {
            let mut birth_count = 0;
            let mut samples = BTreeMap::new();
            for row in rows {
                birth_count += row["births"].parse::<u64>().unwrap();
                let tick: u64 = row["tick"].parse().unwrap();
                let previous = samples.insert(tick, (birth_count, row["population"].clone()));
                assert!(previous.is_none(), "tick {tick} has two rows");
            }
            samples
        });
        assert_eq!(actual.last_key_value(), expected.last_key_value());
        let common_ticks: Vec<_> = actual.keys().filter(|tick| expected.contains_key(tick)).collect();
        assert!(common_ticks.len() > 20, "{common_ticks:?}");
        for tick in common_ticks {
            assert_eq!(actual[tick], expected[tick], "tick {tick}");
        }
    });
}

#[test]
fn run_directories_can_be_reported() {
    for name in ["killed", "interrupted", "board", "thinned", "seasons", "banked"] {
        let sandbox = Sandbox::new();
        sandbox.copy_fixture(&format!("runs/{name}/stored"), "");
        let report = sandbox.run_for_json(&format!("report {name} --json"));
        let stats = read_rows(&sandbox.get_path(&format!("{name}/stats.csv")));
        let last_season = report["seasons"].as_array().unwrap().last().unwrap();
        assert_eq!(last_season["number"].to_string(), stats.last().unwrap()["season"], "{name}");
    }
}

#[test]
fn run_directories_have_a_lineage_and_the_lines_of_the_living() {
    for name in ["killed", "interrupted", "thinned", "seasons"] {
        let sandbox = Sandbox::new();
        sandbox.copy_fixture(&format!("runs/{name}/stored"), "");
        sandbox.run_command(&format!("phylogeny {name} --include living --out living.csv"));
        sandbox.run_command(&format!("phylogeny {name} --include living --out replayed.csv --replay"));
        let [living, replayed] = ["living.csv", "replayed.csv"].map(|file| {
            let rows = read_rows(&sandbox.get_path(file)).into_iter().filter(|row| row["population"] != "0");
            rows.map(|row| ["id", "info", "population"].map(|key| row[key].clone())).collect::<Vec<_>>()
        });
        assert!(!living.is_empty() && living == replayed, "{name}");
        let lineage = sandbox.run_for_json(&format!("lineage {name} --no-fitness --json"));
        assert!(living.iter().any(|[_, species, _]| lineage["species"] == *species), "{name}");
    }
}
