//! Storing resolved scenarios, and building the command that reproduces a run from one.

use std::fs;
use std::path::{Path, PathBuf};

use refugium_scenario::format::format_command_line;
use refugium_scenario::presets::Preset;
use refugium_scenario::resolved::Scenario;
use refugium_scenario::{Error, Result};
use refugium_simulation::run::Run;

use super::options::Job;
use crate::bank::LazyBank;
use crate::output_directory::layout::create_directory;
use crate::output_directory::scenario_archive::ScenarioArchive;
use crate::output_file::write_atomically;

const EVOLVING_PRESET: &str = "logic";

/// The scenarios of a job that has a genebank but no output directory. None is ever deleted.
#[derive(Default)]
pub(super) struct SeasonStore {
    first_path: Option<PathBuf>,
    /// In a directory of this job's own, since another job may draw other founders for the same seasons.
    later_seasons: Option<ScenarioArchive>,
}

impl SeasonStore {
    pub fn store_season(&mut self, bank: &LazyBank, season: u64, scenario: &Scenario) -> Result<PathBuf> {
        let Some(first_path) = &self.first_path else {
            return Ok(self.first_path.insert(store_scenario(bank, scenario)?).clone());
        };
        let archive = match &mut self.later_seasons {
            Some(archive) => archive,
            empty => empty
                .insert(ScenarioArchive { root: create_unique_directory(&first_path.with_extension(""))? }),
        };
        archive.write_scenario(season, scenario, true)?;
        Ok(archive.get_path(season))
    }
}

/// Stores `scenario` in the runs directory of `bank`, under a hash of its text.
pub(super) fn store_scenario(bank: &LazyBank, scenario: &Scenario) -> Result<PathBuf> {
    let directory = bank.get_runs_directory()?;
    create_directory(&directory)?;
    let text = scenario.to_toml();
    let mut hash = blake3::hash(text.as_bytes());
    loop {
        let path = directory.join(format!("{}.toml", &hash.to_hex()[..12]));
        match fs::read(&path) {
            Ok(existing) if existing == text.as_bytes() => return Ok(path),
            // A user has edited it.
            Ok(_) => hash = blake3::hash(hash.as_bytes()),
            Err(_) => return write_atomically(&path, |out| out.write_all(text.as_bytes())).map(|()| path),
        }
    }
}

/// The command that runs the resolved scenario at `path` up to the current tick of `run`.
pub(super) fn format_scenario_command(path: &Path, run: &Run, bank: &str) -> String {
    format_run_command(&path.display().to_string(), vec![("ticks", run.tick().to_string())], run, bank)
}

/// The command that runs the job's source again. `first_seed` is that of its first season.
pub(super) fn format_source_command(
    job: &Job,
    run: &Run,
    season: u64,
    first_seed: u64,
    bank: &str,
) -> String {
    let mut flags: Vec<_> = job.overrides.set.iter().map(|assignment| ("set", assignment.clone())).collect();
    flags.push(("seed", first_seed.to_string()));
    if season > 1 && job.seasons.is_some() {
        flags.push(("seasons", season.to_string()));
        flags.push(("ticks", run.scenario().ticks.to_string()));
    } else {
        flags.push(("ticks", run.tick().to_string()));
    }
    format_run_command(&job.source, flags, run, bank)
}

/// The command that starts a world that keeps evolving from the habitat of `run`, unless it is that world's own.
pub(super) fn format_draw_from_command(job: &Job, run: &Run) -> Option<String> {
    let rules = Preset::find(EVOLVING_PRESET).ok()?.to_config().resolve_rules().ok()?;
    let mut arguments = ["run", EVOLVING_PRESET, "--draw-from", run.habitat()].map(String::from).to_vec();
    if job.bank.was_given() {
        arguments.extend(["--bank".into(), job.bank.to_string()]);
    }
    (rules.habitat() != run.habitat()).then(|| format_command_line(&arguments))
}

fn format_run_command(source: &str, mut flags: Vec<(&str, String)>, run: &Run, bank: &str) -> String {
    if run.scenario().world.info().has_animals {
        flags.push(("bank", bank.into()));
    }
    let source = if source.starts_with('-') { format!("./{source}") } else { source.into() };
    let mut arguments = vec!["run".to_owned(), source];
    for (name, value) in flags {
        arguments.extend([format!("--{name}"), value]);
    }
    format_command_line(&arguments)
}

/// Creates `prefix-1`, or else `prefix-2`, and so on.
fn create_unique_directory(prefix: &Path) -> Result<PathBuf> {
    let mut index = 0;
    loop {
        index += 1;
        let mut name = prefix.as_os_str().to_owned();
        name.push(format!("-{index}"));
        let path = PathBuf::from(name);
        match fs::create_dir(&path) {
            Ok(()) => return Ok(path),
            Err(cause) if cause.kind() == std::io::ErrorKind::AlreadyExists => {}
            Err(cause) => return Err(Error::io("create the directory", &path, cause)),
        }
    }
}
