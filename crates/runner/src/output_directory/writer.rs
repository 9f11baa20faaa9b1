//! Writing a run's records and snapshots into a locked directory.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use refugium_genebank_model::report::Batch;
use refugium_scenario::format::format_thousands;
use refugium_scenario::resolved::Scenario;
use refugium_scenario::{Error, Result};
use refugium_simulation::events::RunEvents;
use refugium_simulation::run::Run;
use refugium_simulation::season::{SeasonCounter, SeasonEnd};
use refugium_simulation::sink::{RunSink, RunView};
use serde::Serialize;

use super::budget::{self, Position};
use super::checksums::Checksums;
use super::layout::{self, PHYLOGENY, Record, SUMMARY};
use super::manifest::RunManifest;
use super::phylogeny_file::sort_phylogeny;
use super::record_file::{RecordFile, VerifiedRecord};
use super::scenario_archive::ScenarioArchive;
use super::snapshot_archive::SnapshotArchive;
use crate::output_file::write_atomically;
use crate::records::buffer::{BufferOptions, RecordBuffer};
use crate::records::groups::{FamilyRow, RegionRow, TaskRow};
use crate::records::persistence::PersistenceRow;
use crate::records::recorder::Recorder;
use crate::records::resolution::{DEFAULT_FULL_DETAIL_BYTES, Sampling};
use crate::records::rows::{
    AbundanceRow, CladeRow, EventRow, GenomeRow, PhylogenyRow, ResolutionRow, SeasonRow, Tables, append_csv,
    list_columns,
};
use crate::stored::JobState;
use crate::stored::format_v2::ResumeState;

#[derive(Clone, Debug, PartialEq)]
pub struct OutputOptions {
    pub directory: PathBuf,
    /// The ticks between rows. If `None`, the detail falls once the records pass `full_detail_bytes`.
    pub every: Option<u64>,
    pub full_detail_bytes: u64,
    /// The most bytes for everything but the snapshots. If `None`, no record is ever deleted.
    pub budget: Option<u64>,
    /// The default is half a minute, or more if a snapshot takes long.
    pub snapshot_interval: Option<Duration>,
    /// The ticks between the snapshots of the archive. If `None`, it is that of the run that is resumed.
    pub archive_interval: Option<u64>,
    /// Whether another run in the directory may be deleted.
    pub overwrite: bool,
}

pub const MIN_BUDGET: u64 = 500_000;
const RETAINED_SNAPSHOT_COUNT: usize = 3;
const DEFAULT_SNAPSHOT_INTERVAL: Duration = Duration::from_secs(30);
/// By default, the interval after a snapshot is at least this many times its duration.
const INTERVAL_PER_SNAPSHOT_DURATION: u32 = 30;

impl OutputOptions {
    pub fn new(directory: impl Into<PathBuf>) -> OutputOptions {
        OutputOptions {
            directory: directory.into(),
            every: None,
            full_detail_bytes: DEFAULT_FULL_DETAIL_BYTES,
            budget: None,
            snapshot_interval: None,
            archive_interval: None,
            overwrite: false,
        }
    }
}

pub(crate) struct OutputWriter {
    pub scenarios: ScenarioArchive,
    pub archive: Option<SnapshotArchive>,
    /// For the job to pass on.
    pub warnings: Vec<String>,
    recorder: Recorder,
    /// See [`JobState::start_bytes`].
    start_bytes: Vec<u64>,
    /// In the order of [`Record::ALL`].
    files: Vec<RecordFile>,
    checksums: Checksums,
    pub budget: Option<u64>,
    /// Each ended season after the first that the budget has not deleted, with its scenario's size.
    scenario_sizes: Vec<(u64, u64)>,
    cutoff: Position,
    has_warned_of_deletion: bool,
    retained_snapshots: Vec<u64>,
    snapshot_interval: Option<Duration>,
    next_snapshot_time: Instant,
    /// After a failed write the files may lack rows, so no later snapshot may refer to them.
    failure: Option<Error>,
    _lock: File,
}

