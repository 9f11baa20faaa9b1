use std::fs;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::{ANIMALS, Fixture, parse_rows};
use crate::directory::Sweep;
use crate::executor::{CHECKPOINT_DIRECTORY, ExecutorOptions};
use crate::journal::JOURNAL_DIRECTORY;
use crate::plan::Plan;
use crate::sweep_run::SweepRun;
use crate::tables::{FAILURES, RESULTS, SERIES};

const ZERO_TIMEOUT: ExecutorOptions = ExecutorOptions {
    thread_count: None,
    timeout: Some(Duration::ZERO),
    save_interval: Duration::from_secs(60),
};

fn expect_refusal(fixture: &Fixture, text: &str) -> String {
    fixture.create_sweep(text).err().expect("a refusal").message
}

#[test]
fn extended_experiment_executes_only_the_new_runs() {
    let fixture = Fixture::new();
    let before = fixture.run_for_tables(ANIMALS);
    let extended = ANIMALS.replace("[0, ", "[0.01, 0, ").replace("replicates = 3", "replicates = 4");
    assert_eq!(fixture.create_sweep(&extended).unwrap().list_missing_runs().len(), 6);
    let after = fixture.run_for_tables(&extended);
    assert_eq!(after, Fixture::new().run_for_tables(&extended));
    assert!(before[0].lines().all(|line| after[0].contains(line)));
    assert_eq!(fixture.run_with_options(ANIMALS, ExecutorOptions::default()).orphaned_count, 6);
    assert_eq!(fixture.read_tables(), before);
}

#[test]
fn truncated_journal_loses_only_time() {
    let fixture = Fixture::new();
    let expected = fixture.run_for_tables(ANIMALS);
    let journal = fixture.list_files(JOURNAL_DIRECTORY).remove(0);
    let bytes = fs::read(&journal).unwrap();
    for length in [0, 17, 40, bytes.len() / 2, bytes.len() - 1] {
        for path in fixture.list_files(JOURNAL_DIRECTORY) {
            fs::remove_file(path).unwrap();
        }
        fs::write(&journal, [&bytes[..length], &[0xa5; 64]].concat()).unwrap();
        assert!(!fixture.create_sweep(ANIMALS).unwrap().list_missing_runs().is_empty());
        assert_eq!(fixture.run_for_tables(ANIMALS), expected);
    }
}

#[test]
fn timed_out_runs_are_reported_and_resume_from_their_checkpoints() {
    let text = "scenario = 'meadow'\nsample_every = 50\n[vary]\nticks = [0, 700]";
    let fixture = Fixture::new();
    let status = fixture.run_with_options(text, ZERO_TIMEOUT);
    assert_eq!((status.finished_count, status.failures.len()), (1, 1));
    assert!(status.failures[0].description.starts_with("ticks = 700, replicate 1, seed "));
    let rows = parse_rows(&fixture.read_file(RESULTS));
    assert_eq!([&rows[0]["stopped_because"], &rows[1]["stopped_because"]], ["ticks", "failed"]);
    assert!(parse_rows(&fixture.read_file(FAILURES))[0]["error"].contains("timeout"));
    // Each attempt runs one batch, so only resuming can ever finish.
    assert!((0..700).any(|_| fixture.run_with_options(text, ZERO_TIMEOUT).finished_count == 2));
    assert_eq!(fixture.read_tables(), Fixture::new().run_for_tables(text));
    assert!(!fixture.get_path("out").join(FAILURES).exists());
    assert!(fixture.list_files(CHECKPOINT_DIRECTORY).is_empty());
}

