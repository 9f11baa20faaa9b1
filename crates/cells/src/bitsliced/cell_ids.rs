//! Giving daughters their numbers, which is the one step that needs the whole board in row order.

use fearless_simd::{Simd, dispatch, prelude::*};

use super::board::{Board, for_each};
use super::plane::{Bits, any, word_at};
use super::tile::{Field, Tile};

impl Board {
    /// Numbers the last tick's daughters, going on from `last_number`.
    pub fn assign_daughter_ids(&mut self, mut last_number: u64) {
        let births = |tiles: &[Tile]| tiles.iter().map(|tile| tile.births).sum::<u64>();
        self.ensure_bit_width(Field::CellId, last_number + births(&self.tiles));
        let (level, threads) = (self.simd_level.level, self.should_use_threads());
        let bands = self.tiles.chunks_mut(self.across.tiles).map(|band| {
            let first = last_number + 1;
            last_number += births(band);
            (band, first)
        });
        for_each(threads, bands, |(band, first)| dispatch!(level, simd => number_band(simd, band, first)));
    }
}

#[inline(always)]
fn number_band<S: Simd>(simd: S, band: &mut [Tile], mut next: u64) {
    let mut next_in_row = vec![0; band[0].extent.rows];
    for (row, first) in next_in_row.iter_mut().enumerate() {
        *first = next;
        for tile in band.iter().filter(|tile| tile.births > 0) {
            for strip in 0..tile.extent.strips {
                next += u64::from(tile.born.0[word_at(strip, row)].count_ones());
            }
        }
    }
    for tile in band.iter_mut().filter(|tile| tile.births > 0) {
        number_tile(simd, tile, &mut next_in_row);
    }
}

#[inline(always)]
fn number_tile<S: Simd>(simd: S, tile: &mut Tile, next_in_row: &mut [u64]) {
    for block in tile.extent.blocks(simd) {
        let born = tile.born.get(block);
        if !any::<S>(born) {
            continue;
        }
        let next = &mut next_in_row[block.row..][..Bits::<S>::LEN];
        let mut first = Bits::<S>::from_slice(simd, next);
        (first + born.count_ones()).store_slice(next);

        // Each word counts up from `first`: a bit flips after every daughter whose lower bits are all 1.
        let mut flips = born;
        let mut planes = tile[Field::CellId].planes.iter_mut();
        for plane in planes.by_ref() {
            let bits = (block.splat(0) - (first & 1)) ^ odd_count_before::<S>(flips);
            plane.set(block, plane.get(block) | bits & born);
            (first, flips) = (first >> 1, flips & bits);
            if !any::<S>(flips) {
                break;
            }
        }
        for plane in planes {
            plane.set(block, plane.get(block) | (block.splat(0) - (first & 1)) & born);
            first >>= 1;
        }
    }
}

/// The positions of each word that have an odd number of ones below them.
#[inline(always)]
fn odd_count_before<S: Simd>(words: Bits<S>) -> Bits<S> {
    let mut odd = words << 1;
    for shift in [1, 2, 4, 8, 16, 32] {
        odd ^= odd << shift;
    }
    odd
}
