//! Reports like those of a long run, far faster than a world makes them.

use refugium_genebank::Bank;
use refugium_genebank_model::draw::{DrawOptions, Founder};
use refugium_genebank_model::error::Result;
use refugium_genebank_model::report::{Batch, Outcome, Report};
use refugium_genome::{Genome, OperandKind, Word};

pub const HABITAT: &str = "animals";

/// Fifty species live at once. Each new one is one to four copying errors from a living one, and drives
/// another extinct; one in six has succeeded by then. Genomes stay near 100 words.
pub struct Evolution {
    seed: u64,
    draws: u64,
    living: Vec<Report>,
}

impl Evolution {
    pub fn start(bank: &Bank, seed: u64) -> Result<Evolution> {
        let mut evolution = Evolution { seed: 0, draws: 0, living: Vec::new() };
        let mut founder = |number| {
            let words: Vec<Word> = (0..100).map(|_| evolution.word()).collect();
            Founder {
                name: format!("founder {number}"),
                author: "benchmark".into(),
                genome: Genome::new(&words).unwrap(),
            }
        };
        let founders: Vec<Founder> = (0..50).map(&mut founder).collect();
        bank.insert_founders(HABITAT, &founders)?;
        let living = bank
            .sample_species(
                HABITAT,
                DrawOptions {
                    seed,
                    count: 50,
                    max_genome_length: usize::MAX,
                    instruction_set: Default::default(),
                },
                &founders,
            )?
            .into_iter()
            .map(|drawn| Report {
                outcome: Outcome::Saved,
                first_tick: 0,
                family: drawn.genome.id(),
                genome: drawn.genome,
                parent: None,
                label: None,
            });
        Ok(Evolution { seed, draws: 0, living: living.collect() })
    }

    pub fn save(&mut self, species: usize) -> Batch {
        let mut reports = Vec::new();
        for _ in 0..species {
            let (parent, loser) = (self.below(50), self.below(50));
            let parent = self.living[parent].clone();
            let genome = self.mutant(&parent.genome);
            let child =
                Report { genome, first_tick: self.draws * 100, parent: Some(parent.genome.id()), ..parent };
            reports.push(child.clone());
            let loser = std::mem::replace(&mut self.living[loser], child);
            if self.below(6) == 0 {
                reports.push(Report { outcome: Outcome::Succeeded, ..loser.clone() });
            }
            reports.push(Report { outcome: Outcome::Extinct, ..loser });
        }
        Batch { habitat: HABITAT.into(), run: format!("{:032x}", self.seed), reports }
    }

    /// Leaves no survivors, so that the next draw faces one tie among nearly all the bank's species.
    pub fn end(mut self) -> Batch {
        let mut batch = self.save(0);
        batch
            .reports
            .extend(self.living.into_iter().map(|last| Report { outcome: Outcome::Extinct, ..last }));
        batch
    }

    fn mutant(&mut self, genome: &Genome) -> Genome {
        let mut words = genome.words().to_vec();
        for _ in 0..=self.below(4) {
            let at = self.below(words.len());
            match self.below(3) {
                0 if words.len() > 80 => drop(words.remove(at)),
                1 if words.len() < 120 => words.insert(at, self.word()),
                _ => words[at] = self.word(),
            }
        }
        Genome::new(&words).unwrap()
    }

    fn word(&mut self) -> Word {
        let ops = refugium_genome::InstructionSet::Classic.ops();
        let op = ops[self.below(ops.len())];
        let bits = if op.operand_kind() == OperandKind::Unused { 0 } else { self.below(17) };
        Word::new(op, self.below(1 << bits) as u32)
    }

    fn below(&mut self, bound: usize) -> usize {
        self.draws += 1;
        xxhash_rust::xxh3::xxh3_64([self.seed.to_le_bytes(), self.draws.to_le_bytes()].as_flattened())
            as usize
            % bound
    }
}
