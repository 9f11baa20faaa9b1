mod edits;
mod equivalence;
mod golden;
mod refusals;
