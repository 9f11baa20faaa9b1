//! One partition: a world of the full size in which only some rows are inhabited.
//!
//! The other rows are memory that is never touched. A partition's census only finds genomes for it.

use std::ops::Range;

use crate::animal_data::{ColdData, HotData};
use crate::census::{Census, EpisodeIndex};
use crate::episode::{Episode, EventKind};
use crate::geometry::Square;
use crate::grid::Grid;
use crate::meadow::Meadow;
use crate::population::{Population, Slot};
use crate::rules::Rules;
use crate::scheduler::event_driven::boundary::{BoundaryTracker, PROVISIONAL_RANK};
use crate::scheduler::event_driven::eviction::import_transitions;
use crate::scheduler::event_driven::scheduler_state::EventScheduler;
use crate::transitions::TransitionCache;
use crate::world::World;

/// Aligned, so that two cores never write to one cache line.
#[repr(align(128))]
pub(super) struct Partition {
    pub rows: Range<u32>,
    pub world: World,
    pub scheduler: EventScheduler,
}

/// An interpreted animal between two partitions.
pub(super) struct TransferredAnimal {
    hot: HotData,
    cold: ColdData,
    episode: Episode,
}

impl Partition {
    pub fn new(global: &World, index: usize, rows: Range<u32>) -> Partition {
        let world = World {
            rules: Rules { save_at: u32::MAX, success_at: u32::MAX, ..global.rules },
            grid: Grid::new(global.width(), global.height()),
            meadow: global.meadow.as_ref().map(|meadow| Meadow::barren(meadow.rules, global.grid.squares())),
            population: Population::default(),
            transitions: TransitionCache::new(global.limits(), global.list_known_tasks()),
            census: Census::default(),
            totals: Default::default(),
            event_log: Default::default(),
            scheduler_stats: Default::default(),
            scheduler_cache: Default::default(),
            ..*global
        };
        let mut scheduler = EventScheduler::new(&world);
        scheduler.boundary = Some(Box::new(BoundaryTracker::new(index, rows.clone())));
        Partition { rows, world, scheduler }
    }

    pub fn boundary(&mut self) -> &mut BoundaryTracker {
        self.scheduler.boundary.as_mut().expect("a partition has a boundary")
    }

    /// Copies its food and its animals, of which none may be parked. Returns the global entry for each in its own
    /// census.
    pub fn populate(&mut self, global: &World) -> Vec<EpisodeIndex> {
        copy_food(global, &mut self.world, &self.rows);
        self.world.grid.copy_walls(&global.grid, self.rows.clone());
        let (mut own_entries, mut entries) = (vec![None; global.census.entries()], Vec::new());
        let is_inside = |(_, animal): &(Slot, &HotData)| self.rows.contains(&animal.square().y);
        self.world.population.reserve(global.population.iter_living().filter(is_inside).count());
        for (slot, hot) in global.population.iter_living().filter(is_inside) {
            let cold = global.population.get_cold(slot);
            let episode = *own_entries[cold.episode.index()].get_or_insert_with(|| {
                entries.push(cold.episode);
                self.world.census.episode_of_transfer(&global.census.node(cold.episode).episode)
            });
            insert_animal(&mut self.world, hot.clone(), ColdData { episode, ..cold.clone() });
        }
        import_transitions(&mut self.world, &global.transitions, 0);
        self.scheduler.reset_cache_limit(&self.world);
        entries
    }

    pub fn register_animals(&mut self) {
        for slot in self.world.population.list_slots() {
            self.scheduler.register_animal(&mut self.world, slot);
        }
    }

    /// Gives those of a list of births that live here their id and rank, counting on from `id` and `rank`.
    pub fn number_newborn<'a>(
        &mut self,
        births: impl DoubleEndedIterator<Item = (u64, &'a (u64, Square))>,
        id: u64,
        rank: u32,
    ) {
        // The newborn cannot move yet, so the last to be born on a square is the one that stands there.
        for (position, &(parent, square)) in births.rev() {
            let Some(slot) = self.world.grid.occupant(square) else { continue };
            let (animal, cold) = self.world.population.get_both_mut(slot);
            if animal.rank > PROVISIONAL_RANK && cold.parent == parent {
                (cold.id, animal.rank) = (id + position, rank + position as u32);
                let due = animal.due;
                self.scheduler.schedule_at(&mut self.world, slot, due);
            }
        }
    }

