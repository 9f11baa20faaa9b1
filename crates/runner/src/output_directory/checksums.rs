//! The hashes of what a run last wrote, so that a user's edit is never silently replaced.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use refugium_scenario::{Error, Result};
use xxhash_rust::xxh3::{Xxh3Default as Hasher, xxh3_64};

use super::layout::{CHECKSUMS, create_directory};
use crate::output_file::write_atomically;

/// Holds files that had to make way, and that this program cannot show to be its own.
const PREVIOUS_DIRECTORY: &str = "previous";

pub(super) struct Checksums {
    root: PathBuf,
    /// By relative path. A file that is being replaced may have its old or its new hash.
    hashes: BTreeMap<String, Vec<u64>>,
}

pub(super) fn build_edit_error(path: &Path) -> Error {
    Error::input(format!("{} has been changed since the run wrote it", path.display()))
        .help("restore the file; or branch off, with this directory as the source and another for --out")
}

impl Checksums {
    pub fn read(root: &Path) -> Checksums {
        let json = fs::read(root.join(CHECKSUMS)).unwrap_or_default();
        Checksums { root: root.into(), hashes: serde_json::from_slice(&json).unwrap_or_default() }
    }

    /// Fails if a file that has a hash differs from it. A missing file passes.
    pub fn verify_files(&self) -> Result<()> {
        for (name, expected) in &self.hashes {
            let path = self.root.join(name);
            if hash_file(&path)?.is_some_and(|hash| !expected.contains(&hash)) {
                return Err(build_edit_error(&path));
            }
        }
        Ok(())
    }

    /// An empty `hashes` stops the file from being verified. This takes effect at the next save.
    pub fn set_hashes(&mut self, name: &str, hashes: Vec<u64>) {
        if hashes.is_empty() {
            self.hashes.remove(name);
        } else {
            self.hashes.insert(name.into(), hashes);
        }
    }

    pub fn save(&self) -> Result<()> {
        write_atomically(&self.root.join(CHECKSUMS), |out| Ok(serde_json::to_writer(out, &self.hashes)?))
    }

    pub fn replace_file(&mut self, name: &str, contents: &[u8], warnings: &mut Vec<String>) -> Result<()> {
        let (old_hash, new_hash) = (self.preserve_if_unverified(name, warnings)?, xxh3_64(contents));
        if old_hash == Some(new_hash) {
            return Ok(());
        }
        self.set_hashes(name, old_hash.into_iter().chain([new_hash]).collect());
        self.save()?;
        write_atomically(&self.root.join(name), |out| out.write_all(contents))
    }

    pub fn delete_file(&self, name: &str, warnings: &mut Vec<String>) -> Result<()> {
        let path = self.root.join(name);
        if self.preserve_if_unverified(name, warnings)?.is_some() {
            fs::remove_file(&path).map_err(|cause| Error::io("delete", &path, cause))?;
        }
        Ok(())
    }

    /// Moves the file away unless it has a known hash. Returns the hash of a file that stays.
    fn preserve_if_unverified(&self, name: &str, warnings: &mut Vec<String>) -> Result<Option<u64>> {
        let path = self.root.join(name);
        let Some(hash) = hash_file(&path)? else { return Ok(None) };
        if self.hashes.get(name).is_some_and(|expected| expected.contains(&hash)) {
            return Ok(Some(hash));
        }
        let directory = self.root.join(PREVIOUS_DIRECTORY);
        create_directory(&directory)?;
        let mut candidates = (1..).map(|index| directory.join(format!("{index}-{name}")));
        let target = candidates.find(|candidate| !candidate.exists()).expect("the range has no end");
        fs::rename(&path, &target).map_err(|cause| Error::io("move", &path, cause))?;
        warnings.push(format!(
            "{} may have been edited, so it is kept as {}",
            path.display(),
            target.display()
        ));
        Ok(None)
    }
}

fn hash_file(path: &Path) -> Result<Option<u64>> {
    let mut hasher = Hasher::new();
    match File::open(path).and_then(|mut file| io::copy(&mut file, &mut hasher)) {
        Ok(_) => Ok(Some(hasher.digest())),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Error::io("read", path, cause)),
    }
}
