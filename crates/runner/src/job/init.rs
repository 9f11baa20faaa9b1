//! Finding where a job starts: at its source, or where its output directory left off.

use std::path::{Path, PathBuf};

use refugium_scenario::document::parse_assignment;
use refugium_scenario::limit::Limit;
use refugium_scenario::presets::Preset;
use refugium_scenario::resolved::Scenario;
use refugium_scenario::resources::Draw;
use refugium_scenario::{Error, Result};
use refugium_simulation::snapshot::Snapshot;

use super::options::{Job, Observer};
use crate::bank::BankLocation;
use crate::output_directory::lock::LockedDirectory;
use crate::output_directory::manifest::{MANIFEST_FORMAT, MAX_WORLDS, RunManifest};
use crate::output_directory::reader::OutputReader;
use crate::output_directory::snapshot_archive::SnapshotArchive;
use crate::output_directory::writer::{MIN_BUDGET, OutputOptions, OutputWriter};
use crate::output_file::{OutputGuard, OutputKind};
use crate::source::{NativeResources, Source};

/// Replaces "forever" as the default last tick of endless seasons that run side by side, which end in order.
const PARALLEL_SEASON_TICKS: u64 = 2_000_000;

pub(super) struct InitialState {
    pub snapshot: Snapshot,
    pub output: Option<OutputWriter>,
    pub last_season: Option<Limit>,
    pub world_count: u64,
    /// The user did not choose the last tick.
    pub has_default_ticks: bool,
    pub draw: Draw,
    /// The source is a preset, and no file was read for it.
    pub is_built_in: bool,
}

impl Job {
    pub(super) fn initialize(&self, observer: &mut dyn Observer) -> Result<InitialState> {
        self.check_limits()?;
        if let Some(options) = self.find_directory_to_resume() {
            let state = self.resume_directory(&options, observer)?;
            warn_of_unreachable_events(state.snapshot.run.scenario(), observer);
            return Ok(state);
        }
        let world_count = self.worlds.unwrap_or(1);
        if world_count > 1 && self.seasons.is_none() {
            return Err(Error::input("--worlds runs seasons side by side, so it needs --seasons"));
        }
        let (mut source, resources) = self.open_source(&mut |message| observer.on_warning(message))?;
        let has_default_ticks = self.has_default_ticks(&source);
        let mut source_config = None;
        if let Source::Config(config, _) = &mut source {
            if self.seasons == Some(Limit::FOREVER) && !config.has_key("ticks") {
                config.set_ticks(if world_count > 1 {
                    Limit::new(PARALLEL_SEASON_TICKS)
                } else {
                    Limit::FOREVER
                })?;
            }
            source_config = Some(config.clone());
        }
        let config = source_config;
        let draw = self.draw.unwrap_or_default();
        let (snapshot, output) = match &self.output {
            Some(options) => {
                self.start_in_directory(source, &resources, has_default_ticks, options, observer)?
            }
            None => {
                let snapshot = source.start_run(draw)?;
                self.check_outputs(&resources.list_input_paths(), config.is_none(), None)?;
                if config.is_some() {
                    self.bank.insert_founders(snapshot.run.scenario())?;
                }
                (snapshot, None)
            }
        };

        let scenario = snapshot.run.scenario();
        if let Some(config) = &config {
            for warning in config.find_ineffective_settings(scenario) {
                observer.on_warning(&warning.to_string());
            }
        } else {
            warn_of_unreachable_events(scenario, observer);
            if self.overrides.ticks.is_none()
                && self.seasons.is_none()
                && snapshot.run.tick() >= scenario.ticks.get()
            {
                observer.on_warning("this world is at its last tick; give a later --ticks to go on");
            }
        }
        if world_count > 1 && scenario.ticks == Limit::FOREVER {
            observer.on_warning(
                "a season that never ends holds up all later ones; give --worlds a finite --ticks",
            );
        }
        self.warn_if_draw_is_unused(config.is_some() && scenario.is_drawn(), scenario, observer);
        let is_built_in = config.is_some() && resources.list_input_paths().is_empty();
        Ok(InitialState {
            snapshot,
            output,
            last_season: self.seasons,
            world_count,
            has_default_ticks,
            draw,
            is_built_in,
        })
    }

