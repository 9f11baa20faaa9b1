//! The queue of reports on disk: one spool directory per process, one file per request.
//!
//! A lock file beside each directory stops other processes from uploading it. The lock is only an
//! optimization, because a cluster's locks may be node-local: uploads are idempotent, a file is removed
//! only after its upload, and a writer recreates a directory that was removed.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use refugium_genebank_model::error::Result;
use refugium_genebank_model::report::Batch;

use super::files::{convert_io_error, list_directory, write_json_atomically};
use crate::format_v1;

/// A temporary file that is older than this was left by a killed process.
const MAX_WRITE_DURATION: Duration = Duration::from_secs(3600);

/// Dropping it releases the lock, and removes the directory if it has no reports.
pub(super) struct SpoolDirectory {
    pub path: PathBuf,
    _lock: File,
}

pub(super) struct SpoolFile {
    pub path: PathBuf,
    pub report_count: u64,
}

impl SpoolDirectory {
    /// Directories are uploaded in order of `start_time`.
    pub fn create(queue_directory: &Path, start_time: SystemTime) -> Result<SpoolDirectory> {
        let create = || {
            fs::create_dir_all(queue_directory)?;
            let prefix =
                format!("{:015}-", start_time.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis());
            let (lock, lock_path) = tempfile::Builder::new()
                .prefix(&prefix)
                .suffix(".lock")
                .tempfile_in(queue_directory)?
                .keep()?;
            let _ = lock.try_lock();
            Ok(SpoolDirectory { path: lock_path.with_extension(""), _lock: lock })
        };
        // The directory is created last, so that it is locked before another process can adopt it.
        let spool = create().and_then(|spool| fs::create_dir(&spool.path).map(|()| spool));
        spool.map_err(|error| convert_io_error(error, queue_directory))
    }

    /// Returns `None` if another process holds the lock. A missing lock file is created.
    pub fn try_adopt(path: PathBuf) -> Option<SpoolDirectory> {
        let lock_path = path.with_extension("lock");
        let lock = File::options().write(true).create(true).truncate(false).open(lock_path).ok()?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => None,
            Ok(()) | Err(TryLockError::Error(_)) => Some(SpoolDirectory { path, _lock: lock }),
        }
    }

    pub fn write_file(&self, sequence_number: u64, batches: &[Batch]) -> Result<()> {
        let path = self.path.join(format!("{sequence_number:012}-{}.json", Batch::count_reports(batches)));
        write_json_atomically(&path, &format_v1::encode_batches(batches))
    }
}

impl Drop for SpoolDirectory {
    fn drop(&mut self) {
        for path in list_directory(&self.path).unwrap_or_default() {
            let is_temporary = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            let age = path.metadata().and_then(|metadata| metadata.modified()).map(|time| time.elapsed());
            if is_temporary && matches!(age, Ok(Ok(age)) if age > MAX_WRITE_DURATION) {
                let _ = fs::remove_file(path);
            }
        }
        // Not recursive: a process on another node may have just added a file.
        if fs::remove_dir(&self.path).is_ok() || !self.path.exists() {
            let _ = fs::remove_file(self.path.with_extension("lock"));
        }
    }
}

/// Oldest first.
pub(super) fn list_spool_directories(queue_directory: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = list_directory(queue_directory)?;
    paths.retain(|path| path.is_dir());
    Ok(paths)
}

/// Oldest first. A file's name ends in its report count, unless it is still being written.
pub(super) fn list_spool_files(directory: &Path) -> Result<Vec<SpoolFile>> {
    let parse_name = |path: PathBuf| {
        let stem = path.file_name()?.to_str()?.strip_suffix(".json")?;
        let report_count = stem.rsplit_once('-')?.1.parse().ok()?;
        Some(SpoolFile { path, report_count })
    };
    Ok(list_directory(directory)?.into_iter().filter_map(parse_name).collect())
}

pub(super) fn count_spooled_reports(directory: &Path) -> Result<u64> {
    Ok(list_spool_files(directory)?.iter().map(|file| file.report_count).sum())
}
