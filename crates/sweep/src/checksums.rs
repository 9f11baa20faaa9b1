//! Tells the files that a sweep wrote from those that somebody has edited since.
//!
//! Before a file is replaced, an empty marker file is created whose name holds the new checksum. Markers are
//! never removed, so neither a crash nor a second writer can make an unedited file look edited.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use refugium_runner::output_file::write_atomically;
use refugium_scenario::{Error, Result};
use xxhash_rust::xxh3::Xxh3;

const MARKER_DIRECTORY: &str = "work/checksums";

/// Passes bytes on to `inner`, and hashes them.
pub(crate) struct HashingWriter<W> {
    inner: W,
    hasher: Xxh3,
}

impl<W> HashingWriter<W> {
    pub fn new(inner: W) -> Self {
        HashingWriter { inner, hasher: Xxh3::new() }
    }

    pub fn checksum(&self) -> u64 {
        self.hasher.digest()
    }
}

impl<W: Write> Write for HashingWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.inner.write(bytes)?;
        self.hasher.update(&bytes[..count]);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

/// `None` if there is no file at `path`.
pub(crate) fn compute_checksum(path: &Path) -> Result<Option<u64>> {
    if !path.exists() {
        return Ok(None);
    }
    let mut writer = HashingWriter::new(io::sink());
    let copied = File::open(path).and_then(|mut file| io::copy(&mut file, &mut writer));
    copied.map_err(|cause| Error::io("read", path, cause))?;
    Ok(Some(writer.checksum()))
}

/// Release 0.1.0 recorded none.
pub(crate) fn has_checksums(root: &Path) -> bool {
    root.join(MARKER_DIRECTORY).read_dir().is_ok_and(|mut entries| entries.next().is_some())
}

pub(crate) fn is_recorded(root: &Path, checksum: u64) -> bool {
    get_marker_path(root, checksum).exists()
}

pub(crate) fn record_checksum(root: &Path, checksum: u64) -> Result<()> {
    if is_recorded(root, checksum) {
        return Ok(());
    }
    let directory = root.join(MARKER_DIRECTORY);
    fs::create_dir_all(&directory).map_err(|cause| Error::io("write", &directory, cause))?;
    write_atomically(&get_marker_path(root, checksum), |_| Ok(()))
}

/// Replaces the file `name` under `root` atomically, and records its checksum.
pub(crate) fn write_recorded(
    root: &Path,
    name: &str,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    write_atomically(&root.join(name), |out| {
        let mut writer = HashingWriter::new(out);
        fill(&mut writer)?;
        record_checksum(root, writer.checksum()).map_err(io::Error::other)
    })
}

fn get_marker_path(root: &Path, checksum: u64) -> PathBuf {
    root.join(MARKER_DIRECTORY).join(format!("{checksum:016x}"))
}
