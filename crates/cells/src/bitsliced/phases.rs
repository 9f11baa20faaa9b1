//! One tick of one tile. Each pass over its blocks finishes before the next looks at neighbours.
//!
//! Everything here is inlined into a caller that enables the processor's vector instructions.
//! Closures and iterator adapters might not be, hence the plain loops.

use fearless_simd::{Simd, prelude::*};

use super::choose::{find_best_directions, sum_visible_food};
use super::field::{BitSlicedField, depth_of, spread};
use super::plane::{Bits, Block, MAX_BLOCK_COUNT, Plane, any};
use super::scratch::Scratch;
use super::tie_break::{Options, break_ties, has_three_options, resolve_contests, select_two_sites};
use super::tile::{Field, Tile};
use crate::random::{CounterRng, StreamId};
use crate::reference::{DIRECTIONS, PAIRS, Pair};
use crate::{MAX_FOOD, Rules, Starvation};

pub(crate) struct Tick {
    pub number: u64,
    pub seed: u64,
    pub rules: Rules,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Changes {
    pub births: u64,
    pub eaten: u64,
    pub starved: u64,
}

#[inline(always)]
pub(super) fn step_tile<S: Simd>(simd: S, tile: &mut Tile, scratch: &mut Scratch, tick: &Tick) -> Changes {
    if tick.number.is_multiple_of(tick.rules.grow_every) {
        grow(simd, tile);
    }
    tile.births = 0;
    if tile[Field::Alive].planes[0].is_empty(simd, tile.extent) {
        return Changes::default();
    }
    scratch.fit(tile);
    eat(simd, tile, scratch, tick);
    choose(simd, tile, scratch, tick);
    resolve_conflicts(simd, tile, scratch, tick);
    let eaten = move_cells(simd, tile, scratch, tick);
    pick_sites::<S, 0>(simd, tile, scratch, tick);
    pick_sites::<S, 1>(simd, tile, scratch, tick);
    let starved = age_and_give_birth(simd, tile, scratch, tick);
    Changes { births: tile.births, eaten, starved }
}

#[inline(always)]
fn grow<S: Simd>(simd: S, tile: &mut Tile) {
    let may_be_full = tile[Field::Food].planes.len() == depth_of(MAX_FOOD.into());
    for block in tile.extent.blocks(simd) {
        let mut growing = tile.on_board.get(block);
        if may_be_full {
            growing &= !tile[Field::Food].at_least(block, MAX_FOOD.into());
        }
        tile[Field::Food].increment(block, growing, block.splat(!0));
    }
}

#[inline(always)]
fn eat<S: Simd>(simd: S, tile: &mut Tile, scratch: &mut Scratch, tick: &Tick) {
    let biting = if tick.number.is_multiple_of(tick.rules.eat_every) { !0 } else { 0 };
    let [alive, food, ..] = &mut tile.fields;
    for block in tile.extent.blocks(simd) {
        let has_food = sum_visible_food(block, &alive.planes[0], &food.planes, &mut scratch.sums);
        let mut borrow = alive.planes[0].get(block) & has_food & biting;
        let mut left = block.splat(0);
        for food in &mut food.planes {
            let bits = food.get(block) ^ borrow;
            borrow &= bits;
            left |= bits;
            food.set(block, bits);
        }
        scratch.bare.set(block, !left);
    }
}

#[inline(always)]
fn choose<S: Simd>(simd: S, tile: &Tile, scratch: &mut Scratch, tick: &Tick) {
    scratch.rng.reset(simd, tick.create_rng(StreamId::Tie), tile);
    let chosen = &mut scratch.options[0];
    for block in tile.extent.blocks(simd) {
        let cells = tile[Field::Alive].planes[0].get(block);
        let mut best = [cells; 4];
        if any::<S>(cells) {
            best = find_best_directions(block, cells, &scratch.sums);
            best = break_ties(block, &scratch.rng, best);
        }
        store(chosen, block, best);
    }
}

#[inline(always)]
fn resolve_conflicts<S: Simd>(simd: S, tile: &Tile, scratch: &mut Scratch, tick: &Tick) {
    scratch.rng.reset(simd, tick.create_rng(StreamId::Contest), tile);
    let [chosen, admitted] = &mut *scratch.options;
    for block in tile.extent.blocks(simd) {
        let mut claims = [tile.on_board.get(block); 4];
        for side in 0..4 {
            claims[side] &= chosen[opposite(side)].near(block, DIRECTIONS[side]);
        }
        store(admitted, block, resolve_contests(block, &scratch.rng, claims));
    }
}

/// Returns how many were eaten.
#[inline(always)]
fn move_cells<S: Simd>(simd: S, tile: &mut Tile, scratch: &mut Scratch, tick: &Tick) -> u64 {
    let admitted = &scratch.options[1];
    let [alive, _, countdown, hunger, cell_id, mark] = &mut tile.fields;
    let [new_countdown, new_hunger, new_cell_id, new_mark] = &mut scratch.moved;
    let mut eaten = Bits::<S>::splat(simd, 0);
    for block in tile.extent.blocks(simd) {
        let nobody = block.splat(0);
        let (mut staying, mut entered, mut from) = (alive.planes[0].get(block), nobody, [nobody; 4]);
        for side in 0..4 {
            staying &= !admitted[opposite(side)].near(block, DIRECTIONS[side]);
            from[side] = admitted[side].get(block);
            entered |= from[side];
        }
        eaten += (staying & entered & tile.owned.get(block)).count_ones();
        let (cells, staying) = (staying | entered, staying & !entered);
        let young = move_field(block, staying, from, countdown, new_countdown);
        move_field(block, staying, from, cell_id, new_cell_id);
        move_field(block, staying, from, mark, new_mark);
        if tick.rules.starvation == Starvation::SameSquare {
            from = [nobody; 4];
        }
        move_field(block, staying, from, hunger, new_hunger);
        alive.planes[0].set(block, cells);
        scratch.mature.set(block, cells & !young);
        scratch.free.set(block, tile.on_board.get(block) & !cells);
    }
    tile.fields[Field::Countdown as usize..].swap_with_slice(&mut scratch.moved);
    eaten.reduce_sum()
}

/// Gives each square the value of the cell that stays there or comes `from` a side, and says where
/// that is not 0.
#[inline(always)]
fn move_field<S: Simd>(
    block: Block<S>,
    staying: Bits<S>,
    from: [Bits<S>; 4],
    old: &BitSlicedField,
    new: &mut BitSlicedField,
) -> Bits<S> {
    let mut nonzero = block.splat(0);
    for (old, new) in old.planes.iter().zip(&mut new.planes) {
        let mut bits = old.get(block) & staying;
        for side in 0..4 {
            bits |= old.near(block, DIRECTIONS[side]) & from[side];
        }
        new.set(block, bits);
        nonzero |= bits;
    }
    nonzero
}

/// Few blocks have a pair with more than two free sites. They are listed without a branch, which would be
/// unpredictable, and their draws follow.
#[inline(always)]
fn pick_sites<S: Simd, const PAIR: usize>(simd: S, tile: &Tile, scratch: &mut Scratch, tick: &Tick) {
    let Pair { stream_id, mate, sites } = PAIRS[PAIR];
    let picked = &mut scratch.options[PAIR];
    let mut pending_count = 0;
    for block in tile.extent.blocks(simd) {
        let mut free = [scratch.mature.get(block) & scratch.mature.near(block, mate); 4];
        for site in 0..4 {
            free[site] &= scratch.free.near(block, sites[site]);
        }
        store(picked, block, free);
        scratch.pending_blocks[pending_count % MAX_BLOCK_COUNT] = (block.strip as u8, block.row as u8);
        pending_count += usize::from(has_three_options::<S>(free));
    }
    scratch.rng.reset(simd, tick.create_rng(stream_id), tile);
    for &(strip, row) in &scratch.pending_blocks[..pending_count] {
        let block = tile.extent.get_block(simd, strip.into(), row.into());
        let free = [picked[0].get(block), picked[1].get(block), picked[2].get(block), picked[3].get(block)];
        store(picked, block, select_two_sites(block, &scratch.rng, free));
    }
}

/// Returns how many starved.
#[inline(always)]
fn age_and_give_birth<S: Simd>(simd: S, tile: &mut Tile, scratch: &Scratch, tick: &Tick) -> u64 {
    let [alive, _, countdown, hunger, ..] = &mut tile.fields;
    let [mut births, mut starved] = [Bits::<S>::splat(simd, 0); 2];
    for block in tile.extent.blocks(simd) {
        let mut born = block.splat(0);
        for site in 0..4 {
            let ((right, down), (lower_right, lower_down)) = (PAIRS[0].sites[site], PAIRS[1].sites[site]);
            born |= scratch.options[0][site].near(block, (-right, -down));
            born |= scratch.options[1][site].near(block, (-lower_right, -lower_down));
        }

        let cells = alive.planes[0].get(block);
        let mut borrow = cells & !scratch.mature.get(block);
        for (bit, plane) in countdown.planes.iter_mut().enumerate() {
            let bits = plane.get(block) ^ borrow;
            borrow &= bits;
            plane.set(block, bits | born & spread(tick.rules.maturity, bit));
        }

        // Comparing first means that a hunger which would overflow its planes has already killed.
        let hungry = cells & scratch.bare.get(block);
        let starving = hungry & hunger.at_least(block, tick.rules.hunger_limit());
        hunger.increment(block, hungry, hungry);
        alive.planes[0].set(block, cells & !starving | born);

        let owned = tile.owned.get(block);
        tile.born.set(block, born & owned);
        births += (born & owned).count_ones();
        starved += (starving & owned).count_ones();
    }
    tile.births = births.reduce_sum();
    starved.reduce_sum()
}

#[inline(always)]
fn store<S: Simd>(planes: &mut [Plane; 4], block: Block<S>, options: Options<S>) {
    for option in 0..4 {
        planes[option].set(block, options[option]);
    }
}

#[inline(always)]
fn opposite(direction: usize) -> usize {
    (direction + 2) % 4
}

impl Tick {
    fn create_rng(&self, stream_id: StreamId) -> CounterRng {
        CounterRng::new(self.seed, self.number, stream_id)
    }
}
