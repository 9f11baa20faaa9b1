//! The rows of `stats.csv`, whose columns depend on the kind of world.

use std::fmt;

use refugium_simulation::sample::{Measure, Sample};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// The last columns in a world with animals. A [`Sample`] does not have them, nor a run that release 0.1.0 began.
pub(super) const DESCENT_COLUMNS: [&str; 2] = ["families", "generation_time"];

/// The season, a value for each of [`Sample::fields`], and any [`DESCENT_COLUMNS`].
pub type StatsRow = Vec<StatValue>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StatValue {
    Count(u64),
    /// Written with four decimals, and empty if there is nothing to average.
    Mean(Option<f64>),
}

/// Turns each running total into its difference from the previous row.
#[derive(Clone, Debug, Default)]
pub struct StatsEncoder {
    /// In the order of the columns.
    pub previous_totals: Vec<u64>,
}

impl StatsEncoder {
    /// For rows that start at `first`. If its tick is above 0, what happened before it is not counted.
    pub fn starting_at(first: &Sample) -> StatsEncoder {
        let mut encoder = StatsEncoder::default();
        if first.tick > 0 {
            encoder.encode_sample(first, 0);
        }
        encoder
    }

    pub fn encode_row(&mut self, measures: impl IntoIterator<Item = Measure>) -> Vec<StatValue> {
        let mut row = Vec::new();
        let mut total_index = 0;
        for measure in measures {
            row.push(match measure {
                Measure::Count(count) => StatValue::Count(count),
                Measure::Mean(mean) => StatValue::Mean(mean),
                Measure::Total(total) => {
                    if total_index == self.previous_totals.len() {
                        self.previous_totals.push(0);
                    }
                    let previous = std::mem::replace(&mut self.previous_totals[total_index], total);
                    total_index += 1;
                    StatValue::Count(total.saturating_sub(previous))
                }
            });
        }
        row
    }

    pub(crate) fn encode_sample(&mut self, sample: &Sample, season: u64) -> StatsRow {
        let measures = sample.fields().into_iter().map(|field| field.value);
        self.encode_row(std::iter::once(Measure::Count(season)).chain(measures))
    }
}

/// Rounds to the four decimals that the records have.
pub(super) fn round_mean(mean: f64) -> f64 {
    (mean * 1e4).round() / 1e4
}

pub(crate) fn list_stats_columns(sample: &Sample) -> Vec<&'static str> {
    std::iter::once("season").chain(sample.fields().into_iter().map(|field| field.name)).collect()
}

impl StatValue {
    /// The value as a reader of the CSV file gets it. An empty mean is NaN.
    pub fn to_f64(self) -> f64 {
        match self {
            StatValue::Count(count) => count as f64,
            StatValue::Mean(_) => self.to_string().parse().unwrap_or(f64::NAN),
        }
    }
}

impl fmt::Display for StatValue {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            StatValue::Count(count) => write!(f, "{count}"),
            StatValue::Mean(Some(mean)) => write!(f, "{mean:.4}"),
            StatValue::Mean(None) => Ok(()),
        }
    }
}

impl Serialize for StatValue {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            StatValue::Count(count) => serializer.serialize_u64(*count),
            StatValue::Mean(_) => serializer.collect_str(self),
        }
    }
}

impl<'de> Deserialize<'de> for StatValue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<StatValue, D::Error> {
        let text = <&str>::deserialize(deserializer)?;
        if let Ok(count) = text.parse() {
            return Ok(StatValue::Count(count));
        }
        if text.is_empty() {
            return Ok(StatValue::Mean(None));
        }
        text.parse().map(|mean| StatValue::Mean(Some(mean))).map_err(de::Error::custom)
    }
}
