use xxhash_rust::xxh3::Xxh3;

use crate::bitsliced::{Board, Field, Tick};
use crate::{Area, Error, Food, MAX_SIDE, Rules, Setup, SimdLevel, State, Totals};

/// A running cell world.
///
/// Large boards use the threads of the current rayon pool, which never changes the result.
#[derive(Clone)]
pub struct World {
    pub(crate) board: Board,
    pub(crate) rules: Rules,
    pub(crate) population: u64,
    pub(crate) last_number: u64,
    pub(crate) id_tracking: IdTracking,
    pub(crate) seed: u64,
    tick: u64,
    totals: Totals,
    parallel_tick_count: u64,
}

/// What is known of the cells' numbers.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum IdTracking {
    /// The board holds them.
    Tracked,
    /// No cell has moved yet, so they count up in row order.
    InRowOrder,
    Unknown,
}

impl World {
    pub fn new(setup: &Setup) -> Result<Self, Error> {
        let mut world = Self::empty(setup.width, setup.height, setup.seed, setup.rules)?;
        match &setup.food {
            Food::Even(food) => world.set_food(world.area(), *food)?,
            Food::Squares(food) => world.set_all_food(food)?,
        }
        setup.start.for_each(world.area(), setup.seed, |cell| world.place(cell))?;
        world.id_tracking = IdTracking::InRowOrder;
        Ok(world)
    }

    /// Continues a saved world, after checking that it is a possible one.
    pub fn from_state(state: &State) -> Result<Self, Error> {
        let mut world = Self::empty(state.width, state.height, state.seed, state.rules)?;
        state.check_counts()?;
        world.set_all_food(&state.food)?;
        if state.tracks_numbers {
            world.track_numbers();
        } else if !state.cells.is_empty()
            && state.cells.iter().zip(1..).all(|(cell, n)| cell.number == Some(n))
        {
            world.id_tracking = IdTracking::InRowOrder;
        }
        state.cells.iter().try_for_each(|cell| world.insert(cell))?;
        (world.tick, world.totals, world.last_number) = (state.tick, state.totals, state.last_number);
        Ok(world)
    }

    /// Runs until `tick` is over, or until no cell is left.
    pub fn run_until(&mut self, tick: u64) {
        if self.board.should_use_threads() {
            // Entering the pool once spares every pass the wait for a sleeping thread.
            let start_tick = self.tick;
            rayon::scope(|_| self.step_until(tick));
            self.parallel_tick_count += self.tick - start_tick;
        } else {
            self.step_until(tick);
        }
    }

    /// Lets the food grow on a board with no cells, as it must if some are to be placed later.
    pub fn idle_until(&mut self, tick: u64) {
        while self.tick < tick && self.population == 0 {
            // On an empty board only the ticks of growth do anything.
            self.tick = (self.tick + 1).next_multiple_of(self.rules.grow_every).min(tick);
            self.board.step(&Tick { number: self.tick, seed: self.seed, rules: self.rules });
        }
    }

    /// Keeps the cells' numbers from now on, which costs some speed. Called before the first tick it
    /// knows every number. Called later, it knows those of the cells born from then on.
    pub fn track_numbers(&mut self) {
        if self.id_tracking == IdTracking::InRowOrder {
            let squares: Vec<_> = self.cells(self.area()).map(|cell| (cell.x, cell.y)).collect();
            for ((x, y), number) in squares.into_iter().zip(1..) {
                self.board.write(Field::CellId, x, y, number);
            }
        }
        self.id_tracking = IdTracking::Tracked;
    }

    /// Forgets the cells' numbers and the mark, which restores full speed.
    pub fn stop_tracking(&mut self) {
        self.id_tracking = IdTracking::Unknown;
        self.board.clear_field(Field::CellId);
        self.board.clear_field(Field::Mark);
    }

