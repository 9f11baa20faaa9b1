//! The meadow's food.

use crate::geometry::{Facing, Square};
use crate::grid::Grid;
use crate::rewards::PerformerCounts;
use crate::rules::MeadowRules;

/// The most food that a square can be given.
pub(crate) const MAX_FOOD: u32 = 500_000_000;

pub(crate) const DEFAULT_FERTILITY: u8 = 1;

/// Growth visits no square: each records how many growths it has had, and catches up when it is read.
/// Food also grows under a wall, where the world must not read it.
#[derive(Clone)]
pub(crate) struct Meadow {
    pub rules: MeadowRules,
    /// The food, and `growth_count << 8 | fertility`. An array, so that a barren meadow is untouched
    /// zeroed memory.
    patches: Vec<[u32; 2]>,
    growth_count: u32,
    pub performers: PerformerCounts,
    /// Those of the whole world at the start of this tick, if this is a partition of it.
    pub global_performers: Option<PerformerCounts>,
}

/// Below this, `MAX_FOOD` plus a square's pending growth fits in a `u32`.
const MAX_GROWTH_COUNT: u32 = 1 << 23;

impl Meadow {
    pub fn new(rules: MeadowRules, food: &[u32]) -> Meadow {
        let patches = food.iter().map(|&food| [food, DEFAULT_FERTILITY.into()]).collect();
        Meadow { patches, ..Meadow::barren(rules, 0) }
    }

    pub fn barren(rules: MeadowRules, square_count: usize) -> Meadow {
        let patches = vec![[0; 2]; square_count];
        Meadow {
            rules,
            patches,
            growth_count: 0,
            performers: PerformerCounts::default(),
            global_performers: None,
        }
    }

    #[inline]
    pub fn food(&self, index: usize) -> u32 {
        let [food, packed] = self.patches[index];
        let grown = food + (self.growth_count - (packed >> 8)) * (packed & 0xff);
        food.max(grown.min(self.rules.max_food))
    }

    /// Takes one food from a square, and returns how much that was.
    #[inline(always)]
    pub fn take_food(&mut self, index: usize) -> u32 {
        let (food, fertility) = (self.food(index), self.fertility(index));
        self.set_patch(index, food.saturating_sub(1), fertility);
        food.min(1)
    }

    #[inline]
    pub fn fertility(&self, index: usize) -> u8 {
        self.patches[index][1] as u8
    }

    /// For every square, in row order.
    pub fn collect_food(&self, grid: &Grid) -> Vec<u32> {
        grid.walls().enumerate().map(|(index, is_wall)| if is_wall { 0 } else { self.food(index) }).collect()
    }

    #[inline]
    pub fn set_food(&mut self, index: usize, food: u32) {
        self.set_patch(index, food, self.fertility(index));
    }

    /// Growth so far stays as the old fertility had it.
    pub fn set_fertility(&mut self, index: usize, fertility: u8) {
        self.set_patch(index, self.food(index), fertility);
    }

    pub fn copy_patch(&mut self, other: &Meadow, index: usize) {
        self.set_patch(index, other.food(index), other.fertility(index));
    }

    /// Growth so far stays as the old rules had it.
    pub fn set_rules(&mut self, rules: MeadowRules) {
        self.apply_growth(0);
        self.rules = rules;
    }

    pub fn grow(&mut self, count: u64) {
        if count < u64::from(MAX_GROWTH_COUNT - self.growth_count) {
            self.growth_count += count as u32;
        } else {
            self.apply_growth(count);
        }
    }

    #[inline]
    fn set_patch(&mut self, index: usize, food: u32, fertility: u8) {
        self.patches[index] = [food, self.growth_count << 8 | u32::from(fertility)];
    }

    /// Gives every square its pending growth and `extra_count` more, and starts counting from 0.
    fn apply_growth(&mut self, extra_count: u64) {
        for index in 0..self.patches.len() {
            let (food, fertility) = (self.food(index), self.fertility(index));
            let grown = u64::from(food) + extra_count.min(MAX_FOOD.into()) * u64::from(fertility);
            self.patches[index] = [food.max(grown.min(self.rules.max_food.into()) as u32), fertility.into()];
        }
        self.growth_count = 0;
    }

    /// The food on the bracket ahead, where there is neither an animal nor a wall.
    #[inline]
    pub fn smell(&self, grid: &Grid, square: Square, facing: Facing) -> i32 {
        let scent = |square| self.food(grid.index(square)) * grid.is_free(square) as u32;
        let sum = bracket(grid, square, facing).into_iter().map(scent).sum::<u32>();
        sum.min(i32::MAX as u32) as i32
    }
}

/// The three squares ahead and the two flanks.
#[inline(always)]
pub(crate) fn bracket(grid: &Grid, square: Square, facing: Facing) -> [Square; 5] {
    let (left, right) = (grid.ahead(square, facing.left()), grid.ahead(square, facing.right()));
    [left, right, grid.ahead(square, facing), grid.ahead(left, facing), grid.ahead(right, facing)]
}
