//! Finds the knock-outs that need no contests of their own.
//!
//! A word is *silent* if its knock-out lives exactly as the whole genome does. Candidates are knocked out
//! many at a time, and a group that changes anything is bisected.

use rayon::prelude::*;
use refugium_genome::{Genome, Op};
use refugium_scenario::Result;

use super::knockout::knock_out_words;
use super::profile::InstructionCounts;
use crate::behavior::Behavior;
use crate::contest::{CancellationToken, ContestOptions};

/// How the knock-out of one word gets its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum KnockoutPlan {
    Silent,
    Compete,
    /// Only silent words lie between it and an equal word at this address, so both knock-outs act at the same ticks.
    SameAs(usize),
}

/// One plan for each word. `counts` is by address.
pub(super) fn plan_knockouts(
    genome: &Genome,
    counts: &[InstructionCounts],
    options: &ContestOptions,
    cancellation: &CancellationToken,
) -> Result<Vec<KnockoutPlan>> {
    let words = genome.words();
    let mut is_target = vec![false; words.len()];
    for address in counts.iter().filter_map(|count| count.target.flatten()) {
        is_target[address] = true;
    }
    let is_candidate = |&address: &usize| {
        let op = words[address].op();
        let is_local = op == Op::Nop || Behavior::from_op(op) == Behavior::Compute;
        !is_target[address] && (is_local || counts[address].runs == 0)
    };
    let mut options = options.clone();
    // The same copying error makes different mutants of different words.
    options.setup.rules.mutation_rate = 0.0;
    let screen = Screen { genome, options, cancellation };

    // Two knock-outs can cancel out, as a push and its pop do. So each word is tested in two groups, which
    // have no other word in common: the strides are coprime, and their product exceeds the length.
    let mut silent: Vec<usize> = (0..words.len()).filter(is_candidate).collect();
    let first_stride = words.len().isqrt() + 1;
    for (seed, stride) in [(1, first_stride), (2, first_stride + 1)] {
        let screen_group = |remainder| {
            let group: Vec<_> =
                silent.iter().copied().filter(|address| address % stride == remainder).collect();
            screen.find_silent_words(&group, seed)
        };
        let groups = (0..stride).into_par_iter().with_max_len(1).map(screen_group);
        silent = groups.collect::<Result<Vec<_>>>()?.concat();
    }

    let mut plans = vec![KnockoutPlan::Compete; words.len()];
    for address in silent {
        plans[address] = KnockoutPlan::Silent;
    }
    let mut previous: Option<usize> = None;
    for (address, plan) in plans.iter_mut().enumerate() {
        if *plan == KnockoutPlan::Silent {
            continue;
        }
        // Any other instruction can jump, be jumped to, or pass a value to its repetition.
        let is_repeatable = Behavior::from_op(words[address].op()) == Behavior::Other
            && words[address].op() != Op::Nop
            && !is_target[address];
        match previous.filter(|&first| is_repeatable && words[first] == words[address]) {
            Some(first) => *plan = KnockoutPlan::SameAs(first),
            None => previous = Some(address),
        }
    }
    Ok(plans)
}

struct Screen<'a> {
    genome: &'a Genome,
    options: ContestOptions,
    cancellation: &'a CancellationToken,
}

impl Screen<'_> {
    fn find_silent_words(&self, addresses: &[usize], seed: u64) -> Result<Vec<usize>> {
        if addresses.is_empty() {
            return Ok(Vec::new());
        }
        let mutant = knock_out_words(self.genome, addresses);
        let contests = [[&mutant, self.genome], [self.genome, &mutant]];
        if self.options.has_identical_runs(contests, seed, self.cancellation)? {
            return Ok(addresses.to_vec());
        }
        if addresses.len() == 1 {
            return Ok(Vec::new());
        }
        let (first, second) = addresses.split_at(addresses.len() / 2);
        Ok([self.find_silent_words(first, seed)?, self.find_silent_words(second, seed)?].concat())
    }
}
