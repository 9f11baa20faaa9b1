//! A0's Game of Life: cells walk towards food that regrows, breed when they touch, eat a mate that
//! stays in their way, and starve on bare ground.
//!
//! [`World`] is what runs. [`reference::step`] runs the same rules one square at a time on a [`State`];
//! read it first. The crate does no I/O and reads neither a clock nor the system's randomness.

mod area;
mod bitsliced;
mod edit;
mod error;
mod limits;
mod random;
pub mod reference;
mod rules;
mod setup;
mod state;
mod view;
mod world;

pub use area::Area;
pub use bitsliced::SimdLevel;
pub use error::Error;
pub use limits::{MAX_COUNTER, MAX_FOOD, MAX_PERIOD, MAX_SIDE};
pub use random::CounterRng;
pub use rules::{RULES_VERSION, Rules, Starvation};
pub use setup::{Food, Placement, Setup, Start};
pub use state::{Cell, State, Statistics, Totals};
pub use view::{Inspection, Occupant, Square};
pub use world::World;
