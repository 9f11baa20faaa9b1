//! Means and their intervals, from runs that are seen one at a time.

use refugium_workshop::interval::Interval;
use schemars::JsonSchema;
use serde::Serialize;

pub const CONFIDENCE: f64 = 0.95;

#[derive(Serialize, JsonSchema)]
pub struct Estimate {
    /// How many runs have this figure.
    pub runs: u64,
    pub mean: f32,
    /// The interval's two ends. The mean of a single run has none.
    pub interval: Option<(f32, f32)>,
}

#[derive(Clone, Copy, Default)]
pub struct Moments {
    pub count: u64,
    mean: f64,
    /// The sum of the squared distances from the mean.
    spread: f64,
}

impl Moments {
    pub fn add(&mut self, value: f64) {
        self.merge(&Moments { count: 1, mean: value, spread: 0.0 });
    }

    pub fn merge(&mut self, other: &Moments) {
        let (count, distance) = (self.count + other.count, other.mean - self.mean);
        let weight = other.count as f64 / count.max(1) as f64;
        self.spread += other.spread + distance * distance * self.count as f64 * weight;
        (self.count, self.mean) = (count, self.mean + distance * weight);
    }

    pub fn get_mean(&self) -> Option<f32> {
        (self.count > 0).then_some(self.mean as f32)
    }

    pub fn is_positive(&self) -> bool {
        self.mean > 0.0
    }

    /// The values of a share are all 0 or 1.
    pub fn to_estimate(self, is_share: bool) -> Option<Estimate> {
        let count = self.count as f64;
        let interval = match self.count {
            0 => return None,
            runs if is_share => Some(Interval::of_hits((self.mean * count).round() as u64, runs, CONFIDENCE)),
            1 => None,
            _ => Some(Interval::of_moments(count, self.mean, self.spread / (count - 1.0), CONFIDENCE)),
        };
        // Nothing that a sweep measures is negative.
        let interval = interval.map(|it| (it.low.max(0.0) as f32, it.high as f32));
        Some(Estimate { runs: self.count, mean: self.mean as f32, interval })
    }
}

impl Extend<f64> for Moments {
    fn extend<T: IntoIterator<Item = f64>>(&mut self, values: T) {
        values.into_iter().for_each(|value| self.add(value));
    }
}
