//! All that `refugium run` does: one run or many seasons, with the genebank and the files.

mod bank_sink;
mod init;
mod look_ahead;
mod options;
mod reproduce;
mod runner;

pub use look_ahead::{LookAheadStatus, get_draw_lag};
pub use options::{Job, JobResult, Observer};