impl OutputWriter {
    /// Truncates the records to `state`, or changes nothing if one of them has been edited.
    pub(super) fn open(
        options: &OutputOptions,
        lock: File,
        manifest: &RunManifest,
        run: &Run,
        job_state: JobState,
    ) -> Result<OutputWriter> {
        let root = &options.directory;
        let season = job_state.seasons.current_season();
        let state = job_state.resume.unwrap_or_default();
        let mut checksums = Checksums::read(root);
        let mut warnings = Vec::new();
        let files = open_files(root, manifest, &state, &mut checksums, &mut warnings)?;

        let scenarios = ScenarioArchive { root: root.clone() };
        let mut scenario_sizes = Vec::new();
        if manifest.budget.is_some() {
            let seasons = scenarios.list_later_seasons().into_iter();
            let counted = seasons.filter(|earlier| (state.cutoff.0..season).contains(earlier));
            scenario_sizes.extend(counted.map(|earlier| (earlier, scenarios.get_file_size(earlier))));
        }
        let adaptive = Sampling::Adaptive { full_detail_bytes: options.full_detail_bytes };
        let sampling = manifest.every.map_or(adaptive, Sampling::Fixed);
        let mut writer = OutputWriter {
            scenarios,
            archive: manifest.archive_every.map(|interval| SnapshotArchive {
                directory: root.join(layout::ARCHIVE),
                interval,
                has_seasons: manifest.seasons.is_some(),
            }),
            warnings,
            recorder: Recorder::new(sampling, state.recorder, run.into(), season),
            start_bytes: job_state.start_bytes,
            files,
            checksums,
            budget: manifest.budget,
            scenario_sizes,
            cutoff: state.cutoff,
            has_warned_of_deletion: false,
            retained_snapshots: state.retained_snapshots,
            snapshot_interval: options.snapshot_interval,
            next_snapshot_time: Instant::now()
                + options.snapshot_interval.unwrap_or(DEFAULT_SNAPSHOT_INTERVAL),
            failure: None,
            _lock: lock,
        };
        writer.write_headers(run);
        writer.write_new_rows()?;
        if writer.retained_snapshots.is_empty() {
            writer.write_phylogeny(run)?;
            // A run from a snapshot would otherwise have to be replayed from tick 0.
            if run.tick() > 0 {
                writer.next_snapshot_time = Instant::now();
            }
        }
        Ok(writer)
    }

    pub fn path(&self) -> &Path {
        &self.scenarios.root
    }

    pub fn store_scenario(&self, season: u64, scenario: &Scenario) -> Result<()> {
        self.scenarios.write_scenario(season, scenario, self.budget.is_none())
    }

    /// Ends the season of `ended_run`, and begins that of `next_run`.
    pub fn change_season(&mut self, ended_run: &Run, end: &SeasonEnd, next_run: &Run) -> Result<()> {
        self.write_unless_failed(|writer| {
            writer.end_season(ended_run, end);
            writer.recorder.begin_season(next_run.into(), end.season + 1);
            writer.write_new_rows()?;
            writer.files.iter_mut().try_for_each(RecordFile::flush)
        })
    }

    /// For the season `distance` after the current one. All that are drawn at a run's start have 0 bytes.
    pub fn get_buffer_options(&mut self, distance: usize) -> BufferOptions {
        if self.start_bytes.len() <= distance {
            self.start_bytes.resize(distance + 1, 0);
        }
        BufferOptions { sampling: self.recorder.sampling, start_bytes: self.start_bytes[distance] }
    }

    /// Ends the season of `ended_run`, and continues with the next, which `buffer` has recorded so far. The
    /// files come out the same however far that is.
    pub fn change_to_buffered_season(
        &mut self,
        ended_run: &Run,
        end: &SeasonEnd,
        mut buffer: RecordBuffer,
    ) -> Result<()> {
        self.write_unless_failed(|writer| {
            writer.end_season(ended_run, end);
            writer.write_new_rows()?;
            let season_bytes = writer.recorder.state.estimated_bytes - writer.start_bytes[0];
            writer.start_bytes.push(writer.start_bytes[writer.start_bytes.len() - 1] + season_bytes);
            writer.start_bytes.remove(0);

            buffer.continue_from(&writer.recorder.state);
            writer.recorder = buffer.recorder;
            for (tick, tables) in buffer.chunks {
                writer.write_rows(tables)?;
                writer.enforce_budget(tick)?;
            }
            writer.write_new_rows()?;
            writer.files.iter_mut().try_for_each(RecordFile::flush)
        })
    }

    pub fn is_snapshot_due(&self) -> bool {
        Instant::now() >= self.next_snapshot_time
    }

    /// Writes a snapshot and brings `phylogeny.csv` up to date.
    pub fn checkpoint(&mut self, run: &Run, unsent: &[Batch], seasons: SeasonCounter) -> Result<()> {
        let start_time = Instant::now();
        self.write_snapshot(run, unsent, seasons)?;
        self.write_unless_failed(|writer| writer.write_phylogeny(run))?;
        let default_interval =
            DEFAULT_SNAPSHOT_INTERVAL.max(start_time.elapsed() * INTERVAL_PER_SNAPSHOT_DURATION);
        self.next_snapshot_time = Instant::now() + self.snapshot_interval.unwrap_or(default_interval);
        Ok(())
    }

