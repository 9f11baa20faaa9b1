//! Estimating how many ticks fit into a time slice.

use std::time::Duration;

use crate::world::World;

#[derive(Clone, Debug)]
pub(crate) struct BatchSizer {
    min_time_slice: Duration,
    max_time_slice: Duration,
    /// Partitioning a world and sampling it visit every animal, so a larger population gets a longer time slice.
    time_per_animal: Duration,
    /// The smallest batch of a world of animals.
    min_animal_ticks: u64,
    batch_size: u64,
}

/// The time slice of a very large population, unless `min_animal_ticks` take longer.
const MAX_TIME_SLICE: Duration = Duration::from_millis(400);
const MAX_GROWTH_FACTOR: f64 = 4.0;

impl BatchSizer {
    pub fn for_throughput() -> BatchSizer {
        BatchSizer {
            min_time_slice: Duration::from_millis(50),
            max_time_slice: MAX_TIME_SLICE,
            time_per_animal: Duration::from_micros(5),
            // Enough for a large world to be partitioned.
            min_animal_ticks: 256,
            batch_size: 1,
        }
    }

    pub fn for_latency() -> BatchSizer {
        BatchSizer {
            min_time_slice: Duration::from_millis(25),
            max_time_slice: Duration::from_millis(35),
            time_per_animal: Duration::from_nanos(700),
            min_animal_ticks: 1,
            batch_size: 1,
        }
    }

    pub fn without_max_time_slice(self) -> BatchSizer {
        BatchSizer { max_time_slice: Duration::MAX, ..self }
    }

    pub fn get_batch_size(&self, world: &World) -> u64 {
        match world {
            World::Animals(_) => self.batch_size.max(self.min_animal_ticks),
            World::Cells(_) => self.batch_size,
        }
    }

    pub fn reset(&mut self) {
        self.batch_size = 1;
    }

    pub fn record_batch(&mut self, world: &World, tick_count: u64, elapsed: Duration) {
        let animal_count = world.animals().map_or(0, |world| world.population());
        let time_slice =
            self.time_per_animal.mul_f64(animal_count as f64).clamp(self.min_time_slice, self.max_time_slice);
        let batch_size = self.get_batch_size(world);
        // A batch that was cut short overstates the cost of ending one, so it counts only if it was slow.
        if tick_count < batch_size && elapsed <= time_slice {
            return;
        }
        let fitting_size = tick_count as f64 * time_slice.div_duration_f64(elapsed);
        self.batch_size = (fitting_size.min(batch_size as f64 * MAX_GROWTH_FACTOR) as u64).max(1);
    }
}
