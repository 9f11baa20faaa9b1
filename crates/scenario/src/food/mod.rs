//! Layouts, which give each square a value: its food, its fertility, or whether it is a wall.

mod csv;
mod deserialize;
mod grid;
mod pattern;
mod png;
#[cfg(test)]
mod tests;

use refugium_cells::Food;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::resources::{BuiltInResources, ResourceLoader, decode_text};
use crate::{Error, Result};
pub use deserialize::Amount;
use grid::Grid;
use pattern::DEFAULT_SIZE;
pub use pattern::{Pattern, Towards};

/// A value for each square. Errors have no key, since several settings hold a layout.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum FoodLayout {
    /// The same on every square.
    Even(Amount),
    /// A list of numbers for each row, top first.
    Rows(Vec<Vec<Amount>>),
    /// A pattern (`random`, `gradient`, `patches`, `border`, `islands`), or the path of a CSV or PNG file.
    Named(String),
    Described(FoodOptions),
}

/// A file or a pattern, with its settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FoodOptions {
    /// A CSV file with a number for each square, or a PNG, which is stretched over the board.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// Food generated from the world's seed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pattern: Option<Pattern>,
    /// A pattern's least food, or that of a PNG's black. The default is 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<Amount>,
    /// A pattern's most food (default 10), or that of a PNG's white (default 255).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<Amount>,
    /// Where a gradient is richest. The default is `right`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub towards: Option<Towards>,
    /// Roughly how many squares a patch or an island is across. The default is 16.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<u32>,
    /// The fraction of the squares to which `random` or `patches` gives `max`; the rest get `min`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage: Option<f64>,
    /// The width of the opening between two islands. The default is 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gap: Option<u32>,
    /// What a file held, compressed. A run writes this into its resolved scenario.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub packed: Option<String>,
}

/// The options that a layout of terrain has unless it gives them.
pub(crate) struct LayoutDefaults {
    pub pattern_max: u32,
    pub picture_max: u32,
    pub random_coverage: Option<f64>,
    pub patch_coverage: Option<f64>,
}

const DEFAULT_PICTURE_MAX: u32 = 255;
const DEFAULT_PATTERN_MAX: u32 = 10;

/// A resolved scenario shows a table of up to this many squares as rows, and packs a larger one.
const MAX_UNPACKED_SQUARES: usize = 64 * 64;

impl Default for FoodLayout {
    fn default() -> Self {
        Self::Even(Amount(3))
    }
}

impl FoodLayout {
    /// The same layout with what its file holds in place of the file's name.
    pub fn resolve(&self, resources: &dyn ResourceLoader) -> Result<FoodLayout> {
        match self.to_options()? {
            Some(options) => options.resolve(DEFAULT_PICTURE_MAX, resources),
            None => Ok(self.clone()),
        }
    }

    /// As [`FoodLayout::resolve`], and writes `defaults` into a pattern's options.
    pub(crate) fn resolve_with_defaults(
        &self,
        defaults: &LayoutDefaults,
        resources: &dyn ResourceLoader,
    ) -> Result<FoodLayout> {
        let Some(mut options) = self.to_options()? else { return Ok(self.clone()) };
        if let Some(pattern) = options.pattern {
            options.max.get_or_insert(Amount(defaults.pattern_max));
            options.coverage = options.coverage.or(match pattern {
                Pattern::Random => defaults.random_coverage,
                Pattern::Patches => defaults.patch_coverage,
                Pattern::Gradient | Pattern::Border | Pattern::Islands => None,
            });
        }
        options.resolve(defaults.picture_max, resources)
    }

    /// Whether the values of a resolved layout depend on the world's seed.
    pub(crate) fn is_seeded(&self) -> bool {
        matches!(self, Self::Described(FoodOptions { pattern: Some(Pattern::Random | Pattern::Patches), .. }))
    }

    pub(crate) fn get_pattern_max(&self) -> Option<u32> {
        match self {
            Self::Described(options) if options.pattern.is_some() => {
                Some(options.get_range(DEFAULT_PATTERN_MAX).1)
            }
            Self::Even(_) | Self::Rows(_) | Self::Named(_) | Self::Described(_) => None,
        }
    }

    fn to_options(&self) -> Result<Option<FoodOptions>> {
        match self {
            Self::Even(_) | Self::Rows(_) => Ok(None),
            Self::Named(name) => FoodOptions::from_name(name).map(Some),
            Self::Described(options) => Ok(Some(options.clone())),
        }
    }

    /// The values of a rectangle, whose size the caller has checked. Files must have been resolved.
    pub fn generate(&self, width: u32, height: u32, seed: u64) -> Result<Food> {
        let squares = match self {
            Self::Even(Amount(food)) => return Ok(Food::Even(*food)),
            Self::Rows(rows) => Grid::from_rows(rows)?.fit_to_size(width, height)?,
            Self::Described(description @ FoodOptions { pattern: Some(pattern), .. }) => {
                description.check(DEFAULT_PICTURE_MAX)?;
                pattern.generate(description, width, height, seed)
            }
            Self::Described(FoodOptions { packed: Some(packed), .. }) => {
                Grid::unpack(packed)?.fit_to_size(width, height)?
            }
            _ => return self.resolve(&BuiltInResources)?.generate(width, height, seed),
        };
        Ok(Food::Squares(squares))
    }
}

