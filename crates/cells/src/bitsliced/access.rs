//! Reading and writing squares between ticks. Only a square's owner is touched: margins are brought
//! up to date when the next tick begins.

use fearless_simd::{Simd, dispatch, prelude::*};

use super::board::{Board, for_each};
use super::plane::{Bits, low_bits, word_at};
use super::tile::{Axis, Field, Tile};
use crate::{Area, Statistics};

/// Up to 64 squares of a row that share a word.
#[derive(Clone, Copy)]
pub(crate) struct WordSpan<'a> {
    pub x: u32,
    pub y: u32,
    pub len: usize,
    tile: &'a Tile,
    word: usize,
    shift: u32,
}

/// The same columns as a run, in any row.
#[derive(Clone, Copy)]
struct Span {
    x: u32,
    len: usize,
    tile_column: usize,
    strip: usize,
    shift: u32,
}

impl Board {
    /// Covers an area of the board in row order.
    pub fn iter_spans(&self, area: Area) -> impl Iterator<Item = WordSpan<'_>> {
        area.rows().flat_map(move |y| {
            let band = &self.tiles[self.down.owner(y) * self.across.tiles..];
            spans(self.across, area).map(move |Span { x, len, tile_column, strip, shift }| {
                let tile = &band[tile_column];
                WordSpan { x, y, len, tile, word: word_at(strip, (y - tile.y) as usize), shift }
            })
        })
    }

    pub fn read(&self, field: Field, x: u32, y: u32) -> u64 {
        let (tile, word, bit) = self.locate(x, y);
        WordSpan { x, y, len: 1, tile: &self.tiles[tile], word, shift: bit }.value(field, 0)
    }

    pub fn write(&mut self, field: Field, x: u32, y: u32, value: u64) {
        self.ensure_bit_width(field, value);
        let (tile, word, bit) = self.locate(x, y);
        self.tiles[tile][field].write(word, 1 << bit, value);
    }

    pub fn fill(&mut self, field: Field, area: Area, value: u64) {
        self.ensure_bit_width(field, value);
        self.edit(area, |tile, word, span, _| tile[field].write(word, span.mask(), value));
    }

    /// `food` has a number for every square, in row order, of which `most` is the greatest.
    pub fn write_food(&mut self, food: &[u32], most: u32) {
        self.ensure_bit_width(Field::Food, most.into());
        let width = self.area.width as usize;
        self.edit(self.area, |tile, word, span, y| {
            let food = &food[y as usize * width + span.x as usize..][..span.len];
            for (bit, plane) in tile[Field::Food].planes.iter_mut().enumerate() {
                let bits = food.iter().rev().fold(0, |bits, food| bits << 1 | u64::from(food >> bit & 1));
                plane.0[word] = plane.0[word] & !span.mask() | bits << span.shift;
            }
        });
    }

    pub fn statistics(&self) -> Statistics {
        let mut sum = Statistics::default();
        for tile in &self.tiles {
            dispatch!(self.simd_level.level, simd => add_statistics(simd, tile, &mut sum));
        }
        sum
    }

    /// A square's tile, word and bit.
    fn locate(&self, x: u32, y: u32) -> (usize, usize, u32) {
        let index = self.down.owner(y) * self.across.tiles + self.across.owner(x);
        let (column, row) = (x - self.tiles[index].x, y - self.tiles[index].y);
        (index, word_at(column as usize / 64, row as usize), column % 64)
    }

    /// Calls `change` with the tile, word, columns and row of each run in `area`.
    fn edit(&mut self, area: Area, change: impl Fn(&mut Tile, usize, Span, u32) + Sync + Send) {
        let (across, down) = (self.across, self.down);
        for_each(self.should_use_threads(), self.tiles.chunks_mut(across.tiles).enumerate(), |(i, band)| {
            let (top, owned) = (down.origin(i), down.owned(i));
            let rows = area.rows().start.max(top + owned.start)..area.rows().end.min(top + owned.end);
            for span in spans(across, area) {
                for y in rows.clone() {
                    change(&mut band[span.tile_column], word_at(span.strip, (y - top) as usize), span, y);
                }
            }
        });
    }
}

impl WordSpan<'_> {
    /// A bit for each of its squares, set where the field is not 0.
    pub fn any(self, field: Field) -> u64 {
        self.words(field).fold(0, |any, word| any | word) & low_bits(self.len)
    }

    pub fn value(self, field: Field, square: u32) -> u64 {
        self.words(field).rev().fold(0, |value, word| value << 1 | word >> square & 1)
    }

    /// Only the first `len` mean anything.
    pub fn food(self) -> [u32; 64] {
        let mut food = [0; 64];
        for word in self.words(Field::Food).rev() {
            for (food, half) in
                food.as_chunks_mut::<32>().0.iter_mut().zip([word as u32, (word >> 32) as u32])
            {
                for (food, mask) in food.iter_mut().zip(SINGLE_BITS) {
                    *food = *food << 1 | u32::from(half & mask != 0);
                }
            }
        }
        food
    }

    fn words(self, field: Field) -> impl DoubleEndedIterator<Item = u64> {
        self.tile[field].planes.iter().map(move |plane| plane.0[self.word] >> self.shift)
    }
}

/// Testing against a table vectorises even where shifting each lane by its own amount does not.
const SINGLE_BITS: [u32; 32] = {
    let (mut bits, mut i) = ([0; 32], 0);
    while i < 32 {
        bits[i] = 1 << i;
        i += 1;
    }
    bits
};

impl Span {
    fn mask(self) -> u64 {
        low_bits(self.len) << self.shift
    }
}

fn spans(across: Axis, area: Area) -> impl Iterator<Item = Span> {
    let mut columns = area.columns();
    std::iter::from_fn(move || {
        let x = columns.clone().next()?;
        let tile_column = across.owner(x);
        let column = x - across.origin(tile_column);
        let len = (64 - column % 64).min(across.owned(tile_column).end - column).min(columns.end - x);
        columns.start += len;
        Some(Span { x, len: len as usize, tile_column, strip: column as usize / 64, shift: column % 64 })
    })
}

#[inline(always)]
fn add_statistics<S: Simd>(simd: S, tile: &Tile, sum: &mut Statistics) {
    let [mut cells, mut mature, mut food] = [Bits::<S>::splat(simd, 0); 3];
    for block in tile.extent.blocks(simd) {
        let owned = tile.owned.get(block);
        let alive = tile[Field::Alive].nonzero(block) & owned;
        cells += alive.count_ones();
        mature += (alive & !tile[Field::Countdown].nonzero(block)).count_ones();
        for (bit, plane) in tile[Field::Food].planes.iter().enumerate() {
            food += (plane.get(block) & owned).count_ones() << bit as u32;
        }
    }
    sum.cells += cells.reduce_sum();
    sum.mature += mature.reduce_sum();
    sum.food += food.reduce_sum();
}