    pub fn write_snapshot(&mut self, run: &Run, unsent: &[Batch], seasons: SeasonCounter) -> Result<()> {
        self.write_unless_failed(|writer| {
            let root = writer.path().to_owned();
            let existing = layout::list_snapshot_indices(&root);
            let index = existing.last().map_or(1, |last| last + 1);
            let retained = &mut writer.retained_snapshots;
            retained.push(index);
            retained.drain(..retained.len().saturating_sub(RETAINED_SNAPSHOT_COUNT));
            let mut state = ResumeState {
                offsets: Default::default(),
                recorder: writer.recorder.state.clone(),
                retained_snapshots: retained.clone(),
                cutoff: writer.cutoff,
            };
            for (offset, file) in state.offsets.iter_mut().zip(&mut writer.files) {
                *offset = file.sync()?;
            }
            let job_state =
                JobState { seasons, resume: Some(state), start_bytes: writer.start_bytes.clone() };
            let bytes = run.encode_snapshot(unsent, &job_state.encode());
            write_atomically(&layout::get_snapshot_path(&root, index), |out| out.write_all(&bytes))?;

            for index in existing {
                if !writer.retained_snapshots.contains(&index) {
                    let _ = fs::remove_file(layout::get_snapshot_path(&root, index));
                }
            }
            delete_archived_versions(&root);
            if writer.cutoff.0 > 2 {
                writer.scenarios.delete_seasons_before(writer.cutoff.0);
            }
            Ok(())
        })
    }

    /// Writes the last rows and the summary. They come after the last snapshot, so resuming drops them.
    pub fn finish(&mut self, run: &Run, end: &SeasonEnd, summary: &impl Serialize) -> Result<()> {
        self.write_unless_failed(|writer| {
            writer.recorder.end_run(run.into());
            writer.append_season_row(run, end);
            writer.write_new_rows()?;
            writer.write_phylogeny_with(&[])?;
            for file in &mut writer.files {
                writer.checksums.set_hashes(file.record.relative_path(), vec![file.sync()?.hash]);
            }
            let json = serde_json::to_string_pretty(summary).map_err(Error::system)? + "\n";
            writer.checksums.replace_file(SUMMARY, json.as_bytes(), &mut writer.warnings)
        })
    }

