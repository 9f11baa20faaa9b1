//! The format of release 0.1.0. Frozen: see the parent module.

use std::collections::BTreeMap;

use refugium_simulation::snapshot::format_v1::Batch;
use serde::{Deserialize, Serialize};

use super::format_v2::{self, FileOffset, PhylogenyNode, PhylogenyState};

#[derive(Serialize, Deserialize)]
pub(crate) struct ResumeState {
    /// Of stats, abundance, events, seasons and the ended episodes.
    offsets: [FileOffset; 5],
    recorder: RecorderState,
    /// Each has its index, its season and the versions of the files.
    retained_snapshots: Vec<(u64, u64, [u32; 5])>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct RecorderState {
    season: u64,
    last_tick: Option<u64>,
    pub stats: Series,
    abundance: Series,
    leader: Option<u64>,
    phylogeny_season: u64,
    id_offset: u64,
    max_id: u64,
    parents_of_living: BTreeMap<u64, Option<u64>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Series {
    pub interval: u64,
    last_row_tick: Option<u64>,
    previous_totals: Vec<u64>,
}

/// The bytes in a pickle.
#[derive(Deserialize)]
pub(crate) struct RecordedRun<'a> {
    pub snapshot: &'a [u8],
    /// In the order of [`ResumeState::offsets`].
    #[serde(borrow)]
    pub files: [&'a [u8]; 5],
    pub recorder: RecorderState,
    pub every: u64,
    pub reports: Vec<Batch>,
    pub has_default_interval: bool,
}

impl ResumeState {
    pub fn upgrade(self) -> format_v2::ResumeState {
        let was_thinned = self.offsets.iter().any(|offset| offset.version > 0);
        let total_bytes = self.offsets.iter().map(|offset| offset.length).sum();
        let mut upgraded = format_v2::ResumeState {
            recorder: self.recorder.upgrade(total_bytes, was_thinned),
            ..Default::default()
        };
        upgraded.offsets[..self.offsets.len()].copy_from_slice(&self.offsets);
        for (index, _, versions) in self.retained_snapshots {
            // The files' older versions are deleted at the next snapshot.
            if versions == self.offsets.map(|offset| offset.version) {
                upgraded.retained_snapshots.push(index);
            }
        }
        upgraded
    }
}

impl RecorderState {
    pub fn upgrade(self, estimated_bytes: u64, was_thinned: bool) -> format_v2::RecorderState {
        let mut nodes = BTreeMap::new();
        for (id, parent) in self.parents_of_living {
            let node =
                PhylogenyNode { ancestor: parent, is_listed: true, listed_parent: parent, is_alive: true };
            nodes.insert(id, node);
        }
        format_v2::RecorderState {
            season: self.season,
            last_check_tick: self.last_tick,
            last_row_tick: self.stats.last_row_tick,
            previous_totals: self.stats.previous_totals,
            leader: self.leader,
            estimated_bytes,
            interval: 0,
            min_peak: 0,
            was_thinned,
            phylogeny: PhylogenyState {
                id_offset: self.id_offset,
                max_id: self.max_id,
                nodes,
                node_count_after_pruning: 0,
            },
            lacks_descent_columns: true,
            ..Default::default()
        }
    }
}
