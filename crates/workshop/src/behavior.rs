//! The workshop's one match on the instruction set. Operands and stack effects come from the instruction table.

use refugium_genome::Op;

/// What the tracer and the flow analysis must know of an instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Behavior {
    /// Moves `pointer` to a label.
    Seek {
        pointer: Pointer,
        is_backward: bool,
    },
    /// Pops a value, and jumps forward to a label if the value's being zero equals `on_zero`.
    Branch {
        on_zero: bool,
    },
    AdvanceRead,
    Allocate,
    /// Writes one word at the write pointer.
    Store,
    Divide,
    Move,
    StartThread,
    /// Changes only its thread's stack, slots or counters.
    Compute,
    /// Does none of the above, so its trace shows only the registers.
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pointer {
    Instruction,
    Read,
    Write,
}

impl Behavior {
    pub fn from_op(op: Op) -> Behavior {
        use Op::*;
        let seek = |pointer, is_backward| Behavior::Seek { pointer, is_backward };
        match op {
            JmpF | JmpB => seek(Pointer::Instruction, op == JmpB),
            JmpReadPtrF | JmpReadPtrB => seek(Pointer::Read, op == JmpReadPtrB),
            JmpWritePtrF | JmpWritePtrB => seek(Pointer::Write, op == JmpWritePtrB),
            IfDo | IfNotDo => Behavior::Branch { on_zero: op == IfDo },
            IncReadPtr => Behavior::AdvanceRead,
            Alloc => Behavior::Allocate,
            Copy | Write => Behavior::Store,
            Divide => Behavior::Divide,
            Move => Behavior::Move,
            RunThread => Behavior::StartThread,
            Add | Push | PushM | PopM | PushMemSize | PushWritePtr | PushReadPtr | Lt | Gte | Look
            | PushCpuTime | Mult | Pop | IncCounter | ResetCounter | PushCounter | DupTop | Eq
            | PushSpeciesHashcode | Read | Smell | Input | Nand | NandInput | Swap => Behavior::Compute,
            Nop | IncWritePtr | TurnR | TurnL | Sleep | SetSpeed => Behavior::Other,
        }
    }

    pub fn is_jump(self) -> bool {
        matches!(self, Behavior::Seek { pointer: Pointer::Instruction, .. } | Behavior::Branch { .. })
    }
}
