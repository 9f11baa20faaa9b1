//! `--reseed` and timed events on a snapshot.

use super::sandbox;
use crate::support::assert_contains;

#[test]
fn printed_command_reproduces_a_replay_without_its_snapshot() {
    for (name, tick) in [("animals.toml", 3000), ("meadow.toml", 3000), ("cells.toml", 100)] {
        let sandbox = sandbox();
        sandbox.ok(&format!("run {name} --ticks {tick} --save start --bank none"));
        let (event_tick, last_tick) = (tick + 50, 2 * tick);
        let line = format!(
            "run start --ticks {last_tick} --set 'events=[{{tick={event_tick}, kill=0.1}}]' --bank none --json"
        );
        let [original, first, again, second] = ["", "--reseed 1", "--reseed 1 --threads 1", "--reseed 2"]
            .map(|flags| sandbox.json(&format!("{line} {flags}")));
        assert_eq!(first["reseeds"], serde_json::json!([{ "tick": tick, "seed": 1 }]));
        for key in ["run", "checksum", "turns"] {
            assert_eq!(first[key], again[key]);
            assert!(first[key] != original[key] && first[key] != second[key], "{name}: {key}");
        }
        std::fs::remove_file(sandbox.path("start")).unwrap();
        let command = first["reproduce"].as_str().unwrap().strip_prefix("refugium ").unwrap();
        let reproduced = sandbox.json(&format!("{command} --json"));
        assert_eq!((&reproduced["checksum"], &reproduced["run"]), (&first["checksum"], &first["run"]));
    }
}

#[test]
fn later_seasons_of_each_replay_have_their_own_seed() {
    let sandbox = sandbox();
    sandbox.ok("run cells.toml --ticks 10 --save start");
    let [original, first, second] = ["", "--reseed 1", "--reseed 2"].map(|flags| {
        sandbox.json(&format!("run start --ticks 20 --seasons 2 --json {flags}"))["seed"].clone()
    });
    assert!(original != first && first != second, "{original}, {first}, {second}");
}

#[test]
fn each_replay_scores_exactly_once() {
    let sandbox = sandbox();
    sandbox.ok("run animals.toml --ticks 20000 --save start");
    sandbox.ok("run start --ticks 80000");
    for seed in [1, 2] {
        let line = format!("run start --ticks 80000 --reseed {seed} --json");
        let replay = sandbox.json(&line);
        assert!(replay["bank"]["extinctions"].as_u64() > Some(0), "{}", replay["bank"]);
        let expected = sandbox.ok("bank export -");
        sandbox.ok(&line);
        let command = replay["reproduce"].as_str().unwrap().strip_prefix("refugium ").unwrap();
        sandbox.ok(command.strip_suffix("--bank none").unwrap());
        assert!(sandbox.ok("bank export -") == expected);
    }
}

#[test]
fn event_on_a_snapshot_acts_as_it_does_in_the_scenario() {
    let sandbox = sandbox();
    let events = "--set 'events=[{tick=333, kill=0.2}, {tick=1500, add={file=\"ram.gene\", count=9}}]'";
    let expected = sandbox.json(&format!("run animals.toml --ticks 3000 {events} --json"));
    sandbox.ok("run animals.toml --ticks 1000 --save world");
    for ticks in [2000, 3000] {
        sandbox.ok(&format!("run world --ticks {ticks} {events} --save world"));
    }
    assert_eq!(sandbox.json("run world --json")["checksum"], expected["checksum"]);

    sandbox.ok("run animals.toml --ticks 100 --save early");
    let stderr = sandbox.expect(0, "run early --ticks 400 --set events=[]").stderr;
    assert_contains(&stderr, &["replaces the snapshot's 1 future event", "kill 20%"]);
}

#[test]
fn only_a_snapshot_or_a_new_branch_is_reseeded() {
    let sandbox = sandbox();
    assert_contains(&sandbox.refused("run cells.toml --reseed 1"), &["only a snapshot is reseeded"]);
    sandbox.ok("run cells.toml --ticks 50 --out out");
    assert_contains(&sandbox.refused("run out --reseed 1"), &["branch off"]);
    let line = "run out --reseed 1 --ticks 90 --json --out branch";
    assert_eq!(sandbox.json(line)["checksum"], sandbox.json(line)["checksum"]);
    assert_contains(&sandbox.read("branch/events.csv"), &["reseed with 1"]);
    assert_contains(
        &sandbox.refused("run out --reseed 2 --ticks 90 --out branch"),
        &["another scenario or seed"],
    );
}
