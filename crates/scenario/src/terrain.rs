//! The `[terrain]` table: walls and fertility.

use refugium_cells::{Area, Food};
use serde::{Deserialize, Serialize};

use crate::food::{FoodLayout, LayoutDefaults};
use crate::kind::WorldKind;
use crate::resources::ResourceLoader;
use crate::{Error, Result};

/// Its JSON is hashed into a run's identity, so a new field must be skipped when it is not set.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Terrain {
    /// A value above 0 is a wall.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub walls: Option<FoodLayout>,
    /// What a square's food gains at each growth.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fertility: Option<FoodLayout>,
}

const WALL_DEFAULTS: LayoutDefaults =
    LayoutDefaults { pattern_max: 1, picture_max: 1, random_coverage: Some(0.1), patch_coverage: Some(0.2) };
/// A third of the squares at 3 yields as much food as a meadow without terrain.
const FERTILITY_DEFAULTS: LayoutDefaults =
    LayoutDefaults { pattern_max: 3, picture_max: 4, random_coverage: None, patch_coverage: Some(0.33) };

impl Terrain {
    pub fn is_empty(&self) -> bool {
        *self == Terrain::default()
    }

    /// An error's key is relative to the table.
    pub(crate) fn generate(&self, area: Area, seed: u64) -> Result<refugium_animals::Terrain> {
        let mut terrain = refugium_animals::Terrain::default();
        if let Some(layout) = &self.walls {
            terrain.walls = generate_walls(layout, area, seed).map_err(|error| error.key("walls"))?;
        }
        if let Some(layout) = &self.fertility {
            terrain.fertility =
                generate_fertility(layout, area, seed).map_err(|error| error.key("fertility"))?;
        }
        Ok(terrain)
    }

    /// Reads the files. An error's key is relative to the table.
    pub(crate) fn resolve(
        self,
        kind: WorldKind,
        area: Area,
        resources: &dyn ResourceLoader,
    ) -> Result<Terrain> {
        let mut terrain = Terrain::default();
        if let Some(layout) = self.walls {
            terrain.walls = Some(resolve_walls(layout, kind, area, resources)?);
        }
        if let Some(layout) = self.fertility {
            terrain.fertility = Some(resolve_fertility(layout, kind, area, resources)?);
        }
        Ok(terrain)
    }
}

pub(crate) fn resolve_walls(
    layout: FoodLayout,
    kind: WorldKind,
    area: Area,
    resources: &dyn ResourceLoader,
) -> Result<FoodLayout> {
    if !kind.info().has_animals {
        let error = Error::input("the cell world has no walls").key("walls");
        return Err(error.help("walls are for world = \"animals\" or \"meadow\""));
    }
    let layout =
        layout.resolve_with_defaults(&WALL_DEFAULTS, resources).map_err(|error| error.key("walls"))?;
    layout.generate(area.width, area.height, 0).map_err(|error| error.key("walls"))?;
    Ok(layout)
}

pub(crate) fn resolve_fertility(
    layout: FoodLayout,
    kind: WorldKind,
    area: Area,
    resources: &dyn ResourceLoader,
) -> Result<FoodLayout> {
    let resolve = || {
        if !(kind.info().has_animals && kind.info().has_food) {
            return Err(Error::input("only the meadow has fertility").help("set world = \"meadow\""));
        }
        let layout = layout.resolve_with_defaults(&FERTILITY_DEFAULTS, resources)?;
        let generated_max = match layout.generate(area.width, area.height, 0)? {
            Food::Even(value) => value,
            Food::Squares(values) => values.into_iter().max().unwrap_or(0),
        };
        // Another seed may give a pattern's `max` where this one did not.
        let max = generated_max.max(layout.get_pattern_max().unwrap_or(0));
        if max > u8::MAX.into() {
            return Err(Error::input(format!("fertility is up to {max}, but must be from 0 to 255")));
        }
        Ok(layout)
    };
    resolve().map_err(|error| error.key("fertility"))
}

/// Whether each square of `area` is a wall, in row order.
pub fn generate_walls(layout: &FoodLayout, area: Area, seed: u64) -> Result<Vec<bool>> {
    // With the seed of the food, patches of walls would cover the patches of food.
    let values = layout.generate(area.width, area.height, !seed)?.into_squares(area.size());
    Ok(values.into_iter().map(|value| value > 0).collect())
}

/// The fertility of each square of `area`, in row order.
pub fn generate_fertility(layout: &FoodLayout, area: Area, seed: u64) -> Result<Vec<u8>> {
    let values = layout.generate(area.width, area.height, seed)?.into_squares(area.size());
    Ok(values.into_iter().map(|value| u8::try_from(value).unwrap_or(u8::MAX)).collect())
}
