use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A rectangle of squares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Area {
    /// The leftmost column, counted from 0.
    pub x: u32,
    /// The top row, counted from 0.
    pub y: u32,
    /// How many columns it spans.
    pub width: u32,
    /// How many rows it spans.
    pub height: u32,
}

impl Area {
    /// All of a board of this size.
    pub fn board(width: u32, height: u32) -> Self {
        Self { x: 0, y: 0, width, height }
    }

    pub fn columns(self) -> Range<u32> {
        self.x..self.x.saturating_add(self.width)
    }

    pub fn rows(self) -> Range<u32> {
        self.y..self.y.saturating_add(self.height)
    }

    pub fn size(self) -> usize {
        self.width as usize * self.height as usize
    }

    pub fn contains(self, x: u32, y: u32) -> bool {
        self.columns().contains(&x) && self.rows().contains(&y)
    }

    /// The squares that lie in both.
    pub fn overlap(self, other: Self) -> Self {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let width = self.columns().end.min(other.columns().end).saturating_sub(x);
        let height = self.rows().end.min(other.rows().end).saturating_sub(y);
        Self { x, y, width, height }
    }

    /// Every `(x, y)`, in row order.
    pub fn squares(self) -> impl Iterator<Item = (u32, u32)> {
        self.rows().flat_map(move |y| self.columns().map(move |x| (x, y)))
    }
}
