//! The whole state as JSON, which is what `--state` writes.

use std::io::{self, Write};

use refugium_animals::{self as animals, Animal, Facing};
use refugium_cells::Area;
use refugium_genome::Word;
use refugium_scenario::kind::WorldKind;
use serde::{Serialize, Serializer};

use super::World;

impl World {
    /// `seed` is the scenario's.
    pub(crate) fn write_state(&self, seed: u64, out: &mut dyn Write) -> io::Result<()> {
        let area = self.area();
        let world = self.rules().kind();
        let header = Header { world, width: area.width, height: area.height, seed, tick: self.tick() };
        match self {
            World::Animals(world) => {
                let row = |y| {
                    area.columns().filter_map(|x| world.food_at(animals::Square { x, y })).collect::<Vec<_>>()
                };
                let food = world.meadow_rules().map(|_| LazyList(|| area.rows().map(row)));
                let split_rows =
                    |values: Vec<u8>| values.chunks(area.width as usize).map(<[u8]>::to_vec).collect();
                let walls = world.walls().map(|walls| split_rows(walls.into_iter().map(u8::from).collect()));
                let fertility = world.fertility().map(split_rows);
                let animals = LazyList(|| world.animals().map(|animal| AnimalJson::new(animal, world)));
                serde_json::to_writer(&mut *out, &AnimalWorld { header, animals, food, walls, fertility })?;
            }
            World::Cells(world) => {
                let food = LazyList(|| area.rows().map(|y| world.food(Area { y, height: 1, ..area })));
                serde_json::to_writer(
                    &mut *out,
                    &CellWorld { header, cells: LazyList(|| world.cells(area)), food },
                )?;
            }
        }
        writeln!(out)
    }
}

#[derive(Serialize)]
struct Header {
    world: WorldKind,
    width: u32,
    height: u32,
    seed: u64,
    tick: u64,
}

#[derive(Serialize)]
struct AnimalWorld<A, F> {
    #[serde(flatten)]
    header: Header,
    animals: A,
    #[serde(skip_serializing_if = "Option::is_none")]
    food: Option<F>,
    #[serde(skip_serializing_if = "Option::is_none")]
    walls: Option<Vec<Vec<u8>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fertility: Option<Vec<Vec<u8>>>,
}

#[derive(Serialize)]
struct CellWorld<C, F> {
    #[serde(flatten)]
    header: Header,
    cells: C,
    food: F,
}

#[derive(Serialize)]
struct AnimalJson<'a> {
    x: u32,
    y: u32,
    facing: Facing,
    cputime: i64,
    id: u64,
    parent: Option<u64>,
    species: String,
    born: u64,
    generation: u64,
    missed_meals: u32,
    memory: std::borrow::Cow<'a, [Word]>,
    threads: Vec<ThreadJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tasks: Option<Vec<&'static str>>,
}

#[derive(Serialize)]
struct ThreadJson {
    ip: i32,
    read: i32,
    write: i32,
    speed: u32,
    sleep: u32,
    stack: Vec<i32>,
    slots: [i32; 16],
    counters: [i32; 16],
}

impl<'a> AnimalJson<'a> {
    fn new(animal: Animal<'a>, world: &animals::World) -> AnimalJson<'a> {
        let thread = |thread: &animals::Thread| ThreadJson {
            ip: thread.ip(),
            read: thread.read(),
            write: thread.write(),
            speed: thread.speed(),
            sleep: thread.sleep(world.tick()),
            stack: thread.stack(),
            slots: thread.slots(),
            counters: thread.counters(),
        };
        AnimalJson {
            x: animal.square().x,
            y: animal.square().y,
            facing: animal.facing(),
            cputime: animal.cputime(),
            id: animal.id(),
            parent: animal.parent(),
            species: world.episode_of(animal).genome.id().to_string(),
            born: animal.born(),
            generation: animal.generation(),
            missed_meals: animal.missed_meals(),
            memory: animal.memory(),
            threads: animal.threads().iter().map(thread).collect(),
            tasks: world.has_logic().then(|| animal.tasks().iter().map(animals::Task::name).collect()),
        }
    }
}

/// The items of an iterator that is made when they are written.
struct LazyList<F>(F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for LazyList<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}
