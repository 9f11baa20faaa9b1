//! Goes to any step of a life, forwards or backwards, by replaying it. It keeps no state.

use refugium_animals::{Animal, Executing};
use refugium_genome::Op;
use refugium_scenario::format::format_thousands;
use refugium_scenario::{Error, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use super::format::{TraceStep, describe_death};
use super::state::DebuggerState;
use crate::habitat::Habitat;
use crate::sandbox::{Sandbox, SandboxOptions};
use crate::step::{Effect, Origin, Step};
use crate::subject::GenomeUnderTest;
use crate::tracer::Observer;

/// The most steps that a trace lists, or that the debugger goes through.
pub(super) const MAX_STEPS: u64 = 1_000_000;
const RECENT_STEP_COUNT: u64 = 8;

#[derive(Clone, Copy)]
pub struct Debugger<'a> {
    pub subject: &'a GenomeUnderTest,
    pub habitat: &'a Habitat,
    pub sandbox_options: &'a SandboxOptions,
    /// Lines of the source. The animal is stopped before it executes one of them.
    pub breakpoints: &'a [usize],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StepCommand {
    /// To the step itself.
    #[default]
    Stay,
    /// On to the next breakpoint or, if none is set, to the next `divide`.
    Forward,
    /// Back to the last such place, or to the start.
    Backward,
}

impl Debugger<'_> {
    /// The state that `command` leads to from the one after `step` instructions, or else the last state.
    pub fn seek(&self, step: u64, command: StepCommand) -> Result<DebuggerState> {
        let step = step.min(MAX_STEPS);
        let mut search = BreakpointSearch { debugger: self, from: step, command, count: 0, found: None };
        self.replay(&mut search)?;
        let target = match command {
            StepCommand::Stay => step,
            StepCommand::Forward => search.found.unwrap_or(MAX_STEPS),
            StepCommand::Backward => search.found.unwrap_or(0),
        };
        let target = target.min(search.count);
        let mut capture =
            StateCapture { subject: self.subject, target, count: 0, recent: Vec::new(), state: None };
        let sandbox = self.replay(&mut capture)?;
        let StateCapture { state, recent, count, .. } = capture;
        let mut state = state.unwrap_or_default();
        if count == target {
            if let Some(animal) = sandbox.subject() {
                state = DebuggerState::capture(self.subject, &sandbox.world, animal, sandbox.origins());
            }
            let watched =
                || format!("The debugger stops here, at tick {}.", format_thousands(sandbox.world.tick()));
            (state.next_thread, state.ending) =
                (None, Some(describe_death(&sandbox).unwrap_or_else(watched)));
        }
        Ok(DebuggerState { step: target, recent, notes: self.habitat.describe_sandbox_settings(), ..state })
    }

    fn replay(&self, observer: &mut impl Observer) -> Result<Sandbox> {
        let mut sandbox = Sandbox::new(self.subject.genome(), self.habitat, self.sandbox_options)?;
        sandbox.run(self.habitat.max_ticks(self.subject.genome()), observer);
        Ok(sandbox)
    }

    fn stops_before(&self, step: &Step) -> bool {
        match self.breakpoints {
            [] => {
                step.word.is_some_and(|word| word.op() == Op::Divide)
                    && !matches!(step.effect, Effect::Died(_))
            }
            lines => step.origin.is_some_and(|address| lines.contains(&self.subject.line(address))),
        }
    }
}

pub(super) fn check_line(subject: &GenomeUnderTest, line: usize) -> Result<()> {
    let error = || Error::input(format!("there is no instruction on line {line} of {}", subject.name));
    subject.listing.lines.binary_search(&line).map(drop).map_err(|_| error())
}

/// Finds the number of steps before the place to stop at.
struct BreakpointSearch<'a> {
    debugger: &'a Debugger<'a>,
    from: u64,
    command: StepCommand,
    count: u64,
    found: Option<u64>,
}

impl Observer for BreakpointSearch<'_> {
    fn on_step(&mut self, step: Step, _: Option<(Animal, i64)>) {
        let is_candidate = match self.command {
            StepCommand::Stay => false,
            StepCommand::Forward => self.count > self.from && self.found.is_none(),
            StepCommand::Backward => self.count < self.from,
        };
        if is_candidate && self.debugger.stops_before(&step) {
            self.found = Some(self.count);
        }
        self.count += 1;
    }

    fn is_done(&self) -> bool {
        match self.command {
            StepCommand::Forward => self.found.is_some() || self.count >= MAX_STEPS,
            _ => self.count >= self.from,
        }
    }
}

struct StateCapture<'a> {
    subject: &'a GenomeUnderTest,
    target: u64,
    count: u64,
    recent: Vec<TraceStep>,
    state: Option<DebuggerState>,
}

impl Observer for StateCapture<'_> {
    fn before_step(&mut self, executing: &Executing, origins: &[Origin]) {
        // The state before the target stands in for it if the animal does not live to see it.
        if (self.count..=self.count + 1).contains(&self.target) {
            let state = DebuggerState::capture(self.subject, executing.world, executing.animal, origins);
            self.state = Some(DebuggerState { next_thread: Some(executing.thread + 1), ..state });
        }
    }

    fn on_step(&mut self, step: Step, after: Option<(Animal, i64)>) {
        self.count += 1;
        if (self.count..self.count + RECENT_STEP_COUNT).contains(&self.target) {
            self.recent.push(TraceStep::new(self.subject, self.count, &step, after));
        }
    }

    fn is_done(&self) -> bool {
        self.count > self.target
    }
}
