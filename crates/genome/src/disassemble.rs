//! From words to text that assembles to the same words.

use std::fmt;

use crate::{Genome, OperandKind, Word};

/// The `.gene` form: one word a line.
pub fn disassemble(words: &[Word]) -> String {
    words.iter().map(|word| format!("{word}\n")).collect()
}

/// An ignored operand is shown unless it is 0, since it still makes another species.
impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.op().operand_kind(), self.operand()) {
            (OperandKind::Unused, 0) => f.pad(self.op().name()),
            (_, operand) => f.pad(&format!("{} {operand}", self.op().name())),
        }
    }
}

impl fmt::Display for Genome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&disassemble(self.words()))
    }
}
