//! Seasons that run side by side give one result, however they are scheduled or interrupted.

use refugium_runner::bank::LazyBank;
use refugium_runner::job::{Job, get_draw_lag};
use refugium_runner::output_directory::writer::{MIN_BUDGET, OutputOptions};
use refugium_scenario::resources::Draw;
use refugium_simulation::run::Run;

use crate::support::*;

const TICKS: u64 = 6000;
const SEASON_COUNT: u64 = 9;

fn build_job(fixture: &Fixture, scenario: &str, season_count: u64, configure: fn(&mut OutputOptions)) -> Job {
    Job { worlds: Some(2), ..with_seasons(fixture.build_job(scenario, TICKS, configure), season_count) }
}

fn with_threads(thread_count: usize, work: impl FnOnce() + Send) {
    rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap().install(work);
}

#[test]
fn threads_interruptions_and_extensions_change_neither_the_records_nor_the_genebank() {
    let with_budget: fn(&mut OutputOptions) = |options| {
        options.every = Some(10);
        options.budget = Some(MIN_BUDGET);
    };
    for (scenario, configure) in
        [(ANIMALS, with_budget), (MEADOW, |options| options.full_detail_bytes = 10_000)]
    {
        let (serial, parallel) = (Fixture::new(), Fixture::new());
        with_threads(1, || drop(finish_job(&build_job(&serial, scenario, SEASON_COUNT, configure))));
        with_threads(4, || {
            finish_job(&build_job(&parallel, scenario, 2, configure));
            let job = build_job(&parallel, scenario, SEASON_COUNT, configure);
            for season in [3, 7] {
                interrupt_job(&job, season, TICKS / 2);
            }
            finish_job(&job);
        });
        assert_eq!(parallel.read_records(), serial.read_records());
        assert_eq!(parallel.export_bank(), serial.export_bank());
        assert!(serial.open_reader().read_resolution().unwrap().last().unwrap().season > 1);
    }
}

#[test]
fn without_a_genebank_the_records_are_those_of_one_world() {
    for scenario in [MEADOW, CELLS] {
        let records = [1, 3].map(|worlds| {
            let fixture = Fixture::new();
            let job = build_job(&fixture, scenario, 4, |_| {});
            with_threads(3, || {
                drop(finish_job(&Job { worlds: Some(worlds), bank: LazyBank::none(), ..job }))
            });
            assert_is_a_forest(&fixture.open_reader().read_phylogeny().unwrap());
            fixture.read_records()
        });
        assert_eq!(records[0], records[1]);
    }
}

#[test]
fn a_season_is_drawn_from_the_genebank_of_a_fixed_earlier_season_and_replays_alone() {
    let (long, short) = (Fixture::new(), Fixture::new());
    let season = 3 + get_draw_lag(2);
    let result = finish_job(&build_job(&long, MEADOW, season, |_| {}));
    finish_job(&build_job(&short, MEADOW, 3, |_| {}));
    let [previous, actual] =
        [season - 1, season].map(|season| long.open_reader().read_scenario(season).unwrap());
    assert_eq!(actual, previous.build_next_season(&short.get_bank(), Draw::Bank).unwrap());
    assert_ne!(actual, previous.build_next_season(&long.get_bank(), Draw::Bank).unwrap());

    let mut replay = Run::new(actual).unwrap();
    replay.advance_to(result.run.tick());
    assert_eq!(replay.world().checksum(), result.summary.checksum);
}

#[test]
fn a_directory_keeps_its_world_count() {
    let fixture = Fixture::new();
    let build_same_job = || build_job(&fixture, CELLS, 1, |_| {});
    finish_job(&build_same_job());
    expect_error(&Job { worlds: None, ..build_same_job() }, "another --worlds");
    expect_error(&Job { worlds: Some(257), ..build_same_job() }, "from 1 to 256");
    expect_error(&Job { seasons: None, ..build_same_job() }, "needs --seasons");
    assert_eq!(finish_job(&fixture.build_job_from("out")).world_count, 2);
}
