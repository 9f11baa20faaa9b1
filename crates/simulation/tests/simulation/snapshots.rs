use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use refugium_genebank_model::report::Report;
use refugium_simulation::diagnosis::diagnose_run;
use refugium_simulation::events::RunEvents;
use refugium_simulation::run::Run;
use refugium_simulation::snapshot::{SNAPSHOT_FORMAT, Snapshot};
use serde_json::json;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::support::*;

const EVENTS: &str = "[[events]]\ntick = 700\nkill = 0.2\n";
const WORLDS: [(&str, &str, u64); 3] =
    [("animals", ANIMALS, 20_000), ("meadow", MEADOW, 6000), ("cells", CELLS, 900)];

/// Each report with its run, however they are divided into batches.
fn list_reports(events: RunEvents) -> Vec<(String, Report)> {
    let mut reports = Vec::new();
    for batch in events.batches {
        reports.extend(batch.reports.into_iter().map(|report| (batch.run.clone(), report)));
    }
    reports
}

fn get_error_message(snapshot: &[u8]) -> String {
    Run::restore(snapshot).err().expect("an error").message
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn restoring_at_any_ticks_changes_nothing(index in 0..3usize, mut stops in prop::collection::vec(0.0..1.0, 1..5)) {
        let (_, text, end_tick) = WORLDS[index];
        let text = format!("stall_after = 500\n{text}{EVENTS}");
        let mut expected = start_run(&text);
        let expected_reports = list_reports(expected.advance_to(end_tick));
        let mut restored = Run::restore(&start_run(&text).snapshot()).unwrap();
        let mut reports = Vec::new();
        stops.sort_by(f64::total_cmp);
        for stop in stops.into_iter().chain([1.0]) {
            reports.extend(list_reports(restored.advance_to((stop * end_tick as f64) as u64)));
            restored = Run::restore(&restored.snapshot()).unwrap();
        }
        prop_assert_eq!(reports, expected_reports);
        prop_assert_eq!(restored.world().checksum(), expected.world().checksum());
        prop_assert_eq!((restored.sample(), diagnose_run(&restored)), (expected.sample(), diagnose_run(&expected)));
    }
}

#[test]
fn every_truncation_and_every_altered_byte_is_refused() {
    let snapshot = run_to_tick(ANIMALS, 500).snapshot();
    for length in 1..snapshot.len() {
        assert!(get_error_message(&snapshot[..length]).contains("truncated"), "{length}");
    }
    for index in 0..snapshot.len() {
        let mut altered = snapshot.clone();
        altered[index] ^= 1;
        assert!(get_error_message(&altered).contains("altered") || index < 24, "{index}");
    }
    assert!(Snapshot::decode(&snapshot, 100).err().unwrap().message.contains("limit"));
}

#[test]
fn newer_format_or_unknown_section_is_refused() {
    let mut snapshot = run_to_tick(ANIMALS, 500).snapshot();
    let mut payload = zstd::decode_all(&snapshot[32..]).unwrap();
    let name_offset = payload.windows(16).rposition(|window| window == b"collapse_tracker").unwrap();
    payload[name_offset] = b'x';
    let compressed = zstd::bulk::compress(&payload, 1).unwrap();
    let header =
        [compressed.len() as u64, xxh3_64_with_seed(&compressed, SNAPSHOT_FORMAT)].map(u64::to_le_bytes);
    let message = get_error_message(&[&snapshot[..16], header.as_flattened(), &compressed].concat());
    assert!(message.contains("newer release") && message.contains("xollapse_tracker"), "{message}");

    snapshot[8..16].copy_from_slice(&(SNAPSHOT_FORMAT + 1).to_le_bytes());
    assert!(get_error_message(&snapshot).contains("newer release"));
}

#[test]
fn changed_rules_unsent_reports_and_job_state_are_restored() {
    for (text, changes) in [
        (ANIMALS, json!({ "mutation_rate": 0.1 + 0.2, "income": 3 })),
        (MEADOW, json!({ "food_value": 9, "child_share": 1.0 / 3.0 })),
        (CELLS, json!({ "starvation": "same-square" })),
    ] {
        let mut run = start_run(text);
        let unsent = run.advance_to(600).batches;
        apply_json_event(&mut run, json!({ "set": changes })).unwrap();
        assert_ne!(run.world().rules(), run.scenario().rules);
        let snapshot = Snapshot::decode(&run.encode_snapshot(&unsent, b"job"), u64::MAX).unwrap();
        assert_eq!(snapshot.run.world().rules(), run.world().rules());
        assert_eq!((snapshot.unsent, snapshot.job_state), (unsent, b"job".to_vec()));
    }
}

#[test]
fn serialized_state_takes_later_events_and_refuses_another_scenario() {
    let mut run = run_to_tick(ANIMALS, 500);
    let state = run.serialize_state();
    apply_json_event(&mut run, json!({ "kill": 0.5 })).unwrap();
    let restored = Run::deserialize_state(&state, run.scenario().clone()).unwrap();
    assert_eq!(restored.world().checksum(), run.world().checksum());

    assert!(Run::deserialize_state(&state[..state.len() - 1], run.scenario().clone()).is_err());
    for other in [MEADOW, CELLS, &ANIMALS.replace("seed = 1", "seed = 2")] {
        assert!(Run::deserialize_state(&state, start_run(other).scenario().clone()).is_err());
    }
}

/// A change that fails this needs a new section or format. `WRITE_FIXTURES=1` writes the current format's
/// fixtures, which is right only until that format is released.
#[test]
fn snapshots_of_every_format_open_and_continue() {
    for (name, text, end_tick) in WORLDS {
        let text = format!("{text}{EVENTS}");
        let get_path =
            |format| format!("{}/tests/fixtures/{name}.format{format}.snapshot", env!("CARGO_MANIFEST_DIR"));
        if std::env::var_os("WRITE_FIXTURES").is_some() {
            let mut run = start_run(&text);
            run.world_mut().track_numbers();
            let unsent = run.advance_to(end_tick / 2).batches;
            std::fs::write(get_path(SNAPSHOT_FORMAT), run.encode_snapshot(&unsent, &[])).unwrap();
        }
        let expected = run_to_tick(&text, end_tick);
        assert!(expected.world().population() > 0);
        for format in 1..=SNAPSHOT_FORMAT {
            let mut run = Run::restore(&std::fs::read(get_path(format)).unwrap()).unwrap();
            assert_eq!(run.tick(), end_tick / 2);
            run.advance_to(end_tick);
            assert_eq!(run.world().checksum(), expected.world().checksum(), "{name}, format {format}");
            assert_eq!(run.sample(), expected.sample());
        }
    }
}
