//! One bit for each square of a tile.
//!
//! A word holds 64 squares of a row, lowest bit leftmost. The words of one *strip*, 64 columns wide,
//! lie top to bottom, so a vector is a *block* of a few rows of a strip. Empty words lie above and below
//! each strip, and one empty block stands for everything to the left and right of the tile.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*};

use crate::reference::Offset;

pub(super) const MAX_STRIPS: usize = 8;
pub(super) const MAX_ROWS: usize = 256;
/// The rows in the widest vector. A tile's height is a multiple of it.
pub(super) const MAX_BLOCK: usize = 8;
/// Of a tile, with the narrowest vector.
pub(super) const MAX_BLOCK_COUNT: usize = MAX_STRIPS * MAX_ROWS / 2;
/// Words from one strip to the next.
const STRIDE: usize = MAX_ROWS + MAX_BLOCK;
/// A block of words that are never written, with as many before and after it.
const EMPTY_WORD: usize = MAX_BLOCK;
pub(super) const WORDS: usize = word_at(MAX_STRIPS, 0);

/// A bit for each square of a block.
pub(super) type Bits<S> = <S as Simd>::u64s;

#[derive(Clone)]
#[repr(align(64))]
pub(super) struct Plane(pub [u64; WORDS]);

/// How much of its planes a tile uses.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Extent {
    pub strips: usize,
    pub rows: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Block<S> {
    pub simd: S,
    pub strip: usize,
    pub row: usize,
    word: usize,
    /// Of the blocks beside it.
    left_word: usize,
    right_word: usize,
}

/// A rectangle of a tile.
#[derive(Clone)]
pub(super) struct Region {
    columns: [u64; MAX_STRIPS],
    /// A word of ones for each of its rows, and of zeros for the others.
    rows: [u64; MAX_ROWS],
}

/// The positions of a word's ones, lowest first.
pub(crate) fn set_bits(mut word: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = word.lowest_one()?;
        word &= word - 1;
        Some(lowest)
    })
}

/// A word whose lowest `count` bits are set.
pub(super) fn low_bits(count: usize) -> u64 {
    !u64::MAX.unbounded_shl(count as u32)
}

pub(super) const fn word_at(strip: usize, row: usize) -> usize {
    EMPTY_WORD + 2 * MAX_BLOCK + strip * STRIDE + row
}

impl Plane {
    pub const EMPTY: Self = Self([0; WORDS]);

    #[inline(always)]
    pub fn get<S: Simd>(&self, block: Block<S>) -> Bits<S> {
        self.load(block.simd, block.word)
    }

    /// For each square of `block`, the bit of the square at this offset from it.
    #[inline(always)]
    pub fn near<S: Simd>(&self, block: Block<S>, (right, down): Offset) -> Bits<S> {
        let down = down as isize;
        let (bits, shift) =
            (self.load(block.simd, block.word.wrapping_add_signed(down)), right.unsigned_abs());
        match right {
            0 => bits,
            1.. => {
                bits >> shift
                    | self.load(block.simd, block.right_word.wrapping_add_signed(down)) << (64 - shift)
            }
            _ => {
                bits << shift
                    | self.load(block.simd, block.left_word.wrapping_add_signed(down)) >> (64 - shift)
            }
        }
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, block: Block<S>, bits: Bits<S>) {
        bits.store_slice(&mut self.0[block.word..block.word + Bits::<S>::LEN]);
    }

    #[inline(always)]
    pub fn strip_mut(&mut self, strip: usize, rows: usize) -> &mut [u64] {
        &mut self.0[word_at(strip, 0)..word_at(strip, rows)]
    }

    #[inline(always)]
    pub fn is_empty<S: Simd>(&self, simd: S, extent: Extent) -> bool {
        for block in extent.blocks(simd) {
            if any::<S>(self.get(block)) {
                return false;
            }
        }
        true
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, word: usize) -> Bits<S> {
        Bits::<S>::from_slice(simd, &self.0[word..word + Bits::<S>::LEN])
    }
}

#[inline(always)]
pub(super) fn any<S: Simd>(bits: Bits<S>) -> bool {
    bits.simd_ne(0).any_true()
}

impl Extent {
    #[inline(always)]
    pub fn get_block<S: Simd>(self, simd: S, strip: usize, row: usize) -> Block<S> {
        // The masks change nothing, but they let the compiler drop every bounds check on a plane.
        let (strip, row) = (strip & (MAX_STRIPS - 1), row & (MAX_ROWS - Bits::<S>::LEN));
        let left_word = if strip > 0 { word_at(strip - 1, row) } else { EMPTY_WORD };
        let right_word =
            if strip + 1 < self.strips.min(MAX_STRIPS) { word_at(strip + 1, row) } else { EMPTY_WORD };
        Block { simd, strip, row, word: word_at(strip, row), left_word, right_word }
    }

    #[inline(always)]
    pub fn blocks<S: Simd>(self, simd: S) -> Blocks<S> {
        Blocks { simd, extent: self, strip: 0, row: 0 }
    }
}

pub(super) struct Blocks<S> {
    simd: S,
    extent: Extent,
    strip: usize,
    row: usize,
}

impl<S: Simd> Iterator for Blocks<S> {
    type Item = Block<S>;

    #[inline(always)]
    fn next(&mut self) -> Option<Block<S>> {
        if self.row >= self.extent.rows {
            std::hint::cold_path();
            (self.strip, self.row) = (self.strip + 1, 0);
            if self.strip >= self.extent.strips {
                return None;
            }
        }
        let block = self.extent.get_block(self.simd, self.strip, self.row);
        self.row += Bits::<S>::LEN;
        Some(block)
    }
}

impl<S: Simd> Block<S> {
    #[inline(always)]
    pub fn splat(self, word: u64) -> Bits<S> {
        Bits::<S>::splat(self.simd, word)
    }

    /// The words of its rows in a table that is the same for every strip.
    #[inline(always)]
    pub fn load_rows(self, table: &[u64; MAX_ROWS]) -> Bits<S> {
        Bits::<S>::from_slice(self.simd, &table[self.row..self.row + Bits::<S>::LEN])
    }

    /// 0, 1, 2... down its rows.
    #[inline(always)]
    pub fn lanes(self) -> Bits<S> {
        Bits::<S>::from_slice(self.simd, &[0, 1, 2, 3, 4, 5, 6, 7][..Bits::<S>::LEN])
    }
}

impl Region {
    pub fn new(columns: Range<u32>, rows: Range<u32>) -> Self {
        let left_of = |column: u32, strip: usize| low_bits((column as usize).saturating_sub(64 * strip));
        let columns =
            std::array::from_fn(|strip| left_of(columns.end, strip) & !left_of(columns.start, strip));
        Self { columns, rows: std::array::from_fn(|row| if rows.contains(&(row as u32)) { !0 } else { 0 }) }
    }

    #[inline(always)]
    pub fn get<S: Simd>(&self, block: Block<S>) -> Bits<S> {
        block.load_rows(&self.rows) & self.columns[block.strip]
    }
}
