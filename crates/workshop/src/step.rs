//! One executed instruction, and what came of it.

use refugium_animals::{Animal, Cause};
use refugium_genome::{Genome, Op, Word};

/// The address in the subject's genome of the word that a word of memory is, or is a copy of.
/// Blank and computed words have none.
pub(crate) type Origin = Option<usize>;

#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub tick: u64,
    pub animal: u64,
    pub thread: usize,
    /// `None` if `ip` was outside memory.
    pub word: Option<Word>,
    pub origin: Origin,
    pub before: Registers,
    /// The cputime paid for the instruction and for any memory that it bought.
    pub cost: i64,
    pub effect: Effect,
}

/// The thread and its animal at one instant.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Registers {
    pub ip: i32,
    pub read: i32,
    pub write: i32,
    pub speed: u32,
    pub memory: usize,
    pub threads: usize,
    pub cputime: i64,
}

#[derive(Clone, Debug)]
pub(crate) enum Effect {
    None,
    /// `ip`, `read` or `write` went to the label at this address.
    Found(usize, Origin),
    NoLabel,
    Allocated(i32),
    AllocRefused(i32),
    /// By `copy` or `write`, over a word of this origin.
    Wrote {
        word: Word,
        over: Origin,
    },
    Born(Box<Child>),
    DivideRefused(DivideFailure),
    Moved,
    Attacked {
        killed: bool,
    },
    /// At a word of this origin.
    ThreadStarted(Origin),
    Died(Cause),
}

#[derive(Clone, Debug)]
pub(crate) struct Child {
    pub id: u64,
    pub genome: Genome,
    pub origins: Vec<Origin>,
    pub cputime: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DivideFailure {
    NoWords,
    Blocked,
    TooPoor,
}

impl Step {
    pub fn is(&self, op: Op) -> bool {
        self.word.is_some_and(|word| word.op() == op)
    }
}

impl Registers {
    pub fn from_thread(animal: Animal, thread: usize) -> Registers {
        let own = &animal.threads()[thread];
        Registers {
            ip: own.ip(),
            read: own.read(),
            write: own.write(),
            speed: own.speed(),
            memory: animal.memory_len(),
            threads: animal.threads().len(),
            cputime: animal.cputime(),
        }
    }

    pub fn contains(&self, pointer: i32) -> bool {
        (0..self.memory as i32).contains(&pointer)
    }
}
