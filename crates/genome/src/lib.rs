//! Words, the instruction set and genomes. This crate does no I/O.

mod assemble;
mod diff;
mod disassemble;
mod genome;
mod instruction;
mod species_id;
pub mod suggestion;
mod word;

pub use assemble::{AssembleError, Listing, assemble, assemble_listing};
pub use diff::{Change, DiffLine, diff};
pub use disassemble::disassemble;
pub use genome::{Genome, MAX_WORDS};
pub use instruction::{InstructionSet, Op, OperandKind, Reach, StackEffect};
pub use species_id::SpeciesId;
pub use word::Word;
