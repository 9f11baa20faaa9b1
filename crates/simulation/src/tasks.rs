//! The logic tasks that a world's animals have performed.

use refugium_genome::SpeciesId;
use serde::Serialize;

use crate::world::World;

/// A task that has been performed at least once.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct TaskSample {
    pub name: &'static str,
    /// The living animals that have performed it.
    pub performers: u64,
    pub first_tick: u64,
    /// The species of its first performer.
    pub first_species: SpeciesId,
    /// That species' episode, which is in the phylogeny.
    #[serde(skip)]
    pub first_episode: u64,
}

/// In the order of the table of tasks. Returns `None` unless this is a logic world.
pub fn sample_tasks(world: &World) -> Option<Vec<TaskSample>> {
    let world = world.animals().filter(|world| world.has_logic())?;
    let mut samples = Vec::new();
    for first in world.task_firsts() {
        samples.push(TaskSample {
            name: first.task.name(),
            performers: world.count_performers(first.task).into(),
            first_tick: first.tick,
            first_species: first.species,
            first_episode: first.episode,
        });
    }
    Some(samples)
}

/// Whether over 10% of `population` perform a task.
pub fn is_common_task(performer_count: u64, population: u64) -> bool {
    performer_count * 10 > population
}
