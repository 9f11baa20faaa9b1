//! How the runs of a sweep went over time.

use std::collections::BTreeMap;
use std::path::Path;

use refugium_scenario::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::design::{Design, Factor, Groups, MAX_LINES};
use super::estimate::{Estimate, Moments};
use super::table::{Quantity, Table};
use crate::summarize::downsample;

/// The time series of all runs, or of those that share a value of the only other setting.
#[derive(Serialize, JsonSchema)]
pub struct Slice {
    /// That value.
    within: Option<String>,
    #[serde(rename = "courses")]
    series: Vec<TimeSeries>,
}

/// One quantity over time.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "SweepSeries")]
struct TimeSeries {
    #[serde(flatten)]
    quantity: Quantity,
    curves: Vec<Curve>,
}

/// The runs that have one value of a setting, or one of a few neighbouring values.
#[derive(Serialize, JsonSchema)]
struct Curve {
    value: String,
    /// Those at which all of its runs were sampled.
    ticks: Vec<u64>,
    /// The ticks at which any run has this figure, with their estimates.
    points: Vec<(u64, Estimate)>,
}

/// A tick, and what was measured then.
type Row = (u64, Vec<Option<f64>>);

/// The runs of one curve. It keeps only ticks that all of them have, or the mean would jump between sets of runs.
#[derive(Clone, Default)]
struct SeriesAccumulator(Option<BTreeMap<u64, Vec<Moments>>>);

/// The runs, sorted by the value of one factor and perhaps of a second.
struct Grid {
    curves: Groups,
    slices: Option<Groups>,
    /// By slice, then by curve.
    accumulators: Vec<Vec<SeriesAccumulator>>,
}

const MAX_TICKS: usize = 41;

/// For each of the design's factors.
pub fn read_slices(path: &Path, design: &Design) -> Result<Vec<Vec<Slice>>> {
    let mut table = Table::open(path)?;
    let (tick, mut columns) = (table.find_column("tick")?, table.list_quantities());
    columns.retain(|(_, quantity)| !quantity.is_total());
    let mut grids: Vec<_> = design.factors.iter().map(|factor| Grid::new(factor, design)).collect();

    let mut has_row = table.advance()?;
    while has_row {
        let (settings, run) =
            (table.get_settings(), table.get_run_identity().map(Vec::from).collect::<Vec<_>>());
        let mut rows: Vec<Row> = Vec::new();
        while has_row && table.get_run_identity().eq(&run) {
            let values =
                columns.iter().map(|(column, _)| table.parse_number(*column)).collect::<Result<_>>()?;
            rows.push((table.parse_number(tick)?.unwrap_or(0.0) as u64, values));
            has_row = table.advance()?;
        }
        // Runs from snapshots of different ticks are compared from their starts.
        let start_tick = rows[0].0;
        rows.iter_mut().for_each(|row| row.0 = row.0.saturating_sub(start_tick));
        if let Some(combination) = design.combinations.get_index_of(&settings) {
            grids.iter_mut().for_each(|grid| grid.add(combination, &rows));
        }
    }
    Ok(grids.iter().map(|grid| grid.to_slices(&columns)).collect())
}

impl Grid {
    fn new(factor: &Factor, design: &Design) -> Grid {
        let is_simple = design.factors.len() == 2;
        let other =
            design.factors.iter().find(|it| is_simple && it.name != factor.name && it.len() <= MAX_LINES);
        let (curves, slices) =
            (factor.group_values(MAX_LINES), other.map(|other| other.group_values(MAX_LINES)));
        let accumulators =
            vec![vec![SeriesAccumulator::default(); curves.names.len()]; other.map_or(1, Factor::len)];
        Grid { curves, slices, accumulators }
    }

    fn add(&mut self, combination: usize, rows: &[Row]) {
        let slice = self.slices.as_ref().map_or(0, |slices| slices.indices[combination]);
        self.accumulators[slice][self.curves.indices[combination]].add(rows);
    }

    fn to_slices(&self, columns: &[(usize, Quantity)]) -> Vec<Slice> {
        let mut slices = Vec::new();
        for (slice_index, accumulators) in self.accumulators.iter().enumerate() {
            let mut series = Vec::new();
            for (quantity_index, (_, quantity)) in columns.iter().enumerate() {
                let named = self.curves.names.iter().zip(accumulators);
                let curves: Vec<_> = named.map(|(value, it)| it.to_curve(value, quantity_index)).collect();
                if curves.iter().flat_map(|curve| &curve.points).any(|(_, estimate)| estimate.mean > 0.0) {
                    series.push(TimeSeries { quantity: quantity.clone(), curves });
                }
            }
            let within = self.slices.as_ref().map(|slices| slices.names[slice_index].clone());
            slices.push(Slice { within, series });
        }
        slices
    }
}

impl SeriesAccumulator {
    fn add(&mut self, rows: &[Row]) {
        let blank = |(tick, values): &Row| (*tick, vec![Moments::default(); values.len()]);
        let ticks = self.0.get_or_insert_with(|| downsample(rows, MAX_TICKS).map(blank).collect());
        ticks.retain(|tick, moments| {
            let Ok(at) = rows.binary_search_by_key(tick, |row| row.0) else { return false };
            moments.iter_mut().zip(&rows[at].1).for_each(|(moments, value)| moments.extend(*value));
            true
        });
    }

    fn to_curve(&self, value: &str, quantity_index: usize) -> Curve {
        let mut curve = Curve { value: value.into(), ticks: Vec::new(), points: Vec::new() };
        for (&tick, moments) in self.0.iter().flatten() {
            curve.ticks.push(tick);
            curve.points.extend(moments[quantity_index].to_estimate(false).map(|estimate| (tick, estimate)));
        }
        curve
    }
}
