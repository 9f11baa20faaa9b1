//! Reductions that keep a report's size bounded.

use std::cmp::Reverse;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;

/// One category's part of a total.
#[derive(Serialize, JsonSchema)]
pub struct Fraction {
    pub name: String,
    pub count: u64,
    /// From 0 to 1.
    #[serde(rename = "share")]
    fraction: f32,
}

/// Sums `counts` by name. Largest first, and without those that are 0.
pub fn rank_fractions(counts: impl IntoIterator<Item = (String, u64)>) -> Vec<Fraction> {
    let mut sums = IndexMap::<String, u64>::new();
    for (name, count) in counts.into_iter().filter(|(_, count)| *count > 0) {
        *sums.entry(name).or_default() += count;
    }
    sums.sort_by_key(|_, count| Reverse(*count));
    let total: f64 = sums.values().map(|&count| count as f64).sum();
    sums.into_iter()
        .map(|(name, count)| Fraction { name, count, fraction: (count as f64 / total) as f32 })
        .collect()
}

/// The first item, the last, and evenly spaced ones between: `max_count` or fewer.
pub fn downsample<T>(items: &[T], max_count: usize) -> impl Iterator<Item = &T> {
    let earlier = &items[..items.len().saturating_sub(1)];
    earlier.iter().step_by(earlier.len().div_ceil(max_count - 1).max(1)).chain(items.last())
}

/// As in `stalled: hoarders`, from the spellings in the CSV files.
pub fn format_ending(fate: &str, reason: &str) -> String {
    let ending = if reason.is_empty() { fate.into() } else { format!("{fate}: {reason}") };
    ending.replace('_', " ")
}
