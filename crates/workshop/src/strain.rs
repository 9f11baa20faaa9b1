//! One side of a competition: a genome, or a population of genomes.

use refugium_animals::World;
use refugium_genome::Genome;
use xxhash_rust::xxh3::xxh3_64_with_seed;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Strain {
    /// Each genome with the cumulative number of animals up to and including it. Never empty.
    members: Vec<(Genome, u64)>,
}

impl Strain {
    pub fn from_genome(genome: &Genome) -> Strain {
        Strain { members: vec![(genome.clone(), 1)] }
    }

    /// The living species in proportion to their abundance, or `None` if `world` is empty.
    pub fn from_world(world: &World) -> Option<Strain> {
        let mut members = Vec::new();
        let mut animal_count = 0;
        for episode in world.episodes() {
            animal_count += u64::from(episode.population);
            members.push((episode.genome.clone(), animal_count));
        }
        (animal_count > 0).then_some(Strain { members })
    }

    pub fn species_count(&self) -> usize {
        self.members.len()
    }

    pub fn animal_count(&self) -> u64 {
        self.members.last().expect("a strain is not empty").1
    }

    /// The genome of a random animal, which depends only on `seed` and `index`.
    pub(crate) fn sample_genome(&self, seed: u64, index: u64) -> &Genome {
        let draw = hash_index(seed, index) % self.animal_count();
        &self.members[self.members.partition_point(|&(_, cumulative_count)| cumulative_count <= draw)].0
    }
}

/// The value at `index` of the random stream `seed`.
pub(crate) fn hash_index(seed: u64, index: u64) -> u64 {
    xxh3_64_with_seed(&index.to_le_bytes(), seed)
}
