//! Finds the words of a genome that affect its behaviour.

use refugium_animals::World;
use refugium_genome::Genome;
use refugium_scenario::Result;

use crate::contest::{CancellationToken, ContestOptions, have_equal_animals};
use crate::explain::{build_knockout_options, knock_out_words};
use crate::habitat::{Habitat, remove_randomness};

/// Colonies are compared at this many ticks, each twice the previous, since most differ early.
const COMPARISON_COUNT: u32 = 6;

/// For each word, whether its knock-out changes any animal's square, facing or cputime in a small colony,
/// within ten generations. Runs on the calling thread.
pub fn find_informative_sites(
    genome: &Genome,
    habitat: &Habitat,
    cancellation: &CancellationToken,
) -> Result<Vec<bool>> {
    let options = build_knockout_options(genome, habitat, None);
    let options = ContestOptions { setup: remove_randomness(options.setup.clone()), ..options };
    let mut world = options.create_world(&[genome], 1)?;
    let mut checkpoints: Vec<(u64, World)> = Vec::new();
    for halving_count in (0..COMPARISON_COUNT).rev() {
        let tick = options.ticks >> halving_count;
        world.run_until(tick);
        checkpoints.push((tick, world.clone()));
    }
    let mut flags = Vec::new();
    for address in 0..genome.words().len() {
        cancellation.check_cancelled()?;
        let mut world = options.create_world(&[&knock_out_words(genome, &[address])], 1)?;
        flags.push(checkpoints.iter().any(|(tick, expected)| {
            world.run_until(*tick);
            !have_equal_animals(&world, expected)
        }));
    }
    Ok(flags)
}
