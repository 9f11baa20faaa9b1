//! The current format. Frozen: see the parent module.

use std::collections::BTreeMap;

use refugium_genome::{Genome, SpeciesId};
use serde::{Deserialize, Serialize};

/// The state of an output directory at a snapshot.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct ResumeState {
    /// In the order of `Record::ALL`.
    pub offsets: [FileOffset; 12],
    pub recorder: RecorderState,
    /// The indices of the snapshots to retain, oldest first.
    pub retained_snapshots: Vec<u64>,
    /// The season and tick before which the budget has deleted the records.
    pub cutoff: (u64, u64),
}

/// A prefix of one version of a record file.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct FileOffset {
    pub version: u32,
    pub length: u64,
    pub hash: u64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct RecorderState {
    /// 0 until the first has begun.
    pub season: u64,
    /// The tick of this season's last `on_sample` call, whether or not it wrote rows.
    pub last_check_tick: Option<u64>,
    pub last_row_tick: Option<u64>,
    /// The running totals that the rows of `stats.csv` so far add up to.
    pub previous_totals: Vec<u64>,
    /// The episode of the last `leader` row.
    pub leader: Option<u64>,
    /// Of all rows so far, deleted ones included.
    pub estimated_bytes: u64,
    /// 0 until the first row of `resolution.csv`.
    pub interval: u64,
    pub min_peak: u32,
    /// Format 1 downsampled some of the earlier rows.
    pub was_thinned: bool,
    pub phylogeny: PhylogenyState,
    /// Format 1 wrote the header of `stats.csv`.
    pub lacks_descent_columns: bool,
    /// The world's births, and their parents' ages, at the last row.
    pub previous_births: u64,
    pub previous_parent_age_sum: u128,
    pub persistence: PersistenceState,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct PersistenceState {
    /// Consecutive time points, oldest first. The animals' marks are the lines of the last.
    pub cohorts: Vec<Cohort>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Cohort {
    pub tick: u64,
    pub generation: f64,
    /// Its rows are still to be written.
    pub is_pending: bool,
    /// By mark. Those of the newest cohort count from 1 without gaps.
    pub lines: BTreeMap<u32, Line>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Line {
    /// A mark of the previous cohort.
    pub parent: Option<u32>,
    pub genome: Genome,
    pub family: SpeciesId,
    pub species_population: u32,
    pub mean_generation: f64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct PhylogenyState {
    /// Added to this season's episode ids, which makes ids unique over all seasons.
    pub id_offset: u64,
    pub max_id: u64,
    /// The living episodes and the ancestors that join them.
    pub nodes: BTreeMap<u64, PhylogenyNode>,
    pub node_count_after_pruning: u64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct PhylogenyNode {
    /// The nearest ancestor among the nodes.
    pub ancestor: Option<u64>,
    /// Whether it has, or will have, a row in the phylogeny.
    pub is_listed: bool,
    /// The nearest listed ancestor, once it is listed itself.
    pub listed_parent: Option<u64>,
    pub is_alive: bool,
}
