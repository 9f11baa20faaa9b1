use std::ops::{Index, IndexMut, Range};

use super::field::BitSlicedField;
use super::plane::{Extent, Plane, Region};

/// How far one tick reaches. Who stands on a square after the move depends on squares up to 3 away,
/// and a birth there depends on who stands on the pair's other sites, up to 5 away.
pub(super) const MARGIN: usize = 8;

/// The numbers that each square has. Those of a cell mean nothing where `Alive` is 0.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Field {
    Alive,
    Food,
    Countdown,
    Hunger,
    /// 0 where unknown.
    CellId,
    /// 1 for the one cell that is followed without an id.
    Mark,
}

pub(super) const FIELDS: usize = 6;

/// A part of the board, with a margin on each side that has a neighbour.
#[derive(Clone)]
pub(super) struct Tile {
    /// The board's column and row at the tile's top left, margin included.
    pub x: u32,
    pub y: u32,
    pub extent: Extent,
    pub on_board: Region,
    /// The squares that are not margin.
    pub owned: Region,
    pub fields: [BitSlicedField; FIELDS],
    /// The last tick's daughters on owned squares.
    pub born: Box<Plane>,
    pub births: u64,
}

/// How one side of the board is cut into tiles.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub tiles: usize,
    /// A tile's length, margins included.
    pub size: usize,
    length: usize,
}

impl Axis {
    /// The fewest tiles no longer than `most`, as even as a multiple of `unit` allows.
    pub fn new(length: u32, most: usize, unit: usize) -> Self {
        let length = length as usize;
        let inner = length.saturating_sub(2 * MARGIN);
        let tiles = inner.div_ceil(most - 2 * MARGIN).max(1);
        let size = if tiles == 1 { length } else { inner.div_ceil(tiles) + 2 * MARGIN };
        Self { tiles, size: size.next_multiple_of(unit), length }
    }

    /// The tile that owns a position.
    pub fn owner(self, position: u32) -> usize {
        if self.tiles == 1 {
            return 0;
        }
        ((position as usize).saturating_sub(MARGIN) / (self.size - 2 * MARGIN)).min(self.tiles - 1)
    }

    /// Where a tile starts on the board.
    pub fn origin(self, tile: usize) -> u32 {
        (tile * self.size.saturating_sub(2 * MARGIN)) as u32
    }

    /// What a tile owns, counted from its origin.
    pub fn owned(self, tile: usize) -> Range<u32> {
        let start = if tile == 0 { 0 } else { MARGIN as u32 };
        start..if tile + 1 == self.tiles { self.on_board(tile).end } else { (self.size - MARGIN) as u32 }
    }

    fn on_board(self, tile: usize) -> Range<u32> {
        0..(self.length as u32 - self.origin(tile)).min(self.size as u32)
    }
}

impl Tile {
    pub fn new(across: Axis, column: usize, down: Axis, row: usize) -> Self {
        Self {
            x: across.origin(column),
            y: down.origin(row),
            extent: Extent { strips: across.on_board(column).len().div_ceil(64), rows: down.size },
            on_board: Region::new(across.on_board(column), down.on_board(row)),
            owned: Region::new(across.owned(column), down.owned(row)),
            fields: Default::default(),
            born: Box::new(Plane::EMPTY),
            births: 0,
        }
    }

    /// Brings the margins between this tile and the one to its right up to date.
    #[inline(always)]
    pub fn exchange_with_right(&mut self, right: &mut Self) {
        const LOW: u64 = (1 << MARGIN) - 1;
        const HIGH: u64 = LOW << (64 - MARGIN);
        const OVERLAP: usize = 64 - 2 * MARGIN;
        let Extent { strips, rows } = self.extent;
        for (left, right) in self.planes().zip(right.planes()) {
            for (left, right) in left.strip_mut(strips - 1, rows).iter_mut().zip(right.strip_mut(0, rows)) {
                (*left, *right) =
                    (*left & !HIGH | *right << OVERLAP & HIGH, *right & !LOW | *left >> OVERLAP & LOW);
            }
        }
    }

    /// Brings the margins between this tile and the one below it up to date.
    #[inline(always)]
    pub fn exchange_with_lower(&mut self, lower: &mut Self) {
        let Extent { strips, rows } = self.extent;
        for (upper, lower) in self.planes().zip(lower.planes()) {
            for strip in 0..strips {
                let (upper_own, upper_margin) =
                    upper.strip_mut(strip, rows)[rows - 2 * MARGIN..].split_at_mut(MARGIN);
                let (lower_margin, lower_own) = lower.strip_mut(strip, 2 * MARGIN).split_at_mut(MARGIN);
                lower_margin.copy_from_slice(upper_own);
                upper_margin.copy_from_slice(lower_own);
            }
        }
    }

    fn planes(&mut self) -> impl Iterator<Item = &mut Plane> {
        self.fields.iter_mut().flat_map(|field| &mut field.planes)
    }
}

impl Index<Field> for Tile {
    type Output = BitSlicedField;

    #[inline(always)]
    fn index(&self, field: Field) -> &BitSlicedField {
        &self.fields[field as usize]
    }
}

impl IndexMut<Field> for Tile {
    #[inline(always)]
    fn index_mut(&mut self, field: Field) -> &mut BitSlicedField {
        &mut self.fields[field as usize]
    }
}
