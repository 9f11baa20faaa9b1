//! The lab without I/O: commands in, frames out.
//!
//! A host passes requests to [`session::Session::handle_request`], calls [`session::Session::poll`] with
//! its clock, and carries out the [`effect::Effect`]s. `refugium-lab` is the real host, and
//! [`memory_host::MemoryHost`] one for tests.

mod activity;
mod autosave;
mod clients;
pub mod effect;
pub mod memory_host;
mod overview;
mod playback;
pub mod protocol;
pub mod record;
mod season;
mod selection;
pub mod session;
mod settings;
mod take_along;
mod tracker;
pub mod world;
