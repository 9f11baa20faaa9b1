//! Single births, battles and deaths, for someone who is watching. The world never reads them.

use std::collections::VecDeque;

use crate::geometry::Square;
use crate::totals::Cause;

/// Older events give way to newer ones past this many.
const CAPACITY: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AnimalEvent {
    pub tick: u64,
    /// The newborn, the defender or the dead.
    pub animal: u64,
    pub square: Square,
    pub kind: AnimalEventKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AnimalEventKind {
    Birth { parent: u64 },
    Attack { attacker: u64, from: Square, loss: i64 },
    Death { cause: Cause, killer: Option<u64> },
}

/// The followed animal's death, with its values at that moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TrackedDeath {
    pub event: AnimalEvent,
    pub born: u64,
    pub children: u32,
    pub cputime: i64,
}

#[derive(Clone, Default)]
pub(crate) struct AnimalEventLog {
    pub is_watched: bool,
    pub recent: VecDeque<AnimalEvent>,
    pub followed: Option<u64>,
    pub tracked_death: Option<TrackedDeath>,
}

impl AnimalEventLog {
    #[inline]
    pub fn push(&mut self, event: AnimalEvent) {
        if self.is_watched {
            if self.recent.len() == CAPACITY {
                self.recent.pop_front();
            }
            self.recent.push_back(event);
        }
    }
}
