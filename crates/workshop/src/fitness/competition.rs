//! One contest of an assay: challengers replace a part of an established population.

use refugium_animals::{Area, Placement, Site, Square, Terrain, World};
use refugium_scenario::Result;

use super::estimator::{SAMPLES_PER_GENERATION, Trajectory};
use super::options::AssayOptions;
use super::resident::EstablishedPopulation;
use crate::contest::{CancellationToken, mark_placed_animals};
use crate::strain::{Strain, hash_index};

const RESIDENT: usize = 0;
const CHALLENGER: usize = 1;
/// Added to a round's seed, to make independent random streams.
const ASSIGNMENT_STREAM: u64 = 1;
const HANDICAP_STREAM: u64 = 2;
const PHASE_STREAM: u64 = 3;

pub(super) struct Competition<'a> {
    /// By mark: the resident, then the challenger.
    pub strains: [&'a Strain; 2],
    pub population: &'a EstablishedPopulation,
    pub terrain: &'a Terrain,
    pub generation_ticks: f64,
    pub options: &'a AssayOptions,
    pub cancellation: &'a CancellationToken,
}

pub(super) struct Outcome {
    pub trajectory: Trajectory,
    /// The number of residents and of challengers at each sample.
    counts: Vec<[u32; 2]>,
    /// Whether a challenger's grandchild or later descendant was ever sampled.
    pub has_grandchild: bool,
}

impl Outcome {
    pub fn introduced_count(&self) -> u32 {
        self.counts[0][CHALLENGER]
    }

    /// Whether each side had exactly the numbers that the other side had in `other`.
    pub fn is_mirror_of(&self, other: &Outcome) -> bool {
        let mirrored = other.counts.iter().map(|&[residents, challengers]| [challengers, residents]);
        self.counts.iter().copied().eq(mirrored)
    }
}

impl Competition<'_> {
    /// Two contests whose challengers start on disjoint squares or, at a fraction of a half, complementary ones.
    pub fn run_round(&self) -> Result<[Outcome; 2]> {
        let (first, second) = rayon::join(|| self.run_contest(false), || self.run_contest(true));
        Ok([first?, second?])
    }

    fn run_contest(&self, is_reversed: bool) -> Result<Outcome> {
        let mut world = self.create_world(is_reversed)?;
        let mut outcome = Outcome { trajectory: Vec::new(), counts: Vec::new(), has_grandchild: false };
        // Each round samples at a phase of its own, so that periodic breeding cannot bias all of them alike.
        let phase = draw_fraction(world.seed().wrapping_add(PHASE_STREAM), 0) - 0.5;
        let sample_ticks = self.generation_ticks / SAMPLES_PER_GENERATION as f64;
        for sample in 0..=self.options.generations * SAMPLES_PER_GENERATION {
            self.cancellation.check_cancelled()?;
            if sample > 0 {
                world.run_until(((sample as f64 + phase) * sample_ticks) as u64);
            }
            world.take_events();
            if sample > 0 && self.options.handicap > 0.0 {
                self.cull_challengers(&mut world, sample)?;
            }
            let mut counts = [0; 2];
            for (animal, mark) in world.iter_marked_animals() {
                outcome.has_grandchild |= mark as usize == CHALLENGER && animal.generation() >= 2;
                counts[mark as usize] += 1;
            }
            if counts == [0, 0] {
                break;
            }
            outcome.counts.push(counts);
            outcome.trajectory.push(f64::from(counts[CHALLENGER]) / f64::from(counts[0] + counts[1]));
            if counts[CHALLENGER] == 0 || (counts[RESIDENT] == 0 && outcome.has_grandchild) {
                break;
            }
        }
        Ok(outcome)
    }

    /// Every animal of both sides restarts as a newborn, so that neither side has an advantage.
    fn create_world(&self, is_reversed: bool) -> Result<World> {
        let EstablishedPopulation { setup, animals, .. } = self.population;
        // An even number can be split in half.
        let animals = &animals[animals.len() % 2..];
        let mut order: Vec<usize> = (0..animals.len()).collect();
        order.sort_by_cached_key(|&index| {
            hash_index(setup.seed.wrapping_add(ASSIGNMENT_STREAM), index as u64)
        });
        if is_reversed {
            order.reverse();
        }
        let challenger_count = (animals.len() as f64 * self.options.fraction).round() as usize;
        let mut marks = vec![RESIDENT; animals.len()];
        for &index in &order[..challenger_count.clamp(1, animals.len() - 1)] {
            marks[index] = CHALLENGER;
        }

        let mut world = World::new(setup.clone())?;
        world.apply_terrain(self.terrain)?;
        for (index, animal) in animals.iter().enumerate() {
            let genome = self.strains[marks[index]].sample_genome(setup.seed, index as u64);
            world.place(&Placement {
                facing: Some(animal.facing),
                cputime: Some(animal.cputime),
                ..Placement::new(genome.clone(), Site::At(animal.square))
            })?;
        }
        mark_placed_animals(&mut world, |index| marks[index]);
        Ok(world)
    }

    fn cull_challengers(&self, world: &mut World, sample: u64) -> Result<()> {
        // Two square roots are a fourth root that is the same on every platform.
        const { assert!(SAMPLES_PER_GENERATION == 4) };
        let survival_probability = (1.0 - self.options.handicap).sqrt().sqrt();
        let seed = hash_index(world.seed().wrapping_add(HANDICAP_STREAM), sample);
        let mut squares = Vec::new();
        for (animal, mark) in world.iter_marked_animals() {
            if mark as usize == CHALLENGER && draw_fraction(seed, animal.id()) > survival_probability {
                squares.push(animal.square());
            }
        }
        for Square { x, y } in squares {
            world.remove(Area { x, y, width: 1, height: 1 }, 1.0)?;
        }
        Ok(())
    }
}

/// From 0 to 1.
fn draw_fraction(seed: u64, index: u64) -> f64 {
    hash_index(seed, index) as f64 / u64::MAX as f64
}
