//! A resumed run equals an uninterrupted one, and another command never takes its directory.

use std::fs;

use refugium_runner::bank::LazyBank;
use refugium_runner::job::Job;
use refugium_runner::output_directory::writer::{MIN_BUDGET, OutputOptions};
use refugium_scenario::resources::Draw;
use refugium_simulation::season::StopReason;

use crate::support::*;

fn build_job(fixture: &Fixture, scenario: &str, ticks: u64) -> Job {
    fixture.build_job(scenario, ticks, |options| options.every = Some(40))
}

fn run_uninterrupted(scenario: &str, ticks: u64) -> (String, [String; 9]) {
    let fixture = Fixture::new();
    (finish_job(&build_job(&fixture, scenario, ticks)).summary.checksum, fixture.read_records())
}

#[test]
fn interruptions_change_neither_the_records_nor_the_genebank() {
    let events = "[[events]]\ntick = 0\nkill = 0.1\n[[events]]\ntick = 333\nkill = 0.5\n";
    let with_budget = |options: &mut OutputOptions| {
        options.every = Some(40);
        options.budget = Some(MIN_BUDGET);
    };
    let with_falling_detail = |options: &mut OutputOptions| options.full_detail_bytes = 30_000;
    for (scenario, ticks) in [(ANIMALS, 30_001), (MEADOW, 8000), (CELLS, 2900)] {
        for configure in [with_budget, with_falling_detail] {
            let scenario = format!("{scenario}{events}");
            let (uninterrupted, interrupted) = (Fixture::new(), Fixture::new());
            let expected = finish_job(&with_seasons(uninterrupted.build_job(&scenario, ticks, configure), 3));
            let job = with_seasons(interrupted.build_job(&scenario, ticks, configure), 3);
            for (season, tick) in [
                (1, 0),
                (1, 1),
                (1, 40),
                (1, 333),
                (1, ticks - 1),
                (1, ticks),
                (2, 0),
                (2, ticks / 2),
                (3, 77),
            ] {
                let result = interrupt_job(&job, season, tick);
                let actual = (result.summary.stopped_because, result.season, result.run.tick());
                assert_eq!(actual, (StopReason::Interrupted, season, tick));
            }
            for _ in 0..2 {
                assert_eq!(finish_job(&job).summary.checksum, expected.summary.checksum);
                assert_eq!(interrupted.read_records(), uninterrupted.read_records());
                assert_eq!(interrupted.export_bank(), uninterrupted.export_bank());
            }
        }
    }
}

#[test]
fn more_ticks_extend_a_run_and_fewer_are_refused() {
    let fixture = Fixture::new();
    finish_job(&build_job(&fixture, ANIMALS, 5003));
    let files = fixture.read_output_files();
    expect_error(&build_job(&fixture, ANIMALS, 4000), "at tick 5,003 already");
    assert_eq!(fixture.read_output_files(), files);
    let checksum = finish_job(&build_job(&fixture, ANIMALS, 9000)).summary.checksum;
    assert_eq!((checksum.clone(), fixture.read_records()), run_uninterrupted(ANIMALS, 9000));
    assert_eq!(finish_job(&fixture.build_job_from("out/scenario.toml")).summary.checksum, checksum);
}

#[test]
fn resuming_keeps_the_random_seed_and_the_draw() {
    let fixture = Fixture::new();
    let unseeded = "world = 'animals'\nwidth = 30\nheight = 20";
    let first = interrupt_job(&build_job(&fixture, unseeded, 30_000), 1, 10);
    finish_job(&Job { output: None, ..build_job(&fixture, "world = 'animals'\nseed = 1", 30_000) });
    assert_eq!(finish_job(&build_job(&fixture, unseeded, 30_000)).run.scenario(), first.run.scenario());
}

/// A stored scenario that lacks a rule is what a release that adds one finds.
#[test]
fn a_directory_resumes_although_its_scenario_lacks_a_setting() {
    let fixture = Fixture::new();
    let job = build_job(&fixture, ANIMALS, 3000);
    interrupt_job(&job, 1, 1000);
    let path = fixture.get_path("out/scenario.toml");
    let text = fs::read_to_string(&path).unwrap();
    let (first_line, body) = text.split_once('\n').unwrap();
    let older_body = body.replace("look_range = 10\n", "");
    assert_ne!(older_body, body);
    let checksum = xxhash_rust::xxh3::xxh3_64(older_body.as_bytes());
    fs::write(&path, format!("{}{checksum:016x}\n{older_body}", &first_line[..first_line.len() - 16]))
        .unwrap();
    assert_eq!((finish_job(&job).summary.checksum, fixture.read_records()), run_uninterrupted(ANIMALS, 3000));
}

