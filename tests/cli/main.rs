//! End-to-end tests of the binary, a module for each topic.

mod ancestry;
mod bank;
mod cases;
mod cells;
mod drivers;
mod experiments;
mod fitness;
mod logic;
mod meadow;
mod presets;
mod replay_experiments;
mod report;
mod run;
mod scoring;
mod seasons;
mod sharing;
pub mod support;
mod sweep;
mod sweep_replays;
mod threads;
mod tutorial;
mod workshop;
