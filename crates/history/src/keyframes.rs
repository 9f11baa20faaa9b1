//! The stored states from which a rewind replays.

use std::sync::Arc;
use std::time::Duration;

/// The most simulation time between two keyframes, until memory runs short.
const SPACING: Duration = Duration::from_millis(250);
/// Simulating takes at least this many times as long as taking keyframes.
const MIN_COST_RATIO: u32 = 40;

/// Ordered by tick, and spread evenly over simulation time rather than over ticks.
#[derive(Clone, Default)]
pub(crate) struct Keyframes {
    pub frames: Vec<Keyframe>,
    /// The durations of taking the last two. The greater may be due to preemption.
    costs: [Option<Duration>; 2],
}

#[derive(Clone)]
pub(crate) struct Keyframe {
    pub tick: u64,
    /// The simulation time from the first keyframe to this one.
    pub compute_time: Duration,
    pub state: Arc<[u8]>,
    /// The episodes that a replay from here needs in the lineage.
    pub episodes: Arc<[u64]>,
}

impl Keyframes {
    /// Whether a run at `tick` is far enough past the keyframe before it.
    pub fn is_due(&self, tick: u64, compute_time: Duration) -> bool {
        let spacing = SPACING.max(self.estimate_cost() * MIN_COST_RATIO);
        compute_time.saturating_sub(self.find_before(tick).compute_time) >= spacing
    }

    /// How long taking a keyframe takes.
    pub fn estimate_cost(&self) -> Duration {
        self.costs.into_iter().flatten().min().unwrap_or_default()
    }

    /// Replaces any keyframe of the same tick.
    pub fn insert(&mut self, keyframe: Keyframe, cost: Duration) {
        match self.frames.binary_search_by_key(&keyframe.tick, |frame| frame.tick) {
            Ok(index) => self.frames[index] = keyframe,
            Err(index) => self.frames.insert(index, keyframe),
        }
        self.costs = [self.costs[1], Some(cost)];
    }

    /// Returns the last keyframe at or before `tick`, or else the first.
    pub fn find_before(&self, tick: u64) -> &Keyframe {
        &self.frames[self.frames.partition_point(|frame| frame.tick <= tick).saturating_sub(1)]
    }

    pub fn byte_count(&self) -> usize {
        self.frames.iter().map(Keyframe::byte_count).sum()
    }

    /// Evicts the keyframes whose neighbours are closest, but never the first or the last.
    pub fn evict_to_budget(&mut self, max_bytes: usize, max_count: usize) {
        let mut byte_count = self.byte_count();
        while byte_count > max_bytes || self.frames.len() > max_count {
            let get_gap = |&index: &usize| {
                self.frames[index + 1].compute_time.saturating_sub(self.frames[index - 1].compute_time)
            };
            let Some(index) = (1..self.frames.len() - 1).min_by_key(get_gap) else { return };
            byte_count -= self.frames.remove(index).byte_count();
        }
    }

    /// Adds keyframes whose compute times count from `offset`.
    pub fn append(&mut self, later: Keyframes, offset: Duration) {
        self.frames.retain(|frame| frame.tick < later.frames[0].tick);
        for frame in later.frames {
            self.frames.push(Keyframe { compute_time: frame.compute_time + offset, ..frame });
        }
    }
}

impl Keyframe {
    fn byte_count(&self) -> usize {
        self.state.len() + size_of_val(&*self.episodes)
    }
}
