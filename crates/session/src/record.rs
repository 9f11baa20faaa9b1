//! The stored description of a saved world. These types are frozen: a change needs a new format.

use refugium_history::branch::{BranchInfo, Ending};
use refugium_scenario::error::{Error, Result};
use refugium_simulation::diagnosis::TerminationKind;
use serde::{Deserialize, Serialize};

use crate::protocol::frame::{PreviousSeason, WorldSummary};

pub const RECORD_FORMAT: u64 = 1;

/// With one scenario for each branch, this is all that a world needs. Everything else is a cache.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorldRecordV1 {
    pub format: u64,
    /// Increases with every save, so that a lab notices another lab's.
    pub revision: u64,
    /// In seconds since 1970. The store sets it.
    pub saved_at: f64,
    pub series_id: String,
    pub title: String,
    pub season: u64,
    pub seed: u64,
    pub was_used: bool,
    pub previous_season: Option<PreviousSeasonV1>,
    pub current_branch_id: u64,
    pub last_branch_id: u64,
    pub branches: Vec<BranchV1>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PreviousSeasonV1 {
    pub world_id: String,
    pub season: u64,
    pub ending: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BranchV1 {
    pub id: u64,
    pub fork_tick: Option<u64>,
    pub head_tick: u64,
    pub population: u64,
    pub event_count: usize,
    pub was_revived: bool,
    pub ending: Option<EndingV1>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EndingV1 {
    pub has_stalled: bool,
    pub tick: u64,
    pub description: String,
}

impl WorldRecordV1 {
    pub fn from_json(bytes: &[u8]) -> Result<WorldRecordV1> {
        let json: serde_json::Value = serde_json::from_slice(bytes).map_err(Error::input)?;
        if let Some(format) = json["format"].as_u64().filter(|&format| format > RECORD_FORMAT) {
            let message = format!("its format is {format}, but this release reads up to {RECORD_FORMAT}");
            return Err(Error::input(message).help("open it with the release that saved it"));
        }
        serde_json::from_value(json).map_err(Error::input)
    }

    /// Whether this record may replace `stored` without losing another lab's save.
    pub fn is_successor_of(&self, stored: Option<&WorldRecordV1>) -> bool {
        self.revision == stored.map_or(0, |stored| stored.revision) + 1
    }

    pub fn to_summary(&self, id: &str) -> WorldSummary {
        let branch = self.branches.iter().find(|branch| branch.id == self.current_branch_id);
        WorldSummary {
            id: id.into(),
            series_id: self.series_id.clone(),
            title: self.title.clone(),
            season: self.season,
            seed: Some(self.seed.to_string()),
            tick: branch.map_or(0, |branch| branch.head_tick),
            population: branch.map_or(0, |branch| branch.population),
            branch_count: self.branches.len(),
            ending: branch.and_then(|branch| Some(branch.ending.as_ref()?.description.clone())),
            saved_at: self.saved_at,
            was_used: self.was_used,
        }
    }
}

impl From<&BranchInfo> for BranchV1 {
    fn from(info: &BranchInfo) -> BranchV1 {
        let BranchInfo { id, fork_tick, head_tick, population, event_count, was_revived, .. } = *info;
        let ending = info.ending.as_ref().map(|ending| EndingV1 {
            has_stalled: match ending.kind {
                TerminationKind::Stalled => true,
                TerminationKind::DiedOut => false,
            },
            tick: ending.tick,
            description: ending.description.clone(),
        });
        BranchV1 { id, fork_tick, head_tick, population, event_count, was_revived, ending }
    }
}

impl From<BranchV1> for BranchInfo {
    fn from(branch: BranchV1) -> BranchInfo {
        let BranchV1 { id, fork_tick, head_tick, population, event_count, was_revived, ending } = branch;
        let ending = ending.map(|EndingV1 { has_stalled, tick, description }| {
            let kind = if has_stalled { TerminationKind::Stalled } else { TerminationKind::DiedOut };
            Ending { kind, tick, description }
        });
        BranchInfo { id, fork_tick, head_tick, population, event_count, was_revived, ending }
    }
}

impl From<PreviousSeason> for PreviousSeasonV1 {
    fn from(PreviousSeason { world_id, season, ending }: PreviousSeason) -> PreviousSeasonV1 {
        PreviousSeasonV1 { world_id, season, ending }
    }
}

impl From<PreviousSeasonV1> for PreviousSeason {
    fn from(PreviousSeasonV1 { world_id, season, ending }: PreviousSeasonV1) -> PreviousSeason {
        PreviousSeason { world_id, season, ending }
    }
}
