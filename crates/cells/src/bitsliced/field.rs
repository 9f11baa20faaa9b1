//! Arithmetic on a block of bit-sliced numbers.

use fearless_simd::Simd;

use super::plane::{Bits, Block, Plane};

/// A number for each square of a tile: a plane for each bit, lowest first.
#[derive(Clone, Default)]
pub(super) struct BitSlicedField {
    pub planes: Vec<Plane>,
}

/// How many planes `value` needs.
pub(super) fn depth_of(value: u64) -> usize {
    value.bit_width() as usize
}

/// A word of ones if `value` has this bit, else of zeros.
#[inline(always)]
pub(super) fn spread(value: u64, bit: usize) -> u64 {
    (value >> bit & 1).wrapping_neg()
}

impl BitSlicedField {
    pub fn resize(&mut self, depth: usize) {
        self.planes.reserve_exact(depth.saturating_sub(self.planes.len()));
        if depth != self.planes.len() {
            self.planes.resize(depth, Plane::EMPTY);
        }
    }

    /// Gives `value` to the squares that `mask` marks in one word.
    pub fn write(&mut self, word: usize, mask: u64, value: u64) {
        for (bit, plane) in self.planes.iter_mut().enumerate() {
            plane.0[word] = plane.0[word] & !mask | spread(value, bit) & mask;
        }
    }

    #[inline(always)]
    pub fn nonzero<S: Simd>(&self, block: Block<S>) -> Bits<S> {
        let mut nonzero = block.splat(0);
        for plane in &self.planes {
            nonzero |= plane.get(block);
        }
        nonzero
    }

    /// Where the number is `least` or more. `least` must fit the planes.
    #[inline(always)]
    pub fn at_least<S: Simd>(&self, block: Block<S>, least: u64) -> Bits<S> {
        let mut so_far = block.splat(!0);
        for (bit, plane) in self.planes.iter().enumerate() {
            let (own, lacking) = (plane.get(block), block.splat(!spread(least, bit)));
            so_far = own & so_far | (own | so_far) & lacking;
        }
        so_far
    }

    /// Adds 1 on `squares`, and leaves 0 outside `kept`.
    #[inline(always)]
    pub fn increment<S: Simd>(&mut self, block: Block<S>, squares: Bits<S>, kept: Bits<S>) {
        let mut carry = squares;
        for plane in &mut self.planes {
            let bits = plane.get(block);
            plane.set(block, (bits ^ carry) & kept);
            carry &= bits;
        }
    }
}
