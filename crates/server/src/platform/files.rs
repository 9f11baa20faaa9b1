//! A lab's files in the data directory.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use refugium_lab::platform::{Access, DirectoryEntry, Transaction};
use refugium_runner::output_file::write_atomically;
use refugium_scenario::{Error, Result};

/// Each write is durable when it returns.
pub struct FileTransaction {
    data_directory: PathBuf,
    /// Locked until it is dropped, where the file system has locks.
    _lock_file: Option<File>,
}

impl FileTransaction {
    pub fn begin(data_directory: &Path, access: Access) -> Result<FileTransaction> {
        let lock_file = match access {
            Access::Read => None,
            Access::Write { lock_path } => Some(lock_file(&data_directory.join(lock_path))?),
        };
        Ok(FileTransaction { data_directory: data_directory.into(), _lock_file: lock_file })
    }
}

impl Transaction for FileTransaction {
    async fn read_file(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let path = self.data_directory.join(path);
        ignore_not_found(fs::read(&path)).map_err(|cause| Error::io("read", &path, cause))
    }

    async fn list_directory(&self, path: &str) -> Result<Vec<DirectoryEntry>> {
        let path = self.data_directory.join(path);
        let to_error = |cause| Error::io("read", &path, cause);
        let mut entries = Vec::new();
        for entry in ignore_not_found(fs::read_dir(&path)).map_err(to_error)?.into_iter().flatten() {
            let entry = entry.map_err(to_error)?;
            // Another lab may have deleted it since.
            let Ok(metadata) = entry.metadata() else { continue };
            let modified =
                metadata.modified().ok().and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
            entries.push(DirectoryEntry {
                name: entry.file_name().to_string_lossy().into(),
                byte_count: metadata.len(),
                modified_at: modified.unwrap_or_default().as_secs_f64(),
            });
        }
        Ok(entries)
    }

    fn write_file(&self, path: &str, bytes: &[u8]) -> Result<()> {
        let path = self.data_directory.join(path);
        create_parent_directory(&path)?;
        write_atomically(&path, |out| out.write_all(bytes))
    }

    fn remove_file(&self, path: &str) -> Result<()> {
        let path = self.data_directory.join(path);
        ignore_not_found(fs::remove_file(&path)).map(drop).map_err(|cause| Error::io("delete", &path, cause))
    }

    fn remove_directory(&self, path: &str) -> Result<()> {
        let path = self.data_directory.join(path);
        ignore_not_found(fs::remove_dir_all(&path))
            .map(drop)
            .map_err(|cause| Error::io("delete", &path, cause))
    }

    async fn commit(self) -> Result<()> {
        Ok(())
    }
}

fn lock_file(path: &Path) -> Result<File> {
    let directory = create_parent_directory(path)?;
    let file = File::create(path).map_err(|cause| Error::io("write to", directory, cause))?;
    let _ = file.lock();
    Ok(file)
}

fn create_parent_directory(path: &Path) -> Result<&Path> {
    let directory = path.parent().expect("it is below the data directory");
    fs::create_dir_all(directory).map_err(|cause| Error::io("create", directory, cause))?;
    Ok(directory)
}

fn ignore_not_found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}
