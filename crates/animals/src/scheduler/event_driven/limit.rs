//! When a batch should end before its last tick.

use std::sync::atomic::{AtomicBool, Ordering};

#[derive(Clone, Copy)]
pub(super) struct BatchLimit<'a> {
    /// Of `SchedulerStats::estimate_cost`.
    pub max_cost: u64,
    pub interrupt: Option<&'a AtomicBool>,
}

impl BatchLimit<'_> {
    pub const NONE: BatchLimit<'static> = BatchLimit { max_cost: u64::MAX, interrupt: None };

    #[inline]
    pub fn is_reached(self, cost: u64) -> bool {
        cost >= self.max_cost || self.interrupt.is_some_and(|flag| flag.load(Ordering::Relaxed))
    }
}
