mod budget;
mod descent;
mod edits;
mod in_memory;
mod records;
mod resuming;
mod support;
mod worlds;
