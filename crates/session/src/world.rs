//! A world of the lab: a history, with the identity under which it is saved.

use std::collections::BTreeMap;

use refugium_history::branch::Branch;
use refugium_history::history::History;
use refugium_scenario::error::{Error, Result};
use refugium_scenario::format::format_thousands;
use refugium_scenario::resolved::Scenario;
use refugium_simulation::driver::Clock;
use refugium_simulation::run::Run;

use crate::protocol::frame::PreviousSeason;
use crate::record::{RECORD_FORMAT, WorldRecordV1};

pub struct LabWorld {
    pub id: String,
    pub origin: Origin,
    pub history: History,
    /// See [`WorldSummary::was_used`](crate::protocol::frame::WorldSummary::was_used).
    pub was_used: bool,
    /// The record as the store has it, if it does.
    pub(crate) stored_record: Option<WorldRecordV1>,
}

/// Where a world stands in its series of seasons.
#[derive(Clone, Debug)]
pub struct Origin {
    pub title: String,
    pub season: u64,
    /// The id of the first season; `None` in that season.
    pub series_id: Option<String>,
    pub previous_season: Option<PreviousSeason>,
}

/// What a store holds of one world.
#[derive(Clone)]
pub struct StoredWorld {
    pub record: WorldRecordV1,
    /// By branch id.
    pub scenarios: BTreeMap<u64, Scenario>,
}

impl Origin {
    pub fn new(title: String) -> Origin {
        Origin { title, season: 1, series_id: None, previous_season: None }
    }
}

impl LabWorld {
    pub fn new(id: String, origin: Origin, run: Run, clock: Clock) -> LabWorld {
        LabWorld { id, origin, history: History::new(run, clock), was_used: true, stored_record: None }
    }

    /// `cache` is the current branch's. Without one the history starts at tick 0, and a session replays it to its head.
    pub fn restore(id: String, stored: StoredWorld, cache: Option<&[u8]>, clock: Clock) -> Result<LabWorld> {
        let StoredWorld { record, mut scenarios } = stored;
        let mut branches = Vec::new();
        for branch in &record.branches {
            let scenario = scenarios.remove(&branch.id);
            let scenario =
                scenario.ok_or_else(|| Error::input(format!("branch {} has no scenario", branch.id)))?;
            branches.push(Branch { info: branch.clone().into(), scenario });
        }
        let history =
            History::restore(branches, record.current_branch_id, record.last_branch_id, cache, clock)?;
        let origin = Origin {
            title: record.title.clone(),
            season: record.season,
            series_id: Some(record.series_id.clone()),
            previous_season: record.previous_season.clone().map(Into::into),
        };
        Ok(LabWorld { id, origin, history, was_used: true, stored_record: Some(record) })
    }

    /// The origin of the season after this one.
    pub(crate) fn build_next_origin(&self) -> Origin {
        let branch = self.history.branch();
        let ending = match &branch.ending {
            Some(ending) => ending.description.clone(),
            None => format!("was left at tick {}", format_thousands(branch.head_tick)),
        };
        Origin {
            title: self.origin.title.clone(),
            season: self.origin.season + 1,
            series_id: Some(self.series_id().into()),
            previous_season: Some(PreviousSeason {
                world_id: self.id.clone(),
                season: self.origin.season,
                ending,
            }),
        }
    }

    /// Returns a record that equals the stored one if nothing has changed since.
    pub(crate) fn build_record(&self) -> WorldRecordV1 {
        let stored = self.stored_record.as_ref();
        WorldRecordV1 {
            format: RECORD_FORMAT,
            revision: stored.map_or(0, |record| record.revision),
            saved_at: stored.map_or(0.0, |record| record.saved_at),
            series_id: self.series_id().into(),
            title: self.origin.title.clone(),
            season: self.origin.season,
            seed: self.history.run().scenario().seed,
            was_used: self.was_used,
            previous_season: self.origin.previous_season.clone().map(Into::into),
            current_branch_id: self.history.branch().id,
            last_branch_id: self.history.last_branch_id(),
            branches: self.history.list_branches().into_iter().map(|(info, _)| info.into()).collect(),
        }
    }

    /// Whether a branch or an event is newer than the last save, if there has been one.
    pub(crate) fn has_unsaved_events(&self) -> bool {
        let Some(record) = &self.stored_record else { return false };
        self.history.list_branches().into_iter().any(|(info, _)| {
            !record
                .branches
                .iter()
                .any(|stored| stored.id == info.id && stored.event_count == info.event_count)
        })
    }

    fn series_id(&self) -> &str {
        self.origin.series_id.as_deref().unwrap_or(&self.id)
    }
}
