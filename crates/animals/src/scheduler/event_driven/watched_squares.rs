//! The squares that parked animals need to stay occupied.

use crate::geometry::Square;
use crate::grid::Grid;

/// A bit for each square. It may be set in vain.
pub(super) struct WatchedSquares(Vec<u64>);

impl WatchedSquares {
    pub fn new(grid: &Grid) -> WatchedSquares {
        WatchedSquares(vec![0; grid.squares().div_ceil(64)])
    }

    #[inline(always)]
    pub fn insert(&mut self, grid: &Grid, square: Square) {
        let index = grid.index(square);
        self.0[index / 64] |= 1 << (index % 64);
    }

    /// Clears the square's bit, and returns what it was.
    #[inline(always)]
    pub fn remove(&mut self, grid: &Grid, square: Square) -> bool {
        let index = grid.index(square);
        let (bits, bit) = (&mut self.0[index / 64], 1 << (index % 64));
        std::mem::replace(bits, *bits & !bit) & bit != 0
    }
}
