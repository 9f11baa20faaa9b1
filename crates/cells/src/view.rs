//! Looking at a world. The part of an area that is off the board is left out.

use serde::Serialize;

use crate::bitsliced::{Field, set_bits};
use crate::reference::BRACKETS;
use crate::world::IdTracking;
use crate::{Area, Cell, Statistics, World};

/// What a picture needs to know of a square.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Square {
    pub food: u32,
    pub occupant: Occupant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occupant {
    Nobody,
    Young,
    Mature,
}

/// One square in full.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Inspection {
    pub food: u32,
    pub cell: Option<Cell>,
    /// The sums for up, right, down and left as the board stands. The next tick's growth comes
    /// before the cell's choice, and may change them.
    pub scores: [u32; 4],
}

impl World {
    pub fn statistics(&self) -> Statistics {
        self.board.statistics()
    }

    /// The food of each square, in row order.
    pub fn food(&self, area: Area) -> Vec<u32> {
        let area = area.overlap(self.area());
        let mut food = Vec::with_capacity(area.size());
        self.board.iter_spans(area).for_each(|run| food.extend_from_slice(&run.food()[..run.len]));
        food
    }

    /// Every `step`th square of every `step`th row, in row order. The cost follows the number of
    /// squares returned, so a large `step` gives a cheap overview of a large board.
    pub fn squares(&self, area: Area, step: u32) -> Vec<Square> {
        let (area, step) = (area.overlap(self.area()), step.max(1) as usize);
        let mut squares =
            Vec::with_capacity(area.columns().step_by(step).len() * area.rows().step_by(step).len());
        for y in area.rows().step_by(step) {
            for run in self.board.iter_spans(Area { y, height: 1, ..area }) {
                let passed = (run.x - area.x) as usize;
                let first = passed.next_multiple_of(step) - passed;
                if first >= run.len {
                    continue;
                }
                let (food, alive, young) = (run.food(), run.any(Field::Alive), run.any(Field::Countdown));
                squares.extend((first..run.len).step_by(step).map(|i| {
                    let kind = (alive >> i & 1) << (!young >> i & 1);
                    let occupant = [Occupant::Nobody, Occupant::Young, Occupant::Mature][kind as usize];
                    Square { food: food[i], occupant }
                }));
            }
        }
        squares
    }

    /// The cells in row order.
    pub fn cells(&self, area: Area) -> impl Iterator<Item = Cell> {
        let area = area.overlap(self.area());
        let in_row_order = self.id_tracking == IdTracking::InRowOrder;
        // Numbers that are not stored are found by counting from the first square of the board.
        let searched = if in_row_order { Area::board(self.area().width, area.rows().end) } else { area };
        let cells = self.board.iter_spans(searched).flat_map(|run| {
            set_bits(run.any(Field::Alive)).map(move |i| Cell {
                x: run.x + i,
                y: run.y,
                countdown: run.value(Field::Countdown, i),
                hunger: run.value(Field::Hunger, i),
                number: Some(run.value(Field::CellId, i)).filter(|&number| number > 0),
            })
        });
        cells.enumerate().filter(move |(_, cell)| area.contains(cell.x, cell.y)).map(move |(i, cell)| {
            if in_row_order { Cell { number: Some(i as u64 + 1), ..cell } } else { cell }
        })
    }

    /// The cell that has the [mark](World::mark_cell), if it is alive and in `area`.
    pub fn find_marked_cell(&self, area: Area) -> Option<Cell> {
        self.board.iter_spans(area.overlap(self.area())).find_map(|span| {
            let offset = (span.any(Field::Mark) & span.any(Field::Alive)).lowest_one()?;
            self.cells(Area { x: span.x + offset, y: span.y, width: 1, height: 1 }).next()
        })
    }

    /// `None` off the board.
    pub fn inspect(&self, x: u32, y: u32) -> Option<Inspection> {
        let square = |x, y| self.squares(Area { x, y, width: 1, height: 1 }, 1).pop();
        let food = square(x, y)?.food;
        let scores = BRACKETS.map(|bracket| {
            let squares = bracket.into_iter().filter_map(|(right, down)| {
                square(x.checked_add_signed(right)?, y.checked_add_signed(down)?)
            });
            squares.filter(|square| square.occupant == Occupant::Nobody).map(|square| square.food).sum()
        });
        Some(Inspection { food, cell: self.cells(Area { x, y, width: 1, height: 1 }).next(), scores })
    }
}