    pub fn open_tick(&mut self, needs_compaction: bool) {
        if needs_compaction {
            self.scheduler.compact_cache(&mut self.world);
        }
        self.world.population.last_rank = PROVISIONAL_RANK;
        self.scheduler.open_tick(&mut self.world);
    }

    /// The ranks and squares of the animals whose turn in this tick may reach over the boundary.
    pub fn list_boundary_turns(&mut self) -> Vec<(u32, Square)> {
        let tick = self.world.tick;
        let keys = self.boundary().take_boundary_turns(tick).into_iter();
        let animals = keys.map(|key| (key.rank(), &self.world.population[key.slot()]));
        animals
            .filter(|(rank, animal)| animal.rank == *rank)
            .map(|(rank, animal)| (rank, animal.square()))
            .collect()
    }

    pub fn extract_animal(&mut self, slot: Slot) -> TransferredAnimal {
        let world = &mut self.world;
        world.decode_animal(slot);
        let (hot, cold) = world.population.extract(slot);
        let episode = world.census.node(cold.episode).episode.clone();
        world.census.count_departure(cold.episode, cold.is_placed(), EventKind::Removed, world.tick);
        if let Some(meadow) = &mut world.meadow {
            meadow.performers.remove_animal(hot.tasks);
        }
        world.grid.set(hot.square(), None);
        TransferredAnimal { hot, cold, episode }
    }

    /// `entries` has the global entry for each in its own census.
    pub fn finish(&mut self, entries: &[EpisodeIndex]) {
        unpark_animals(&mut self.world);
        for slot in self.world.population.list_slots() {
            let cold = self.world.population.get_cold_mut(slot);
            cold.episode = entries[cold.episode.index()];
        }
    }

    /// The partition must be [finished](Partition::finish).
    pub fn merge_into(self, global: &mut World) {
        copy_food(&self.world, global, &self.rows);
        global.scheduler_stats += self.world.scheduler_stats();
        let World { population, transitions, grid, meadow, mut totals, .. } = self.world;
        let first_slot = global.population.append(population);
        global.grid.copy_rows(&grid, self.rows, first_slot);
        import_transitions(global, &transitions, first_slot);
        if let (Some(total), Some(own)) = (&mut global.meadow, meadow) {
            total.performers += own.performers;
        }
        // The count is negative if it has taken back more than it has added.
        global.totals.count_instructions(std::mem::take(&mut totals.instructions) as i64, 0);
        global.totals += totals;
    }
}

impl TransferredAnimal {
    pub fn insert_into(self, world: &mut World, scheduler: &mut EventScheduler) -> Slot {
        let TransferredAnimal { hot, cold, episode } = self;
        let entry = world.census.episode_of_transfer(&episode);
        scheduler.has_mortality |= cold.dies_at != u64::MAX;
        let slot = insert_animal(world, hot, ColdData { episode: entry, ..cold });
        if let Some(boundary) = &mut scheduler.boundary {
            boundary.log.record_transfer(world, entry, episode.genome);
        }
        scheduler.schedule_animal(world, slot);
        slot
    }
}

fn insert_animal(world: &mut World, hot: HotData, cold: ColdData) -> Slot {
    world.census.count_arrival(cold.episode, cold.is_placed(), &world.rules, world.tick);
    if let Some(meadow) = &mut world.meadow {
        meadow.performers.add_animal(hot.tasks);
    }
    let square = hot.square();
    let slot = world.population.insert(hot, cold);
    world.grid.set(square, Some(slot));
    slot
}

/// A cycle does not outlast the import of its transitions.
pub(super) fn unpark_animals(world: &mut World) {
    for slot in world.population.iter_all_slots() {
        if world.population[slot].is_parked() {
            world.unpark_animal(slot);
        }
    }
}

fn copy_food(source: &World, target: &mut World, rows: &Range<u32>) {
    let width = source.width() as usize;
    if let (Some(source), Some(target)) = (&source.meadow, &mut target.meadow) {
        (rows.start as usize * width..rows.end as usize * width)
            .for_each(|index| target.copy_patch(source, index));
    }
}

pub(super) fn find_owner(partitions: &mut [Partition], square: Square) -> &mut Partition {
    &mut partitions[partitions.partition_point(|partition| partition.rows.end <= square.y)]
}
