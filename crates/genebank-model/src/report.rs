//! The reports that a run sends to the genebank.

use refugium_genome::{Genome, SpeciesId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::entry::{Entry, Episode, check_habitat, check_run};
use crate::error::Result;
use crate::label::Label;

/// Reports from one run, oldest first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Batch {
    pub habitat: String,
    /// The run's identity, which is the same whenever it is repeated, resumed, rewound or branched. For
    /// episodes that began after timed events, `+` and a hash of those events follow it.
    pub run: String,
    pub reports: Vec<Report>,
}

/// One thing that happened in an episode. Any report saves its species if the bank lacks it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Report {
    pub outcome: Outcome,
    #[schemars(with = "Vec<u32>")]
    pub genome: Genome,
    /// When the episode began. With the run and the species, this identifies it.
    pub first_tick: u64,
    /// The run's founder that the species descends from.
    #[schemars(with = "String")]
    pub family: SpeciesId,
    /// The nearest ancestor that is on record.
    #[schemars(with = "Option<String>")]
    pub parent: Option<SpeciesId>,
    /// For a species that a user placed. An existing label is kept.
    pub label: Option<Label>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Saved,
    Succeeded,
    Extinct,
}

/// Counts of what a write changed. Data that the genebank already had is not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct WriteStats {
    /// Species that are new to their habitat.
    pub new_species: u64,
    pub successes: u64,
    pub extinctions: u64,
    /// Reports that wait on disk for a remote bank.
    pub queued: u64,
    /// Reports that a remote bank refused for good, and that were set aside.
    pub refused: u64,
}

impl std::ops::AddAssign for WriteStats {
    fn add_assign(&mut self, other: WriteStats) {
        self.new_species += other.new_species;
        self.successes += other.successes;
        self.extinctions += other.extinctions;
        self.queued += other.queued;
        self.refused += other.refused;
    }
}

impl Batch {
    pub fn count_reports(batches: &[Batch]) -> u64 {
        batches.iter().map(|batch| batch.reports.len() as u64).sum()
    }

    pub fn check(&self) -> Result<()> {
        check_habitat(&self.habitat)?;
        check_run(&self.run)?;
        self.reports.iter().flat_map(|report| &report.label).try_for_each(Label::check)
    }

    pub fn to_entries(&self) -> impl Iterator<Item = Entry> {
        self.reports.iter().map(|report| Entry {
            genome: report.genome.clone(),
            family: Some(report.family),
            parent: report.parent,
            label: report.label.clone().unwrap_or_default(),
            episodes: vec![Episode {
                habitat: self.habitat.clone(),
                run: Some(self.run.clone()),
                first_tick: report.first_tick,
                succeeded: report.outcome == Outcome::Succeeded,
                extinct: report.outcome == Outcome::Extinct,
            }],
        })
    }
}
