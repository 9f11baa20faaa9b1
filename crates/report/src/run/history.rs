//! The records of a season, from the lab's history.

use std::collections::BTreeMap;

use refugium_animals::Task;
use refugium_history::history::History;
use refugium_runner::records::rows::PhylogenyRow;
use refugium_simulation::diagnosis::diagnose_run;
use refugium_simulation::tasks::sample_tasks;

use super::records::{Census, Coverage, Phylogeny, Picture, SeasonRecords, TaskRecord, Termination};

pub fn build_records(history: &History, season: u64) -> SeasonRecords {
    let run = history.run();
    let names = &history.names;
    let rows = history.list_phylogeny().into_iter();
    let rows = rows.map(|(episode, parent)| {
        PhylogenyRow::from_episode(episode, parent, season, &names.get_name(episode.family))
    });
    let mut phylogeny = Phylogeny::new(rows, names.clone());

    let mut censuses = Vec::new();
    let mut abundance = BTreeMap::new();
    let mut leader_changes = Vec::new();
    for point in history.points() {
        let tick = point.sample.tick;
        censuses.push(Census { tick, population: point.sample.population, counts: point.census.clone() });
        for species in &point.top_species {
            abundance.insert((species.episode, tick), species.population.into());
        }
        let leader = point.top_species.first();
        leader_changes.push((tick, leader.map(|leader| leader.episode)));
        if let Some(leader) = leader.filter(|leader| !phylogeny.rows.contains_key(&leader.episode)) {
            phylogeny.unlisted_names.insert(leader.episode, names.get_name(leader.species));
        }
    }
    let end_leader = leader_changes.last().and_then(|&(_, leader)| leader);
    let ticks = censuses[0].tick..=history.head_tick();
    let events = run.scenario().events.iter().filter(|event| ticks.contains(&event.tick));
    SeasonRecords {
        season,
        seed: Some(run.scenario().seed),
        samples: history.points().iter().map(|point| point.sample).collect(),
        censuses,
        abundance,
        leader_changes,
        end_leader_name: end_leader.map(|episode| phylogeny.get_name(episode)),
        phylogeny,
        timed_events: events.map(|event| (event.tick, event.to_string())).collect(),
        tasks: list_tasks(history),
        region_populations: history.points().iter().map(|point| point.region_populations.clone()).collect(),
        coverage: Coverage::default(),
        termination: diagnose_run(run).filter(|_| run.tick() == history.head_tick()).map(Termination::from),
        picture: Picture::from_run(run),
    }
}

/// Those that the run has performed by its current tick.
fn list_tasks(history: &History) -> Vec<TaskRecord> {
    let mut tasks = Vec::new();
    for sample in sample_tasks(history.run().world()).unwrap_or_default() {
        let index = Task::from_name(sample.name).expect("it names a task").index();
        let counts = history.points().iter().map(|point| point.task_performers.get(index));
        tasks.push(TaskRecord {
            name: sample.name.into(),
            first_tick: sample.first_tick,
            first_episode: Some(sample.first_episode),
            performers: counts.map(|count| count.map_or(0, |&count| count.into())).collect(),
        });
    }
    tasks
}
