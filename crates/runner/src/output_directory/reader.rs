//! Reading an output directory, which changes nothing in it and works while the run goes on.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use refugium_scenario::kind::WorldKind;
use refugium_scenario::resolved::Scenario;
use refugium_scenario::{Error, Result};
use refugium_simulation::run::Run;
use refugium_simulation::sample::Sample;
use refugium_simulation::snapshot::Snapshot;
use serde::de::DeserializeOwned;

use super::layout::{MANIFEST, PHYLOGENY, Record, SUMMARY, get_snapshot_path, list_snapshot_indices};
use super::manifest::RunManifest;
use super::scenario_archive::ScenarioArchive;
use crate::files::{read_bytes, read_snapshot};
use crate::records::groups::{RegionRow, TaskRow};
use crate::records::persistence::PersistenceRow;
use crate::records::recorder::Recorder;
use crate::records::resolution::Sampling;
use crate::records::rows::{
    AbundanceRow, CladeRow, EarlierRows, EventRow, PhylogenyRow, ResolutionRow, SeasonRow, parse_csv,
};
use crate::stored::JobState;

/// Every table has the rows of all seasons, oldest first.
#[derive(Clone, Debug)]
pub struct OutputReader {
    root: PathBuf,
    manifest: RunManifest,
}

/// The rows that complete `phylogeny.csv` so that it has the line of every animal in the last snapshot.
pub struct LivingLines {
    pub season: u64,
    pub tick: u64,
    /// Some may be in the file already.
    pub rows: Vec<PhylogenyRow>,
}

impl OutputReader {
    pub fn open(path: &Path) -> Result<OutputReader> {
        Ok(OutputReader { root: path.into(), manifest: RunManifest::read(path)? })
    }

    pub fn is_output_directory(path: &Path) -> bool {
        path.join(MANIFEST).exists()
    }

    /// How many seasons ran at a time.
    pub fn world_count(&self) -> u64 {
        self.manifest.worlds.unwrap_or(1)
    }

    /// Seasons count from 1. A budget may have deleted the scenario of any but the first.
    pub fn read_scenario(&self, season: u64) -> Result<Scenario> {
        let archive = ScenarioArchive { root: self.root.clone() };
        let scenario = archive.read_scenario(season)?;
        scenario.ok_or_else(|| Error::input(format!("{} is missing", archive.get_path(season).display())))
    }

    /// `stats.csv` by season, with births and deaths as running totals. It has no turns or instructions.
    pub fn read_samples(&self, world: WorldKind) -> Result<BTreeMap<u64, Vec<Sample>>> {
        let name = Record::Stats.relative_path();
        let csv = self.read_complete_lines(name)?;
        let mut reader = csv::Reader::from_reader(&csv[..]);
        let columns = reader.headers().map_err(|cause| self.build_format_error(name, cause))?.clone();
        let mut seasons = BTreeMap::<u64, Vec<Sample>>::new();
        for (line, row) in (2..).zip(reader.deserialize::<Vec<Option<f64>>>()) {
            let row = row.map_err(|cause| self.build_format_error(name, cause))?;
            let get_value = |column: &str| row[columns.iter().position(|name| name == column)?];
            let (Some(season), Some(_)) = (get_value("season"), get_value("tick")) else {
                return Err(
                    self.build_format_error(name, format!("line {line} has no `season` or no `tick`"))
                );
            };
            let samples = seasons.entry(season as u64).or_default();
            let sample = Sample::from_fields(world, get_value, samples.last());
            if samples.last().is_some_and(|previous| previous.tick >= sample.tick) {
                return Err(self.build_format_error(name, format!("line {line} is out of order")));
            }
            samples.push(sample);
        }
        Ok(seasons)
    }

    pub fn read_abundance(&self) -> Result<Vec<AbundanceRow>> {
        self.read_rows(Record::Abundance.relative_path())
    }

    /// Release 0.1.0 wrote none.
    pub fn read_clades(&self) -> Result<Vec<CladeRow>> {
        self.read_optional_rows(Record::Clades.relative_path())
    }

    /// Release 0.1.0 wrote none.
    pub fn read_tasks(&self) -> Result<Vec<TaskRow>> {
        self.read_optional_rows(Record::Tasks.relative_path())
    }

    /// Release 0.1.0 wrote none.
    pub fn read_regions(&self) -> Result<Vec<RegionRow>> {
        self.read_optional_rows(Record::Regions.relative_path())
    }

    /// Release 0.1.0 wrote none.
    pub fn read_persistence(&self) -> Result<Vec<PersistenceRow>> {
        self.read_optional_rows(Record::Persistence.relative_path())
    }

    pub fn read_events(&self) -> Result<Vec<EventRow>> {
        self.read_rows(Record::Events.relative_path())
    }

    /// The seasons that have ended, and also the last one if the run has stopped.
    pub fn read_seasons(&self) -> Result<Vec<SeasonRow>> {
        self.read_rows(Record::Seasons.relative_path())
    }

