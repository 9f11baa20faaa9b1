//! `--archive-every`.

use std::collections::BTreeMap;

use refugium_runner::files::read_snapshot;

use super::{RunOutputs, sandbox};
use crate::support::{Sandbox, assert_contains, wait_until};

/// The tick and the checksum of each file in `out/archive`, by name.
fn read_archive(sandbox: &Sandbox) -> BTreeMap<String, (u64, String)> {
    let mut snapshots = BTreeMap::new();
    for entry in sandbox.path("out/archive").read_dir().unwrap().map(Result::unwrap) {
        let run = read_snapshot(&entry.path()).unwrap().run;
        snapshots.insert(entry.file_name().into_string().unwrap(), (run.tick(), run.world().checksum()));
    }
    snapshots
}

#[test]
fn archive_holds_the_world_at_each_multiple_and_changes_no_record() {
    let sandbox = sandbox();
    sandbox.ok("run animals.toml --ticks 2500 --out out --archive-every 1e3");
    sandbox.ok("run out --ticks 4000");
    RunOutputs::read(&sandbox)
        .assert_equals(&RunOutputs::from_uninterrupted_run("run animals.toml --ticks 4000 --out out"));
    let archive = read_archive(&sandbox);
    assert_eq!(archive.len(), 5);
    for tick in (0..=4000).step_by(1000) {
        let expected = sandbox.json(&format!("run animals.toml --ticks {tick} --json"));
        let expected = (tick, expected["checksum"].as_str().unwrap().to_owned());
        assert_eq!(archive[&format!("{tick:012}.snapshot")], expected);
    }
}

#[test]
fn kills_and_a_budget_change_nothing_in_the_archive() {
    for (world, expected_count) in [
        ("cells.toml --ticks 4000 --every 1 --budget 0.5 --archive-every 100", 41),
        ("meadow.toml --ticks 3000 --worlds 2 --seasons 6 --archive-every 500", 42),
    ] {
        let line = format!("run {world} --out out --snapshot-every 0.01 --threads 2");
        let [uninterrupted, killed] = [sandbox(), sandbox()];
        uninterrupted.ok(&line);
        let count_files = || killed.path("out/archive").read_dir().map_or(0, Iterator::count);
        for min_count in [3, 12, 25] {
            let process = killed.spawn(&line);
            wait_until("the archive has grown", || count_files() >= min_count);
            process.stop_with("KILL");
        }
        killed.ok(&line);
        let expected = read_archive(&uninterrupted);
        assert_eq!((expected.len(), read_archive(&killed)), (expected_count, expected));
    }
}

#[test]
fn only_overwrite_deletes_an_archive_and_never_its_source() {
    let sandbox = sandbox();
    sandbox.ok("run cells.toml --ticks 20 --out out --archive-every 10");
    let path = "out/archive/000000000010.snapshot";
    for (line, expected) in [
        (format!("run {path} --reseed 1 --out out --overwrite"), "which this command reads"),
        (format!("run {path} --reseed 1 --save {path}"), "is reserved"),
        ("run cells.toml --out new --archive-every 0".into(), "from 1 up"),
        ("run cells.toml --out new --archive-every 1 --ticks 1e7".into(), "at most 1,000,000"),
    ] {
        assert_contains(&sandbox.refused(&line), &[expected]);
    }
    assert_eq!(read_archive(&sandbox).len(), 3);
    sandbox.write("out/archive/notes.txt", "mine");
    sandbox.ok("run cells.toml --seed 2 --ticks 20 --out out --overwrite");
    assert_eq!(sandbox.path("out/archive").read_dir().unwrap().count(), 1);
}
