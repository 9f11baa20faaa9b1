//! The fixed names in an output directory.

use std::path::{Path, PathBuf};

/// The files to which rows are appended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Record {
    Stats,
    Abundance,
    Events,
    Seasons,
    /// The episodes that have ended, unsorted. `phylogeny.csv` is made from it.
    EndedEpisodes,
    Clades,
    Resolution,
    Tasks,
    Regions,
    Families,
    Persistence,
    Genomes,
}

/// Identifies the command that the directory belongs to.
pub(crate) const MANIFEST: &str = "run.json";
/// Exists only while the run is stopped.
pub(crate) const SUMMARY: &str = "summary.json";
pub(crate) const PHYLOGENY: &str = "phylogeny.csv";
pub(crate) const CHECKSUMS: &str = ".checksums";
pub(crate) const LOCK: &str = ".lock";
pub(crate) const FIRST_SCENARIO: &str = "scenario.toml";
pub(crate) const SEASONS: &str = "seasons";
pub(crate) const SNAPSHOTS: &str = "snapshots";
/// Holds the snapshots of `--archive-every`.
pub(crate) const ARCHIVE: &str = "archive";

impl Record {
    /// Snapshots store offsets in this order.
    pub const ALL: [Record; 12] = [
        Record::Stats,
        Record::Abundance,
        Record::Events,
        Record::Seasons,
        Record::EndedEpisodes,
        Record::Clades,
        Record::Resolution,
        Record::Tasks,
        Record::Regions,
        Record::Families,
        Record::Persistence,
        Record::Genomes,
    ];

    pub fn relative_path(self) -> &'static str {
        match self {
            Record::Stats => "stats.csv",
            Record::Abundance => "abundance.csv",
            Record::Events => "events.csv",
            Record::Seasons => "seasons.csv",
            Record::EndedEpisodes => "snapshots/ended.csv",
            Record::Clades => "clades.csv",
            Record::Resolution => "resolution.csv",
            Record::Tasks => "tasks.csv",
            Record::Regions => "regions.csv",
            Record::Families => "families.csv",
            Record::Persistence => "persistence.csv",
            Record::Genomes => "genomes.csv",
        }
    }

    /// Where a replaced `version` of the file stays while a snapshot refers to it.
    pub fn get_archive_path(self, root: &Path, version: u32) -> PathBuf {
        let name = self.relative_path().trim_start_matches("snapshots/");
        root.join(SNAPSHOTS).join(format!("{name}.{version}"))
    }
}

/// The files and subdirectories that belong to a run. The first identifies the directory.
pub(crate) fn list_reserved_names() -> Vec<&'static str> {
    let mut names = vec![MANIFEST, SUMMARY, PHYLOGENY, CHECKSUMS, LOCK, FIRST_SCENARIO, SEASONS, SNAPSHOTS];
    names.push(ARCHIVE);
    names.extend(Record::ALL.map(Record::relative_path));
    names
}
