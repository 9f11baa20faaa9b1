mod diagnosis;
mod driver;
mod events;
mod fuzz;
mod scenarios;
mod scoring;
mod seasons;
mod support;
