//! Detecting that generations have stopped advancing.

use refugium_animals::World;

use crate::sample::{Deaths, Sample};

/// Checks fall on the multiples of `stall_after`, so they are the same in every replay.
#[derive(Clone, Debug, Default)]
pub(crate) struct StallDetector {
    pub stalled_since: Option<u64>,
    pub latest: StallSample,
    pub previous: StallSample,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct StallSample {
    pub tick: u64,
    pub generation: f64,
    pub births: u64,
    pub true_births: u64,
    pub deaths: Deaths,
}

impl StallDetector {
    pub fn check_world(&mut self, world: &World, sample: &Sample) {
        let Some(animals) = sample.animals else { return };
        self.previous = self.latest;
        self.latest = StallSample {
            tick: sample.tick,
            generation: animals.generation,
            births: sample.births,
            true_births: animals.true_births,
            deaths: sample.deaths,
        };
        // The mean generation can also stand still while a slower lineage replaces a faster one.
        let survivor_count = world.animals().filter(|animal| animal.born() <= self.previous.tick).count();
        let has_no_turnover = survivor_count * 2 >= world.population() || animals.max_generation <= 1;
        let generation_change = (animals.generation - self.previous.generation).abs();
        if sample.population > 0 && has_no_turnover && generation_change < 1.0 {
            self.stalled_since.get_or_insert(self.previous.tick);
        } else {
            self.stalled_since = None;
        }
    }
}
