//! A scenario in progress: a [`run::Run`], and the [`driver::Driver`] that advances it into sinks.
//!
//! This crate does no I/O and reads no clock of its own.
//!
//! ```
//! use refugium_scenario::presets::Preset;
//! use refugium_scenario::resources::{BuiltInResources, Draw};
//! use refugium_simulation::run::Run;
//!
//! let config = Preset::find("cells")?.to_config();
//! let mut run = Run::from_config(&config, &BuiltInResources, Draw::Founders, 1)?;
//! run.advance_to(400);
//! let mut copy = Run::restore(&run.snapshot())?;
//! copy.advance_to(1000);
//! assert_eq!(copy.sample().population, 1298);
//! # Ok::<(), refugium_scenario::Error>(())
//! ```

pub mod ancestry;
mod batch_sizer;
mod collapse;
pub mod diagnosis;
pub mod driver;
pub mod events;
pub mod leader;
pub mod rank;
pub mod regions;
pub mod run;
pub mod sample;
pub mod scoring;
pub mod season;
pub mod sink;
pub mod snapshot;
mod stall;
pub mod summary;
pub mod tasks;
pub mod world;
