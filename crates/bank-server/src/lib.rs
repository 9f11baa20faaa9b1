//! A genebank over HTTP. Anyone who can reach it may read; writing needs a token.
//!
//! This crate only carries requests: what a bank allows and stores is `refugium-genebank`'s business.

mod api;
mod error;
mod guard;
mod rate_limit;
mod read_routes;
mod server;
mod write_routes;

pub use axum::Router;
pub use server::{Server, Settings};
