//! The MODES metrics of one season (Dolson, Vostinar, Wiser and Ofria, 2019): change, novelty, complexity and
//! ecology, over the informative sites of the genomes that still have descendants some generations later.

mod filter;
mod metrics;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rayon::prelude::*;
use refugium_genome::Genome;
use refugium_runner::output_directory::reader::OutputReader;
use refugium_runner::records::persistence::{FILTER_GENERATIONS, PersistenceRow, TIME_POINT_GENERATIONS};
use refugium_scenario::format::{format_count, format_thousands};
use refugium_scenario::resolved::Scenario;
use refugium_scenario::{Error, Result};
use refugium_workshop::contest::CancellationToken;
use refugium_workshop::explain::{Impact, explain_genome};
use refugium_workshop::habitat::Habitat;
use refugium_workshop::sites::find_informative_sites;
use refugium_workshop::subject::GenomeUnderTest;
use schemars::JsonSchema;
use serde::Serialize;

use filter::{PersistenceFilter, TimePoint};
use metrics::{Component, MetricsTracker};

const DEFAULT_MAX_POINT_COUNT: usize = 60;
/// Knocking out each word of a genome takes a time in proportion to its length squared. This is the sum over
/// 500 genomes of 32 words.
const DEFAULT_MAX_COST: u64 = 500 * 32 * 32;
/// How many times as long a knock-out takes in a world with food.
const MEADOW_COST_FACTOR: u64 = 4;
/// Fewer points show no trend, so this many may cost [`MAX_COST_FACTOR`] times the limit.
const MIN_POINT_COUNT: usize = 4;
const MAX_COST_FACTOR: u64 = 3;

#[derive(Clone, Copy, Debug)]
pub struct ModesOptions {
    pub filter_generations: u64,
    /// The most time points. Without it, there are as many as take a few seconds.
    pub max_point_count: Option<usize>,
    /// How many seasons share those seconds.
    pub season_count: usize,
    /// A site is informative if its knock-out loses contests, and not as soon as it behaves differently.
    pub uses_contests: bool,
}

