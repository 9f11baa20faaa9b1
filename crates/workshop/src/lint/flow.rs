//! Where a thread can go in a genome, and what its stack can hold there, worked out without running it.

use foldhash::HashMap;
use refugium_genome::{Op, StackEffect, Word};

use crate::behavior::{Behavior, Pointer};

const STACK_SIZE: usize = 8;

pub(super) struct Flow<'a> {
    words: &'a [Word],
    /// The addresses of each label, in order.
    labels: HashMap<u32, Vec<usize>>,
    /// By address; `None` where no thread can arrive.
    pub states: Vec<Option<AbstractState>>,
    /// False if a thread may start at an address that cannot be foreseen.
    pub is_complete: bool,
}

/// What is known of a thread whenever it arrives at a word.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct AbstractState {
    /// The most values that its stack can hold.
    pub depth: usize,
    read: Option<usize>,
}

impl Flow<'_> {
    pub fn new(words: &[Word]) -> Flow<'_> {
        let mut labels: HashMap<u32, Vec<usize>> = HashMap::default();
        for (address, word) in words.iter().enumerate().filter(|(_, word)| word.op() == Op::Nop) {
            labels.entry(word.operand()).or_default().push(address);
        }
        let mut flow = Flow { words, labels, states: vec![None; words.len()], is_complete: true };
        flow.propagate_states();
        flow
    }

    /// Where the search of the word at `address` ends, in a memory that holds only the genome.
    pub fn find_target(&self, address: usize) -> Option<usize> {
        let word = self.words[address];
        let addresses = self.labels.get(&word.operand())?;
        let later = addresses.partition_point(|&other| other < address);
        let is_backward = matches!(Behavior::from_op(word.op()), Behavior::Seek { is_backward: true, .. });
        Some(addresses[(later + addresses.len() - usize::from(is_backward)) % addresses.len()])
    }

    pub fn successors(&self, address: usize) -> impl Iterator<Item = usize> + use<> {
        let next = Some(address + 1).filter(|&next| next < self.words.len());
        let both = match Behavior::from_op(self.words[address].op()) {
            Behavior::Seek { pointer: Pointer::Instruction, .. } => {
                [self.find_target(address).or(next), None]
            }
            Behavior::Branch { .. } => [self.find_target(address), next],
            _ => [next, None],
        };
        both.into_iter().flatten()
    }

    /// For each address and each count: whether a value with so many others above it can still be used.
    pub fn compute_liveness(&self) -> Vec<[bool; STACK_SIZE]> {
        let mut used = vec![[false; STACK_SIZE]; self.words.len()];
        let mut predecessors = vec![Vec::new(); self.words.len()];
        let mut work = Vec::new();
        for (address, &word) in self.words.iter().enumerate() {
            self.successors(address).for_each(|next| predecessors[next].push(address));
            work.extend((0..word.stack_effect().pop_count).map(|above| (address, above)));
        }
        while let Some((address, above)) = work.pop() {
            if !std::mem::replace(&mut used[address][above], true) {
                work.extend(predecessors[address].iter().filter_map(|&earlier| {
                    let StackEffect { pop_count, push_count } = self.words[earlier].stack_effect();
                    Some((earlier, above.checked_sub(push_count)? + pop_count)).filter(|it| it.1 < STACK_SIZE)
                }));
            }
        }
        used
    }

    fn propagate_states(&mut self) {
        const NEW_THREAD: AbstractState = AbstractState { depth: 0, read: Some(0) };
        let mut work = vec![(0, NEW_THREAD)];
        while let Some((address, new)) = work.pop() {
            let old = self.states[address];
            let AbstractState { depth, mut read } = old.map_or(new, |old| AbstractState {
                depth: old.depth.max(new.depth),
                read: old.read.filter(|_| old.read == new.read),
            });
            if self.states[address].replace(AbstractState { depth, read })
                == Some(AbstractState { depth, read })
            {
                continue;
            }
            match (Behavior::from_op(self.words[address].op()), read) {
                (Behavior::Seek { pointer: Pointer::Read, .. }, _) => {
                    read = self.find_target(address).or(read)
                }
                (Behavior::AdvanceRead, _) => {
                    read = read.map(|at| at + 1).filter(|&at| at < self.words.len())
                }
                (Behavior::StartThread, Some(start)) => work.push((start, NEW_THREAD)),
                (Behavior::StartThread, None) => self.is_complete = false,
                _ => {}
            }
            let StackEffect { pop_count, push_count } = self.words[address].stack_effect();
            let depth = (depth.saturating_sub(pop_count) + push_count).min(STACK_SIZE);
            work.extend(self.successors(address).map(|next| (next, AbstractState { depth, read })));
        }
    }
}
