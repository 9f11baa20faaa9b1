//! When a stall ends a run, and what is then offered.

use serde_json::Value;

use crate::support::{Sandbox, assert_contains};

const ADVICE: &str = "seasons in a row stalled early";

/// A small world whose bank soon holds the hoarders that froze it.
fn seasons(arguments: &str) -> (Value, String) {
    let sandbox = Sandbox::new();
    sandbox.write("moss.gene", include_str!("../../benchmarks/workloads/moss.gene"));
    sandbox.write(
        "small.toml",
        "world = 'animals'\nwidth = 30\nheight = 30\nseed = 2\nticks = 60000\nstall_after = 10000\n\
         animals = [{ file = 'moss.gene', count = 15 }]\nrules = { mutation_rate = 0.004, save_at = 2 }",
    );
    let ended = sandbox.expect(0, &format!("run small.toml --json {arguments}"));
    (serde_json::from_str(&ended.stdout).unwrap(), ended.stderr)
}

#[test]
fn a_row_of_early_stalls_earns_advice_once() {
    let (summary, messages) = seasons("--seasons 5");
    assert_eq!(messages.matches(ADVICE).count(), 1, "{messages}");
    assert_contains(&messages, &["refugium run logic --draw-from"]);
    assert_contains(summary["advice"].as_str().unwrap(), &[ADVICE, "--draw founders", "mortality", "meadow"]);
}

#[test]
fn two_early_stalls_or_a_world_that_advances_earn_none() {
    for arguments in ["--seasons 2", "--seasons 3 --set rules.mortality=1e-3"] {
        let (summary, messages) = seasons(arguments);
        assert!(summary["advice"].is_null() && !messages.contains(ADVICE), "{messages}");
    }
}

#[test]
fn a_stall_ends_a_run_only_if_its_last_tick_is_a_default() {
    let sandbox = Sandbox::new();
    let settings = "--set width=8 --set height=8 --set stall_after=10000 --seed 1 --bank none --json";
    sandbox.write("default.toml", "world = 'meadow'");
    sandbox.write("chosen.toml", "world = 'meadow'\nticks = 90000");
    // Nobody starves or breeds.
    let sleepers = "--set rules.max_missed_meals=1000000 --set 'animals=[{code=\"sleep 9999999\"}]'";
    let get_ending = |command: &str| {
        let summary = sandbox.json(command);
        (summary["stopped_because"].as_str().unwrap().to_owned(), summary["tick"].as_u64().unwrap())
    };
    for (source, reason, tick) in [
        ("default.toml", "stalled", 10_000),
        ("logic", "stalled", 10_000),
        ("default.toml --out out", "stalled", 10_000),
        ("chosen.toml", "ticks", 90_000),
        ("logic --ticks 70000", "ticks", 70_000),
        ("logic --set Ticks=70000", "ticks", 70_000),
    ] {
        assert_eq!(
            get_ending(&format!("run {source} {settings} {sleepers}")),
            (reason.into(), tick),
            "{source}"
        );
    }
    assert_eq!(get_ending("run out --bank none --json"), ("stalled".into(), 10_000));
    assert_eq!(get_ending("run out --ticks 30000 --bank none --json"), ("ticks".into(), 30_000));
}

#[test]
fn the_command_that_a_stall_offers_draws_from_its_habitat() {
    let sandbox = Sandbox::new();
    let line =
        "run animals --seed 1 --set width=8 --set height=8 --set stall_after=10000 --set rules.max_memory=45";
    assert!(!sandbox.ok(&format!("{line} --bank none")).contains("--draw-from"));
    let summary = sandbox.ok(&format!("{line} --bank 'my bank.db'"));
    let command = summary.lines().find(|line| line.contains("--draw-from")).expect(&summary);
    let command =
        format!("{} --ticks 50 --out next --json", command.trim().strip_prefix("refugium ").unwrap());
    let next = sandbox.json(&command);
    assert_contains(next["habitat"].as_str().unwrap(), &["instruction_set=logic"]);
    let banked = sandbox.ok("bank list --bank 'my bank.db' --habitat 'animals max_memory=45' --limit 1000");
    assert_contains(&banked, &[next["leaders"][0]["family"].as_str().unwrap()]);
    // Repeating the command resumes its run.
    assert_eq!(sandbox.json(&command)["checksum"], next["checksum"]);
}
