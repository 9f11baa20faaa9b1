//! What an experiment's `scenario` names: a preset, a scenario file or a snapshot.

use std::path::{Path, PathBuf};

use refugium_genome::suggestion::find_closest_match;
use refugium_runner::bank::LazyBank;
use refugium_runner::output_directory::reader::OutputReader;
use refugium_runner::output_directory::snapshot_archive::SnapshotArchive;
use refugium_runner::source::{NativeResources, Source};
use refugium_scenario::config::ScenarioConfig;
use refugium_scenario::document::deserialize_value;
use refugium_scenario::format::format_thousands;
use refugium_scenario::limit::Limit;
use refugium_scenario::presets::Preset;
use refugium_scenario::resolved::Scenario;
use refugium_scenario::{Error, Result};

use crate::assignment::Assignment;
use crate::start_snapshot::StartSnapshot;

pub(crate) struct Origin {
    kind: OriginKind,
    resources: NativeResources,
}

enum OriginKind {
    Config(ScenarioConfig),
    Snapshot { path: PathBuf, scenario: Box<Scenario>, start: StartSnapshot },
}

/// One combination's scenario, before its seed.
pub(crate) struct ResolvedOrigin {
    pub scenario: Scenario,
    pub start: Option<StartSnapshot>,
    /// For the source span of a later error. A snapshot has none.
    pub config: Option<ScenarioConfig>,
}

impl Origin {
    /// `name` is relative to `directory`.
    pub fn read(name: &str, directory: &Path, bank: &LazyBank) -> Result<Origin> {
        let resources = NativeResources::new(directory, bank);
        if let Ok(preset) = Preset::find(name) {
            return Ok(Origin { kind: OriginKind::Config(preset.to_config()), resources });
        }
        let path = directory.join(name);
        if !path.exists() && find_closest_match(name, Preset::names()).is_some() && path.extension().is_none()
        {
            let error = Error::input(format!("`{name}` is neither a preset nor a file"));
            return Err(error.suggest(name, Preset::names()));
        }
        if !list_archived_names(name, directory).is_empty() {
            return Err(Error::input(format!("`{name}` is an archive, which holds several snapshots"))
                .help("name one of them, or move `scenario` under [vary] to replay them all"));
        }
        Ok(match Source::open(&path.to_string_lossy(), bank)? {
            Source::Config(config, resources) => Origin { kind: OriginKind::Config(config), resources },
            Source::Snapshot(snapshot) => {
                let scenario = Box::new(snapshot.run.scenario().clone());
                let start = StartSnapshot::from_run(&snapshot.run);
                Origin { kind: OriginKind::Snapshot { path, scenario, start }, resources }
            }
        })
    }

    pub fn get_start_tick(&self) -> u64 {
        match &self.kind {
            OriginKind::Config(_) => 0,
            OriginKind::Snapshot { start, .. } => start.tick,
        }
    }

    /// The files that have been read so far.
    pub fn list_input_paths(&self) -> Vec<PathBuf> {
        let mut paths = self.resources.list_input_paths();
        if let OriginKind::Snapshot { path, .. } = &self.kind {
            paths.push(path.clone());
        }
        paths
    }

    /// Applies `ticks`, and then `assignments` in their order.
    pub fn resolve(&self, ticks: Option<Limit>, assignments: &[&Assignment]) -> Result<ResolvedOrigin> {
        match &self.kind {
            OriginKind::Config(config) => self.resolve_config(config.clone(), ticks, assignments),
            OriginKind::Snapshot { scenario, start, .. } => {
                self.resolve_snapshot(Scenario::clone(scenario), start, ticks, assignments)
            }
        }
    }

    fn resolve_config(
        &self,
        mut config: ScenarioConfig,
        ticks: Option<Limit>,
        assignments: &[&Assignment],
    ) -> Result<ResolvedOrigin> {
        config.set_seed(0)?;
        if let Some(ticks) = ticks {
            config.set_ticks(ticks)?;
        }
        for assignment in assignments {
            config.set(&assignment.typed_key, assignment.value.clone())?;
        }
        let scenario = config.resolve_unseeded(&self.resources)?;
        Ok(ResolvedOrigin { scenario, start: None, config: Some(config) })
    }

    fn resolve_snapshot(
        &self,
        mut scenario: Scenario,
        start: &StartSnapshot,
        ticks: Option<Limit>,
        assignments: &[&Assignment],
    ) -> Result<ResolvedOrigin> {
        scenario.ticks = ticks.unwrap_or(scenario.ticks);
        let mut overrides = Vec::new();
        for assignment in assignments {
            if assignment.key == "ticks" {
                scenario.ticks =
                    deserialize_value(assignment.value.clone()).map_err(|error| error.key("ticks"))?;
            } else {
                overrides.push((assignment.typed_key.as_str(), assignment.value.clone()));
            }
        }
        if scenario.ticks.get() <= start.tick {
            let message = format!(
                "the runs would end at tick {}, but the snapshot is at tick {} already",
                format_thousands(scenario.ticks.get()),
                format_thousands(start.tick)
            );
            let help = "`ticks` counts from the world's start; `duration` counts from the snapshot";
            return Err(Error::input(message).help(help).key("ticks"));
        }
        let future_events = scenario.resolve_continuation(start.tick, &overrides, &self.resources)?;
        scenario.events.splice(scenario.count_events_until(start.tick).., future_events);
        Ok(ResolvedOrigin { scenario, start: Some(start.clone()), config: None })
    }
}

/// If `name` is an archive in `directory`, the names of its snapshots, oldest first.
pub(crate) fn list_archived_names(name: &str, directory: &Path) -> Vec<String> {
    let archive = directory.join(name);
    if Preset::find(name).is_ok() || OutputReader::is_output_directory(&archive) {
        return Vec::new();
    }
    let paths = SnapshotArchive::list_paths(&archive);
    let file_names = paths.iter().filter_map(|path| path.file_name());
    // Seeds follow from these names, so the separator is the same on every platform.
    file_names.map(|file_name| format!("{}/{}", name.trim_end_matches('/'), file_name.display())).collect()
}
