//! Taking a directory for a command: starting its run there, or resuming it.

use std::fs::{self, File, TryLockError};
use std::path::Path;

use refugium_scenario::format::{format_command_line, format_thousands};
use refugium_scenario::limit::Limit;
use refugium_scenario::resolved::Scenario;
use refugium_scenario::{Error, Result};
use refugium_simulation::run::Run;
use refugium_simulation::season::SeasonCounter;
use refugium_simulation::snapshot::Snapshot;

use super::checksums::build_edit_error;
use super::layout::{self, LOCK, MANIFEST};
use super::manifest::{RunManifest, is_same_scenario};
use super::reader::{find_last_snapshot, read_summary};
use super::scenario_archive::ScenarioArchive;
use super::writer::{OutputOptions, OutputWriter};
use crate::output_file::OutputGuard;
use crate::stored::JobState;

/// A directory that this process has locked, and in which nothing has changed yet.
pub(crate) struct LockedDirectory {
    options: OutputOptions,
    scenarios: ScenarioArchive,
    lock: File,
    /// The manifest of the run in it, if there is one.
    pub stored: Option<RunManifest>,
}

impl LockedDirectory {
    pub fn lock(options: &OutputOptions) -> Result<LockedDirectory> {
        let root = &options.directory;
        // In this order, since a process that is starting here writes its manifest before any other file.
        let existing_file = layout::list_run_files(root).pop();
        if let Some(path) = existing_file.filter(|_| !options.overwrite && !root.join(MANIFEST).exists()) {
            let error = Error::input(format!("{} exists, and is not a run's", path.display()));
            return Err(error.help("choose another directory, or add --overwrite to replace it"));
        }
        layout::create_directory(root)?;
        let lock = lock_file(root)?;
        let mut stored = None;
        if root.join(MANIFEST).exists() {
            match RunManifest::read(root) {
                Ok(manifest) if !layout::list_run_files(root).is_empty() => stored = Some(manifest),
                Err(error) if !options.overwrite => return Err(error),
                _ => {}
            }
        }
        Ok(LockedDirectory {
            options: options.clone(),
            scenarios: ScenarioArchive { root: root.clone() },
            lock,
            stored,
        })
    }

    /// Whether the command resumes the run that is here. If not, it may start its own. `scenario` is the
    /// one that the command asks for, unless this directory is its source.
    pub fn should_resume(&self, requested: &RunManifest, scenario: Option<&Scenario>) -> Result<bool> {
        let Some(stored) = &self.stored else { return Ok(false) };
        let conflict = self.check_same_run(stored, requested, scenario);
        if self.options.overwrite {
            // Repeating an interrupted command must finish it, even if it says to overwrite.
            let summary = read_summary(self.root());
            let is_finished = summary.is_some_and(|summary| summary["stopped_because"] != "interrupted");
            return Ok(conflict.is_ok() && !is_finished);
        }
        conflict.map(|()| true)
    }

    /// Deletes the run that is here, unless `guard` has one of its files as an input.
    pub fn start(
        self,
        manifest: &RunManifest,
        snapshot: &Snapshot,
        guard: &OutputGuard,
    ) -> Result<OutputWriter> {
        let paths = layout::list_run_files(self.root());
        if let Some(path) = paths.iter().find(|path| guard.is_input(path)) {
            let error = Error::input(format!(
                "--overwrite would delete {}, which this command reads",
                path.display()
            ));
            return Err(error.help("choose another directory for --out"));
        }
        for path in paths {
            fs::remove_file(&path).map_err(|cause| Error::io("delete", &path, cause))?;
        }
        let seasons = JobState::decode(&snapshot.job_state)?.seasons;
        let manifest = RunManifest { skipped_seasons: seasons.completed_count, ..manifest.clone() };
        manifest.write(self.root())?;
        self.scenarios.write_scenario(1, snapshot.run.scenario(), false)?;
        if seasons.completed_count > 0 {
            self.scenarios.write_scenario(seasons.current_season(), snapshot.run.scenario(), false)?;
        }
        OutputWriter::open(
            &self.options,
            self.lock,
            &manifest,
            &snapshot.run,
            JobState::from_seasons(seasons),
        )
    }

