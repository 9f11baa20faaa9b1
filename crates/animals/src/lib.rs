//! The animal world and the meadow, after Jonathan Ricketson's "Evolve the Future".
//!
//! This crate does no I/O and reads no clock. A [`World`] is a pure function of its [`Setup`] and of the
//! edits made to it; where a run is paused, and which scheduler runs it, change nothing.

// A new instruction must fail to compile wherever it needs a decision.
#![deny(clippy::wildcard_enum_match_arm)]

mod animal;
mod animal_data;
mod callbacks;
mod census;
mod death;
mod decoding;
mod edit;
mod episode;
mod error;
mod event_log;
pub mod founders;
mod geometry;
mod grid;
mod interactions;
mod machine;
mod marks;
mod meadow;
mod parked;
mod pending;
mod population;
mod random;
mod rewards;
mod rules;
mod scheduler;
mod state;
mod tasks;
mod terrain;
mod totals;
mod transitions;
mod turn;
mod world;

pub use animal::Animal;
pub use edit::{Area, Placement, Site, check_instruction_set};
pub use episode::{Episode, Event, EventKind};
pub use error::Error;
pub use event_log::{AnimalEvent, AnimalEventKind, TrackedDeath};
pub use geometry::{Facing, MAX_SIDE, MAX_SQUARES, Square};
pub use grid::check_size;
pub use machine::{MutationSampler, Thread};
pub use rewards::TaskFirst;
pub use rules::{MAX_CPUTIME, MeadowRules, Rules};
pub use scheduler::event_driven::TickBatch;
pub use scheduler::reference::Executing;
pub use state::{AnimalState, EpisodeState, State, StateExtensions, ThreadState};
pub use tasks::{LOGIC_INPUTS, Task, TaskSet};
pub use terrain::Terrain;
pub use totals::{Accounts, Cause, Deaths, Errors, SchedulerStats, Totals};
pub use world::{MeadowSetup, Setup, World};

/// Changes whenever the same setup would give another world, random streams included.
pub const RULES_VERSION: u32 = 1;
