//! Tracking where a population's latest decline began, so that an extinction is judged by its last deaths.

use crate::sample::Counters;

/// Checkpoints fall on ticks that follow from the run alone, so they are the same in every replay.
#[derive(Clone, Debug, Default)]
pub(crate) struct CollapseTracker {
    /// The latest checkpoint at which the population had not yet collapsed.
    pub baseline: Counters,
    /// The latest event that changed the world, unless the population has recovered from it.
    pub suspect: Option<SuspectEvent>,
    pub latest: Counters,
    /// An exponential moving average over the checkpoints.
    pub mean_population: u64,
    pub interval: u64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct SuspectEvent {
    /// In the scenario's events.
    pub index: usize,
    pub before: Counters,
}

const MIN_INTERVAL: u64 = 100;
/// Fewer deaths than this say little about a cause.
const MIN_BASELINE_POPULATION: u64 = 10;
/// A checkpoint joins the partitions of a large world, so the interval is kept at about this many lifetimes.
const LIFETIMES_PER_INTERVAL: u64 = 4;

impl CollapseTracker {
    /// Whether a decoded tracker can belong to a run at `tick` that has applied `event_count` events.
    pub fn is_valid_at(&self, tick: u64, event_count: usize) -> bool {
        self.baseline.tick.max(self.latest.tick) <= tick
            && self.suspect.is_none_or(|suspect| suspect.index < event_count)
    }

    pub fn next_checkpoint_tick(&self) -> u64 {
        self.latest.tick + self.interval.max(MIN_INTERVAL)
    }

    pub fn add_checkpoint(&mut self, counters: Counters) {
        let death_count = counters.deaths.total().saturating_sub(self.latest.deaths.total());
        let target_death_count = LIFETIMES_PER_INTERVAL * counters.population.max(MIN_BASELINE_POPULATION);
        let elapsed = counters.tick - self.latest.tick;
        if death_count * 2 < target_death_count {
            self.interval = elapsed * 2;
        } else if death_count > target_death_count * 2 {
            self.interval = elapsed / 2;
        }
        self.mean_population = (self.mean_population * 3 + counters.population) / 4;
        self.update_baseline(counters);
        // A population that has replaced itself since the event and is as large as before has recovered.
        if let Some(suspect) = self.suspect
            && counters.population * 10 >= suspect.before.population * 9
            && counters.deaths.total() >= suspect.before.deaths.total() + 2 * counters.population
        {
            self.suspect = None;
        }
    }

    /// `before` is the world just before the event at `index` changed it.
    pub fn add_event(&mut self, index: usize, before: Counters) {
        self.update_baseline(before);
        self.interval = MIN_INTERVAL;
        self.suspect = Some(SuspectEvent { index, before });
    }

    fn update_baseline(&mut self, counters: Counters) {
        let min_population = MIN_BASELINE_POPULATION.min(self.baseline.population).max(1);
        if counters.population >= min_population && counters.population * 2 >= self.mean_population {
            self.baseline = counters;
        }
        self.latest = counters;
    }
}
