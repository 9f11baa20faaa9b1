//! What connects a run to this machine: its source, the genebank, its records and its output files.
//!
//! A [`job::Job`] does all that `refugium run` does. A [`recorded_run::RecordedRun`] keeps the same
//! records in memory.

pub mod bank;
mod data_directory;
mod file_names;
pub mod files;
pub mod job;
pub mod output_directory;
pub mod output_file;
mod overrides;
pub mod recorded_run;
pub mod records;
mod report_collector;
pub mod source;
pub mod species_index;
mod stored;
