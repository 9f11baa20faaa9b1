use serde::{Deserialize, Serialize};

use crate::{Error, Rules};

/// A world between two ticks, in the terms of the rules. This is what snapshots hold, so it knows
/// nothing of how [`World`](crate::World) lays out its memory.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    pub width: u32,
    pub height: u32,
    pub seed: u64,
    pub rules: Rules,
    /// The last tick that has been run.
    pub tick: u64,
    pub totals: Totals,
    /// The number of the newest cell, which is how many there have ever been.
    pub last_number: u64,
    /// Whether daughters are given their numbers.
    pub tracks_numbers: bool,
    /// In row order.
    pub food: Vec<u32>,
    /// In row order.
    pub cells: Vec<Cell>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cell {
    pub x: u32,
    pub y: u32,
    /// Ticks until it is mature.
    pub countdown: u64,
    /// Ticks in a row that it ended on bare ground.
    pub hunger: u64,
    /// Unknown for a cell that lived through a tick in which numbers were not tracked.
    pub number: Option<u64>,
}

/// What has happened since the world began.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Totals {
    /// The population at the start of each tick, summed.
    pub turns: u64,
    pub births: u64,
    pub eaten: u64,
    pub starved: u64,
}

/// The board at one moment. Births and deaths are in [`Totals`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Statistics {
    pub cells: u64,
    pub mature: u64,
    /// On all squares together.
    pub food: u64,
}

impl State {
    /// Checks what building a world from the squares and cells would not notice.
    pub(crate) fn check_counts(&self) -> Result<(), Error> {
        let Totals { turns, births, eaten, starved } = self.totals;
        if [self.tick, self.last_number, turns, births, eaten, starved].iter().any(|&count| count >= 1 << 63)
        {
            return Err(Error::Damaged("a count is impossibly large"));
        }
        if !self.cells.is_sorted_by_key(|cell| (cell.y, cell.x)) {
            return Err(Error::Damaged("the cells are out of order"));
        }
        let mut numbers: Vec<u64> = self.cells.iter().filter_map(|cell| cell.number).collect();
        numbers.sort_unstable();
        let all_issued = numbers.iter().all(|number| (1..=self.last_number).contains(number));
        if !all_issued || !numbers.is_sorted_by(|a, b| a < b) || self.cells.len() as u64 > self.last_number {
            return Err(Error::Damaged("the cells' numbers do not add up"));
        }
        Ok(())
    }
}
