//! Storage for the genebank of `refugium-genebank-model`: a SQLite file, or a server over HTTP.
//!
//! [`Bank`] is a handle to either. Every write is idempotent, so it can be retried.

mod bank;
pub mod client;
pub mod export;
mod format_v1;
pub mod sqlite;
pub mod token;
pub mod writer;

pub use bank::Bank;
