//! Bad input: exit status 2, a message that names the place, and nothing changed.

use super::sandbox;
use crate::support::{Ended, Sandbox, assert_contains};

#[test]
fn a_typo_is_shown_on_its_line_with_the_fix() {
    let sandbox = Sandbox::new();
    sandbox.write("world.toml", "world = 'animals'\n\n[rules]\nmutaton_rate = 0.1\n");
    assert_contains(&sandbox.refused("run world.toml"), &["world.toml:4:1", "did you mean `mutation_rate`?"]);
    sandbox.write("pets/world.toml", "world = 'animals'\n[[animals]]\nfile = 'pet.gene'");
    sandbox.write("pets/pet.gene", "nop 1\n  slep 5\n");
    assert_contains(&sandbox.refused("run pets/world.toml"), &["pets/pet.gene:2:3", "did you mean `sleep`?"]);
    assert_contains(&sandbox.refused("run --set widht=5"), &["--set", "did you mean `width`?"]);
    assert_contains(&sandbox.refused("run medow"), &["did you mean `meadow`?"]);
    assert!(!sandbox.path(Sandbox::BANK).exists());
}

#[test]
fn an_impossible_world_is_refused_before_it_is_allocated() {
    let sandbox = sandbox();
    for (arguments, cause) in [
        ("--set width=100000 --set height=100000", "must be from"),
        ("--set width=16000 --set height=16000", "at most"),
        ("cells --set width=4000000000", "width"),
        ("animals.toml --set width=8000 --set height=8000 --set animals.0.count=64000001", "more animals"),
        ("cells --set width=16000 --set height=16000 --set start.count=300000000", "more cells"),
        ("cells --set width=16000 --set height=16000 --set start.density=2", "density"),
        (
            "cells --set width=16000 --set height=16000 --set start.food=patches --set start.density=2",
            "density",
        ),
    ] {
        // The limit is on memory, in kilobytes.
        let script = format!("ulimit -d 100000 && exec \"$0\" run {arguments} --threads 1 --out out");
        let ended = Ended::of(sandbox.program("sh").args(["-c", &script, env!("CARGO_BIN_EXE_refugium")]));
        assert_eq!(ended.status, Some(2), "{arguments}: {}", ended.stderr);
        assert_contains(&ended.stderr, &[cause]);
        assert!(!sandbox.path("out").exists(), "{arguments}");
    }
}

#[test]
fn a_file_that_is_no_genebank_is_untouched_and_claims_no_directory() {
    let sandbox = sandbox();
    let notes = "not a genebank\n".repeat(100);
    sandbox.write("notes.txt", &notes);
    for source in ["animals", "animals.toml"] {
        let line = format!("run {source} --ticks 5 --out {source}-out");
        assert_contains(
            &sandbox.refused(&format!("{line} --bank notes.txt")),
            &["notes.txt", "not a genebank"],
        );
        sandbox.ok(&line);
    }
    assert_eq!(sandbox.read("notes.txt"), notes);
}

#[test]
fn flags_that_cannot_work_are_refused_before_the_run() {
    let sandbox = sandbox();
    sandbox.ok("run cells.toml --ticks 5 --out done");
    for (arguments, cause) in [
        ("cells.toml --ticks soon", "soon"),
        ("cells.toml --seasons 0", "at least 1 season"),
        ("cells.toml --threads 0", "--threads"),
        ("cells.toml --set width", "KEY=VALUE"),
        ("cells.toml --every 5", "--out"),
        ("cells.toml --out out --budget 0.1", "from 0.5 up"),
        ("missing.toml", "cannot read missing.toml"),
        ("ram.gene", "a genome, not a scenario"),
        ("cells.toml --ticks forever --save no/such.snapshot", "cannot write no/such.snapshot"),
        ("cells.toml --ticks forever --save ram.gene", "not a snapshot"),
        ("cells.toml --ticks forever --state cells.toml", "is an input of this command"),
        ("cells.toml --ticks forever --out out --state out/stats.csv", "reserved for the records"),
        ("done --ticks 9 --state done/stats.csv", "reserved for the records"),
        ("cells.toml --ticks forever --out ram.gene", "ram.gene"),
        ("cells.toml --seed 2 --out done", "--overwrite"),
    ] {
        assert_contains(&sandbox.refused(&format!("run {arguments}")), &[cause]);
    }
}
