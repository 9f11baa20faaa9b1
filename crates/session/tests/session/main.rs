mod fuzz;
mod inspection;
mod logic;
mod saving;
mod seasons;
mod support;
mod terrain;
