//! Format 2: format 1 without the world's copy of the rules, followed by named sections.
//!
//! A new setting needs no change here. Other new state gets a new section, which is written only when it
//! differs from its default. A released section is frozen: to change one, give it a new name.

use std::collections::BTreeMap;

use refugium_animals::{self as animals, StateExtensions, Task};
use refugium_genome::SpeciesId;
use refugium_scenario::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::format_v1::{self, Deaths};
use super::framing::{build_corruption_error, build_newer_release_error};
use super::stored::{Stored, define_stored};
use crate::run::{Run, RunState};
use crate::{collapse, sample, scoring};

/// [`Sections`] and the job's state follow it.
pub(super) type Payload = format_v1::Payload<format_v1::World<(), (), ()>>;

/// The postcard encoding of each section, by name.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Sections(BTreeMap<String, Vec<u8>>);

const HISTORY_FORKS: &str = "history_forks";
define_stored! { struct HistoryFork as scoring::HistoryFork { tick: u64, hash: u64, placed_species: Option<SpeciesId> } }

const COLLAPSE_TRACKER: &str = "collapse_tracker";
define_stored! { struct CollapseTracker as collapse::CollapseTracker {
    baseline: Counters, suspect: Option<SuspectEvent>, latest: Counters, mean_population: u64, interval: u64
}}
define_stored! { struct SuspectEvent as collapse::SuspectEvent { index: usize, before: Counters } }
define_stored! { struct Counters as sample::Counters {
    tick: u64, population: u64, births: u64, true_births: u64, deaths: Deaths
}}

const WALLS: &str = "walls";
const FERTILITY: &str = "fertility";
const ANIMAL_TASKS: &str = "animal_tasks";
const TASK_FIRSTS: &str = "task_firsts";
const MARKS: &str = "marks";
const PARENT_AGE_SUM: &str = "parent_age_sum";

define_stored! { struct TaskFirst as animals::TaskFirst { task: Task, tick: u64, episode: u64, species: SpeciesId } }

impl Sections {
    pub fn from_run(run: &Run) -> Sections {
        let state = &run.state;
        let mut sections = Sections::default();
        sections.insert::<Vec<HistoryFork>>(HISTORY_FORKS, state.history_forks.clone());
        sections.insert::<CollapseTracker>(COLLAPSE_TRACKER, state.collapse_tracker.clone());
        if let Some(world) = run.world().animals() {
            let StateExtensions { walls, fertility, animal_tasks, task_firsts, marks, parent_age_sum } =
                world.state_extensions();
            sections.insert::<Vec<bool>>(WALLS, walls);
            sections.insert::<Vec<u8>>(FERTILITY, fertility);
            sections.insert::<Vec<u128>>(ANIMAL_TASKS, animal_tasks);
            sections.insert::<Vec<TaskFirst>>(TASK_FIRSTS, task_firsts);
            sections.insert::<Vec<u32>>(MARKS, marks);
            sections.insert::<u128>(PARENT_AGE_SUM, parent_age_sum);
        }
        sections
    }

    pub fn take_world_extensions(&mut self) -> Result<StateExtensions> {
        Ok(StateExtensions {
            walls: self.remove::<Vec<bool>>(WALLS)?,
            fertility: self.remove::<Vec<u8>>(FERTILITY)?,
            animal_tasks: self.remove::<Vec<u128>>(ANIMAL_TASKS)?,
            task_firsts: self.remove::<Vec<TaskFirst>>(TASK_FIRSTS)?,
            marks: self.remove::<Vec<u32>>(MARKS)?,
            parent_age_sum: self.remove::<u128>(PARENT_AGE_SUM)?,
        })
    }

    /// Refuses an unknown section, since the run would continue differently without it.
    pub fn restore_run_state(mut self, state: &mut RunState) -> Result<()> {
        state.history_forks = self.remove::<Vec<HistoryFork>>(HISTORY_FORKS)?;
        state.collapse_tracker = self.remove::<CollapseTracker>(COLLAPSE_TRACKER)?;
        match self.0.keys().next() {
            Some(name) => Err(build_newer_release_error(format!("has the unknown section {name:.64?}"))),
            None => Ok(()),
        }
    }

    fn insert<T: Stored<Live: Default> + Serialize>(&mut self, name: &str, value: T::Live) {
        let encode = |value| postcard::to_vec(&T::from_live(value)).expect("plain data");
        let bytes = encode(value);
        if bytes != encode(T::Live::default()) {
            self.0.insert(name.into(), bytes);
        }
    }

    fn remove<T: Stored<Live: Default> + DeserializeOwned>(&mut self, name: &str) -> Result<T::Live> {
        let Some(bytes) = self.0.remove(name) else { return Ok(T::Live::default()) };
        match postcard::from_bytes::<T>(&bytes) {
            Ok(stored) => Ok(stored.into_live()),
            Err(_) => Err(build_corruption_error(format!("its section {name:?} cannot be decoded"))),
        }
    }
}
