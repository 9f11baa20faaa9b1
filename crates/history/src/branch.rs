//! What is known of a branch without its timeline.

use refugium_scenario::resolved::Scenario;
use refugium_simulation::diagnosis::{TerminationKind, diagnose_run};
use refugium_simulation::run::Run;
use refugium_simulation::season::StopReason;

/// Enough to replay a branch from tick 0.
#[derive(Clone)]
pub struct Branch {
    pub info: BranchInfo,
    pub scenario: Scenario,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct BranchInfo {
    pub id: u64,
    /// The tick at which it left another branch.
    pub fork_tick: Option<u64>,
    /// The latest tick that it has reached.
    pub head_tick: u64,
    /// At `head_tick`.
    pub population: u64,
    /// Of its scenario, which only ever gains events.
    pub event_count: usize,
    pub ending: Option<Ending>,
    /// An action has made it live again after an ending.
    pub was_revived: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Ending {
    pub kind: TerminationKind,
    /// The tick at which the season policy ended the branch. A stalled one can run on past it.
    pub tick: u64,
    /// The diagnosis as a predicate: "died out at tick…, because…".
    pub description: String,
}

impl BranchInfo {
    /// `run` is at the branch's new head, and `stop` is the driver's verdict on it.
    pub(crate) fn record_head(&mut self, run: &Run, stop: Option<StopReason>) {
        self.head_tick = run.tick();
        self.population = run.world().population();
        self.event_count = run.scenario().events.len();
        if run.stalled_since().is_none() {
            self.ending.take_if(|ending| ending.kind == TerminationKind::Stalled);
        }
        if stop.is_some() && self.ending.is_none() {
            self.ending = diagnose_run(run).map(|diagnosis| Ending {
                kind: diagnosis.fate,
                tick: run.tick(),
                description: diagnosis.to_string(),
            });
        }
    }
}
