use refugium_scenario::resources::{BuiltInResources, Draw};
use refugium_simulation::run::Run;
use refugium_simulation::season::{SeasonCounter, SeasonPolicy, StopReason};
use serde_json::json;

use crate::driver::drive_to_end;
use crate::support::*;

const SLEEPERS: &str =
    "world = 'animals'\nwidth = 12\nheight = 12\nseed = 1\nticks = 200000\nstall_after = 20000
animals = [{ code = 'sleep 999999', count = 5 }]\n";

#[test]
fn a_stall_ends_only_a_season_and_not_while_events_are_due() {
    let find_end = |text: &str, policy| {
        let mut run = start_run(text);
        (drive_to_end(&mut run, policy, &mut []), run.tick())
    };
    assert_eq!(find_end(SLEEPERS, SeasonPolicy::SINGLE_RUN), (StopReason::Ticks, 200_000));
    assert_eq!(find_end(SLEEPERS, SeasonPolicy::SEASONS), (StopReason::Stalled, 20_000));
    let disturbed = format!("{SLEEPERS}events = [{{ tick = 50000, kill = 0.2 }}]");
    assert_eq!(find_end(&disturbed, SeasonPolicy::SEASONS), (StopReason::Stalled, 80_000));
}

#[test]
fn the_next_season_repeats_planned_events_and_starts_with_manually_changed_rules() {
    let mut run = run_to_tick(&format!("{SLEEPERS}events = [{{ tick = 7, kill = 0.2 }}]"), 10);
    apply_json_event(&mut run, json!({ "set": { "mortality": 0.001 } })).unwrap();
    apply_json_event(&mut run, json!({ "kill": 0.5 })).unwrap();
    let run = Run::restore(&run.snapshot()).unwrap();

    let next = run.scenario().build_next_season(&BuiltInResources, Draw::Founders).unwrap();
    assert_eq!(next.rules.habitat(), "animals mortality=0.001");
    assert_eq!(next.events.iter().map(|event| event.tick).collect::<Vec<_>>(), [7]);
    assert!(next.seed != 1 && next.is_drawn() && next.animals.len() == 15);
    assert!(Run::new(next).unwrap().is_scoring());
}

#[test]
fn a_genome_longer_than_max_memory_is_never_drawn() {
    let mut scenario =
        start_run("world = 'animals'\nrules = { max_memory = 30, start_species = 3 }").scenario().clone();
    for _ in 0..30 {
        assert_eq!(scenario.animals.len(), 3);
        assert!(scenario.animals.iter().all(|group| group.genome.words().len() <= 30));
        scenario = scenario.build_next_season(&BuiltInResources, Draw::Founders).unwrap();
    }
}

#[test]
fn consecutive_early_stalls_bring_advice_once() {
    let stalled = run_to_tick(SLEEPERS, 20_000);
    let mut counter = SeasonCounter::default();
    let mut has_advice = Vec::new();
    for _ in 0..5 {
        let (end, next) = counter.end_season(&stalled, StopReason::Stalled);
        has_advice.push(end.advice.is_some());
        counter = next;
    }
    assert_eq!(has_advice, [false, false, true, false, false]);
    assert!(counter.build_advice().unwrap().starts_with("5 seasons"));
    assert_eq!(counter.end_season(&stalled, StopReason::DiedOut).1.build_advice(), None);
}
