//! `refugium-lab` as a WebAssembly module. `web/src/worker` runs one instance for the lab, and others for jobs.
//!
//! `crates/browser/build.sh` builds it. For any other target this crate is empty.

#![cfg(target_family = "wasm")]

mod exports;
mod host;
mod imports;
mod jobs;
mod platform;
mod storage;

// Only its features are used.
use rusqlite as _;
