//! The memory that an animal is born with.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::instruction::InstructionSet;
use crate::{SpeciesId, Word};

/// The most words that a genome, or a memory, can hold.
pub const MAX_WORDS: usize = 4096;

/// From 1 to [`MAX_WORDS`] words. Cloning shares them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "Vec<Word>")]
pub struct Genome(Arc<[Word]>);

impl Genome {
    /// `None` if there are no words, or more than [`MAX_WORDS`].
    pub fn new(words: &[Word]) -> Option<Genome> {
        (1..=MAX_WORDS).contains(&words.len()).then(|| Genome(words.into()))
    }

    #[inline]
    pub fn words(&self) -> &[Word] {
        &self.0
    }

    /// Whether a world with `instruction_set` has all of its instructions.
    pub fn fits_instruction_set(&self, instruction_set: InstructionSet) -> bool {
        self.0.iter().all(|word| instruction_set.contains(word.op()))
    }

    pub fn id(&self) -> SpeciesId {
        SpeciesId::of(&self.to_le_bytes())
    }

    /// The positive 31-bit hash that `look` and `pushSpeciesHashcode` push.
    pub fn tag(&self) -> i32 {
        (xxhash_rust::xxh3::xxh3_64(&self.to_le_bytes()) % i32::MAX as u64) as i32 + 1
    }

    fn to_le_bytes(&self) -> Vec<u8> {
        self.0.iter().map(|word| word.bits().to_le_bytes()).collect::<Vec<_>>().into_flattened()
    }
}

impl std::borrow::Borrow<[Word]> for Genome {
    fn borrow(&self) -> &[Word] {
        &self.0
    }
}

impl TryFrom<Vec<Word>> for Genome {
    type Error = String;

    fn try_from(words: Vec<Word>) -> Result<Genome, String> {
        Genome::new(&words).ok_or_else(|| format!("a genome has 1 to {MAX_WORDS} words, not {}", words.len()))
    }
}
