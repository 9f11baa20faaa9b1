use proptest::prelude::*;
use refugium_genome::Op;
use refugium_workshop::diagnostic::DiagnosticCode;
use refugium_workshop::lint::lint_genome;

use crate::{animals, create_seeded_config, create_world, founders, generate_mutant, meadow, parse_genome};

fn warnings(source: &str) -> Vec<(DiagnosticCode, usize)> {
    let diagnostics = lint_genome(&parse_genome(&source.replace("; ", "\n")), &animals());
    diagnostics.iter().map(|diagnostic| (diagnostic.code, diagnostic.line.unwrap())).collect()
}

#[test]
fn missing_labels() {
    assert_eq!(warnings("nop 1; jmpReadPtrF 2; jmpB 1"), [(DiagnosticCode::MissingLabel, 2)]);
    assert_eq!(warnings("nop 1; jmpWritePtrF 0; jmpB 1"), [(DiagnosticCode::MissingLabel, 2)]);
    assert_eq!(warnings("nop 1; push 1; alloc; pop 1; jmpWritePtrF 0; jmpB 1"), []);
}

#[test]
fn unreachable_code() {
    assert_eq!(warnings("nop a; jmpB a; nop b; move; turnR"), [(DiagnosticCode::Unreachable, 4)]);
    assert_eq!(warnings("nop a; jmpB a; nop end"), []);
    assert_eq!(warnings("jmpReadPtrF b; runThread; nop a; jmpB a; nop b; move; jmpB b"), []);
    assert_eq!(
        warnings("jmpReadPtrF b; nop a; jmpB a; nop b; move; jmpB b"),
        [(DiagnosticCode::Unreachable, 5)]
    );
    assert_eq!(warnings("nop a; incReadPtr; runThread; jmpB a; move"), []);
}

#[test]
fn stack_leaks() {
    assert_eq!(warnings("nop a; divide; jmpB a"), [(DiagnosticCode::StackLeak, 2)]);
    assert_eq!(warnings("nop a; look; pop 2; ifDo a; jmpB a"), [(DiagnosticCode::StackLeak, 2)]);
    assert_eq!(warnings("nop a; look; pop 3; ifDo a; jmpB a"), []);
    assert_eq!(warnings("push 1; nop a; add 1; dupTop; popM 0; jmpB a"), []);
}

#[test]
fn empty_stacks_idle_operands_and_smell() {
    assert_eq!(warnings("nop a; ifDo a; jmpB a"), [(DiagnosticCode::EmptyStack, 2)]);
    assert_eq!(warnings("nop a; push 1; lt; ifDo a; jmpB a"), [(DiagnosticCode::EmptyStack, 3)]);
    assert_eq!(warnings("nop a; move 3; jmpB a"), [(DiagnosticCode::IgnoredOperand, 2)]);
    assert_eq!(warnings("nop a; smell; ifDo a; jmpB a"), [(DiagnosticCode::NothingToSmell, 2)]);
    assert_eq!(lint_genome(&parse_genome("nop a\nsmell\nifDo a\njmpB a"), &meadow()), []);
}

#[test]
fn the_founders_have_no_missing_labels_or_dead_code() {
    for (founder, habitat) in founders() {
        let diagnostics = lint_genome(&founder, &habitat);
        assert!(
            diagnostics.iter().all(|it| it.code == DiagnosticCode::StackLeak),
            "{}: {diagnostics:#?}",
            founder.name
        );
    }
}

proptest! {
    #![proptest_config(create_seeded_config(200))]

    #[test]
    fn code_called_unreachable_does_not_run_before_memory_grows(mutant in generate_mutant()) {
        let diagnostics = lint_genome(&mutant, &animals());
        let dead: Vec<_> = diagnostics.iter().filter(|it| it.code == DiagnosticCode::Unreachable).filter_map(|it| it.line).collect();
        let mut is_as_born = true;
        create_world(mutant.genome(), &animals()).run_observed_until(500, |it| {
            is_as_born &= it.animal.memory() == mutant.words() && it.word.is_some_and(|word| word.op() != Op::Copy);
            let line = it.animal.threads()[it.thread].ip() as usize + 1;
            assert!(!(is_as_born && dead.contains(&line)), "line {line} ran");
        });
    }
}
