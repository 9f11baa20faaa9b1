//! A budget deletes the oldest records, says so, and leaves the rest as they were.

use refugium_runner::job::Job;
use refugium_runner::output_directory::writer::MIN_BUDGET;
use refugium_runner::records::rows::EarlierRows;

use crate::support::*;

fn build_job(fixture: &Fixture, scenario: &str, ticks: u64, budget: Option<u64>) -> Job {
    fixture.build_job(scenario, ticks, |options| {
        options.every = Some(100);
        options.budget = budget;
    })
}

fn measure_bytes_without_snapshots(fixture: &Fixture) -> u64 {
    let files = fixture.read_output_files().into_iter();
    let records = files.filter(|(path, _)| path.extension().is_none_or(|extension| extension != "snapshot"));
    records.map(|(_, contents)| contents.len() as u64).sum()
}

#[test]
fn exactly_the_rows_before_the_recorded_cutoff_are_missing() {
    const TICKS: u64 = 200_000;
    let scenario = ANIMALS.replace("mortality", "save_at = 2, mortality");
    let (complete, limited) = (Fixture::new(), Fixture::new());
    let (_, warnings) = finish_with_warnings(&build_job(&complete, &scenario, TICKS, None));
    assert!(warnings.is_empty() && measure_bytes_without_snapshots(&complete) > 2 * MIN_BUDGET);
    let job = build_job(&limited, &scenario, TICKS, Some(MIN_BUDGET));
    for step in 1..=5 {
        interrupt_job(&job, 1, step * TICKS / 10);
        assert!(measure_bytes_without_snapshots(&limited) < MIN_BUDGET);
    }
    let (_, warnings) = finish_with_warnings(&job);
    assert_eq!(warnings.iter().filter(|warning| warning.contains("being deleted")).count(), 1);

    let cutoff = limited.open_reader().read_resolution().unwrap()[0];
    assert_eq!((cutoff.earlier_rows, cutoff.every), (EarlierRows::Deleted, 100));
    assert!(cutoff.tick < TICKS - 10_000);
    for (actual, complete) in limited.read_records().iter().zip(complete.read_records()).take(4) {
        let is_retained =
            |line: &&str| line.split(',').nth(1).unwrap().parse().unwrap_or(u64::MAX) >= cutoff.tick;
        assert!(actual.lines().eq(complete.lines().filter(is_retained)));
    }
    let rows = limited.open_reader().read_phylogeny().unwrap();
    assert_is_a_forest(&rows);
    for expected in complete.open_reader().read_phylogeny().unwrap() {
        if expected.destruction_time.is_none_or(|tick| tick >= cutoff.tick) {
            assert!(rows.iter().any(|row| (row.id, row.peak) == (expected.id, expected.peak)));
        }
    }
}

#[test]
fn hundreds_of_seasons_fit_and_a_printed_command_outlives_its_season() {
    let fixture = Fixture::new();
    let scenario = "world = 'animals'\nwidth = 10\nheight = 10\nseed = 1\nrules.start_species = 3";
    let early = finish_job(&with_seasons(build_job(&fixture, scenario, 300, Some(MIN_BUDGET)), 5));
    finish_job(&with_seasons(build_job(&fixture, scenario, 300, Some(MIN_BUDGET)), 200));
    assert!(measure_bytes_without_snapshots(&fixture) < MIN_BUDGET);

    let reader = fixture.open_reader();
    let first_season = reader.read_resolution().unwrap()[0].season;
    assert!(
        first_season > 5
            && reader.read_scenario(1).is_ok()
            && reader.read_scenario(first_season - 1).is_err()
    );
    let seasons = reader.read_seasons().unwrap();
    assert!(seasons.iter().map(|row| row.season).eq(first_season..=200));
    assert!(seasons.iter().all(|row| reader.read_scenario(row.season).unwrap().seed == row.seed));
    assert_is_a_forest(&reader.read_phylogeny().unwrap());

    let replay = fixture.build_job_from(early.reproduce.split(' ').nth(2).unwrap());
    assert_eq!(finish_job(&replay).summary.checksum, early.summary.checksum);
}
