//! Everything that a release stored must open whole and continue to that release's results.
//!
//! The fixtures in `0.1.0/` were written by that release, through `make_fixtures.py`. Never regenerate or edit
//! them: a failure here needs a migration.

mod genebank;
mod lab;
mod outputs;
mod report;
mod run_directories;
mod snapshots;
mod support;
mod sweeps;
