//! The fast stepper.
//!
//! Every number is *bit-sliced*: a [`Plane`](plane::Plane) holds one bit of it for every square, and
//! a number has as many planes as its largest value needs. Adding and comparing are then a few
//! logical instructions a plane, for 128 to 512 squares at once, and exact at any magnitude. Only
//! the squares that need a random draw are hashed, several at a time.
//!
//! The board is cut into [`Tile`](tile::Tile)s that fit a core's cache. Each steps a whole tick
//! alone, on a margin copied from its neighbours that is as wide as anything can reach in one tick.

mod access;
mod board;
mod cell_ids;
mod choose;
mod field;
mod phases;
mod plane;
mod scratch;
mod simd_level;
mod tie_break;
mod tile;

pub(crate) use board::Board;
pub(crate) use phases::Tick;
pub(crate) use plane::set_bits;
pub use simd_level::SimdLevel;
pub(crate) use tile::Field;
