//! One world on several cores, as partitions of rows that are each a world with a scheduler of its own.
//!
//! Two turns can only affect each other through a square that both touch. Partitions therefore run side by side
//! up to the next turn that may reach over a boundary. They all wait for that one, which makes it the only
//! thing that two partitions must agree on. Animals are numbered, and species counted, once the tick is over.

mod boundary_turn;
mod partition;
mod policy;

use rayon::prelude::*;

use partition::{Partition, unpark_animals};
pub(super) use policy::ParallelismPolicy;

use super::census_log::CensusMerger;
use super::limit::BatchLimit;
use super::timing_wheel::{MAX_RANK, ScheduleKey};
use crate::rewards::PerformerCounts;
use crate::transitions::TransitionCache;
use crate::world::World;

/// Fewer turns than this are over before another thread could join in.
const MIN_PARALLEL_TURNS: usize = 32;

struct PartitionedWorld {
    partitions: Vec<Partition>,
    /// Holds no rows, and borrows the animals that a boundary turn needs.
    staging: Partition,
    census_merger: CensusMerger,
    /// The highest rank that is not provisional.
    last_rank: u32,
    barrier_count: u64,
}

/// Runs like one scheduler, and returns how often the partitions waited for each other.
pub(super) fn run_partitions(
    world: &mut World,
    last_tick: u64,
    partition_count: usize,
    limit: BatchLimit,
) -> u64 {
    // A thread outside the pool would go to sleep at every barrier.
    rayon::scope(|_| {
        let mut partitioned = PartitionedWorld::split(world, partition_count);
        partitioned.finish_tick(world, true);
        loop {
            world.tick += 1;
            world.scheduler_stats.parallel_tick_count += 1;
            partitioned.dispatch_tick();
            world.pay_income();
            let worlds = || partitioned.partitions.iter().map(|partition| &partition.world);
            let cost: u64 =
                worlds().chain([&*world]).map(|world| world.scheduler_stats().estimate_cost()).sum();
            let has_next_tick = world.tick < last_tick
                && partitioned.last_rank <= MAX_RANK
                && !limit.is_reached(cost)
                && worlds().any(|world| world.population() > 0);
            partitioned.finish_tick(world, has_next_tick);
            if !has_next_tick {
                return partitioned.join(world);
            }
        }
    })
}

impl PartitionedWorld {
    fn split(world: &mut World, partition_count: usize) -> PartitionedWorld {
        unpark_animals(world);
        if world.population.last_rank > MAX_RANK / 2 {
            world.population.renumber_ranks();
        }
        let get_first_row = |index: usize| (index * world.height() as usize).div_ceil(partition_count) as u32;
        let build_partition =
            |index| Partition::new(world, index, get_first_row(index)..get_first_row(index + 1));
        let mut partitions: Vec<_> = (0..partition_count).map(build_partition).collect();
        let staging = Partition::new(world, partition_count, 0..0);
        let mut entries: Vec<_> =
            partitions.par_iter_mut().map(|partition| partition.populate(world)).collect();
        entries.push(Vec::new());

        let last_rank = std::mem::take(&mut world.population).last_rank;
        world.replace_cache(TransitionCache::new(world.limits(), world.list_known_tasks()));
        if let Some(meadow) = &mut world.meadow {
            meadow.performers = PerformerCounts::default();
        }
        partitions.par_iter_mut().for_each(Partition::register_animals);
        let census_merger = CensusMerger::new(entries);
        PartitionedWorld { partitions, staging, census_merger, last_rank, barrier_count: 0 }
    }