    /// Applies the overrides. Also returns the loader of every file that they or a scenario name.
    fn open_source(&self, warn: &mut dyn FnMut(&str)) -> Result<(Source, NativeResources)> {
        let mut source = Source::open_with_warnings(&self.source, &self.bank, warn)?;
        let resources = match &mut source {
            Source::Config(config, resources) => {
                self.overrides.apply_to_config(config)?;
                resources.clone()
            }
            Source::Snapshot(snapshot) => {
                let resources = NativeResources::new("", &self.bank);
                self.overrides.apply_to_run(&mut snapshot.run, &resources, warn)?;
                resources
            }
        };
        Ok((source, resources))
    }

    /// A preset's `ticks` is a default too. `source` has the overrides already.
    fn has_default_ticks(&self, source: &Source) -> bool {
        let Source::Config(config, _) = source else { return false };
        let sets_ticks = |assignment: &String| {
            parse_assignment(assignment).is_ok_and(|(key, _)| key.eq_ignore_ascii_case("ticks"))
        };
        let is_overridden = self.overrides.ticks.is_some() || self.overrides.set.iter().any(sets_ticks);
        !is_overridden && (Preset::find(&self.source).is_ok() || !config.has_key("ticks"))
    }

    fn check_limits(&self) -> Result<()> {
        if let Some(worlds) = self.worlds.filter(|worlds| !(1..=MAX_WORLDS).contains(worlds)) {
            return Err(Error::input(format!("--worlds is {worlds}, but must be from 1 to {MAX_WORLDS}")));
        }
        if self.seasons == Some(Limit::new(0)) {
            return Err(Error::input("there must be at least 1 season"));
        }
        let Some(options) = &self.output else { return Ok(()) };
        if options.every.is_some_and(|every| !(1..=Limit::FOREVER.get()).contains(&every)) {
            return Err(Error::input(format!("--every must be from 1 to {}", Limit::FOREVER.get())));
        }
        if options.budget.is_some_and(|bytes| bytes < MIN_BUDGET) {
            return Err(Error::input(format!("the budget must be at least {MIN_BUDGET} bytes")));
        }
        Ok(())
    }

    fn check_outputs(
        &self,
        input_paths: &[PathBuf],
        is_from_snapshot: bool,
        directory: Option<&Path>,
    ) -> Result<OutputGuard> {
        let mut guard = OutputGuard::default();
        guard.add_bank(&self.bank);
        for path in input_paths {
            guard.add_input(path);
        }
        if let Some(directory) = directory {
            guard.set_run_directory(directory);
        }
        if let Some(path) = &self.save {
            guard.check_output(path, OutputKind::Snapshot)?;
        }
        // Added only now, since `--save` may update the snapshot that is the source.
        if is_from_snapshot {
            guard.add_input(Path::new(&self.source));
        }
        for (path, kind) in &self.other_outputs {
            guard.check_output(path, *kind)?;
        }
        Ok(guard)
    }

    fn start_in_directory(
        &self,
        source: Source,
        resources: &NativeResources,
        has_default_ticks: bool,
        options: &OutputOptions,
        observer: &mut dyn Observer,
    ) -> Result<(Snapshot, Option<OutputWriter>)> {
        let (scenario, is_seeded) = match &source {
            Source::Config(config, _) => (config.resolve_unseeded(resources)?, config.has_key("seed")),
            Source::Snapshot(snapshot) => (snapshot.run.scenario().clone(), true),
        };
        let is_from_snapshot = matches!(source, Source::Snapshot(_));
        let guard =
            self.check_outputs(&resources.list_input_paths(), is_from_snapshot, Some(&options.directory))?;
        let mut bank_hash = String::new();
        if scenario.world.info().has_animals {
            // A genebank that cannot be used must neither claim the directory nor cost the run that is in it.
            self.bank.open()?;
            bank_hash = self.hash_bank_location();
        }
        let manifest = RunManifest {
            format: MANIFEST_FORMAT,
            draw: self.draw.unwrap_or_default(),
            bank: bank_hash,
            seasons: self.seasons,
            ticks: scenario.ticks,
            every: options.every,
            budget: options.budget,
            is_seeded,
            skipped_seasons: 0,
            is_migrated: false,
            worlds: self.worlds.filter(|&worlds| worlds > 1),
            has_default_ticks,
            archive_every: options.archive_interval,
        };
        if let Some(interval) = options.archive_interval {
            let first_tick = if let Source::Snapshot(snapshot) = &source { snapshot.run.tick() } else { 0 };
            SnapshotArchive::check_interval(interval, first_tick, manifest.ticks)?;
        }
        let directory = LockedDirectory::lock(options)?;
        if directory.should_resume(&manifest, Some(&scenario))? {
            let source_snapshot = match source {
                Source::Config(..) => None,
                Source::Snapshot(snapshot) => Some(*snapshot),
            };
            let (writer, snapshot) =
                directory.resume(&manifest, source_snapshot, &mut |message| observer.on_warning(message))?;
            return Ok((snapshot, Some(writer)));
        }
        let snapshot = source.start_run(manifest.draw)?;
        if scenario.needs_draw {
            self.bank.insert_founders(snapshot.run.scenario())?;
        }
        let writer = directory.start(&manifest, &snapshot, &guard)?;
        Ok((snapshot, Some(writer)))
    }

