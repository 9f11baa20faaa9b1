//! One number for each square, as a NumPy array.

use numpy::{Element, IntoPyArray, PyArrayMethods};
use pyo3::prelude::*;
use refugium_animals::{self as animals, Animal, Square};
use refugium_cells::{self as cells, Area, Occupant};
use refugium_scenario::kind::WorldKind;
use refugium_scenario::{Error, Result};
use refugium_simulation::world::World;

pub struct Grid {
    area: Area,
    squares: Squares,
}

/// In row order.
enum Squares {
    Flags(Vec<bool>),
    Numbers(Vec<i64>),
}

/// On a square without an animal. No layer has it otherwise.
const EMPTY: i64 = -1;

impl Grid {
    pub fn of(world: &World, layer: &str) -> Result<Grid> {
        let squares = match world {
            World::Animals(world) => of_animals(world, layer),
            World::Cells(world) => of_cells(world, layer),
        };
        let kind = world.rules().kind();
        let unknown = || {
            Error::input(format!("there is no layer `{layer}` where world = \"{}\"", kind.name()))
                .suggest(layer, layers(kind).iter().copied())
        };
        Ok(Grid { area: world.area(), squares: squares.ok_or_else(unknown)? })
    }
}

fn layers(kind: WorldKind) -> &'static [&'static str] {
    match kind {
        WorldKind::Cells => &["occupied", "mature", "food"],
        WorldKind::Animals => &["occupied", "episode", "facing", "cputime", "generation", "age", "walls"],
        WorldKind::Meadow => &[
            "occupied",
            "episode",
            "facing",
            "cputime",
            "generation",
            "age",
            "walls",
            "food",
            "fertility",
            "tasks",
        ],
    }
}

fn of_animals(world: &animals::World, layer: &str) -> Option<Squares> {
    let number = |read: &dyn Fn(Animal) -> i64| Squares::Numbers(spread(world, EMPTY, read));
    let squares = Area::board(world.width(), world.height()).squares().map(|(x, y)| Square { x, y });
    Some(match layer {
        "occupied" => Squares::Flags(spread(world, false, &|_| true)),
        "episode" => number(&|animal| world.episode_of(animal).id as i64),
        "facing" => number(&|animal| animal.facing() as i64),
        "cputime" => number(&|animal| animal.cputime()),
        "generation" => number(&|animal| animal.generation() as i64),
        "age" => number(&|animal| (world.tick() - animal.born()) as i64),
        "walls" => Squares::Flags(squares.map(|square| world.is_wall(square)).collect()),
        "fertility" => Squares::Numbers(
            squares.map(|square| world.fertility_at(square).map(i64::from)).collect::<Option<_>>()?,
        ),
        "tasks" if world.meadow_rules().is_some() => number(&|animal| animal.tasks().len() as i64),
        "food" => Squares::Numbers(world.food()?.into_iter().map(i64::from).collect()),
        _ => return None,
    })
}

fn spread<T: Clone>(world: &animals::World, empty: T, read: &dyn Fn(Animal) -> T) -> Vec<T> {
    let width = world.width() as usize;
    let mut squares = vec![empty; width * world.height() as usize];
    for animal in world.animals() {
        squares[animal.square().y as usize * width + animal.square().x as usize] = read(animal);
    }
    squares
}

fn of_cells(world: &cells::World, layer: &str) -> Option<Squares> {
    let area = world.area();
    let squares = area.rows().flat_map(|y| world.squares(Area { y, height: 1, ..area }, 1));
    Some(match layer {
        "occupied" => Squares::Flags(squares.map(|square| square.occupant != Occupant::Nobody).collect()),
        "mature" => Squares::Flags(squares.map(|square| square.occupant == Occupant::Mature).collect()),
        "food" => Squares::Numbers(squares.map(|square| square.food.into()).collect()),
        _ => return None,
    })
}

impl<'py> IntoPyObject<'py> for Grid {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        match self.squares {
            Squares::Flags(flags) => in_rows(py, flags, self.area),
            Squares::Numbers(numbers) => in_rows(py, numbers, self.area),
        }
    }
}

fn in_rows<T: Element>(py: Python, squares: Vec<T>, area: Area) -> PyResult<Bound<PyAny>> {
    Ok(squares.into_pyarray(py).reshape([area.height as usize, area.width as usize])?.into_any())
}
