//! What can be seen to be wrong with a genome without running it.

mod flow;

use refugium_genome::{Op, OperandKind, StackEffect, Word};
use refugium_scenario::format::format_count;

use crate::diagnostic::{Diagnostic, DiagnosticCode};
use crate::habitat::Habitat;
use crate::subject::GenomeUnderTest;
use flow::Flow;

/// Warnings, in the order of their addresses.
pub fn lint_genome(subject: &GenomeUnderTest, habitat: &Habitat) -> Vec<Diagnostic> {
    lint_with_counts(subject, habitat, &[])
}

/// An animal can copy or write itself new ways through its code, so `run_counts` may know better what is reached.
pub(crate) fn lint_with_counts(
    subject: &GenomeUnderTest,
    habitat: &Habitat,
    run_counts: &[u64],
) -> Vec<Diagnostic> {
    let words = subject.words();
    let flow = Flow::new(words);
    let uses = flow.compute_liveness();
    let allocates = words.iter().any(|word| word.op() == Op::Alloc);
    let mut warnings = lint_unreachable_code(subject, &flow, run_counts);
    for (address, &word) in words.iter().enumerate() {
        let Some(state) = flow.states[address] else { continue };
        let (op, text) = (word.op(), || subject.format_word(word));
        let mut warn = |code, message, fix: &str| {
            warnings.push(Diagnostic::warning(code, message, fix).at(subject, Some(address)));
        };
        // New memory is full of label 0.
        let seeks = op.operand_kind() == OperandKind::Label && !(allocates && word.operand() == 0);
        if seeks && flow.find_target(address).is_none() {
            let label = Word::new(Op::Nop, word.operand());
            let message = format!("there is no `{label}`, so `{}` goes nowhere", text());
            warn(DiagnosticCode::MissingLabel, message, &format!("put `{label}` where it should lead"));
        }
        if op.operand_kind() == OperandKind::Unused && word.operand() != 0 {
            let message = format!("`{}` ignores its operand", op.name());
            let fix = if op == Op::Alloc {
                format!("it takes its size from the stack: `push {}`, then `alloc`", word.operand())
            } else {
                "leave the number out; to do it several times, repeat the line".into()
            };
            warn(DiagnosticCode::IgnoredOperand, message, &fix);
        }
        if op == Op::Smell && !habitat.kind.info().has_food {
            let message = "`smell` always gives 0, since this world has no food".into();
            warn(DiagnosticCode::NothingToSmell, message, "test the animal in the meadow");
        }
        let StackEffect { pop_count, push_count } = word.stack_effect();
        if op != Op::Pop && state.depth < pop_count && flow.is_complete {
            let there = if state.depth == 0 { "is always empty" } else { "never holds more than 1" };
            let message = format!(
                "`{}` needs {}, but the stack {there} here",
                text(),
                format_count(pop_count as u64, "value")
            );
            warn(DiagnosticCode::EmptyStack, message, "push what it needs on the line before");
        }
        let is_used = |above: &usize| flow.successors(address).any(|next| uses[next][*above]);
        let leaked = push_count - (0..push_count).filter(is_used).count();
        if leaked > 0 && flow.successors(address).next().is_some() {
            let message = format!(
                "`{}` leaves {} on the stack that nothing takes off",
                text(),
                format_count(leaked as u64, "value")
            );
            let fix = if op == Op::Alloc || op == Op::Divide {
                "it says whether that worked: test it with `ifDo`, or `pop 1`".into()
            } else if leaked < push_count {
                format!("once the values that it needs have been used, drop the rest with `pop {leaked}`")
            } else {
                format!("add `pop {leaked}` after it, or the stack fills up and loses its oldest values")
            };
            warn(DiagnosticCode::StackLeak, message, &fix);
        }
    }
    warnings.sort_by_key(Diagnostic::address);
    warnings
}

/// Ranges that hold only labels are markers or padding, and are not reported.
fn lint_unreachable_code(subject: &GenomeUnderTest, flow: &Flow, run_counts: &[u64]) -> Vec<Diagnostic> {
    let is_reached = |&address: &usize| {
        !flow.is_complete
            || flow.states[address].is_some()
            || run_counts.get(address).is_some_and(|&count| count > 0)
    };
    let addresses: Vec<usize> = (0..subject.words().len()).collect();
    let warn = |range: &[usize]| {
        let mut code = range.iter().filter(|&&address| subject.words()[address].op() != Op::Nop);
        let first = *code.next()?;
        let message =
            format!("nothing leads to {}", subject.format_range(first, *code.next_back().unwrap_or(&first)));
        let fix =
            "jump to a label there, start a thread there, or delete it: every word costs cputime to copy";
        Some(Diagnostic::warning(DiagnosticCode::Unreachable, message, fix).at(subject, Some(first)))
    };
    addresses.split(is_reached).filter_map(warn).collect()
}
