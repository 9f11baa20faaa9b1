use std::cell::Cell;
use std::collections::HashSet;
use std::time::Duration;

use refugium_scenario::event::EventEntry;
use refugium_scenario::presets::Preset;
use refugium_scenario::resolved::Scenario;
use refugium_scenario::resources::{BuiltInResources, Draw};
use refugium_simulation::leader::rank_species;
use refugium_simulation::run::Run;

use crate::branch::Branch;
use crate::cache::build_cache_v1;
use crate::family::build_tree_rows;
use crate::history::History;
use crate::markers::{MarkerKind, MarkerRecord, Markers};

/// Each preset with a tick by which it has a history.
const WORLDS: [(&str, u64); 4] = [("animals", 6000), ("tides", 6000), ("logic", 6000), ("cells", 120)];

/// Each reading advances it by 2 ms.
fn read_clock() -> Duration {
    thread_local!(static NOW: Cell<Duration> = const { Cell::new(Duration::ZERO) });
    NOW.set(NOW.get() + Duration::from_millis(2));
    NOW.get()
}

fn start_run(preset: &str) -> Run {
    Run::from_config(&Preset::find(preset).unwrap().to_config(), &BuiltInResources, Draw::Founders, 1)
        .unwrap()
}

fn start_history(preset: &str) -> History {
    History::new(start_run(preset), &read_clock)
}

/// Returns the checksum at `tick`.
fn seek(history: &mut History, tick: u64) -> String {
    while history.run().tick() != tick {
        history.jump_towards(tick, &read_clock);
        history.advance(tick, &read_clock);
    }
    history.refresh_sample(&read_clock);
    history.run().world().checksum()
}

fn kill(history: &mut History, fraction: f64) -> refugium_scenario::Result<Option<Vec<u8>>> {
    history.apply_event(EventEntry { kill: Some(fraction), ..EventEntry::default() }, &read_clock)
}

fn replay(scenario: &Scenario, tick: u64) -> Run {
    let mut run = Run::new(scenario.clone()).unwrap();
    run.advance_to(tick);
    run
}

/// Restores `history` as a store would, with each scenario read back from its text.
fn reopen(history: &History, cache: Option<&[u8]>) -> History {
    let mut branches = Vec::new();
    for (info, scenario) in history.list_branches() {
        branches.push(Branch {
            info: info.clone(),
            scenario: Scenario::from_toml("test", &scenario.to_toml()).unwrap(),
        });
    }
    History::restore(branches, history.branch().id, history.last_branch_id(), cache, &read_clock).unwrap()
}

fn count_action_markers(history: &History) -> usize {
    history.list_latest_markers(usize::MAX).iter().filter(|marker| marker.kind == MarkerKind::Action).count()
}

#[test]
fn rewind_equals_a_replay_with_the_actions_so_far() {
    for (preset, end) in WORLDS {
        let mut history = start_history(preset);
        seek(&mut history, end / 2);
        // A keyframe from before an action of the same tick must not lose that action.
        history.recorder.take_keyframe(&read_clock);
        kill(&mut history, 0.3).unwrap();
        seek(&mut history, end);
        let scenario = history.run().scenario().clone();
        for tick in [end / 2, 0, end / 2 - 1, end - 1, end / 2 + 1, end] {
            assert_eq!(
                seek(&mut history, tick),
                replay(&scenario, tick).world().checksum(),
                "{preset} at {tick}"
            );
            assert_eq!((history.head_tick(), history.list_branches().len()), (end, 1));
        }
    }
}

#[test]
fn each_report_is_returned_once_however_often_the_run_is_rewound() {
    let mut history = start_history("animals");
    for tick in [8000, 100, 12_000, 5000, 20_000] {
        seek(&mut history, tick);
    }
    let reports: Vec<_> = history.take_reports().into_iter().flat_map(|batch| batch.reports).collect();
    let expected =
        start_run("animals").advance_to(20_000).batches.into_iter().flat_map(|batch| batch.reports);
    assert!(!reports.is_empty());
    assert_eq!(reports, expected.collect::<Vec<_>>());
}

