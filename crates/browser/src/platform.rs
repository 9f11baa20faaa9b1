//! A browser's clock, storage and genebank, for a lab.

use std::sync::Arc;
use std::time::Duration;

use refugium_genebank::Bank;
use refugium_lab::platform::{Access, Platform, Reporter, Storage};
use refugium_lab::store::bank_journal::JournaledBank;
use refugium_runner::bank::{BankLocation, LazyBank};
use refugium_scenario::{Error, Result};

use crate::imports::read_monotonic_millis;
use crate::storage::BrowserTransaction;

/// What pages and messages show in place of the genebank's path.
const BANK_NAME: &str = "this browser's genebank";

#[derive(Clone)]
pub struct BrowserPlatform {
    pub bank: JournaledBank,
}

impl BrowserPlatform {
    pub fn new() -> Result<BrowserPlatform> {
        Ok(BrowserPlatform { bank: JournaledBank::new(BANK_NAME)? })
    }

    pub fn to_lazy_bank(&self) -> LazyBank {
        LazyBank::from_open_bank(BankLocation::File(BANK_NAME.into()), Bank::new(self.bank.clone()))
    }
}

impl Storage for BrowserPlatform {
    type Transaction = BrowserTransaction;

    const MAX_CACHE_BYTES: u64 = 128 << 20;

    async fn begin_transaction(&self, access: Access<'_>) -> Result<BrowserTransaction> {
        BrowserTransaction::begin(access)
    }

    fn format_path(&self, path: &str) -> String {
        format!("{path} in this browser's storage")
    }

    fn read_unix_time(&self) -> Duration {
        Duration::from_millis(js_sys::Date::now() as u64)
    }
}

impl Platform for BrowserPlatform {
    /// The module can address 4 GB in all.
    const MAX_UNPACKED_BYTES: u64 = 512 << 20;

    fn read_clock() -> Duration {
        Duration::from_secs_f64(read_monotonic_millis() / 1000.0)
    }

    fn generate_entropy() -> Result<u64> {
        getrandom::u64().map_err(Error::system)
    }

    /// There is only one genebank.
    fn create_reporter(&self, _: Bank) -> Arc<dyn Reporter> {
        Arc::new(self.bank.clone())
    }

    fn retire_reporters(&self, _: Vec<Arc<dyn Reporter>>) {}

    async fn sync_bank(&self) -> Result<()> {
        self.bank.sync(self).await
    }

    async fn join_bank(&self, _url: &str, _token: &str) -> Result<LazyBank> {
        Err(Error::input("a lab that runs in the browser cannot join a shared genebank")
            .help("export its genebank, or use `refugium serve`"))
    }

    async fn leave_bank(&self) -> Result<()> {
        Ok(())
    }
}
