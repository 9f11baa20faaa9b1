//! One season, reported in full.

use std::cmp::Reverse;
use std::collections::HashSet;

use refugium_ancestry::modes::Modes;
use refugium_history::markers::{Marker, MarkerKind};
use refugium_render::charts::{Chart, build_charts, build_evolution_charts, build_region_chart};
use refugium_render::tree::TreeRow;
use refugium_scenario::format::{format_count, format_percent, format_thousands};
use refugium_scenario::resolved::Scenario;
use refugium_simulation::sample::Sample;
use schemars::JsonSchema;
use serde::Serialize;

use super::inventions::{TaskHistory, build_task_histories};
use super::leaders::{DominantSpecies, Succession};
use super::plot::{MAX_POINTS, Plot};
use super::records::{Picture, SeasonRecords, Termination, to_recorded_id};
use super::species::{SpeciesDetail, build_species_detail, build_tree};
use crate::summarize::{Fraction, downsample, rank_fractions};

const MAX_MARKED_EVENTS: usize = 60;

#[derive(Serialize, JsonSchema)]
pub struct Season {
    #[serde(rename = "number")]
    pub id: u64,
    /// As text, since a script cannot hold every seed as a number.
    seed: Option<String>,
    #[serde(rename = "story")]
    pub sentences: Vec<String>,
    /// What the season's records lack, in sentences.
    pub caveats: Vec<String>,
    #[serde(rename = "setback")]
    pub termination: Option<Termination>,
    population: u64,
    species: Option<u64>,
    generation: Option<f64>,
    births: u64,
    deaths: Vec<Fraction>,
    /// The most ticks between two samples. A lead shorter than this may have gone unrecorded.
    max_sample_interval: u64,
    /// Those of the charts. The last is where the season ends.
    ticks: Vec<u64>,
    charts: Vec<Chart>,
    /// The logic tasks, in the order of their first performances.
    tasks: Vec<TaskHistory>,
    /// `None` in the cell world, and in the lab, which does not follow descendants.
    pub modes: Option<Modes>,
    plot: Plot,
    /// Timed events, or the user's actions.
    actions: Vec<Marker>,
    /// In the order in which they first led.
    leaders: Vec<DominantSpecies>,
    last_leader: Option<u64>,
    tree: Vec<TreeRow>,
    /// One for each species of the tree.
    #[serde(rename = "portraits")]
    species_details: Vec<SpeciesDetail>,
    /// How many of the plot's episodes are missing from the phylogeny.
    #[serde(rename = "strays")]
    unlisted_count: usize,
    picture: Option<Picture>,
}

impl Season {
    /// `scenario` gives only the world's size and regions, so it may be that of any season.
    pub(super) fn new(mut records: SeasonRecords, scenario: &Scenario) -> Season {
        records.timed_events.dedup();
        let last = *records.last_sample();
        let samples: Vec<Sample> = downsample(&records.samples, MAX_POINTS).copied().collect();
        let mut charts = build_charts(&samples, scenario.area().size());
        if last.animals.is_some() {
            charts.extend(build_evolution_charts(&samples));
        }
        let populations: Vec<_> =
            downsample(&records.region_populations, MAX_POINTS).map(Vec::as_slice).collect();
        charts.splice(1..1, build_region_chart(&scenario.regions, &populations));
        charts.retain(|chart| !chart.series.is_empty());

        let phylogeny = &records.phylogeny;
        let succession = Succession::new(&records);
        let leaders = succession.list_notable_leaders();
        let leader_ids: Vec<u64> = leaders.iter().filter_map(|leader| leader.episode).collect();
        let tree = build_tree(phylogeny, &leader_ids);
        let plot = match last.animals {
            Some(_) => Plot::from_species(&records, &succession.periods, &leader_ids),
            None => Plot::from_maturity(&samples),
        };
        let plotted = records.censuses.iter().flat_map(|census| &census.counts).map(|&(episode, _)| episode);
        let unlisted: HashSet<u64> =
            plotted.filter(|episode| !phylogeny.rows.contains_key(episode)).collect();

        let (tasks, mut sentences) = build_task_histories(&records);
        sentences.extend(describe_population(&records));
        sentences.extend(succession.describe_leaders());
        sentences.extend(succession.describe_end_leader());
        let to_marker = |(tick, text): &(u64, String)| Marker {
            tick: *tick,
            kind: MarkerKind::Action,
            episode: None,
            text: text.clone(),
        };
        Season {
            id: records.season,
            seed: records.seed.map(|seed| seed.to_string()),
            sentences,
            caveats: list_caveats(&records),
            population: last.population,
            species: last.animals.map(|animals| animals.species),
            generation: last.animals.filter(|_| last.population > 0).map(|animals| animals.generation),
            births: last.births,
            deaths: rank_fractions(last.deaths.by_cause().map(|(cause, count)| (cause.into(), count))),
            max_sample_interval: records
                .samples
                .windows(2)
                .map(|pair| pair[1].tick - pair[0].tick)
                .max()
                .unwrap_or(0),
            ticks: samples.iter().map(|sample| sample.tick).collect(),
            charts,
            tasks,
            modes: None,
            plot,
            actions: downsample(&records.timed_events, MAX_MARKED_EVENTS).map(to_marker).collect(),
            leaders,
            last_leader: succession.get_last_leader().and_then(to_recorded_id),
            species_details: tree
                .iter()
                .map(|row| build_species_detail(row.episode, phylogeny, &leader_ids))
                .collect(),
            tree,
            unlisted_count: unlisted.len(),
            termination: records.termination,
            picture: records.picture,
        }
    }
}

fn describe_population(records: &SeasonRecords) -> Vec<String> {
    let first = records.first_sample();
    let last = records.last_sample();
    let mut sentence = format!("In {}", format_count(last.tick - first.tick, "tick"));
    if first.tick > 0 {
        sentence += &format!(" from tick {}", format_thousands(first.tick));
    }
    let end = if last.population == 0 { "none".into() } else { format_thousands(last.population) };
    sentence += &format!(", {} became {end}", format_count(first.population, last.world.info().entity_name));
    let max = records.samples.iter().min_by_key(|sample| Reverse(sample.population)).unwrap_or(first);
    if max.population > first.population.max(last.population) {
        let population = format_thousands(max.population);
        sentence += &format!(", after reaching {population} at tick {}", format_thousands(max.tick));
    }
    let mut sentences = vec![sentence + "."];
    if let Some(mature) = last.mature.filter(|_| last.population > 0) {
        sentences.push(format!("Of the living, {} are mature.", format_percent(mature, last.population)));
    }
    sentences
}

fn list_caveats(records: &SeasonRecords) -> Vec<String> {
    let coverage = records.coverage;
    let mut caveats = Vec::new();
    if coverage.is_start_deleted {
        caveats.push(format!(
            "--budget deleted this season's records before tick {}. Births, deaths and leaders count from there.",
            format_thousands(records.first_sample().tick)
        ));
    }
    if coverage.is_thinned {
        let missing =
            if coverage.may_lack_leaders { "Samples, species and leaders" } else { "Samples and species" };
        caveats.push(format!("The release that wrote these records thinned them. {missing} may be missing."));
    }
    if coverage.min_peak > 0 {
        let count = format_count(coverage.min_peak, "animal");
        caveats.push(format!("To save space, most species that never had {count} were not recorded."));
    }
    caveats
}
