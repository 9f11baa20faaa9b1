//! A tournament's fitness assays: each entrant against one resident, and each against every other from rare.

use rayon::prelude::*;
use refugium_scenario::Result;
use schemars::JsonSchema;
use serde::Serialize;

use crate::contest::CancellationToken;
use crate::fitness::{Assay, AssayOptions, Effect, Fitness};
use crate::habitat::Habitat;
use crate::subject::GenomeUnderTest;

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Invasions {
    /// One for each ordered pair of entrants.
    pub pairs: Vec<Invasion>,
    pub summary: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Invasion {
    pub invader: String,
    pub resident: String,
    /// The invader's, unless the resident cannot sustain a population.
    pub fitness: Option<Fitness>,
}

pub(crate) struct EntrantAssays<'a> {
    pub entrants: &'a [GenomeUnderTest],
    pub habitat: &'a Habitat,
    pub cancellation: &'a CancellationToken,
    /// Called once for each entrant and resident.
    pub on_progress: &'a (dyn Fn() + Sync),
}

impl EntrantAssays<'_> {
    /// By entrant. All are `None` if the resident cannot sustain a population.
    pub fn measure_entrants(
        &self,
        resident_index: usize,
        options: &AssayOptions,
    ) -> Result<Vec<Option<Fitness>>> {
        self.measure_challengers(self.entrants.iter().collect(), resident_index, options)
    }

    pub fn measure_invasions(&self, options: &AssayOptions) -> Result<Invasions> {
        let count = self.entrants.len();
        // By resident, then by invader.
        let mut matrix = Vec::new();
        for resident_index in 0..count {
            let mut invaders: Vec<_> = self.entrants.iter().collect();
            invaders.remove(resident_index);
            let mut row = self.measure_challengers(invaders, resident_index, options)?;
            row.insert(resident_index, None);
            matrix.push(row);
        }
        let mut pairs = Vec::new();
        let mut sentences = Vec::new();
        for (first_index, first) in self.entrants.iter().enumerate() {
            for (second_index, second) in self.entrants.iter().enumerate().skip(first_index + 1) {
                let to_invasion = |invader: &GenomeUnderTest, resident: &GenomeUnderTest, fitness| Invasion {
                    invader: invader.name.clone(),
                    resident: resident.name.clone(),
                    fitness,
                };
                let forward = to_invasion(first, second, matrix[second_index][first_index]);
                let backward = to_invasion(second, first, matrix[first_index][second_index]);
                if forward.is_successful() && backward.is_successful() {
                    let (first, second) = (&first.name, &second.name);
                    sentences.push(format!("{first} and {second} each invade the other, so they coexist."));
                } else if count == 2 {
                    sentences.extend([forward.describe_outcome(), backward.describe_outcome()]);
                }
                pairs.extend([forward, backward]);
            }
        }
        if sentences.is_empty() {
            sentences.push("No two entrants were seen to invade each other.".into());
        }
        Ok(Invasions { pairs, summary: sentences.join(" ") })
    }

    fn measure_challengers(
        &self,
        challengers: Vec<&GenomeUnderTest>,
        resident_index: usize,
        options: &AssayOptions,
    ) -> Result<Vec<Option<Fitness>>> {
        let resident = self.entrants[resident_index].to_strain();
        let assay = Assay::establish(&resident, self.habitat, options, self.cancellation)?;
        let measure_challenger = |challenger: &GenomeUnderTest| {
            let fitness =
                assay.as_ref().map(|assay| assay.measure(&challenger.to_strain(), self.cancellation));
            (self.on_progress)();
            fitness.transpose()
        };
        challengers.into_par_iter().with_max_len(1).map(measure_challenger).collect()
    }
}

impl Invasion {
    fn is_successful(&self) -> bool {
        self.fitness.is_some_and(|fitness| fitness.effect == Effect::Beneficial)
    }

    fn describe_outcome(&self) -> String {
        let Invasion { invader, resident, fitness } = self;
        match fitness.map(|fitness| fitness.effect) {
            Some(Effect::Beneficial) => format!("{invader} invades {resident}."),
            Some(Effect::Lethal | Effect::Harmful) => format!("{invader} cannot invade {resident}."),
            Some(Effect::Neutral) => {
                format!("In a population of {resident}, {invader} shows no clear trend.")
            }
            None => format!("{resident} has no population to invade: it dies out or stalls."),
        }
    }
}
