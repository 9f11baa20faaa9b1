//! The followed animal or cell.

use refugium_animals::Facing;
use refugium_workshop::trace::ThreadView;
use schemars::JsonSchema;
use serde::Serialize;

/// The entity on `observed_tick`. A dead animal has the age, children and cputime of its death.
#[derive(Clone, Serialize, JsonSchema)]
pub struct EntityDetail {
    /// 0 for a cell whose id is not tracked.
    pub id: u64,
    pub x: u32,
    pub y: u32,
    pub animal: Option<AnimalDetail>,
    pub cell: Option<CellDetail>,
    /// Why it is not in the world.
    pub absence: Option<AbsenceReason>,
    pub observed_tick: u64,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct AbsenceReason {
    pub text: String,
    pub last_alive_tick: Option<u64>,
    pub killer: Option<u64>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct AnimalDetail {
    pub episode: u64,
    pub species: String,
    pub colour: String,
    pub facing: Facing,
    pub cputime: i64,
    pub age: u64,
    pub generation: u64,
    pub children: u32,
    pub parent: Option<u64>,
    pub parent_alive: bool,
    pub food: Option<u32>,
    pub fertility: Option<u8>,
    pub missed_meals: u32,
    /// What it is doing, as a sentence.
    pub activity: String,
    /// The names of the tasks that it has performed. Absent outside a logic world.
    pub tasks: Option<Vec<&'static str>>,
    pub genome_words: usize,
    pub memory: Vec<String>,
    pub threads: Vec<ThreadView>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct CellDetail {
    pub countdown: u64,
    pub hunger: u64,
    pub hunger_limit: u64,
    /// Its own square and the eight around it, in row order.
    pub around: Vec<CellNeighbor>,
    pub brackets: Vec<Bracket>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct CellNeighbor {
    pub index: i32,
    /// None beyond the edge.
    pub food: Option<u32>,
    pub occupied: bool,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Bracket {
    pub direction: &'static str,
    /// The squares that it covers, as indices into `around`.
    pub indices: Vec<i32>,
    pub mean: f64,
    pub best: bool,
}
