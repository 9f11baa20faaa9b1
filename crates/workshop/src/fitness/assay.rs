//! Measures challengers against one established resident.

use std::fmt;

use rayon::prelude::*;
use refugium_animals::{Setup, Terrain};
use refugium_genome::Genome;
use refugium_scenario::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::competition::{Competition, Outcome};
use super::estimator::{WARM_UP_SAMPLE_COUNT, estimate_selection_rate};
use super::options::AssayOptions;
use super::resident::{EstablishedPopulation, establish_population};
use crate::contest::{CancellationToken, MAX_SQUARES};
use crate::habitat::Habitat;
use crate::interval::round_to_millionths;
use crate::strain::{Strain, hash_index};

/// The first round alone can show that a challenger is lethal or silent, if it introduces this many animals.
const MIN_CONCLUSIVE_ANIMAL_COUNT: u32 = 100;
/// Keeps the coefficient finite if the resident vanishes within one sample.
const MAX_SELECTION_RATE: f64 = 10.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Fitness {
    /// In each of the resident's generations, the ratio of challengers to residents is multiplied by 1 plus this.
    pub selection_coefficient: f64,
    /// Its 95% interval.
    pub low: f64,
    pub high: f64,
    /// Two-sided, for a coefficient of 0.
    pub p_value: f64,
    pub effect: Effect,
    /// The resident's generation time.
    pub generation_ticks: u64,
    /// The rounds that were run.
    pub rounds: u64,
    /// The challenger's mean part of the population after the warm-up, and at the end of a contest.
    #[serde(rename = "warm_up_share")]
    pub warm_up_fraction: f64,
    #[serde(rename = "final_share")]
    pub final_fraction: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "FitnessEffect")]
pub enum Effect {
    /// No challenger had a grandchild. The coefficient is -1.
    Lethal,
    Harmful,
    /// Not distinguishable from a coefficient of 0.
    Neutral,
    Beneficial,
}

/// Established populations of one resident, one for each round.
pub struct Assay {
    resident: Strain,
    populations: Vec<EstablishedPopulation>,
    terrain: Terrain,
    generation_ticks: f64,
    options: AssayOptions,
}

/// Returns `None` if `resident` cannot sustain a population.
pub fn measure_fitness(
    challenger: &Genome,
    resident: &Genome,
    habitat: &Habitat,
    options: &AssayOptions,
    cancellation: &CancellationToken,
) -> Result<Option<Fitness>> {
    let assay = Assay::establish(&Strain::from_genome(resident), habitat, options, cancellation)?;
    assay.map(|assay| assay.measure(&Strain::from_genome(challenger), cancellation)).transpose()
}

impl Assay {
    /// Rounds in which `resident` dies out or stalls are dropped. Returns `None` if that is most of them.
    /// Like [`Assay::measure`], it uses the current rayon pool, which never changes the result.
    pub fn establish(
        resident: &Strain,
        habitat: &Habitat,
        options: &AssayOptions,
        cancellation: &CancellationToken,
    ) -> Result<Option<Assay>> {
        options.validate()?;
        let (width, height) = habitat.fit_size(MAX_SQUARES);
        let mut setup = habitat.resize(width, height);
        setup.rules.mutation_rate = if options.mutation { habitat.rules().mutation_rate } else { 0.0 };
        let terrain = habitat.resize_terrain(width, height);
        let establish_round = |round: usize| {
            let setup = Setup { seed: hash_index(options.seed, round as u64), ..setup.clone() };
            establish_population(resident, habitat, setup, &terrain, cancellation)
        };
        let attempts = (0..options.rounds as usize).into_par_iter().with_max_len(1).map(establish_round);
        let populations: Vec<_> = attempts.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        if (populations.len() as u64) < options.rounds.div_ceil(2).max(2) {
            return Ok(None);
        }
        let ticks: u64 = populations.iter().map(|population| population.ticks).sum();
        let generations: f64 = populations.iter().map(|population| population.generations).sum();
        let generation_ticks = ticks as f64 / generations;
        Ok(Some(Assay {
            resident: resident.clone(),
            populations,
            terrain,
            generation_ticks,
            options: *options,
        }))
    }

    pub fn generation_ticks(&self) -> u64 {
        self.generation_ticks.round() as u64
    }

    /// The scheduler's mean work per square and generation, in dispatches. It reads no clock, and worlds of
    /// `MAX_SQUARES` are never partitioned, so it is the same on any machine and number of threads.
    pub(crate) fn estimate_cost(&self) -> f64 {
        self.populations.iter().map(|population| population.cost).sum::<f64>() / self.populations.len() as f64
    }

    pub fn round_count(&self) -> u64 {
        self.populations.len() as u64
    }

