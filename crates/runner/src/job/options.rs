//! What a job is given, and what it gives back.

use std::path::PathBuf;

use refugium_genebank_model::report::WriteStats;
use refugium_scenario::Error;
use refugium_scenario::limit::Limit;
use refugium_scenario::resources::Draw;
use refugium_simulation::run::Run;
use refugium_simulation::season::SeasonEnd;
use refugium_simulation::summary::Summary;
use serde::Serialize;

use super::look_ahead::LookAheadStatus;
use crate::bank::LazyBank;
use crate::output_directory::snapshot_archive::SnapshotArchive;
use crate::output_directory::writer::OutputOptions;
use crate::output_file::OutputKind;
use crate::source::Overrides;
use crate::species_index::SpeciesIndex;

pub struct Job {
    /// See [`Source::open`](crate::source::Source::open). A run's output directory is resumed, unless
    /// `output` names another.
    pub source: String,
    pub overrides: Overrides,
    pub bank: LazyBank,
    pub draw: Option<Draw>,
    pub seasons: Option<Limit>,
    /// How many seasons run at a time.
    pub worlds: Option<u64>,
    pub output: Option<OutputOptions>,
    /// Where to write a snapshot when it stops.
    pub save: Option<PathBuf>,
    /// The files that the caller will write afterwards. They are checked before the first tick.
    pub other_outputs: Vec<(PathBuf, OutputKind)>,
    /// Whether the cells' ids will be shown.
    pub needs_cell_ids: bool,
    /// Where to store the species that the job names, so that later commands find them.
    pub species_index: Option<SpeciesIndex>,
}

impl Job {
    /// With no genebank and no outputs.
    pub fn new(source: &str) -> Job {
        Job {
            source: source.into(),
            overrides: Overrides::default(),
            bank: LazyBank::none(),
            draw: None,
            seasons: None,
            worlds: None,
            output: None,
            save: None,
            other_outputs: Vec::new(),
            needs_cell_ids: false,
            species_index: None,
        }
    }

    pub(super) fn tracks_cell_ids(&self) -> bool {
        self.needs_cell_ids || self.save.is_some()
    }
}

/// Nothing that an observer does changes a job's result.
pub trait Observer {
    /// A later tick at which [`Observer::on_progress`] must be called.
    fn next_progress_tick(&self) -> Option<u64> {
        None
    }

    /// Called as each season starts, and after each batch.
    fn on_progress(&mut self, _run: &Run, _season: u64) {}

    /// Called before each [`Observer::on_progress`] of a job with several worlds. A season of such a job may be
    /// at any tick when it is first shown.
    fn on_look_ahead(&mut self, _status: LookAheadStatus) {}

    /// The command is as [`JobResult::draw_from_command`].
    fn on_season_end(&mut self, _end: &SeasonEnd, _draw_from_command: Option<&str>) {}

    fn on_warning(&mut self, _message: &str) {}
}

/// Serialised, this is what `--json` prints.
#[derive(Serialize)]
pub struct JobResult {
    #[serde(skip)]
    pub run: Run,
    #[serde(flatten)]
    pub summary: Summary,
    /// Counted from 1.
    pub season: u64,
    /// The last season that was asked for, by this job or by the one that it resumed.
    #[serde(skip)]
    pub last_season: Option<Limit>,
    #[serde(rename = "worlds")]
    pub world_count: u64,
    /// For a stalled world: a command that starts one that keeps evolving from this habitat's species.
    pub draw_from_command: Option<String>,
    /// What this job changed in the genebank, over all its seasons. `None` also if writing to it failed.
    pub bank: Option<WriteStats>,
    /// A command that gives this world again, whatever becomes of the genebank and the source's files.
    pub reproduce: String,
    /// What to do when consecutive seasons have stalled early.
    pub advice: Option<String>,
    #[serde(skip)]
    pub output_directory: Option<PathBuf>,
    #[serde(skip)]
    pub archive: Option<SnapshotArchive>,
    /// Whether [`Job::save`] was written.
    #[serde(skip)]
    pub is_saved: bool,
    /// What failed once the run had started. Everything else has been written.
    #[serde(skip)]
    pub errors: Vec<Error>,
}
