//! The rules, one square at a time. Tests hold [`World`](crate::World) equal to this.

use std::collections::{BTreeMap, BTreeSet};

use crate::random::{CounterRng, StreamId};
use crate::{Cell, MAX_FOOD, Starvation, State};

/// Runs one tick on a valid state.
pub fn step(state: &mut State) {
    state.tick += 1;
    state.totals.turns += state.cells.len() as u64;
    grow(state);
    eat(state);
    let choices = choose(state);
    move_cells(state, &choices);
    let daughters = breed(state);
    age(state);
    state.cells.extend(daughters);
    state.cells.sort_by_key(|cell| (cell.y, cell.x));
    if !state.tracks_numbers {
        state.cells.iter_mut().for_each(|cell| cell.number = None);
    }
}

/// Squares to the right and squares down.
pub(crate) type Offset = (i32, i32);

/// Up, right, down, left.
pub(crate) const DIRECTIONS: [Offset; 4] = [(0, -1), (1, 0), (0, 1), (-1, 0)];

/// The squares that are added up to score each direction.
pub const BRACKETS: [[Offset; 5]; 4] = [
    [(-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0)],
    [(0, -1), (1, -1), (1, 0), (1, 1), (0, 1)],
    [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0)],
    [(0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1)],
];

/// One way for two parents to lie, seen from the left or upper one.
pub(crate) struct Pair {
    pub stream_id: StreamId,
    pub mate: Offset,
    pub sites: [Offset; 4],
}

pub(crate) const PAIRS: [Pair; 2] = [
    Pair { stream_id: StreamId::HorizontalPair, mate: (1, 0), sites: [(-2, -2), (3, -2), (3, 2), (-2, 2)] },
    Pair { stream_id: StreamId::VerticalPair, mate: (0, 1), sites: [(-2, -2), (2, -2), (2, 3), (-2, 3)] },
];

/// The ways to pick two of three free sites, and two of four.
const TWO_OF_THREE: &[[usize; 2]] = &[[0, 1], [0, 2], [1, 2]];
const TWO_OF_FOUR: &[[usize; 2]] = &[[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]];

/// Ordered by row, then by column.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    y: u32,
    x: u32,
}

fn grow(state: &mut State) {
    if state.tick.is_multiple_of(state.rules.grow_every) {
        for food in &mut state.food {
            *food = (*food + 1).min(MAX_FOOD);
        }
    }
}

fn eat(state: &mut State) {
    if state.tick.is_multiple_of(state.rules.eat_every) {
        for cell in &state.cells {
            let food = &mut state.food[Place::of(cell).index(state.width)];
            *food = food.saturating_sub(1);
        }
    }
}

/// The square that each cell chooses, by the square that it stands on.
fn choose(state: &State) -> BTreeMap<Place, Place> {
    let rng = CounterRng::new(state.seed, state.tick, StreamId::Tie);
    let occupied = cells_by_place(state);
    let choice = |here: Place| {
        let scores = BRACKETS.map(|bracket| {
            let squares = bracket.into_iter().filter_map(|offset| here.plus(offset, state));
            let empty = squares.filter(|square| !occupied.contains_key(square));
            empty.map(|square| state.food[square.index(state.width)]).sum::<u32>()
        });
        let best: Vec<usize> =
            (0..4).filter(|&way| scores.iter().all(|&score| score <= scores[way])).collect();
        let direction = match best.len() {
            1 => best[0],
            // The last draw falls past the end of the list: the cell waits.
            k => *best.get(rng.draw(here.x, here.y, 2 * k + 1) / 2)?,
        };
        here.plus(DIRECTIONS[direction], state)
    };
    occupied.keys().filter_map(|&here| Some((here, choice(here)?))).collect()
}

fn move_cells(state: &mut State, choices: &BTreeMap<Place, Place>) {
    let rng = CounterRng::new(state.seed, state.tick, StreamId::Contest);
    let mut staying = cells_by_place(state);
    let mut moved = BTreeMap::new();
    for target in choices.values().copied().collect::<BTreeSet<_>>() {
        let sides = DIRECTIONS.into_iter().filter_map(|offset| target.plus(offset, state));
        let claimants: Vec<Place> = sides.filter(|side| choices.get(side) == Some(&target)).collect();
        let admitted = claimants[rng.draw(target.x, target.y, claimants.len())];
        let mut cell = staying.remove(&admitted).expect("a cell chooses only one square");
        (cell.x, cell.y) = (target.x, target.y);
        if state.rules.starvation == Starvation::SameSquare {
            cell.hunger = 0;
        }
        moved.insert(target, cell);
    }
    let (eaten, left_alone): (Vec<Cell>, Vec<Cell>) =
        staying.into_values().partition(|cell| moved.contains_key(&Place::of(cell)));
    state.totals.eaten += eaten.len() as u64;
    state.cells = moved.into_values().chain(left_alone).collect();
}

fn breed(state: &mut State) -> Vec<Cell> {
    let cells = cells_by_place(state);
    let mature = |place: &Place| cells.get(place).is_some_and(|cell| cell.countdown == 0);
    let mut picked = BTreeSet::new();
    for parent in cells.keys().copied().filter(mature) {
        for pair in
            PAIRS.iter().filter(|pair| parent.plus(pair.mate, state).is_some_and(|mate| mature(&mate)))
        {
            let sites = pair.sites.into_iter().filter_map(|offset| parent.plus(offset, state));
            let free: Vec<Place> = sites.filter(|site| !cells.contains_key(site)).collect();
            if free.len() <= 2 {
                picked.extend(free);
            } else {
                let ways = if free.len() == 3 { TWO_OF_THREE } else { TWO_OF_FOUR };
                let rng = CounterRng::new(state.seed, state.tick, pair.stream_id);
                picked.extend(ways[rng.draw(parent.x, parent.y, ways.len())].map(|site| free[site]));
            }
        }
    }
    state.totals.births += picked.len() as u64;
    let daughter = |Place { x, y }| {
        state.last_number += 1;
        Cell { x, y, countdown: state.rules.maturity, hunger: 0, number: Some(state.last_number) }
    };
    picked.into_iter().map(daughter).collect()
}

fn age(state: &mut State) {
    for cell in &mut state.cells {
        cell.countdown = cell.countdown.saturating_sub(1);
        let bare = state.food[Place::of(cell).index(state.width)] == 0;
        cell.hunger = if bare { cell.hunger + 1 } else { 0 };
    }
    let starved = state.cells.extract_if(.., |cell| cell.hunger > state.rules.hunger_limit());
    state.totals.starved += starved.count() as u64;
}

fn cells_by_place(state: &State) -> BTreeMap<Place, Cell> {
    state.cells.iter().map(|cell| (Place::of(cell), *cell)).collect()
}

impl Place {
    fn of(cell: &Cell) -> Self {
        Self { x: cell.x, y: cell.y }
    }

    fn index(self, width: u32) -> usize {
        self.y as usize * width as usize + self.x as usize
    }

    /// `None` off the board.
    fn plus(self, (right, down): Offset, state: &State) -> Option<Self> {
        let (x, y) = (self.x.checked_add_signed(right)?, self.y.checked_add_signed(down)?);
        (x < state.width && y < state.height).then_some(Self { x, y })
    }
}