#[test]
fn a_directory_as_the_source_is_resumed_or_branches_into_another() {
    let fixture = Fixture::new();
    interrupt_job(&build_job(&fixture, ANIMALS, 9000), 1, 4321);
    let source = Fixture::new();
    let branch =
        Job { output: Some(OutputOptions::new(source.get_path("out"))), ..fixture.build_job_from("out") };
    let branch_checksum = finish_job(&branch).summary.checksum;
    expect_error(&Job { draw: Some(Draw::Founders), ..fixture.build_job_from("out") }, "another --draw");
    let checksum = finish_job(&fixture.build_job_from("out")).summary.checksum;
    assert_eq!((checksum.clone(), fixture.read_records()), run_uninterrupted(ANIMALS, 9000));
    assert_eq!(branch_checksum, checksum);
    let ticks: Vec<_> =
        source.read_records()[0].lines().map(|line| line.split(',').nth(1).unwrap().to_owned()).collect();
    assert_eq!(ticks[1..3], ["4321", "5000"]);
    assert_is_a_forest(&source.open_reader().read_phylogeny().unwrap());
}

#[test]
fn another_command_never_overwrites_a_directory_unasked() {
    let fixture = Fixture::new();
    finish_job(&build_job(&fixture, ANIMALS, 2000));
    let files = fixture.read_output_files();
    let build_same_job = || build_job(&fixture, ANIMALS, 2000);
    for other in [ANIMALS.replace("seed = 1", "seed = 2"), ANIMALS.replace("seed = 1", "")] {
        expect_error(&build_job(&fixture, &other, 2000), "scenario or seed");
    }
    expect_error(&Job { draw: Some(Draw::Founders), ..build_same_job() }, "--draw");
    expect_error(&Job { bank: LazyBank::none(), ..build_same_job() }, "genebank");
    expect_error(&with_seasons(build_same_job(), 2), "--seasons");
    expect_error(&fixture.build_job(ANIMALS, 2000, |_| {}), "--every");
    fs::write(fixture.get_path("ram.gene"), "sleep 5").unwrap();
    expect_error(&build_same_job(), "scenario or seed");
    let overwrite = OutputOptions { overwrite: true, ..OutputOptions::new(fixture.get_path("out")) };
    for source in ["out", "out/scenario.toml", "out/snapshots/000001.snapshot"] {
        let job = Job { output: Some(overwrite.clone()), ..fixture.build_job_from(source) };
        expect_error(&job, "--overwrite would delete");
    }
    assert_eq!(fixture.read_output_files(), files);

    fs::write(fixture.get_path("out/notes.txt"), "mine").unwrap();
    let mut other = build_job(&fixture, CELLS, 100);
    other.output.as_mut().unwrap().overwrite = true;
    interrupt_job(&other, 1, 50);
    assert!(finish_with_warnings(&other).1[0].contains("at tick 50"), "an interrupted command is resumed");
    assert_eq!(fixture.read_records(), run_uninterrupted(CELLS, 100).1);
    assert_eq!(fs::read_to_string(fixture.get_path("out/notes.txt")).unwrap(), "mine");
}

#[test]
fn records_outlive_their_deleted_snapshots_and_scenario() {
    let fixture = Fixture::new();
    finish_job(&build_job(&fixture, ANIMALS, 2000));
    fs::remove_dir_all(fixture.get_path("out/snapshots")).unwrap();
    expect_error(&build_job(&fixture, ANIMALS, 1000), "its records go further");
    fs::remove_file(fixture.get_path("out/scenario.toml")).unwrap();
    let files = fixture.read_output_files();
    expect_error(&build_job(&fixture, &ANIMALS.replace("seed = 1", "seed = 2"), 2000), "--overwrite");
    expect_error(&fixture.build_job_from("out"), "scenario.toml is missing");
    assert_eq!(fixture.read_output_files(), files);
}

#[test]
fn an_unrelated_file_is_not_overwritten() {
    let fixture = Fixture::new();
    fs::create_dir(fixture.get_path("out")).unwrap();
    fs::write(fixture.get_path("out/stats.csv"), "mine").unwrap();
    expect_error(&build_job(&fixture, CELLS, 10), "stats.csv exists");
    assert_eq!(fixture.read_output_files().into_values().collect::<Vec<_>>(), [b"mine"]);
}

#[test]
fn damaged_snapshots_are_skipped() {
    let expected = run_uninterrupted(ANIMALS, 4000);
    let damages = [(4, "truncated", "tick 2,000"), (3, "altered", "tick 1,000"), (2, "newer", "tick 0")];
    for damaged_count in 1..=damages.len() {
        let fixture = Fixture::new();
        let job = build_job(&fixture, ANIMALS, 4000);
        for tick in [200, 1000, 2000, 3000] {
            interrupt_job(&job, 1, tick);
        }
        assert!(!fixture.get_path("out/snapshots/000001.snapshot").exists());
        for &(index, damage, _) in &damages[..damaged_count] {
            let path = fixture.get_path(&format!("out/snapshots/{index:06}.snapshot"));
            let mut bytes = fs::read(&path).unwrap();
            match damage {
                "truncated" => bytes.truncate(100),
                "altered" => bytes[100] ^= 1,
                _ => bytes[8] += 1,
            }
            fs::write(path, bytes).unwrap();
        }
        let (result, warnings) = finish_with_warnings(&job);
        assert_eq!((result.summary.checksum, fixture.read_records()), expected);
        let (_, damage, resumed_tick) = damages[damaged_count - 1];
        assert!(
            warnings[damaged_count - 1].contains(damage) && warnings[damaged_count].ends_with(resumed_tick)
        );
    }
}
