//! Turning a world's species events into reports for the genebank.

use refugium_animals::{Episode, Event, EventKind};
use refugium_genebank_model::report::{Batch, Outcome, Report};
use refugium_genome::SpeciesId;
use refugium_scenario::animal_group::AnimalGroup;
use refugium_scenario::event::{Action, TimedEvent};
use refugium_scenario::resolved::Scenario;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// How many episodes have met the genebank's rules, whether or not a genebank was told.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct EpisodeCounts {
    pub saved: u64,
    pub succeeded: u64,
    pub extinct: u64,
}

/// A timed event that changed the world. Runs of one identity have the same history up to their first
/// different fork, and an episode that begins later scores separately in each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct HistoryFork {
    pub tick: u64,
    /// Of this event and all earlier forks.
    pub hash: u64,
    pub placed_species: Option<SpeciesId>,
}

impl HistoryFork {
    /// Genebanks store `hash`, so what goes into it must not change. Labels are no part of it.
    /// Returns `None` for an event after which no run scores.
    pub fn new(
        previous: Option<&HistoryFork>,
        event: &TimedEvent,
        event_index: usize,
    ) -> Option<HistoryFork> {
        let mut placed_species = None;
        // `event_index` seeds the choice of squares and the patterns of food.
        let action = match &event.action {
            Action::AddAnimals(group) => {
                placed_species = Some(group.genome.id());
                let site = group.at.map(|square| (square.x, square.y));
                let facing = group.facing.map(|facing| facing as u8);
                serde_json::to_vec(&(placed_species, group.count, site, facing, group.cputime, event_index))
            }
            Action::Kill(fraction) => serde_json::to_vec(&fraction.to_bits()),
            Action::Food(layout) => serde_json::to_vec(&(layout, event_index)),
            Action::Walls(layout) | Action::Fertility(layout) => {
                serde_json::to_vec(&(event.action.name(), layout, event_index))
            }
            Action::Reseed(seed) => serde_json::to_vec(&(event.action.name(), seed)),
            Action::Set(_) | Action::AddCells { .. } => return None,
        };
        let area = event.area.map(|area| [area.x, area.y, area.width, area.height]);
        let mut bytes = serde_json::to_vec(&(event.tick, area)).expect("plain data");
        bytes.extend(action.expect("plain data"));
        if let Some(repetition) = event.repetition {
            serde_json::to_writer(&mut bytes, &(repetition.every, repetition.until, event_index))
                .expect("plain data");
        }
        let hash = xxh3_64_with_seed(&bytes, previous.map_or(0, |fork| fork.hash));
        Some(HistoryFork { tick: event.tick, hash, placed_species })
    }
}

/// The names under which a run scores.
pub(crate) struct Scorer {
    identity: String,
    pub habitat: String,
}

impl Scorer {
    pub fn new(scenario: &Scenario) -> Scorer {
        Scorer { identity: scenario.identity(), habitat: scenario.rules.habitat() }
    }

    /// The name under which the episodes that begin after `fork` score.
    pub fn format_identity(&self, fork: Option<&HistoryFork>) -> String {
        match fork {
            Some(fork) => format!("{}+{:016x}", self.identity, fork.hash),
            None => self.identity.clone(),
        }
    }

    /// Counts `event` and appends its report to `batches`, if the genebank's rules score it.
    pub fn score_event(
        &self,
        event: &Event,
        scenario: &Scenario,
        forks: &[HistoryFork],
        counts: &mut EpisodeCounts,
        batches: &mut Vec<Batch>,
    ) {
        let episode = &event.episode;
        let (outcome, count) = match event.kind {
            EventKind::Saved => (Outcome::Saved, &mut counts.saved),
            EventKind::Succeeded => (Outcome::Succeeded, &mut counts.succeeded),
            EventKind::Extinct if episode.on_record => (Outcome::Extinct, &mut counts.extinct),
            EventKind::Extinct | EventKind::Traced | EventKind::Removed => return,
        };
        *count += 1;
        let mut label = None;
        if episode.parent.is_none() {
            let mut groups = scenario.animal_groups().filter(|group| group.genome == episode.genome);
            label = groups.find_map(AnimalGroup::to_label);
        }
        let report = Report {
            outcome,
            genome: episode.genome.clone(),
            first_tick: episode.began,
            family: episode.family,
            parent: episode.ancestor,
            label,
        };
        let run = self.format_identity(find_latest_fork(episode, scenario, forks));
        match batches.last_mut() {
            Some(batch) if batch.run == run => batch.reports.push(report),
            _ => batches.push(Batch { habitat: self.habitat.clone(), run, reports: vec![report] }),
        }
    }
}

/// The last fork before `episode` began, or the one that placed it.
fn find_latest_fork<'a>(
    episode: &Episode,
    scenario: &Scenario,
    forks: &'a [HistoryFork],
) -> Option<&'a HistoryFork> {
    // A tick's events come after its births.
    let (earlier, later) = forks.split_at(forks.partition_point(|fork| fork.tick < episode.began));
    let is_initial =
        episode.began == 0 && scenario.animals.iter().any(|group| group.genome == episode.genome);
    if episode.parent.is_some() || is_initial {
        return earlier.last();
    }
    let species = Some(episode.genome.id());
    let mut same_tick = later.iter().take_while(|fork| fork.tick == episode.began);
    same_tick.find(|fork| fork.placed_species == species).or(earlier.last())
}
