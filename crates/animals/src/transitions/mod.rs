//! Memoized execution of threads. Nothing here knows the world.
//!
//! A [`Transition`] is what one thread does from a given state up to its next shared instruction. Animals of
//! one species pass through the same states, so each transition is recorded once, and a thread is only the id of
//! its current one. Sensed values and registers would make every state unique, and so are kept outside it.

mod cache;
mod compaction;
mod copy_loop;
mod cycle;
mod memories;
mod recorder;
mod recording;
mod replay;
mod state;
mod successors;
mod timeline;
mod transition;
mod values;

pub(crate) use cache::TransitionCache;
pub(crate) use compaction::Importer;
pub(crate) use state::MAX_SPEED;
pub(crate) use transition::{Cycle, Exit, Transition, TransitionId};
pub(crate) use values::ValueFile;
