//! Whether an animal's senses change what it does, and whether they pay, in its world's own terrain.
//!
//! A sense is knocked out by replacing it with instructions that push a constant: its median reading. The
//! stack and the timing stay the same, and so does a decision that always went one way.

use foldhash::HashMap;
use rayon::prelude::*;
use refugium_animals::{Square, World};
use refugium_genome::{Genome, Op, Word};
use refugium_scenario::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::knockout::{Impact, Knockout, KnockoutRunner, MAX_FULL_SIZE_WORDS, create_inert_word};
use super::profile::InstructionCounts;
use crate::contest::{CancellationToken, ContestOptions, MAX_SQUARES};
use crate::habitat::{Habitat, estimate_established_population};
use crate::subject::GenomeUnderTest;

const SENSES: [Op; 3] = [Op::Smell, Op::Look, Op::PushCpuTime];
/// Long enough for the starting food and cputime to be used up, after which the terrain matters.
const MIN_TICKS: u64 = 40_000;
const GENERATIONS: u64 = 10;
const ROUND_COUNT: u64 = 12;

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Senses {
    /// One for each of `smell`, `look` and `pushCpuTime` that the genome has.
    pub instructions: Vec<Sense>,
    /// Of `smell` and `look` together, if either changes behaviour. `pushCpuTime` does not sense the world.
    pub knockout: Option<Knockout>,
    /// That result as a sentence.
    pub summary: String,
    /// The size of the world in which they were tested, and the length of a contest.
    pub width: u32,
    pub height: u32,
    pub ticks: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Sense {
    pub instruction: String,
    pub lines: Vec<usize>,
    pub effect: SenseEffect,
    /// The instructions that replace it in its knock-out.
    pub replacement: Vec<String>,
    /// Of this sense alone, if it changes behaviour.
    pub knockout: Option<Knockout>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SenseEffect {
    NeverExecuted,
    /// It is executed, but a population that reads a constant instead lives exactly the same lives.
    NoEffect,
    #[serde(rename = "changes_behaviour")]
    ChangesBehavior,
    /// The replacement of `look` makes a genome longer, and this one does not breed true at that length.
    Untestable,
}

/// The words that replace each instruction.
type Replacements = Vec<(Op, Vec<Word>)>;

/// The values that each execution of an instruction pushed.
type Readings = HashMap<Op, Vec<Vec<i32>>>;

struct SenseTester<'a> {
    genome: &'a Genome,
    options: ContestOptions,
    cancellation: &'a CancellationToken,
}

/// `counts` is by address. Returns `None` if the genome has no sense.
pub(super) fn test_senses(
    subject: &GenomeUnderTest,
    habitat: &Habitat,
    counts: &[InstructionCounts],
    generation_ticks: u64,
    cancellation: &CancellationToken,
) -> Result<Option<Senses>> {
    let (genome, words) = (subject.genome(), subject.words());
    let list_addresses = |op: Op| (0..words.len()).filter(move |&address| words[address].op() == op);
    let ops: Vec<Op> = SENSES.into_iter().filter(|&op| list_addresses(op).next().is_some()).collect();
    if ops.is_empty() {
        return Ok(None);
    }
    let tester =
        SenseTester { genome, options: build_options(genome, habitat, generation_ticks), cancellation };
    let (readings, is_viable) = tester.sample_readings(generation_ticks)?;
    let build_replacement = |op: Op| (op, choose_replacement(op, readings.get(&op), genome));

    let test_sense = |&op: &Op| {
        let replacements = vec![build_replacement(op)];
        let is_executed =
            readings.contains_key(&op) || list_addresses(op).any(|address| counts[address].runs > 0);
        let effect =
            if is_executed { tester.find_effect(&replacements)? } else { SenseEffect::NeverExecuted };
        let mut lines: Vec<_> = list_addresses(op).map(|address| subject.line(address)).collect();
        lines.dedup();
        Ok(Sense {
            instruction: op.name().into(),
            lines,
            effect,
            replacement: replacements[0].1.iter().map(Word::to_string).collect(),
            knockout: (effect == SenseEffect::ChangesBehavior)
                .then(|| tester.compete(&replacements))
                .transpose()?,
        })
    };
    let instructions: Vec<Sense> = ops.par_iter().map(test_sense).collect::<Result<_>>()?;

    let external: Vec<_> = ops.iter().zip(&instructions).filter(|&(&op, _)| op != Op::PushCpuTime).collect();
    let used: Vec<_> = external.iter().filter(|(_, sense)| sense.knockout.is_some()).collect();
    let knockout = match used[..] {
        [] => None,
        [(_, sense)] => sense.knockout,
        _ => Some(tester.compete(&used.iter().map(|&&(&op, _)| build_replacement(op)).collect())?),
    };
    let is_untestable = external.iter().any(|(_, sense)| sense.effect == SenseEffect::Untestable);
    let ContestOptions { setup, ticks, .. } = tester.options;
    let mut summary = build_summary(knockout, is_untestable);
    if !is_viable {
        summary += " Its population dies out in this world, so the test says little.";
    }
    Ok(Some(Senses { instructions, knockout, summary, width: setup.width, height: setup.height, ticks }))
}

/// The habitat at its own size, where that is affordable, with an established population of two entrants.
fn build_options(genome: &Genome, habitat: &Habitat, generation_ticks: u64) -> ContestOptions {
    let word_count = (genome.words().len() as u32).max(MAX_FULL_SIZE_WORDS);
    let (width, height) = habitat.fit_size(MAX_SQUARES * MAX_FULL_SIZE_WORDS / word_count);
    let (mut setup, terrain) = (habitat.resize(width, height), habitat.resize_terrain(width, height));
    // A knock-out must not regain its sense.
    setup.rules.mutation_rate = 0.0;
    ContestOptions {
        animal_count: (estimate_established_population(&setup, &terrain) / 2).max(1),
        cputime: setup.rules.start_cputime,
        ticks: MIN_TICKS.max(GENERATIONS * generation_ticks),
        setup,
        terrain,
    }
}

fn build_summary(knockout: Option<Knockout>, is_untestable: bool) -> String {
    let Some(Knockout { impact, share }) = knockout else {
        return match is_untestable {
            true => {
                "`look` cannot be knocked out: that takes three more words, at which it does not breed true."
                    .into()
            }
            false => "Nothing that it does depends on `smell` or `look`.".into(),
        };
    };
    let verdict = match impact {
        Impact::Lethal => "is lethal",
        Impact::Harmful => "is harmful",
        Impact::Neutral => "makes no clear difference",
        Impact::Better => "is an improvement",
    };
    let evidence = share.map_or(String::new(), |share| {
        let [mean, low, high] = [share.mean, share.low, share.high].map(|fraction| fraction * 100.0);
        format!(": the knock-out's share is {mean:.0}% (99% interval {low:.0}% to {high:.0}%)")
    });
    format!("Knocking out its senses of the world {verdict}{evidence}.")
}

/// One word for each value that `op` pushes, which pushes the median of that value in `readings`.
fn choose_replacement(op: Op, readings: Option<&Vec<Vec<i32>>>, genome: &Genome) -> Vec<Word> {
    let choose_word = |index: usize| {
        let mut values: Vec<i32> = readings.into_iter().flatten().map(|reading| reading[index]).collect();
        // No instruction pushes -1, which is the distance when `look` sees nothing.
        values.retain(|&value| value >= 0);
        values.sort_unstable();
        match values.get(values.len() / 2).copied().unwrap_or(0) {
            median if median == genome.tag() => Word::new(Op::PushSpeciesHashcode, 0),
            median => Word::new(Op::Push, (median as u32).min(Word::MAX_OPERAND)),
        }
    };
    (0..op.stack_effect().push_count).map(choose_word).collect()
}

impl SenseTester<'_> {
    /// From the last generation of a population of the genome, or else from its first. Also returns whether
    /// that population survived.
    fn sample_readings(&self, generation_ticks: u64) -> Result<(Readings, bool)> {
        let mut world = self.options.create_world(&[self.genome, self.genome], 1)?;
        let mut readings = record_readings(&mut world, generation_ticks);
        self.cancellation.check_cancelled()?;
        world.run_until(self.options.ticks - generation_ticks);
        readings.extend(record_readings(&mut world, generation_ticks));
        Ok((readings, world.population() > 0))
    }

    fn find_effect(&self, replacements: &Replacements) -> Result<SenseEffect> {
        let Some([mutant, control]) = self.build_genomes(replacements) else {
            return Ok(SenseEffect::Untestable);
        };
        let is_longer = control != *self.genome;
        if is_longer && !self.breeds_true(&control)? && self.breeds_true(self.genome)? {
            return Ok(SenseEffect::Untestable);
        }
        // The second entrant is a stranger that behaves like the first, so that kin recognition shows.
        let [mutant_twin, control_twin] = [&mutant, &control].map(change_species);
        let populations = [[&mutant, &mutant_twin], [&control, &control_twin]];
        let is_identical = self.options.has_identical_runs(populations, 1, self.cancellation)?;
        Ok(if is_identical { SenseEffect::NoEffect } else { SenseEffect::ChangesBehavior })
    }

    fn breeds_true(&self, genome: &Genome) -> Result<bool> {
        let mut world = self.options.create_world(&[genome], 1)?;
        world.run_until(self.options.ticks / 2);
        Ok(world
            .animals()
            .any(|animal| animal.generation() > 0 && world.episode_of(animal).genome == *genome))
    }

    fn compete(&self, replacements: &Replacements) -> Result<Knockout> {
        let [mutant, control] = self.build_genomes(replacements).expect("find_effect has built them");
        KnockoutRunner::new(&control, &self.options, self.cancellation)?
            .with_fixed_rounds(ROUND_COUNT)
            .test_mutant(&mutant)
    }

    /// The knock-out, and a control that keeps its senses and is padded to the same length and timing.
    /// Returns `None` if they do not fit in an animal's memory.
    fn build_genomes(&self, replacements: &Replacements) -> Option<[Genome; 2]> {
        let inert_word = create_inert_word(self.genome);
        let (mut mutant, mut control) = (Vec::new(), Vec::new());
        for &word in self.genome.words() {
            match replacements.iter().find(|(op, _)| *op == word.op()) {
                Some((_, replacement)) => mutant.extend(replacement),
                None => mutant.push(word),
            }
            control.resize(mutant.len() - 1, inert_word);
            control.push(word);
        }
        if mutant.len() > self.options.setup.rules.max_memory as usize {
            return None;
        }
        Some([Genome::new(&mutant)?, Genome::new(&control)?])
    }
}