#[test]
fn directory_in_other_use_is_refused() {
    let fixture = Fixture::new();
    let before = fixture.run_for_tables(ANIMALS);
    assert!(
        expect_refusal(&fixture, &ANIMALS.replace("3000", "3001")).contains("6 runs of another experiment")
    );
    let running = fixture.create_sweep(ANIMALS).unwrap();
    assert!(expect_refusal(&fixture, ANIMALS).contains("another sweep is running"));
    drop(running);
    fs::remove_dir_all(fixture.get_path("out/work")).unwrap();
    assert!(expect_refusal(&fixture, ANIMALS).contains("would be overwritten"));
    assert_eq!(fixture.read_tables(), before);
}

#[test]
fn edited_file_is_named_and_retained_until_it_is_moved() {
    let fixture = Fixture::new();
    let expected = fixture.run_for_tables(ANIMALS);
    for name in [RESULTS, SERIES, FAILURES, "work/plan.json"] {
        let path = fixture.get_path("out").join(name);
        let edited = fs::read_to_string(&path).unwrap_or("notes".into()) + "\n";
        fixture.write_file(name, &edited);
        assert!(expect_refusal(&fixture, ANIMALS).contains(&format!("{name} is not as the sweep wrote it")));
        assert_eq!(fixture.read_file(name), edited);
        fs::remove_file(path).unwrap();
        assert!(fixture.create_sweep(ANIMALS).unwrap().list_missing_runs().is_empty());
        assert_eq!(fixture.run_for_tables(ANIMALS), expected);
    }
    // The tables are written at the end, so an edit can also come after the first check.
    let running = fixture.create_sweep(ANIMALS).unwrap();
    fixture.write_file(SERIES, "edited");
    assert!(running.write_tables().unwrap_err().message.contains(SERIES));
    assert_eq!(fixture.read_file(SERIES), "edited");
}

/// The plan as a release without the rule `look_range` and the statistic `cputime` would have stored it.
fn convert_to_older_release(plan: &Plan) -> Plan {
    let mut stored = plan.to_stored();
    for (combination, live) in stored.combinations.iter_mut().zip(&plan.combinations) {
        assert!(combination.scenario.contains("look_range = 10\n"));
        combination.scenario = combination.scenario.replace("look_range = 10\n", "");
        combination.columns.retain(|&index| stored.columns[index] != "cputime");

        combination.setup = !live.setup.id;
    }
    Plan::from_stored(stored)
}

#[test]
fn runs_survive_a_new_rule_and_a_new_statistic() {
    let fixture = Fixture::new();
    let older_plan = convert_to_older_release(&fixture.build_plan(ANIMALS).unwrap().0);
    let mut sweep = Sweep::create(&fixture.get_path("out"), older_plan).unwrap();
    sweep.execute_missing_runs(&ExecutorOptions::default(), &AtomicBool::new(false), &mut |_| {}).unwrap();
    drop(sweep);
    // A combination that the experiment leaves out for a while is found again too.
    let reduced = ANIMALS.replace("[0, ", "[");
    assert!(fixture.create_sweep(&reduced).unwrap().list_missing_runs().is_empty());
    let extended = ANIMALS.replace("replicates = 3", "replicates = 4");
    assert_eq!(fixture.create_sweep(&extended).unwrap().list_missing_runs().len(), 2);

    let mut expected = parse_rows(&Fixture::new().run_for_tables(&extended)[0]);
    for row in &mut expected {
        row.remove("cputime");
    }
    assert_eq!(parse_rows(&fixture.run_for_tables(&extended)[0]), expected);
}

#[test]
fn checkpoint_of_the_release_is_resumed() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/release/0.1.0/sweep/stored/sweep");
    let sweep = Sweep::open(&root).unwrap();
    let checkpoint = root.join(CHECKPOINT_DIRECTORY).read_dir().unwrap().next().unwrap().unwrap().path();
    let is_resumed = |&run_index: &usize| {
        SweepRun::open(&root, sweep.plan(), run_index, Some(&checkpoint)).unwrap().get_fraction_done() > 0.0
    };
    assert_eq!(sweep.list_missing_runs().into_iter().filter(is_resumed).count(), 1);
}
