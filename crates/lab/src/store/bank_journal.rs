//! A genebank for a platform on which SQLite has no files. It is held in memory, and stored below `genebank/`.
//!
//! | File | Contents |
//! |---|---|
//! | `image-N` | The SQLite database, with every log file up to N |
//! | `log-N` | Later writes, as lines of JSON |
//!
//! Writes are idempotent, so each lab applies its own at once, and the others' when it next synchronises.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use refugium_genebank::sqlite::BankFile;
use refugium_genebank_model::entry::{Entry, EntryPage};
use refugium_genebank_model::error::Result as BankResult;
use refugium_genebank_model::label::Label;
use refugium_genebank_model::query::{Page, Query};
use refugium_genebank_model::report::{Batch, WriteStats};
use refugium_genebank_model::species::{Habitat, Leaderboard, Species};
use refugium_genebank_model::store::Store;
use refugium_genebank_model::wire::SetLabelRequest;
use refugium_genome::SpeciesId;
use refugium_scenario::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::platform::{Access, DirectoryEntry, Reporter, Storage, Transaction};

const DIRECTORY: &str = "genebank";
/// Beyond either limit an image replaces the log, which bounds the time to open the genebank.
const MAX_LOG_FILE_COUNT: usize = 300;
const MAX_LOG_BYTES: u64 = 2 << 20;
const MAX_PENDING_BYTES: usize = 64 << 20;

/// Clones share the database.
#[derive(Clone)]
pub struct JournaledBank {
    database: BankFile,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    /// The N of the last file that `database` includes.
    applied_index: u64,
    /// The lines that are applied and not yet stored, by their sequence number.
    pending_lines: BTreeMap<u64, Vec<u8>>,
    pending_bytes: usize,
    last_line_number: u64,
    last_error: Option<Error>,
    /// Why `database` refused valid reports, as when it is out of memory. The world must then stop.
    database_error: Option<Error>,
}

/// The stored format. It holds the request bodies of the HTTP API's `v1`, which are frozen.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum WriteV1 {
    Entries(Vec<Entry>),
    Reports(Vec<Batch>),
    Label(SetLabelRequest),
}

/// The files in [`DIRECTORY`].
#[derive(Default)]
struct Listing {
    /// 0 if there is no image.
    image_index: u64,
    /// Each log file's size, by its index.
    log_sizes: BTreeMap<u64, u64>,
}

impl JournaledBank {
    /// It is empty until [`JournaledBank::sync`]. Error messages call it `name`.
    pub fn new(name: &str) -> Result<JournaledBank> {
        Ok(JournaledBank { database: BankFile::open_in_memory(name)?, state: Arc::default() })
    }

    pub fn has_pending_writes(&self) -> bool {
        !self.lock_state().pending_lines.is_empty()
    }

    /// Applies what other labs have stored, and stores the pending writes. After a failure they stay pending.
    pub async fn sync(&self, storage: &impl Storage) -> Result<()> {
        let result = self.exchange_writes(storage).await;
        self.lock_state().last_error = result.clone().err();
        result
    }

    async fn exchange_writes(&self, storage: &impl Storage) -> Result<()> {
        let is_writing = self.has_pending_writes();
        let access = if is_writing { Access::Write { lock_path: "genebank/lock" } } else { Access::Read };
        let files = storage.begin_transaction(access).await?;
        let listing = Listing::from_entries(files.list_directory(DIRECTORY).await?);
        self.apply_stored_files(&files, &listing).await?;
        if !is_writing || !self.has_pending_writes() {
            return Ok(());
        }
        let (index, last_line_number) = self.write_pending_lines(&files, &listing)?;
        files.commit().await?;

        let mut state = self.lock_state();
        state.applied_index = state.applied_index.max(index);
        state.pending_lines.retain(|&number, _| number > last_line_number);
        state.pending_bytes = state.pending_lines.values().map(Vec::len).sum();
        Ok(())
    }

    async fn apply_stored_files(&self, files: &impl Transaction, listing: &Listing) -> Result<()> {
        let applied_index = self.lock_state().applied_index;
        if listing.get_last_index() <= applied_index {
            return Ok(());
        }
        let mut image = None;
        if listing.image_index > applied_index {
            image = Some(read_file(files, "image", listing.image_index).await?);
        }
        let mut logs = Vec::new();
        for (&index, _) in listing.log_sizes.range(applied_index.max(listing.image_index) + 1..) {
            logs.push(read_file(files, "log", index).await?);
        }
        // Nothing is awaited from here on, so no reader sees the database without the pending writes.
        let mut state = self.lock_state();
        if let Some(image) = image {
            self.database.load_image(&image)?;
        }
        let stored_lines = logs.iter().flat_map(|log| log.split_inclusive(|&byte| byte == b'\n'));
        // The pending writes will follow in the log, so their labels must win here too.
        for line in stored_lines.chain(state.pending_lines.values().map(Vec::as_slice)) {
            self.apply_write(&parse_line(line)?)?;
        }
        state.applied_index = listing.get_last_index();
        Ok(())
    }

