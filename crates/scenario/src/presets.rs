//! The built-in scenarios.

use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Preset {
    pub name: &'static str,
    /// A scenario whose first line is a comment that says what it shows.
    pub text: &'static str,
}

macro_rules! presets {
    ($($name:literal)*) => {
        &[$(Preset { name: $name, text: include_str!(concat!("../presets/", $name, ".toml")) },)*]
    };
}

impl Preset {
    pub const ALL: &[Preset] = presets!("animals" "mortal" "continent" "clones" "radiation" "refuge" "meadow" "drought" "oases" "logic" "logic3" "patches" "islands" "tides" "cells" "hedges" "waves" "bloom" "crystal" "famine");

    pub fn find(name: &str) -> Result<Preset> {
        Preset::ALL.iter().copied().find(|preset| preset.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            Error::input(format!("there is no preset called `{name}`")).suggest(name, Preset::names())
        })
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        Preset::ALL.iter().map(|preset| preset.name)
    }

    pub fn description(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches("# ")
    }
}
