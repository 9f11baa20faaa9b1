//! Reseeding and other overrides of a running world.

use std::collections::BTreeSet;

use refugium_scenario::Result;
use refugium_scenario::document::parse_assignment;
use refugium_simulation::run::Run;

use crate::support::*;

fn override_run(run: &mut Run, assignments: &[&str]) -> Result<()> {
    let overrides: Vec<_> = assignments.iter().map(|it| parse_assignment(it).unwrap()).collect();
    let events = run.scenario().resolve_continuation(run.tick(), &overrides, &FixtureFiles)?;
    run.replace_future_events(events)
}

fn list_events(run: &Run) -> Vec<String> {
    run.scenario().events.iter().map(|event| format!("{}: {event}", event.tick)).collect()
}

#[test]
fn each_seed_gives_its_own_history_and_identity() {
    for (text, tick) in [(ANIMALS, 10_000), (MEADOW, 10_000), (CELLS, 100)] {
        let start = run_to_tick(text, tick);
        let mut outcomes = BTreeSet::new();
        let mut identities = BTreeSet::new();
        // 1 is the scenario's own seed.
        for seed in [None, Some(1), Some(2), Some(3)] {
            let mut run = start.clone();
            if let Some(seed) = seed {
                run.reseed(seed).unwrap();
            }
            assert_eq!(run.sample(), start.sample());
            run.advance_to(3 * tick);
            outcomes.insert((run.sample().births, run.sample().turns));
            identities.insert(run.identity());
        }
        assert_eq!((outcomes.len(), identities.len()), (4, 4), "{text}");
    }
}

#[test]
fn scenario_and_snapshot_reproduce_a_run_that_was_reseeded_twice() {
    for (text, tick) in [(ANIMALS, 5000), (MEADOW, 5000), (CELLS, 100)] {
        let mut run = run_to_tick(text, tick);
        override_run(&mut run, &["reseed=7", &format!("events=[{{tick={tick}, kill=0.2}}]")]).unwrap();
        run.advance_to(2 * tick);
        run.reseed(8).unwrap();
        let restored = Run::restore(&run.snapshot()).unwrap();
        let replayed = start_run(&run.scenario().to_toml());
        run.advance_to(3 * tick);
        for mut other in [restored, replayed] {
            other.advance_to(3 * tick);
            assert_eq!(
                (other.world().checksum(), other.identity()),
                (run.world().checksum(), run.identity())
            );
        }
    }
}

#[test]
fn episodes_score_under_the_identity_that_held_when_they_began() {
    let mut run = run_to_tick(ANIMALS, 20_000);
    let first_identity = run.identity();
    run.reseed(2).unwrap();
    let mut seen_identities = BTreeSet::new();
    for batch in run.advance_to(80_000).batches {
        for report in &batch.reports {
            let expected = if report.first_tick > 20_000 { run.identity() } else { first_identity.clone() };
            assert_eq!(batch.run, expected);
        }
        seen_identities.insert(batch.run);
    }
    assert_eq!(seen_identities.len(), 2);
}

#[test]
fn overrides_edit_only_the_future_events() {
    let text = format!("{CELLS}events = [{{ tick = 10, kill = 0.1 }}, {{ tick = 90, kill = 0.2 }}]");
    let cases: [(&[&str], &[&str]); 5] = [
        (&["events.1.kill=0.5"], &["90: kill 50%"]),
        (&["events=[]"], &[]),
        (&["events=[{tick=10, kill=0.1}, {tick=7e3, food=0}]"], &["7000: lay food"]),
        (&["rules.maturity=4"], &["90: kill 20%"]),
        (
            &["events=[{tick=50, kill=0.3}]", "rules.maturity=5", "reseed=3"],
            &["50: reseed with 3", "50: set maturity=5", "50: kill 30%"],
        ),
    ];
    for (assignments, expected) in cases {
        let mut run = run_to_tick(&text, 50);
        override_run(&mut run, assignments).unwrap();
        assert_eq!(list_events(&run), [&["10: kill 10%"], expected].concat());
    }
    for (assignment, expected) in [
        ("events.0.kill=0.5", "at tick 50 already"),
        ("events=[{tick=49, kill=1}]", "an event at tick 49"),
        ("events.2.kill=0.5", "not an item"),
        ("events=[{tick=60, reseed=1, every=5}]", "cannot repeat"),
        ("events=[{tick=60, kil=1}]", "did you mean `kill`"),
        ("reseed=-1", "whole number"),
    ] {
        let error = override_run(&mut run_to_tick(&text, 50), &[assignment]).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}
