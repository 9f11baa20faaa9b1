//! A genebank in one SQLite file, which several processes can share.

mod delta;
mod draw;
mod file;
mod leaderboard;
mod merge;
mod open;
mod query;
mod read;
mod remove;
mod sql;
mod tokens;

pub use file::BankFile;
pub use merge::Contributor;
pub use open::FORMAT;
pub use remove::{PruneStats, RevertStats};
pub use tokens::{Member, TokenRecord};
