//! Every run of an experiment, with no file or species left to look up.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use indexmap::IndexSet;
use refugium_scenario::config::ScenarioConfig;
use refugium_scenario::resolved::Scenario;
use refugium_scenario::resources::BuiltInResources;
use refugium_scenario::{Error, Result};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::artifact::Artifact;
use crate::format::{CombinationV1, PlanV1, RunKey};
use crate::start_snapshot::StartSnapshot;

/// Spreadsheets keep 15 digits.
const SEED_LIMIT: u64 = 1_000_000_000_000_000;

/// Runs are indexed so that every combination has its first replicate before any has its second.
/// Any range of indices is then a fair sample of the work, and of the results.
#[derive(Clone, Debug)]
pub struct Plan {
    pub varied_keys: Vec<String>,
    pub replicate_count: u64,
    pub combinations: Vec<Combination>,
    /// What is kept of each run.
    pub(crate) artifacts: Vec<Artifact>,
    /// Those of earlier plans that have runs in the directory, which a later plan may include again.
    retired: Vec<Combination>,
}

#[derive(Clone, Debug)]
pub struct Combination {
    /// Of the varied settings, as the tables show them.
    pub values: Vec<String>,
    pub setup: Setup,
    /// A hash of the experiment's seed and the varied settings, from which each replicate's seed is derived.
    pub(crate) seed_base: u64,
}

/// All that decides a run's outcome, apart from its seed.
#[derive(Clone, Debug)]
pub struct Setup {
    pub ticks: u64,
    pub sample_every: u64,
    /// What is measured.
    pub(crate) columns: Vec<Arc<str>>,
    /// Chosen when a directory first has this setup, and then fixed: see [`Plan::adopt_setups`].
    pub(crate) id: u64,
    /// If given, each run is this snapshot reseeded, and the scenario's later events follow.
    pub(crate) start: Option<StartSnapshot>,
    scenario_text: String,
    /// Parsed on demand in a stored plan, since a Slurm task needs only some of them.
    scenario: OnceLock<Result<Scenario>>,
}

impl Plan {
    pub(crate) fn new(
        varied_keys: Vec<String>,
        replicate_count: u64,
        combinations: Vec<Combination>,
        artifacts: Vec<Artifact>,
    ) -> Plan {
        Plan { varied_keys, replicate_count, combinations, artifacts, retired: Vec::new() }
    }

    pub fn run_count(&self) -> usize {
        self.combinations.len() * self.replicate_count as usize
    }

    pub fn has_same_runs(&self, other: &Plan) -> bool {
        let is_same = |(own, other): (&Combination, &Combination)| {
            own.seed_base == other.seed_base && own.setup.get_scenario() == other.setup.get_scenario()
        };
        self.run_count() == other.run_count()
            && self.combinations.iter().zip(&other.combinations).all(is_same)
    }

    /// Returns the run's combination, and its replicate counted from 1.
    pub(crate) fn get_run(&self, run_index: usize) -> (&Combination, u64) {
        let count = self.combinations.len();
        (&self.combinations[run_index % count], (run_index / count) as u64 + 1)
    }

    pub(crate) fn get_key(&self, run_index: usize) -> RunKey {
        let (combination, replicate) = self.get_run(run_index);
        RunKey { setup_id: combination.setup.id, seed: combination.derive_seed(replicate) }
    }

    /// As in `width = 80, replicate 3, seed 1234`.
    pub(crate) fn describe_run(&self, run_index: usize) -> String {
        let (combination, replicate) = self.get_run(run_index);
        let mut description = String::new();
        for (key, value) in self.varied_keys.iter().zip(&combination.values) {
            description += &format!("{key} = {value}, ");
        }
        format!("{description}replicate {replicate}, seed {}", combination.derive_seed(replicate))
    }

    /// The runs' indices, with each combination's replicates together.
    pub(crate) fn iter_in_table_order(&self) -> impl Iterator<Item = usize> {
        let count = self.combinations.len();
        (0..count).flat_map(move |first| (first..self.run_count()).step_by(count))
    }

    /// What is measured in any of the combinations.
    pub(crate) fn collect_columns(&self) -> IndexSet<&str> {
        self.combinations
            .iter()
            .flat_map(|combination| &combination.setup.columns)
            .map(|name| &**name)
            .collect()
    }

