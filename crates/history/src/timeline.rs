//! The samples, lineage and markers of one branch, in a space that does not grow with its length.

use std::collections::HashSet;

use refugium_animals::Task;
use refugium_genome::SpeciesId;
use refugium_render::charts::{Chart, build_charts, build_maturity_bands, build_region_chart};
use refugium_render::colors::{species_color, to_css};
use refugium_render::muller::{Band, layout_bands, merge_rare_episodes};
use refugium_scenario::resolved::Scenario;
use refugium_simulation::leader::rank_species;
use refugium_simulation::sample::Sample;
use refugium_simulation::sink::RunView;
use schemars::JsonSchema;
use serde::Serialize;

use crate::lineage::Lineage;
use crate::markers::{Marker, Markers};
use crate::names::SpeciesNames;

const MAX_POINT_COUNT: usize = 1000;
const SHOWN_POINT_COUNT: u64 = 240;
const SHOWN_MARKER_COUNT: usize = 24;
/// Beyond this many episodes in one census, the rarest are counted with their ancestors.
const MAX_CENSUS_LENGTH: u64 = 200;
const TOP_SPECIES_COUNT: usize = 16;
const MIN_NODE_COUNT_TO_PRUNE: usize = 20_000;

/// The bands and the charts have one value for each of the `ticks`.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Timeline {
    pub ticks: Vec<u64>,
    pub bands: Vec<Band>,
    pub charts: Vec<Chart>,
    pub markers: Vec<Marker>,
    /// The logic tasks that have been performed, in the order of the table of tasks.
    pub tasks: Vec<TaskTimeline>,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct TaskTimeline {
    /// In the table of tasks.
    pub index: usize,
    pub name: &'static str,
    pub first_performance: Marker,
    /// One for each of the timeline's `ticks`.
    pub performers: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TimelinePoint {
    pub sample: Sample,
    /// Episode ids with populations, for plots. Episodes that are not in the phylogeny, and the rarest of
    /// very many, are counted with an ancestor, so these are not the species' own populations.
    pub census: Vec<(u64, u64)>,
    /// The most numerous species, leader first, as [`refugium_simulation::leader`] ranks them.
    pub top_species: Vec<SampledSpecies>,
    /// By [`Task::index`], up to the last task that has been performed.
    pub task_performers: Vec<u32>,
    /// In the order of the scenario's regions.
    pub region_populations: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SampledSpecies {
    pub episode: u64,
    pub species: SpeciesId,
    /// Its own animals.
    pub population: u32,
}

#[derive(Clone, Default)]
pub(crate) struct TimelineStore {
    pub points: Vec<TimelinePoint>,
    pub lineage: Lineage,
    pub markers: Markers,
    pub node_count_after_pruning: usize,
}

impl TimelineStore {
    /// `run` must be at the latest recorded tick of its branch.
    pub fn record_sample(&mut self, sample: Sample, run: RunView) {
        let mut census = self.lineage.take_census(run);
        if census.len() as u64 > MAX_CENSUS_LENGTH {
            let min_population = sample.population / MAX_CENSUS_LENGTH;
            census = merge_rare_episodes(census, min_population, |id| self.lineage.get_ancestor(id)).0;
        }
        let census = census.into_iter().filter(|&(_, population)| population > 0).collect();
        let mut top_species = Vec::new();
        for episode in rank_species(run).into_iter().take(TOP_SPECIES_COUNT) {
            let species = episode.genome.id();
            top_species.push(SampledSpecies { episode: episode.id, species, population: episode.population });
        }
        let mut task_performers = Vec::new();
        for task_sample in run.sample_tasks().unwrap_or_default() {
            task_performers.resize(Task::from_name(task_sample.name).expect("it names a task").index(), 0);
            task_performers.push(task_sample.performers as u32);
        }
        let region_populations = run.sample_regions().iter().map(|region| region.population as u32).collect();
        // The last point is replaced by the next, unless it is far enough from the one before it.
        let min_gap = self.get_tick_span() / (MAX_POINT_COUNT as u64 / 2);
        let is_last_too_close = matches!(&self.points[..], [.., before, last] if last.sample.tick - before.sample.tick <= min_gap);
        self.points.pop_if(|last| is_last_too_close || last.sample.tick == sample.tick);
        self.points.push(TimelinePoint { sample, census, top_species, task_performers, region_populations });
        self.downsample_points();
    }

    /// Drops old markers and episodes once there are many. The episodes in `pinned` stay.
    pub fn compact(&mut self, pinned: impl Iterator<Item = u64>) {
        self.markers.downsample(&self.lineage);
        if self.lineage.node_count() > MIN_NODE_COUNT_TO_PRUNE.max(2 * self.node_count_after_pruning) {
            self.prune_lineage(pinned);
        }
    }

    pub fn prune_lineage(&mut self, pinned: impl Iterator<Item = u64>) {
        let mut pinned: HashSet<u64> = pinned.collect();
        for point in &self.points {
            pinned.extend(point.census.iter().map(|&(episode, _)| episode));
            pinned.extend(point.top_species.iter().map(|species| species.episode));
        }
        pinned.extend(self.markers.records.iter().filter_map(|record| Some(record.episode?.0)));
        self.lineage.prune(&pinned);
        self.node_count_after_pruning = self.lineage.node_count();
    }

    /// Removes what happened after the current tick of `run`.
    pub fn truncate(&mut self, run: RunView) {
        self.points.retain(|point| point.sample.tick <= run.tick());
        self.markers.records.retain(|record| record.tick <= run.tick());
        self.lineage.truncate(run);
    }

    /// Adds a timeline that starts where this one ends.
    pub fn append(&mut self, later: TimelineStore) {
        self.points.retain(|point| point.sample.tick < later.get_start_tick());
        self.points.extend(later.points);
        self.downsample_points();
        self.lineage.append(later.lineage);
        self.markers.append(later.markers);
    }

    /// `featured` gets a band of its own, however rare it is.
    pub fn build_timeline(
        &self,
        scenario: &Scenario,
        names: &SpeciesNames,
        featured: Option<u64>,
    ) -> Timeline {
        let points = self.select_points(SHOWN_POINT_COUNT);
        let samples: Vec<Sample> = points.iter().map(|point| point.sample).collect();
        let mut bands = Vec::new();
        if samples.iter().all(|sample| sample.animals.is_none()) {
            bands = build_maturity_bands(&samples);
        } else {
            let censuses: Vec<_> = points.iter().map(|point| point.census.as_slice()).collect();
            for band in layout_bands(&censuses, |id| self.lineage.get_ancestor(id), featured.as_slice()) {
                let Some(node) = band.episode.and_then(|id| self.lineage.get(id)) else { continue };
                let name = names.get_name(node.episode.genome.id());
                bands.push(Band { name, colour: to_css(species_color(node.episode.hue)), ..band });
            }
        }
        let markers =
            self.markers.select_by_priority(SHOWN_MARKER_COUNT, self.get_tick_span() / 70, &self.lineage);
        let mut charts = build_charts(&samples, scenario.area().size());
        let populations: Vec<_> = points.iter().map(|point| point.region_populations.as_slice()).collect();
        if let Some(chart) = build_region_chart(&scenario.regions, &populations) {
            charts.insert(1, chart);
        }
        Timeline {
            ticks: samples.iter().map(|sample| sample.tick).collect(),
            bands,
            charts,
            markers: markers.into_iter().map(|record| record.to_marker(names)).collect(),
            tasks: self.build_task_timelines(&points, names),
        }
    }

    fn build_task_timelines(&self, points: &[&TimelinePoint], names: &SpeciesNames) -> Vec<TaskTimeline> {
        let mut timelines = Vec::new();
        for record in self.markers.records.iter().filter(|record| record.is_task()) {
            let Some(task) = Task::from_name(&record.detail) else { continue };
            let index = task.index();
            timelines.push(TaskTimeline {
                index,
                name: task.name(),
                first_performance: record.to_marker(names),
                performers: points
                    .iter()
                    .map(|point| *point.task_performers.get(index).unwrap_or(&0))
                    .collect(),
            });
        }
        timelines.sort_by_key(|timeline| timeline.index);
        timelines
    }

    pub fn get_start_tick(&self) -> u64 {
        self.points.first().map_or(0, |point| point.sample.tick)
    }

    pub fn get_last_tick(&self) -> u64 {
        self.points.last().map_or(0, |point| point.sample.tick)
    }

    pub fn get_tick_span(&self) -> u64 {
        self.get_last_tick() - self.get_start_tick()
    }

    fn downsample_points(&mut self) {
        if self.points.len() > MAX_POINT_COUNT {
            self.points = self.select_points(MAX_POINT_COUNT as u64 * 3 / 4).into_iter().cloned().collect();
        }
    }

    /// Returns the first point of each of at most `period_count` equal periods, and the last point of all.
    fn select_points(&self, period_count: u64) -> Vec<&TimelinePoint> {
        let Some((last, earlier)) = self.points.split_last() else { return Vec::new() };
        // With a power of two, the selection stays the same as the run grows.
        let period = (self.get_tick_span() / period_count + 1).next_power_of_two();
        let periods = earlier.chunk_by(|a, b| a.sample.tick / period == b.sample.tick / period);
        periods.map(|points| &points[0]).chain([last]).collect()
    }
}
