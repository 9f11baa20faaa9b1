//! Finding the files of an output directory.

use std::fs;
use std::path::{Path, PathBuf};

use refugium_scenario::{Error, Result};

pub(crate) use crate::file_names::{
    ARCHIVE, CHECKSUMS, FIRST_SCENARIO, LOCK, MANIFEST, PHYLOGENY, Record, SEASONS, SNAPSHOTS, SUMMARY,
};
use crate::output_file::parse_temporary_name;

pub(crate) fn get_snapshot_path(root: &Path, index: u64) -> PathBuf {
    root.join(SNAPSHOTS).join(format!("{index:06}.snapshot"))
}

/// Holds the scenario of a season that has been drawn ahead of its turn.
pub(crate) fn get_pending_scenario_path(root: &Path, season: u64) -> PathBuf {
    root.join(SNAPSHOTS).join(format!("{season:06}.toml"))
}

/// Lowest first.
pub(crate) fn list_snapshot_indices(root: &Path) -> Vec<u64> {
    list_numbered_files(&root.join(SNAPSHOTS), "snapshot")
}

pub(crate) fn list_archived_versions(root: &Path) -> Vec<PathBuf> {
    list_files(&root.join(SNAPSHOTS), |name| {
        let Some(Ok(version)) = name.rsplit('.').next().map(str::parse) else { return false };
        Record::ALL.iter().any(|record| record.get_archive_path(root, version).ends_with(name))
    })
}

/// Padded, so that names sort by season and tick.
pub(crate) fn format_archived_name(season: Option<u64>, tick: u64) -> String {
    match season {
        Some(season) => format!("{season:06}-{tick:012}.snapshot"),
        None => format!("{tick:012}.snapshot"),
    }
}

/// The season and the tick, if `name` is exactly that of an archived snapshot.
pub fn parse_archived_name(name: &str) -> Option<(Option<u64>, u64)> {
    let stem = name.strip_suffix(".snapshot")?;
    let (season, tick) = match stem.split_once('-') {
        Some((season, tick)) => (Some(season.parse().ok()?), tick.parse().ok()?),
        None => (None, stem.parse().ok()?),
    };
    (name == format_archived_name(season, tick)).then_some((season, tick))
}

/// Oldest first.
pub(crate) fn list_archived_snapshots(archive_directory: &Path) -> Vec<PathBuf> {
    let mut paths = list_files(archive_directory, |name| parse_archived_name(name).is_some());
    paths.sort_by_cached_key(|path| parse_archived_name(path.file_name()?.to_str()?));
    paths
}

/// The run's files that exist, but for the manifest and the lock. Snapshots come first, so that a
/// deletion in this order can be interrupted.
pub(crate) fn list_run_files(root: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        list_snapshot_indices(root).into_iter().map(|index| get_snapshot_path(root, index)).collect();
    paths.extend(list_archived_versions(root));
    paths.extend(list_archived_snapshots(&root.join(ARCHIVE)));
    paths.extend(Record::ALL.map(|record| root.join(record.relative_path())));
    paths.extend([PHYLOGENY, SUMMARY, CHECKSUMS].map(|name| root.join(name)));
    paths.extend(list_files(&root.join(SEASONS), is_scenario_name));
    paths.extend(list_files(&root.join(SNAPSHOTS), is_scenario_name));
    paths.push(root.join(FIRST_SCENARIO));
    paths.retain(|path| path.symlink_metadata().is_ok());
    paths
}

/// Deletes the temporary files that a killed process left.
pub(crate) fn delete_temporary_files(root: &Path) {
    let is_temporary = |name: &str| {
        let Some(target) = parse_temporary_name(name) else {
            // The prefix is release 0.1.0's.
            return name.starts_with(".partial-") || name.ends_with(".csv.next");
        };
        [MANIFEST, SUMMARY, PHYLOGENY, CHECKSUMS, FIRST_SCENARIO].contains(&target)
            || is_scenario_name(target)
            || target.ends_with(".csv.next")
            || parse_number(target, "snapshot").is_some()
            || parse_archived_name(target).is_some()
    };
    for directory in [root.into(), root.join(SNAPSHOTS), root.join(SEASONS), root.join(ARCHIVE)] {
        for path in list_files(&directory, is_temporary) {
            let _ = fs::remove_file(path);
        }
    }
}

pub(crate) fn create_directory(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(|cause| Error::io("create the directory", path, cause))
}

/// The numbers of the files with names such as `000002.extension`, lowest first.
pub(crate) fn list_numbered_files(directory: &Path, extension: &str) -> Vec<u64> {
    let mut numbers = Vec::new();
    for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
        numbers.extend(parse_number(&entry.file_name().to_string_lossy(), extension));
    }
    numbers.sort_unstable();
    numbers
}

pub(crate) fn parse_number(name: &str, extension: &str) -> Option<u64> {
    let number = name.split('.').next()?.parse().ok()?;
    (name == format!("{number:06}.{extension}")).then_some(number)
}

fn is_scenario_name(name: &str) -> bool {
    parse_number(name, "toml").is_some() || parse_number(name, "json.zst").is_some()
}

fn list_files(directory: &Path, predicate: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_name().to_str().is_some_and(&predicate))
        .map(|entry| entry.path())
        .collect()
}
