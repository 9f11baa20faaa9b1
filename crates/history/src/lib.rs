//! A run with its past: rewinding by keyframes and replay, branches, and what a timeline shows.
//!
//! Start at [`history::History`]. Memory is bounded: a longer run stores its keyframes, samples and
//! species more sparsely. This crate does no I/O and reads no clock of its own.

pub mod branch;
mod cache;
pub mod family;
pub mod history;
mod keyframes;
pub mod lineage;
pub mod listing;
pub mod markers;
pub mod names;
mod recorder;
#[cfg(test)]
mod tests;
pub mod throttle;
pub mod timeline;
