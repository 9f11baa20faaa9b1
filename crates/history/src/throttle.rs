//! Limits a recurring job to a small fraction of the time, whatever the size of the world.

use std::time::Duration;

#[derive(Clone, Debug)]
pub struct Throttle {
    min_interval: Duration,
    cost_ratio: u32,
    last_cost: Option<Duration>,
    due_time: Duration,
}

impl Throttle {
    /// Two starts of the job are at least `min_interval`, and `cost_ratio` times its duration, apart.
    pub fn new(min_interval: Duration, cost_ratio: u32) -> Throttle {
        Throttle { min_interval, cost_ratio, last_cost: None, due_time: Duration::ZERO }
    }

    pub fn is_due(&self, now: Duration) -> bool {
        now >= self.due_time
    }

    pub fn record_run(&mut self, start_time: Duration, end_time: Duration) {
        // The lesser of the last two costs, so that one preempted run does not delay the job for minutes.
        let cost = end_time - start_time;
        let expected_cost = self.last_cost.replace(cost).map_or(cost, |last_cost| last_cost.min(cost));
        self.due_time = start_time + self.min_interval.max(expected_cost * self.cost_ratio);
    }

    pub fn delay_until(&mut self, time: Duration) {
        self.due_time = self.due_time.max(time);
    }
}
