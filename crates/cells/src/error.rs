use crate::{Area, MAX_COUNTER, MAX_FOOD, MAX_PERIOD, MAX_SIDE};

/// Why a world cannot be built, loaded or edited as asked.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("{name} is {value}, but it must be from 1 to {MAX_SIDE}")]
    Side { name: &'static str, value: u32 },
    #[error("{name} is {value}, but it must be from {least} to {MAX_PERIOD} ticks")]
    Rule { name: &'static str, value: u64, least: u64 },
    #[error("food is {0}, but a square holds at most {MAX_FOOD}")]
    TooMuchFood(u32),
    #[error("food is given for {given} squares, but the board has {squares}")]
    FoodSize { given: usize, squares: usize },
    #[error("density is {0}, but it must be from 0 to 1")]
    Density(f64),
    #[error("there are more cells ({count}) than squares to put them on ({squares})")]
    TooManyCells { count: u64, squares: usize },
    #[error(
        "the area of {} x {} squares at ({}, {}) does not lie on the {width} x {height} board",
        area.width, area.height, area.x, area.y
    )]
    AreaOffBoard { area: Area, width: u32, height: u32 },
    #[error("the cell at ({x}, {y}) is off the {width} x {height} board, whose squares count from 0")]
    OffBoard { x: u32, y: u32, width: u32, height: u32 },
    #[error("two cells are on the same square, ({x}, {y})")]
    Occupied { x: u32, y: u32 },
    #[error("the {name} of the cell at ({x}, {y}) is {value}, but it can be at most {MAX_COUNTER}")]
    Counter { name: &'static str, value: u64, x: u32, y: u32 },
    #[error("the saved world is damaged: {0}")]
    Damaged(&'static str),
}

impl Error {
    /// The scenario key at fault, where there is one.
    pub fn key(&self) -> Option<String> {
        Some(match self {
            Self::Side { name, .. } => (*name).into(),
            Self::Rule { name, .. } => format!("rules.{name}"),
            Self::TooMuchFood(_) | Self::FoodSize { .. } => "start.food".into(),
            Self::Density(_) => "start.density".into(),
            Self::TooManyCells { .. } => "start.count".into(),
            Self::AreaOffBoard { .. } => "start.area".into(),
            Self::OffBoard { .. } | Self::Occupied { .. } | Self::Counter { .. } => "cells".into(),
            Self::Damaged(_) => return None,
        })
    }
}
