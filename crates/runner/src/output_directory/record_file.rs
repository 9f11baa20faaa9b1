//! One append-only record, which can be truncated to the state that a snapshot saw.
//!
//! A budget replaces the file with a new version. The old version is archived until the next snapshot.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use refugium_scenario::{Error, Result};
use serde::Serialize;
use xxhash_rust::xxh3::Xxh3Default as Hasher;

use super::checksums::build_edit_error;
use super::layout::Record;
use crate::output_file::write_atomically;
use crate::records::rows::append_csv;
use crate::stored::format_v2::FileOffset;

pub(super) struct RecordFile {
    pub record: Record,
    root: PathBuf,
    file: File,
    version: u32,
    /// Whether a snapshot may refer to this version.
    is_referenced: bool,
    written_bytes: u64,
    /// Of the written bytes.
    hasher: Hasher,
    buffer: Vec<u8>,
    last_flush: Instant,
}

/// A record that starts with the bytes that `offset` describes. Nothing on disk has changed yet.
pub(super) struct VerifiedRecord {
    record: Record,
    source: PathBuf,
    offset: FileOffset,
    hasher: Hasher,
}

const MAX_BUFFER_BYTES: usize = 64 << 10;
/// How far the file may lag for someone who follows it.
const FLUSH_INTERVAL: Duration = Duration::from_millis(250);

impl VerifiedRecord {
    pub fn verify(root: &Path, record: Record, offset: FileOffset) -> Result<VerifiedRecord> {
        let mut source = record.get_archive_path(root, offset.version);
        if !source.exists() {
            source = root.join(record.relative_path());
        }
        let mut hasher = Hasher::new();
        if offset.length > 0 {
            File::open(&source)
                .and_then(|file| io::copy(&mut file.take(offset.length), &mut hasher))
                .map_err(|cause| Error::io("read", &source, cause))?;
            if hasher.digest() != offset.hash {
                return Err(build_edit_error(&source));
            }
        }
        Ok(VerifiedRecord { record, source, offset, hasher })
    }

    /// Drops whatever was written after the offset.
    pub fn truncate(self, root: &Path) -> Result<RecordFile> {
        let path = root.join(self.record.relative_path());
        let open = || {
            if self.source != path {
                fs::rename(&self.source, &path)?;
            }
            let file = File::options().create(true).truncate(false).write(true).open(&path)?;
            file.set_len(self.offset.length).map(|()| file)
        };
        Ok(RecordFile {
            record: self.record,
            root: root.into(),
            file: open().map_err(|cause| Error::io("write", &path, cause))?,
            version: self.offset.version,
            is_referenced: self.offset.length > 0,
            written_bytes: self.offset.length,
            hasher: self.hasher,
            buffer: Vec::new(),
            last_flush: Instant::now(),
        })
    }
}

impl RecordFile {
    pub fn get_path(&self) -> PathBuf {
        self.root.join(self.record.relative_path())
    }

    pub fn byte_count(&self) -> u64 {
        self.written_bytes + self.buffer.len() as u64
    }

    pub fn append_rows(&mut self, rows: &[impl Serialize]) {
        if !rows.is_empty() {
            append_csv(&mut self.buffer, rows);
        }
    }

    pub fn flush_if_due(&mut self, now: Instant) -> Result<()> {
        let is_stale = self.written_bytes == 0 || now - self.last_flush > FLUSH_INTERVAL;
        if is_stale || self.buffer.len() > MAX_BUFFER_BYTES { self.flush() } else { Ok(()) }
    }

    /// A failure leaves no partial row in the file.
    pub fn flush(&mut self) -> Result<()> {
        if self.buffer.is_empty() {
            return Ok(());
        }
        let position = SeekFrom::Start(self.written_bytes);
        if let Err(cause) = self.file.seek(position).and_then(|_| self.file.write_all(&self.buffer)) {
            let _ = self.file.set_len(self.written_bytes);
            return Err(Error::io("write", &self.get_path(), cause));
        }
        self.hasher.update(&self.buffer);
        self.written_bytes = self.byte_count();
        self.buffer.clear();
        self.last_flush = Instant::now();
        Ok(())
    }

    /// Makes every row so far durable.
    pub fn sync(&mut self) -> Result<FileOffset> {
        self.flush()?;
        self.file.sync_data().map_err(|cause| Error::io("write", &self.get_path(), cause))?;
        self.is_referenced = true;
        Ok(FileOffset { version: self.version, length: self.written_bytes, hash: self.hasher.digest() })
    }

    pub fn read_contents(&mut self) -> Result<Vec<u8>> {
        self.flush()?;
        fs::read(self.get_path()).map_err(|cause| Error::io("read", &self.get_path(), cause))
    }

    /// Starts a new version. The buffer must be empty, as it is after [`RecordFile::read_contents`].
    pub fn replace_contents(&mut self, contents: &[u8]) -> Result<()> {
        let path = self.get_path();
        let archive_path = self.record.get_archive_path(&self.root, self.version);
        let next_path = archive_path.with_extension("next");
        write_atomically(&next_path, |out| out.write_all(contents))?;
        let replace = || {
            fs::set_permissions(&next_path, path.metadata()?.permissions())?;
            if self.is_referenced {
                fs::rename(&path, &archive_path)?;
            }
            fs::rename(&next_path, &path)?;
            File::options().write(true).open(&path)
        };
        self.file = replace().map_err(|cause| Error::io("write", &path, cause))?;
        self.hasher.reset();
        self.hasher.update(contents);
        self.written_bytes = contents.len() as u64;
        self.version += 1;
        self.is_referenced = false;
        Ok(())
    }
}
