use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::limits::MAX_PERIOD;

/// Rises whenever the same scenario would give another world.
pub const RULES_VERSION: u32 = 1;
const MIN_INTERVAL: u64 = 1;

/// The settings of the cell world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    /// Ticks between growths, at which every square gains 1 food.
    #[schemars(range(min = MIN_INTERVAL, max = MAX_PERIOD))]
    pub grow_every: u64,
    /// Ticks between bites, at which every cell eats 1 food from its square.
    #[schemars(range(min = MIN_INTERVAL, max = MAX_PERIOD))]
    pub eat_every: u64,
    /// Ticks for which a new cell cannot breed.
    #[schemars(range(max = MAX_PERIOD))]
    pub maturity: u64,
    /// Whether hunger grows on `any-square` that is bare, or only while a cell stays on the `same-square`.
    pub starvation: Starvation,
}

/// Which ticks on bare ground count towards starving.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Starvation {
    /// Hunger carries over from one bare square to the next.
    #[default]
    AnySquare,
    /// A move resets hunger, so only a cell that sits on one bare square starves.
    SameSquare,
}

impl Default for Rules {
    fn default() -> Self {
        Self { grow_every: 16, eat_every: 1, maturity: 4, starvation: Starvation::default() }
    }
}

impl Rules {
    pub fn validate(&self) -> Result<(), Error> {
        let settings = [
            ("grow_every", self.grow_every, MIN_INTERVAL),
            ("eat_every", self.eat_every, MIN_INTERVAL),
            ("maturity", self.maturity, 0),
        ];
        match settings.into_iter().find(|&(_, value, least)| !(least..=MAX_PERIOD).contains(&value)) {
            Some((name, value, least)) => Err(Error::Rule { name, value, least }),
            None => Ok(()),
        }
    }

    /// The most hunger that a cell survives.
    pub fn hunger_limit(&self) -> u64 {
        4 * self.eat_every
    }
}
