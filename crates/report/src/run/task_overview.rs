//! The logic tasks over all seasons of a run.

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexMap;
use refugium_history::names::SpeciesNames;
use refugium_runner::records::rows::{PhylogenyRow, SeasonRow};
use refugium_scenario::format::{format_count, format_thousands};
use refugium_simulation::sample::Sample;
use refugium_simulation::season::StopReason;
use refugium_simulation::tasks::is_common_task;
use schemars::JsonSchema;
use serde::Serialize;

use super::inventions::{FirstPerformance, compute_share, format_task_names};
use super::plot::MAX_POINTS;
use super::task_tables::TaskTables;
use crate::summarize::downsample;

#[derive(Default)]
pub struct TaskOverview {
    /// In the order of their first performances.
    pub tasks: Vec<TaskOverSeasons>,
    /// The seasons of [`TaskOverSeasons::shares`].
    pub seasons: Vec<u64>,
    /// By season.
    pub counts: HashMap<u64, TaskCounts>,
    pub sentences: Vec<String>,
}

#[derive(Clone, Copy, Default, Serialize, JsonSchema)]
pub struct TaskCounts {
    /// The tasks that a founder performed first.
    inherited: u64,
    /// Those that over 10% of the animals perform at the end.
    common: u64,
}

#[derive(Serialize, JsonSchema)]
pub struct TaskOverSeasons {
    /// In the earliest season that had it.
    first: FirstPerformance,
    /// In how many seasons a founder performed it first, and in how many a mutant.
    inherited_count: u64,
    invented_count: u64,
    /// The last season that ended with over 10% of the animals performing it.
    last_common_season: Option<u64>,
    /// The last complete season could have inherited it from there.
    is_lost: bool,
    /// The fraction of the animals that perform it at the end of each of the overview's `task_seasons`.
    shares: Vec<f32>,
}

impl TaskOverview {
    /// `samples` is by season. A season can pass a task on to those `draw_lag` or more later.
    pub fn new(
        tables: &TaskTables,
        samples: &BTreeMap<u64, Vec<Sample>>,
        ended_seasons: &[SeasonRow],
        phylogeny: &[PhylogenyRow],
        draw_lag: u64,
        load_names: impl Fn(u64) -> SpeciesNames,
    ) -> TaskOverview {
        let all_seasons: Vec<u64> = samples.keys().copied().collect();
        let seasons: Vec<u64> = downsample(&all_seasons, MAX_POINTS).copied().collect();
        let find_row =
            |id: u64| phylogeny.binary_search_by_key(&id, |row| row.id).ok().map(|index| &phylogeny[index]);
        let mut tasks = IndexMap::<String, TaskOverSeasons>::new();
        let mut counts = HashMap::<u64, TaskCounts>::new();
        for (&season, samples) in samples {
            let last_sample = samples[samples.len() - 1];
            for record in tables.list_tasks(season, &[last_sample]) {
                let task = tasks.entry(record.name.clone()).or_insert_with(|| TaskOverSeasons {
                    first: FirstPerformance::new(&record, season, find_row, &load_names(season)),
                    inherited_count: 0,
                    invented_count: 0,
                    last_common_season: None,
                    is_lost: false,
                    shares: vec![0.0; seasons.len()],
                });
                let counts = counts.entry(season).or_default();
                match record.first_episode.and_then(find_row).map(|row| row.depth) {
                    Some(0) => {
                        task.inherited_count += 1;
                        counts.inherited += 1;
                    }
                    Some(_) => task.invented_count += 1,
                    None => {}
                }
                if is_common_task(record.performers[0], last_sample.population) {
                    task.last_common_season = Some(season);
                    counts.common += 1;
                }
                if let Ok(index) = seasons.binary_search(&season) {
                    task.shares[index] = compute_share(record.performers[0], last_sample.population);
                }
            }
        }
        let mut tasks: Vec<_> = tasks.into_values().collect();
        tasks.sort_by_key(|task| (task.first.season, task.first.tick));
        // A season that has just begun has lost nothing yet.
        let last_complete = ended_seasons.iter().rfind(|row| row.stopped_because != StopReason::Interrupted);
        let last_season = last_complete.map(|row| row.season);
        for task in &mut tasks {
            task.is_lost =
                task.last_common_season.is_some_and(|season| Some(season + draw_lag) <= last_season);
        }
        let mut overview = TaskOverview { tasks, seasons, counts, sentences: Vec::new() };
        overview.sentences = overview.describe(last_season);
        overview
    }

    fn describe(&self, last_season: Option<u64>) -> Vec<String> {
        if self.tasks.is_empty() {
            return Vec::new();
        }
        let invented: Vec<_> =
            self.tasks.iter().map(|task| &task.first).filter(|first| !first.is_inherited()).collect();
        let mut sentence =
            format!("These seasons invented {}", format_count(invented.len() as u64, "logic task"));
        if let inherited_count @ 1.. = self.tasks.len() - invented.len() {
            sentence += &format!(", and inherited {inherited_count} from their founders");
        }
        let mut sentences = vec![sentence + "."];
        if let Some(first) = invented.last() {
            let (task, season, tick) = (&first.task, first.season, format_thousands(first.tick));
            sentences.push(format!(
                "The latest, `{task}`, came in season {season} at tick {tick}{}.",
                first.describe_origin()
            ));
        }
        if let Some(season) = last_season {
            let TaskCounts { inherited, common } = self.counts.get(&season).copied().unwrap_or_default();
            sentences.push(format!(
                "Season {season} inherited {} from its founders, and ended with {common} in over 10% of the population.",
                format_count(inherited, "task")
            ));
        }
        let lost: Vec<_> =
            self.tasks.iter().filter(|task| task.is_lost).map(|task| task.first.task.clone()).collect();
        if !lost.is_empty() {
            sentences
                .push(format!("Common in an earlier season, but no longer: {}.", format_task_names(&lost)));
        }
        sentences
    }
}
