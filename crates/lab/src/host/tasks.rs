//! Runs a session's tasks.

use refugium_genebank_model::report::Batch;
use refugium_runner::bank::LazyBank;
use refugium_scenario::resources::{ResourceLoader, find_species};
use refugium_scenario::{Error, Result};
use refugium_session::effect::{Task, TaskOutput, WorldUpdate};
use refugium_session::world::{LabWorld, Origin};
use refugium_simulation::run::Run;

use super::banks::{self, WorldReporter};
use crate::platform::Platform;
use crate::store::worlds::{SaveOutcome, WorldStore};

/// What a task may use, as it was when the task started.
#[derive(Clone)]
pub struct TaskContext<P> {
    pub platform: P,
    /// The genebank for new worlds.
    pub bank: LazyBank,
    /// The genebank to return to on leaving a shared one.
    pub own_bank: LazyBank,
    /// Of the current world.
    pub reporter: Option<WorldReporter>,
}

pub(super) enum TaskResult {
    Output(TaskOutput),
    World(Box<PreparedWorld>),
    BankSelected(LazyBank),
}

/// A world that a session can open without blocking.
pub struct PreparedWorld {
    pub world: LabWorld,
    pub notice: Option<Error>,
    pub reporter: Option<WorldReporter>,
    /// The reports to send once it is open.
    pub unsent: Vec<Batch>,
    pub is_paused: bool,
}

impl<P: Platform> TaskContext<P> {
    pub(super) async fn run_task(&self, task: Task) -> Result<TaskResult> {
        let store = WorldStore::new(&self.platform);
        let output = match task {
            Task::SaveWorld(update) => self.save_world(*update).await?,
            Task::LoadWorld { id } => return self.load_world(&id).await.map(TaskResult::World),
            Task::CreateWorld(recipe, origin) => {
                let created =
                    self.create_world(origin, |resources, entropy| recipe.start_run(resources, entropy));
                return created.await.map(TaskResult::World);
            }
            Task::LoadCache { world_id, branch_id } => {
                TaskOutput::Cache(store.load_cache(&world_id, branch_id).await)
            }
            Task::DeleteWorlds { ids } => {
                store.delete_worlds(&ids).await?;
                TaskOutput::Done
            }
            Task::DismissHint => {
                // At worst the hint is shown again.
                let _ = store.record_hint_seen().await;
                TaskOutput::Done
            }
            Task::FindSpecies { name, kind } => {
                TaskOutput::Species(Box::new(find_species(&name, kind, &self.bank)?.into()))
            }
            Task::EditLabel { species, edit } => {
                // The edit applies to the label as another lab may have left it.
                self.platform.sync_bank().await?;
                let output = banks::edit_label(&self.bank, &species, &edit)?;
                self.platform.sync_bank().await?;
                output
            }
            Task::JoinBank { url, token } => {
                return self.platform.join_bank(url.trim(), token.trim()).await.map(TaskResult::BankSelected);
            }
            Task::LeaveBank => {
                self.platform.leave_bank().await?;
                return Ok(TaskResult::BankSelected(self.own_bank.clone()));
            }
        };
        Ok(TaskResult::Output(output))
    }

    pub async fn load_world(&self, id: &str) -> Result<Box<PreparedWorld>> {
        let bank = banks::format_location(self.bank.location()).unwrap_or_default();
        let (world, unsent) = WorldStore::new(&self.platform).load_world(id, &bank, &P::read_clock).await?;
        self.prepare_world(world, unsent, None)
    }

    /// `start` gets the genebank and random entropy.
    pub(crate) async fn create_world(
        &self,
        origin: Origin,
        start: impl FnOnce(&dyn ResourceLoader, u64) -> Result<Run>,
    ) -> Result<Box<PreparedWorld>> {
        // The draw should see the latest scores. The status shows why it could not.
        if let Some(reporter) = &self.reporter {
            let _ = reporter.queue.finish();
        }
        let _ = self.platform.sync_bank().await;
        let entropy = P::generate_entropy()?;
        let (run, notice) =
            banks::start_with_fallback(&self.bank, &self.bank, |resources| start(resources, entropy))?;
        self.prepare_run(run, origin, Vec::new(), notice)
    }

    pub fn prepare_run(
        &self,
        run: Run,
        origin: Origin,
        unsent: Vec<Batch>,
        notice: Option<Error>,
    ) -> Result<Box<PreparedWorld>> {
        self.prepare_world(
            LabWorld::new(self.generate_world_id()?, origin, run, &P::read_clock),
            unsent,
            notice,
        )
    }

    async fn save_world(&self, update: WorldUpdate) -> Result<TaskOutput> {
        // Reports that this fails to store are saved with the world.
        let _ = self.platform.sync_bank().await;
        let unsent = self.reporter.as_ref().and_then(|reporter| {
            Some((banks::format_location(&reporter.location)?, reporter.queue.list_unsent()))
        });
        Ok(match WorldStore::new(&self.platform).save_world(update, unsent.as_ref()).await? {
            SaveOutcome::Saved { cache_error } => TaskOutput::Saved { cache_error },
            SaveOutcome::Conflict => TaskOutput::SaveConflict { unused_id: self.generate_world_id()? },
        })
    }

    fn prepare_world(
        &self,
        world: LabWorld,
        unsent: Vec<Batch>,
        notice: Option<Error>,
    ) -> Result<Box<PreparedWorld>> {
        let reporter =
            banks::open_reporter(&self.platform, world.history.run(), &self.bank, self.reporter.clone())?;
        Ok(Box::new(PreparedWorld { world, notice, reporter, unsent, is_paused: false }))
    }

    /// Returns an id that no other lab generates. Ids sort by creation time.
    fn generate_world_id(&self) -> Result<String> {
        Ok(format!("{}-{:08x}", self.platform.read_unix_time().as_micros(), P::generate_entropy()? as u32))
    }
}
