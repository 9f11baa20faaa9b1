//! Estimates selection from trajectories of a fraction.
//!
//! Under selection at rate `r` per generation, a fraction `p` changes by `r p (1 - p)` per generation, plus drift.
//! So `r` is the total change of `p` divided by the integral of `p (1 - p)`. Unlike the slope of the log ratio,
//! this stays finite when one side dies out, and drift adds nothing to the expected change.

use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

use crate::interval::get_student_quantile;

pub(super) const SAMPLES_PER_GENERATION: u64 = 4;
/// Two generations, in which the age structure recovers from the introduction.
pub(super) const WARM_UP_SAMPLE_COUNT: usize = 2 * SAMPLES_PER_GENERATION as usize;
/// The warm-up is measured too if `p (1 - p)` is below this part of its initial value one generation after it,
/// since too little of the contest is then left.
const MIN_REMAINING_VARIANCE: f64 = 0.4;
const CONFIDENCE: f64 = 0.95;

/// The challenger's fraction at each sample of a contest. It is shorter if one side dies out.
pub(super) type Trajectory = Vec<f64>;

/// The change per generation in the logarithm of the ratio of challengers to residents.
#[derive(Clone, Copy, Debug)]
pub(super) struct SelectionRate {
    pub mean: f64,
    /// The half-width of the 95% interval.
    pub margin: f64,
    /// Two-sided, for a rate of 0.
    pub p_value: f64,
}

/// `rounds` has at least two independent pairs of contests, which were to last for `generations`.
pub(super) fn estimate_selection_rate(rounds: &[[&Trajectory; 2]], generations: u64) -> SelectionRate {
    let sum_variances = |index: usize| -> f64 {
        rounds.iter().flatten().map(|trajectory| get_variance(trajectory.get(index).copied())).sum()
    };
    let remaining_variance = sum_variances(WARM_UP_SAMPLE_COUNT + SAMPLES_PER_GENERATION as usize);
    let is_decided_early = remaining_variance < MIN_REMAINING_VARIANCE * sum_variances(0);
    let weights = compute_weights((generations * SAMPLES_PER_GENERATION) as usize, !is_decided_early);

    let mut changes = vec![0.0; rounds.len()];
    let mut integrals = vec![0.0; rounds.len()];
    for (round_index, trajectories) in rounds.iter().enumerate() {
        for trajectory in trajectories {
            for (&[before, after], weight) in trajectory.array_windows().zip(&weights) {
                let mean_variance = (get_variance(Some(before)) + get_variance(Some(after))) / 2.0;
                changes[round_index] += weight * (after - before);
                integrals[round_index] += weight * mean_variance / SAMPLES_PER_GENERATION as f64;
            }
        }
    }

    let count = rounds.len() as f64;
    let total_integral = integrals.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let mean = estimate_ratio(&changes, &integrals);
    // The standard error of a ratio of sums, by the delta method.
    let residuals = changes.iter().zip(&integrals).map(|(change, integral)| change - mean * integral);
    let sum_of_squares: f64 = residuals.map(|residual| residual * residual).sum();
    let standard_error = (sum_of_squares * count / (count - 1.0)).sqrt() / total_integral;
    let student = StudentsT::new(0.0, 1.0, count - 1.0).expect("there are at least two rounds");
    SelectionRate {
        mean,
        margin: standard_error * get_student_quantile(count, CONFIDENCE),
        p_value: if mean == 0.0 { 1.0 } else { 2.0 * student.sf(mean.abs() / standard_error) },
    }
}

/// Beale's estimator. The plain ratio of sums is biased low for a rare challenger, whose integral is large
/// exactly when drift has raised its fraction.
fn estimate_ratio(numerators: &[f64], denominators: &[f64]) -> f64 {
    let count = numerators.len() as f64;
    let (numerator, denominator) = (numerators.mean(), denominators.mean());
    if denominator == 0.0 {
        return 0.0;
    }
    (numerator * denominator + numerators.covariance(denominators) / count)
        / (denominator * denominator + denominators.variance() / count)
}

/// One for each step between samples. They rise over the first quarter of the measured steps and fall over the
/// last, since animals that breed in synchrony would otherwise make the result depend on the phase at both ends.
fn compute_weights(step_count: usize, has_warm_up: bool) -> Vec<f64> {
    let ramp_length = (step_count - WARM_UP_SAMPLE_COUNT) as f64 / 4.0;
    let mut weights = Vec::new();
    for step in 0..step_count {
        let midpoint = step as f64 + 0.5;
        let rising = if has_warm_up { (midpoint - WARM_UP_SAMPLE_COUNT as f64) / ramp_length } else { 1.0 };
        let falling = (step_count as f64 - midpoint) / ramp_length;
        weights.push(rising.min(falling).clamp(0.0, 1.0));
    }
    weights
}

fn get_variance(fraction: Option<f64>) -> f64 {
    fraction.map_or(0.0, |fraction| fraction * (1.0 - fraction))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::strain::hash_index;

    /// A Wright-Fisher population of 400 that is resampled at each sample.
    fn simulate_trajectory(rate: f64, start: f64, seed: u64) -> Trajectory {
        let growth = (rate / SAMPLES_PER_GENERATION as f64).exp();
        let mut trajectory = vec![start];
        for sample in 0..10 * SAMPLES_PER_GENERATION {
            let fraction = trajectory[sample as usize];
            let threshold = fraction * growth / (fraction * growth + 1.0 - fraction) * u64::MAX as f64;
            let mut state = hash_index(seed, sample);
            let mut count = 0;
            for _ in 0..400 {
                state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
                count += u32::from((state as f64) < threshold);
            }
            trajectory.push(f64::from(count) / 400.0);
        }
        trajectory
    }

    #[test]
    fn intervals_cover_the_rate_of_a_wright_fisher_population() {
        for (rate, start) in [(0.0, 0.5), (0.0, 0.05), (-0.1, 0.5), (0.2, 0.05), (-0.8, 0.5), (-2.5, 0.5)] {
            let (mut covered_count, mut total) = (0, 0.0);
            for trial in 0..200 {
                let trajectories: Vec<_> =
                    (0..20).map(|index| simulate_trajectory(rate, start, trial * 20 + index)).collect();
                let rounds: Vec<_> = trajectories.as_chunks().0.iter().map(|[a, b]| [a, b]).collect();
                let estimate = estimate_selection_rate(&rounds, 10);
                covered_count += u32::from((estimate.mean - rate).abs() <= estimate.margin);
                assert_eq!(estimate.p_value < 0.05, estimate.mean.abs() > estimate.margin);
                total += estimate.mean;
            }
            let bias = total / 200.0 - rate;
            assert!(bias.abs() < 0.01 + 0.02 * rate.abs(), "rate {rate} from {start}: bias {bias}");
            assert!((178..=198).contains(&covered_count), "rate {rate} from {start}: {covered_count} of 200");
        }
    }
}
