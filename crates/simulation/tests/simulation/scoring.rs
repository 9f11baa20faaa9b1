//! The genebank's rules, from a scenario to its reports.

use std::collections::BTreeSet;

use refugium_genebank_model::report::{Batch, Outcome};
use refugium_simulation::run::Run;

use crate::support::*;

/// What a genebank counts once: the run, the species, the episode's first tick, and the outcome.
type Score = (String, String, u64, u8);

fn collect_scores(batches: &[Batch]) -> BTreeSet<Score> {
    let mut scores = BTreeSet::new();
    for batch in batches {
        for report in &batch.reports {
            scores.insert((
                batch.run.clone(),
                report.genome.id().to_string(),
                report.first_tick,
                report.outcome as u8,
            ));
        }
    }
    scores
}

fn score_run(text: &str, tick: u64) -> BTreeSet<Score> {
    collect_scores(&start_run(text).advance_to(tick).batches)
}

/// The outcomes of one moss that never mutates, on this many squares.
fn list_moss_outcomes(square_count: u32, events: &str) -> Vec<Outcome> {
    let mut run = start_run(&format!(
        "world = 'animals'\nwidth = {square_count}\nheight = 1\nseed = 1\nrules.mutation_rate = 0
        animals = [{{ file = 'moss.gene', facing = 'east' }}]\nevents = [{events}]"
    ));
    let batches = run.advance_to(200_000).batches;
    batches.iter().flat_map(|batch| &batch.reports).map(|report| report.outcome).collect()
}

#[test]
fn ten_are_saved_and_seventy_five_succeed() {
    assert_eq!(list_moss_outcomes(9, ""), []);
    assert_eq!(list_moss_outcomes(10, ""), [Outcome::Saved]);
    assert_eq!(list_moss_outcomes(74, ""), [Outcome::Saved]);
    assert_eq!(list_moss_outcomes(75, ""), [Outcome::Saved, Outcome::Succeeded]);
}

#[test]
fn removal_is_not_an_extinction() {
    assert_eq!(list_moss_outcomes(10, "{ tick = 100000, kill = 1 }"), [Outcome::Saved]);
}

#[test]
fn a_lone_animal_costs_its_species_nothing_unless_it_was_drawn() {
    let lone = "world = 'animals'\nseed = 1\n[[animals]]\ncode = 'sleep 50'\n";
    assert_eq!(score_run(lone, 100).len(), 0);
    let scores = score_run(&format!("{lone}drawn = true"), 100);
    assert_eq!(scores.iter().map(|score| score.3).collect::<Vec<_>>(), [Outcome::Extinct as u8]);
}

#[test]
fn changing_a_rule_ends_scoring() {
    let set_income = |income| format!("{ANIMALS}[[events]]\ntick = 9\nset = {{ income = {income} }}");
    assert_eq!(score_run(&set_income(2), 20_000).len(), 0);
    assert_eq!(score_run(&set_income(1), 20_000), score_run(ANIMALS, 20_000));
}

#[test]
fn episodes_that_begin_after_histories_part_score_separately() {
    const FORK_TICK: u64 = 20_000;
    let with_event = |action: &str| format!("{ANIMALS}[[events]]\ntick = {FORK_TICK}\n{action}\n");
    let actions = ["kill = 0.01", "kill = 0.02", "add = { file = 'moss.gene' }"];
    let undisturbed = score_run(ANIMALS, 60_000);
    let identity = start_run(ANIMALS).identity();
    let mut run_names = BTreeSet::new();
    for action in actions {
        let text = with_event("kill = 0.01") + &format!("[[events]]\ntick = {FORK_TICK}\n{action}");
        let scores = score_run(&text, 60_000);
        assert!(
            scores.iter().any(|score| score.2 > FORK_TICK) && scores.iter().any(|score| score.2 < FORK_TICK)
        );
        for score in scores.iter().filter(|score| score.2 != FORK_TICK) {
            assert_eq!(score.0 == identity, score.2 < FORK_TICK, "{score:?}");
            if score.2 > FORK_TICK {
                assert!(!undisturbed.contains(score));
                run_names.insert(score.0.clone());
            }
        }
    }
    assert_eq!(run_names.len(), 3);
}

#[test]
fn an_event_that_changes_nothing_does_not_part_histories() {
    let no_ops = "[[events]]\ntick = 5\nkill = 0\n[[events]]\ntick = 6\nset = { income = 1 }\n";
    let scores = score_run(ANIMALS, 40_000);
    assert!(scores.iter().any(|score| score.2 > 6));
    assert_eq!(score_run(&format!("{ANIMALS}{no_ops}"), 40_000), scores);
}

#[test]
fn a_manual_event_scores_as_its_replay_and_its_snapshot_do() {
    let mut run = start_run(ANIMALS);
    let mut batches = run.advance_to(10_000).batches;
    apply_json_event(&mut run, serde_json::json!({ "kill": 0.3 })).unwrap();
    let mut restored = Run::restore(&run.snapshot()).unwrap();
    batches.extend(restored.advance_to(50_000).batches);
    let scores = collect_scores(&batches);
    assert!(scores.iter().any(|score| score.0.contains('+')));
    assert_eq!(scores, score_run(&format!("{ANIMALS}[[events]]\ntick = 10000\nkill = 0.3"), 50_000));
}
