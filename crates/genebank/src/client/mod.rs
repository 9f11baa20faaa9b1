//! The client of a genebank that another machine serves.

mod address;
mod chunk;
mod credentials;
mod dead_letter;
mod files;
mod http;
mod proxy;
mod remote_bank;
mod remotes;
mod spool;
mod upload;
mod uploader;

pub use dead_letter::DeadLetter;
pub use remote_bank::RemoteBank;
pub use remotes::{Joined, Remotes};
