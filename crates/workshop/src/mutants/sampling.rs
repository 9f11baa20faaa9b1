//! Chooses the one-step mutants of a genome.

use refugium_animals::{MutationSampler, Rules};
use refugium_genome::{Genome, Word};
use serde::Serialize;

use crate::habitat::Habitat;
use crate::strain::hash_index;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum MutationKind {
    Substitution,
    Insertion,
    Deletion,
    Duplication,
}

pub(super) struct SampledMutant {
    pub kind: MutationKind,
    pub position: usize,
    pub new_words: Vec<Word>,
    pub genome: Genome,
}

impl MutationKind {
    pub const ALL: [MutationKind; 4] = [
        MutationKind::Substitution,
        MutationKind::Insertion,
        MutationKind::Deletion,
        MutationKind::Duplication,
    ];

    pub fn name(self) -> &'static str {
        match self {
            MutationKind::Substitution => "substitution",
            MutationKind::Insertion => "insertion",
            MutationKind::Deletion => "deletion",
            MutationKind::Duplication => "duplication",
        }
    }

    pub(super) fn get_weight(self, rules: &Rules) -> f64 {
        match self {
            MutationKind::Substitution => rules.substitution_weight,
            MutationKind::Insertion => rules.insertion_weight,
            MutationKind::Deletion => rules.deletion_weight,
            MutationKind::Duplication => rules.duplication_weight,
        }
    }
}

/// At most `max_count` mutants, in order of position, with the same number at each position. If `genome` is
/// longer than `max_count`, one random position is taken from each of `max_count` equal ranges.
pub(super) fn sample_mutants(
    genome: &Genome,
    kind: MutationKind,
    max_count: usize,
    habitat: &Habitat,
    seed: u64,
) -> Vec<SampledMutant> {
    let seed = hash_index(seed, kind as u64);
    let mut sampler = MutationSampler::new(habitat.instruction_set(), seed);
    let length = genome.words().len();
    let range_count = length.min(max_count);
    let count_per_position = if kind == MutationKind::Deletion { 1 } else { max_count / range_count };
    let mut mutants = Vec::new();
    for range_index in 0..range_count {
        let [start, end] = [range_index, range_index + 1].map(|index| index * length / range_count);
        let position = start + (hash_index(seed, range_index as u64) % (end - start) as u64) as usize;
        for _ in 0..count_per_position {
            let mut words = genome.words().to_vec();
            match kind {
                MutationKind::Substitution => sampler.substitute_word(&mut words, position),
                MutationKind::Insertion => sampler.insert_word(&mut words, position),
                MutationKind::Deletion => drop(words.remove(position)),
                MutationKind::Duplication => sampler.duplicate_range(&mut words, position),
            }
            let new_words = match kind {
                MutationKind::Substitution => vec![words[position]],
                MutationKind::Deletion => Vec::new(),
                MutationKind::Insertion | MutationKind::Duplication => {
                    words[position + 1..][..words.len() - length].to_vec()
                }
            };
            // No copying error makes a child that is empty or longer than a memory.
            if let Some(genome) = Genome::new(&words)
                && words.len() <= habitat.rules().max_memory as usize
            {
                mutants.push(SampledMutant { kind, position, new_words, genome });
            }
        }
    }
    mutants
}