    /// Parents come first. While the run goes on, this is as old as the last snapshot.
    pub fn read_phylogeny(&self) -> Result<Vec<PhylogenyRow>> {
        let rows = if self.read_summary().is_some() {
            self.read_rows(PHYLOGENY)
        } else {
            self.read_optional_rows(PHYLOGENY)
        };
        Ok(rows?.into_iter().map(PhylogenyRow::with_organism_counts).collect())
    }

    /// The rows of the episodes that have ended, unsorted. Unlike `phylogeny.csv`, they are never older than the last
    /// snapshot, even if the run was killed right after it.
    pub fn read_ended_episodes(&self) -> Result<Vec<PhylogenyRow>> {
        let name = Record::EndedEpisodes.relative_path();
        let csv = self.read_complete_lines(name)?;
        // A file that release 0.1.0 began has rows of two lengths.
        let rows = csv::ReaderBuilder::new().flexible(true).from_reader(&csv[..]).into_deserialize();
        let rows: csv::Result<_> = rows.map(|row| row.map(PhylogenyRow::with_organism_counts)).collect();
        rows.map_err(|cause| self.build_format_error(name, cause))
    }

    /// A directory of release 0.1.0 gets one row, from its manifest and its last snapshot.
    pub fn read_resolution(&self) -> Result<Vec<ResolutionRow>> {
        let rows = self.read_optional_rows(Record::Resolution.relative_path())?;
        if !rows.is_empty() {
            return Ok(rows);
        }
        let every = self.manifest.every.unwrap_or(self.manifest.get_default_interval());
        let mut row =
            ResolutionRow { season: 1, tick: 0, every, min_peak: 0, earlier_rows: EarlierRows::Complete };
        if let Some((_, JobState { resume: Some(state), .. })) = find_last_snapshot(&self.root, &mut |_| {})
            && state.recorder.was_thinned
        {
            row.season = state.recorder.season;
            row.tick = state.recorder.last_check_tick.unwrap_or(0);
            row.earlier_rows = EarlierRows::Thinned;
        }
        Ok(vec![row])
    }

    /// What `--json` printed, if the run has stopped.
    pub fn read_summary(&self) -> Option<serde_json::Value> {
        read_summary(&self.root)
    }

    /// The newest intact snapshot, or else the run at its start. `warn` is told of each damaged one.
    pub fn read_last_snapshot(&self, warn: &mut dyn FnMut(&str)) -> Result<Snapshot> {
        if let Some((snapshot, _)) = find_last_snapshot(&self.root, warn) {
            return Ok(snapshot);
        }
        Ok(Snapshot { run: Run::new(self.read_scenario(1)?)?, unsent: Vec::new(), job_state: Vec::new() })
    }

    /// `None` if there is no intact snapshot.
    pub fn read_living_lines(&self) -> Option<LivingLines> {
        let (Snapshot { run, .. }, job_state) = find_last_snapshot(&self.root, &mut |_| {})?;
        let season = job_state.seasons.current_season();
        let recorder = Recorder::new(Sampling::Fixed(1), job_state.resume?.recorder, (&run).into(), season);
        Some(LivingLines { season, tick: run.tick(), rows: recorder.into_living_lines((&run).into()) })
    }

    pub(super) fn has_file(&self, name: &str) -> bool {
        self.root.join(name).exists()
    }

    fn read_rows<Row: DeserializeOwned>(&self, name: &str) -> Result<Vec<Row>> {
        parse_csv(&self.read_complete_lines(name)?).map_err(|cause| self.build_format_error(name, cause))
    }

    fn read_optional_rows<Row: DeserializeOwned>(&self, name: &str) -> Result<Vec<Row>> {
        if self.has_file(name) { self.read_rows(name) } else { Ok(Vec::new()) }
    }

    /// The last line may be partly written.
    pub(super) fn read_complete_lines(&self, name: &str) -> Result<Vec<u8>> {
        let mut bytes = read_bytes(&self.root.join(name))?;
        bytes.truncate(bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |index| index + 1));
        Ok(bytes)
    }

    fn build_format_error(&self, name: &str, cause: impl Display) -> Error {
        Error::input(format!("{} is not as the run wrote it: {cause}", self.root.join(name).display()))
    }
}

pub(super) fn read_summary(root: &Path) -> Option<serde_json::Value> {
    serde_json::from_slice(&std::fs::read(root.join(SUMMARY)).ok()?).ok()
}

pub(super) fn find_last_snapshot(root: &Path, warn: &mut dyn FnMut(&str)) -> Option<(Snapshot, JobState)> {
    for index in list_snapshot_indices(root).into_iter().rev() {
        let result = read_snapshot(&get_snapshot_path(root, index))
            .and_then(|snapshot| JobState::decode(&snapshot.job_state).map(|state| (snapshot, state)));
        match result {
            Ok(snapshot) => return Some(snapshot),
            Err(error) => warn(&format!("{}; falling back to an earlier point", error.message)),
        }
    }
    None
}
