//! Experiments: many runs, on this machine or on a cluster, that give the same two tables.
//!
//! An experiment file expands to a [`plan::Plan`], which needs no other file. A
//! [`directory::Sweep`] is a plan in its output directory. Each process appends its outcomes to its own
//! journal, and the tables are built from all journals in the plan's order, so they do not depend on which
//! process executed a run, or when.

pub mod artifact;
mod assignment;
mod checksums;
mod columns;
pub mod directory;
mod effects;
pub mod executor;
mod experiment;
mod format;
mod journal;
mod origin;
pub mod plan;
pub mod preparation;
mod range;
pub mod slurm;
mod start_snapshot;
mod sweep_run;
pub mod tables;
#[cfg(test)]
mod tests;
