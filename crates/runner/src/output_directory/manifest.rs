//! `run.json`: what a command asked for, as far as that decides the records.
//!
//! The scenario is not in it. It is compared with the directory's `scenario.toml`, by meaning, so that a
//! new setting or a renamed field does not make a run look like another.

use std::path::Path;

use refugium_scenario::kind::WorldKind;
use refugium_scenario::limit::Limit;
use refugium_scenario::resolved::Scenario;
use refugium_scenario::resources::Draw;
use refugium_scenario::{Error, Result};
use serde::{Deserialize, Serialize};

use super::layout::MANIFEST;
use crate::files::read_bytes;
use crate::output_file::write_atomically;

/// The keys are frozen. A new one needs a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RunManifest {
    pub format: u32,
    pub draw: Draw,
    /// A hash of the genebank's location; empty for a world without genomes.
    pub bank: String,
    pub seasons: Option<Limit>,
    pub ticks: Limit,
    pub every: Option<u64>,
    pub budget: Option<u64>,
    /// Whether the command fixed the seed.
    #[serde(default)]
    pub is_seeded: bool,
    /// The seasons before this directory's first, if it began from a snapshot.
    #[serde(default)]
    pub skipped_seasons: u64,
    /// Format 1 began the directory. It stored neither `is_seeded` nor whether a value was a default.
    #[serde(default)]
    pub is_migrated: bool,
    /// `--worlds`, if it is above 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub worlds: Option<u64>,
    /// `ticks` is a default, so a stall ends the run.
    #[serde(default)]
    pub has_default_ticks: bool,
    /// It changes no record, so a later command may give another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub archive_every: Option<u64>,
}

/// The limit of `--worlds`.
pub const MAX_WORLDS: u64 = 256;
pub(crate) const MANIFEST_FORMAT: u32 = 2;
const FORMAT_V1_DEFAULT_BUDGET: u64 = 250_000_000;

impl RunManifest {
    pub fn read(root: &Path) -> Result<RunManifest> {
        let path = root.join(MANIFEST);
        let not_a_run = |_| Error::input(format!("{} is not the output directory of a run", root.display()));
        let bytes = if path.exists() { read_bytes(&path)? } else { Vec::new() };
        let json: serde_json::Value = serde_json::from_slice(&bytes).map_err(not_a_run)?;
        if json["format"].as_u64().is_some_and(|format| format > MANIFEST_FORMAT.into()) {
            return Err(Error::input(format!("{} was written by a newer release", root.display())));
        }
        let mut manifest: RunManifest = serde_json::from_value(json).map_err(not_a_run)?;
        if manifest.format == 1 {
            manifest.is_migrated = true;
            manifest.every = manifest.every.filter(|&every| every != manifest.get_default_interval());
            manifest.budget = manifest.budget.filter(|&budget| budget != FORMAT_V1_DEFAULT_BUDGET);
        }
        for (key, interval) in [("every", manifest.every), ("archive_every", manifest.archive_every)] {
            if interval == Some(0) {
                return Err(Error::input(format!("`{key}` in {} must be at least 1", path.display())));
            }
        }
        if manifest.worlds.is_some_and(|worlds| !(2..=MAX_WORLDS).contains(&worlds)) {
            return Err(Error::input(format!(
                "`worlds` in {} must be from 2 to {MAX_WORLDS}",
                path.display()
            )));
        }
        Ok(manifest)
    }

    pub fn write(&self, root: &Path) -> Result<()> {
        let json = serde_json::to_string_pretty(self).map_err(Error::system)?;
        write_atomically(&root.join(MANIFEST), |out| writeln!(out, "{json}"))
    }

    pub fn get_default_interval(&self) -> u64 {
        let world = if self.bank.is_empty() { WorldKind::Cells } else { WorldKind::Animals };
        world.info().default_sample_interval
    }

    /// What makes `requested` another run than this one. More ticks or seasons only extend a run.
    pub fn find_difference(&self, requested: &RunManifest) -> Option<&'static str> {
        let is_same_option = |stored: Option<u64>, requested: Option<u64>, default: u64| {
            stored == requested
                || self.is_migrated && stored.unwrap_or(default) == requested.unwrap_or(default)
        };
        let comparisons = [
            ("scenario or seed", self.is_migrated || self.is_seeded == requested.is_seeded),
            ("--draw", self.draw == requested.draw),
            ("genebank", self.bank == requested.bank),
            ("--seasons", self.seasons.is_some() == requested.seasons.is_some()),
            ("--worlds", self.worlds == requested.worlds),
            ("--ticks for a season", self.seasons.is_none() || self.ticks == requested.ticks),
            ("--every", is_same_option(self.every, requested.every, self.get_default_interval())),
            ("--budget", is_same_option(self.budget, requested.budget, FORMAT_V1_DEFAULT_BUDGET)),
        ];
        comparisons.into_iter().find(|(_, is_same)| !is_same).map(|(name, _)| name)
    }
}

/// Whether resolving `requested` could have given `stored`, but for the last tick.
pub(crate) fn is_same_scenario(requested: &Scenario, is_seeded: bool, stored: &Scenario) -> bool {
    let mut requested = Scenario { ticks: stored.ticks, ..requested.clone() };
    if !is_seeded {
        requested.seed = stored.seed;
    }
    if requested.needs_draw && stored.is_drawn() {
        requested.animals = stored.animals.clone();
        requested.needs_draw = false;
        requested.draw_from = None;
    }
    // Release 0.1.0 did not mark manual events.
    for (event, stored_event) in requested.events.iter_mut().zip(&stored.events) {
        event.is_manual &= stored_event.is_manual;
    }
    requested.to_toml() == stored.to_toml()
}
