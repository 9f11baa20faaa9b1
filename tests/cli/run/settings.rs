//! A setting either takes effect, or the user is told that it cannot.

use super::sandbox;
use crate::support::assert_contains;

#[test]
fn a_snapshot_keeps_its_seed_and_size_but_its_rules_can_change() {
    let sandbox = sandbox();
    sandbox.ok("run animals.toml --ticks 1000 --save world.snapshot");
    assert_contains(&sandbox.refused("run world.snapshot --ticks 2000 --set width=5"), &["cannot change"]);
    assert_contains(&sandbox.refused("run world.snapshot --ticks 2000 --seed 2"), &["keeps its seed"]);
    assert_contains(&sandbox.refused("run world.snapshot --ticks 999"), &["at tick 1,000 already"]);
    let events = "events=[{tick=333, kill=0.2}, {tick=1000, set={income=2}}]";
    let expected = sandbox.json(&format!("run animals.toml --ticks 2000 --set '{events}' --json"));
    let actual = sandbox.json("run world.snapshot --ticks 2000 --set rules.income=2 --json");
    assert_eq!(actual["checksum"], expected["checksum"]);
}

#[test]
fn a_rule_set_on_a_branch_holds_in_later_seasons_from_their_first_tick() {
    let sandbox = sandbox();
    sandbox.write("calm.toml", "world = 'animals'\nwidth = 30\nheight = 20\nseed = 1\nticks = 3000");
    sandbox.ok("run calm.toml --seasons 2 --out night");
    let summary = sandbox.json("run night --out harsher --set rules.mortality=1e-4 --seasons 4 --json");
    assert_eq!((&summary["season"], &summary["scoring"]), (&4.into(), &true.into()));
    let habitat = summary["habitat"].as_str().unwrap();
    assert_contains(habitat, &["mortality"]);
    assert_contains(&sandbox.ok("bank export -"), &[habitat]);
    for season in ["3", "4"] {
        let scenario = sandbox.read(&format!("harsher/seasons/00000{season}.toml"));
        assert!(scenario.contains("mortality = 0.0001") && !scenario.contains("[[events]]"), "{scenario}");
    }
    let seed = &summary["seed"];
    let direct = format!("run calm.toml --seed {seed} --set rules.mortality=1e-4 --draw founders --json");
    let branch = "run night --out other --set rules.mortality=1e-4 --seasons 4 --draw founders --json";
    assert_eq!(sandbox.json(branch)["checksum"], sandbox.json(&direct)["checksum"]);
}

#[test]
fn a_setting_without_effect_gets_a_notice() {
    let sandbox = sandbox();
    sandbox.ok("run animals.toml --ticks 100 --save early.snapshot --out out");
    sandbox.ok("run cells.toml --ticks 5 --seasons 3 --save third.snapshot");
    for (arguments, expected) in [
        ("animals.toml --ticks 300", "tick 333 (kill 20%) will not happen"),
        ("early.snapshot --ticks 300", "will not happen"),
        ("out --ticks 300", "will not happen"),
        ("early.snapshot --ticks 400 --draw founders", "--draw has no effect"),
        ("animals.toml --ticks 400 --draw founders", "--draw has no effect"),
        ("cells.toml --ticks 5 --seasons 2 --draw founders", "--draw has no effect"),
        ("--ticks 5 --draw bank --bank none", "--draw bank has no effect"),
        ("third.snapshot --seasons 2", "season 3"),
    ] {
        assert_contains(&sandbox.expect(0, &format!("run {arguments}")).stderr, &["note: ", expected]);
    }
    for arguments in ["--ticks 5 --draw founders", "animals.toml --ticks 333"] {
        assert_eq!(sandbox.expect(0, &format!("run {arguments}")).stderr, "");
    }
    for (flags, expected) in [
        ("--draw founders", "--draw"),
        ("--out out --every 5", "--every"),
        ("--out out --budget 9", "--budget"),
    ] {
        assert_contains(&sandbox.refused(&format!("run out {flags}")), &[&format!("another {expected}")]);
    }
}
