//! What the records say, at full and at reduced detail.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

use refugium_runner::records::rows::{EarlierRows, PhylogenyRow};
use refugium_scenario::kind::WorldKind;

use crate::support::*;

#[test]
fn events_add_up_to_the_genebank_and_rows_to_the_totals() {
    let fixture = Fixture::new();
    let scenario = format!("{ANIMALS}[[events]]\ntick = 50000\nset = {{ income = 2 }}");
    let interval = Some(Duration::from_millis(20));
    let result =
        finish_job(&fixture.build_job(&scenario, 70_500, |options| options.snapshot_interval = interval));
    let reader = fixture.open_reader();

    let events = reader.read_events().unwrap();
    let count_scores = |score| events.iter().filter(|event| event.score == score).count() as u64;
    let banked = result.bank.unwrap();
    assert_eq!((count_scores(1), count_scores(-1)), (banked.successes, banked.extinctions));
    assert!(banked.successes > 0 && events.iter().any(|event| event.event == "extinct" && event.score == 0));
    assert!(["saved", "leader", "set"].iter().all(|name| events.iter().any(|event| event.event == *name)));

    let samples = &reader.read_samples(WorldKind::Animals).unwrap()[&1];
    let expected_ticks = (0..=70).map(|index| index * 1000).chain([70_500]);
    assert!(samples.iter().map(|sample| sample.tick).eq(expected_ticks));
    let (last, totals) = (samples[71], result.summary.sample);
    assert_eq!((last.births, last.deaths), (totals.births, totals.deaths));

    let phylogeny = reader.read_phylogeny().unwrap();
    assert_is_a_forest(&phylogeny);
    let saved_count = events.iter().filter(|event| event.event == "saved").count();
    assert_eq!(phylogeny.iter().filter(|row| row.peak >= 10).count(), saved_count);
    let is_parent = |id| phylogeny.iter().any(|row| row.parent == Some(id));
    assert!(phylogeny.iter().all(|row| row.peak >= 10 || row.parent.is_none() || is_parent(row.id)));
    assert!(phylogeny.iter().all(|row| row.destruction_time.is_none() == (row.population > 0)));
}

#[test]
fn all_records_and_the_summary_name_the_same_leader() {
    for (mutation_rate, ticks) in [("0.003", 20_500), ("0.03", 9999)] {
        let fixture = Fixture::new();
        let job = fixture.build_job(&ANIMALS.replace("0.003", mutation_rate), ticks, |_| {});
        let result = finish_job(&with_seasons(job, 4));
        let reader = fixture.open_reader();
        let mut leaders = reader.read_events().unwrap();
        leaders.retain(|event| event.event == "leader");
        let find_leader =
            |position| leaders.iter().rfind(|event| (event.season, event.tick) <= position).unwrap();

        let seasons = reader.read_seasons().unwrap();
        for season in seasons.iter().filter(|season| season.population > 0) {
            assert_eq!(find_leader((season.season, season.ticks)).species, season.leader);
        }
        assert_eq!(seasons[3].leader.as_ref(), result.summary.leaders.first().map(|leader| &leader.name));
        let abundance = reader.read_abundance().unwrap();
        for rows in abundance.chunk_by(|a, b| (a.season, a.tick) == (b.season, b.tick)) {
            let leader = find_leader((rows[0].season, rows[0].tick));
            assert!(leader.episode.is_none() || leader.episode == Some(rows[0].episode), "{leader:?}");
        }
    }
}

#[test]
fn reduced_detail_is_a_subset_of_full_detail_and_says_so() {
    const TICKS: u64 = 600_000;
    let scenario = ANIMALS.replace("mortality", "save_at = 2, mortality");
    let (full, reduced) = (Fixture::new(), Fixture::new());
    finish_job(&full.build_job(&scenario, TICKS, |options| {
        options.every = Some(1000);
        options.full_detail_bytes = 1;
    }));
    let job = reduced.build_job(&scenario, TICKS, |options| options.full_detail_bytes = 200_000);
    interrupt_job(&job, 1, TICKS / 2);
    let stats_at_half = reduced.read_records()[0].clone();
    finish_job(&job);
    let regular_rows = &stats_at_half[..stats_at_half.trim_end().rfind('\n').unwrap()];
    assert!(reduced.read_records()[0].starts_with(regular_rows), "a written row was deleted");
    let (full, reduced) = (full.open_reader(), reduced.open_reader());
    assert_eq!(full.read_resolution().unwrap().len(), 1);

    let resolution = reduced.read_resolution().unwrap();
    assert!(resolution.len() > 3 && resolution.iter().all(|row| row.earlier_rows == EarlierRows::Complete));
    let find_resolution = |tick| resolution.iter().rfind(|row| row.tick < tick).unwrap_or(&resolution[0]);
    let [full_samples, samples] =
        [&full, &reduced].map(|it| it.read_samples(WorldKind::Animals).unwrap().remove(&1).unwrap());
    assert_eq!(full_samples.len() as u64, TICKS / 1000 + 1);
    let is_due = |tick: u64| tick == TICKS || tick.is_multiple_of(find_resolution(tick).every);
    assert_eq!(samples, full_samples.into_iter().filter(|sample| is_due(sample.tick)).collect::<Vec<_>>());

    let (full_rows, rows) = (full.read_phylogeny().unwrap(), reduced.read_phylogeny().unwrap());
    assert!(rows.len() * 3 < full_rows.len(), "{} of {} rows", rows.len(), full_rows.len());
    assert_is_a_forest(&rows);
    let full_rows: HashMap<u64, PhylogenyRow> = full_rows.into_iter().map(|row| (row.id, row)).collect();
    let ids: HashSet<u64> = rows.iter().map(|row| row.id).collect();
    for row in &rows {
        let mut expected = full_rows[&row.id].clone();
        expected.parent =
            std::iter::successors(expected.parent, |id| full_rows[id].parent).find(|id| ids.contains(id));
        assert_eq!(*row, expected);
    }
    for row in full_rows.values() {
        let is_required = row
            .destruction_time
            .is_none_or(|tick| row.peak >= 2 && row.peak >= find_resolution(tick).min_peak);
        assert!(!is_required || ids.contains(&row.id), "{row:?}");
    }

    let mut populations = BTreeMap::new();
    for row in reduced.read_clades().unwrap() {
        assert!(row.episode.is_none_or(|id| ids.contains(&id)));
        *populations.entry(row.tick).or_default() += row.population;
    }
    assert_eq!(populations, samples.iter().map(|sample| (sample.tick, sample.population)).collect());
    assert!(reduced.read_abundance().unwrap().iter().all(|row| ids.contains(&row.episode)));
    assert!(reduced.read_events().unwrap().iter().filter_map(|row| row.episode).all(|id| ids.contains(&id)));
}