    /// An output directory as the source is resumed, unless another is given.
    fn find_directory_to_resume(&self) -> Option<OutputOptions> {
        let source = Path::new(&self.source);
        if Preset::find(&self.source).is_ok() || !source.is_dir() {
            return None;
        }
        let options = self.output.clone().unwrap_or_else(|| OutputOptions::new(source));
        (options.directory.canonicalize().ok() == source.canonicalize().ok()).then_some(options)
    }

    fn resume_directory(&self, options: &OutputOptions, observer: &mut dyn Observer) -> Result<InitialState> {
        OutputReader::open(&options.directory)?;
        if self.overrides.seed.is_some() || !self.overrides.set.is_empty() {
            return Err(Error::input(
                "a run in an output directory keeps its settings and its random streams",
            )
            .help("add --out with a new directory to branch off"));
        }
        if options.overwrite {
            return Err(Error::input(format!(
                "--overwrite would delete {}, which is the source",
                self.source
            )));
        }
        self.check_outputs(&[], true, Some(&options.directory))?;
        let directory = LockedDirectory::lock(options)?;
        let stored =
            directory.stored.clone().ok_or_else(|| Error::input(format!("{} holds no run", self.source)))?;
        // The manifest has only a hash of the genebank's location, so a directory from elsewhere cannot choose it.
        let bank = if stored.bank.is_empty() { String::new() } else { self.hash_bank_location() };
        if bank != stored.bank && !self.bank.was_given() {
            let error =
                Error::input(format!("the run in {} does not use your default genebank", self.source));
            return Err(error.help("say which with --bank PATH, --bank URL or --bank none"));
        }
        let manifest = RunManifest {
            format: MANIFEST_FORMAT,
            draw: self.draw.unwrap_or(stored.draw),
            seasons: self.seasons.or(stored.seasons),
            ticks: self.overrides.ticks.unwrap_or(stored.ticks),
            every: options.every.or(stored.every),
            budget: options.budget.or(stored.budget),
            worlds: self.worlds.or(stored.worlds).filter(|&worlds| worlds > 1),
            has_default_ticks: stored.has_default_ticks && self.overrides.ticks.is_none(),
            archive_every: options.archive_interval,
            ..stored
        };
        if let Some(interval) = options.archive_interval {
            SnapshotArchive::check_interval(interval, 0, manifest.ticks)?;
        }
        directory.should_resume(&manifest, None)?;
        let (writer, snapshot) =
            directory.resume(&manifest, None, &mut |message| observer.on_warning(message))?;
        Ok(InitialState {
            snapshot,
            output: Some(writer),
            last_season: manifest.seasons,
            world_count: manifest.worlds.unwrap_or(1),
            has_default_ticks: manifest.has_default_ticks,
            draw: manifest.draw,
            is_built_in: false,
        })
    }

    fn warn_if_draw_is_unused(&self, has_drawn: bool, scenario: &Scenario, observer: &mut dyn Observer) {
        let Some(draw) = self.draw else { return };
        let will_draw = scenario.world.info().has_animals && self.seasons.is_some_and(|last| last.get() > 1);
        if !has_drawn && !will_draw {
            observer.on_warning("--draw has no effect: this run draws no founders");
        } else if draw == Draw::Bank && *self.bank.location() == BankLocation::None {
            observer
                .on_warning("--draw bank has no effect: without a genebank, the built-in founders are drawn");
        }
    }

    /// Manifests store this, so it must not change.
    fn hash_bank_location(&self) -> String {
        let hash = match self.bank.location() {
            BankLocation::File(path) => {
                blake3::hash(std::path::absolute(path).unwrap_or_default().as_os_str().as_encoded_bytes())
            }
            BankLocation::None | BankLocation::Url(_) => blake3::hash(self.bank.to_string().as_bytes()),
        };
        hash.to_hex()[..12].into()
    }
}

fn warn_of_unreachable_events(scenario: &Scenario, observer: &mut dyn Observer) {
    if let Some(message) = scenario.describe_unreachable_events() {
        observer.on_warning(&message);
    }
}
