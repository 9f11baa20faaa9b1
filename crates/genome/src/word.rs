//! One word of an animal's memory.

use serde::{Deserialize, Serialize};

use crate::instruction::{InstructionSet, Op, StackEffect};

/// `opcode << 24 | operand`. The opcode is always that of an instruction.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub struct Word(u32);

impl Word {
    pub const MAX_OPERAND: u32 = (1 << 24) - 1;

    /// Keeps the operand's low 24 bits.
    #[inline]
    pub const fn new(op: Op, operand: u32) -> Word {
        Word((op as u32) << 24 | operand & Word::MAX_OPERAND)
    }

    /// The word that `write` makes of any value: the top byte is taken modulo the size of `instruction_set`.
    #[inline]
    pub const fn wrapping(bits: u32, instruction_set: InstructionSet) -> Word {
        let ops = instruction_set.ops();
        let opcode = (bits >> 24) as usize;
        // A copied word needs no division.
        Word::new(ops[if opcode < ops.len() { opcode } else { opcode % ops.len() }], bits)
    }

    #[inline(always)]
    pub const fn op(self) -> Op {
        match Op::from_opcode((self.0 >> 24) as u8) {
            Some(op) => op,
            None => unreachable!(),
        }
    }

    #[inline(always)]
    pub const fn operand(self) -> u32 {
        self.0 & Word::MAX_OPERAND
    }

    pub fn stack_effect(self) -> StackEffect {
        let mut effect = self.op().stack_effect();
        if self.op() == Op::Pop {
            effect.pop_count = effect.pop_count.min(self.operand() as usize);
        }
        effect
    }

    #[inline(always)]
    pub const fn bits(self) -> u32 {
        self.0
    }
}

impl From<Word> for u32 {
    fn from(word: Word) -> u32 {
        word.0
    }
}

impl TryFrom<u32> for Word {
    type Error = String;

    #[inline]
    fn try_from(bits: u32) -> Result<Word, String> {
        let opcode = (bits >> 24) as u8;
        match Op::from_opcode(opcode) {
            Some(op) => Ok(Word::new(op, bits)),
            None => Err(format!("{bits} is not a word: no instruction has opcode {opcode}")),
        }
    }
}

impl std::fmt::Debug for Word {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} {}", self.op().name(), self.operand())
    }
}
