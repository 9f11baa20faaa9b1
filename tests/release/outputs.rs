//! Scripts read the JSON and CSV outputs by key, so a released key must stay. New keys may be added.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::{Sandbox, collect_keys, read_fixture};

fn get_json_keys(value: &Value) -> BTreeSet<String> {
    let mut keys = BTreeSet::new();
    collect_keys(value, "", &mut keys);
    keys
}

fn get_file_keys(path: &Path) -> BTreeSet<String> {
    let text = fs::read_to_string(path).unwrap();
    match path.extension().unwrap().to_str().unwrap() {
        "csv" => text.lines().next().unwrap().split(',').map(String::from).collect(),
        "jsonl" => get_json_keys(&text.lines().map(|line| line.parse::<Value>().unwrap()).collect()),
        _ => get_json_keys(&text.parse().unwrap()),
    }
}

/// Each line of `fixture` has a source of output and its released keys.
fn find_missing_keys(fixture: &str, get_keys: impl Fn(&str) -> BTreeSet<String>) -> Vec<String> {
    let mut missing = Vec::new();
    for line in read_fixture(fixture).lines() {
        let (source, expected): (String, BTreeSet<String>) = serde_json::from_str(line).unwrap();
        missing.extend(expected.difference(&get_keys(&source)).map(|key| format!("{source}: {key}")));
    }
    missing
}

#[test]
fn outputs_keep_their_released_keys() {
    let sandbox = Sandbox::new();
    let mut missing =
        find_missing_keys("keys/commands.jsonl", |line| get_json_keys(&sandbox.run_for_json(line)));
    missing.extend(find_missing_keys("keys/files.jsonl", |name| get_file_keys(&sandbox.get_path(name))));
    // A leaderboard lists only the families that have descendants in its own habitat.
    sandbox.run_command("run --seed 1 --ticks 20000 --bank bank.db");
    let server = sandbox.start_server("bank serve --port 0 --bank bank.db");
    missing.extend(find_missing_keys("keys/routes.jsonl", |route| get_json_keys(&server.get_json(route))));
    assert!(missing.is_empty(), "released keys are missing: {missing:#?}");
}
