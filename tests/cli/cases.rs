//! The worked examples of the rules. Beside each scenario, a JSON file gives the state after some ticks.

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;

use crate::support::{Ended, Sandbox, repository};

#[test]
fn animals() {
    check_all("animals");
}

#[test]
fn cells() {
    check_all("cells");
}

#[test]
fn meadow() {
    check_all("meadow");
}

#[test]
fn logic() {
    check_all("logic");
}

#[test]
fn terrain() {
    check_all("terrain");
}

fn check_all(world: &str) {
    let sandbox = Sandbox::new();
    let files = fs::read_dir(repository("tests/cases").join(world)).unwrap().map(|it| it.unwrap().path());
    let scenarios: Vec<_> = files.filter(|path| path.extension().is_some_and(|it| it == "toml")).collect();
    assert!(!scenarios.is_empty());
    for scenario in scenarios {
        let answers = fs::read(scenario.with_extension("json")).unwrap();
        for (tick, expected) in serde_json::from_slice::<BTreeMap<u64, Value>>(&answers).unwrap() {
            let place = format!("{} at tick {tick}: state", scenario.display());
            let line = format!("run --ticks {tick} --bank none --state -");
            let ended = Ended::of(sandbox.command(&line).arg(&scenario));
            assert_eq!(ended.status, Some(0), "{place}\n{}", ended.stderr);
            assert_includes(&serde_json::from_str(&ended.stdout).unwrap(), &expected, &place);
        }
    }
}

/// A case names only the keys that it is about.
fn assert_includes(actual: &Value, expected: &Value, place: &str) {
    match (actual, expected) {
        (Value::Object(_), Value::Object(keys)) => {
            for (key, value) in keys {
                assert_includes(&actual[key], value, &format!("{place}.{key}"));
            }
        }
        (Value::Array(actual), Value::Array(expected)) => {
            assert_eq!(actual.len(), expected.len(), "the length of {place}");
            for (index, (actual, expected)) in actual.iter().zip(expected).enumerate() {
                assert_includes(actual, expected, &format!("{place}[{index}]"));
            }
        }
        _ => assert_eq!(actual, expected, "{place}"),
    }
}
