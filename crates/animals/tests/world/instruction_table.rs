//! The instruction table describes what the engine does.

use refugium_genome::{InstructionSet, Op, Word};

use crate::support::*;

#[test]
fn every_instruction_has_its_declared_stack_effect() {
    const DEPTH: usize = 4;
    for op in Op::ALL {
        for operand in [0, 1, 3] {
            let mut world = build_meadow(5, 5, 1, flawless(), logic_rules());
            put(
                &mut world,
                &format!("{}{} {operand}\nsleep 9", "push 1\n".repeat(DEPTH), op.name()),
                2,
                2,
                1000,
            );
            world.run_reference_until(DEPTH as u64 + 1);
            let effect = Word::new(op, operand).stack_effect();
            let stack = world.animal(1).unwrap().threads()[0].stack();
            assert_eq!(stack.len(), DEPTH - effect.pop_count + effect.push_count, "{op:?} {operand}");
        }
    }
}

#[test]
fn write_and_copying_errors_choose_from_the_released_instructions() {
    assert_eq!([InstructionSet::Classic.ops().len(), InstructionSet::Logic.ops().len()], [42, 46]);
    assert_eq!(Word::wrapping(43 << 24 | 7, InstructionSet::Classic), Word::new(Op::Add, 7));
}
