//! What a run prints, and whether the commands in it do what they say.

use super::sandbox;
use crate::support::{Ended, Sandbox, assert_contains};

/// The command on the line after `title`, without `refugium`.
fn command_after<'a>(text: &'a str, title: &str) -> &'a str {
    let line = text.lines().skip_while(|line| !line.starts_with(title)).nth(1);
    line.and_then(|line| line.trim().strip_prefix("refugium ")).unwrap_or_else(|| panic!("{title}?\n{text}"))
}

#[test]
fn the_summary_says_who_leads_what_was_banked_and_how_they_died() {
    let sandbox = sandbox();
    let ended = sandbox.expect(0, "run animals.toml --ticks 20000");
    let json = sandbox.json("run animals.toml --ticks 20000 --json");
    let (leader, checksum) =
        (json["leaders"][0]["name"].as_str().unwrap(), json["checksum"].as_str().unwrap());
    assert_contains(&ended.stdout, &["20,000 ticks", leader, "new species saved", "lost a battle", checksum]);
    assert_eq!(ended.stderr, "");
}

#[test]
fn json_has_the_keys_that_scripts_rely_on() {
    let sandbox = sandbox();
    for world in ["animals", "meadow", "cells"] {
        let json = sandbox.json(&format!("run {world}.toml --ticks 50 --json"));
        let mut numbers = vec!["/tick", "/population", "/births", "/turns", "/seconds"];
        numbers.extend(["/deaths/battle", "/deaths/exhaustion", "/deaths/fault", "/deaths/mortality"]);
        numbers.extend(["/deaths/starvation", "/deaths/eaten"]);
        numbers.extend(["/species", "/generation", "/instructions"].iter().filter(|_| world != "cells"));
        for key in numbers {
            assert!(json.pointer(key).is_some_and(|value| value.is_number()), "{key} in {json}");
        }
        assert_eq!((json["stopped_because"].as_str(), json["checksum"].is_string()), (Some("ticks"), true));
    }
}

#[test]
fn the_printed_command_reproduces_a_run_whatever_the_genebank_becomes() {
    let sandbox = sandbox();
    sandbox.write("my world.toml", "world = 'meadow'");
    sandbox.ok("run animals.toml --ticks 500 --save early.snapshot");
    for arguments in [
        "--set width=20",
        "--set width=20 --bank none",
        "--set width=20 --draw founders",
        "--set width=20 --seasons 2 --out 'an out'",
        "animals.toml --seasons 3 --bank none",
        "cells --set rules.grow_every=8 --set width=30 --seasons 2",
        "'my world.toml' --set height=10 --bank none",
        "early.snapshot --set rules.income=2",
        "early.snapshot --set rules.income=2 --seasons 2 --bank none",
    ] {
        let first = sandbox.json(&format!("run {arguments} --ticks 1500 --json"));
        sandbox.ok("run --set width=20 --ticks 1500");
        let command = first["reproduce"].as_str().unwrap().strip_prefix("refugium ").unwrap();
        assert_eq!(sandbox.json(&format!("{command} --json"))["checksum"], first["checksum"], "{command}");
    }
}

#[test]
fn a_printed_command_survives_later_runs_and_edits_to_its_source() {
    let sandbox = sandbox();
    let seasons = "--set width=12 --set height=12 --ticks 20 --seed 1 --draw founders --bank founders.db";
    sandbox.ok("run animals.toml --ticks 100 --bank none --save world.snapshot");
    let snapshot = "world.snapshot --bank none --save world.snapshot";
    let summaries = [
        format!("{seasons} --seasons 3"),
        format!("{snapshot} --ticks 400"),
        "animals.toml --ticks 400 --bank none".into(),
        "cells.toml --ticks 40".into(),
        "--set animals=[{file=\\\"ram.gene\\\"}] --ticks 400 --bank none".into(),
        "meadow.toml --ticks 400 --out out".into(),
    ]
    .map(|arguments| sandbox.json(&format!("run {arguments} --json")));
    sandbox.ok(&format!("run {seasons} --seasons 110"));
    sandbox.ok(&format!("run {snapshot} --ticks 900"));
    sandbox.ok("run out --ticks 900");
    for name in ["animals.toml", "cells.toml", "meadow.toml", "ram.gene"] {
        sandbox.write(name, "edited");
    }
    for summary in summaries {
        let command = summary["reproduce"].as_str().unwrap().strip_prefix("refugium ").unwrap();
        assert_eq!(sandbox.json(&format!("{command} --json"))["checksum"], summary["checksum"], "{command}");
    }
}

#[test]
fn the_printed_command_continues_a_run() {
    for keeping in ["--out meadow", "--save 'a b.snapshot'", "--out out --bank other.db"] {
        let sandbox = sandbox();
        let summary = sandbox.ok(&format!("run animals.toml --ticks 700 {keeping}"));
        let command = command_after(&summary, "To continue").replace("forever", "1500");
        let expected = sandbox.json("run animals.toml --ticks 1500 --json");
        assert_eq!(sandbox.json(&format!("{command} --json"))["checksum"], expected["checksum"], "{command}");
    }
}

#[test]
fn a_snapshot_at_its_last_tick_says_how_to_go_on() {
    let sandbox = sandbox();
    sandbox.ok("run cells.toml --ticks 20 --save end.snapshot");
    assert_contains(&sandbox.expect(0, "run end.snapshot").stderr, &["last tick", "--ticks"]);
    assert_eq!(sandbox.expect(0, "run end.snapshot --ticks 30").stderr, "");
}

#[test]
fn a_repeated_run_scores_nothing() {
    let sandbox = sandbox();
    let first = sandbox.json("run animals.toml --ticks 20000 --json");
    assert!(first["bank"]["successes"].as_u64() > Some(0));
    let bank = sandbox.ok("bank export -");
    assert_contains(&sandbox.ok("run animals.toml --ticks 20000 --out out"), &["scores only once"]);
    sandbox.ok("run out/scenario.toml");
    assert_eq!(sandbox.ok("bank export -"), bank);
}

#[test]
fn each_season_says_how_it_ended_and_why() {
    let sandbox = Sandbox::new();
    let world = "world = 'animals'\nwidth = 9\nheight = 9\nseed = 1\nstall_after = 500\n[[animals]]";
    for (code, fate) in
        [("nop", ["Season 1 died out", "faults"]), ("sleep 9999", ["Season 1 stalled", "breed"])]
    {
        sandbox.write("world.toml", format!("{world}\ncode = '{code}'"));
        let ended = sandbox.expect(0, "run world.toml --seasons 2 --ticks 900 --out out --overwrite");
        assert_contains(&ended.stderr, &fate);
        assert_contains(&ended.stdout, &["season 2"]);
        assert_contains(&sandbox.read("out/seasons/000002.toml"), &["drawn = true"]);
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let sandbox = sandbox();
    for line in
        ["run animals.toml --ticks 400", "run cells --ticks 1 --state -", "run cells --ticks 1 --json"]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ended = Ended::of(sandbox.command(line).stdout(writer));
        assert_eq!((ended.status, ended.stderr.as_str()), (Some(0), ""), "{line}");
    }
}