#[test]
fn acting_in_the_past_begins_a_branch_and_retains_the_old_one() {
    for (preset, end) in WORLDS {
        let mut history = start_history(preset);
        seek(&mut history, end / 2);
        kill(&mut history, 0.2).unwrap();
        let first_checksum = seek(&mut history, end);
        let first_timeline = history.build_timeline();

        seek(&mut history, end / 4);
        assert!(kill(&mut history, 7.0).is_err());
        assert_eq!(
            (history.list_branches().len(), history.head_tick()),
            (1, end),
            "a refused action changes nothing"
        );
        let first_cache = kill(&mut history, 0.5).unwrap();
        assert_eq!((history.branch().id, history.branch().fork_tick), (2, Some(end / 4)));
        assert!(history.points().iter().all(|point| point.sample.tick <= end / 4));
        let second_checksum = seek(&mut history, end);
        let actions = history.run().scenario().events.iter().filter(|event| event.is_manual);
        assert_eq!(actions.count(), 1, "the old branch's later action is gone");
        assert_eq!(second_checksum, replay(history.run().scenario(), end).world().checksum());

        history.switch_branch(1, first_cache.as_deref(), &read_clock).unwrap();
        assert_eq!(history.run().world().checksum(), first_checksum);
        assert_eq!(history.build_timeline().charts, first_timeline.charts);
        assert_eq!(history.build_timeline().tasks, first_timeline.tasks);
        history.switch_branch(2, None, &read_clock).unwrap();
        assert_eq!((history.run().tick(), history.head_tick()), (0, end), "without a cache it starts again");
        assert_eq!(seek(&mut history, end), second_checksum);
    }
}

#[test]
fn a_cache_restores_the_timeline_and_rewinds() {
    for (preset, end) in WORLDS {
        let mut history = start_history(preset);
        seek(&mut history, end / 2);
        kill(&mut history, 0.2).unwrap();
        let checksum = seek(&mut history, end);
        seek(&mut history, 10);
        let cache = history.take_changed_cache(&read_clock).unwrap();
        assert!(history.take_changed_cache(&read_clock).is_none());

        let mut reopened = reopen(&history, Some(&cache));
        assert_eq!(reopened.run().world().checksum(), checksum, "{preset} opens at its head");
        assert_eq!(reopened.points(), history.points());
        assert_eq!(reopened.build_timeline(), history.build_timeline());
        assert_eq!(seek(&mut reopened, 10), history.run().world().checksum());
        assert_eq!(reopened.list_phylogeny(), history.list_phylogeny());
    }
}

#[test]
fn an_old_cache_is_completed_by_a_replay_that_reports_nothing() {
    let mut history = start_history("animals");
    seek(&mut history, 2000);
    let cache = history.take_changed_cache(&read_clock).unwrap();
    kill(&mut history, 0.2).unwrap();
    seek(&mut history, 4000);
    kill(&mut history, 0.2).unwrap();
    let checksum = seek(&mut history, 6000);

    let mut reopened = reopen(&history, Some(&cache));
    assert_eq!((reopened.run().tick(), reopened.head_tick()), (2000, 6000));
    assert_eq!(seek(&mut reopened, 6000), checksum);
    assert_eq!(count_action_markers(&reopened), 2);
    assert!(reopened.take_reports().is_empty());
}

#[test]
fn acting_before_the_replay_reaches_the_head_begins_a_branch() {
    let mut history = start_history("cells");
    seek(&mut history, 100);
    let mut reopened = reopen(&history, None);
    seek(&mut reopened, 40);
    kill(&mut reopened, 0.5).unwrap();
    let heads: Vec<_> = reopened.list_branches().iter().map(|(info, _)| info.head_tick).collect();
    assert_eq!(heads, [100, 40]);
}

