//! The report on a sweep: outcomes by setting, from its two tables.

mod design;
mod estimate;
mod heat_map;
mod pictures;
mod table;
mod time_series;

use std::path::Path;

use indexmap::{IndexMap, IndexSet};
use refugium_scenario::format::{format_count, format_thousands};
use refugium_scenario::{Error, Result};
use refugium_sweep::directory::{Sweep, has_stale_tables};
use refugium_sweep::tables::{RESULTS, SERIES, START_TICK_COLUMN};
use schemars::JsonSchema;
use serde::Serialize;

use crate::summarize::{Fraction, format_ending, rank_fractions};
use design::{Design, Factor, MAX_LINES};
use estimate::{CONFIDENCE, Estimate, Moments};
use heat_map::{SettingPair, build_setting_pairs};
use pictures::{PictureGrid, read_picture_grid};
use table::{Quantity, Table};
use time_series::Slice;

#[derive(Serialize, JsonSchema)]
pub struct SweepReport {
    title: String,
    #[serde(rename = "story")]
    pub sentences: Vec<String>,
    runs: u64,
    finished: u64,
    failed: u64,
    combinations: usize,
    /// How many of the finished runs ended in each way.
    endings: Vec<Fraction>,
    /// Of every interval.
    confidence: f64,
    /// One for each varied setting, or just one if nothing is varied.
    effects: Vec<Effect>,
    /// Empty unless two settings are varied.
    heat_maps: Vec<SettingPair>,
    /// Only if the sweep kept pictures.
    pictures: Option<PictureGrid>,
    /// Whether runs start from snapshots. The ticks of a time series count from its runs' start.
    has_snapshots: bool,
}

/// What one setting does.
#[derive(Serialize, JsonSchema)]
struct Effect {
    setting: String,
    /// Of very many, neighbours are pooled.
    values: Vec<String>,
    /// A second setting, whose values are kept apart.
    split_by: Option<String>,
    /// Its values; one empty name if there is no such setting.
    splits: Vec<String>,
    /// The settings that the outcomes are pooled over.
    pooled: Vec<String>,
    /// The finished runs, by split and then by value. An estimate may rest on fewer.
    run_counts: Vec<Vec<u64>>,
    outcomes: Vec<Outcome>,
    over_time: Vec<Slice>,
}

/// One quantity, as the runs ended.
#[derive(Serialize, JsonSchema)]
struct Outcome {
    #[serde(flatten)]
    quantity: Quantity,
    /// By split, then by value. Null where no run has a figure.
    estimates: Vec<Vec<Option<Estimate>>>,
}

/// What `results.csv` holds of each combination.
struct Results {
    design: Design,
    quantities: Vec<Quantity>,
    /// By combination, then by quantity.
    moments: Vec<Vec<Moments>>,
    run_count: u64,
    failed_count: u64,
    endings: IndexMap<String, u64>,
    has_snapshots: bool,
}

/// The most points in a chart.
const MAX_POINTS: usize = 100;

impl SweepReport {
    pub fn from_directory(directory: &Path, title: String) -> Result<SweepReport> {
        if !has_stale_tables(directory) {
            return SweepReport::from_tables(directory, directory, title);
        }
        let temporary = tempfile::tempdir().map_err(Error::system)?;
        Sweep::open(directory)?.export_tables(temporary.path())?;
        SweepReport::from_tables(directory, temporary.path(), title)
    }

    /// `root` is the sweep's directory, and `directory` holds its current tables.
    fn from_tables(root: &Path, directory: &Path, title: String) -> Result<SweepReport> {
        let results = Results::read(&directory.join(RESULTS))?;
        let factors = &results.design.factors;
        let series_path = directory.join(SERIES);
        let slices = if series_path.exists() {
            time_series::read_slices(&series_path, &results.design)?
        } else {
            factors.iter().map(|_| Vec::new()).collect()
        };
        let replicate_count = results.run_count / results.moments.len().max(1) as u64;
        Ok(SweepReport {
            heat_maps: build_setting_pairs(&results.design, &results.quantities, &results.moments),
            pictures: read_picture_grid(root, &directory.join(RESULTS), &results.design, replicate_count)?,
            has_snapshots: results.has_snapshots,
            title,
            sentences: results.describe_runs(),
            runs: results.run_count,
            finished: results.endings.values().sum(),
            failed: results.failed_count,
            combinations: results.moments.len(),
            endings: rank_fractions(results.endings.clone()),
            confidence: CONFIDENCE,
            effects: factors
                .iter()
                .zip(slices)
                .map(|(factor, slices)| results.build_effect(factor, slices))
                .collect(),
        })
    }
}

