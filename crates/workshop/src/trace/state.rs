//! Everything about an animal between two of its instructions.

use refugium_animals::{Animal, Facing, Square, World};
use schemars::JsonSchema;
use serde::Serialize;

use super::format::TraceStep;
use crate::step::Origin;
use crate::subject::GenomeUnderTest;

/// How many squares are shown on each side of the animal.
const VIEW_RADIUS: i32 = 4;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct DebuggerState {
    /// How many instructions it has executed.
    pub step: u64,
    pub tick: u64,
    pub cputime: i64,
    pub facing: Facing,
    pub children: u32,
    pub missed_meals: u32,
    /// The number of the thread that runs next, from 1, unless this is the end.
    pub next_thread: Option<usize>,
    pub threads: Vec<ThreadView>,
    pub memory: Vec<MemoryWord>,
    /// The 9 × 9 squares around it, in rows from the north.
    pub surroundings: Vec<Vec<NeighborSquare>>,
    /// The steps that led here, oldest first.
    pub recent: Vec<TraceStep>,
    /// Why it cannot go on, if so. A dead animal is shown as it was before its last instruction.
    pub ending: Option<String>,
    /// The settings of the habitat that do not apply in the debugger.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct ThreadView {
    /// From 1.
    pub number: usize,
    pub ip: i32,
    /// The line of the source that `ip` is on, if there is a source.
    pub line: Option<usize>,
    pub read: i32,
    pub write: i32,
    pub speed: u32,
    /// The turns that it will skip after this tick.
    pub sleep: u32,
    /// From the bottom up.
    pub stack: Vec<i32>,
    pub slots: Vec<i32>,
    pub counters: Vec<i32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct MemoryWord {
    pub text: String,
    /// The line of the source that it is, or is a copy of. Blank and computed words have none.
    pub line: Option<usize>,
    /// It lies beyond the words that the animal was born with.
    pub new: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct NeighborSquare {
    /// Of the animal on the square, if there is one.
    pub facing: Option<Facing>,
    pub kin: bool,
    pub food: Option<u32>,
}

impl ThreadView {
    pub fn all_of(animal: Animal, world: &World) -> impl Iterator<Item = ThreadView> {
        animal.threads().into_owned().into_iter().zip(1..).map(|(thread, number)| ThreadView {
            number,
            ip: thread.ip(),
            line: None,
            read: thread.read(),
            write: thread.write(),
            speed: thread.speed(),
            sleep: thread.sleep(world.tick()),
            stack: thread.stack(),
            slots: thread.slots().into(),
            counters: thread.counters().into(),
        })
    }
}

impl DebuggerState {
    pub(super) fn capture(
        subject: &GenomeUnderTest,
        world: &World,
        animal: Animal,
        origins: &[Origin],
    ) -> DebuggerState {
        let line =
            |address: usize| origins.get(address).copied().flatten().map(|origin| subject.line(origin));
        let threads =
            ThreadView::all_of(animal, world).map(|view| ThreadView { line: line(view.ip as usize), ..view });
        let words = animal.memory();
        let memory = words.iter().enumerate().map(|(address, &word)| MemoryWord {
            text: subject.format_word(word),
            line: line(address),
            new: address >= subject.words().len(),
        });
        let neighbour = |right: i32, down: i32| {
            let wrap =
                |place: u32, offset: i32, side: u32| (place as i32 + offset).rem_euclid(side as i32) as u32;
            let Square { x, y } = animal.square();
            let square = Square { x: wrap(x, right, world.width()), y: wrap(y, down, world.height()) };
            let other = world.animal_at(square);
            let kin = other.is_some_and(|other| world.episode_of(other).genome == *subject.genome());
            NeighborSquare { facing: other.map(Animal::facing), kin, food: world.food_at(square) }
        };
        let row = |down| (-VIEW_RADIUS..=VIEW_RADIUS).map(|right| neighbour(right, down)).collect();
        DebuggerState {
            tick: world.tick(),
            cputime: animal.cputime(),
            facing: animal.facing(),
            children: animal.children(),
            missed_meals: animal.missed_meals(),
            threads: threads.collect(),
            memory: memory.collect(),
            surroundings: (-VIEW_RADIUS..=VIEW_RADIUS).map(row).collect(),
            ..DebuggerState::default()
        }
    }
}
