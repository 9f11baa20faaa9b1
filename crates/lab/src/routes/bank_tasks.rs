//! The logic tasks of a bank's species. A bank does not store them, so each genome is run in a sandbox.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use refugium_genebank::Bank;
use refugium_genome::{InstructionSet, SpeciesId};
use refugium_scenario::{Error, Result};
use serde::Deserialize;

use crate::job::{Job, JobRunner, build_named_habitat};
use crate::message::{Response, parse_json};
use crate::wire::SpeciesTasks;

const MAX_SPECIES_COUNT: usize = 50;
const MAX_CACHE_LENGTH: usize = 20_000;

/// The names of the tasks by habitat and species, which decide them in any bank.
type Cache = BTreeMap<(String, SpeciesId), Vec<String>>;

#[derive(Deserialize)]
pub struct TasksQuery {
    habitat: String,
    /// Ids, separated by commas.
    species: String,
}

pub async fn list_species_tasks(bank: &Bank, jobs: &impl JobRunner, query: TasksQuery) -> Result<Response> {
    let TasksQuery { habitat, species } = query;
    let ids: Vec<&str> = species.split_terminator(',').collect();
    if ids.len() > MAX_SPECIES_COUNT {
        let message = format!("`species` has {} ids, but at most {MAX_SPECIES_COUNT} fit", ids.len());
        return Err(Error::input(message));
    }
    if !is_logic_habitat(bank, &habitat)? {
        return Ok(Response::from_json(&SpeciesTasks { tasks: None }));
    }
    let mut tasks = BTreeMap::new();
    let mut uncached = Vec::new();
    for id in ids {
        let species_id =
            SpeciesId::from_hex(id).ok_or_else(|| Error::input(format!("`{id}` is not a species' id")))?;
        let cached = lock_cache().get(&(habitat.clone(), species_id)).cloned();
        match cached {
            Some(names) => drop(tasks.insert(id.into(), names)),
            None => uncached.push((id, bank.find_species("", id)?.genome)),
        }
    }
    if !uncached.is_empty() {
        let genomes = uncached.iter().map(|(_, genome)| genome.clone()).collect();
        let response = jobs.run_job(Job::Tasks { habitat: habitat.clone(), genomes }).await?;
        if !response.is_success() {
            return Ok(response);
        }
        let mut cache = lock_cache();
        if cache.len() >= MAX_CACHE_LENGTH {
            cache.clear();
        }
        for ((id, genome), names) in uncached.into_iter().zip(parse_json::<Vec<Vec<String>>>(&response.body)?)
        {
            cache.insert((habitat.clone(), genome.id()), names.clone());
            tasks.insert(id.into(), names);
        }
    }
    Ok(Response::from_json(&SpeciesTasks { tasks: Some(tasks) }))
}

/// False also for a habitat that `bank` lacks, or whose rules are unknown to this version.
fn is_logic_habitat(bank: &Bank, name: &str) -> Result<bool> {
    let has_logic = build_named_habitat(name).is_ok_and(|it| it.instruction_set() == InstructionSet::Logic);
    Ok(has_logic && bank.list_habitats()?.iter().any(|listed| listed.name == name))
}

fn lock_cache() -> MutexGuard<'static, Cache> {
    static CACHE: Mutex<Cache> = Mutex::new(BTreeMap::new());
    CACHE.lock().unwrap_or_else(PoisonError::into_inner)
}
