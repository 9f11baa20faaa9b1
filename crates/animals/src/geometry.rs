//! Squares, facings, and the limits on a world's size.

use serde::{Deserialize, Serialize};

/// The greatest width or height.
pub const MAX_SIDE: u32 = 16_384;
/// The most squares in a world: 8,192 × 8,192.
pub const MAX_SQUARES: u64 = 1 << 26;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Facing {
    #[default]
    North,
    East,
    South,
    West,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Square {
    pub x: u32,
    pub y: u32,
}

impl Facing {
    /// Clockwise from north.
    pub const ALL: [Facing; 4] = [Facing::North, Facing::East, Facing::South, Facing::West];

    #[inline]
    pub fn right(self) -> Facing {
        self.turn_right(1)
    }

    #[inline]
    pub fn left(self) -> Facing {
        self.turn_right(3)
    }

    #[inline(always)]
    pub(crate) fn turn_right(self, quarter_count: u8) -> Facing {
        match (self as u8).wrapping_add(quarter_count) % 4 {
            0 => Facing::North,
            1 => Facing::East,
            2 => Facing::South,
            _ => Facing::West,
        }
    }
}
