//! File operations that tolerate other processes working in the same directory.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use atomic_write_file::AtomicWriteFile;
use backon::{BlockingRetryable, ConstantBuilder};
use refugium_genebank_model::error::{BankError, Result};
use serde::Serialize;

/// Creates the parent directory if necessary. Only the user can read the file.
pub(super) fn write_json_atomically(path: &Path, value: &impl Serialize) -> Result<()> {
    let json = serde_json::to_vec(value).expect("plain data");
    let write = || {
        fs::create_dir_all(path.parent().expect("`path` names a file"))?;
        #[cfg_attr(not(unix), expect(unused_mut))]
        let mut options = AtomicWriteFile::options();
        #[cfg(unix)]
        {
            use std::os::unix::fs::OpenOptionsExt as _;

            use atomic_write_file::unix::OpenOptionsExt as _;
            options.mode(0o600).preserve_mode(false);
        }
        let mut file = options.open(path)?;
        file.write_all(&json)?;
        file.commit()
    };
    // Where locks are node-local, another node can remove an empty spool directory during the write.
    write
        .retry(ConstantBuilder::new().with_delay(Duration::from_millis(5)).with_max_times(20))
        .when(is_missing)
        .call()
        .map_err(|error| convert_io_error(error, path))
}

pub(super) fn read_if_exists(path: &Path) -> Result<Option<Vec<u8>>> {
    ignore_missing(fs::read(path), path)
}

/// Returns whether the file existed.
pub(super) fn remove_if_exists(path: &Path) -> Result<bool> {
    Ok(ignore_missing(fs::remove_file(path), path)?.is_some())
}

/// Sorted by name. A missing directory is empty.
pub(super) fn list_directory(directory: &Path) -> Result<Vec<PathBuf>> {
    let listing =
        fs::read_dir(directory).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = ignore_missing(listing, directory)?.unwrap_or_default();
    paths.sort();
    Ok(paths)
}

pub(super) fn convert_io_error(error: io::Error, path: &Path) -> BankError {
    BankError::from(error).with_context(path.display())
}

fn ignore_missing<T>(result: io::Result<T>, path: &Path) -> Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error) if is_missing(&error) => Ok(None),
        Err(error) => Err(convert_io_error(error, path)),
    }
}

/// NFS reports a file that another node has removed as a stale handle.
fn is_missing(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::StaleNetworkFileHandle)
}
