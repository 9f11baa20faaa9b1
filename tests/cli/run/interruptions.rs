//! Signals, and two processes that want one directory.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Instant;

use serde_json::Value;

use super::{RunOutputs, is_under_way, sandbox};
use crate::support::{assert_contains, wait_until};

const KILLS: u32 = 50;

#[test]
fn fifty_kills_change_nothing_in_the_animal_world() {
    kill_at_random("animals.toml --ticks 40000 --every 40 --seasons 3");
}

#[test]
fn fifty_kills_change_nothing_in_the_meadow() {
    kill_at_random("meadow.toml --ticks 8000 --every 10 --seasons 3");
}

#[test]
fn fifty_kills_change_nothing_in_the_cell_world() {
    kill_at_random("cells.toml --ticks 1500 --every 2 --seasons 3");
}

#[test]
fn fifty_kills_change_nothing_in_seasons_that_run_side_by_side() {
    kill_at_random("meadow.toml --ticks 3000 --every 10 --worlds 2 --seasons 8");
}

/// With so small a budget and so many snapshots, kills also fall into deleting, saving and resuming.
fn kill_at_random(world: &str) {
    let line = format!("run {world} --out out --budget 0.5");
    let start_time = Instant::now();
    let expected = RunOutputs::from_uninterrupted_run(&line);
    let mean_kill_delay = start_time.elapsed() / 12;
    let (mut kills, mut resumptions) = (0, 0);
    while kills < KILLS || resumptions == 0 {
        let sandbox = sandbox();
        for attempt in 0.. {
            let threads = 1 + attempt % 3;
            let mut process = sandbox.spawn(&format!("{line} --snapshot-every 0.01 --threads {threads}"));
            // The delays grow, so that the run gets to its end however busy the machine becomes.
            std::thread::sleep(
                mean_kill_delay.mul_f64(hash_to_fraction(kills) * (1.0 + f64::from(attempt) / 10.0)),
            );
            let ended = if process.exited().is_some() { process.wait() } else { process.stop_with("KILL") };
            resumptions += u32::from(ended.stderr.contains("resuming"));
            assert!(!ended.stderr.contains("falling back"), "{}", ended.stderr);
            match ended.status {
                None => kills += 1,
                Some(0) => break,
                Some(_) => panic!("{}", ended.stderr),
            }
        }
        RunOutputs::read(&sandbox).assert_equals(&expected);
    }
}

/// From 0 to 1, and the same on every run of the test.
fn hash_to_fraction(number: u32) -> f64 {
    let mut hasher = DefaultHasher::new();
    number.hash(&mut hasher);
    hasher.finish() as f64 / u64::MAX as f64
}

#[test]
fn ctrl_c_and_sigterm_stop_cleanly_and_the_run_goes_on_as_if_unbroken() {
    for (world, signal, status) in [("animals", "INT", 130), ("meadow", "TERM", 143), ("cells", "INT", 130)] {
        let sandbox = sandbox();
        let line = format!("run {world}.toml --out out --every 100 --json");
        let process = sandbox.spawn(&format!("{line} --ticks forever --save world.snapshot"));
        wait_until("the run is under way", || is_under_way(&sandbox));
        let ended = process.stop_with(signal);
        let summary: Value = serde_json::from_str(&ended.stdout).unwrap();
        assert_eq!((ended.status, summary["stopped_because"].as_str()), (Some(status), Some("interrupted")));

        let end = format!("--ticks {}", summary["tick"].as_u64().unwrap() + 250);
        let resumed = sandbox.json(&format!("{line} {end}"));
        RunOutputs::read(&sandbox)
            .assert_equals(&RunOutputs::from_uninterrupted_run(&format!("{line} {end}")));
        assert_eq!(
            sandbox.json(&format!("run world.snapshot --json {end}"))["checksum"],
            resumed["checksum"]
        );
    }
}

#[test]
fn a_directory_has_one_process_at_a_time_and_its_lock_dies_with_it() {
    let sandbox = sandbox();
    let process = sandbox.spawn("run cells.toml --out out --ticks forever");
    wait_until("the run is under way", || is_under_way(&sandbox));
    for line in
        ["run cells.toml --out out --ticks forever", "run out", "run meadow.toml --out out --overwrite"]
    {
        assert_contains(&sandbox.refused(line), &["another process is running in out"]);
    }
    process.stop_with("KILL");
    sandbox.ok("run meadow.toml --out out --overwrite --ticks 10");
}

#[test]
fn a_second_ctrl_c_ends_a_run_that_cannot_stop() {
    let sandbox = sandbox();
    // Opening a named pipe for writing blocks until someone reads it.
    assert!(sandbox.program("mkfifo").arg("blocked").status().unwrap().success());
    let mut process = sandbox.spawn("run cells.toml --out out --ticks forever --save blocked");
    wait_until("the run is under way", || is_under_way(&sandbox));
    process.send_signal("INT");
    wait_until("the last snapshot is written", || sandbox.path("out/snapshots/000001.snapshot").exists());
    wait_until("a further Ctrl-C ends it", || {
        process.send_signal("INT");
        process.exited().is_some()
    });
    assert_eq!(process.wait().status, Some(130));
}

#[test]
fn a_run_stops_after_a_long_idle_period_ends_in_a_crowded_world() {
    let sandbox = sandbox();
    sandbox.write(
        "invasion.toml",
        "world = 'animals'\nwidth = 200\nheight = 200\nticks = 'forever'\nanimals = [{ species = 'ram' }]\n\
         events = [{ tick = 1000, kill = 1 }, { tick = 10_000_000, add = { species = 'hunter', count = 5000 } }]",
    );
    let process = sandbox.spawn("run invasion.toml --bank none --out out --every 10000000 --json");
    wait_until("the invaders have arrived", || is_under_way(&sandbox));
    let summary: Value = serde_json::from_str(&process.stop_with("TERM").stdout).unwrap();
    // A batch that was sized for the empty world would cover millions of ticks.
    assert!((10_000_000..10_200_000).contains(&summary["tick"].as_u64().unwrap()), "{summary}");
    assert!(sandbox.path("out/snapshots/000001.snapshot").exists());
}
