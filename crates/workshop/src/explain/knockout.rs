//! What becomes of a species when one of its words is put out of action.

use std::collections::BTreeSet;

use refugium_genome::{Genome, Op, Word};
use refugium_scenario::Result;
use schemars::JsonSchema;
use serde::Serialize;

use crate::contest::{CancellationToken, ContestOptions};
use crate::habitat::{Habitat, SANDBOX_SIDE, estimate_generation_ticks};
use crate::interval::{Interval, get_student_quantile};
use crate::strain::Strain;

/// The fewest rounds in which winning all of them is significant at `CONFIDENCE`.
const MAX_ROUNDS: u64 = 8;
/// A knock-out whose mean is within `MIN_EFFECT` of a half after this many rounds is neutral.
const MIN_ROUNDS: u64 = 4;
/// Strict, since a genome has many words and each is a chance to be wrong.
const CONFIDENCE: f64 = 0.99;
/// A share nearer to a half than this is neutral, however sure.
const MIN_EFFECT: f64 = 0.05;
const GENERATIONS: u64 = 10;
/// The longest genome whose knock-outs have the whole sandbox.
pub(super) const MAX_FULL_SIZE_WORDS: u32 = 50;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Knockout {
    pub impact: Impact,
    /// Its share of the living in contests against the whole genome, with a 99% confidence interval.
    /// None are played unless both can breed.
    pub share: Option<Interval>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Impact {
    /// Even without rivals, no grandchild or later descendant is alive after ten generations' time.
    Lethal,
    Harmful,
    /// The contests show no clear difference.
    Neutral,
    Better,
}

impl Knockout {
    /// Of a knock-out that lives exactly as the whole genome does.
    pub(super) const SILENT: Knockout =
        Knockout { impact: Impact::Neutral, share: Some(Interval { mean: 0.5, low: 0.5, high: 0.5 }) };
}

/// A `nop` that nothing in `genome` searches for.
pub(super) fn create_inert_word(genome: &Genome) -> Word {
    let used: BTreeSet<u32> = genome.words().iter().map(|word| word.operand()).collect();
    let unused = (1..=Word::MAX_OPERAND).rev().find(|label| !used.contains(label));
    Word::new(Op::Nop, unused.expect("there are more labels than words"))
}

/// The genome with the words at `addresses` made inert. Its length stays the same.
pub fn knock_out_words(genome: &Genome, addresses: &[usize]) -> Genome {
    let (mut words, inert_word) = (genome.words().to_vec(), create_inert_word(genome));
    for &address in addresses {
        words[address] = inert_word;
    }
    Genome::new(&words).expect("the length is the same")
}

/// The small world in which knock-outs compete, for ten times as long as a child takes.
pub fn build_knockout_options(
    genome: &Genome,
    habitat: &Habitat,
    ticks_per_child: Option<u64>,
) -> ContestOptions {
    let (rules, words) = (habitat.rules(), genome.words().len() as i64);
    // Enough for one child. A founder's fortune would hide what a word does for an animal's income.
    let cputime = rules.start_cputime.min(100 + 2 * words * rules.memory_price as i64);
    // A long genome has more knock-outs, and each takes longer, so they get less room.
    let side = (SANDBOX_SIDE * MAX_FULL_SIZE_WORDS / words as u32).clamp(SANDBOX_SIDE / 2, SANDBOX_SIDE);
    ContestOptions {
        setup: habitat.resize(side, side),
        terrain: habitat.resize_terrain(side, side),
        animal_count: 24,
        cputime,
        ticks: GENERATIONS * estimate_generation_ticks(genome, ticks_per_child),
    }
}

pub(super) struct KnockoutRunner<'a> {
    genome: &'a Genome,
    options: &'a ContestOptions,
    cancellation: &'a CancellationToken,
    pub is_viable: bool,
    /// Without it, up to `MAX_ROUNDS` are played, and a neutral knock-out has a wider interval.
    fixed_round_count: Option<u64>,
}

