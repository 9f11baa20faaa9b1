//! Copying errors.

use refugium_genome::{InstructionSet, Op, OperandKind, Word};

use super::thread::REGISTER_COUNT;
use crate::random::Rng;
use crate::rules::{Limits, Rules};
use crate::totals::Errors;

const MAX_DUPLICATION_WORDS: usize = 16;

/// Writes `word` wrongly at `*write`, which is inside memory. A duplication counts as an insertion.
pub(crate) fn apply_mutation(
    word: Word,
    write: &mut i32,
    memory: &mut Vec<Word>,
    limits: Limits,
    rules: &Rules,
    rng: &mut Rng,
    errors: &mut Errors,
) {
    let index = *write as usize;
    let ops = limits.instruction_set.ops();
    let free_count = limits.max_memory.saturating_sub(memory.len());
    let [deletion, insertion, substitution, duplication] = rules.list_mutation_weights();
    let draw = rng.next_below(deletion + insertion + substitution + duplication);
    if draw < deletion {
        memory.remove(index);
        *write -= 1;
        errors.deletions += 1;
    } else if free_count > 0 && draw < deletion + insertion {
        memory[index] = word;
        memory.insert(index + 1, random_word(ops, memory, rng));
        *write += 1;
        errors.insertions += 1;
    } else if free_count > 0 && draw >= deletion + insertion + substitution {
        memory[index] = word;
        *write += duplicate_words(memory, index, free_count, rng) as i32;
        errors.insertions += 1;
    } else {
        memory[index] = other_word(word, ops, memory, rng);
        errors.substitutions += 1;
    }
}

/// Draws mutations of a genome from the same distributions as copying errors.
pub struct MutationSampler {
    ops: &'static [Op],
    rng: Rng,
}

impl MutationSampler {
    pub fn new(instruction_set: InstructionSet, seed: u64) -> MutationSampler {
        MutationSampler { ops: instruction_set.ops(), rng: Rng::for_world(seed) }
    }

    pub fn substitute_word(&mut self, words: &mut [Word], index: usize) {
        words[index] = other_word(words[index], self.ops, words, &mut self.rng);
    }

    /// Inserts one word after `index`.
    pub fn insert_word(&mut self, words: &mut Vec<Word>, index: usize) {
        words.insert(index + 1, random_word(self.ops, words, &mut self.rng));
    }

    /// Repeats a range that ends at `index`.
    pub fn duplicate_range(&mut self, words: &mut Vec<Word>, index: usize) {
        duplicate_words(words, index, usize::MAX, &mut self.rng);
    }
}

/// Repeats a range that ends at `index`, of 1 to `max_count` words, and returns its length.
fn duplicate_words(memory: &mut Vec<Word>, index: usize, max_count: usize, rng: &mut Rng) -> usize {
    let end = index + 1;
    let count = 1 + rng.next_below(MAX_DUPLICATION_WORDS.min(end).min(max_count));
    memory.extend_from_within(end - count..end);
    memory[end..].rotate_right(count);
    count
}

/// Half of the time an instruction that uses its operand keeps its opcode, so that numbers can be tuned.
fn other_word(word: Word, ops: &[Op], memory: &[Word], rng: &mut Rng) -> Word {
    let keeps_opcode = word.op().operand_kind() != OperandKind::Unused && rng.next_bool();
    loop {
        let other = if keeps_opcode {
            with_random_operand(word.op(), memory, rng)
        } else {
            random_word(ops, memory, rng)
        };
        if other != word {
            return other;
        }
    }
}

fn random_word(ops: &[Op], memory: &[Word], rng: &mut Rng) -> Word {
    with_random_operand(ops[rng.next_below(ops.len())], memory, rng)
}

fn with_random_operand(op: Op, memory: &[Word], rng: &mut Rng) -> Word {
    let operand = match op.operand_kind() {
        OperandKind::Unused => 0,
        OperandKind::Register => rng.next_below(REGISTER_COUNT) as u32,
        // Uniform over two inputs and over three.
        OperandKind::Input => rng.next_below(6) as u32,
        OperandKind::Number => log_uniform(rng),
        OperandKind::Label => {
            rng.next_bool().then(|| known_label(memory, rng)).flatten().unwrap_or_else(|| log_uniform(rng))
        }
    };
    Word::new(op, operand)
}

/// One of the labels in memory, other than the 0 with which `alloc` pads it.
fn known_label(memory: &[Word], rng: &mut Rng) -> Option<u32> {
    let labels = || memory.iter().filter(|word| word.op() == Op::Nop && word.operand() != 0);
    labels().nth(rng.next_below(labels().count())).map(|word| word.operand())
}

/// Every length in bits, from 0 to 24, is equally likely.
fn log_uniform(rng: &mut Rng) -> u32 {
    let lowest = (1 << rng.next_below(25)) >> 1;
    (lowest + rng.next_below(lowest)) as u32
}
