//! The best directions of a block of cells.
//!
//! A bracket is the eight neighbours less the three behind. So the direction with the highest score
//! is the one with the least food behind it, and sums of three are enough. Each sum serves two directions:
//! that of a row lies behind the square above it and the square below it.

use fearless_simd::Simd;

use super::plane::{Bits, Block, Plane};

/// A sum of three has this many more bits than its terms.
pub(super) const EXTRA_SUM_BITS: usize = 2;

/// One bit of two sums of the food on empty squares, each over a square and two of its neighbours.
#[derive(Clone)]
pub(super) struct SumPlanes {
    pub row: Plane,
    pub column: Plane,
}

/// Fills `sums`, lowest bit first. Returns the squares that have food.
#[inline(always)]
pub(super) fn sum_visible_food<S: Simd>(
    block: Block<S>,
    alive: &Plane,
    food: &[Plane],
    sums: &mut [SumPlanes],
) -> Bits<S> {
    let zero = block.splat(0);
    let (centre, west, east) = (alive.get(block), alive.near(block, (-1, 0)), alive.near(block, (1, 0)));
    let (north, south) = (alive.near(block, (0, -1)), alive.near(block, (0, 1)));
    let [mut row, mut column] = [Adder::<S> { first: zero, second: zero }; 2];
    let mut has_food = zero;
    let (sums, carries) = sums.split_at_mut(food.len());
    for (food, sums) in food.iter().zip(sums) {
        has_food |= food.get(block);
        let own = food.get(block) & !centre;
        sums.row
            .set(block, row.add(own, food.near(block, (-1, 0)) & !west, food.near(block, (1, 0)) & !east));
        sums.column.set(
            block,
            column.add(own, food.near(block, (0, -1)) & !north, food.near(block, (0, 1)) & !south),
        );
    }
    let [low, high] = carries else { unreachable!("`sums` has `EXTRA_SUM_BITS` more planes than `food`") };
    low.row.set(block, row.first ^ row.second);
    high.row.set(block, row.first & row.second);
    low.column.set(block, column.first ^ column.second);
    high.column.set(block, column.first & column.second);
    has_food
}

/// For up, right, down and left, the `cells` for which no other direction scores higher.
#[inline(always)]
pub(super) fn find_best_directions<S: Simd>(
    block: Block<S>,
    cells: Bits<S>,
    sums: &[SumPlanes],
) -> [Bits<S>; 4] {
    let mut best = [cells; 4];
    // From the highest bit down, drop each direction that has a 1 where another of `best` has a 0.
    for SumPlanes { row, column } in sums.iter().rev() {
        let bits = [
            row.near(block, (0, 1)),
            column.near(block, (-1, 0)),
            row.near(block, (0, -1)),
            column.near(block, (1, 0)),
        ];
        let some_has_0 = best[0] & !bits[0] | best[1] & !bits[1] | (best[2] & !bits[2] | best[3] & !bits[3]);
        for direction in 0..4 {
            best[direction] &= !(bits[direction] & some_has_0);
        }
    }
    best
}

/// The two carries of a sum of three numbers that arrive a bit at a time.
#[derive(Clone, Copy)]
struct Adder<S: Simd> {
    first: Bits<S>,
    second: Bits<S>,
}

impl<S: Simd> Adder<S> {
    #[inline(always)]
    fn add(&mut self, a: Bits<S>, b: Bits<S>, c: Bits<S>) -> Bits<S> {
        let partial = a ^ b ^ self.first;
        self.first = select::<S>(a ^ b, self.first, a);
        let sum = partial ^ c ^ self.second;
        self.second = select::<S>(partial ^ c, self.second, c);
        sum
    }
}

#[inline(always)]
fn select<S: Simd>(mask: Bits<S>, ones: Bits<S>, zeros: Bits<S>) -> Bits<S> {
    (ones ^ zeros) & mask ^ zeros
}
