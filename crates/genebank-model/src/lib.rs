//! The genebank's data model: species that outlive a run, their ancestry and their scores per habitat.
//!
//! This crate does no I/O, and treats habitats and run identities as opaque strings.
//! `refugium-genebank` implements [`store::Store`] for a SQLite file and for an HTTP client.

pub mod draw;
pub mod entry;
pub mod error;
pub mod label;
pub mod query;
pub mod read_api;
pub mod report;
pub mod species;
pub mod status;
pub mod store;
pub mod wire;
