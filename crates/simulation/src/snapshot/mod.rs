//! A run as bytes: the scenario as text, and the world as the rules describe it.

mod compressor;
pub mod format_v1;
mod format_v2;
mod framing;
pub mod stored;

use refugium_cells::Area;
use refugium_genebank_model::report::Batch;
use refugium_scenario::event::compute_rules_at;
use refugium_scenario::resolved::Scenario;
use refugium_scenario::{Error, Result};
use serde::de::DeserializeOwned;
use serde::ser::SerializeTuple;
use serde::{Serialize, Serializer};

use crate::events::list_reseeds;
use crate::run::Run;
use crate::world::edit::derive_stream_seed;
use format_v2::Sections;
pub use framing::{SNAPSHOT_FORMAT, is_snapshot};
use framing::{build_corruption_error, decode_frame, encode_frame};
use stored::Stored;

/// All that a snapshot holds.
pub struct Snapshot {
    pub run: Run,
    /// Reports that the genebank may not have received. Whoever resumes the run should send them.
    pub unsent: Vec<Batch>,
    /// Opaque state of the program that wrote the snapshot. It may be empty.
    pub job_state: Vec<u8>,
}

/// Above what the largest world allowed needs.
pub const MAX_UNPACKED_BYTES: u64 = 32 << 30;

impl Run {
    pub fn snapshot(&self) -> Vec<u8> {
        self.encode_snapshot(&[], &[])
    }

    /// This reads no file, whatever the snapshot says.
    pub fn restore(snapshot: &[u8]) -> Result<Run> {
        Snapshot::decode(snapshot, MAX_UNPACKED_BYTES).map(|snapshot| snapshot.run)
    }

    /// The arguments are those of [`Snapshot`].
    pub fn encode_snapshot(&self, unsent: &[Batch], job_state: &[u8]) -> Vec<u8> {
        encode_run(self, self.scenario().to_toml(), unsent, job_state)
    }

    /// A snapshot without its scenario. It is versioned and checksummed in the same way.
    pub fn serialize_state(&self) -> Vec<u8> {
        encode_run(self, String::new(), &[], &[])
    }

    /// `scenario` may have gained events since [`Run::serialize_state`], even for the same tick. Pending
    /// events are discarded.
    pub fn deserialize_state(bytes: &[u8], scenario: Scenario) -> Result<Run> {
        let mut run = decode_run(bytes, MAX_UNPACKED_BYTES, Some(scenario))?.run;
        run.finish_tick();
        run.take_pending_events();
        Ok(run)
    }
}

impl Snapshot {
    /// Refuses a snapshot that unpacks to more than `max_bytes`.
    pub fn decode(snapshot: &[u8], max_bytes: u64) -> Result<Snapshot> {
        decode_run(snapshot, max_bytes, None)
    }
}

fn encode_run(run: &Run, scenario_toml: String, unsent: &[Batch], job_state: &[u8]) -> Vec<u8> {
    let payload = format_v1::Payload {
        scenario_toml,
        world: format_v1::World::from_world(run.world()),
        run_state: Stored::from_live(run.state.clone()),
        unsent: Stored::from_live(unsent.to_vec()),
    };
    encode_frame(&(payload, Sections::from_run(run), TrailingBytes(job_state)))
}

/// Encoded as a tuple, which has no length prefix.
struct TrailingBytes<'a>(&'a [u8]);

impl Serialize for TrailingBytes<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut tuple = serializer.serialize_tuple(self.0.len())?;
        self.0.iter().try_for_each(|byte| tuple.serialize_element(byte))?;
        tuple.end()
    }
}

/// `scenario` replaces the stored one.
fn decode_run(bytes: &[u8], max_bytes: u64, scenario: Option<Scenario>) -> Result<Snapshot> {
    let (format, bytes) = decode_frame(bytes, max_bytes)?;
    if format == 1 {
        let (payload, job_state): (format_v1::Payload, _) = decode_payload(bytes)?;
        return build_snapshot(payload, Sections::default(), job_state, scenario);
    }
    let ((payload, sections), job_state): ((format_v2::Payload, _), _) = decode_payload(bytes)?;
    build_snapshot(payload, sections, job_state, scenario)
}

/// Also returns the bytes that follow it. Takes `bytes`, so that they are freed before the world is built.
fn decode_payload<T: DeserializeOwned>(bytes: Vec<u8>) -> Result<(T, Vec<u8>)> {
    match postcard::take_from_bytes(&bytes) {
        Ok((payload, remainder)) => Ok((payload, remainder.to_vec())),
        Err(_) => Err(build_corruption_error("its contents cannot be decoded")),
    }
}

fn build_snapshot<A, M, C>(
    payload: format_v1::Payload<format_v1::World<A, M, C>>,
    mut sections: Sections,
    job_state: Vec<u8>,
    scenario: Option<Scenario>,
) -> Result<Snapshot> {
    let mut state = payload.run_state.into_live();
    let extensions = sections.take_world_extensions()?;
    sections.restore_run_state(&mut state)?;
    let may_have_due_events = scenario.is_some();
    let scenario = match scenario {
        Some(scenario) => scenario,
        None => parse_scenario(&payload.scenario_toml)?,
    };
    let mismatch_error = build_corruption_error("its world does not belong to its scenario");
    let Some((past_events, future_events)) = scenario.events.split_at_checked(state.applied_event_count)
    else {
        return Err(mismatch_error);
    };
    if past_events.last().is_some_and(|event| event.tick > payload.world.tick()) {
        return Err(mismatch_error);
    }
    let rules = compute_rules_at(scenario.rules, past_events, payload.world.tick())?;
    let world = payload.world.into_world(rules, extensions)?;
    let stream_seed = list_reseeds(past_events)
        .fold(scenario.seed, |previous, reseed| derive_stream_seed(previous, reseed.tick, reseed.seed));
    let min_event_tick = world.tick() + !may_have_due_events as u64;
    if world.area() != Area::board(scenario.width, scenario.height)
        || world.seed() != stream_seed
        || future_events.first().is_some_and(|event| event.tick < min_event_tick)
        || !state.collapse_tracker.is_valid_at(world.tick(), past_events.len())
    {
        return Err(mismatch_error);
    }
    Ok(Snapshot {
        run: Run::from_parts(world, scenario, state),
        unsent: payload.unsent.into_live(),
        job_state,
    })
}

fn parse_scenario(toml: &str) -> Result<Scenario> {
    Scenario::from_toml("the snapshot's scenario", toml).map_err(|error| {
        if error.key.as_deref() == Some("rules_version") {
            Error::input(error.message).help("open it with the release that wrote it")
        } else {
            build_corruption_error(error.message)
        }
    })
}