    fn write_unless_failed(&mut self, write: impl FnOnce(&mut OutputWriter) -> Result<()>) -> Result<()> {
        if self.failure.is_none() {
            self.failure = write(self).err();
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    fn get_file(&mut self, record: Record) -> &mut RecordFile {
        &mut self.files[record as usize]
    }

    fn write_headers(&mut self, run: &Run) {
        for file in self.files.iter_mut().filter(|file| file.byte_count() == 0) {
            let columns = match file.record {
                Record::Stats => &self.recorder.list_stats_columns(run.into())[..],
                Record::Abundance => list_columns::<AbundanceRow>(),
                Record::Events => list_columns::<EventRow>(),
                Record::Seasons => list_columns::<SeasonRow>(),
                Record::EndedEpisodes => list_columns::<PhylogenyRow>(),
                Record::Clades => list_columns::<CladeRow>(),
                Record::Resolution => list_columns::<ResolutionRow>(),
                Record::Tasks => list_columns::<TaskRow>(),
                Record::Regions => list_columns::<RegionRow>(),
                Record::Families => list_columns::<FamilyRow>(),
                Record::Persistence => list_columns::<PersistenceRow>(),
                Record::Genomes => list_columns::<GenomeRow>(),
            };
            file.append_rows(&[columns]);
        }
    }

    fn end_season(&mut self, run: &Run, end: &SeasonEnd) {
        self.recorder.end_season(run.into());
        self.append_season_row(run, end);
        if self.budget.is_some() && end.season > 1 {
            self.scenario_sizes.push((end.season, self.scenarios.get_file_size(end.season)));
        }
    }

    fn append_season_row(&mut self, run: &Run, end: &SeasonEnd) {
        self.get_file(Record::Seasons).append_rows(&[SeasonRow::from_season_end(end, run.scenario().seed)]);
    }

    fn write_new_rows(&mut self) -> Result<()> {
        let tables = std::mem::take(&mut self.recorder.tables);
        self.write_rows(tables)
    }

    fn write_rows(&mut self, tables: Tables) -> Result<()> {
        self.get_file(Record::Stats).append_rows(&tables.stats);
        self.get_file(Record::Abundance).append_rows(&tables.abundance);
        self.get_file(Record::Clades).append_rows(&tables.clades);
        self.get_file(Record::Events).append_rows(&tables.events);
        self.get_file(Record::EndedEpisodes).append_rows(&tables.phylogeny);
        self.get_file(Record::Resolution).append_rows(&tables.resolution);
        self.get_file(Record::Tasks).append_rows(&tables.tasks);
        self.get_file(Record::Regions).append_rows(&tables.regions);
        self.get_file(Record::Families).append_rows(&tables.families);
        self.get_file(Record::Persistence).append_rows(&tables.persistence);
        self.get_file(Record::Genomes).append_rows(&tables.genomes);
        let now = Instant::now();
        self.files.iter_mut().try_for_each(|file| file.flush_if_due(now))
    }

    fn write_phylogeny(&mut self, run: &Run) -> Result<()> {
        let living = self.recorder.build_living_rows(run.into());
        self.write_phylogeny_with(&living)
    }

    fn write_phylogeny_with(&mut self, living: &[PhylogenyRow]) -> Result<()> {
        let mut csv = self.get_file(Record::EndedEpisodes).read_contents()?;
        append_csv(&mut csv, living);
        let sorted = sort_phylogeny(&String::from_utf8_lossy(&csv));
        self.checksums.replace_file(PHYLOGENY, &sorted, &mut self.warnings)
    }

    fn enforce_budget(&mut self, tick: u64) -> Result<()> {
        let Some(budget) = self.budget else { return Ok(()) };
        let scenario_bytes = self.scenario_sizes.iter().map(|(_, bytes)| bytes).sum();
        if !budget::is_over_budget(&self.files, scenario_bytes, budget) {
            return Ok(());
        }
        let now = (self.recorder.state.season, tick);
        let cutoff = budget::find_cutoff(&mut self.files, &self.scenario_sizes, budget, now)?;
        if cutoff <= self.cutoff {
            return Ok(());
        }
        for file in &mut self.files {
            budget::delete_rows_before(file, cutoff)?;
        }
        self.cutoff = cutoff;
        self.scenario_sizes.retain(|&(season, _)| season >= cutoff.0);
        // The earlier snapshots need the old files, so the next one is due now and replaces them all.
        self.retained_snapshots.clear();
        self.next_snapshot_time = Instant::now();
        if !std::mem::replace(&mut self.has_warned_of_deletion, true) {
            self.warnings.push(format!(
                "to stay within --budget, the oldest records are being deleted: so far those before season {}, \
                 tick {}. The first row of resolution.csv says how far",
                cutoff.0,
                format_thousands(cutoff.1)
            ));
        }
        Ok(())
    }
}

impl RunSink for OutputWriter {
    fn next_sample_tick(&self) -> u64 {
        if self.failure.is_some() { u64::MAX } else { self.recorder.next_sample_tick() }
    }

    fn on_events(&mut self, run: RunView, events: &RunEvents) -> Result<()> {
        self.write_unless_failed(|writer| {
            writer.recorder.on_events(run, events)?;
            writer.write_new_rows()
        })
    }

    fn on_sample(&mut self, run: RunView) -> Result<()> {
        self.write_unless_failed(|writer| {
            writer.recorder.on_sample(run)?;
            writer.write_new_rows()?;
            writer.enforce_budget(run.tick())
        })
    }

    fn take_marks(&mut self) -> Option<Vec<u32>> {
        self.recorder.take_marks()
    }
}

/// Verifies every file before it changes any.
fn open_files(
    root: &Path,
    manifest: &RunManifest,
    state: &ResumeState,
    checksums: &mut Checksums,
    warnings: &mut Vec<String>,
) -> Result<Vec<RecordFile>> {
    checksums.verify_files()?;
    let mut verified = Vec::new();
    for (record, offset) in Record::ALL.into_iter().zip(state.offsets) {
        verified.push(VerifiedRecord::verify(root, record, offset)?);
        checksums.set_hashes(record.relative_path(), Vec::new());
    }
    if RunManifest::read(root)? != *manifest {
        manifest.write(root)?;
    }
    if root.join(layout::CHECKSUMS).exists() {
        checksums.save()?;
    }
    checksums.delete_file(SUMMARY, warnings)?;
    layout::delete_temporary_files(root);
    layout::create_directory(&root.join(layout::SNAPSHOTS))?;
    let files = verified.into_iter().map(|record| record.truncate(root)).collect::<Result<_>>()?;
    delete_archived_versions(root);
    Ok(files)
}

fn delete_archived_versions(root: &Path) {
    for path in layout::list_archived_versions(root) {
        let _ = fs::remove_file(path);
    }
}
