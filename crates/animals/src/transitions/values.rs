//! The values that are kept outside a thread's cached state, and the operations that a transition does on them.

use std::ops::{Index, IndexMut};

use crate::machine::{Operator, REGISTER_COUNT, STACK_SIZE};

/// The layout of a [`ValueFile`]. Index 0 always holds 0.
pub(super) const FIRST_SENSED: u8 = 1;
pub(super) const FIRST_STACKED: u8 = FIRST_SENSED + 4;
/// The read pointer and the write pointer, while they are far beyond memory.
pub(super) const FIRST_POINTER: u8 = FIRST_STACKED + STACK_SIZE as u8;
pub(super) const FIRST_TEMPORARY: u8 = FIRST_POINTER + 2;
/// Holds one value while moves that form a cycle are executed.
pub(super) const SWAP_INDEX: u8 = FIRST_REGISTER - 1;
pub(super) const FIRST_REGISTER: u8 = (FILE_SIZE - 2 * REGISTER_COUNT) as u8;
const FILE_SIZE: usize = 64;

/// One thread's values as they were when its current transition began, and that transition's temporaries.
#[derive(Clone, Debug)]
pub(crate) struct ValueFile([i32; FILE_SIZE]);

/// The entry `source` of a [`ValueFile`] plus `offset`, saturating. With a `source` of 0 it is a constant.
/// It is one number so that the recorder moves it with one instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Operand(u64);

/// What gave a constant, as a bit of an [`Operand`].
#[derive(Clone, Copy)]
#[repr(u64)]
pub(super) enum Origin {
    /// `add` or `mult`. It may differ in each iteration of a loop, so it is kept outside the cached state.
    Arithmetic = 1 << 32,
    /// `read`, or a push of a pointer, while a copy loop is probed.
    Word = 1 << 33,
    Pointer = 1 << 34,
}

/// Computes a temporary when a transition begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Operation {
    pub left: Operand,
    pub right: Operand,
    pub operator: Operator,
    pub target: u8,
    /// Whether the transition depends on the result being 0.
    pub is_branch: bool,
}

/// Updates an entry when a transition ends.
#[derive(Clone, Copy, Debug)]
pub(super) struct Move {
    pub offset: i32,
    pub source: u8,
    pub target: u8,
}

impl Default for ValueFile {
    fn default() -> ValueFile {
        ValueFile([0; FILE_SIZE])
    }
}

impl Index<u8> for ValueFile {
    type Output = i32;

    #[inline(always)]
    fn index(&self, index: u8) -> &i32 {
        &self.0[usize::from(index) % FILE_SIZE]
    }
}

impl IndexMut<u8> for ValueFile {
    #[inline(always)]
    fn index_mut(&mut self, index: u8) -> &mut i32 {
        &mut self.0[usize::from(index) % FILE_SIZE]
    }
}

impl ValueFile {
    /// `values` are what a sense pushes, in order.
    #[inline(always)]
    pub fn set_sensed<const COUNT: usize>(&mut self, values: [i32; COUNT]) {
        self.0[FIRST_SENSED.into()..][..COUNT].copy_from_slice(&values);
    }

    /// Compares all entries but those in `ignored_mask`, which it overwrites in `other`.
    #[inline(always)]
    pub(super) fn is_equal_except(&self, other: &mut ValueFile, mut ignored_mask: u64) -> bool {
        while let Some(index) = ignored_mask.lowest_one() {
            ignored_mask &= ignored_mask - 1;
            other[index as u8] = self[index as u8];
        }
        self.0 == other.0
    }

    #[inline(always)]
    pub(super) fn evaluate(&self, operand: Operand) -> i32 {
        self[operand.source()].saturating_add(operand.offset())
    }

    /// Returns the index of the branch that `operation` takes.
    #[inline(always)]
    pub(super) fn execute(&mut self, operation: &Operation) -> usize {
        let result = operation.operator.apply(self.evaluate(operation.left), self.evaluate(operation.right));
        self[operation.target] = result;
        self.get_branch(operation)
    }

    #[inline(always)]
    pub(super) fn get_branch(&self, operation: &Operation) -> usize {
        usize::from(operation.is_branch & (self[operation.target] != 0))
    }

    #[inline(always)]
    pub(super) fn execute_moves(&mut self, moves: &[Move]) {
        for &Move { offset, source, target } in moves {
            self[target] = self[source].saturating_add(offset);
        }
    }
}

impl Operand {
    const SOURCE_SHIFT: u32 = 40;

    #[inline(always)]
    pub fn new(source: u8, offset: i32) -> Operand {
        Operand(u64::from(source) << Operand::SOURCE_SHIFT | u64::from(offset as u32))
    }

    #[inline(always)]
    pub fn from_source(source: u8) -> Operand {
        Operand::new(source, 0)
    }

    #[inline(always)]
    pub fn with_origin(self, origin: Origin) -> Operand {
        Operand(self.0 | origin as u64)
    }

    #[inline(always)]
    pub fn source(self) -> u8 {
        (self.0 >> Operand::SOURCE_SHIFT) as u8
    }

    #[inline(always)]
    pub fn offset(self) -> i32 {
        self.0 as i32
    }

    #[inline(always)]
    pub fn is_constant(self) -> bool {
        self.0 >> Operand::SOURCE_SHIFT == 0
    }

    #[inline(always)]
    pub fn has_origin(self, origin: Origin) -> bool {
        self.0 & origin as u64 != 0
    }

    #[inline(always)]
    pub fn depends_on_pointers(self) -> bool {
        self.has_origin(Origin::Word) | self.has_origin(Origin::Pointer)
    }
}

impl From<i32> for Operand {
    #[inline(always)]
    fn from(constant: i32) -> Operand {
        Operand::new(0, constant)
    }
}

/// Orders `moves` so that executing them one by one equals executing them all at once, and appends them to
/// `output`.
pub(super) fn sequentialize_moves(moves: &mut Vec<Move>, output: &mut Vec<Move>) {
    while let Some(&Move { target, .. }) = moves.first() {
        let is_ready = |candidate: &Move| {
            moves.iter().all(|other| other.source != candidate.target || other.target == candidate.target)
        };
        if let Some(index) = moves.iter().position(is_ready) {
            output.push(moves.swap_remove(index));
            continue;
        }
        // Only cycles remain.
        output.push(Move { offset: 0, source: target, target: SWAP_INDEX });
        for reader in moves.iter_mut().filter(|reader| reader.source == target) {
            reader.source = SWAP_INDEX;
        }
    }
}
