//! Worlds saved by release 0.1.0: `ID.snapshot`, with a description in `ID.json`.

use refugium_genebank_model::report::Batch;
use refugium_scenario::Result;
use refugium_scenario::presets::Preset;
use refugium_scenario::resources::BuiltInResources;
use refugium_session::protocol::frame::WorldSummary;
use refugium_session::world::{LabWorld, Origin};
use refugium_simulation::driver::Clock;
use refugium_simulation::run::Run;
use refugium_simulation::snapshot::{MAX_UNPACKED_BYTES, Snapshot};
use serde::Deserialize;

use crate::platform::Transaction;

/// Frozen.
#[derive(Deserialize)]
struct DescriptionV0 {
    title: String,
    season: u64,
    tick: u64,
    population: u64,
    saved_at: f64,
}

/// Returns `None` unless `id` has such a description.
pub async fn read_summary(files: &impl Transaction, id: &str) -> Option<WorldSummary> {
    let DescriptionV0 { title, season, tick, population, saved_at } =
        serde_json::from_slice(&files.read_file(&format!("lab/{id}.json")).await.ok()??).ok()?;
    Some(WorldSummary {
        id: id.into(),
        series_id: id.into(),
        title,
        season,
        seed: None,
        tick,
        population,
        branch_count: 1,
        ending: None,
        saved_at,
        was_used: true,
    })
}

/// Also returns the reports to send again.
pub fn load_world(summary: WorldSummary, snapshot: &[u8], clock: Clock) -> Result<(LabWorld, Vec<Batch>)> {
    let Snapshot { run, unsent, .. } = Snapshot::decode(snapshot, MAX_UNPACKED_BYTES)?;
    let run = mark_manual_events(&run, &summary.title)?;
    let origin = Origin { season: summary.season, ..Origin::new(summary.title) };
    Ok((LabWorld::new(summary.id, origin, run, clock), unsent))
}

/// That release did not mark the user's actions, and left all past events out of the next season. They
/// are marked here, except those of the preset that the world is named after.
fn mark_manual_events(run: &Run, title: &str) -> Result<Run> {
    let preset =
        Preset::find(title).and_then(|preset| preset.to_config().resolve_unseeded(&BuiltInResources));
    let preset_events = preset.map(|scenario| scenario.events).unwrap_or_default();
    let mut scenario = run.scenario().clone();
    for event in &mut scenario.events[..run.past_events().len()] {
        event.is_manual = !preset_events.contains(event);
    }
    Run::deserialize_state(&run.serialize_state(), scenario)
}
