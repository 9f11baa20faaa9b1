//! The rows of `tasks.csv`, `regions.csv` and `families.csv`. Their field names are the column names.

use refugium_simulation::regions::{FamilySample, RegionSample};
use refugium_simulation::sink::RunView;
use refugium_simulation::tasks::TaskSample;
use serde::{Deserialize, Serialize};

use super::names::NameCache;
use super::stats::round_mean;

/// `families.csv` has the largest families, up to this many.
const MAX_FAMILY_ROWS: usize = 32;

/// A logic task that has been performed at least once.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TaskRow {
    pub season: u64,
    pub tick: u64,
    pub task: String,
    pub performers: u64,
    pub first_tick: u64,
}

/// See [`RegionSample`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RegionRow {
    pub season: u64,
    pub tick: u64,
    pub region: String,
    pub population: u64,
    pub food: Option<u64>,
    pub species: Option<u64>,
    pub endemic: Option<u64>,
    pub generation: Option<f64>,
    pub genome_length: Option<f64>,
    pub tasks: Option<f64>,
    pub leader: Option<String>,
    pub leader_population: Option<u64>,
    pub leader_family: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FamilyRow {
    pub season: u64,
    pub tick: u64,
    pub family: String,
    pub population: u64,
    pub species: u64,
}

pub(super) fn build_task_rows(run: RunView, season: u64) -> Vec<TaskRow> {
    let to_row = |sample: TaskSample| TaskRow {
        season,
        tick: run.tick(),
        task: sample.name.into(),
        performers: sample.performers,
        first_tick: sample.first_tick,
    };
    run.sample_tasks().into_iter().flatten().map(to_row).collect()
}

pub(super) fn build_region_rows(run: RunView, season: u64) -> Vec<RegionRow> {
    let to_row = |sample: RegionSample| RegionRow {
        season,
        tick: run.tick(),
        region: sample.region,
        population: sample.population,
        food: sample.food,
        species: sample.species,
        endemic: sample.endemic,
        generation: sample.generation.map(round_mean),
        genome_length: sample.genome_length.map(round_mean),
        tasks: sample.tasks.map(round_mean),
        leader: sample.leader.map(|species| species.to_string()),
        leader_population: sample.leader_population,
        leader_family: sample.leader_family,
    };
    run.sample_regions().into_iter().map(to_row).collect()
}

pub(super) fn build_family_rows(
    run: RunView,
    season: u64,
    families: Vec<FamilySample>,
    names: &mut NameCache,
) -> Vec<FamilyRow> {
    let to_row = |FamilySample { family, population, species }| FamilyRow {
        season,
        tick: run.tick(),
        family: names.get_family_name(run, family).into(),
        population,
        species,
    };
    families.into_iter().take(MAX_FAMILY_ROWS).map(to_row).collect()
}
