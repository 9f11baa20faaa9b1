//! Tools for writing an animal and for understanding one that evolved.
//!
//! Each takes a [`subject::GenomeUnderTest`] and a [`habitat::Habitat`], runs the real engine in worlds of
//! its own, and returns plain data that is the same on every machine.

pub mod ancestry;
mod behavior;
pub mod check;
pub mod contest;
pub mod diagnostic;
mod edit;
pub mod explain;
pub mod fitness;
pub mod habitat;
pub mod interval;
pub mod invasion;
mod limits;
pub mod lint;
pub mod mutants;
pub mod sandbox;
pub mod sites;
mod step;
pub mod strain;
pub mod subject;
pub mod tasks;
pub mod tournament;
pub mod trace;
mod tracer;