    /// Gives each setup the id and the columns that it has in `stored`, for the ids in `used_ids`.
    ///
    /// Setups are compared by what this release reads in their scenarios, not by the stored text. So a new
    /// setting at its default, a new statistic or another TOML layout does not orphan a directory's runs.
    pub(crate) fn adopt_setups(&mut self, stored: Plan, used_ids: &HashSet<u64>) {
        let planned_ids: HashSet<u64> = self.combinations.iter().map(|it| it.setup.id).collect();
        let mut candidates = HashMap::new();
        for combination in stored.combinations.into_iter().chain(stored.retired) {
            let setup = &combination.setup;
            if planned_ids.contains(&setup.id) || !used_ids.contains(&setup.id) {
                continue;
            }
            let text = setup.get_scenario().map_or_else(|_| setup.scenario_text.clone(), Scenario::to_toml);
            candidates.insert((text, setup.sample_every, setup.get_start_id()), combination);
        }
        for Combination { setup, .. } in &mut self.combinations {
            let key = (setup.scenario_text.clone(), setup.sample_every, setup.get_start_id());
            if let Some(stored) = candidates.remove(&key) {
                setup.id = stored.setup.id;
                setup.columns = stored.setup.columns;
            }
        }
        self.retired = candidates.into_values().collect();
        self.retired.sort_by_key(|combination| combination.setup.id);
    }

    pub(crate) fn to_stored(&self) -> PlanV1 {
        let mut columns = IndexSet::new();
        let mut convert = |Combination { values, setup, seed_base }: &Combination| CombinationV1 {
            values: values.clone(),
            ticks: setup.ticks,
            sample_every: setup.sample_every,
            columns: setup.columns.iter().map(|name| columns.insert_full(name.clone()).0).collect(),
            seeds: *seed_base,
            setup: setup.id,
            scenario: setup.scenario_text.clone(),
            start: setup.start.as_ref().map(StartSnapshot::to_stored),
        };
        PlanV1 {
            varied: self.varied_keys.clone(),
            replicates: self.replicate_count,
            combinations: self.combinations.iter().map(&mut convert).collect(),
            retired: self.retired.iter().map(&mut convert).collect(),
            columns: columns.iter().map(|name| name.to_string()).collect(),
            keep: self.artifacts.clone(),
        }
    }

    pub(crate) fn from_stored(stored: PlanV1) -> Plan {
        let columns: Vec<Arc<str>> = stored.columns.into_iter().map(Arc::from).collect();
        let convert = |stored: CombinationV1| Combination {
            values: stored.values,
            seed_base: stored.seeds,
            setup: Setup {
                ticks: stored.ticks,
                sample_every: stored.sample_every,
                columns: stored.columns.iter().filter_map(|&index| columns.get(index).cloned()).collect(),
                id: stored.setup,
                start: stored.start.map(StartSnapshot::from_stored),
                scenario_text: stored.scenario,
                scenario: OnceLock::new(),
            },
        };
        Plan {
            varied_keys: stored.varied,
            replicate_count: stored.replicates,
            combinations: stored.combinations.into_iter().map(convert).collect(),
            artifacts: stored.keep,
            retired: stored.retired.into_iter().map(convert).collect(),
        }
    }
}

impl Combination {
    pub fn derive_seed(&self, replicate: u64) -> u64 {
        xxh3_64_with_seed(&replicate.to_le_bytes(), self.seed_base) % SEED_LIMIT
    }
}

impl Setup {
    /// Without `start`, `scenario` has no seed yet, and no founders if each run draws its own.
    pub(crate) fn new(
        scenario: Scenario,
        start: Option<StartSnapshot>,
        sample_every: u64,
        columns: Vec<Arc<str>>,
    ) -> Setup {
        let scenario_text = scenario.to_toml();
        let mut id = xxh3_64_with_seed((columns.join(",") + &scenario_text).as_bytes(), sample_every);
        if let Some(start) = &start {
            id = xxh3_64_with_seed(&start.id.to_le_bytes(), id);
        }
        Setup {
            ticks: scenario.ticks.get(),
            sample_every,
            columns,
            id,
            start,
            scenario_text,
            scenario: Ok(scenario).into(),
        }
    }

    pub(crate) fn get_start_id(&self) -> Option<u64> {
        self.start.as_ref().map(|start| start.id)
    }

    pub(crate) fn get_start_tick(&self) -> u64 {
        self.start.as_ref().map_or(0, |start| start.tick)
    }

    pub fn get_scenario(&self) -> Result<&Scenario> {
        let parse = || {
            ScenarioConfig::parse("the stored plan", &self.scenario_text)?.resolve_unseeded(&BuiltInResources)
        };
        self.scenario.get_or_init(parse).as_ref().map_err(Error::clone)
    }
}
