//! The time series that the lab and the report plot from a run's samples.

use std::cmp::Reverse;

use refugium_scenario::region::Region;
use refugium_simulation::sample::{AnimalSample, Sample};
use schemars::JsonSchema;
use serde::Serialize;

use crate::colors::{MATURE, YOUNG, to_css};
use crate::muller::Band;

/// A rate is averaged over one in this many of the samples, since a single sample holds too few deaths.
const RATE_WINDOW_COUNT: usize = 40;
/// As many as a chart has distinct colours.
const MAX_REGION_SERIES: usize = 7;

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Chart {
    pub title: &'static str,
    pub unit: &'static str,
    pub stacked: bool,
    pub series: Vec<Series>,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Series {
    pub name: String,
    /// One for each sample. Null where there is nothing to measure, as for a mean when nobody lives.
    pub values: Vec<Option<f32>>,
}

impl Chart {
    fn from_lines(title: &'static str, unit: &'static str, series: Vec<Series>) -> Chart {
        Chart { title, unit, stacked: false, series }
    }
}

impl Series {
    fn new(name: &'static str, samples: &[Sample], measure: impl Fn(&Sample) -> Option<f64>) -> Series {
        Series {
            name: name.into(),
            values: samples.iter().map(|sample| measure(sample).map(|value| value as f32)).collect(),
        }
    }

    fn from_living(name: &'static str, samples: &[Sample], measure: fn(AnimalSample) -> f64) -> Series {
        Series::new(name, samples, |sample| sample.animals.filter(|_| sample.population > 0).map(measure))
    }
}

/// The charts that apply to the samples' kind of world, which has `square_count` squares.
pub fn build_charts(samples: &[Sample], square_count: usize) -> Vec<Chart> {
    let Some(last) = samples.last() else { return Vec::new() };
    let population = Series::new("alive", samples, |sample| Some(sample.population as f64));
    let mut charts = vec![Chart::from_lines("Population", "", vec![population])];
    if last.animals.is_some() {
        let species = Series::new("species", samples, |sample| Some(sample.animals?.species as f64));
        let effective = Series::from_living("effective species", samples, |animals| animals.diversity.exp());
        charts.push(Chart::from_lines("Diversity", "", vec![species, effective]));
    }
    if last.mature.is_some() {
        let percentage = Series::new("mature", samples, |sample| {
            let mature = sample.mature.filter(|_| sample.population > 0)?;
            Some(mature as f64 * 100.0 / sample.population as f64)
        });
        charts.push(Chart::from_lines("Maturity", "% of cells", vec![percentage]));
    }
    if last.food.is_some() {
        let mean = Series::new("mean", samples, |sample| Some(sample.food? as f64 / square_count as f64));
        charts.push(Chart::from_lines("Food", "per square", vec![mean]));
    }
    charts.push(build_death_chart(samples, last));
    charts
}

/// For samples of animals.
pub fn build_evolution_charts(samples: &[Sample]) -> [Chart; 2] {
    let generation = Series::from_living("mean", samples, |animals| animals.generation);
    let genome_length = Series::from_living("mean", samples, |animals| animals.genome_length);
    [
        Chart::from_lines("Generation", "", vec![generation]),
        Chart::from_lines("Genome length", "words", vec![genome_length]),
    ]
}

/// `populations` has a row for each sample, with a value for each of `regions`. Of many regions, the chart
/// has those with the largest populations over all samples.
pub fn build_region_chart(regions: &[Region], populations: &[&[u32]]) -> Option<Chart> {
    let iter_populations = |index: usize| populations.iter().map(move |row| row.get(index).copied());
    let mut indices: Vec<usize> = (0..regions.len()).collect();
    indices
        .sort_by_cached_key(|&index| Reverse(iter_populations(index).flatten().map(u64::from).sum::<u64>()));
    indices.truncate(MAX_REGION_SERIES);
    indices.sort_unstable();
    let mut series = Vec::new();
    for index in indices {
        let values = iter_populations(index).map(|population| Some(population? as f32)).collect();
        series.push(Series { name: regions[index].name.clone(), values });
    }
    let title = if series.len() < regions.len() { "Most populous regions" } else { "Regions" };
    (!series.is_empty()).then(|| Chart::from_lines(title, "population", series))
}

/// Cells have no species, so their plot shows how many are young and how many mature.
pub fn build_maturity_bands(samples: &[Sample]) -> Vec<Band> {
    let max_population = samples.iter().map(|sample| sample.population).max().unwrap_or(0).max(1);
    let build_band = |name: &str, color, get_count: fn(&Sample) -> u64| {
        let half_heights = samples.iter().map(|sample| (get_count(sample) * 480 / max_population) as u16);
        let (lower, upper) = half_heights.map(|half| (500 - half, 500 + half)).unzip();
        Band { episode: None, name: name.into(), colour: to_css(color), first: 0, lower, upper }
    };
    vec![
        build_band("young", YOUNG, |sample| sample.population),
        build_band("mature", MATURE, |sample| sample.mature.unwrap_or(0)),
    ]
}

fn build_death_chart(samples: &[Sample], last: &Sample) -> Chart {
    let window = samples.len().div_ceil(RATE_WINDOW_COUNT);
    let mut series = Vec::new();
    for (cause_index, (name, total)) in last.deaths.by_cause().into_iter().enumerate() {
        if total == 0 {
            continue;
        }
        let mut values = Vec::new();
        for (index, end) in samples.iter().enumerate() {
            let start = &samples[index.saturating_sub(window)];
            let deaths = end.deaths.by_cause()[cause_index].1 - start.deaths.by_cause()[cause_index].1;
            values.push(
                (end.tick > start.tick).then(|| deaths as f32 * 1000.0 / (end.tick - start.tick) as f32),
            );
        }
        series.push(Series { name: name.into(), values });
    }
    Chart { title: "Deaths by cause", unit: "per 1,000 ticks", stacked: true, series }
}
