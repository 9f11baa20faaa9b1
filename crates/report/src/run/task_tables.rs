//! The logic tasks of each season, from `tasks.csv` and `events.csv`.

use std::collections::HashMap;

use indexmap::IndexMap;
use refugium_runner::records::groups::TaskRow;
use refugium_runner::records::rows::{EventRow, TASK_EVENT};
use refugium_simulation::sample::Sample;

use super::records::TaskRecord;

pub struct TaskTables {
    /// By season and then by task, sorted by tick.
    rows: HashMap<u64, IndexMap<String, Vec<TaskRow>>>,
    /// By season and task.
    first_episodes: HashMap<(u64, String), u64>,
}

impl TaskTables {
    pub fn new(task_rows: Vec<TaskRow>, events: &[EventRow]) -> TaskTables {
        let mut rows = HashMap::<u64, IndexMap<_, Vec<_>>>::new();
        for row in task_rows {
            rows.entry(row.season).or_default().entry(row.task.clone()).or_default().push(row);
        }
        let firsts = events.iter().filter(|row| row.event == TASK_EVENT);
        let first_episodes = firsts.filter_map(|row| Some(((row.season, row.detail.clone()?), row.episode?)));
        TaskTables { rows, first_episodes: first_episodes.collect() }
    }

    /// A sample takes the latest row up to its tick, since a run in progress flushes its files separately.
    pub fn list_tasks(&self, season: u64, samples: &[Sample]) -> Vec<TaskRecord> {
        let mut tasks = Vec::new();
        for (name, rows) in self.rows.get(&season).into_iter().flatten() {
            let count_performers = |sample: &Sample| {
                let earlier_rows = &rows[..rows.partition_point(|row| row.tick <= sample.tick)];
                earlier_rows.last().map_or(0, |row| row.performers)
            };
            tasks.push(TaskRecord {
                name: name.clone(),
                first_tick: rows[0].first_tick,
                first_episode: self.first_episodes.get(&(season, name.clone())).copied(),
                performers: samples.iter().map(count_performers).collect(),
            });
        }
        tasks
    }
}
