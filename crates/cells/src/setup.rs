use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::random::{CounterRng, StreamId};
use crate::{Area, Error, Rules};

/// Everything that decides a world. The default is the `hedges` preset with seed 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Setup {
    pub width: u32,
    pub height: u32,
    pub seed: u64,
    pub rules: Rules,
    pub food: Food,
    pub start: Start,
}

/// The food on a board.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Food {
    /// The same on every square.
    Even(u32),
    /// One number for each square, in row order.
    Squares(Vec<u32>),
}

/// The starting cells. Without an `area`, random ones may be anywhere on the board.
#[derive(Clone, Debug, PartialEq)]
pub enum Start {
    Listed(Vec<Placement>),
    /// Exactly this many, on random squares.
    Count {
        count: u64,
        area: Option<Area>,
    },
    /// Each square has this chance of holding one.
    Density {
        density: f64,
        area: Option<Area>,
    },
}

/// A cell put on a chosen square.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Placement {
    /// Its column, from 0 at the left.
    pub x: u32,
    /// Its row, from 0 at the top.
    pub y: u32,
    /// Ticks until it is mature. The default is the rules' `maturity`.
    #[serde(default)]
    pub countdown: Option<u64>,
    /// Ticks that it has already spent on bare ground.
    #[serde(default)]
    pub hunger: u64,
}

impl Default for Setup {
    fn default() -> Self {
        let start = Start::Density { density: 0.02, area: None };
        Self { width: 128, height: 128, seed: 1, rules: Rules::default(), food: Food::Even(3), start }
    }
}

impl Food {
    /// One number for each of `squares` squares, in row order.
    pub fn into_squares(self, squares: usize) -> Vec<u32> {
        match self {
            Self::Even(food) => vec![food; squares],
            Self::Squares(food) => food,
        }
    }
}

impl Placement {
    /// A cell like a newborn one.
    pub fn at(x: u32, y: u32) -> Self {
        Self { x, y, countdown: None, hunger: 0 }
    }
}

impl Start {
    /// Whether the random cells fit on the board. This allocates nothing.
    pub fn check(&self, board: Area) -> Result<(), Error> {
        match *self {
            Self::Listed(_) => Ok(()),
            Self::Count { count, area } => match on_board(area, board)?.size() {
                squares if count > squares as u64 => Err(Error::TooManyCells { count, squares }),
                _ => Ok(()),
            },
            Self::Density { density, .. } if !(0.0..=1.0).contains(&density) => Err(Error::Density(density)),
            Self::Density { area, .. } => on_board(area, board).map(drop),
        }
    }

    /// Hands each starting cell to `place`, in row order.
    pub(crate) fn for_each(
        &self,
        board: Area,
        seed: u64,
        mut place: impl FnMut(Placement) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.check(board)?;
        let rng = CounterRng::new(seed, 0, StreamId::Start);
        // Squares whose hash is below `limit` get a cell, and so do the first `at_limit` that equal it.
        let (area, limit, mut at_limit) = match *self {
            Self::Listed(ref cells) => {
                let mut cells = cells.clone();
                cells.sort_by_key(|cell| (cell.y, cell.x));
                return cells.into_iter().try_for_each(place);
            }
            Self::Count { count, area } => {
                let area = area.unwrap_or(board);
                let (limit, at_limit) = nth_lowest_hash(rng, area, count);
                (area, limit.into(), at_limit)
            }
            Self::Density { density, area } => {
                (area.unwrap_or(board), ((density * f64::from(1 << 24)) as u64) << 8, 0)
            }
        };
        area.squares().try_for_each(|(x, y)| {
            let hash = u64::from(rng.hash(x, y));
            if hash == limit && at_limit > 0 {
                at_limit -= 1;
            } else if hash >= limit {
                return Ok(());
            }
            place(Placement::at(x, y))
        })
    }
}

fn on_board(area: Option<Area>, board: Area) -> Result<Area, Error> {
    match area.unwrap_or(board) {
        area if area.overlap(board) == area => Ok(area),
        area => Err(Error::AreaOffBoard { area, width: board.width, height: board.height }),
    }
}

/// The `n`th lowest hash, and how many of the lowest `n` equal it. Counting one half of the bits at
/// a time finds it without holding a hash for every square.
fn nth_lowest_hash(rng: CounterRng, area: Area, mut n: u64) -> (u32, u64) {
    let mut found = 0;
    for (shift, known_bits) in [(16, 0), (0, 0xffff_0000)] {
        let mut counts = vec![0u32; 1 << 16];
        let hashes = area.squares().map(|(x, y)| rng.hash(x, y));
        hashes
            .filter(|hash| hash & known_bits == found)
            .for_each(|hash| counts[usize::from((hash >> shift) as u16)] += 1);
        let mut half = 0;
        while n > counts[half].into() {
            n -= u64::from(counts[half]);
            half += 1;
        }
        found |= (half as u32) << shift;
    }
    (found, n)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_takes_the_lowest_hashes_and_breaks_ties_in_row_order() {
        let board = Area::board(512, 512);
        let (seed, ranked, tie) = (1..)
            .find_map(|seed| {
                let rng = CounterRng::new(seed, 0, StreamId::Start);
                let mut ranked: Vec<_> = board.squares().map(|(x, y)| (rng.hash(x, y), y, x)).collect();
                ranked.sort_unstable();
                let tie = ranked.windows(2).position(|pair| pair[0].0 == pair[1].0)?;
                Some((seed, ranked, tie))
            })
            .unwrap();
        for count in [0, 1, tie, tie + 1, tie + 2, board.size()] {
            let mut placed = Vec::new();
            let place = |cell: Placement| {
                placed.push((cell.y, cell.x));
                Ok(())
            };
            Start::Count { count: count as u64, area: None }.for_each(board, seed, place).unwrap();
            let mut expected: Vec<_> = ranked[..count].iter().map(|&(_, y, x)| (y, x)).collect();
            expected.sort_unstable();
            assert!(placed == expected, "a count of {count}");
        }
    }
}
