//! The random draws. Each narrows down four options (directions, claimants or sites) of a block's squares.
//!
//! A block is treated as lanes of 32 squares, and each iteration hashes one square of every lane. The
//! numbers that are drawn are bit-sliced again, so that applying them takes a few logical instructions.

use fearless_simd::{Simd, prelude::*};

use super::plane::{Bits, Block, Extent, MAX_ROWS, any};
use super::tile::Tile;
use crate::random::{CounterRng, finish_mix, mix_with};

const _: () = assert!(crate::MAX_SIDE <= 1 << 15, "`TileRng::reset` needs columns below 2^16");

/// For each option, the squares that have it.
pub(super) type Options<S> = [Bits<S>; 4];

/// One stream of one tick, for one tile.
pub(super) struct TileRng {
    /// The tile's first column on the board.
    left: u32,
    /// For each row, in both halves: the part of `CounterRng::hash` that does not depend on the column.
    row_keys: [u64; MAX_ROWS],
}

/// The squares with at least two, at least three, and four options.
#[derive(Clone, Copy)]
struct OptionCounts<S: Simd> {
    two: Bits<S>,
    three: Bits<S>,
    four: Bits<S>,
}

impl TileRng {
    pub const EMPTY: TileRng = TileRng { left: 0, row_keys: [0; MAX_ROWS] };

    #[inline(always)]
    pub fn reset<S: Simd>(&mut self, simd: S, rng: CounterRng, tile: &Tile) {
        self.left = tile.x;
        for block in (Extent { strips: 1, ..tile.extent }).blocks(simd) {
            let rows = block.lanes() + (u64::from(tile.y) + block.row as u64);
            let keys = mix_with(
                (rows | rows << 32).bitcast::<S::u32s>() ^ rng.0,
                #[inline(always)]
                |hash, factor| hash * factor,
            );
            // A column is below 2^16, so the first shift of the second mix sees only the row's key.
            let keys = (keys ^ keys >> 16).bitcast::<Bits<S>>();
            keys.store_slice(&mut self.row_keys[block.row..][..Bits::<S>::LEN]);
        }
    }
}

/// Retains one of several best directions, or none if the cell waits.
#[inline(always)]
pub(super) fn break_ties<S: Simd>(block: Block<S>, rng: &TileRng, options: Options<S>) -> Options<S> {
    let counts = count_options::<S>(options);
    // The index of the direction is half the number drawn, and the last number is past every direction.
    let [_, low, high, is_four] = draw_numbers(block, rng, counts.two, counts, [5, 7, 9]);
    let mut selected = select_option::<S>(options, low, high);
    for option in &mut selected {
        *option &= !is_four;
    }
    selected
}

/// Retains one of several claimants.
#[inline(always)]
pub(super) fn resolve_contests<S: Simd>(block: Block<S>, rng: &TileRng, options: Options<S>) -> Options<S> {
    let counts = count_options::<S>(options);
    let [low, high, ..] = draw_numbers(block, rng, counts.two, counts, [2, 3, 4]);
    select_option::<S>(options, low, high)
}

/// Retains two of three or four free sites, as `reference::TWO_OF_THREE` and `TWO_OF_FOUR` list them.
#[inline(always)]
pub(super) fn select_two_sites<S: Simd>(
    block: Block<S>,
    rng: &TileRng,
    mut options: Options<S>,
) -> Options<S> {
    let counts = count_options::<S>(options);
    let [b0, b1, b2, _] = draw_numbers(block, rng, counts.three, counts, [3, 3, 6]);
    // Of three sites, the number `n` drops the one of index `2 - n`.
    let dropped_of_three = select_option::<S>(options, b0, !(b0 | b1));
    let dropped_of_four = [b2 | b0 & b1, b0 ^ b1, !b0, !(b2 | b1 & !b0)];
    for site in 0..4 {
        options[site] &=
            !(dropped_of_three[site] & (counts.three ^ counts.four) | dropped_of_four[site] & counts.four);
    }
    options
}

/// Whether any square has at least three.
#[inline(always)]
pub(super) fn has_three_options<S: Simd>(options: Options<S>) -> bool {
    any::<S>(count_options::<S>(options).three)
}

#[inline(always)]
fn count_options<S: Simd>([a, b, c, d]: Options<S>) -> OptionCounts<S> {
    let (both_first, both_last, any_first, any_last) = (a & b, c & d, a | b, c | d);
    OptionCounts {
        two: both_first | both_last | any_first & any_last,
        three: both_first & any_last | both_last & any_first,
        four: both_first & both_last,
    }
}

/// Of each square's options, retains the one whose index among them has the bits `low` and `high`.
#[inline(always)]
fn select_option<S: Simd>(mut options: Options<S>, mut low: Bits<S>, mut high: Bits<S>) -> Options<S> {
    // The index counts down at each option. Once it has wrapped, too few options remain to reach 0 again.
    for option in &mut options {
        let borrow = *option & !low;
        low ^= *option;
        *option = borrow & !high;
        high ^= borrow;
    }
    options
}

/// Returns the bits of what `CounterRng::draw` gives each of `squares`, and 0 elsewhere. `limits` has the
/// draw's `n` for two, three and four options.
#[inline(always)]
fn draw_numbers<S: Simd>(
    block: Block<S>,
    rng: &TileRng,
    squares: Bits<S>,
    counts: OptionCounts<S>,
    limits: [u32; 3],
) -> [Bits<S>; 4] {
    const FLOAT_EXPONENT_BIAS: u32 = 127;
    let row_keys = block.load_rows(&rng.row_keys).bitcast::<S::u32s>();
    let column = u64::from(rng.left) + 64 * block.strip as u64;
    let columns = block.splat(column | (column + 32) << 32).bitcast::<S::u32s>() - FLOAT_EXPONENT_BIAS;
    let (three, four) = (counts.three.bitcast::<S::u32s>(), counts.four.bitcast::<S::u32s>());

    let zero = S::u32s::splat(block.simd, 0);
    let mut pending = squares.bitcast::<S::u32s>();
    let mut bits = [zero; 4];
    loop {
        let square = pending & (zero - pending);
        // The exponent of a power of two is the index of its bit.
        let exponent = square.bitcast::<S::i32s>().to_float::<S::f32s>().bitcast::<S::u32s>() >> 23 & 0xff;
        let hash = finish_mix(
            row_keys ^ (columns + exponent),
            #[inline(always)]
            |hash, factor| hash * factor,
        );
        let limit = (square & three).simd_eq(0).select(zero + limits[0], zero + limits[1]);
        let limit = (square & four).simd_eq(0).select(limit, zero + limits[2]);
        let scaled = (hash >> 8) * limit;
        for (index, bit) in bits.iter_mut().enumerate() {
            let is_set = (scaled << (7 - index as u32)).bitcast::<S::i32s>() >> 31;
            *bit |= square & is_set.bitcast::<S::u32s>();
        }
        pending ^= square;
        if !any::<S>(pending.bitcast()) {
            return [bits[0].bitcast(), bits[1].bitcast(), bits[2].bitcast(), bits[3].bitcast()];
        }
    }
}
