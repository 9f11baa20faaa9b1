//! The order of turns. Both schedulers give the same world, and nothing outside this module imports them.

pub(crate) mod event_driven;
pub(crate) mod reference;
