//! What a lab needs from the machine or the browser that it runs on.

use std::sync::Arc;
use std::time::Duration;

use refugium_genebank::Bank;
use refugium_genebank_model::report::Batch;
use refugium_runner::bank::LazyBank;
use refugium_scenario::{Error, Result};
use serde::Deserialize;

pub trait Platform: Storage + Send + 'static {
    /// The limit on the size of an uploaded snapshot, once it is decompressed.
    const MAX_UNPACKED_BYTES: u64;

    /// Monotonic, with one origin for all threads.
    fn read_clock() -> Duration;

    fn generate_entropy() -> Result<u64>;

    fn create_reporter(&self, bank: Bank) -> Arc<dyn Reporter>;

    /// Delivers the last reports of `reporters` and drops them, without blocking.
    fn retire_reporters(&self, reporters: Vec<Arc<dyn Reporter>>);

    /// Stores the writes to a genebank that is held in memory, and loads those of other labs.
    async fn sync_bank(&self) -> Result<()>;

    async fn join_bank(&self, url: &str, token: &str) -> Result<LazyBank>;

    async fn leave_bank(&self) -> Result<()>;
}

/// Files that several labs can share. A path is relative, and `/` separates its components.
pub trait Storage: Clone {
    type Transaction: Transaction;

    /// The total size of the worlds' caches, beyond which the oldest are deleted.
    const MAX_CACHE_BYTES: u64;

    async fn begin_transaction(&self, access: Access<'_>) -> Result<Self::Transaction>;

    /// `path` as an error message should show it.
    fn format_path(&self, path: &str) -> String;

    /// The time since 1970.
    fn read_unix_time(&self) -> Duration;
}

#[derive(Clone, Copy)]
pub enum Access<'a> {
    Read,
    /// Excludes at least the other transactions with this `lock_path`, in any lab.
    Write {
        lock_path: &'a str,
    },
}

/// After a crash, its writes are stored up to some point in their order. Nothing else may be awaited while it
/// is open, since a browser would end it.
pub trait Transaction {
    async fn read_file(&self, path: &str) -> Result<Option<Vec<u8>>>;

    /// Files and directories, in any order. A directory that does not exist is empty.
    async fn list_directory(&self, path: &str) -> Result<Vec<DirectoryEntry>>;

    /// Replaces the file atomically, and creates its directory.
    fn write_file(&self, path: &str, bytes: &[u8]) -> Result<()>;

    /// Succeeds if there is no such file.
    fn remove_file(&self, path: &str) -> Result<()>;

    /// With its contents. Succeeds if there is no such directory.
    fn remove_directory(&self, path: &str) -> Result<()>;

    /// Returns once the writes are durable.
    async fn commit(self) -> Result<()>;
}

#[derive(Deserialize)]
pub struct DirectoryEntry {
    pub name: String,
    pub byte_count: u64,
    /// In seconds since 1970.
    pub modified_at: f64,
}

/// Delivers reports to one genebank. Only `finish` may block.
pub trait Reporter: Send + Sync {
    /// Ignores an invalid batch, which can come only from an edited file of unsent reports.
    fn enqueue(&self, batch: Batch);

    /// The reports that may not be durable yet.
    fn list_unsent(&self) -> Vec<Batch>;

    /// Why reports are not arriving, with the remedy as its help.
    fn get_failure(&self) -> Option<Error>;

    /// Whether no more reports fit in memory.
    fn is_full(&self) -> bool;

    /// Waits until the genebank has the reports, or a timeout.
    fn finish(&self) -> Result<()>;
}
