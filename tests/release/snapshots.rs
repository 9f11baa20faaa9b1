use serde_json::{Value, json};

use crate::support::{Sandbox, assert_superset, read_json_fixture};

const SNAPSHOTS: [&str; 7] = ["animals", "meadow", "cells", "threads", "placed", "stalled", "third-season"];

fn open_snapshot(name: &str) -> (Sandbox, Value) {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture(&format!("snapshots/{name}.snapshot"), &format!("{name}.snapshot"));
    (sandbox, read_json_fixture(&format!("snapshots/{name}.json")))
}

#[track_caller]
fn assert_same_result(name: &str, sandbox: &Sandbox, continuation: &Value) {
    let (summary, _) = sandbox.assert_continuation(continuation, 0);
    let expected = &continuation["summary"];
    assert_superset(&summary["leaders"], &expected["leaders"], name);
    for key in ["fate", "tick", "reason"] {
        assert_eq!(summary["diagnosis"][key], expected["diagnosis"][key], "{name}: {key}");
    }
    if name == "placed" {
        // The release also saved the sleepers, of which 7 were placed before the snapshot and 5 after it.
        assert_eq!(expected["episodes"]["saved"], 2);
        assert_superset(&summary["episodes"], &json!({ "saved": 1, "succeeded": 1, "extinct": 0 }), name);
    } else {
        assert_superset(&summary["episodes"], &expected["episodes"], name);
    }
}

#[test]
fn snapshots_continue_to_the_release_checksum() {
    for name in SNAPSHOTS {
        let (sandbox, continuation) = open_snapshot(name);
        assert_same_result(name, &sandbox, &continuation);
    }
}

#[test]
fn snapshots_lose_nothing_when_saved_in_the_current_format() {
    for name in SNAPSHOTS {
        let (sandbox, continuation) = open_snapshot(name);
        // Each is at its scenario's last tick, so this only rewrites it.
        sandbox.run_command(&format!("run {name}.snapshot --bank none --save {name}.snapshot"));
        assert_same_result(name, &sandbox, &continuation);
    }
}

#[test]
fn unsent_reports_reach_the_genebank() {
    for is_rewritten in [false, true] {
        let (sandbox, continuation) = open_snapshot("unsent");
        if is_rewritten {
            sandbox.run_command("run unsent.snapshot --bank none --save unsent.snapshot");
        }
        sandbox.assert_continuation(&continuation, 0);
        sandbox.assert_bank_contents("unsent.db", "snapshots/unsent.jsonl");
    }
}