    /// Returns the index of the new file, and the number of the last line in it.
    fn write_pending_lines(&self, files: &impl Transaction, listing: &Listing) -> Result<(u64, u64)> {
        let state = self.lock_state();
        let index = state.applied_index + 1;
        let log_bytes = listing.log_sizes.values().sum::<u64>() + state.pending_bytes as u64;
        if listing.log_sizes.len() < MAX_LOG_FILE_COUNT && log_bytes <= MAX_LOG_BYTES {
            let log: Vec<u8> = state.pending_lines.values().flatten().copied().collect();
            files.write_file(&get_path("log", index), &log)?;
        } else {
            files.write_file(&get_path("image", index), &self.database.serialize_image()?)?;
            files.remove_file(&get_path("image", listing.image_index))?;
            for &log_index in listing.log_sizes.keys() {
                files.remove_file(&get_path("log", log_index))?;
            }
        }
        Ok((index, state.last_line_number))
    }

    fn apply_write(&self, write: &WriteV1) -> BankResult<WriteStats> {
        match write {
            WriteV1::Entries(entries) => self.database.merge_entries(entries),
            WriteV1::Reports(batches) => self.database.submit_batches(batches),
            WriteV1::Label(SetLabelRequest { id, label }) => {
                self.database.set_label(*id, label).map(|()| WriteStats::default())
            }
        }
    }

    fn apply_and_queue(&self, write: WriteV1) -> BankResult<WriteStats> {
        let mut state = self.lock_state();
        let stats = self.apply_write(&write)?;
        let mut line = serde_json::to_vec(&write).expect("a write is plain data");
        line.push(b'\n');
        state.last_line_number += 1;
        state.pending_bytes += line.len();
        let number = state.last_line_number;
        state.pending_lines.insert(number, line);
        Ok(stats)
    }

    fn lock_state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Listing {
    fn from_entries(entries: Vec<DirectoryEntry>) -> Listing {
        let mut listing = Listing::default();
        for DirectoryEntry { name, byte_count, .. } in entries {
            match name.split_once('-').map(|(kind, index)| (kind, index.parse::<u64>())) {
                Some(("image", Ok(index))) => listing.image_index = listing.image_index.max(index),
                Some(("log", Ok(index))) => drop(listing.log_sizes.insert(index, byte_count)),
                _ => {}
            }
        }
        listing
    }

    fn get_last_index(&self) -> u64 {
        self.log_sizes.last_key_value().map_or(0, |(&index, _)| index).max(self.image_index)
    }
}

impl Store for JournaledBank {
    fn merge_entries(&self, entries: &[Entry]) -> BankResult<WriteStats> {
        self.apply_and_queue(WriteV1::Entries(entries.into()))
    }

    fn submit_batches(&self, batches: &[Batch]) -> BankResult<WriteStats> {
        self.apply_and_queue(WriteV1::Reports(batches.into()))
    }

    fn set_label(&self, id: SpeciesId, label: &Label) -> BankResult<()> {
        self.apply_and_queue(WriteV1::Label(SetLabelRequest { id, label: label.clone() })).map(drop)
    }

    fn list_least_extinct(&self, habitat: &str, seed: u64, count: usize) -> BankResult<Vec<Species>> {
        self.database.list_least_extinct(habitat, seed, count)
    }

    fn get_page(&self, query: &Query) -> BankResult<Page> {
        self.database.get_page(query)
    }

    fn find_species(&self, habitat: &str, name: &str) -> BankResult<Species> {
        self.database.find_species(habitat, name)
    }

    fn get_lineage(&self, habitat: &str, id: SpeciesId, limit: usize) -> BankResult<Vec<Species>> {
        self.database.get_lineage(habitat, id, limit)
    }

    fn list_habitats(&self) -> BankResult<Vec<Habitat>> {
        self.database.list_habitats()
    }

    fn get_leaderboard(&self, habitat: &str, limit: usize) -> BankResult<Leaderboard> {
        self.database.get_leaderboard(habitat, limit)
    }

    fn get_entries(&self, after: i64) -> BankResult<EntryPage> {
        self.database.get_entries(after)
    }
}

impl Reporter for JournaledBank {
    fn enqueue(&self, batch: Batch) {
        if let Err(error) = self.apply_and_queue(WriteV1::Reports(vec![batch]))
            && !error.is_bad_input()
        {
            self.lock_state().database_error = Some(error.into());
        }
    }

    fn list_unsent(&self) -> Vec<Batch> {
        let mut unsent = Vec::new();
        for line in self.lock_state().pending_lines.values() {
            if let Ok(WriteV1::Reports(batches)) = parse_line(line) {
                unsent.extend(batches);
            }
        }
        unsent
    }

    fn get_failure(&self) -> Option<Error> {
        let state = self.lock_state();
        let error = state.database_error.clone().or_else(|| state.last_error.clone())?;
        Some(Error { message: format!("the genebank is not being saved: {}", error.message), ..error })
    }

    fn is_full(&self) -> bool {
        let state = self.lock_state();
        state.pending_bytes >= MAX_PENDING_BYTES || state.database_error.is_some()
    }

    fn finish(&self) -> Result<()> {
        Ok(())
    }
}

async fn read_file(files: &impl Transaction, kind: &str, index: u64) -> Result<Vec<u8>> {
    let path = get_path(kind, index);
    files.read_file(&path).await?.ok_or_else(|| Error::system(format!("{path} is missing")))
}

fn parse_line(line: &[u8]) -> Result<WriteV1> {
    serde_json::from_slice(line).map_err(|cause| {
        Error::system(format!("its log is damaged, or from a newer Refugium: {cause}"))
            .help("reload the page")
    })
}

fn get_path(kind: &str, index: u64) -> String {
    format!("{DIRECTORY}/{kind}-{index}")
}

#[cfg(test)]
mod tests;
