//! Why a world cannot be built, restored or edited as requested.

use std::fmt::Display;
use std::ops::RangeInclusive;

use crate::geometry::{MAX_SIDE, MAX_SQUARES};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("{name} {problem}")]
    Setting { name: &'static str, problem: String },
    #[error(
        "a world cannot be {width} × {height}: each side must be from 1 to {MAX_SIDE}, \
         with at most {MAX_SQUARES} squares in all"
    )]
    Size { width: u32, height: u32 },
    #[error("there is food for {given} squares, but the world has {squares}")]
    FoodSize { given: usize, squares: usize },
    #[error("only the meadow has food")]
    NoFood,
    #[error("({x}, {y}) is outside the {width} × {height} world; x and y count from 0")]
    Outside { x: u32, y: u32, width: u32, height: u32 },
    #[error("there is already an animal on ({x}, {y})")]
    Occupied { x: u32, y: u32 },
    #[error("there is a wall on ({x}, {y})")]
    Wall { x: u32, y: u32 },
    #[error("`{instruction}` (word {position}) is a logic instruction, which this world does not have")]
    UnknownInstruction { instruction: &'static str, position: usize },
    #[error("there is no room for {requested} more animals: {free} squares are free")]
    NoRoom { requested: u64, free: u64 },
    #[error("a genome of {words} words does not fit in max_memory, which is {max_memory}")]
    GenomeTooLong { words: usize, max_memory: u32 },
    #[error("invalid world state: {0}")]
    InvalidState(String),
}

/// NaN is in no range.
pub(crate) fn check_range<T: PartialOrd + Display>(
    name: &'static str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), Error> {
    if range.contains(&value) {
        return Ok(());
    }
    let problem = format!("is {value}, but must be from {} to {}", range.start(), range.end());
    Err(Error::Setting { name, problem })
}
