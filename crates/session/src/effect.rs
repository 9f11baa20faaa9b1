//! What a session asks its host to do. It does no I/O itself and never waits for any.

use std::collections::BTreeMap;
use std::sync::Arc;

use refugium_genebank_model::label::LabelEdit;
use refugium_genebank_model::report::Batch;
use refugium_genome::SpeciesId;
use refugium_scenario::animal_group::AnimalGroup;
use refugium_scenario::config::ScenarioConfig;
use refugium_scenario::error::{Error, Result};
use refugium_scenario::kind::WorldKind;
use refugium_scenario::resolved::Scenario;
use refugium_scenario::resources::{Draw, ResourceLoader};
use refugium_simulation::run::Run;

use crate::protocol::request::Reply;
use crate::record::WorldRecordV1;
use crate::world::{LabWorld, Origin};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ClientId(pub u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TaskId(pub(crate) u64);

pub enum Effect {
    SendReply(ClientId, Reply),
    /// The encoding is described in [`crate::protocol`].
    SendFrame(ClientId, Vec<u8>),
    /// For the genebank of the current world.
    SendReports(Vec<Batch>),
    /// The world with this id is now the current one.
    WorldOpened(String),
    /// The host passes the result to `Session::complete_task`. Tasks may complete in any order.
    StartTask(TaskId, Task),
}

/// Each variant names the [`TaskOutput`] that it expects; the others expect `Done`.
pub enum Task {
    /// `Saved` or `SaveConflict`.
    SaveWorld(Box<WorldUpdate>),
    /// `World`.
    LoadWorld {
        id: String,
    },
    /// `Cache`.
    LoadCache {
        world_id: String,
        branch_id: u64,
    },
    DeleteWorlds {
        ids: Vec<String>,
    },
    DismissHint,
    /// `World`. The draw must see the reports sent so far.
    CreateWorld(Box<WorldRecipe>, Origin),
    /// `Species`.
    FindSpecies {
        name: String,
        kind: WorldKind,
    },
    /// `Label`.
    EditLabel {
        species: String,
        edit: LabelEdit,
    },
    JoinBank {
        url: String,
        token: String,
    },
    LeaveBank,
}

pub enum TaskOutput {
    Done,
    /// The world is saved even if a cache could not be.
    Saved {
        cache_error: Option<Error>,
    },
    /// Nothing was written, because another lab has changed or deleted the world.
    SaveConflict {
        unused_id: String,
    },
    /// `notice` says how the world differs from what was asked for.
    World {
        world: Box<LabWorld>,
        notice: Option<Error>,
    },
    Cache(Option<Vec<u8>>),
    Species(Box<AnimalGroup>),
    Label {
        species: SpeciesId,
        nickname: Option<String>,
    },
}

/// The changes to one saved world.
pub struct WorldUpdate {
    pub id: String,
    /// The store must check [`WorldRecordV1::is_successor_of`] and write this as one atomic step.
    pub record: WorldRecordV1,
    /// The scenarios that have changed, by branch id.
    pub scenarios: BTreeMap<u64, Scenario>,
    /// The store may evict these at any time.
    pub caches: BTreeMap<u64, Arc<[u8]>>,
}

pub enum WorldRecipe {
    Config(ScenarioConfig),
    NextSeason(Box<Scenario>, Draw),
}

/// What the host knows of the genebanks without asking them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BankStatus {
    /// The location of the genebank for new worlds.
    pub selected: Option<String>,
    pub is_shared: bool,
    /// The location of the genebank that receives the current world's reports.
    pub reporting: Option<String>,
    /// Why reports are not arriving, with the remedy as its help.
    pub delivery_error: Option<Error>,
    /// No more reports fit in memory, so the world must pause.
    pub is_full: bool,
}

impl WorldRecipe {
    /// `entropy` gives the seed if the recipe has none.
    pub fn start_run(&self, resources: &dyn ResourceLoader, entropy: u64) -> Result<Run> {
        match self {
            WorldRecipe::Config(config) => Run::from_config(config, resources, Draw::Bank, entropy),
            WorldRecipe::NextSeason(scenario, draw) => {
                Run::new(scenario.build_next_season(resources, *draw)?)
            }
        }
    }
}
