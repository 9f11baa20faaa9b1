//! The search for labels in an animal's memory.

use refugium_genome::{Op, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    Forward,
    Backward,
}

/// The result of the latest backward search, which in a loop is also that of the next.
#[derive(Clone, Copy)]
pub(crate) struct LabelCache {
    /// The address of the instruction that searched, or -1.
    from: i32,
    address: Option<i32>,
}

impl LabelCache {
    pub const EMPTY: LabelCache = LabelCache { from: -1, address: None };

    /// Holds the result of a search that was done in another memory.
    pub fn with_result(from: i32, address: Option<i32>) -> LabelCache {
        LabelCache { from, address }
    }

    /// As [`find_label`].
    #[inline(always)]
    pub fn find_label(
        &mut self,
        memory: &[Word],
        label: u32,
        from: i32,
        direction: Direction,
    ) -> Option<i32> {
        if from == self.from { self.address } else { self.search(memory, label, from, direction) }
    }

    #[inline(never)]
    fn search(&mut self, memory: &[Word], label: u32, from: i32, direction: Direction) -> Option<i32> {
        let address = find_label(memory, label, from as usize, direction).map(|address| address as i32);
        if direction == Direction::Backward && address.is_some_and(|address| address < from) {
            *self = LabelCache { from, address };
        }
        address
    }

    /// Must be called for each write.
    #[inline(always)]
    pub fn invalidate(&mut self, address: i32) {
        if address <= self.from {
            *self = LabelCache::EMPTY;
        }
    }
}

/// The address of `nop label`, searching all of `memory` from the instruction at `from`, and wrapping.
#[inline]
pub(crate) fn find_label(memory: &[Word], label: u32, from: usize, direction: Direction) -> Option<usize> {
    let target = Word::new(Op::Nop, label);
    let (before, after) = memory.split_at(from);
    match direction {
        Direction::Forward => {
            find_first(after, target).map(|offset| from + offset).or_else(|| find_first(before, target))
        }
        Direction::Backward => {
            find_last(before, target).or_else(|| find_last(after, target).map(|offset| from + offset))
        }
    }
}

/// A fold over a block of this size compiles to vector compares; `position` does not.
const BLOCK_SIZE: usize = 8;

#[inline(always)]
fn contains_word(block: &[Word; BLOCK_SIZE], target: Word) -> bool {
    block.iter().fold(false, |is_found, &word| is_found | (word == target))
}

fn find_first(words: &[Word], target: Word) -> Option<usize> {
    let blocks = words.as_chunks().0.iter();
    let skipped_count = BLOCK_SIZE * blocks.take_while(|block| !contains_word(block, target)).count();
    words[skipped_count..].iter().position(|&word| word == target).map(|offset| skipped_count + offset)
}

fn find_last(words: &[Word], target: Word) -> Option<usize> {
    let blocks = words.as_rchunks().1.iter().rev();
    let skipped_count = BLOCK_SIZE * blocks.take_while(|block| !contains_word(block, target)).count();
    words[..words.len() - skipped_count].iter().rposition(|&word| word == target)
}
