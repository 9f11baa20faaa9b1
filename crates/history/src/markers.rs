//! The notable events of a run. Old markers give way to nearby ones of higher priority.

use std::cmp::Reverse;

use refugium_animals::{Event, EventKind};
use refugium_genome::SpeciesId;
use refugium_scenario::event::{Action, TimedEvent};
use refugium_scenario::format::format_thousands;
use refugium_simulation::tasks::TaskSample;
use schemars::JsonSchema;
use serde::Serialize;

use crate::lineage::Lineage;
use crate::names::SpeciesNames;

/// This many of the latest markers are never dropped.
const RECENT_COUNT: usize = 300;
const MAX_MARKER_COUNT: usize = 2000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Marker {
    pub tick: u64,
    pub kind: MarkerKind,
    pub episode: Option<u64>,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum MarkerKind {
    Saved,
    Extinct,
    Succeeded,
    Action,
    /// The first performance of a logic task.
    Task,
}

/// Ordered by tick.
#[derive(Clone, Default)]
pub(crate) struct Markers {
    pub records: Vec<MarkerRecord>,
}

/// A marker without the name of its species, which can change.
#[derive(Clone, PartialEq)]
pub(crate) struct MarkerRecord {
    pub tick: u64,
    pub kind: MarkerKind,
    pub episode: Option<(u64, SpeciesId)>,
    /// The episode's peak population up to `tick`.
    pub peak: u32,
    /// An action's text or a task's name, and otherwise empty.
    pub detail: String,
}

impl Markers {
    pub fn record_species_event(&mut self, Event { tick, kind, episode }: &Event) {
        let kind = match kind {
            EventKind::Saved => MarkerKind::Saved,
            EventKind::Succeeded => MarkerKind::Succeeded,
            EventKind::Extinct if episode.on_record => MarkerKind::Extinct,
            EventKind::Extinct | EventKind::Removed | EventKind::Traced => return,
        };
        self.insert(MarkerRecord {
            tick: *tick,
            kind,
            episode: Some((episode.id, episode.genome.id())),
            peak: episode.peak,
            detail: String::new(),
        });
    }

    /// Does nothing if the task has its marker already.
    pub fn record_task(&mut self, task: &TaskSample) {
        self.insert_unless_present(MarkerRecord {
            tick: task.first_tick,
            kind: MarkerKind::Task,
            episode: Some((task.first_episode, task.first_species)),
            peak: 0,
            detail: task.name.into(),
        });
    }

    /// Equal actions at most `merge_ticks` apart, as in one stroke of a brush, share a marker.
    pub fn record_action(&mut self, event: &TimedEvent, names: &SpeciesNames, merge_ticks: u64) {
        let detail = match &event.action {
            Action::AddAnimals(group) => format!("Placed {}", names.get_name(group.genome.id())),
            Action::AddCells { .. } => "Placed cells".into(),
            Action::Kill(_) => "Removed part of the population".into(),
            Action::Food(_) => "Laid food".into(),
            Action::Walls(_) => "Changed walls".into(),
            Action::Fertility(_) => "Changed fertility".into(),
            Action::Reseed(seed) => format!("Reseeded with {seed}"),
            Action::Set(_) => format!("Rules changed: {event}"),
        };
        let mut recent =
            self.records.iter().rev().take_while(|record| record.tick + merge_ticks >= event.tick);
        let last_action = recent.find(|record| record.kind == MarkerKind::Action);
        if last_action.is_none_or(|record| record.detail != detail) {
            let kind = MarkerKind::Action;
            self.insert(MarkerRecord { tick: event.tick, kind, episode: None, peak: 0, detail });
        }
    }

    /// Returns the records from `first_tick` to `last_tick`, both included.
    pub fn get_range(&self, first_tick: u64, last_tick: u64) -> &[MarkerRecord] {
        let records = &self.records[..self.records.partition_point(|record| record.tick <= last_tick)];
        &records[records.partition_point(|record| record.tick < first_tick)..]
    }

    /// Selects up to `count` records by priority, each more than `min_gap` ticks from the others. Tasks
    /// are left out, since a timeline shows all of them.
    pub fn select_by_priority(&self, count: usize, min_gap: u64, lineage: &Lineage) -> Vec<&MarkerRecord> {
        let mut candidates: Vec<&MarkerRecord> =
            self.records.iter().filter(|record| !record.is_task()).collect();
        candidates.sort_by_cached_key(|record| Reverse(record.get_priority(lineage)));
        let mut selected: Vec<&MarkerRecord> = Vec::new();
        for record in candidates {
            if selected.len() < count
                && selected.iter().all(|other| other.tick.abs_diff(record.tick) > min_gap)
            {
                selected.push(record);
            }
        }
        selected.sort_by_key(|record| record.tick);
        selected
    }

    /// Once there are too many records, retains the tasks, and one other for each period of the older ones.
    pub fn downsample(&mut self, lineage: &Lineage) {
        if self.records.len() <= MAX_MARKER_COUNT {
            return;
        }
        let recent = self.records.split_off(self.records.len() - RECENT_COUNT);
        let period = (recent[0].tick - self.records[0].tick) / RECENT_COUNT as u64 + 1;
        let mut retained = Vec::new();
        for records in self.records.chunk_by(|a, b| a.tick / period == b.tick / period) {
            let (tasks, others): (Vec<_>, Vec<_>) = records.iter().partition(|record| record.is_task());
            retained.extend(tasks.into_iter().cloned());
            retained.extend(others.into_iter().max_by_key(|record| record.get_priority(lineage)).cloned());
        }
        retained.sort_by_key(|record| record.tick);
        retained.extend(recent);
        self.records = retained;
    }

    /// Adds the markers of the ticks from this one's last on.
    pub fn append(&mut self, later: Markers) {
        for record in later.records {
            self.insert_unless_present(record);
        }
    }

    fn insert_unless_present(&mut self, record: MarkerRecord) {
        if !self.get_range(record.tick, record.tick).contains(&record) {
            self.insert(record);
        }
    }

    fn insert(&mut self, record: MarkerRecord) {
        let index = self.records.partition_point(|other| other.tick <= record.tick);
        self.records.insert(index, record);
    }
}

impl MarkerRecord {
    pub fn is_task(&self) -> bool {
        self.kind == MarkerKind::Task
    }

    /// Actions come first, then tasks. A species ranks by its highest peak, and its rise above its extinction.
    pub fn get_priority(&self, lineage: &Lineage) -> (bool, u32, MarkerKind) {
        let node = self.episode.and_then(|(episode, _)| lineage.get(episode));
        let peak = node.map_or(self.peak, |node| node.episode.peak);
        let weight = match self.kind {
            MarkerKind::Succeeded => peak,
            MarkerKind::Extinct => peak / 2,
            MarkerKind::Saved | MarkerKind::Action => self.peak,
            MarkerKind::Task => u32::MAX,
        };
        (self.kind == MarkerKind::Action, weight, self.kind)
    }

    pub fn to_marker(&self, names: &SpeciesNames) -> Marker {
        let name = self.episode.map(|(_, species)| names.get_name(species)).unwrap_or_default();
        let peak = format_thousands(self.peak.into());
        let text = match self.kind {
            // Not "saved": a history cannot know whether a genebank accepted the report.
            MarkerKind::Saved => format!("{name} is established, with {peak} alive"),
            MarkerKind::Succeeded => format!("{name} succeeds, with {peak} alive"),
            MarkerKind::Extinct => format!("{name} dies out, after a peak of {peak}"),
            MarkerKind::Action => self.detail.clone(),
            MarkerKind::Task => format!("{name} is the first to perform {}", self.detail),
        };
        Marker { tick: self.tick, kind: self.kind, episode: self.episode.map(|(episode, _)| episode), text }
    }
}
