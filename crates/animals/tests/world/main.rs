//! The animal world, through its public interface.

mod census;
mod copying_errors;
mod edits;
mod extremes;
mod golden;
mod instruction_table;
mod ledger;
mod marks;
mod schedulers;
mod settings;
mod state;
mod support;
mod tasks;
