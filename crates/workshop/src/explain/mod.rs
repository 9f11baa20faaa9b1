//! Annotates a genome, line by line, with what was seen of it and what happens without it.

mod knockout;
mod profile;
mod screening;
mod senses;
mod structure;
mod tasks;

use std::ops::Range;

use rayon::prelude::*;
use refugium_genome::{Genome, Word};
use refugium_scenario::Result;
use schemars::JsonSchema;
use serde::Serialize;

pub use knockout::{Impact, Knockout, build_knockout_options, knock_out_words};
pub use senses::{Sense, SenseEffect, Senses};
pub use structure::{Loop, ThreadEntry};
pub use tasks::TaskRequirement;

use crate::ancestry::{Mutation, list_mutations};
use crate::check::{Check, check_genome};
use crate::contest::{CancellationToken, ContestOptions};
use crate::habitat::{Habitat, estimate_generation_ticks};
use crate::subject::GenomeUnderTest;
use knockout::KnockoutRunner;
use profile::{InstructionCounts, Profile};
use screening::{KnockoutPlan, plan_knockouts};
use senses::test_senses;
use structure::Structure;
use tasks::TaskKnockouts;

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Explanation {
    pub check: Check,
    /// One for each word.
    pub lines: Vec<ExplainedLine>,
    pub loops: Vec<Loop>,
    pub threads: Vec<ThreadEntry>,
    /// One founder, whose children are taken away.
    pub alone: Observation,
    /// A whole family in a small world that it shares with a built-in founder's.
    pub crowd: Observation,
    /// Whether its line goes on where the knock-outs are tried. If not, none can be lethal or harmful.
    pub viable: bool,
    /// One for each logic task that it performs.
    pub tasks: Vec<TaskRequirement>,
    /// Unless the genome has no sense.
    pub senses: Option<Senses>,
    /// Since its founder, oldest first.
    pub mutations: Vec<Mutation>,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct ExplainedLine {
    pub address: usize,
    pub line: usize,
    #[schemars(with = "u32")]
    pub word: Word,
    /// The word as it assembles.
    pub text: String,
    /// The word with a name for its label.
    pub readable: String,
    /// How many loops it lies inside.
    pub depth: usize,
    /// Which of the explanation's threads run it, counted from 1.
    pub threads: Vec<usize>,
    pub alone: Usage,
    pub crowd: Usage,
    pub note: String,
    pub knockout: Knockout,
    /// The logic tasks that are lost without it.
    pub lost_tasks: Vec<String>,
    /// Which of the mutations brought it, counted from 1.
    pub mutation: Option<usize>,
}

/// A copy of a word that is run in the unborn child counts for the word itself.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Usage {
    pub runs: u64,
    /// All the runs, if there was no child.
    pub runs_per_child: f64,
    /// Including the memory that it bought.
    pub cputime: u64,
    /// Of all the cputime that was spent.
    pub share: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Observation {
    pub ticks: u64,
    pub children: u64,
    pub total: Usage,
    /// The part of the total that ran in blank or computed words.
    pub elsewhere: Usage,
}

/// Uses every thread of the ambient rayon pool, which never changes the result. Calls `on_progress` with the
/// number of words each time that one has been knocked out.
pub fn explain_genome(
    subject: &GenomeUnderTest,
    habitat: &Habitat,
    cancellation: &CancellationToken,
    on_progress: impl Fn(u64) + Sync,
) -> Result<Explanation> {
    let check = check_genome(subject, habitat)?;
    let words = subject.words();
    let ticks_per_child = check.breeding.map(|breeding| breeding.ticks_per_child);
    let generation_ticks = estimate_generation_ticks(subject.genome(), ticks_per_child);
    let options = build_knockout_options(subject.genome(), habitat, ticks_per_child);
    let (alone, crowd) = rayon::join(
        || Profile::measure_alone(subject, habitat),
        || Profile::measure_in_crowd(subject, habitat, &options),
    );
    let (alone, crowd) = (alone?, crowd?);
    let seen: Vec<InstructionCounts> =
        alone.counts.iter().zip(&crowd.counts).map(|(alone, crowd)| alone.merge(crowd)).collect();
    let task_knockouts = TaskKnockouts::measure(subject, habitat, cancellation)?;
    let (senses, knockouts) = rayon::join(
        || test_senses(subject, habitat, &seen, generation_ticks, cancellation),
        || test_knockouts(subject.genome(), &seen, &options, cancellation, &on_progress),
    );
    let (senses, (knockouts, viable)) = (senses?, knockouts?);
    let structure = Structure::new(subject, &seen);
    let mutations = list_mutations(subject);
    let line = |(address, &word): (usize, &Word)| {
        let line = subject.line(address);
        let introduced_word =
            |mutation: &Mutation| mutation.edits.iter().any(|edit| edit.current_address == Some(address));
        ExplainedLine {
            address,
            line,
            word,
            text: word.to_string(),
            readable: structure.format_with_label(address),
            depth: structure.get_loop_depth(address),
            threads: structure.list_thread_numbers(address),
            alone: compute_usage(&alone, address..address + 1),
            crowd: compute_usage(&crowd, address..address + 1),
            note: structure.describe_word(address),
            knockout: knockouts[address],
            lost_tasks: task_knockouts.list_lost_tasks(address),
            mutation: mutations.iter().rposition(introduced_word).map(|index| index + 1),
        }
    };
    let observation = |profile: &Profile| Observation {
        ticks: profile.ticks,
        children: profile.births,
        total: compute_usage(profile, 0..words.len() + 1),
        elsewhere: compute_usage(profile, words.len()..words.len() + 1),
    };
    Ok(Explanation {
        check,
        lines: words.iter().enumerate().map(line).collect(),
        loops: structure.list_loops(),
        threads: structure.list_thread_entries(),
        alone: observation(&alone),
        crowd: observation(&crowd),
        viable,
        tasks: task_knockouts.list_requirements(subject),
        senses,
        mutations,
    })
}

/// The knock-out of each word, and whether `genome` itself is viable.
fn test_knockouts(
    genome: &Genome,
    counts: &[InstructionCounts],
    options: &ContestOptions,
    cancellation: &CancellationToken,
    on_progress: &(impl Fn(u64) + Sync),
) -> Result<(Vec<Knockout>, bool)> {
    let runner = KnockoutRunner::new(genome, options, cancellation)?;
    let plans = match runner.is_viable {
        true => plan_knockouts(genome, counts, options, cancellation)?,
        false => vec![KnockoutPlan::Compete; genome.words().len()],
    };
    let test_word = |(address, &plan): (usize, &KnockoutPlan)| {
        let knockout = match plan {
            KnockoutPlan::Compete => runner.test_mutant(&knock_out_words(genome, &[address])),
            KnockoutPlan::Silent | KnockoutPlan::SameAs(_) => Ok(Knockout::SILENT),
        };
        on_progress(plans.len() as u64);
        knockout
    };
    let mut knockouts: Vec<_> =
        plans.par_iter().enumerate().with_max_len(1).map(test_word).collect::<Result<_>>()?;
    for (address, &plan) in plans.iter().enumerate() {
        if let KnockoutPlan::SameAs(first) = plan {
            knockouts[address] = knockouts[first];
        }
    }
    Ok((knockouts, runner.is_viable))
}

fn compute_usage(profile: &Profile, addresses: Range<usize>) -> Usage {
    let spent = |counts: &[InstructionCounts]| counts.iter().map(|it| it.cputime).sum::<u64>();
    let counts = &profile.counts[addresses];
    let (runs, cputime) = (counts.iter().map(|it| it.runs).sum(), spent(counts));
    let ratio = |part: u64, total: u64| part as f64 / total.max(1) as f64;
    Usage {
        runs,
        runs_per_child: ratio(runs, profile.births),
        cputime,
        share: ratio(cputime, spent(&profile.counts)),
    }
}
