//! Grows a resident population until its density and generation time are steady.

use refugium_animals::{Facing, Placement, Setup, Site, Square, Terrain, World};
use refugium_scenario::Result;

use crate::contest::CancellationToken;
use crate::habitat::{Habitat, estimate_established_population, estimate_generation_ticks};
use crate::strain::Strain;

/// By this mean generation the founders' cputime is spent, and the generation time is measured from here on.
const STEADY_GENERATION: f64 = 4.0;
const ESTABLISHED_GENERATION: f64 = 8.0;

pub(super) struct EstablishedPopulation {
    /// With the food as the population has left it.
    pub setup: Setup,
    /// Oldest first, and at least two.
    pub animals: Vec<Resident>,
    /// The mean generation rose by `generations` in `ticks`.
    pub ticks: u64,
    pub generations: f64,
    /// The scheduler's work per square and generation, in dispatches.
    pub cost: f64,
}

pub(super) struct Resident {
    pub square: Square,
    pub facing: Facing,
    /// With the price of its unborn child refunded.
    pub cputime: i64,
}

/// Returns `None` if `strain` dies out, or a generation takes longer than the habitat's wait for a child.
pub(super) fn establish_population(
    strain: &Strain,
    habitat: &Habitat,
    setup: Setup,
    terrain: &Terrain,
    cancellation: &CancellationToken,
) -> Result<Option<EstablishedPopulation>> {
    let seed = setup.seed;
    let animal_count = estimate_established_population(&setup, terrain).max(1);
    let mut world = World::new(setup)?;
    world.apply_terrain(terrain)?;
    for index in 0..animal_count.min(world.count_habitable_squares() as u32) {
        world.place(&Placement::new(strain.sample_genome(seed, index.into()).clone(), Site::Random(1)))?;
    }

    let typical_genome = strain.sample_genome(seed, 0);
    let batch_ticks = estimate_generation_ticks(typical_genome, None);
    let timeout_ticks = habitat.max_ticks(typical_genome);
    let (mut last_whole_generation, mut deadline) = (0.0, timeout_ticks);
    let mut steady_since = None;
    loop {
        cancellation.check_cancelled()?;
        world.run_until(world.tick() + batch_ticks);
        world.take_events();
        if world.population() < 2 || world.tick() > deadline {
            return Ok(None);
        }
        let total: u64 = world.animals().map(|animal| animal.generation()).sum();
        let generation = total as f64 / world.population() as f64;
        if generation.floor() > last_whole_generation {
            last_whole_generation = generation.floor();
            deadline = world.tick() + timeout_ticks;
        }
        match steady_since {
            None if generation >= STEADY_GENERATION => steady_since = Some((world.tick(), generation)),
            Some((start_tick, start)) if generation >= ESTABLISHED_GENERATION.max(start + 1.0) => {
                return Ok(Some(EstablishedPopulation {
                    setup: world.state_without_animals().setup,
                    animals: list_residents(&world),
                    ticks: world.tick() - start_tick,
                    generations: generation - start,
                    cost: world.scheduler_stats().estimate_cost() as f64
                        / (generation * f64::from(world.width() * world.height())),
                }));
            }
            None | Some(_) => {}
        }
    }
}

fn list_residents(world: &World) -> Vec<Resident> {
    let mut animals: Vec<_> = world.animals().collect();
    animals.sort_by_key(|animal| animal.id());
    let mut residents = Vec::new();
    for animal in animals {
        let bought_count = animal.memory_len().saturating_sub(world.episode_of(animal).genome.words().len());
        let refund = bought_count as i64 * i64::from(world.rules().memory_price);
        let cputime = (animal.cputime() + refund).min(refugium_animals::MAX_CPUTIME);
        residents.push(Resident { square: animal.square(), facing: animal.facing(), cputime });
    }
    residents
}
