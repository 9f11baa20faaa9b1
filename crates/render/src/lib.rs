//! Turns worlds and their samples into pixels and geometry. This crate does no I/O.
//!
//! [`image`] and [`viewport`] both read a world through [`sampling`], and take their colours from [`colors`].

pub mod charts;
pub mod colors;
pub mod image;
pub mod muller;
pub mod sampling;
pub mod tree;
pub mod viewport;