impl FoodOptions {
    fn resolve(self, default_picture_max: u32, resources: &dyn ResourceLoader) -> Result<FoodLayout> {
        self.check(default_picture_max)?;
        let Some(path) = &self.file else { return Ok(FoodLayout::Described(self)) };
        let grid = self.read_grid(path, &resources.read_file(path)?, default_picture_max)?;
        if grid.is_scalable || grid.food.len() > MAX_UNPACKED_SQUARES {
            return Ok(FoodLayout::Described(FoodOptions {
                packed: Some(grid.pack()?),
                ..FoodOptions::default()
            }));
        }
        let rows = grid.food.chunks(grid.width as usize);
        Ok(FoodLayout::Rows(rows.map(|row| row.iter().copied().map(Amount).collect()).collect()))
    }

    fn from_name(name: &str) -> Result<Self> {
        match Pattern::NAMES.iter().find(|(known, _)| name.eq_ignore_ascii_case(known)) {
            Some(&(_, pattern)) => Ok(Self { pattern: Some(pattern), ..Self::default() }),
            None if name.contains(['.', '/', '\\']) => {
                Ok(Self { file: Some(name.into()), ..Self::default() })
            }
            None => {
                Err(Error::input(format!("`{name}` is neither a pattern nor the name of a CSV or PNG file"))
                    .suggest(name, Pattern::NAMES.map(|(known, _)| known)))
            }
        }
    }

    fn check(&self, default_picture_max: u32) -> Result<()> {
        let sources = [self.file.is_some(), self.pattern.is_some(), self.packed.is_some()];
        let default_max = if self.pattern.is_some() { DEFAULT_PATTERN_MAX } else { default_picture_max };
        let (min, max) = self.get_range(default_max);
        let message = if sources.into_iter().filter(|&given| given).count() != 1 {
            "a layout needs either a `file` or a `pattern`".into()
        } else if self.towards.is_some() && self.pattern != Some(Pattern::Gradient) {
            "only a gradient has `towards`".into()
        } else if self.size.is_some() && !matches!(self.pattern, Some(Pattern::Patches | Pattern::Islands)) {
            "only patches and islands have a `size`".into()
        } else if self.gap.is_some() && self.pattern != Some(Pattern::Islands) {
            "only islands have a `gap`".into()
        } else if self.coverage.is_some() && !matches!(self.pattern, Some(Pattern::Random | Pattern::Patches))
        {
            "only `random` and `patches` have a `coverage`".into()
        } else if let Some(coverage) = self.coverage.filter(|coverage| !(0.0..=1.0).contains(coverage)) {
            format!("coverage is {coverage}, but must be a fraction from 0 to 1")
        } else if self.size == Some(0) {
            "`size` must be at least 1".into()
        } else if let Some(gap) = self.gap.filter(|&gap| gap >= self.size.unwrap_or(DEFAULT_SIZE)) {
            format!(
                "gap is {gap}, but must be less than the islands' size, {}",
                self.size.unwrap_or(DEFAULT_SIZE)
            )
        } else if self.packed.is_some() && self.has_range() {
            "a packed layout has no `min` or `max`".into()
        } else if min > max {
            format!("the layout's `min` ({min}) is above its `max` ({max})")
        } else {
            return Ok(());
        };
        Err(Error::input(message))
    }

    fn has_range(&self) -> bool {
        self.min.or(self.max).is_some()
    }

    fn get_range(&self, default_max: u32) -> (u32, u32) {
        (self.min.map_or(0, |min| min.0), self.max.map_or(default_max, |max| max.0))
    }

    fn read_grid(&self, path: &str, bytes: &[u8], default_picture_max: u32) -> Result<Grid> {
        if bytes.starts_with(b"\x89PNG") || path.to_ascii_lowercase().ends_with(".png") {
            return png::read_grid(path, bytes, self.get_range(default_picture_max));
        }
        let text = decode_text(bytes);
        if text.contains('\0') {
            Err(Error::input(format!("{path} is neither a CSV file nor a PNG"))
                .help("save a spreadsheet as CSV, and a picture as PNG"))
        } else if self.has_range() {
            Err(Error::input("a CSV file gives the values themselves, so it has no `min` or `max`"))
        } else {
            csv::read_grid(path, &text)
        }
    }
}

/// The whole number nearest to `part / total` of the way through `range`.
fn interpolate((min, max): (u32, u32), part: u64, total: u64) -> u32 {
    min + ((u64::from(max - min) * part + total / 2) / total) as u32
}