impl Results {
    fn read(path: &Path) -> Result<Results> {
        let mut table = Table::open(path)?;
        let stop_column = table.find_column("stopped_because")?;
        // Release 0.1.0 wrote neither.
        let fate_column = table.find_column("fate").ok();
        let reason_column = table.find_column("reason").ok();
        let columns = table.list_quantities();
        let mut quantities =
            vec![Quantity::new_share("died_out", "Died out"), Quantity::new_share("stalled", "Stalled")];
        quantities.extend(columns.iter().map(|(_, quantity)| quantity.clone()));

        let mut combinations = IndexSet::new();
        let mut moments = Vec::new();
        let mut endings = IndexMap::new();
        let mut run_count = 0;
        let mut failed_count = 0;
        while table.advance()? {
            let (combination_index, _) = combinations.insert_full(table.get_settings());
            moments.resize_with(combinations.len(), || vec![Moments::default(); quantities.len()]);
            let stop = table.get_text(stop_column);
            run_count += 1;
            failed_count += u64::from(stop == "failed");
            if stop == "failed" || stop == "pending" {
                continue;
            }
            let fate = match fate_column {
                _ if stop == "died_out" => stop,
                Some(column) => table.get_text(column),
                None => "unknown".into(),
            };
            let ending = match &*fate {
                "" | "unknown" => "reached the last tick".into(),
                _ => format_ending(
                    &fate,
                    &reason_column.map(|column| table.get_text(column)).unwrap_or_default(),
                ),
            };
            *endings.entry(ending).or_default() += 1;
            let [died_out, stalled, measures @ ..] = &mut moments[combination_index][..] else { continue };
            died_out.add(f64::from(fate == "died_out"));
            stalled.extend((fate != "unknown").then_some(f64::from(fate == "stalled")));
            for (moments, (column, _)) in measures.iter_mut().zip(&columns) {
                moments.extend(table.parse_number(*column)?);
            }
        }
        // Without the fate of every run, only the dead would count, and the stalled fraction would be too low.
        if moments.iter().any(|moments| moments[0].count != moments[1].count) {
            moments.iter_mut().for_each(|moments| moments[1] = Moments::default());
        }
        let design = Design::new(table.get_varied_keys(), combinations);
        let has_snapshots = table.find_column(START_TICK_COLUMN).is_ok();
        Ok(Results { design, quantities, moments, run_count, failed_count, endings, has_snapshots })
    }

    fn describe_runs(&self) -> Vec<String> {
        let count_endings =
            |prefix| self.endings.iter().filter(|it| it.0.starts_with(prefix)).map(|it| it.1).sum();
        let combinations = format_count(self.moments.len() as u64, "combination");
        let mut sentences =
            vec![format!("The sweep has {} in {combinations}.", format_count(self.run_count, "run"))];
        for (label, count) in [
            ("Finished", count_endings("")),
            ("Died out", count_endings("died out")),
            ("Stalled", count_endings("stalled")),
            ("Failed", self.failed_count),
            ("Pending", self.run_count - count_endings("") - self.failed_count),
        ] {
            if count > 0 {
                sentences.push(format!("{label}: {}.", format_thousands(count)));
            }
        }
        sentences
    }

    fn build_effect(&self, factor: &Factor, over_time: Vec<Slice>) -> Effect {
        let mut others: Vec<_> =
            self.design.factors.iter().filter(|other| other.name != factor.name).collect();
        let values = factor.group_values(MAX_POINTS);
        let fits =
            |other: &&Factor| other.len() <= MAX_LINES && other.len() * values.names.len() <= MAX_POINTS;
        let split_by = others.iter().position(fits).map(|index| others.remove(index));
        let splits = split_by.unwrap_or(&Factor::new_constant(self.moments.len())).group_values(MAX_LINES);
        let pool_moments = |quantity_index: usize| {
            let mut cells = vec![vec![Moments::default(); values.names.len()]; splits.names.len()];
            for (index, moments) in self.moments.iter().enumerate() {
                cells[splits.indices[index]][values.indices[index]].merge(&moments[quantity_index]);
            }
            cells
        };
        let mut outcomes = Vec::new();
        for (index, quantity) in self.quantities.iter().enumerate() {
            let cells = pool_moments(index);
            if cells.iter().flatten().any(Moments::is_positive) {
                let to_estimate = |moments: &Moments| moments.to_estimate(quantity.is_share);
                let estimates = cells.iter().map(|row| row.iter().map(to_estimate).collect()).collect();
                outcomes.push(Outcome { quantity: quantity.clone(), estimates });
            }
        }
        Effect {
            setting: factor.name.clone(),
            split_by: split_by.map(|other| other.name.clone()),
            pooled: others.iter().map(|other| other.name.clone()).collect(),
            // Every finished run counts towards the first quantity.
            run_counts: pool_moments(0).iter().map(|row| row.iter().map(|it| it.count).collect()).collect(),
            values: values.names,
            splits: splits.names,
            outcomes,
            over_time,
        }
    }
}
