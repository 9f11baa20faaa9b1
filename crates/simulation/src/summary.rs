//! The state of a run, as `--json` prints it.

use serde::Serialize;

use crate::diagnosis::{Diagnosis, diagnose_run};
use crate::events::{Reseed, list_reseeds};
use crate::leader::{Leader, list_leaders};
use crate::regions::{RegionSample, sample_regions};
use crate::run::Run;
use crate::sample::Sample;
use crate::scoring::EpisodeCounts;
use crate::season::StopReason;
use crate::tasks::{TaskSample, sample_tasks};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    #[serde(flatten)]
    pub sample: Sample,
    pub stopped_because: StopReason,
    /// Spent simulating. Like `turns`, it counts from tick 0, across any resuming.
    pub seconds: f64,
    pub checksum: String,
    pub width: u32,
    pub height: u32,
    pub seed: u64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reseeds: Vec<Reseed>,
    /// The run's identity.
    pub run: String,
    pub habitat: String,
    pub scoring: bool,
    pub episodes: EpisodeCounts,
    pub leaders: Vec<Leader>,
    pub diagnosis: Option<Diagnosis>,
    /// Only in a logic world.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tasks: Option<Vec<TaskSample>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub regions: Vec<RegionSample>,
}

pub const LEADER_COUNT: usize = 5;

pub fn build_summary(run: &Run, stopped_because: StopReason) -> Summary {
    let scenario = run.scenario();
    Summary {
        sample: run.sample(),
        stopped_because,
        seconds: run.state.compute_seconds,
        checksum: run.world().checksum(),
        width: scenario.width,
        height: scenario.height,
        seed: scenario.seed,
        reseeds: list_reseeds(run.past_events()).collect(),
        run: run.identity(),
        habitat: run.habitat().into(),
        scoring: run.is_scoring(),
        episodes: run.state.episode_counts,
        leaders: list_leaders(run.into(), LEADER_COUNT),
        diagnosis: diagnose_run(run),
        tasks: sample_tasks(run.world()),
        regions: sample_regions(run.world(), scenario),
    }
}
