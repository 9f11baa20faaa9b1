//! A shared handle to any [`Store`].

use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use refugium_genebank_model::error::Result;
use refugium_genebank_model::store::Store;

use crate::sqlite::BankFile;

/// Dereferences to its [`Store`]. Clones share the connections.
#[derive(Clone)]
pub struct Bank(Arc<dyn Store>);

impl Bank {
    /// Creates the file, and its directory, if necessary.
    pub fn open(path: &Path) -> Result<Bank> {
        Ok(Bank::new(BankFile::open(path)?))
    }

    pub fn new(store: impl Store + 'static) -> Bank {
        Bank(Arc::new(store))
    }
}

impl Deref for Bank {
    type Target = dyn Store;

    fn deref(&self) -> &(dyn Store + 'static) {
        &*self.0
    }
}