#[test]
fn a_cache_of_another_scenario_or_format_is_ignored() {
    let mut history = start_history("cells");
    seek(&mut history, 30);
    kill(&mut history, 0.2).unwrap();
    seek(&mut history, 60);
    seek(&mut history, 20);
    let other_cache = kill(&mut history, 0.5).unwrap().unwrap();
    seek(&mut history, 60);
    let cache = history.take_changed_cache(&read_clock).unwrap();
    let newer_cache = [&[3], &cache[1..]].concat();
    for cache in [&other_cache, &newer_cache, &cache[..cache.len() / 2], &[]] {
        assert_eq!(reopen(&history, Some(cache)).run().tick(), 0);
    }
}

#[test]
fn a_cache_of_format_1_opens_at_its_head_and_regains_its_tasks_and_regions() {
    for (preset, end) in WORLDS {
        let mut history = start_history(preset);
        let checksum = seek(&mut history, end);
        history.recorder.store_head(&read_clock);
        let cache = postcard::to_vec(&(1u8, build_cache_v1(&history.recorder))).unwrap();
        let mut reopened = reopen(&history, Some(&cache));
        assert_eq!(reopened.run().world().checksum(), checksum, "{preset}");
        assert_eq!(reopened.get_backfill_fraction().is_some(), ["tides", "logic"].contains(&preset));
        while reopened.get_backfill_fraction().is_some() {
            reopened.advance_backfill(&read_clock);
        }
        assert_eq!(reopened.start_tick(), 0);
        assert_eq!(reopened.points().last(), history.points().last());
        assert_eq!(reopened.list_latest_markers(usize::MAX), history.list_latest_markers(usize::MAX));
    }
}

#[test]
fn each_task_has_its_performers_at_every_tick_and_one_marker() {
    let mut history = start_history("logic");
    for tick in [6000, 100, 8000] {
        seek(&mut history, tick);
    }
    let timeline = history.build_timeline();
    let mut run = start_run("logic");
    for (index, &tick) in timeline.ticks.iter().enumerate() {
        run.advance_to(tick);
        for task in &timeline.tasks {
            let animals = run.world().animals().unwrap().animals();
            let performers = animals.filter(|animal| animal.tasks().iter().any(|it| it.name() == task.name));
            assert_eq!(task.performers[index] as usize, performers.count(), "{} at {tick}", task.name);
        }
    }
    let firsts = run.world().animals().unwrap().task_firsts();
    let expected: Vec<_> = firsts.iter().map(|first| (first.task.name(), first.tick)).collect();
    let actual: Vec<_> = timeline.tasks.iter().map(|task| (task.name, task.first_performance.tick)).collect();
    assert!(expected.len() >= 2);
    assert_eq!(actual, expected);

    let last_tick = expected.iter().map(|&(_, tick)| tick).max().unwrap();
    seek(&mut history, last_tick - 1);
    kill(&mut history, 1.0).unwrap();
    assert_eq!(history.build_timeline().tasks.len(), expected.len() - 1, "a branch forgets a later first");
}

#[test]
fn downsampling_markers_retains_every_task() {
    let mut history = start_history("logic");
    seek(&mut history, 8000);
    let expected = history.build_timeline().tasks;
    let timeline = &mut history.recorder.timeline;
    let species_marker = timeline.markers.records.iter().find(|record| !record.is_task()).unwrap().clone();
    let actions =
        (0..9000).map(|tick| MarkerRecord { tick, kind: MarkerKind::Action, ..species_marker.clone() });
    timeline.markers.append(Markers { records: actions.collect() });
    timeline.markers.downsample(&timeline.lineage);
    assert!(timeline.markers.records.len() < 1000);
    assert_eq!(history.build_timeline().tasks, expected);
}

#[test]
fn backfill_extends_a_snapshots_timeline_to_tick_zero() {
    for (preset, end) in WORLDS {
        let mut original = start_history(preset);
        seek(&mut original, end / 4);
        kill(&mut original, 0.2).unwrap();
        seek(&mut original, end / 2);
        let mut history = History::new(Run::restore(&original.run().snapshot()).unwrap(), &read_clock);
        seek(&mut history, end);
        assert_eq!(history.start_tick(), end / 2);
        while history.get_backfill_fraction().is_some() {
            history.advance_backfill(&read_clock);
        }
        assert_eq!(history.start_tick(), 0);
        assert!(history.points().is_sorted_by(|a, b| a.sample.tick < b.sample.tick));

        seek(&mut original, end);
        assert_eq!(history.list_latest_markers(usize::MAX), original.list_latest_markers(usize::MAX));
        assert_eq!(history.list_phylogeny(), original.list_phylogeny(), "{preset}");
        assert!(!history.build_timeline().bands.is_empty());
        assert_eq!(seek(&mut history, end / 3), seek(&mut original, end / 3));
    }
}

