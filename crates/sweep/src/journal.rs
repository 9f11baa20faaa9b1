//! Outcomes on disk. A journal has one writer and is append-only, which is safe on a network file system.
//!
//! A reader stops at the first incomplete entry, so a crash loses only the runs that were not yet on disk.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use refugium_scenario::{Error, Result};

use crate::format::{self, ENTRY_HEADER_BYTES, Outcome, RunKey};

pub(crate) const JOURNAL_DIRECTORY: &str = "work/journals";
const MAX_OPEN_FILES: usize = 100;

pub(crate) enum RunStatus {
    Pending,
    Failed(String),
    Finished(Box<Outcome>),
}

pub(crate) struct JournalWriter {
    path: PathBuf,
    file: File,
    append_lock: Mutex<()>,
}

/// The location of the deciding entry for each run: its outcome, or else its last failure.
#[derive(Default)]
pub(crate) struct JournalIndex {
    paths: Vec<PathBuf>,
    entries: HashMap<RunKey, EntryLocation>,
}

pub(crate) struct JournalReader<'a> {
    index: &'a JournalIndex,
    open_files: HashMap<u32, File>,
}

#[derive(Clone, Copy)]
struct EntryLocation {
    journal_index: u32,
    is_finished: bool,
    body_offset: u64,
    body_length: u64,
}

impl JournalWriter {
    /// Creates a journal in the sweep directory `root`, whose name starts with `writer_name`.
    pub fn create(root: &Path, writer_name: &str) -> Result<JournalWriter> {
        let directory = root.join(JOURNAL_DIRECTORY);
        let path = directory.join(format!("{writer_name}-{:016x}", getrandom::u64().map_err(Error::system)?));
        let file = fs::create_dir_all(directory).and_then(|()| File::create_new(&path));
        let file = file.map_err(|cause| Error::io("write", &path, cause))?;
        Ok(JournalWriter { path, file, append_lock: Mutex::new(()) })
    }

    pub fn append_outcome(&self, key: RunKey, outcome: &Outcome) -> Result<()> {
        self.append_entry(&format::encode_entry(key, true, &outcome.encode()))
    }

    pub fn append_failure(&self, key: RunKey, message: &str) -> Result<()> {
        self.append_entry(&format::encode_entry(key, false, &format::encode_body(&message, &[])))
    }

    pub fn sync(&self) -> Result<()> {
        self.file.sync_data().map_err(|cause| Error::io("write", &self.path, cause))
    }

    fn append_entry(&self, entry: &[u8]) -> Result<()> {
        let _guard = self.append_lock.lock();
        (&self.file).write_all(entry).map_err(|cause| Error::io("write", &self.path, cause))
    }
}

impl JournalIndex {
    /// Reads the journals of the sweep directory `root` whose names start with `name_prefix`.
    pub fn scan(root: &Path, name_prefix: &str) -> Result<JournalIndex> {
        let directory = root.join(JOURNAL_DIRECTORY);
        let mut index = JournalIndex::default();
        if !directory.exists() {
            return Ok(index);
        }
        let to_error = |cause| Error::io("read", &directory, cause);
        for entry in fs::read_dir(&directory).map_err(to_error)? {
            let entry = entry.map_err(to_error)?;
            if entry.file_name().to_string_lossy().starts_with(name_prefix) {
                index.add_journal(entry.path()).map_err(|cause| Error::io("read", &entry.path(), cause))?;
            }
        }
        Ok(index)
    }

    pub fn has_finished(&self, key: RunKey) -> bool {
        self.entries.get(&key).is_some_and(|location| location.is_finished)
    }

    /// Counts the runs of every experiment that has used the directory.
    pub fn count_finished(&self) -> usize {
        self.entries.values().filter(|location| location.is_finished).count()
    }

    pub fn collect_setup_ids(&self) -> HashSet<u64> {
        self.entries.keys().map(|key| key.setup_id).collect()
    }

    pub fn open_reader(&self) -> JournalReader<'_> {
        JournalReader { index: self, open_files: HashMap::new() }
    }

    fn add_journal(&mut self, path: PathBuf) -> io::Result<()> {
        let mut file = BufReader::with_capacity(1 << 16, File::open(&path)?);
        let journal_index = self.paths.len() as u32;
        self.paths.push(path);
        let mut offset = 0;
        let mut body = Vec::new();
        while let Some((key, is_finished)) = format::read_entry(&mut file, &mut body)? {
            let body_offset = offset + ENTRY_HEADER_BYTES as u64;
            let body_length = body.len() as u64;
            if !self.has_finished(key) {
                self.entries
                    .insert(key, EntryLocation { journal_index, is_finished, body_offset, body_length });
            }
            offset = body_offset + body_length;
        }
        Ok(())
    }
}

impl JournalReader<'_> {
    pub fn read_status(&mut self, key: RunKey) -> Result<RunStatus> {
        let Some(&location) = self.index.entries.get(&key) else { return Ok(RunStatus::Pending) };
        let path = &self.index.paths[location.journal_index as usize];
        self.read_at(path, location).map_err(|cause| Error::io("read", path, cause))
    }

    fn read_at(&mut self, path: &Path, location: EntryLocation) -> io::Result<RunStatus> {
        if !self.open_files.contains_key(&location.journal_index) {
            if self.open_files.len() == MAX_OPEN_FILES {
                self.open_files.clear();
            }
            self.open_files.insert(location.journal_index, File::open(path)?);
        }
        let mut file = &self.open_files[&location.journal_index];
        let mut body = vec![0; location.body_length as usize];
        file.seek(SeekFrom::Start(location.body_offset))?;
        file.read_exact(&mut body)?;
        if location.is_finished {
            Ok(RunStatus::Finished(Box::new(Outcome::decode(&body)?)))
        } else {
            Ok(RunStatus::Failed(format::decode_body(&body)?.0))
        }
    }
}
