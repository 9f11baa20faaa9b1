//! The directory of `--out`: a run's scenarios, records and snapshots.

mod budget;
mod checksums;
pub(crate) mod layout;
pub(crate) mod lock;
pub(crate) mod manifest;
mod phylogeny_file;
pub mod reader;
mod record_file;
pub(crate) mod scenario_archive;
pub mod snapshot_archive;
pub mod species_search;
pub mod writer;
