//! Full disks and damaged snapshots.

use std::fs;

use super::{RunOutputs, sandbox};
use crate::support::{Ended, Sandbox, assert_contains};

/// As on a disk that is full once any file reaches this size.
fn run_with_size_limit(sandbox: &Sandbox, kilobytes: u32, line: &str) -> Ended {
    let script = format!("ulimit -f {} && exec \"$0\" {line}", kilobytes * 2);
    Ended::of(sandbox.program("sh").args(["-c", &script, env!("CARGO_BIN_EXE_refugium")]))
}

#[test]
fn after_a_full_disk_the_same_command_finishes_the_run() {
    for world in ["animals.toml --ticks 20000 --every 10", "cells.toml --ticks 5000 --every 1"] {
        let (sandbox, line) = (sandbox(), format!("run {world} --out out --snapshot-every 0.02"));
        for kilobytes in [0, 1, 8, 30, 50, 70, 100] {
            let ended = run_with_size_limit(&sandbox, kilobytes, &line);
            assert_eq!(ended.status, Some(1), "{world} in {kilobytes} kB: {}", ended.stderr);
            assert_contains(&ended.stderr, &["disk", "full"]);
        }
        sandbox.ok(&line);
        RunOutputs::read(&sandbox).assert_equals(&RunOutputs::from_uninterrupted_run(&line));
    }
}

#[test]
fn a_failed_save_leaves_the_earlier_snapshot_whole() {
    let sandbox = sandbox();
    sandbox.ok("run animals.toml --bank none --ticks 10 --save saves.snapshot");
    let (before, files) = (fs::read(sandbox.path("saves.snapshot")).unwrap(), count_files(&sandbox));
    let ended =
        run_with_size_limit(&sandbox, 2, "run saves.snapshot --bank none --ticks 9000 --save saves.snapshot");
    assert_eq!(ended.status, Some(1));
    assert_contains(&ended.stderr, &["cannot write saves.snapshot", "the disk is full"]);
    assert_eq!((fs::read(sandbox.path("saves.snapshot")).unwrap(), count_files(&sandbox)), (before, files));
}

#[test]
#[cfg(target_os = "linux")]
fn a_failed_output_costs_no_other_output() {
    for (failing_flag, other_flag) in [("--save", "--state"), ("--state", "--save")] {
        let sandbox = sandbox();
        let line = format!("run animals.toml --ticks 500 --out out --picture last.png {other_flag} other");
        let ended = sandbox.expect(1, &format!("{line} {failing_flag} /dev/full"));
        assert_contains(&ended.stderr, &["cannot write /dev/full"]);
        assert_contains(&ended.stdout, &["seed 1", "To reproduce"]);
        assert!(sandbox.path("other").exists() && sandbox.path("last.png").exists());
        RunOutputs::read(&sandbox).assert_equals(&RunOutputs::from_uninterrupted_run(&line));
    }
}

fn count_files(sandbox: &Sandbox) -> usize {
    fs::read_dir(sandbox.path("")).unwrap().count()
}

#[test]
fn a_bad_snapshot_is_refused_with_the_reason_and_its_directory_falls_back() {
    let line = |ticks| format!("run meadow.toml --out out --ticks {ticks}");
    let expected = RunOutputs::from_uninterrupted_run(&line(3000));
    for reason in ["truncated", "altered", "newer"] {
        let sandbox = sandbox();
        sandbox.ok(&line(1000));
        sandbox.ok(&line(2000));
        let newest = "out/snapshots/000002.snapshot";
        let mut bytes = fs::read(sandbox.path(newest)).unwrap();
        match reason {
            "truncated" => bytes.truncate(bytes.len() / 2),
            "altered" => bytes[200] ^= 4,
            _ => bytes[8] += 1,
        }
        sandbox.write(newest, bytes);
        assert_contains(&sandbox.refused(&format!("run {newest}")), &[newest, reason]);
        assert_contains(&sandbox.expect(0, "run out --out branch --ticks 1500").stderr, &[newest, reason]);
        assert_contains(&sandbox.expect(0, &line(3000)).stderr, &[newest, reason, "at tick 1,000"]);
        RunOutputs::read(&sandbox).assert_equals(&expected);
    }
}