impl Default for ModesOptions {
    fn default() -> ModesOptions {
        ModesOptions {
            filter_generations: FILTER_GENERATIONS,
            max_point_count: None,
            season_count: 1,
            uses_contests: false,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Modes {
    /// A genome counts if it has descendants this many generations later.
    pub filter_generations: u64,
    /// A site is informative if its knock-out loses contests, and not as soon as it behaves differently.
    pub uses_contests: bool,
    /// Oldest first.
    pub points: Vec<ModesPoint>,
    /// What the points show, or why there are none.
    pub sentences: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct ModesPoint {
    pub tick: u64,
    pub generation: f64,
    /// After how many generations the descendants were in fact counted.
    pub filter_generations: f64,
    /// How many genomes passed the filter.
    pub genomes: usize,
    /// How many of those differ in their informative sites.
    pub components: usize,
    /// The components that the previous point did not have.
    pub change: usize,
    /// The components that no earlier point had.
    pub novelty: usize,
    /// The most informative sites of any component.
    pub complexity: usize,
    /// Shannon's entropy of the components' populations, in bits.
    pub ecology: f64,
}

impl ModesOptions {
    pub fn validate(&self) -> Result<()> {
        if self.filter_generations < FILTER_GENERATIONS {
            return Err(Error::input(format!(
                "the persistence filter is {}, but the records allow no fewer than {FILTER_GENERATIONS}",
                format_count(self.filter_generations, "generation")
            )));
        }
        if self.max_point_count.is_some_and(|count| count < 2) {
            return Err(Error::input("the MODES metrics need at least 2 time points"));
        }
        Ok(())
    }
}

impl Modes {
    /// `rows` are those of the season of `scenario`, whose starting rules decide which sites are informative.
    pub fn from_rows(
        rows: &[PersistenceRow],
        scenario: &Scenario,
        options: &ModesOptions,
        cancellation: &CancellationToken,
    ) -> Result<Modes> {
        let habitat = Habitat::new(scenario, scenario.rules)?;
        let cost_factor = if habitat.setup.meadow.is_some() { MEADOW_COST_FACTOR } else { 1 };
        let max_cost = DEFAULT_MAX_COST / cost_factor / options.season_count.max(1) as u64;
        Modes::compute(rows, options, max_cost, |genome| {
            if !options.uses_contests {
                return find_informative_sites(genome, &habitat, cancellation);
            }
            let lines =
                explain_genome(&GenomeUnderTest::new("", genome), &habitat, cancellation, |_| {})?.lines;
            Ok(lines
                .iter()
                .map(|line| matches!(line.knockout.impact, Impact::Lethal | Impact::Harmful))
                .collect())
        })
    }

    /// The default `season` is the last that has rows.
    pub fn read(
        directory: &Path,
        season: Option<u64>,
        options: &ModesOptions,
        cancellation: &CancellationToken,
    ) -> Result<Modes> {
        let reader = OutputReader::open(directory)?;
        let mut rows = reader.read_persistence()?;
        let season = season.or(rows.last().map(|row| row.season)).unwrap_or(1);
        rows.retain(|row| row.season == season);
        Modes::from_rows(&rows, &reader.read_scenario(season)?, options, cancellation)
    }

    /// `find_sites` says of each word of a genome whether it is informative.
    fn compute(
        rows: &[PersistenceRow],
        options: &ModesOptions,
        max_cost: u64,
        find_sites: impl Fn(&Genome) -> Result<Vec<bool>> + Sync,
    ) -> Result<Modes> {
        options.validate()?;
        let filter = PersistenceFilter::new(rows, options.filter_generations);
        let recorded = filter.list_time_points();
        let selected = select_time_points(&filter, &recorded, options.max_point_count, max_cost);
        let persistent: Vec<_> = selected.iter().map(|point| filter.list_persistent_genomes(point)).collect();
        let genomes: BTreeSet<&Genome> = persistent.iter().flat_map(BTreeMap::keys).copied().collect();
        let reduce_genome = |genome: &Genome| -> Result<Component> {
            let sites = genome.words().iter().zip(find_sites(genome)?);
            Ok(sites.filter(|&(_, is_informative)| is_informative).map(|(&word, _)| word).collect())
        };
        let components = Vec::from_iter(genomes).into_par_iter().with_max_len(1);
        let components: BTreeMap<_, _> =
            components.map(|genome| Ok((genome, reduce_genome(genome)?))).collect::<Result<_>>()?;

        let mut tracker = MetricsTracker::default();
        let mut points = Vec::new();
        for (time_point, genomes) in selected.iter().zip(&persistent) {
            let metrics = tracker
                .add_time_point(genomes.iter().map(|(genome, &count)| (components[genome].clone(), count)));
            points.push(ModesPoint {
                tick: time_point.tick,
                generation: time_point.generation,
                filter_generations: time_point.filter_generations,
                genomes: genomes.len(),
                components: metrics.component_count,
                change: metrics.change,
                novelty: metrics.novelty,
                complexity: metrics.complexity,
                ecology: metrics.ecology,
            });
        }
        let sentences = describe_points(&points, recorded.len(), options.filter_generations);
        Ok(Modes {
            filter_generations: options.filter_generations,
            uses_contests: options.uses_contests,
            points,
            sentences,
        })
    }
}

/// The most points, evenly spaced in generations back from the last. `max_cost` holds only without `max_point_count`.
fn select_time_points(
    filter: &PersistenceFilter,
    recorded: &[TimePoint],
    max_point_count: Option<usize>,
    max_cost: u64,
) -> Vec<TimePoint> {
    let mut interval_count = 0_u64;
    loop {
        let mut selected: Vec<TimePoint> = Vec::new();
        let spacing = (interval_count * TIME_POINT_GENERATIONS) as f64;
        for point in recorded.iter().rev() {
            if selected.last().is_none_or(|later| later.generation - point.generation >= spacing) {
                selected.push(*point);
            }
        }
        selected.reverse();
        if selected.len() <= max_point_count.unwrap_or(DEFAULT_MAX_POINT_COUNT) {
            if max_point_count.is_some() {
                return selected;
            }
            let genomes: BTreeSet<_> =
                selected.iter().flat_map(|point| filter.list_persistent_genomes(point).into_keys()).collect();
            let cost: u64 = genomes.iter().map(|genome| (genome.words().len() as u64).pow(2)).sum();
            if cost <= max_cost || (selected.len() <= MIN_POINT_COUNT && cost <= max_cost * MAX_COST_FACTOR) {
                return selected;
            }
            if selected.len() <= 2 {
                return Vec::new();
            }
        }
        interval_count += 1 + interval_count / 16;
    }
}

fn describe_points(points: &[ModesPoint], recorded_count: usize, filter_generations: u64) -> Vec<String> {
    let (Some(first), Some(last)) = (points.first(), points.last()) else {
        return vec![if recorded_count == 0 {
            format!("The records follow no animal's descendants for {filter_generations} generations.")
        } else {
            "So many genomes persist that finding their informative sites would be slow. Report this season alone, \
             lengthen `--persistence`, or give a number of points to wait for, as in `--modes-points 10`."
                .into()
        }];
    };
    if points.len() == 1 {
        return vec!["One time point shows no change. The run needs more generations.".into()];
    }
    let (earlier, later) = points.split_at(points.len().div_ceil(2));
    let since = format!("After tick {}", format_thousands(earlier[earlier.len() - 1].tick));
    let novelty: usize = later.iter().map(|point| point.novelty).sum();
    let mut sentences = vec![if novelty > 0 {
        let last_novel = later.iter().rfind(|point| point.novelty > 0).unwrap_or(last);
        format!(
            "{since}, {} persisted, the latest at tick {}.",
            format_count(novelty as u64, "novel component"),
            format_thousands(last_novel.tick)
        )
    } else if later.iter().any(|point| point.change > 0) {
        format!("{since}, nothing novel persisted, but earlier components returned.")
    } else {
        format!("{since}, nothing novel persisted, and no earlier component returned.")
    }];
    sentences.push(format!(
        "Complexity was {} at the first point and {} at the last; ecology was {:.1} and {:.1} bits.",
        format_count(first.complexity as u64, "informative site"),
        last.complexity,
        first.ecology,
        last.ecology
    ));
    if points.len() < recorded_count {
        sentences.push(format!(
            "These are {} of {} recorded time points; `--modes-points` takes more.",
            points.len(),
            format_thousands(recorded_count as u64)
        ));
    }
    sentences
}

#[cfg(test)]
mod tests;
