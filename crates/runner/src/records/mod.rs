//! Turning a run's samples and events into typed rows. Nothing here does I/O.

pub(crate) mod buffer;
pub mod groups;
pub mod names;
pub mod persistence;
mod phylogeny;
pub(crate) mod recorder;
pub mod resolution;
pub mod rows;
pub(crate) mod space_separated_words;
pub mod stats;
