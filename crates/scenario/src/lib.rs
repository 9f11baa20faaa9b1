//! Scenarios: a [`config::ScenarioConfig`] is what a user wrote, and resolves to a [`resolved::Scenario`].
//!
//! This crate does no I/O. Files and genebank species come through a [`resources::ResourceLoader`].

pub mod animal_group;
mod capacity;
pub mod config;
pub mod continuation;
pub mod document;
pub mod error;
pub mod event;
pub mod food;
pub mod format;
pub mod kind;
pub mod limit;
pub mod normalize;
pub mod presets;
pub mod region;
pub mod repetition;
pub mod resolved;
pub mod resources;
pub mod rules;
pub mod start;
mod template;
pub mod terrain;

pub use error::{Error, Result};
