//! The wrapping grid, and who stands where.

use std::ops::Range;

use crate::error::Error;
use crate::geometry::{Facing, MAX_SIDE, MAX_SQUARES, Square};
use crate::population::Slot;

/// Refuses a world that is too large, before anything is allocated.
pub fn check_size(width: u32, height: u32) -> Result<(), Error> {
    let sides = 1..=MAX_SIDE;
    let fits =
        sides.contains(&width) && sides.contains(&height) && width as u64 * height as u64 <= MAX_SQUARES;
    if fits { Ok(()) } else { Err(Error::Size { width, height }) }
}

#[derive(Clone)]
pub(crate) struct Grid {
    pub width: u32,
    pub height: u32,
    /// The occupant's slot plus 1, `WALL`, or 0, so that an empty grid is untouched zeroed memory.
    occupants: Vec<u32>,
    wall_count: usize,
}

const WALL: u32 = u32::MAX;

#[inline(always)]
fn decode_occupant(entry: u32) -> Option<Slot> {
    // One comparison excludes both 0 and `WALL`.
    (entry as i32 > 0).then(|| Slot(entry - 1))
}

impl Grid {
    pub fn new(width: u32, height: u32) -> Grid {
        Grid { width, height, occupants: vec![0; width as usize * height as usize], wall_count: 0 }
    }

    pub fn squares(&self) -> usize {
        self.occupants.len()
    }

    #[inline(always)]
    pub fn contains(&self, square: Square) -> bool {
        square.x < self.width && square.y < self.height
    }

    #[inline]
    pub fn index(&self, square: Square) -> usize {
        (square.y * self.width + square.x) as usize
    }

    #[inline]
    pub fn occupant(&self, square: Square) -> Option<Slot> {
        decode_occupant(self.occupants[self.index(square)])
    }

    /// Whether `square` holds neither an animal nor a wall.
    #[inline]
    pub fn is_free(&self, square: Square) -> bool {
        self.occupants[self.index(square)] == 0
    }

    #[inline]
    pub fn is_wall(&self, square: Square) -> bool {
        self.occupants[self.index(square)] == WALL
    }

    pub fn wall_count(&self) -> usize {
        self.wall_count
    }

    /// For every square, in row order.
    pub fn walls(&self) -> impl Iterator<Item = bool> {
        self.occupants.iter().map(|&entry| entry == WALL)
    }

    /// `square` must hold no animal.
    pub fn set_wall(&mut self, square: Square, is_wall: bool) {
        self.wall_count = self.wall_count + usize::from(is_wall) - usize::from(self.is_wall(square));
        let index = self.index(square);
        self.occupants[index] = if is_wall { WALL } else { 0 };
    }

    #[inline]
    pub fn entry(&self, square: Square) -> *const u32 {
        self.occupants.as_ptr().wrapping_add(self.index(square))
    }

    #[inline]
    pub fn set(&mut self, square: Square, occupant: Option<Slot>) {
        let index = self.index(square);
        self.occupants[index] = occupant.map_or(0, |slot| slot.0 + 1);
    }

    /// Takes these rows from a grid of the same size, whose slots begin at `first_slot` here.
    pub fn copy_rows(&mut self, other: &Grid, rows: Range<u32>, first_slot: u32) {
        let squares = (rows.start * self.width) as usize..(rows.end * self.width) as usize;
        for (here, &there) in self.occupants[squares.clone()].iter_mut().zip(&other.occupants[squares]) {
            *here = if decode_occupant(there).is_none() { there } else { there + first_slot };
        }
    }

    /// Takes the walls of these rows from a grid of the same size.
    pub fn copy_walls(&mut self, other: &Grid, rows: Range<u32>) {
        if other.wall_count == 0 {
            return;
        }
        for square in rows.flat_map(|y| (0..other.width).map(move |x| Square { x, y })) {
            self.set_wall(square, other.is_wall(square));
        }
    }

    /// Every occupant, in row order.
    pub fn occupants(&self) -> impl Iterator<Item = Slot> {
        self.occupants.iter().filter_map(|&entry| decode_occupant(entry))
    }

    #[inline(always)]
    pub fn ahead(&self, square: Square, facing: Facing) -> Square {
        let unwrapped = shift_square(square, facing, 1);
        if self.contains(unwrapped) {
            return unwrapped;
        }
        std::hint::cold_path();
        let wrap = |coordinate: u32, side: u32| if coordinate == side { 0 } else { coordinate.min(side - 1) };
        Square { x: wrap(unwrapped.x, self.width), y: wrap(unwrapped.y, self.height) }
    }

    /// The distance of the first animal or wall within `range` squares ahead, and that animal.
    #[inline(always)]
    pub fn find_ahead(&self, mut square: Square, facing: Facing, range: u32) -> Option<(u32, Option<Slot>)> {
        if self.contains(shift_square(square, facing, range)) {
            let index = self.index(square);
            let stride = self.index(shift_square(square, facing, 1)).wrapping_sub(index);
            let get_entry =
                |distance: u32| self.occupants[index.wrapping_add(stride.wrapping_mul(distance as usize))];
            let distance = (1..range + 1).find(|&distance| get_entry(distance) != 0)?;
            return Some((distance, decode_occupant(get_entry(distance))));
        }
        (1..=range).find_map(|distance| {
            square = self.ahead(square, facing);
            (!self.is_free(square)).then(|| (distance, self.occupant(square)))
        })
    }
}

/// The coordinates wrap at the ends of `u32`, not at the grid's edges.
#[inline(always)]
fn shift_square(square: Square, facing: Facing, distance: u32) -> Square {
    static STEPS: [[i32; 2]; 4] = [[0, -1], [1, 0], [0, 1], [-1, 0]];
    let [x_step, y_step] = STEPS[facing as usize];
    Square {
        x: square.x.wrapping_add_signed(x_step * distance as i32),
        y: square.y.wrapping_add_signed(y_step * distance as i32),
    }
}
