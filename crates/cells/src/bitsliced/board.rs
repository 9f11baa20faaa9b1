use std::sync::{Arc, Mutex, PoisonError};

use fearless_simd::dispatch;
use rayon::prelude::*;

use super::SimdLevel;
use super::field::depth_of;
use super::phases::{self, Changes, Tick};
use super::plane::{MAX_BLOCK, MAX_ROWS, MAX_STRIPS};
use super::scratch::Scratch;
use super::tile::{Axis, Field, Tile};
use crate::{Area, MAX_FOOD};

/// With fewer tiles, handing them to threads takes about as long as stepping them.
const MIN_PARALLEL_TILES: usize = 4;

#[derive(Clone)]
pub(crate) struct Board {
    pub area: Area,
    pub simd_level: SimdLevel,
    pub(super) across: Axis,
    pub(super) down: Axis,
    /// In row order. Each field has the same depth in all of them.
    pub(super) tiles: Vec<Tile>,
    /// No square holds more.
    food_ceiling: u64,
    /// One for each thread that has worked at the same time.
    scratches: Arc<Mutex<Vec<Scratch>>>,
}

impl Board {
    pub fn new(width: u32, height: u32) -> Self {
        let (across, down) = (Axis::new(width, 64 * MAX_STRIPS, 64), Axis::new(height, MAX_ROWS, MAX_BLOCK));
        let tile = |i| Tile::new(across, i % across.tiles, down, i / across.tiles);
        let mut board = Self {
            area: Area::board(width, height),
            simd_level: SimdLevel::available()[0],
            across,
            down,
            tiles: (0..across.tiles * down.tiles).map(tile).collect(),
            food_ceiling: 0,
            scratches: Arc::default(),
        };
        board.ensure_bit_width(Field::Alive, 1);
        board
    }

    pub fn should_use_threads(&self) -> bool {
        self.tiles.len() >= MIN_PARALLEL_TILES && rayon::current_num_threads() > 1
    }

    pub fn step(&mut self, tick: &Tick) -> Changes {
        self.exchange_margins();
        self.ensure_bit_width(Field::Countdown, tick.rules.maturity);
        self.ensure_bit_width(Field::Hunger, tick.rules.hunger_limit());
        if tick.number.is_multiple_of(tick.rules.grow_every) {
            self.ensure_food_can_grow();
        }
        let threads = self.should_use_threads();
        let (level, pool) = (self.simd_level.level, &self.scratches);
        let scratches = || pool.lock().unwrap_or_else(PoisonError::into_inner);
        let step_tile = |tile: &mut Tile| {
            let spare = scratches().pop();
            let mut scratch = spare.unwrap_or_else(Scratch::new);
            let changes = dispatch!(level, simd => phases::step_tile(simd, tile, &mut scratch, tick));
            scratches().push(scratch);
            changes
        };
        let add = |a: Changes, b: Changes| Changes {
            births: a.births + b.births,
            eaten: a.eaten + b.eaten,
            starved: a.starved + b.starved,
        };
        if threads {
            self.tiles.par_iter_mut().with_max_len(1).map(step_tile).reduce(Changes::default, add)
        } else {
            self.tiles.iter_mut().map(step_tile).fold(Changes::default(), add)
        }
    }

    /// Makes a field 0 everywhere, after which it costs nothing.
    pub fn clear_field(&mut self, field: Field) {
        for tile in &mut self.tiles {
            tile[field].planes = Vec::new();
        }
    }

    pub fn has_planes(&self, field: Field) -> bool {
        !self.tiles[0][field].planes.is_empty()
    }

    /// Adds planes to a field until it can hold `value`.
    pub(super) fn ensure_bit_width(&mut self, field: Field, value: u64) {
        if field == Field::Food {
            self.food_ceiling = self.food_ceiling.max(value);
        }
        if depth_of(value) > self.tiles[0][field].planes.len() {
            for_each(self.should_use_threads(), self.tiles.iter_mut(), |tile| {
                tile[field].resize(depth_of(value))
            });
        }
    }

    fn ensure_food_can_grow(&mut self) {
        let depth = self.tiles[0][Field::Food].planes.len();
        if depth > 0 && depth_of(self.food_ceiling + 1) > depth {
            // Where cells keep the whole board grazed, the ceiling has drifted far above the truth.
            let top_is_empty =
                |tile: &Tile| tile[Field::Food].planes[depth - 1].0.iter().all(|&word| word == 0);
            if self.tiles.iter().all(top_is_empty) {
                self.food_ceiling /= 2;
            }
        }
        self.ensure_bit_width(Field::Food, (self.food_ceiling + 1).min(MAX_FOOD.into()));
    }

    /// Sideways first, so that the corners come along with the rows.
    fn exchange_margins(&mut self) {
        if self.tiles.len() == 1 {
            return;
        }
        let (level, threads, across) = (self.simd_level.level, self.should_use_threads(), self.across.tiles);
        for_each(threads, self.tiles.chunks_mut(across), |band| {
            for i in 1..band.len() {
                let (left, right) = band.split_at_mut(i);
                dispatch!(level, _ => left[i - 1].exchange_with_right(&mut right[0]));
            }
        });
        for first_band in [0, 1] {
            let band_pairs = self.tiles[first_band * across..].chunks_exact_mut(2 * across);
            for_each(threads, band_pairs, |bands| {
                let (upper, lower) = bands.split_at_mut(across);
                for (upper, lower) in upper.iter_mut().zip(lower) {
                    dispatch!(level, _ => upper.exchange_with_lower(lower));
                }
            });
        }
    }
}

pub(super) fn for_each<T: Send>(
    threads: bool,
    items: impl Iterator<Item = T>,
    work: impl Fn(T) + Sync + Send,
) {
    if threads {
        items.collect::<Vec<_>>().into_par_iter().for_each(work);
    } else {
        items.for_each(work);
    }
}