    /// Resumes from the last intact snapshot, or else from `source_snapshot`, or else from tick 0.
    pub fn resume(
        self,
        requested: &RunManifest,
        source_snapshot: Option<Snapshot>,
        warn: &mut dyn FnMut(&str),
    ) -> Result<(OutputWriter, Snapshot)> {
        let stored = self.stored.as_ref().expect("`should_resume` found a run");
        let manifest = RunManifest {
            every: requested.every.or(stored.every),
            budget: requested.budget.or(stored.budget),
            archive_every: requested.archive_every.or(stored.archive_every),
            skipped_seasons: stored.skipped_seasons,
            is_migrated: stored.is_migrated,
            ..requested.clone()
        };
        self.scenarios.verify_files(!manifest.is_migrated)?;
        let (mut snapshot, job_state) = match find_last_snapshot(self.root(), warn) {
            Some((snapshot, job_state)) if job_state.resume.is_some() => (snapshot, job_state),
            _ => self.restart(&manifest, source_snapshot)?,
        };
        check_last_tick(snapshot.run.tick(), manifest.ticks)?;
        snapshot.run.set_ticks(manifest.ticks);

        let season = job_state.seasons.current_season();
        let scenario = snapshot.run.scenario();
        let stored_scenario = self.scenarios.read_scenario(season)?;
        if stored_scenario.as_ref().is_some_and(|stored| !is_same_scenario(scenario, true, stored)) {
            return Err(build_edit_error(&self.scenarios.get_path(season)));
        }
        if manifest.archive_every != stored.archive_every {
            warn(
                "the new --archive-every holds only from where the run resumes; earlier ticks are not run again",
            );
        }
        let has_new_last_tick = manifest.ticks != stored.ticks;
        let writer = OutputWriter::open(&self.options, self.lock, &manifest, &snapshot.run, job_state)?;
        if stored_scenario.is_none() {
            writer.store_scenario(season, scenario)?;
        } else if has_new_last_tick {
            self.scenarios.set_ticks(season, manifest.ticks)?;
        }
        let season = manifest.seasons.map(|_| format!("season {season}, ")).unwrap_or_default();
        warn(&format!(
            "resuming {} at {season}tick {}",
            writer.path().display(),
            format_thousands(snapshot.run.tick())
        ));
        Ok((writer, snapshot))
    }

    fn root(&self) -> &Path {
        &self.options.directory
    }

    fn check_same_run(
        &self,
        stored: &RunManifest,
        requested: &RunManifest,
        scenario: Option<&Scenario>,
    ) -> Result<()> {
        let root = self.root().display().to_string();
        let resume_command = format_command_line(&["run", &root]);
        let help = format!(
            "choose another directory, continue that run with `{resume_command}`, or add --overwrite to delete it"
        );
        let mut difference = stored.find_difference(requested);
        if let Some(scenario) = scenario {
            let stored_scenario = self.scenarios.read_scenario(1);
            if !matches!(&stored_scenario, Ok(Some(stored)) if is_same_scenario(scenario, requested.is_seeded, stored))
            {
                self.scenarios.verify_files(!stored.is_migrated)?;
                if stored_scenario?.is_none() {
                    return Err(Error::input(format!(
                        "{root} holds the records of a run whose scenario.toml is missing"
                    ))
                    .help(help));
                }
                difference = Some("scenario or seed");
            }
        }
        match difference {
            Some(difference) => {
                Err(Error::input(format!("{root} holds a run with another {difference}")).help(help))
            }
            None => Ok(()),
        }
    }

    /// The run at its start, provided that running it again will give back every row that is here.
    fn restart(
        &self,
        manifest: &RunManifest,
        source_snapshot: Option<Snapshot>,
    ) -> Result<(Snapshot, JobState)> {
        let refuse = |cause: &str| {
            let error =
                Error::input(format!("{} has no intact snapshot, and {cause}", self.root().display()));
            Err(error.help("choose another directory, or delete this one"))
        };
        let first_season = manifest.skipped_seasons + 1;
        if self.scenarios.list_later_seasons().first().is_some_and(|&season| season > first_season + 1) {
            return refuse("the scenarios of its early seasons have been deleted");
        }
        if let Some(summary) = read_summary(self.root()) {
            let last_season = manifest.seasons.map_or(first_season, Limit::get);
            if summary["season"].as_u64() > Some(last_season)
                || summary["tick"].as_u64() > Some(manifest.ticks.get())
            {
                return refuse("its records go further than this command would");
            }
        }
        let snapshot = match (source_snapshot, self.scenarios.read_scenario(1)?) {
            (Some(snapshot), _) => snapshot,
            (None, Some(scenario)) => {
                let seasons =
                    SeasonCounter { completed_count: manifest.skipped_seasons, early_stall_count: 0 };
                let job_state = JobState::from_seasons(seasons).encode();
                Snapshot { run: Run::new(scenario)?, unsent: Vec::new(), job_state }
            }
            (None, None) => return refuse("its scenario.toml is missing"),
        };
        let seasons = JobState::decode(&snapshot.job_state)?.seasons;
        Ok((snapshot, JobState::from_seasons(seasons)))
    }
}

fn lock_file(root: &Path) -> Result<File> {
    let to_error = |cause| Error::io("lock", root, cause);
    let file =
        File::options().create(true).truncate(false).write(true).open(root.join(LOCK)).map_err(to_error)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::Error(cause)) => Err(to_error(cause)),
        Err(TryLockError::WouldBlock) => {
            Err(Error::input(format!("another process is running in {}", root.display()))
                .help("wait for it, stop it, or choose another directory"))
        }
    }
}

pub(crate) fn check_last_tick(current_tick: u64, ticks: Limit) -> Result<()> {
    if ticks.get() >= current_tick {
        return Ok(());
    }
    let (current_tick, last_tick) = (format_thousands(current_tick), format_thousands(ticks.get()));
    Err(Error::input(format!("the world is at tick {current_tick} already, past tick {last_tick}"))
        .help("--ticks counts from the world's start"))
}
