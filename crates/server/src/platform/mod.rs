//! This machine's clock, data directory and genebanks, for a lab.

#[cfg(test)]
mod draft_tests;
mod files;
#[cfg(test)]
mod world_tests;

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant, SystemTime};

use files::FileTransaction;
use refugium_genebank::Bank;
use refugium_genebank::client::Remotes;
use refugium_genebank::token::Token;
use refugium_genebank::writer::Writer;
use refugium_genebank_model::error::ErrorKind;
use refugium_genebank_model::report::Batch;
use refugium_lab::platform::{Access, Platform, Reporter, Storage};
use refugium_runner::bank::{BankLocation, LazyBank};
use refugium_scenario::resources::ResourceLoader;
use refugium_scenario::{Error, Result};
use refugium_simulation::run::Run;

#[derive(Clone)]
pub struct NativePlatform {
    data_directory: PathBuf,
    /// They deliver the last reports to genebanks that are no longer used.
    closing_threads: Arc<Mutex<Vec<JoinHandle<()>>>>,
}

struct ThreadReporter(Writer);

/// As [`refugium_lab::host::banks::start_with_fallback`], but `start` also gets random entropy.
pub fn start_with_fallback(
    resources: &dyn ResourceLoader,
    bank: &LazyBank,
    start: impl FnOnce(&dyn ResourceLoader, u64) -> Result<Run>,
) -> Result<(Run, Option<Error>)> {
    let entropy = NativePlatform::generate_entropy()?;
    refugium_lab::host::banks::start_with_fallback(resources, bank, |resources| start(resources, entropy))
}

impl NativePlatform {
    pub fn new(data_directory: &Path) -> NativePlatform {
        NativePlatform { data_directory: data_directory.into(), closing_threads: Arc::default() }
    }

    pub fn wait_for_retired_reporters(&self) {
        for thread in self.lock_closing_threads().drain(..) {
            let _ = thread.join();
        }
    }

    fn lock_closing_threads(&self) -> MutexGuard<'_, Vec<JoinHandle<()>>> {
        self.closing_threads.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Storage for NativePlatform {
    type Transaction = FileTransaction;

    const MAX_CACHE_BYTES: u64 = 1 << 30;

    async fn begin_transaction(&self, access: Access<'_>) -> Result<FileTransaction> {
        FileTransaction::begin(&self.data_directory, access)
    }

    fn format_path(&self, path: &str) -> String {
        self.data_directory.join(path).display().to_string()
    }

    fn read_unix_time(&self) -> Duration {
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
    }
}

impl Platform for NativePlatform {
    const MAX_UNPACKED_BYTES: u64 = 4 << 30;

    fn read_clock() -> Duration {
        static START_TIME: LazyLock<Instant> = LazyLock::new(Instant::now);
        START_TIME.elapsed()
    }

    fn generate_entropy() -> Result<u64> {
        getrandom::u64().map_err(Error::system)
    }

    fn create_reporter(&self, bank: Bank) -> Arc<dyn Reporter> {
        Arc::new(ThreadReporter(Writer::new(bank)))
    }

    fn retire_reporters(&self, reporters: Vec<Arc<dyn Reporter>>) {
        let mut threads = self.lock_closing_threads();
        threads.retain(|thread| !thread.is_finished());
        threads.push(std::thread::spawn(move || {
            for reporter in reporters {
                let _ = reporter.finish();
            }
        }));
    }

    /// No genebank is held in memory here.
    async fn sync_bank(&self) -> Result<()> {
        Ok(())
    }

    async fn join_bank(&self, url: &str, token: &str) -> Result<LazyBank> {
        Token::parse(token).map_err(|error| Error::from(error).key("token"))?;
        match Remotes::new(&self.data_directory).join(url, token, false) {
            Ok(joined) => Ok(LazyBank::new(BankLocation::Url(joined.url))),
            Err(error) if error.kind == ErrorKind::Unauthorized => Err(Error::from(error).key("token")),
            Err(error) => Err(error.into()),
        }
    }

    async fn leave_bank(&self) -> Result<()> {
        Remotes::new(&self.data_directory).leave(None)?;
        Ok(())
    }
}

impl Reporter for ThreadReporter {
    fn enqueue(&self, batch: Batch) {
        let _ = self.0.enqueue(batch);
    }

    fn list_unsent(&self) -> Vec<Batch> {
        self.0.unsent()
    }

    fn get_failure(&self) -> Option<Error> {
        self.0.get_status().describe_failure().map(Error::from)
    }

    fn is_full(&self) -> bool {
        self.0.is_full()
    }

    fn finish(&self) -> Result<()> {
        self.0.finish()?;
        Ok(())
    }
}
