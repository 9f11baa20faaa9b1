//! Steps and deaths in words.

use refugium_animals::{Animal, Cause};
use refugium_genome::{Op, Word};
use refugium_scenario::format::{format_count, format_thousands};
use schemars::JsonSchema;
use serde::Serialize;

use crate::sandbox::Sandbox;
use crate::step::{DivideFailure, Effect, Origin, Step};
use crate::subject::GenomeUnderTest;

/// An instruction, and its thread and animal just after it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct TraceStep {
    /// Steps and threads count from 1.
    pub step: u64,
    pub tick: u64,
    pub thread: usize,
    pub address: i32,
    /// The line of the source that the word is, or is a copy of.
    pub line: Option<usize>,
    /// Empty outside memory.
    pub instruction: String,
    pub cputime: i64,
    pub read: i32,
    pub write: i32,
    /// From the bottom up.
    pub stack: Vec<i32>,
    /// What it did that the numbers do not show.
    pub note: String,
}

impl TraceStep {
    pub(super) fn new(
        subject: &GenomeUnderTest,
        number: u64,
        step: &Step,
        after: Option<(Animal, i64)>,
    ) -> TraceStep {
        let threads = after.map(|(animal, _)| animal.threads());
        let thread = threads.as_ref().map(|threads| &threads[step.thread]);
        TraceStep {
            step: number,
            tick: step.tick,
            thread: step.thread + 1,
            address: step.before.ip,
            line: step.origin.map(|address| subject.line(address)),
            instruction: step.word.map(|word| subject.format_word(word)).unwrap_or_default(),
            cputime: after.map_or(0, |(_, cputime)| cputime),
            read: thread.map_or(step.before.read, |thread| thread.read()),
            write: thread.map_or(step.before.write, |thread| thread.write()),
            stack: thread.map(|thread| thread.stack()).unwrap_or_default(),
            note: describe_effect(subject, step),
        }
    }
}

fn describe_effect(subject: &GenomeUnderTest, step: &Step) -> String {
    let format_address = |address: usize, origin: Origin| match origin {
        Some(origin) if origin == address => subject.format_location(origin),
        Some(origin) => format!("address {address}, a copy of {}", subject.format_location(origin)),
        None => format!("address {address}"),
    };
    match step.effect {
        Effect::None => String::new(),
        Effect::Found(address, origin) => format!("to {}", format_address(address, origin)),
        Effect::NoLabel => "finds no such label".into(),
        Effect::Allocated(words) => format!("buys {}", format_count(words as u64, "word")),
        Effect::AllocRefused(words) => format!("cannot buy {words} words"),
        Effect::Wrote { word, over } => {
            format!("`{}` to {}", subject.format_word(word), format_address(step.before.write as usize, over))
        }
        Effect::Born(ref child) => format!(
            "a child of {} with {} cputime: {}",
            format_count(child.genome.words().len() as u64, "word"),
            format_thousands(child.cputime as u64),
            if child.genome == *subject.genome() { "a true copy" } else { "another species" }
        ),
        Effect::DivideRefused(DivideFailure::NoWords) => {
            "fails: there are no words between the pointers".into()
        }
        Effect::DivideRefused(DivideFailure::Blocked) => "fails: the square ahead is taken".into(),
        Effect::DivideRefused(DivideFailure::TooPoor) => "fails: there is no cputime for the child".into(),
        Effect::Moved => "steps forward".into(),
        Effect::Attacked { killed: true } => "kills the animal ahead".into(),
        Effect::Attacked { killed: false } => "attacks the animal ahead, which lives".into(),
        Effect::ThreadStarted(origin) => {
            format!(
                "starts thread {} at {}",
                step.before.threads + 1,
                format_address(step.before.read as usize, origin)
            )
        }
        Effect::Died(Cause::Exhaustion) => "dies: out of cputime".into(),
        Effect::Died(_) => match step.word.map(Word::op) {
            None => "dies: there is no word here".into(),
            Some(Op::Read | Op::Copy) if !step.before.contains(step.before.read) => {
                "dies: the read pointer is outside memory".into()
            }
            Some(_) => "dies: the write pointer is outside memory".into(),
        },
    }
}

pub(super) fn describe_death(sandbox: &Sandbox) -> Option<String> {
    let (tick, cause) = sandbox.death()?;
    let how = match cause {
        Cause::Battle => "was killed",
        Cause::Exhaustion => "ran out of cputime",
        Cause::Fault => "died of a fault",
        Cause::Starvation => "starved",
        Cause::Mortality | Cause::Removed => "died",
    };
    Some(format!("It {how} on tick {}.", format_thousands(tick)))
}