    /// Moves the one mark to the cell on this square, which then carries it. A [`State`] has no mark.
    pub fn mark_cell(&mut self, x: u32, y: u32) {
        self.board.clear_field(Field::Mark);
        if self.area().contains(x, y) {
            self.board.write(Field::Mark, x, y, 1);
        }
    }

    /// Whether a cell has been marked, even if it has died since.
    pub fn has_mark(&self) -> bool {
        self.board.has_planes(Field::Mark)
    }

    /// Uses these vector instructions instead of the widest that the processor has.
    pub fn set_simd_level(&mut self, simd_level: SimdLevel) {
        self.board.simd_level = simd_level;
    }

    /// The whole board.
    pub fn area(&self) -> Area {
        self.board.area
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The last tick that has been run.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    pub fn population(&self) -> u64 {
        self.population
    }

    pub fn totals(&self) -> Totals {
        self.totals
    }

    /// How many ticks were shared between threads. It is not saved.
    pub fn parallel_tick_count(&self) -> u64 {
        self.parallel_tick_count
    }

    pub fn state(&self) -> State {
        let area = self.area();
        let mut cells = Vec::with_capacity(self.population as usize);
        cells.extend(self.cells(area));
        State {
            width: area.width,
            height: area.height,
            seed: self.seed,
            rules: self.rules,
            tick: self.tick,
            totals: self.totals,
            last_number: self.last_number,
            tracks_numbers: self.id_tracking == IdTracking::Tracked,
            food: self.food(area),
            cells,
        }
    }

    /// A hash of everything in the [`State`] but the cells' numbers, which affect nothing.
    pub fn checksum(&self) -> u64 {
        let area = self.area();
        let Rules { grow_every, eat_every, maturity, starvation } = self.rules;
        let Totals { turns, births, eaten, starved } = self.totals;
        let header = [
            [area.width.into(), area.height.into(), self.seed, self.tick],
            [grow_every, eat_every, maturity, starvation as u64],
            [turns, births, eaten, starved],
        ];
        let mut hasher = Xxh3::new();
        header.as_flattened().iter().for_each(|word| hasher.update(&word.to_le_bytes()));
        for y in area.rows() {
            let row: Vec<_> =
                self.food(Area { y, height: 1, ..area }).into_iter().map(u32::to_le_bytes).collect();
            hasher.update(row.as_flattened());
        }
        self.cells(area).for_each(|cell| {
            let words = [u64::from(cell.y) << 32 | u64::from(cell.x), cell.countdown, cell.hunger];
            hasher.update(words.map(u64::to_le_bytes).as_flattened());
        });
        hasher.digest()
    }

    fn empty(width: u32, height: u32, seed: u64, rules: Rules) -> Result<Self, Error> {
        for (name, value) in [("width", width), ("height", height)] {
            if !(1..=MAX_SIDE).contains(&value) {
                return Err(Error::Side { name, value });
            }
        }
        rules.validate()?;
        let (board, totals) = (Board::new(width, height), Totals::default());
        Ok(Self {
            board,
            rules,
            population: 0,
            last_number: 0,
            id_tracking: IdTracking::Unknown,
            seed,
            tick: 0,
            totals,
            parallel_tick_count: 0,
        })
    }

    fn step_until(&mut self, tick: u64) {
        while self.tick < tick && self.population > 0 {
            self.tick += 1;
            self.totals.turns += self.population;
            let changes = self.board.step(&Tick { number: self.tick, seed: self.seed, rules: self.rules });
            match self.id_tracking {
                IdTracking::Tracked => self.board.assign_daughter_ids(self.last_number),
                _ => self.id_tracking = IdTracking::Unknown,
            }
            self.last_number += changes.births;
            self.population = self.population + changes.births - changes.eaten - changes.starved;
            self.totals.births += changes.births;
            self.totals.eaten += changes.eaten;
            self.totals.starved += changes.starved;
        }
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Area { width, height, .. } = self.area();
        write!(f, "{} cells on {width} x {height} at tick {}", self.population, self.tick)
    }
}
