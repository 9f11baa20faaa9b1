//! What a run reports about the ticks that it has simulated.

use refugium_animals::Event;
use refugium_genebank_model::report::Batch;
use refugium_scenario::event::{Action, TimedEvent};
use serde::Serialize;

/// Each list is in order of occurrence.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RunEvents {
    pub species: Vec<Event>,
    pub applied: Vec<AppliedEvent>,
    /// Reports for the genebank. Sending them twice does no harm.
    pub batches: Vec<Batch>,
}

/// A timed event that has been applied. Only the first occurrence of a repeating one is reported.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AppliedEvent {
    pub tick: u64,
    /// The action's key in a scenario, such as `kill`.
    pub action: String,
    pub description: String,
    /// The number of animals or cells that were added or killed.
    pub affected: u64,
}

/// An event that replaced the world's random streams.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Reseed {
    pub tick: u64,
    pub seed: u64,
}

pub fn list_reseeds(events: &[TimedEvent]) -> impl DoubleEndedIterator<Item = Reseed> {
    events.iter().filter_map(|event| match event.action {
        Action::Reseed(seed) => Some(Reseed { tick: event.tick, seed }),
        _ => None,
    })
}