    /// Merges the partitions' logs into `world.census`, and numbers the newborn. Opens the next tick if
    /// `has_next_tick`.
    fn finish_tick(&mut self, world: &mut World, has_next_tick: bool) {
        let all = std::iter::once(&mut self.staging).chain(&mut self.partitions);
        let births: Vec<_> =
            all.map(|partition| self.census_merger.collect_log(&mut partition.boundary().log)).collect();
        if world.has_logic()
            && world
                .meadow_rules()
                .is_some_and(|rules| (world.tick + 1).is_multiple_of(rules.eat_every.into()))
        {
            self.share_performer_counts();
        }
        let (id, rank) = (world.animals_created, self.last_rank);
        // All at once, since the others would wait for each.
        let needs_compaction =
            self.partitions.iter().any(|partition| partition.scheduler.is_cache_full(&partition.world));
        let advance_partition = |(index, partition): (usize, &mut Partition)| {
            for list_index in [0, index + 1] {
                partition.number_newborn(enumerate_merged(&births, list_index), id, rank);
            }
            if has_next_tick {
                partition.open_tick(needs_compaction);
            }
        };
        // In this order a partition is mostly opened by the thread that then dispatches it, whose caches it fills.
        rayon::join(
            || self.partitions.par_iter_mut().enumerate().for_each(advance_partition),
            || self.census_merger.apply_updates(world),
        );
        let birth_count: usize = births.iter().map(Vec::len).sum();
        (world.animals_created, self.last_rank) = (id + birth_count as u64, rank + birth_count as u32);
    }

    /// A task's pay depends on its performers in the whole world.
    fn share_performer_counts(&mut self) {
        self.partitions.par_iter_mut().for_each(|partition| partition.world.sync_all_tasks());
        let mut total = PerformerCounts::default();
        for meadow in self.partitions.iter().flat_map(|partition| &partition.world.meadow) {
            total += meadow.performers;
        }
        for meadow in self.partitions.iter_mut().flat_map(|partition| &mut partition.world.meadow) {
            meadow.global_performers = Some(total);
        }
    }

    fn dispatch_tick(&mut self) {
        let mut turns: Vec<_> = self.partitions.iter_mut().flat_map(Partition::list_boundary_turns).collect();
        turns.sort_unstable_by_key(|&(rank, _)| rank);
        turns.dedup();
        for (rank, square) in turns {
            self.dispatch_before(rank);
            boundary_turn::run_boundary_turn(&mut self.partitions, &mut self.staging, rank, square);
        }
        self.dispatch_before(ScheduleKey::RANK_LIMIT);
        self.partitions.iter_mut().for_each(|partition| partition.world.pay_income());
    }

    fn dispatch_before(&mut self, rank: u32) {
        self.barrier_count += 1;
        let dispatch =
            |partition: &mut Partition| partition.scheduler.dispatch_before(&mut partition.world, rank);
        let is_busy = |partition: &Partition| {
            partition
                .scheduler
                .wheel
                .upcoming_keys()
                .get(MIN_PARALLEL_TURNS)
                .is_some_and(|key| key.rank() < rank)
        };
        if self.partitions.iter().any(is_busy) {
            self.partitions.par_iter_mut().for_each(dispatch);
        } else {
            self.partitions.iter_mut().for_each(dispatch);
        }
    }

    fn join(mut self, world: &mut World) -> u64 {
        self.partitions.push(self.staging);
        let entries = self.census_merger.into_entries();
        self.partitions
            .par_iter_mut()
            .zip(entries)
            .for_each(|(partition, entries)| partition.finish(&entries));
        world.replace_cache(TransitionCache::new(world.limits(), world.list_known_tasks()));
        self.partitions.into_iter().for_each(|partition| partition.merge_into(world));
        world.population.last_rank = self.last_rank;
        self.barrier_count
    }
}

/// The items of one of several sorted lists, each with the position that it has among all, counted from 1.
fn enumerate_merged<T>(
    lists: &[Vec<(u64, T)>],
    list_index: usize,
) -> impl DoubleEndedIterator<Item = (u64, &(u64, T))> {
    let mut positions: Vec<u64> = (1..=lists[list_index].len() as u64).collect();
    for (_, other) in lists.iter().enumerate().filter(|&(index, _)| index != list_index) {
        let mut earlier_count = 0;
        for (position, (key, _)) in positions.iter_mut().zip(&lists[list_index]) {
            earlier_count +=
                other[earlier_count..].iter().take_while(|(other_key, _)| other_key < key).count();
            *position += earlier_count as u64;
        }
    }
    positions.into_iter().zip(&lists[list_index])
}
