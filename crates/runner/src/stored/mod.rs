//! What a job stores in a snapshot, in frozen formats.
//!
//! postcard stores no names, so the order and the types of the fields in `format_v*` must never change.
//! To store something else, add a format and a variant of [`StoredResumeState`].

pub(crate) mod format_v1;
pub(crate) mod format_v2;

use refugium_scenario::{Error, Result};
use refugium_simulation::season::SeasonCounter;
use serde::{Deserialize, Serialize};

use format_v2::ResumeState;

/// The `job_state` of a snapshot.
#[derive(Default)]
pub(crate) struct JobState {
    pub seasons: SeasonCounter,
    /// Only a snapshot in an output directory has one.
    pub resume: Option<ResumeState>,
    /// With `--worlds`: the `start_bytes` of the current season's records, and of each that has been drawn.
    pub start_bytes: Vec<u64>,
}

/// Format 1 stored an `Option`, which postcard encodes as it does the first two variants.
#[derive(Serialize, Deserialize)]
enum StoredResumeState {
    None,
    V1(Box<format_v1::ResumeState>),
    V2(Box<ResumeState>),
    V2WithStartBytes(Box<ResumeState>, Vec<u64>),
}

impl JobState {
    /// Without the state of an output directory.
    pub fn from_seasons(seasons: SeasonCounter) -> JobState {
        JobState { seasons, ..JobState::default() }
    }

    pub fn decode(bytes: &[u8]) -> Result<JobState> {
        if bytes.is_empty() {
            return Ok(JobState::default());
        }
        let (completed_count, early_stall_count, resume) = postcard::from_bytes(bytes)
            .map_err(|_| Error::input("the snapshot's job state is damaged, or from a newer release"))?;
        let (resume, start_bytes) = match resume {
            StoredResumeState::None => (None, Vec::new()),
            StoredResumeState::V1(state) => (Some(state.upgrade()), Vec::new()),
            StoredResumeState::V2(state) => (Some(*state), Vec::new()),
            StoredResumeState::V2WithStartBytes(state, start_bytes) => (Some(*state), start_bytes),
        };
        Ok(JobState { seasons: SeasonCounter { completed_count, early_stall_count }, resume, start_bytes })
    }

    pub fn encode(self) -> Vec<u8> {
        let resume = match self.resume {
            Some(state) if self.start_bytes.is_empty() => StoredResumeState::V2(Box::new(state)),
            Some(state) => StoredResumeState::V2WithStartBytes(Box::new(state), self.start_bytes),
            None => StoredResumeState::None,
        };
        let stored = (self.seasons.completed_count, self.seasons.early_stall_count, resume);
        postcard::to_vec(&stored).expect("plain data")
    }
}