#[test]
fn keyframes_and_samples_stay_within_their_budgets() {
    let mut history = start_history("animals");
    history.recorder.max_keyframe_bytes = 200_000;
    for tick in (1..=1500).map(|step| step * 4) {
        seek(&mut history, tick);
    }
    assert!(history.recorder.keyframes.byte_count() <= 200_000);
    assert!(history.recorder.keyframes.frames.len() >= 3);
    assert!((250..=1000).contains(&history.points().len()));
    assert_eq!(seek(&mut history, 3001), replay(history.run().scenario(), 3001).world().checksum());
}

#[test]
fn a_long_seek_leaves_no_gap_in_the_charts() {
    for (preset, end) in WORLDS {
        let mut history = start_history(preset);
        seek(&mut history, end);
        let ticks: Vec<u64> = history.points().iter().map(|point| point.sample.tick).collect();
        assert!(ticks.windows(2).all(|pair| pair[1] - pair[0] <= end / 100), "{preset}: {ticks:?}");
    }
}

#[test]
fn each_point_has_the_sample_and_the_leader_of_its_tick() {
    let mut history = start_history("animals");
    seek(&mut history, 20_000);
    let mut run = start_run("animals");
    for point in history.points() {
        run.advance_to(point.sample.tick);
        assert_eq!(point.sample, run.sample());
        let expected = rank_species((&run).into())[0];
        let leader = point.top_species[0];
        assert_eq!((leader.episode, leader.population), (expected.id, expected.population));
    }
}

#[test]
fn a_branch_has_no_peak_from_the_future_that_it_left() {
    let mut history = start_history("animals");
    seek(&mut history, 8000);
    seek(&mut history, 1000);
    kill(&mut history, 1.0).unwrap();
    let mut expected = start_history("animals");
    seek(&mut expected, 1000);
    kill(&mut expected, 1.0).unwrap();
    for (episode, _) in expected.list_phylogeny() {
        assert_eq!(&history.lineage().get(episode.id).unwrap().episode, episode);
    }
}

#[test]
fn pruning_the_lineage_changes_neither_the_plot_nor_the_ancestry() {
    let mut history = start_history("animals");
    for step in 1..=6 {
        seek(&mut history, step * 15_000);
    }
    let bands = history.build_timeline().bands;
    let complete = history.lineage().clone();
    history.recorder.timeline.prune_lineage(std::iter::empty());
    assert_eq!(history.build_timeline().bands, bands);

    let mut pruned = complete.clone();
    pruned.prune(&complete.iter_from(0).map(|node| node.episode.id).step_by(5).collect());
    assert!(pruned.node_count() < complete.node_count());
    for node in pruned.iter_from(0) {
        let mut ancestors = complete.iter_ancestry(node.episode.id).skip(1).map(|node| node.episode.id);
        assert_eq!(node.ancestor, ancestors.find(|&id| pruned.get(id).is_some()));
    }
}

#[test]
fn a_family_tree_leads_from_a_founder_to_the_newest_mutant() {
    let mut history = start_history("animals");
    seek(&mut history, 40_000);
    let newest = history.run().world().animals().unwrap().episodes().last().unwrap().id;
    assert!(history.pin_episode(Some(newest)).is_some());
    let rows =
        build_tree_rows(newest, history.lineage(), history.run().world().animals().unwrap(), &history.names);
    let mut seen = HashSet::new();
    for (index, row) in rows.iter().enumerate() {
        assert!(row.parent.map_or(index == 0, |parent| seen.contains(&parent)));
        seen.insert(row.episode);
    }
    assert!(seen.contains(&newest) && rows[0].start_tick == 0);
}
