//! When the instructions of a transition are executed.
//!
//! Time is counted in *steps* from the start of the transition's first turn. A turn has `speed` steps, and a
//! step holds one instruction or none.

const MAX_SPAN_COUNT: usize = 4;
/// No local instruction of a transition has a later step.
pub(super) const MAX_STEP: u32 = u16::MAX as u32 - 1;

/// The spans of steps that hold a local instruction. Between them the thread sleeps.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Timeline {
    starts: [u16; MAX_SPAN_COUNT],
    lengths: [u16; MAX_SPAN_COUNT],
}

impl Timeline {
    /// Adds the steps in `start..end`. Returns whether another span fits.
    pub fn push_span(&mut self, start: u32, end: u32) -> bool {
        let index = self.lengths.iter().take_while(|&&length| length > 0).count();
        if start < end {
            (self.starts[index], self.lengths[index]) = (start as u16, (end - start) as u16);
        }
        index + 1 < MAX_SPAN_COUNT
    }

    /// The number of instructions before `step`.
    #[inline(always)]
    pub fn count_instructions(&self, step: u16) -> u16 {
        let mut count = 0_u16;
        for index in 0..MAX_SPAN_COUNT {
            count = count.wrapping_add(step.saturating_sub(self.starts[index]).min(self.lengths[index]));
        }
        count
    }
}
