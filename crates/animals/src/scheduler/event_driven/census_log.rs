//! The partitions' logs of births and deaths, and their merging into the whole world's census.
//!
//! No turn depends on the census, so it is exact to count them late, as long as it is in their order.

use refugium_genome::Genome;

use crate::census::EpisodeIndex;
use crate::episode::EventKind;
use crate::geometry::Square;
use crate::population::Slot;
use crate::tasks::Task;
use crate::world::{Cursor, World};

/// One partition's updates of one tick.
pub(super) struct CensusLog {
    partition: u32,
    updates: Vec<CensusUpdate>,
    /// The parent's id and the child's square.
    births: Vec<(u64, Square)>,
}

pub(super) struct CensusMerger {
    /// By partition and by the entry in its own census.
    entries: Vec<Vec<EpisodeIndex>>,
    updates: Vec<CensusUpdate>,
}

struct CensusUpdate {
    /// When in the tick it happened.
    order: u64,
    partition: u32,
    entry: EpisodeIndex,
    change: Change,
}

enum Change {
    Birth,
    /// Of a species that the partition had none of.
    FirstBirth {
        parent: EpisodeIndex,
        genome: Genome,
    },
    Death {
        is_placed: bool,
    },
    /// Of a task that is new to the partition.
    Task(Task),
    /// An animal came from another partition.
    Transfer(Genome),
}

impl CensusLog {
    pub(super) fn new(partition: usize) -> CensusLog {
        CensusLog { partition: partition as u32, updates: Vec::new(), births: Vec::new() }
    }

    #[inline(never)]
    pub fn record_birth(&mut self, world: &World, slot: Slot, parent: Slot) {
        let (child, parent) = (world.population.get_cold(slot), world.population.get_cold(parent));
        let episode = &world.census.node(child.episode).episode;
        let change = match episode.animals {
            1 => Change::FirstBirth { parent: parent.episode, genome: episode.genome.clone() },
            _ => Change::Birth,
        };
        self.push_update(get_turn_order(world), child.episode, change);
        self.births.push((parent.id, world.population[slot].square()));
    }

    /// The starved die before any turn, oldest first.
    #[inline(never)]
    pub fn record_death(&mut self, world: &World, slot: Slot) {
        let is_meal = world.cursor == Cursor::START_OF_TICK;
        let order = if is_meal { world.population[slot].rank.into() } else { get_turn_order(world) };
        let cold = world.population.get_cold(slot);
        self.push_update(order, cold.episode, Change::Death { is_placed: cold.is_placed() });
    }

    pub fn record_task(&mut self, world: &World, slot: Slot, task: Task) {
        self.push_update(get_turn_order(world), world.population.get_cold(slot).episode, Change::Task(task));
    }

    pub fn record_transfer(&mut self, world: &World, entry: EpisodeIndex, genome: Genome) {
        self.push_update(get_turn_order(world), entry, Change::Transfer(genome));
    }

    #[inline(always)]
    fn push_update(&mut self, order: u64, entry: EpisodeIndex, change: Change) {
        self.updates.push(CensusUpdate { order, partition: self.partition, entry, change });
    }
}

impl CensusMerger {
    pub fn new(entries: Vec<Vec<EpisodeIndex>>) -> CensusMerger {
        CensusMerger { entries, updates: Vec::new() }
    }

    /// Empties a log, and returns its births. Of two updates of one turn, that collected first counts first.
    pub fn collect_log(&mut self, log: &mut CensusLog) -> Vec<(u64, Square)> {
        self.updates.append(&mut log.updates);
        let fresh = Vec::with_capacity(log.births.capacity());
        std::mem::replace(&mut log.births, fresh)
    }

    pub fn apply_updates(&mut self, World { census, rules, tick, .. }: &mut World) {
        self.updates.sort_by_key(|update| update.order);
        for CensusUpdate { partition, entry, change, .. } in self.updates.drain(..) {
            let entries = &mut self.entries[partition as usize];
            entries.resize(entries.len().max(entry.index() + 1), EpisodeIndex::default());
            match change {
                Change::Birth => census.count_arrival(entries[entry.index()], false, rules, *tick),
                Change::FirstBirth { parent, genome } => {
                    let counted = census.episode_of_child(genome.words(), entries[parent.index()], *tick);
                    census.count_arrival(counted, false, rules, *tick);
                    entries[entry.index()] = counted;
                }
                Change::Death { is_placed } => {
                    census.count_departure(entries[entry.index()], is_placed, EventKind::Extinct, *tick);
                }
                Change::Task(task) => _ = census.record_task(entries[entry.index()], task, *tick),
                Change::Transfer(genome) => entries[entry.index()] = census.find(&genome).expect("it lives"),
            }
        }
    }

    pub fn into_entries(self) -> Vec<Vec<EpisodeIndex>> {
        self.entries
    }
}

/// Sorts after every death at a meal.
fn get_turn_order(world: &World) -> u64 {
    1 << 32 | u64::from(world.cursor.rank())
}
