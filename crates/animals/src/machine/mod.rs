//! The virtual machine inside one animal. Nothing here knows the world.

mod concrete;
mod instructions;
mod memory;
mod mutation;
mod operator;
mod stack;
mod thread;

use refugium_genome::Word;
use smallvec::SmallVec;

pub(crate) use concrete::ConcreteContext;
pub(crate) use instructions::{
    Context, Step, complete_alloc, complete_divide, execute_local, get_child_range, get_search,
};
pub(crate) use memory::{Direction, LabelCache, find_label};
pub use mutation::MutationSampler;
pub(crate) use mutation::apply_mutation;
pub(crate) use operator::Operator;
pub(crate) use stack::{STACK_SIZE, Stack};
pub use thread::Thread;
pub(crate) use thread::{Core, REGISTER_COUNT, Registers};

/// An animal's memory and threads, as the rules describe them.
#[derive(Clone, Debug)]
pub(crate) struct Machine {
    /// That of its species.
    pub tag: i32,
    pub memory: Vec<Word>,
    /// Oldest first.
    pub threads: SmallVec<Thread, 1>,
}

impl Machine {
    /// That of an animal born or placed in `tick`.
    pub fn new(genome: &[Word], tag: i32, tick: u64) -> Machine {
        Machine { tag, memory: genome.to_vec(), threads: SmallVec::from_iter([Thread::new(0, tick)]) }
    }
}
