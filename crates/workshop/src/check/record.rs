//! The record of one animal's life in a sandbox, from which a failure can be diagnosed.

use refugium_animals::{Animal, Cause};
use refugium_genome::{Genome, Op, Word};

use crate::behavior::Behavior;
use crate::sandbox::Sandbox;
use crate::step::{Child, DivideFailure, Effect, Step};
use crate::tracer::Observer;

/// Only reached within the tick limit if changed rules make an animal very rich.
const MAX_STEPS: u64 = 2_000_000;

#[derive(Default)]
pub(super) struct ExecutionRecord {
    pub ticks: u64,
    pub death: Option<Cause>,
    pub births: Vec<Birth>,
    /// What it has done since its last birth.
    pub attempt: ReplicationAttempt,
    pub threads: Vec<ThreadRecord>,
    pub last_move_tick: u64,
    /// The first step that killed an animal, and the first `divide` that an animal blocked.
    pub first_kill: Option<Step>,
    pub first_blocked_divide: Option<Step>,
    /// How often each word of the subject ran, by address.
    pub run_counts: Vec<u64>,
    last_step: Option<Step>,
    total_cost: i64,
    step_count: u64,
    stop_condition: StopCondition,
}

#[derive(Clone)]
pub(super) struct ThreadRecord {
    /// The latest step that executed a word of the subject.
    pub last_source_step: Option<Step>,
    /// The last tick in which it executed each word of the subject, by address.
    pub last_run_ticks: Vec<u64>,
}

#[derive(Default)]
pub(super) struct StopCondition {
    pub child_count: usize,
    /// One child with this genome also ends the recording.
    pub child_genome: Option<Genome>,
}

#[derive(Clone)]
pub(super) struct Birth {
    pub step: Step,
    pub child: Child,
    /// The cputime spent on instructions and memory since the parent's own birth.
    pub total_cost: i64,
    pub attempt: ReplicationAttempt,
}

/// The steps that went into one child.
#[derive(Clone, Default)]
pub(super) struct ReplicationAttempt {
    pub last_alloc: Option<Step>,
    /// The last `alloc` that added at least one word.
    pub successful_alloc: Option<Step>,
    pub failed_divide: Option<Step>,
    pub longest_sleep: Option<Step>,
    pub missed_label: Option<Step>,
    /// The first two and the last of the steps that were `copy` or `write`, fatal ones included.
    pub first_writes: Vec<Step>,
    pub last_write: Option<Step>,
    pub write_count: u64,
}

impl ExecutionRecord {
    pub fn record(
        mut sandbox: Sandbox,
        word_count: usize,
        max_ticks: u64,
        stop_condition: StopCondition,
    ) -> ExecutionRecord {
        let mut record =
            ExecutionRecord { run_counts: vec![0; word_count], stop_condition, ..Default::default() };
        sandbox.run(max_ticks, &mut record);
        record.ticks = sandbox.death().map_or(sandbox.world.tick(), |(tick, _)| tick);
        record.death = sandbox.death().map(|(_, cause)| cause);
        record
    }

    /// The births of `species` or, if there is none, all births.
    pub fn matching_births<'a>(&'a self, species: &'a Genome) -> impl Iterator<Item = &'a Birth> {
        let breeds_true = self.births.iter().any(|birth| birth.child.genome == *species);
        self.births.iter().filter(move |birth| !breeds_true || birth.child.genome == *species)
    }

    pub fn fatal_step(&self) -> Option<&Step> {
        self.last_step.as_ref().filter(|step| matches!(step.effect, Effect::Died(_)))
    }

    /// For each thread, the addresses that it executed in the second half of the life.
    pub fn list_recent_addresses(&self) -> Vec<Vec<usize>> {
        let list_addresses = |thread: &ThreadRecord| {
            (0..self.run_counts.len())
                .filter(|&address| thread.last_run_ticks[address] > self.ticks / 2)
                .collect()
        };
        self.threads.iter().map(list_addresses).collect()
    }
}

impl Observer for ExecutionRecord {
    fn on_step(&mut self, step: Step, _: Option<(Animal, i64)>) {
        self.step_count += 1;
        self.total_cost += step.cost;
        while self.threads.len() <= step.thread {
            self.threads.push(ThreadRecord {
                last_source_step: None,
                last_run_ticks: vec![0; self.run_counts.len()],
            });
        }
        if let Some(address) = step.origin {
            self.run_counts[address] += 1;
            let thread = &mut self.threads[step.thread];
            thread.last_run_ticks[address] = step.tick;
            thread.last_source_step = Some(step.clone());
        }
        self.attempt.record_step(&step);
        match &step.effect {
            Effect::Born(child) => self.births.push(Birth {
                step: step.clone(),
                child: (**child).clone(),
                total_cost: self.total_cost,
                attempt: std::mem::take(&mut self.attempt),
            }),
            Effect::Moved => self.last_move_tick = step.tick,
            Effect::Attacked { killed: true } => _ = self.first_kill.get_or_insert_with(|| step.clone()),
            Effect::DivideRefused(DivideFailure::Blocked) => {
                self.first_blocked_divide.get_or_insert_with(|| step.clone());
            }
            _ => {}
        }
        self.last_step = Some(step);
    }

    fn is_done(&self) -> bool {
        let is_expected =
            |birth: &Birth| Some(&birth.child.genome) == self.stop_condition.child_genome.as_ref();
        self.births.len() >= self.stop_condition.child_count
            || self.births.last().is_some_and(is_expected)
            || self.step_count >= MAX_STEPS
    }
}

impl ReplicationAttempt {
    fn record_step(&mut self, step: &Step) {
        let get_operand = |step: &Step| step.word.map_or(0, Word::operand);
        if step.is(Op::Sleep) && get_operand(step) > self.longest_sleep.as_ref().map_or(0, get_operand) {
            self.longest_sleep = Some(step.clone());
        }
        if step.word.is_some_and(|word| Behavior::from_op(word.op()) == Behavior::Store) {
            self.write_count += 1;
            if self.first_writes.len() < 2 {
                self.first_writes.push(step.clone());
            }
            self.last_write = Some(step.clone());
        }
        match step.effect {
            Effect::Allocated(1..) => {
                self.successful_alloc = Some(step.clone());
                self.last_alloc = Some(step.clone());
            }
            Effect::Allocated(_) | Effect::AllocRefused(_) => self.last_alloc = Some(step.clone()),
            Effect::DivideRefused(_) => self.failed_divide = Some(step.clone()),
            Effect::NoLabel => self.missed_label = Some(step.clone()),
            _ => {}
        }
    }
}
