//! The messages between a session and its clients. `web/src/wire.ts` is generated from these types.
//!
//! A client sends [`request::Request`]s. A command is answered by a [`request::Reply`]. Each `ready` is
//! answered, once something has changed, by one binary message: the length of a [`frame::Frame`]'s JSON as
//! four little-endian bytes, that JSON, the region's pixels as RGBA, and then its sprites.

pub mod entity;
pub mod frame;
pub mod problem;
pub mod request;
