//! All seasons of a run, in brief.

use std::cmp::Reverse;

use indexmap::{IndexMap, IndexSet};
use refugium_runner::job::get_draw_lag;
use refugium_runner::records::rows::SeasonRow;
use refugium_scenario::format::{format_count, format_thousands};
use refugium_simulation::season::StopReason;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::records::Termination;
use super::task_overview::{TaskCounts, TaskOverSeasons, TaskOverview};
use crate::summarize::{Fraction, format_ending, rank_fractions};

const MAX_LISTED_SEASONS: usize = 1000;
const MAX_NOTABLE_SEASONS: usize = 12;
const MAX_FAMILIES: usize = 8;

#[derive(Serialize, JsonSchema)]
pub struct SeasonsOverview {
    #[serde(rename = "story")]
    pub sentences: Vec<String>,
    advice: Option<String>,
    /// How many seasons ended in each way.
    endings: Vec<Fraction>,
    /// How many seasons ended with a leader from each founder's family.
    families: Vec<Fraction>,
    /// The latest seasons that have ended, oldest first.
    seasons: Vec<SeasonLine>,
    /// The logic tasks, in the order of their first performances.
    tasks: Vec<TaskOverSeasons>,
    /// The seasons of each task's `shares`.
    task_seasons: Vec<u64>,
}

#[derive(Serialize, JsonSchema)]
struct SeasonLine {
    #[serde(rename = "number")]
    id: u64,
    ticks: u64,
    /// As in `stalled: hoarders`.
    ending: String,
    explanation: Option<String>,
    population: u64,
    generation: Option<f64>,
    leader: Option<String>,
    family: Option<String>,
    tasks: TaskCounts,
}

impl SeasonsOverview {
    pub fn new(
        rows: &[SeasonRow],
        first_sampled_season: u64,
        advice: Option<String>,
        task_overview: TaskOverview,
        world_count: u64,
    ) -> SeasonsOverview {
        let mut families = rank_fractions(rows.iter().filter_map(|row| Some((row.family.clone()?, 1))));
        families.truncate(MAX_FAMILIES);
        let seasons = format_count(rows.len() as u64, "season");
        let ticks = format_count(rows.iter().map(|row| row.ticks).sum(), "tick");
        let mut sentences = task_overview.sentences;
        let first_season = rows.first().map_or(first_sampled_season, |row| row.season);
        if first_season > 1 {
            let season = format_thousands(first_season);
            sentences.push(format!("The records before season {season} were deleted, and are not counted."));
        }
        if !rows.is_empty() {
            sentences.push(format!("{seasons} ran for {ticks} in all."));
        }
        if world_count > 1 {
            let lag = get_draw_lag(world_count);
            sentences.push(format!("They ran {world_count} at a time, each drawn from the genebank as it was {lag} seasons earlier."));
        }
        if let Some(Fraction { name, count, .. }) = families.first() {
            let count = format_thousands(*count);
            sentences.push(format!("The last leader was of the {name} family in {count} of them."));
        }
        if let Some(row) =
            rows.iter().filter(|row| round_generation(row) > 0).max_by_key(|row| round_generation(row))
        {
            let generation = format_thousands(round_generation(row));
            sentences
                .push(format!("Season {} ended with the highest mean generation, {generation}.", row.season));
        }
        let to_line = |row: &SeasonRow| SeasonLine {
            id: row.season,
            ticks: row.ticks,
            ending: describe_ending(row),
            explanation: Termination::from_row(row).map(|termination| termination.explanation),
            population: row.population,
            generation: row.generation,
            leader: row.leader.clone(),
            family: row.family.clone(),
            tasks: task_overview.counts.get(&row.season).copied().unwrap_or_default(),
        };
        SeasonsOverview {
            sentences,
            advice,
            endings: rank_fractions(rows.iter().map(|row| (describe_ending(row), 1))),
            families,
            tasks: task_overview.tasks,
            task_seasons: task_overview.seasons,
            seasons: rows[rows.len().saturating_sub(MAX_LISTED_SEASONS)..].iter().map(to_line).collect(),
        }
    }
}

/// Of the `recorded` seasons, best first: the last, the one with the highest generation, the longest, the
/// first, the latest to end in each way, and then those with the next highest generations.
pub fn select_notable_seasons(rows: &[SeasonRow], recorded: &[u64]) -> Vec<u64> {
    let mut rows: Vec<_> = rows.iter().filter(|row| recorded.binary_search(&row.season).is_ok()).collect();
    let latest_by_ending: IndexMap<_, _> =
        rows.iter().map(|row| (describe_ending(row), row.season)).collect();
    let longest = rows.iter().max_by_key(|row| row.ticks).map(|row| row.season);
    rows.sort_by_key(|row| Reverse((round_generation(row), row.ticks, row.season)));
    let mut selected = IndexSet::<u64>::new();
    selected.extend(recorded.last());
    selected.extend(rows.first().map(|row| row.season));
    selected.extend(longest);
    selected.extend(recorded.first());
    selected.extend(latest_by_ending.into_values());
    selected.extend(rows.iter().map(|row| row.season));
    selected.into_iter().take(MAX_NOTABLE_SEASONS).collect()
}

fn round_generation(row: &SeasonRow) -> u64 {
    row.generation.unwrap_or(0.0).round() as u64
}

fn describe_ending(row: &SeasonRow) -> String {
    match Termination::from_row(row) {
        Some(Termination { fate, .. }) => format_ending(
            json!(fate).as_str().unwrap_or_default(),
            json!(row.reason).as_str().unwrap_or_default(),
        ),
        None if row.stopped_because == StopReason::Interrupted => "interrupted".into(),
        None => "ran its course".into(),
    }
}
