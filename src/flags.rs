//! Flags that several commands share.

use clap::Args;
use refugium_runner::bank::LazyBank;
use refugium_scenario::{Error, Result};

#[derive(Args)]
pub struct BankFlag {
    /// The genebank: a path, a URL or `none` [default: $REFUGIUM_BANK, else the one you joined, else a file in your data folder]
    #[arg(long, value_name = "PATH|URL|none", global = true)]
    bank: Option<String>,
}

impl BankFlag {
    pub fn choice(&self) -> Result<LazyBank> {
        LazyBank::parse(self.bank.as_deref())
    }
}

#[derive(Args)]
pub struct ThreadsFlag {
    /// How many threads to use, which never changes the result [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl ThreadsFlag {
    pub fn apply(&self) -> Result<()> {
        let Some(threads) = self.threads else { return Ok(()) };
        rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global().map_err(Error::system)
    }
}