#[test]
fn a_late_season_costs_little_and_stays_replayable() {
    const SEASON_COUNT: u64 = 120;
    let fixture = Fixture::new();
    let job = fixture.build_job("world = 'animals'\nwidth = 12\nheight = 12\nseed = 1", 2500, |options| {
        options.full_detail_bytes = 20_000
    });
    let measure_bytes = || fixture.read_records().iter().map(|csv| csv.len() as u64).sum::<u64>();
    let job = with_seasons(job, SEASON_COUNT / 2);
    finish_job(&job);
    let first_half_bytes = measure_bytes();
    finish_job(&with_seasons(job, SEASON_COUNT));
    let bytes_per_season = (measure_bytes() - first_half_bytes) / (SEASON_COUNT / 2);
    assert!(bytes_per_season < 1500, "{bytes_per_season}");

    let seasons = fixture.open_reader().read_seasons().unwrap();
    assert_eq!(seasons.len() as u64, SEASON_COUNT);
    for row in seasons.iter().skip(1).step_by(17) {
        let replay = finish_job(&fixture.build_job_from(&format!("out/seasons/{:06}.toml", row.season)));
        assert_eq!((replay.summary.seed, replay.summary.sample.population), (row.seed, row.population));
    }
}

#[test]
fn seasons_after_the_20000th_are_packed_and_replay_by_their_path() {
    let fixture = Fixture::new();
    let run = finish_job(&fixture.build_job(ANIMALS, 300, |_| {})).run;
    // 19,998 completed seasons as a varint, no early stalls and no resume state.
    let job_state = [0x9e, 0x9c, 0x01, 0, 0];
    std::fs::write(fixture.get_path("late.snapshot"), run.encode_snapshot(&[], &job_state)).unwrap();
    let mut job = with_seasons(fixture.build_job(ANIMALS, 300, |options| options.overwrite = true), 20_105);
    job.source = fixture.build_job_from("late.snapshot").source;
    interrupt_job(&job, 20_050, 100);
    let result = finish_job(&job);

    let mut names: Vec<_> = std::fs::read_dir(fixture.get_path("out/seasons"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name())
        .collect();
    names.sort();
    assert_eq!(names, ["019999.toml", "020000.toml", "020001.json.zst", "020101.json.zst"]);
    let reader = fixture.open_reader();
    for row in reader.read_seasons().unwrap() {
        assert_eq!(reader.read_scenario(row.season).unwrap().seed, row.seed);
    }
    assert!(result.reproduce.contains("seasons/020105.toml"));
    assert_eq!(
        finish_job(&fixture.build_job_from("out/seasons/020105.toml")).summary.checksum,
        result.summary.checksum
    );
}

#[test]
fn first_performers_stay_in_the_phylogeny_when_the_detail_falls() {
    let scenario = format!("rules = {{ instruction_set = 'logic', mutation_rate = 0.02 }}\n{MEADOW}");
    let (full, sparse, interrupted) = (Fixture::new(), Fixture::new(), Fixture::new());
    finish_job(&full.build_job(&scenario, 40_000, |_| {}));
    finish_job(&sparse.build_job(&scenario, 40_000, |options| options.full_detail_bytes = 100));
    let list_firsts = |fixture: &Fixture| {
        let mut events = fixture.open_reader().read_events().unwrap();
        events.retain(|row| row.event == "task");
        events
    };
    let firsts = list_firsts(&sparse);
    assert!(firsts.len() >= 3, "{firsts:?}");
    assert_eq!(firsts, list_firsts(&full));
    let [full_rows, sparse_rows] = [&full, &sparse].map(|it| it.open_reader().read_phylogeny().unwrap());
    assert!(sparse_rows.len() < full_rows.len());
    assert_is_a_forest(&sparse_rows);

    let job = interrupted.build_job(&scenario, 40_000, |options| options.full_detail_bytes = 100);
    for first in &firsts {
        let [expected, actual] = [&full_rows, &sparse_rows]
            .map(|rows| rows.iter().find(|row| Some(row.id) == first.episode).unwrap());
        assert_eq!((&actual.genome, actual.parent), (&expected.genome, expected.parent));
        interrupt_job(&job, 1, first.tick);
    }
    finish_job(&job);
    assert_eq!(interrupted.read_records(), sparse.read_records());
}
