//! The lab on any platform: the host of a session, its stores and its routes.
//!
//! It has no files, clock, network or threads of its own. `refugium-server` and `refugium-browser` each
//! implement [`platform::Platform`], [`host::HostHandle`] and [`job::JobRunner`], and pass a page's requests
//! to [`routes::handle_request`] and [`host::Host::handle_message`].
//!
//! The functions are `async` because a browser's storage is. A native implementation blocks its thread.

#![expect(async_fn_in_trait, reason = "a future stays on the thread that creates it")]

mod analysis;
mod draft;
pub mod host;
pub mod job;
pub mod message;
pub mod platform;
pub mod routes;
pub mod store;
pub mod wire;
