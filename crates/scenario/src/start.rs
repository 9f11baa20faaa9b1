//! The `[start]` table: food, and cells on random squares.

use refugium_cells::{self as cells, Area, Placement};
use serde::{Deserialize, Serialize};

use crate::food::FoodLayout;
use crate::kind::WorldKind;
use crate::resources::ResourceLoader;
use crate::{Error, Result};

/// Its JSON is hashed into a run's identity, so a new field must be skipped when it is not set.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Start {
    pub density: Option<f64>,
    pub count: Option<u64>,
    /// Where the random cells may be.
    pub area: Option<StartArea>,
    pub food: Option<FoodLayout>,
}

/// A rectangle, which is in the middle of the board unless `x` or `y` says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StartArea {
    pub x: Option<u32>,
    pub y: Option<u32>,
    pub width: u32,
    pub height: u32,
}

const DEFAULT_DENSITY: f64 = 0.02;

impl Start {
    pub fn is_empty(&self) -> bool {
        *self == Start::default()
    }

    /// The starting cells. Any that are listed replace the random ones.
    pub fn cells(&self, listed: &[Placement], board: Area) -> cells::Start {
        let area = self.area.map(|StartArea { x, y, width, height }| Area {
            x: x.unwrap_or(board.width.saturating_sub(width) / 2),
            y: y.unwrap_or(board.height.saturating_sub(height) / 2),
            width,
            height,
        });
        match (listed, self.count) {
            ([], Some(count)) => cells::Start::Count { count, area },
            ([], None) => cells::Start::Density { density: self.density.unwrap_or(DEFAULT_DENSITY), area },
            _ => cells::Start::Listed(listed.to_vec()),
        }
    }

    /// The first key that is set among those that describe random cells.
    pub(crate) fn find_random_cells_key(&self) -> Option<&'static str> {
        match self {
            Start { density: Some(_), .. } => Some("start.density"),
            Start { count: Some(_), .. } => Some("start.count"),
            Start { area: Some(_), .. } => Some("start.area"),
            Start { .. } => None,
        }
    }

    /// Fills in the defaults and reads the files.
    pub(crate) fn resolve(
        self,
        kind: WorldKind,
        listed_cells: Option<&[Placement]>,
        resources: &dyn ResourceLoader,
    ) -> Result<Start> {
        let info = kind.info();
        if let Some(key) = self.find_random_cells_key()
            && info.has_animals
        {
            let error = Error::input(format!("`{key}` is for the cell world")).key(key);
            return Err(error.help("list animals under [[animals]], each with a `count`"));
        }
        if self.food.is_none() && !info.has_food {
            return Ok(self);
        }
        let food = check_has_food(kind).and_then(|()| self.food.unwrap_or_default().resolve(resources));
        let food = Some(food.map_err(|error| error.key("start.food"))?);
        if info.has_animals {
            return Ok(Start { food, ..Start::default() });
        }
        if let Some(listed) = listed_cells {
            let count = listed.is_empty().then_some(0);
            return Ok(Start { food, count, ..Start::default() });
        }
        match (self.density, self.count) {
            (Some(_), Some(_)) => Err(Error::input("`density` and `count` both say how many cells start")
                .help("keep one")
                .key("start.count")),
            (None, None) => Ok(Start { food, density: Some(DEFAULT_DENSITY), ..self }),
            _ => Ok(Start { food, ..self }),
        }
    }
}

pub(crate) fn check_has_food(kind: WorldKind) -> Result<()> {
    if !kind.info().has_food {
        return Err(Error::input("the animal world has no food").help("animals eat where world = \"meadow\""));
    }
    Ok(())
}