    /// The mean size of the established populations.
    pub fn animal_count(&self) -> u64 {
        let total: usize = self.populations.iter().map(|population| population.animals.len()).sum();
        (total / self.populations.len()) as u64
    }

    pub fn measure(&self, challenger: &Strain, cancellation: &CancellationToken) -> Result<Fitness> {
        self.measure_with_progress(challenger, cancellation, |_| {})
    }

    /// Calls `on_progress` with the total number of rounds each time that one ends.
    pub fn measure_with_progress(
        &self,
        challenger: &Strain,
        cancellation: &CancellationToken,
        on_progress: impl Fn(u64) + Sync,
    ) -> Result<Fitness> {
        let run_round = |population| {
            let competition = Competition {
                strains: [&self.resident, challenger],
                population,
                terrain: &self.terrain,
                generation_ticks: self.generation_ticks,
                options: &self.options,
                cancellation,
            };
            let outcomes = competition.run_round();
            on_progress(self.populations.len() as u64);
            outcomes
        };
        let mut rounds = vec![run_round(&self.populations[0])?];
        let [first, second] = &rounds[0];
        let is_conclusive =
            first.introduced_count() + second.introduced_count() >= MIN_CONCLUSIVE_ANIMAL_COUNT;
        if !(is_conclusive && (is_lethal(&rounds) || is_silent(&rounds))) {
            let remaining = self.populations[1..].par_iter().with_max_len(1).map(run_round);
            rounds.extend(remaining.collect::<Result<Vec<_>>>()?);
        }
        Ok(self.summarize_rounds(&rounds))
    }

    fn summarize_rounds(&self, rounds: &[[Outcome; 2]]) -> Fitness {
        let silent = Fitness {
            selection_coefficient: 0.0,
            low: 0.0,
            high: 0.0,
            p_value: 1.0,
            effect: Effect::Neutral,
            generation_ticks: self.generation_ticks(),
            rounds: rounds.len() as u64,
            warm_up_fraction: compute_mean_fraction(rounds, WARM_UP_SAMPLE_COUNT),
            final_fraction: compute_mean_fraction(rounds, usize::MAX),
        };
        if is_silent(rounds) {
            return silent;
        }
        if is_lethal(rounds) {
            return Fitness {
                selection_coefficient: -1.0,
                low: -1.0,
                high: -1.0,
                p_value: 0.0,
                effect: Effect::Lethal,
                ..silent
            };
        }
        let trajectories: Vec<_> = rounds.iter().map(|[a, b]| [&a.trajectory, &b.trajectory]).collect();
        let rate = estimate_selection_rate(&trajectories, self.options.generations);
        let [selection_coefficient, low, high] =
            [rate.mean, rate.mean - rate.margin, rate.mean + rate.margin]
                .map(|rate| round_to_millionths(rate.min(MAX_SELECTION_RATE).exp_m1()));
        let effect = if low > 0.0 {
            Effect::Beneficial
        } else if high < 0.0 {
            Effect::Harmful
        } else {
            Effect::Neutral
        };
        Fitness {
            selection_coefficient,
            low,
            high,
            p_value: round_to_millionths(rate.p_value),
            effect,
            ..silent
        }
    }
}

/// A contest that ended before `sample_index` counts with its last sample.
fn compute_mean_fraction(rounds: &[[Outcome; 2]], sample_index: usize) -> f64 {
    let mut total = 0.0;
    for Outcome { trajectory, .. } in rounds.iter().flatten() {
        total += trajectory[sample_index.min(trajectory.len() - 1)];
    }
    round_to_millionths(total / (2 * rounds.len()) as f64)
}

fn is_lethal(rounds: &[[Outcome; 2]]) -> bool {
    rounds.iter().flatten().all(|outcome| !outcome.has_grandchild)
}

/// Whether exchanging the two sides changed nothing, as with two genomes that behave alike.
fn is_silent(rounds: &[[Outcome; 2]]) -> bool {
    rounds.iter().all(|[first, second]| first.is_mirror_of(second))
}

impl Effect {
    pub const ALL: [Effect; 4] = [Effect::Lethal, Effect::Harmful, Effect::Neutral, Effect::Beneficial];

    pub fn name(self) -> &'static str {
        match self {
            Effect::Lethal => "lethal",
            Effect::Harmful => "harmful",
            Effect::Neutral => "neutral",
            Effect::Beneficial => "beneficial",
        }
    }
}

impl Fitness {
    /// As in "+0.101 to +0.146".
    pub fn format_interval(&self) -> String {
        format!("{:+.3} to {:+.3}", self.low, self.high)
    }
}

impl fmt::Display for Fitness {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:+.3} ({})", self.selection_coefficient, self.format_interval())
    }
}
