//! When a run ends, and what its season came to. [`Scenario::build_next_season`] gives its successor.
//!
//! [`Scenario::build_next_season`]: refugium_scenario::resolved::Scenario::build_next_season

use serde::{Deserialize, Serialize};

use crate::diagnosis::{Diagnosis, diagnose_run};
use crate::leader::{Leader, list_leaders};
use crate::run::Run;
use crate::sample::Sample;

/// Which conditions end a run. Extinction always does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SeasonPolicy {
    pub ends_at_last_tick: bool,
    pub ends_at_stall: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StopReason {
    /// It reached the scenario's last tick.
    Ticks,
    DiedOut,
    Stalled,
    Interrupted,
}

impl SeasonPolicy {
    /// Runs through a stall, as each run of a sweep does.
    pub const SINGLE_RUN: SeasonPolicy = SeasonPolicy { ends_at_last_tick: true, ends_at_stall: false };
    /// `run --seasons`.
    pub const SEASONS: SeasonPolicy = SeasonPolicy { ends_at_last_tick: true, ends_at_stall: true };
    /// The lab, whose worlds have no last tick.
    pub const OPEN_ENDED: SeasonPolicy = SeasonPolicy { ends_at_last_tick: false, ends_at_stall: true };
    /// For a caller that gives the last tick itself.
    pub const UNTIL_EXTINCTION: SeasonPolicy =
        SeasonPolicy { ends_at_last_tick: false, ends_at_stall: false };

    pub fn find_stop_reason(self, run: &Run) -> Option<StopReason> {
        if self.ends_at_stall && run.has_just_stalled() {
            Some(StopReason::Stalled)
        } else if run.is_dead() {
            Some(StopReason::DiedOut)
        } else if self.ends_at_last_tick && run.tick() >= run.scenario().ticks.get() {
            Some(StopReason::Ticks)
        } else {
            None
        }
    }

    /// The next tick at which this policy may end a living run.
    pub(crate) fn find_next_stop(self, run: &Run) -> u64 {
        let last_tick = if self.ends_at_last_tick { run.scenario().ticks.get() } else { u64::MAX };
        if self.ends_at_stall { last_tick.min(run.next_stall_check()) } else { last_tick }
    }
}

impl StopReason {
    /// As JSON and CSV outputs have it.
    pub fn name(self) -> &'static str {
        match self {
            StopReason::Ticks => "ticks",
            StopReason::DiedOut => "died_out",
            StopReason::Stalled => "stalled",
            StopReason::Interrupted => "interrupted",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct SeasonEnd {
    /// Counted from 1.
    pub season: u64,
    pub stop: StopReason,
    pub sample: Sample,
    pub leader: Option<Leader>,
    pub diagnosis: Option<Diagnosis>,
    /// Given once for each sequence of consecutive early stalls.
    pub advice: Option<String>,
}

/// Counts seasons, and detects that they keep stalling early.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SeasonCounter {
    pub completed_count: u64,
    /// The number of consecutive early stalls up to the latest season.
    pub early_stall_count: u64,
}

/// A stall is early below this mean generation. Ticks would mislead, since hoarders can take many ticks
/// over few generations.
const EARLY_STALL_GENERATION: f64 = 100.0;
const EARLY_STALLS_BEFORE_ADVICE: u64 = 3;

impl SeasonCounter {
    /// Counted from 1.
    pub fn current_season(self) -> u64 {
        self.completed_count + 1
    }

    /// Also returns the counter for the next season.
    pub fn end_season(self, run: &Run, stop: StopReason) -> (SeasonEnd, SeasonCounter) {
        let sample = run.sample();
        let is_early = sample.animals.is_some_and(|animals| animals.generation < EARLY_STALL_GENERATION);
        let early_stall_count = match stop {
            StopReason::Stalled if is_early => self.early_stall_count + 1,
            StopReason::Interrupted => self.early_stall_count,
            StopReason::Stalled | StopReason::Ticks | StopReason::DiedOut => 0,
        };
        let next = SeasonCounter { completed_count: self.completed_count + 1, early_stall_count };
        let end = SeasonEnd {
            season: self.current_season(),
            stop,
            sample,
            leader: list_leaders(run.into(), 1).pop(),
            diagnosis: diagnose_run(run),
            advice: next.build_advice().filter(|_| early_stall_count == EARLY_STALLS_BEFORE_ADVICE),
        };
        (end, next)
    }

    pub fn build_advice(self) -> Option<String> {
        if self.early_stall_count < EARLY_STALLS_BEFORE_ADVICE {
            return None;
        }
        Some(format!(
            "{} seasons in a row stalled early. The draw favours species that never die out, and those \
             are often the ones that freeze a world. Start afresh with `--draw founders`, let the old \
             die with `--set rules.mortality=1e-4`, or run the `meadow`, where hoarders starve.",
            self.early_stall_count
        ))
    }
}
