//! The kinds of world, and the one table of their capabilities and defaults.

use std::sync::LazyLock;

use refugium_animals as animals;
use refugium_genebank_model::draw::Founder;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "Kind")]
pub enum WorldKind {
    Animals,
    Cells,
    Meadow,
}

/// What code outside the engines may ask about a kind of world, instead of matching on it.
pub struct WorldKindInfo {
    /// The value of `world` in a scenario, and the name of its default preset.
    pub name: &'static str,
    /// As the subject of a sentence.
    pub title: &'static str,
    /// What lives there, in the singular.
    pub entity_name: &'static str,
    /// Whether it has genomes, and therefore species, generations, stalls and a genebank habitat.
    pub has_animals: bool,
    pub has_food: bool,
    pub rules_version: u32,
    pub default_size: (u32, u32),
    /// The default `ticks` of a world of at most the default size.
    pub max_default_ticks: u64,
    /// A larger world runs this many square-ticks by default, which takes a few seconds.
    pub default_square_ticks: u64,
    /// The initial ticks between rows of statistics.
    pub default_sample_interval: u64,
    /// Presets to suggest when a world of this kind ends, best first.
    pub suggested_presets: [&'static str; 2],
    founders: LazyLock<Vec<Founder>>,
}

static ANIMALS: WorldKindInfo = WorldKindInfo {
    name: "animals",
    title: "The animal world",
    entity_name: "animal",
    has_animals: true,
    has_food: false,
    rules_version: animals::RULES_VERSION,
    default_size: (80, 40),
    max_default_ticks: 500_000,
    default_square_ticks: 1_600_000_000,
    default_sample_interval: 1000,
    suggested_presets: ["meadow", "mortal"],
    founders: LazyLock::new(|| convert_founders(animals::founders::animals())),
};

static MEADOW: WorldKindInfo = WorldKindInfo {
    name: "meadow",
    title: "The meadow",
    entity_name: "animal",
    has_animals: true,
    has_food: true,
    rules_version: animals::RULES_VERSION,
    default_size: (80, 40),
    max_default_ticks: 200_000,
    default_square_ticks: 640_000_000,
    default_sample_interval: 1000,
    suggested_presets: ["meadow", "mortal"],
    founders: LazyLock::new(|| convert_founders(animals::founders::meadow())),
};

static CELLS: WorldKindInfo = WorldKindInfo {
    name: "cells",
    title: "The cell world",
    entity_name: "cell",
    has_animals: false,
    has_food: true,
    rules_version: refugium_cells::RULES_VERSION,
    default_size: (128, 128),
    max_default_ticks: 10_000,
    default_square_ticks: 2_000_000_000,
    default_sample_interval: 10,
    suggested_presets: ["cells", "waves"],
    founders: LazyLock::new(Vec::new),
};

impl WorldKind {
    pub const ALL: [WorldKind; 3] = [WorldKind::Animals, WorldKind::Meadow, WorldKind::Cells];

    pub fn info(self) -> &'static WorldKindInfo {
        match self {
            WorldKind::Animals => &ANIMALS,
            WorldKind::Meadow => &MEADOW,
            WorldKind::Cells => &CELLS,
        }
    }

    pub fn name(self) -> &'static str {
        self.info().name
    }

    /// The built-in founders, with which a new habitat starts.
    pub fn founders(self) -> &'static [Founder] {
        &self.info().founders
    }
}

fn convert_founders(built_in: Vec<animals::founders::Founder>) -> Vec<Founder> {
    let mut founders = Vec::new();
    for founder in built_in {
        founders.push(Founder {
            name: founder.name.into(),
            author: "Refugium".into(),
            genome: founder.genome,
        });
    }
    founders
}
