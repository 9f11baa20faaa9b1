//! Families that compete for one world.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use refugium_animals::{Animal, Placement, Setup, Site, Terrain, World};
use refugium_genome::Genome;
use refugium_scenario::{Error, Result};

use crate::strain::Strain;

/// A contest is sampled at least this many times, to end it once it is decided.
const MIN_SAMPLE_COUNT: u64 = 8;
const MAX_BATCH_TICKS: u64 = 20_000;
/// By default, a larger world is scaled down to this for contests: four times the default world.
pub(crate) const MAX_SQUARES: u32 = 12_800;
/// Two runs are compared this many times. Those that differ at all usually do so at the first.
const COMPARISON_COUNT: u64 = 16;

/// The conditions of a contest. Its seed replaces that of `setup`.
#[derive(Clone, Debug, PartialEq)]
pub struct ContestOptions {
    pub setup: Setup,
    pub terrain: Terrain,
    /// How many animals each entrant starts with.
    pub animal_count: u32,
    pub cputime: i64,
    pub ticks: u64,
}

/// One entrant's result in one contest.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ContestResult {
    /// Of the living animals that were born in the contest; 0 if there are none. Placed animals do not count.
    pub fraction: f64,
    pub is_extinct: bool,
}

/// Lets one thread stop the contests of another. Clones share the flag.
#[derive(Clone, Debug, Default)]
pub struct CancellationToken(Arc<AtomicBool>);

impl ContestOptions {
    /// Places the entrants in turn on random squares. The squares depend on `seed` alone.
    pub fn create_world(&self, entrants: &[&Genome], seed: u64) -> Result<World> {
        let strains: Vec<_> = entrants.iter().map(|genome| Strain::from_genome(genome)).collect();
        self.place_strains(&strains.iter().collect::<Vec<_>>(), seed)
    }

    fn place_strains(&self, entrants: &[&Strain], seed: u64) -> Result<World> {
        let mut world = World::new(Setup { seed, ..self.setup.clone() })?;
        world.apply_terrain(&self.terrain)?;
        for index in 0..self.animal_count {
            for entrant in entrants {
                let genome = entrant.sample_genome(seed, index.into()).clone();
                world.place(&Placement {
                    cputime: Some(self.cputime),
                    ..Placement::new(genome, Site::Random(1))
                })?;
            }
        }
        Ok(world)
    }

    /// Two contests on the same squares, the second with the entrants in reverse order, so that the effect of
    /// the starting squares cancels out. Both lists of results are in the order of `entrants`.
    pub(crate) fn run_round(
        &self,
        entrants: &[&Strain],
        seed: u64,
        cancellation: &CancellationToken,
    ) -> Result<[Vec<ContestResult>; 2]> {
        let reversed: Vec<_> = entrants.iter().rev().copied().collect();
        let (first, second) = rayon::join(
            || self.run_contest(entrants, seed, cancellation),
            || self.run_contest(&reversed, seed, cancellation),
        );
        Ok([first?, second?.into_iter().rev().collect()])
    }

    /// Whether the worlds of two pairs of entrants stay alike, in every animal's square, facing and cputime.
    pub(crate) fn has_identical_runs(
        &self,
        [first, second]: [[&Genome; 2]; 2],
        seed: u64,
        cancellation: &CancellationToken,
    ) -> Result<bool> {
        let mut worlds = [self.create_world(&first, seed)?, self.create_world(&second, seed)?];
        for comparison in 1..=COMPARISON_COUNT {
            cancellation.check_cancelled()?;
            for world in &mut worlds {
                world.run_until(self.ticks * comparison / COMPARISON_COUNT);
                world.take_events();
            }
            if !have_equal_animals(&worlds[0], &worlds[1]) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Ends early if no family is left, or only one that is still growing.
    fn run_contest(
        &self,
        entrants: &[&Strain],
        seed: u64,
        cancellation: &CancellationToken,
    ) -> Result<Vec<ContestResult>> {
        let mut world = self.place_strains(entrants, seed)?;
        mark_placed_animals(&mut world, |index| index % entrants.len());
        let batch_ticks = self.ticks.div_ceil(MIN_SAMPLE_COUNT).min(MAX_BATCH_TICKS);
        let mut previous_born_counts = vec![u32::MAX; entrants.len()];
        loop {
            cancellation.check_cancelled()?;
            world.run_until(self.ticks.min(world.tick() + batch_ticks));
            world.take_events();
            let mut born_counts = vec![0_u32; entrants.len()];
            let mut is_alive = vec![false; entrants.len()];
            for (animal, mark) in world.iter_marked_animals() {
                let index = mark as usize;
                is_alive[index] = true;
                born_counts[index] += u32::from(animal.generation() > 0);
            }
            let survivors: Vec<usize> = (0..entrants.len()).filter(|&index| is_alive[index]).collect();
            let is_decided = match survivors[..] {
                [] => true,
                [index] => born_counts[index] > previous_born_counts[index],
                _ => false,
            };
            if is_decided || world.tick() == self.ticks {
                let total = f64::from(born_counts.iter().sum::<u32>().max(1));
                let to_result = |index: usize| ContestResult {
                    fraction: f64::from(born_counts[index]) / total,
                    is_extinct: !is_alive[index],
                };
                return Ok((0..entrants.len()).map(to_result).collect());
            }
            previous_born_counts = born_counts;
        }
    }
}

/// Marks tell competitors apart even if they share a genome. `get_mark` is given each animal's index in order of placing.
pub(crate) fn mark_placed_animals(world: &mut World, get_mark: impl Fn(usize) -> usize) {
    let marks: Vec<_> = world.animals().map(|animal| get_mark(animal.id() as usize - 1) as u32).collect();
    world.set_marks(&marks);
}

/// Compares every animal's id, square, facing and cputime.
pub(crate) fn have_equal_animals(first: &World, second: &World) -> bool {
    let get_state = |animal: Animal| (animal.id(), animal.square(), animal.facing(), animal.cputime());
    first.animals().map(get_state).eq(second.animals().map(get_state))
}

impl CancellationToken {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn check_cancelled(&self) -> Result<()> {
        if self.0.load(Ordering::Relaxed) { Err(Error::system("cancelled")) } else { Ok(()) }
    }
}
