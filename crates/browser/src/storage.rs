//! A lab's files in IndexedDB, which a page has even without HTTPS.

use js_sys::Uint8Array;
use refugium_lab::platform::{Access, DirectoryEntry, Transaction};
use refugium_scenario::{Error, Result};
use wasm_bindgen::JsValue;

use crate::imports::{self, JsTransaction, describe_exception, resolve_promise};

/// Dropping it without a commit discards its writes.
pub struct BrowserTransaction(JsTransaction);

impl BrowserTransaction {
    /// One that writes excludes every other, in all tabs.
    pub fn begin(access: Access) -> Result<BrowserTransaction> {
        let is_write = matches!(access, Access::Write { .. });
        imports::begin_transaction(is_write).map(BrowserTransaction).map_err(convert_error)
    }
}

impl Transaction for BrowserTransaction {
    async fn read_file(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let bytes = resolve_promise(self.0.read_file(path), convert_error).await?;
        Ok((!bytes.is_undefined()).then(|| Uint8Array::from(bytes).to_vec()))
    }

    async fn list_directory(&self, path: &str) -> Result<Vec<DirectoryEntry>> {
        let json = resolve_promise(self.0.list_directory(path), convert_error).await?;
        serde_json::from_str(&json.as_string().unwrap_or_default()).map_err(Error::system)
    }

    fn write_file(&self, path: &str, bytes: &[u8]) -> Result<()> {
        self.0.write_file(path, bytes.into()).map_err(convert_error)
    }

    fn remove_file(&self, path: &str) -> Result<()> {
        self.0.remove_file(path).map_err(convert_error)
    }

    fn remove_directory(&self, path: &str) -> Result<()> {
        self.0.remove_directory(path).map_err(convert_error)
    }

    async fn commit(self) -> Result<()> {
        resolve_promise(self.0.commit(), convert_error).await.map(drop)
    }
}

impl Drop for BrowserTransaction {
    fn drop(&mut self) {
        self.0.abort();
    }
}

fn convert_error(exception: JsValue) -> Error {
    let (name, message) = describe_exception(exception);
    if name == "QuotaExceededError" {
        return Error::system("this browser's storage is full")
            .help("delete saved worlds under Save and open, or free disk space; saving resumes by itself");
    }
    Error::system(format!("this browser refuses to store the lab's data ({})", message.trim_end_matches('.')))
        .help("download what you want to keep, then allow this site to store data and reload")
}
