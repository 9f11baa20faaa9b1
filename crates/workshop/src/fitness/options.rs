//! The parameters of a fitness assay.

use refugium_scenario::{Error, Result};
use schemars::JsonSchema;
use serde::Serialize;

use crate::limits::check_range;

const MAX_ROUNDS: u64 = 1000;
const MAX_GENERATIONS: u64 = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct AssayOptions {
    /// A round is two contests in one established population.
    pub rounds: u64,
    /// The length of a contest, in the resident's generations, two of which are a warm-up.
    pub generations: u64,
    /// The challenger's part of the population at the start.
    #[serde(rename = "share")]
    pub fraction: f64,
    /// The part of the challengers that is removed at random in each generation.
    pub handicap: f64,
    pub seed: u64,
    /// Whether the habitat's copying errors are on. Mutants count for their ancestor's side.
    pub mutation: bool,
}

impl Default for AssayOptions {
    fn default() -> AssayOptions {
        AssayOptions { rounds: 10, generations: 10, fraction: 0.5, handicap: 0.0, seed: 1, mutation: false }
    }
}

impl AssayOptions {
    pub(crate) fn validate(&self) -> Result<()> {
        check_range("rounds", self.rounds, 2..=MAX_ROUNDS)?;
        check_range("generations", self.generations, 4..=MAX_GENERATIONS)?;
        if !(self.fraction > 0.0 && self.fraction < 1.0) {
            let message = format!("the starting share is {}, but must be above 0 and below 1", self.fraction);
            return Err(Error::input(message).help("write 5% as 0.05"));
        }
        if !(0.0..1.0).contains(&self.handicap) {
            return Err(Error::input(format!(
                "handicap is {}, but must be from 0 to below 1",
                self.handicap
            )));
        }
        Ok(())
    }
}
