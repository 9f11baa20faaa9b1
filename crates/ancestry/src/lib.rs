//! What a run's records say about descent: its phylogeny, one species' line, and whether it still evolves.

pub mod lineage;
pub mod modes;
pub mod newick;
pub mod origins;
pub mod phylogeny;
