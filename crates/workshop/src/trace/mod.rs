//! A life in the sandbox, instruction by instruction.

mod debugger;
mod format;
mod state;

use refugium_animals::Animal;
use refugium_scenario::Result;
use refugium_scenario::format::{format_count, format_thousands};
use schemars::JsonSchema;
use serde::Serialize;

use debugger::MAX_STEPS;
pub use debugger::{Debugger, StepCommand};
pub use format::TraceStep;
pub use state::{DebuggerState, MemoryWord, NeighborSquare, ThreadView};

use crate::habitat::Habitat;
use crate::limits::check_range;
use crate::sandbox::{Sandbox, SandboxOptions};
use crate::step::{Effect, Step};
use crate::subject::GenomeUnderTest;
use crate::tracer::Observer;

const MAX_TICKS: u64 = 100_000_000;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TraceOptions {
    /// Earlier ticks are run but not listed.
    pub from: u64,
    /// The last tick. Without one, the trace ends at the first birth that it lists, or after 2,000 steps.
    pub ticks: Option<u64>,
    /// If there are any, only the steps on these lines are listed.
    pub lines: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Trace {
    pub name: String,
    pub habitat: String,
    pub steps: Vec<TraceStep>,
    /// Why there are no more steps.
    pub ending: String,
    /// The settings in `habitat` that do not apply to a trace.
    pub notes: Vec<String>,
}

pub fn trace_genome(
    subject: &GenomeUnderTest,
    habitat: &Habitat,
    sandbox_options: &SandboxOptions,
    options: &TraceOptions,
) -> Result<Trace> {
    check_range("the first tick", options.from, 0..=MAX_TICKS)?;
    if let Some(ticks) = options.ticks {
        check_range("the last tick", ticks, options.from.max(1)..=MAX_TICKS)?;
    }
    let last_tick = options.ticks.unwrap_or(options.from + habitat.max_ticks(subject.genome()));
    options.lines.iter().try_for_each(|&line| debugger::check_line(subject, line))?;
    let mut sandbox = Sandbox::new(subject.genome(), habitat, sandbox_options)?;
    let mut collector = StepCollector { subject, options, count: 0, steps: Vec::new(), has_bred: false };
    sandbox.run(last_tick, &mut collector);
    let ending = format::describe_death(&sandbox).unwrap_or_else(|| {
        let tick = format_thousands(sandbox.world.tick());
        match collector.is_done() {
            true if collector.has_bred => format!("Stopped at a birth, on tick {tick}."),
            true => {
                format!(
                    "Stopped after {}, on tick {tick}.",
                    format_count(collector.steps.len() as u64, "step")
                )
            }
            false => format!("Stopped after tick {tick}."),
        }
    });
    Ok(Trace {
        name: subject.name.clone(),
        habitat: habitat.name.clone(),
        steps: collector.steps,
        ending,
        notes: habitat.describe_sandbox_settings(),
    })
}

struct StepCollector<'a> {
    subject: &'a GenomeUnderTest,
    options: &'a TraceOptions,
    count: u64,
    steps: Vec<TraceStep>,
    has_bred: bool,
}

impl Observer for StepCollector<'_> {
    fn on_step(&mut self, step: Step, after: Option<(Animal, i64)>) {
        self.count += 1;
        let TraceOptions { from, ticks, ref lines } = *self.options;
        let is_chosen = |address| lines.contains(&self.subject.line(address));
        if step.tick >= from && (lines.is_empty() || step.origin.is_some_and(is_chosen)) {
            self.has_bred |= ticks.is_none() && lines.is_empty() && matches!(step.effect, Effect::Born(_));
            self.steps.push(TraceStep::new(self.subject, self.count, &step, after));
        }
    }

    fn is_done(&self) -> bool {
        self.has_bred || self.steps.len() as u64 >= self.options.ticks.map_or(2000, |_| MAX_STEPS)
    }
}
