//! Statistics of a scenario's named regions, and of its founders' families.

use std::collections::BTreeMap;

use foldhash::HashMap;
use refugium_animals::{self as animals, Episode, Square};
use refugium_cells::Area;
use refugium_genome::SpeciesId;
use refugium_scenario::resolved::Scenario;
use serde::Serialize;

use crate::rank::get_rank_key;
use crate::world::World;

/// A field is `None` where the world lacks such a thing, and a mean also where the population is 0.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct RegionSample {
    pub region: String,
    pub population: u64,
    pub food: Option<u64>,
    pub species: Option<u64>,
    /// The region's animals whose species lives nowhere outside it.
    pub endemic: Option<u64>,
    pub generation: Option<f64>,
    pub genome_length: Option<f64>,
    /// The mean number of logic tasks that its animals have performed.
    pub tasks: Option<f64>,
    /// The leader among the region's animals, its population there, and the name of its family.
    pub leader: Option<SpeciesId>,
    pub leader_population: Option<u64>,
    pub leader_family: Option<String>,
}

/// The living descendants of one founder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FamilySample {
    pub family: SpeciesId,
    pub population: u64,
    pub species: u64,
}

pub fn sample_regions(world: &World, scenario: &Scenario) -> Vec<RegionSample> {
    let mut samples = Vec::new();
    for region in &scenario.regions {
        let sample = match world {
            World::Animals(world) => sample_animals(world, region.area, scenario),
            World::Cells(world) => RegionSample {
                population: world.cells(region.area).count() as u64,
                food: Some(world.food(region.area).into_iter().map(u64::from).sum()),
                ..RegionSample::default()
            },
        };
        samples.push(RegionSample { region: region.name.clone(), ..sample });
    }
    samples
}

/// The families that are alive, largest first.
pub fn sample_families(world: &World) -> Vec<FamilySample> {
    let mut counts = BTreeMap::<SpeciesId, (u64, u64)>::new();
    for episode in world.animals().map(|world| world.episodes()).unwrap_or_default() {
        let (population, species_count) = counts.entry(episode.family).or_default();
        *population += u64::from(episode.population);
        *species_count += 1;
    }
    let mut samples = Vec::new();
    for (family, (population, species)) in counts {
        samples.push(FamilySample { family, population, species });
    }
    samples.sort_by_key(|sample| std::cmp::Reverse(sample.population));
    samples
}

fn sample_animals(world: &animals::World, area: Area, scenario: &Scenario) -> RegionSample {
    let mut sample = RegionSample::default();
    let mut episodes = HashMap::<u64, (&Episode, u64)>::default();
    let (mut generation_sum, mut word_count, mut task_count) = (0u128, 0, 0);
    for (x, y) in area.squares() {
        if let Some(food) = world.food_at(Square { x, y }) {
            *sample.food.get_or_insert(0) += u64::from(food);
        }
        let Some(animal) = world.animal_at(Square { x, y }) else { continue };
        let episode = world.episode_of(animal);
        episodes.entry(episode.id).or_insert((episode, 0)).1 += 1;
        sample.population += 1;
        generation_sum += u128::from(animal.generation());
        word_count += episode.genome.words().len();
        task_count += animal.tasks().len();
    }
    sample.species = Some(episodes.len() as u64);
    let endemic = episodes.values().filter(|(episode, count)| u64::from(episode.population) == *count);
    sample.endemic = Some(endemic.map(|(_, count)| count).sum());
    let leader = episodes.values().min_by_key(|(episode, count)| get_rank_key(*count, episode.id));
    if let Some(&(leader, count)) = leader {
        let population = sample.population as f64;
        sample.generation = Some(generation_sum as f64 / population);
        sample.genome_length = Some(word_count as f64 / population);
        sample.tasks = world.has_logic().then_some(task_count as f64 / population);
        sample.leader = Some(leader.genome.id());
        sample.leader_population = Some(count);
        sample.leader_family = Some(scenario.get_display_name(leader.family));
    }
    sample
}
