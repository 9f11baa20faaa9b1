//! Selection of the species that a run starts with.

use refugium_genome::{Genome, InstructionSet, SpeciesId};
use serde::{Deserialize, Serialize};

use crate::species::Species;

/// The maximum number of species in one draw.
pub const MAX_DRAW: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DrawOptions {
    pub seed: u64,
    pub count: usize,
    /// In words. A longer genome is never drawn.
    pub max_genome_length: usize,
    /// A genome with an instruction outside this set is never drawn.
    pub instruction_set: InstructionSet,
}

impl DrawOptions {
    pub fn allows_genome(&self, genome: &Genome) -> bool {
        genome.words().len() <= self.max_genome_length && genome.fits_instruction_set(self.instruction_set)
    }
}

/// A built-in species.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Founder {
    pub name: String,
    pub author: String,
    pub genome: Genome,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SampledSpecies {
    pub genome: Genome,
    /// The nickname, or else the name.
    pub name: String,
    pub family: SpeciesId,
    /// The nickname of the family's founder, or else its name.
    pub family_name: String,
}

impl From<&Founder> for SampledSpecies {
    fn from(founder: &Founder) -> SampledSpecies {
        SampledSpecies {
            genome: founder.genome.clone(),
            name: founder.name.clone(),
            family: founder.genome.id(),
            family_name: founder.name.clone(),
        }
    }
}

impl From<Species> for SampledSpecies {
    fn from(species: Species) -> SampledSpecies {
        let name = species.display_name().into();
        let Species { genome, family, .. } = species;
        SampledSpecies { genome, name, family: family.id, family_name: family.name }
    }
}

/// Draws what a new genebank would. Founders repeat if fewer than `options.count` are within
/// `options.max_genome_length`; the result is empty if none is.
pub fn draw_founders(options: DrawOptions, founders: &[Founder]) -> Vec<SampledSpecies> {
    let mut candidates: Vec<&Founder> =
        founders.iter().filter(|founder| options.allows_genome(&founder.genome)).collect();
    candidates.sort_by_cached_key(|founder| tie_break_hash(options.seed, founder.genome.id().0));
    candidates.into_iter().cycle().take(options.count).map(SampledSpecies::from).collect()
}

/// A pseudorandom function of `seed` and `key`. The lowest hash wins a tie.
pub fn tie_break_hash(seed: u64, key: u64) -> u64 {
    xxhash_rust::xxh3::xxh3_64([seed.to_le_bytes(), key.to_le_bytes()].as_flattened())
}
