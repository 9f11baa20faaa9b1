//! Changes between ticks. One that fails leaves the world as it was.

use crate::bitsliced::Field;
use crate::world::IdTracking;
use crate::{Area, Cell, Error, MAX_COUNTER, MAX_FOOD, Placement, Rules, World};

impl World {
    /// Living cells keep their counters.
    pub fn set_rules(&mut self, rules: Rules) -> Result<(), Error> {
        rules.validate()?;
        self.rules = rules;
        Ok(())
    }

    /// Every later random number follows from `seed`.
    pub fn reseed(&mut self, seed: u64) {
        self.seed = seed;
    }

    /// Puts a cell on an empty square. It takes the next number, and does not count as a birth.
    pub fn place(&mut self, Placement { x, y, countdown, hunger }: Placement) -> Result<(), Error> {
        self.keep_starting_numbers();
        let countdown = countdown.unwrap_or(self.rules.maturity);
        self.insert(&Cell { x, y, countdown, hunger, number: Some(self.last_number + 1) })?;
        self.last_number += 1;
        Ok(())
    }

    /// Takes every cell in `area` off the board, and says how many there were.
    pub fn remove(&mut self, area: Area) -> u64 {
        self.keep_starting_numbers();
        let removed = self.cells(area).count() as u64;
        self.board.fill(Field::Alive, area.overlap(self.area()), 0);
        self.population -= removed;
        removed
    }

    /// Gives this much food to every square of `area` that is on the board.
    pub fn set_food(&mut self, area: Area, food: u32) -> Result<(), Error> {
        self.board.fill(Field::Food, area.overlap(self.area()), checked_food(food)?.into());
        Ok(())
    }

    /// Replaces the food of every square, given in row order.
    pub fn set_all_food(&mut self, food: &[u32]) -> Result<(), Error> {
        let squares = self.area().size();
        if food.len() != squares {
            return Err(Error::FoodSize { given: food.len(), squares });
        }
        let most = checked_food(food.iter().copied().max().unwrap_or(0))?;
        self.board.write_food(food, most);
        Ok(())
    }

    pub(crate) fn insert(&mut self, &Cell { x, y, countdown, hunger, number }: &Cell) -> Result<(), Error> {
        let board = self.area();
        if !board.contains(x, y) {
            return Err(Error::OffBoard { x, y, width: board.width, height: board.height });
        }
        if self.board.read(Field::Alive, x, y) == 1 {
            return Err(Error::Occupied { x, y });
        }
        for (name, value) in [("countdown", countdown), ("hunger", hunger)] {
            if value > MAX_COUNTER {
                return Err(Error::Counter { name, value, x, y });
            }
        }
        self.board.write(Field::Alive, x, y, 1);
        self.board.write(Field::Countdown, x, y, countdown);
        self.board.write(Field::Hunger, x, y, hunger);
        self.board.write(Field::Mark, x, y, 0);
        if self.id_tracking == IdTracking::Tracked {
            self.board.write(Field::CellId, x, y, number.unwrap_or(0));
        }
        self.population += 1;
        Ok(())
    }

    /// Adding or removing a starting cell would upset their row order.
    fn keep_starting_numbers(&mut self) {
        if self.id_tracking == IdTracking::InRowOrder {
            self.track_numbers();
        }
    }
}

fn checked_food(food: u32) -> Result<u32, Error> {
    if food > MAX_FOOD { Err(Error::TooMuchFood(food)) } else { Ok(food) }
}
