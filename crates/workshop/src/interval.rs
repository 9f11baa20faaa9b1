//! Confidence intervals.

use schemars::JsonSchema;
use serde::Serialize;
use statrs::distribution::{Beta, ContinuousCDF, StudentsT};

/// A mean and its confidence interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Interval {
    pub mean: f64,
    pub low: f64,
    pub high: f64,
}

impl Interval {
    /// The interval for the mean of at least two independent `fractions`, of which `even` would be a tie.
    ///
    /// Student's interval shrinks to a point when a few rounds happen to agree. It is therefore widened to
    /// allow for an upset that has not been sampled: the mirror image of the mean about `even`, at the highest
    /// probability that is compatible with never having occurred. For a mean of 0 or 1 that is the exact
    /// binomial bound.
    pub fn from_fractions(fractions: &[f64], even: f64, confidence: f64) -> Interval {
        let count = fractions.len() as f64;
        let mean = fractions.iter().sum::<f64>() / count;
        let variance = fractions.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
        let student = Interval::of_moments(count, mean, variance, confidence);
        let upset_probability = 1.0 - ((1.0 - confidence) / 2.0).powf(1.0 / count);
        let upset =
            if mean < even { 1.0 - mean / even * (1.0 - even) } else { (1.0 - mean) / (1.0 - even) * even };
        let bound = round_to_millionths(mean + upset_probability * (upset - mean));
        Interval { low: student.low.min(bound).max(0.0), high: student.high.max(bound).min(1.0), ..student }
    }

    /// Clopper and Pearson's exact interval for the chance of something that happened in `hits` of `trials`.
    pub fn of_hits(hits: u64, trials: u64, confidence: f64) -> Interval {
        let get_lower_bound = |hits: u64| {
            let beta = Beta::new(hits as f64, (trials - hits + 1) as f64);
            beta.map_or(0.0, |beta| beta.inverse_cdf((1.0 - confidence) / 2.0))
        };
        Interval::new(
            hits as f64 / trials as f64,
            get_lower_bound(hits),
            1.0 - get_lower_bound(trials - hits),
        )
    }

    /// Student's interval for at least two values, from their sample variance.
    pub fn of_moments(count: f64, mean: f64, variance: f64, confidence: f64) -> Interval {
        let margin = get_student_quantile(count, confidence) * (variance / count).sqrt();
        Interval::new(mean, mean - margin, mean + margin)
    }

    fn new(mean: f64, low: f64, high: f64) -> Interval {
        let [mean, low, high] = [mean, low, high].map(round_to_millionths);
        Interval { mean, low, high }
    }
}

/// The half-width of Student's interval for `count` values, in standard errors.
pub(crate) fn get_student_quantile(count: f64, confidence: f64) -> f64 {
    let student = StudentsT::new(0.0, 1.0, count - 1.0).expect("count is at least 2");
    student.inverse_cdf(0.5 + confidence / 2.0)
}

/// Hides the last digits, in which platforms may differ.
pub(crate) fn round_to_millionths(value: f64) -> f64 {
    (value * 1e6).round() / 1e6
}
