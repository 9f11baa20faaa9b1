//! `--archive-every`: a snapshot at each multiple of an interval, which only `--overwrite` deletes.

use std::path::{Path, PathBuf};

use refugium_scenario::format::format_thousands;
use refugium_scenario::limit::Limit;
use refugium_scenario::{Error, Result};
use refugium_simulation::run::Run;
use refugium_simulation::season::SeasonCounter;

pub use super::layout::parse_archived_name;
use super::layout::{create_directory, format_archived_name, list_archived_snapshots};
use crate::files::read_snapshot;
use crate::output_file::{OutputGuard, OutputKind, write_atomically};
use crate::stored::JobState;

/// The limit for a run or a season that has a last tick.
const MAX_SNAPSHOT_COUNT: u64 = 1_000_000;

#[derive(Clone, Debug)]
pub struct SnapshotArchive {
    pub directory: PathBuf,
    /// In ticks; at least 1.
    pub interval: u64,
    /// Whether each name starts with its season.
    pub has_seasons: bool,
}

impl SnapshotArchive {
    /// Refuses an `interval` that would archive nothing, or too much between `first_tick` and `last_tick`.
    pub fn check_interval(interval: u64, first_tick: u64, last_tick: Limit) -> Result<()> {
        if !(1..Limit::FOREVER.get()).contains(&interval) {
            return Err(Error::input("the archive's interval must be a finite number of ticks, from 1 up"));
        }
        let tick_count = last_tick.finite().map_or(0, |last_tick| last_tick.saturating_sub(first_tick));
        if tick_count / interval > MAX_SNAPSHOT_COUNT {
            let message =
                format!("a run archives at most {} snapshots", format_thousands(MAX_SNAPSHOT_COUNT));
            let min_interval = tick_count.div_ceil(MAX_SNAPSHOT_COUNT);
            return Err(Error::input(message).help(format!("raise the interval to {min_interval}")));
        }
        Ok(())
    }

    /// The first tick after `tick` at which a snapshot is due.
    pub fn find_next_tick(&self, tick: u64) -> u64 {
        (tick + 1).next_multiple_of(self.interval)
    }

    /// `None` if no snapshot is due at `tick`.
    fn get_due_path(&self, season: u64, tick: u64) -> Option<PathBuf> {
        let name = format_archived_name(self.has_seasons.then_some(season), tick);
        tick.is_multiple_of(self.interval).then(|| self.directory.join(name))
    }

    /// Call it before a run's checkpoint, so that resuming skips no tick. A resumed run writes the same
    /// worlds again. The snapshot holds no unsent reports, since those belong to the run that continues.
    pub(crate) fn write_if_due(&self, run: &Run, season: u64) -> Result<()> {
        let Some(path) = self.get_due_path(season, run.tick()) else { return Ok(()) };
        create_directory(&self.directory)?;
        let seasons = SeasonCounter { completed_count: season - 1, early_stall_count: 0 };
        let bytes = run.encode_snapshot(&[], &JobState::from_seasons(seasons).encode());
        write_atomically(&path, |out| out.write_all(&bytes))
    }

    /// For a directory that no run has locked: refuses to replace a snapshot of another world.
    pub fn add_if_due(&self, run: &Run) -> Result<()> {
        let Some(path) = self.get_due_path(1, run.tick()) else { return Ok(()) };
        if !path.exists() {
            create_directory(&self.directory)?;
            OutputGuard::default().check_output(&path, OutputKind::Snapshot)?;
            return self.write_if_due(run, 1);
        }
        // Edits at this very tick may have changed the world since it was archived.
        let archived = read_snapshot(&path)?.run;
        if archived.scenario().identity() != run.scenario().identity()
            || !run.past_events().starts_with(archived.past_events())
            || run.past_events()[archived.past_events().len()..].iter().any(|event| event.tick < run.tick())
        {
            return Err(Error::input(format!("{} is a snapshot of another run", path.display()))
                .help("choose another directory for the archive"));
        }
        Ok(())
    }

    /// The archived snapshots in `directory`, oldest first.
    pub fn list_paths(directory: &Path) -> Vec<PathBuf> {
        list_archived_snapshots(directory)
    }
}
