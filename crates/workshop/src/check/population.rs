//! Tests of a species among its own kind.

use refugium_animals::{Placement, Setup, Site, World};
use refugium_genome::Genome;
use refugium_scenario::Result;
use schemars::JsonSchema;
use serde::Serialize;

use crate::habitat::{Habitat, SANDBOX_SIDE, estimate_established_population, remove_randomness};

/// A smaller colony or population is not thriving.
pub(super) const MIN_POPULATION: usize = 10;
/// A colony runs for this many times the ticks that a child takes.
const COLONY_GENERATIONS: u64 = 16;
/// With mortality or copying errors, the median of this many colonies is reported.
const RANDOM_COLONY_COUNT: u64 = 5;

/// What becomes of one founder that is left with its descendants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Colony {
    pub ticks: u64,
    pub population: usize,
    pub squares: u32,
}

/// A colony without mortality or copying errors.
pub(super) fn run_colony(genome: &Genome, habitat: &Habitat, ticks_per_child: u64) -> Result<Colony> {
    grow_colony(genome, remove_randomness(habitat.resize(SANDBOX_SIDE, SANDBOX_SIDE)), ticks_per_child)
}

/// The median colony under the habitat's mortality and copying errors, if it has either.
pub(super) fn run_random_colony(
    genome: &Genome,
    habitat: &Habitat,
    ticks_per_child: u64,
) -> Result<Option<Colony>> {
    let setup = habitat.resize(SANDBOX_SIDE, SANDBOX_SIDE);
    if setup.rules.mortality == 0.0 && setup.rules.mutation_rate == 0.0 {
        return Ok(None);
    }
    let mut colonies = Vec::new();
    for seed in 1..=RANDOM_COLONY_COUNT {
        colonies.push(grow_colony(genome, Setup { seed, ..setup.clone() }, ticks_per_child)?);
    }
    colonies.sort_by_key(|colony| colony.population);
    Ok(Some(colonies[colonies.len() / 2]))
}

/// Whether a dense population of `genome` still breeds true in the last quarter of the tick limit, and has got
/// well beyond the `lone_generations` that its line reaches alone.
pub(super) fn is_population_viable(
    genome: &Genome,
    habitat: &Habitat,
    lone_generations: usize,
) -> Result<bool> {
    let mut setup = habitat.resize(SANDBOX_SIDE, SANDBOX_SIDE);
    setup.rules.mutation_rate = 0.0;
    let animal_count = estimate_established_population(&setup, &Default::default());
    let mut world = World::new(setup)?;
    world.place(&Placement::new(genome.clone(), Site::Random(animal_count.into())))?;
    let max_ticks = habitat.max_ticks(genome);
    let mut birth_count = 0;
    for quarter in 1..=4 {
        world.run_until(max_ticks * quarter / 4);
        let is_alive = world.episodes().iter().any(|episode| episode.genome == *genome);
        if !is_alive || world.true_birth_count() == birth_count {
            return Ok(false);
        }
        birth_count = world.true_birth_count();
    }
    let min_generation = lone_generations as u64 + 2;
    let descendants = world.animals().filter(|&animal| {
        world.episode_of(animal).genome == *genome && animal.generation() >= min_generation
    });
    Ok(descendants.count() >= MIN_POPULATION)
}

fn grow_colony(genome: &Genome, setup: Setup, ticks_per_child: u64) -> Result<Colony> {
    let ticks = ticks_per_child * COLONY_GENERATIONS;
    let mut world = World::new(setup)?;
    world.place(&Placement::new(genome.clone(), Site::Random(1)))?;
    world.run_until(ticks);
    Ok(Colony { ticks, population: world.population(), squares: world.width() * world.height() })
}
