//! The schedule of a repeating event.

use crate::format::format_thousands;
use crate::{Error, Result};

/// The limit for one scenario. Each is looked at whenever a batch of ticks begins.
pub const MAX_REPEATING_EVENTS: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Repetition {
    /// The ticks between two occurrences; at least 1.
    pub every: u64,
    /// The last tick at which it may occur.
    pub until: Option<u64>,
}

impl Repetition {
    /// From the keys of an event that first occurs at `first_tick`.
    pub(crate) fn from_keys(
        first_tick: u64,
        every: Option<u64>,
        until: Option<u64>,
    ) -> Result<Option<Repetition>> {
        match (every, until) {
            (None, None) => Ok(None),
            (None, Some(_)) => {
                Err(Error::input("`until` ends a repeating event, so it needs `every`").key("until"))
            }
            (Some(0), _) => Err(Error::input("every is 0, but must be at least 1 tick").key("every")),
            (_, Some(until)) if until < first_tick => {
                let message =
                    format!("until is {until}, but must be at least the event's tick, {first_tick}");
                Err(Error::input(message).key("until"))
            }
            (Some(every), until) => Ok(Some(Repetition { every, until })),
        }
    }

    /// The last occurrence up to `tick`, which is at least `first_tick`.
    pub fn find_last_tick(self, first_tick: u64, tick: u64) -> u64 {
        let tick = tick.min(self.until.unwrap_or(u64::MAX));
        tick - (tick - first_tick) % self.every
    }

    /// The first occurrence after `tick`, which is at least `first_tick`.
    pub fn find_next_tick(self, first_tick: u64, tick: u64) -> Option<u64> {
        let next_tick = (tick - (tick - first_tick) % self.every).checked_add(self.every)?;
        self.until.is_none_or(|until| next_tick <= until).then_some(next_tick)
    }
}

impl std::fmt::Display for Repetition {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "every {}", crate::format::format_count(self.every, "tick"))?;
        match self.until {
            Some(until) => write!(f, " until tick {}", format_thousands(until)),
            None => Ok(()),
        }
    }
}