/// The same program as another species: one operand that its instruction ignores is changed, if there is one.
fn change_species(genome: &Genome) -> Genome {
    let mut words = genome.words().to_vec();
    if let Some(word) = words.iter_mut().find(|word| [Op::Divide, Op::Alloc].contains(&word.op())) {
        *word = Word::new(word.op(), word.operand() ^ 1);
    }
    Genome::new(&words).expect("the length is the same")
}

/// Runs `world` for `ticks` more, and returns what its senses read.
fn record_readings(world: &mut World, ticks: u64) -> Readings {
    let mut readings = Readings::default();
    // A reading is on the stack by the time of the world's next instruction.
    let mut pending: Option<(Op, u64, Square, usize)> = None;
    world.run_observed_until(world.tick() + ticks, |executing| {
        if let Some((op, id, square, thread)) = pending.take()
            && let Some(animal) = executing.world.animal_at(square).filter(|animal| animal.id() == id)
        {
            let mut stack = animal.threads()[thread].stack();
            let reading = stack.split_off(stack.len() - op.stack_effect().push_count);
            readings.entry(op).or_default().push(reading);
        }
        if let Some(op) = executing.word.map(Word::op).filter(|op| SENSES.contains(op)) {
            pending = Some((op, executing.animal.id(), executing.animal.square(), executing.thread));
        }
    });
    readings
}
