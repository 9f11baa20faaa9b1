//! A host for tests, with a fake clock, a store in memory, no genebank and one client.

use std::cell::Cell;
use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use refugium_genebank_model::report::Batch;
use refugium_history::branch::Ending;
use refugium_history::history::History;
use refugium_scenario::resources::{BuiltInResources, find_species};
use refugium_scenario::{Error, Result};
use refugium_simulation::driver::Clock;
use refugium_simulation::run::Run;

use crate::effect::{ClientId, Effect, Task, TaskId, TaskOutput, WorldUpdate};
use crate::protocol::request::{Command, Reply, Request};
use crate::session::{Session, SessionOptions};
use crate::world::{LabWorld, Origin, StoredWorld};

pub const CLIENT: ClientId = ClientId(1);
/// Each reading of the fake clock advances it by this much.
const CLOCK_STEP: Duration = Duration::from_millis(1);

pub struct MemoryHost {
    pub session: Session,
    pub store: MemoryStore,
    pub now: Cell<Duration>,
    pub replies: Vec<Reply>,
    pub last_frame: Option<Vec<u8>>,
    pub reports: Vec<Batch>,
    /// Tasks wait here while `are_tasks_blocked`.
    pub tasks: VecDeque<(TaskId, Task)>,
    pub are_tasks_blocked: bool,
}

#[derive(Clone, Default)]
pub struct MemoryStore {
    pub worlds: BTreeMap<String, StoredWorld>,
    /// By world id and branch id.
    pub caches: BTreeMap<(String, u64), Vec<u8>>,
    pub is_read_only: bool,
    last_id: u64,
}

impl MemoryHost {
    /// The session starts paused.
    pub fn new(run: Run) -> MemoryHost {
        MemoryHost::with_store(run, MemoryStore::default())
    }

    pub fn with_store(run: Run, mut store: MemoryStore) -> MemoryHost {
        let clock = &|| Duration::ZERO;
        let saved_worlds = store.worlds.iter().rev().map(|(id, world)| world.record.to_summary(id)).collect();
        let world = LabWorld::new(store.generate_id(), Origin::new("test".into()), run, clock);
        let options = SessionOptions { is_paused: true, saved_worlds, ..SessionOptions::default() };
        MemoryHost {
            session: Session::new(world, options, clock),
            store,
            now: Cell::default(),
            replies: Vec::new(),
            last_frame: None,
            reports: Vec::new(),
            tasks: VecDeque::new(),
            are_tasks_blocked: false,
        }
    }

    pub fn history(&self) -> &History {
        &self.session.world().history
    }

    pub fn send_request(&mut self, request: Request) {
        self.session.handle_request(CLIENT, request, &|| read_clock(&self.now));
        self.run_effects();
    }

    /// Polls once, and then lets the delay that the session asked for pass.
    pub fn poll(&mut self) {
        let delay = self.session.poll(&|| read_clock(&self.now));
        self.now.update(|now| now + delay);
        self.run_effects();
    }

    /// Plays flat out until the season ends, and stops on that tick. Returns `None` after `max_tick`.
    pub fn run_until_season_end(&mut self, max_tick: u64) -> Option<Ending> {
        for command in [Command::Speed { ticks_per_second: None }, Command::Play] {
            self.send_request(Request::Command { id: 0, command });
        }
        while self.history().branch().ending.is_none() && self.history().run().tick() <= max_tick {
            self.poll();
        }
        self.history().branch().ending.clone()
    }

    pub fn run_effects(&mut self) {
        loop {
            for effect in self.session.take_effects() {
                match effect {
                    Effect::SendReply(_, reply) => self.replies.push(reply),
                    Effect::SendFrame(_, frame) => self.last_frame = Some(frame),
                    Effect::SendReports(batches) => self.reports.extend(batches),
                    Effect::WorldOpened(_) => {}
                    Effect::StartTask(id, task) => self.tasks.push_back((id, task)),
                }
            }
            let Some((id, task)) = self.tasks.pop_front_if(|_| !self.are_tasks_blocked) else { return };
            let clock = &|| read_clock(&self.now);
            self.session.complete_task(id, self.store.run_task(task, clock), clock);
        }
    }
}

fn read_clock(now: &Cell<Duration>) -> Duration {
    now.update(|now| now + CLOCK_STEP);
    now.get()
}

impl MemoryStore {
    fn generate_id(&mut self) -> String {
        self.last_id += 1;
        format!("{:04}", self.last_id)
    }

    fn run_task(&mut self, task: Task, clock: Clock) -> Result<TaskOutput> {
        Ok(match task {
            Task::SaveWorld(update) => self.save_world(*update)?,
            Task::LoadWorld { id } => {
                let stored =
                    self.worlds.get(&id).ok_or_else(|| Error::input("there is no such saved world"))?;
                let cache = self.caches.get(&(id.clone(), stored.record.current_branch_id));
                let world = LabWorld::restore(id, stored.clone(), cache.map(Vec::as_slice), clock)?;
                TaskOutput::World { world: Box::new(world), notice: None }
            }
            Task::LoadCache { world_id, branch_id } => {
                TaskOutput::Cache(self.caches.get(&(world_id, branch_id)).cloned())
            }
            Task::DeleteWorlds { ids } => {
                self.worlds.retain(|id, _| !ids.contains(id));
                TaskOutput::Done
            }
            Task::CreateWorld(recipe, origin) => {
                let run = recipe.start_run(&BuiltInResources, self.last_id)?;
                TaskOutput::World {
                    world: Box::new(LabWorld::new(self.generate_id(), origin, run, clock)),
                    notice: None,
                }
            }
            Task::FindSpecies { name, kind } => {
                TaskOutput::Species(Box::new(find_species(&name, kind, &BuiltInResources)?.into()))
            }
            Task::DismissHint => TaskOutput::Done,
            Task::EditLabel { .. } | Task::JoinBank { .. } | Task::LeaveBank => {
                return Err(Error::input("there is no genebank"));
            }
        })
    }

    fn save_world(
        &mut self,
        WorldUpdate { id, record, scenarios, caches }: WorldUpdate,
    ) -> Result<TaskOutput> {
        if self.is_read_only {
            return Err(Error::system("the store is read-only"));
        }
        if !record.is_successor_of(self.worlds.get(&id).map(|world| &world.record)) {
            return Ok(TaskOutput::SaveConflict { unused_id: self.generate_id() });
        }
        let mut all_scenarios = self.worlds.remove(&id).map(|world| world.scenarios).unwrap_or_default();
        all_scenarios.extend(scenarios);
        for (branch_id, cache) in caches {
            self.caches.insert((id.clone(), branch_id), cache.to_vec());
        }
        self.worlds.insert(id, StoredWorld { record, scenarios: all_scenarios });
        Ok(TaskOutput::Saved { cache_error: None })
    }
}