impl<'a> KnockoutRunner<'a> {
    pub fn new(
        genome: &'a Genome,
        options: &'a ContestOptions,
        cancellation: &'a CancellationToken,
    ) -> Result<KnockoutRunner<'a>> {
        let is_viable = is_viable(genome, options)?;
        Ok(KnockoutRunner { genome, options, cancellation, is_viable, fixed_round_count: None })
    }

    pub fn with_fixed_rounds(self, round_count: u64) -> KnockoutRunner<'a> {
        KnockoutRunner { fixed_round_count: Some(round_count), ..self }
    }

    pub fn test_mutant(&self, mutant: &Genome) -> Result<Knockout> {
        self.cancellation.check_cancelled()?;
        let impact = match (self.is_viable, is_viable(mutant, self.options)?) {
            (true, true) => return self.compete(mutant),
            (true, false) => Impact::Lethal,
            (false, false) => Impact::Neutral,
            (false, true) => Impact::Better,
        };
        Ok(Knockout { impact, share: None })
    }

    fn compete(&self, mutant: &Genome) -> Result<Knockout> {
        let strains = [mutant, self.genome].map(Strain::from_genome);
        let mut fractions = Vec::new();
        for seed in 1..=self.fixed_round_count.unwrap_or(MAX_ROUNDS) {
            let contests = self.options.run_round(&strains.each_ref(), seed, self.cancellation)?;
            // A contest in which neither has a living descendant is a tie.
            let leads = contests.iter().map(|results| results[0].fraction - results[1].fraction);
            fractions.push(0.5 + leads.sum::<f64>() / 4.0);
            let effect = (fractions.iter().sum::<f64>() / seed as f64 - 0.5).abs();
            // If the two contests of a round mirror each other exactly, the word makes no difference at all.
            let is_exact_tie = seed == 2 && fractions.iter().all(|fraction| (fraction - 0.5).abs() < 1e-9);
            let is_neutral =
                is_exact_tie || (seed == MIN_ROUNDS && effect <= MIN_EFFECT) || is_futile(&fractions);
            if self.fixed_round_count.is_none() && is_neutral {
                break;
            }
        }
        let interval = Interval::from_fractions(&fractions, 0.5, CONFIDENCE);
        let is_significant = interval.high < 0.5 || interval.low > 0.5;
        let impact = if !is_significant || (interval.mean - 0.5).abs() <= MIN_EFFECT {
            Impact::Neutral
        } else if interval.mean < 0.5 {
            Impact::Harmful
        } else {
            Impact::Better
        };
        Ok(Knockout { impact, share: Some(interval) })
    }
}

/// Whether no results in the remaining rounds can make `fractions` significant after `MAX_ROUNDS`.
///
/// For `n` deviations from a half, Student's test rejects if `sum² / sum of squares > n·t² / (t² + n - 1)`. By
/// the Cauchy-Schwarz inequality, one more deviation raises that ratio by at most 1.
fn is_futile(fractions: &[f64]) -> bool {
    let deviations = fractions.iter().map(|fraction| fraction - 0.5);
    let sum: f64 = deviations.clone().sum();
    let sum_of_squares: f64 = deviations.map(|deviation| deviation * deviation).sum();
    let round_count = MAX_ROUNDS as f64;
    let t_squared = get_student_quantile(round_count, CONFIDENCE).powi(2);
    let max_ratio = sum * sum / sum_of_squares + round_count - fractions.len() as f64;
    max_ratio < round_count * t_squared / (t_squared + round_count - 1.0)
}

/// Judged at the end only: a broken copy loop can leave a few generations of scraps before its line ends.
fn is_viable(genome: &Genome, options: &ContestOptions) -> Result<bool> {
    let mut world = options.create_world(&[genome], 1)?;
    world.run_until(options.ticks);
    Ok(world.animals().any(|animal| animal.generation() >= 2))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn futile_rounds_cannot_become_significant() {
        let is_significant = |fractions: &[f64]| {
            let interval = Interval::from_fractions(fractions, 0.5, CONFIDENCE);
            interval.low > 0.5 || interval.high < 0.5
        };
        let mut futile_count = 0;
        for code in 0..7_usize.pow(4) {
            let played: Vec<f64> = (0..4).map(|digit| (code / 7_usize.pow(digit) % 7) as f64 / 6.0).collect();
            if !is_futile(&played) {
                continue;
            }
            futile_count += 1;
            // Equal results in the remaining rounds are the most favourable.
            for step in 0..=10 {
                let complete = [played.clone(), vec![f64::from(step) / 10.0; 4]].concat();
                assert!(!is_significant(&complete), "{complete:?}");
            }
        }
        assert!(futile_count > 1000, "{futile_count}");
        assert!(!is_futile(&[0.3, 0.35, 0.4, 0.3, 0.52]));
    }
}
