//! Beginners' mistakes, each made in a sound animal: the diagnosis must name it and point at its line.

use refugium_workshop::check::{Check, Verdict, check_genome};
use refugium_workshop::diagnostic::DiagnosticCode::{self, *};
use refugium_workshop::diagnostic::Severity;

use crate::{BREEDER, animals, edit_breeder, meadow, parse_genome};

/// Asserts the first diagnostic's `code`, the `statement` that it points at, and a part of its message or fix.
#[track_caller]
fn assert_diagnosis(source: &str, code: DiagnosticCode, statement: &str, expected_text: &str) -> Check {
    let check = check_genome(&parse_genome(source), &animals()).unwrap();
    let diagnostic = check.diagnostics.first().expect("there is a diagnostic");
    let text = format!("{}. {}", diagnostic.message, diagnostic.fix);
    let actual_statement = diagnostic.line.map_or("", |line| source.lines().nth(line - 1).unwrap());
    assert_eq!((diagnostic.code, actual_statement), (code, statement), "{text}");
    assert!(text.contains(expected_text), "{text}");
    assert_eq!(diagnostic.severity == Severity::Error, !check.breeds_true, "{text}");
    check
}

/// The same for the breeder with `old` replaced by `new`.
#[track_caller]
fn assert_edit(old: &str, new: &str, code: DiagnosticCode, statement: &str, expected_text: &str) -> Check {
    assert_diagnosis(&edit_breeder(old, new), code, statement, expected_text)
}

#[test]
fn sound_animal_has_no_diagnostics() {
    let check = check_genome(&parse_genome(BREEDER), &animals()).unwrap();
    assert_eq!((check.verdict, check.diagnostics), (Verdict::BreedsTrue, vec![]));
}

#[test]
fn missing_final_jump() {
    assert_diagnosis("sleep 10\nmove", RunsOffTheEnd, "move", "died on tick 13: it ran past the end");
    assert_diagnosis("nop a\nmove", RunsOffTheEnd, "move", ". end with `jmpB a`");
    assert_edit("turnR\njmpB start", "turnR", RunsOffTheEnd, "turnR", "insert `jmpB start` after `turnR`");
}

#[test]
fn missing_label() {
    assert_diagnosis("nop 1\nsleep 10\njmpB 2", MissingLabel, "jmpB 2", "put `nop 2` where");
    assert_edit("jmpWritePtrF 0", "jmpWritePtrF 9", MissingLabel, "jmpWritePtrF 9", "`nop 9`");
}

#[test]
fn missing_alloc() {
    assert_edit("pushMemSize\nalloc\nifDo start\n", "", NoAlloc, "copy", "then `alloc`");
}

#[test]
fn unchecked_alloc_fails_only_in_a_later_generation() {
    let (old, new) = ("sleep 200\npushMemSize\nalloc\nifDo start", "sleep 20\npushMemSize\nalloc\npop 1");
    let check = assert_edit(old, new, AllocUnchecked, "alloc", "`alloc` on line 4 had failed");
    assert_eq!(check.verdict, Verdict::DiesOut);
    assert!(check.diagnostics[0].message.starts_with("generation "));
}

#[test]
fn wrong_alloc_size() {
    let check = assert_edit("pushMemSize\nalloc", "alloc 21", AllocSize, "sleep 200", "bought 0 words");
    assert!(check.diagnostics.iter().any(|diagnostic| diagnostic.code == IgnoredOperand));
    assert_edit("pushMemSize\nalloc", "push 20\nalloc", AllocSize, "push 20", "bought 20 words");
}

#[test]
fn too_little_or_too_much_sleep() {
    assert_edit("sleep 200\n", "", NeverSleeps, "alloc", "insert `sleep 200`");
    assert_edit("sleep 200", "sleep 100000", SleepsTooLong, "sleep 100000", "with `sleep 200`");
    assert_edit("\ncopy\n", "\ncopy\nsleep 2000\n", SleepsTooLong, "sleep 2000", "delete `sleep 2000`");
}

#[test]
fn pointer_does_not_advance() {
    assert_edit("incReadPtr\n", "", ReadPointerStuck, "copy", "insert `incReadPtr`");
    assert_edit("incWritePtr\n", "", WritePointerStuck, "copy", "insert `incWritePtr`");
}

#[test]
fn pointer_is_not_set() {
    assert_edit("jmpWritePtrF 0\n", "", WritePointerMisplaced, "alloc", "insert `jmpWritePtrF 0`");
    assert_edit("jmpReadPtrB start\n", "", ReadPointerMisplaced, "alloc", "insert `jmpReadPtrB start`");
}

#[test]
fn copy_loop_has_no_exit() {
    let test = "pushWritePtr\npushMemSize\nlt\nifDo birth\n";
    assert_edit(test, "", EndlessCopyLoop, "copy", "at line 9: `copy` wrote past the end of memory");
}

#[test]
fn copy_loop_exits_early() {
    assert_edit("ifDo birth", "ifNotDo birth", CopyStopsEarly, "ifNotDo birth", "stopped after 1 of 22");
    assert_edit("pushWritePtr", "pushWritePtr\nadd 1", CopyStopsEarly, "add 1", "stopped after 22 of 23");
}

#[test]
fn missing_or_unreached_divide() {
    assert_edit("divide\npop 1\n", "", NoDivide, "turnR", "insert `divide`");
    assert_diagnosis("nop a\nsleep 9\njmpB a\ndivide", NoDivide, "jmpB a", "round and round lines 1 to 3");
}

#[test]
fn divide_without_copy() {
    assert_diagnosis("nop a\nsleep 9\ndivide\npop 1\njmpB a", NoCopy, "divide", "nothing had been copied");
    assert_edit("\ncopy\n", "\n", NoCopy, "nop copying", "insert `copy`");
}

#[test]
fn copy_loop_jumps_back_too_far() {
    assert_edit("jmpB copying", "jmpB start", RunsOffTheEnd, "jmpB start", "line 16 with `jmpB copying`");
}

#[test]
fn read_pointer_is_rewound_before_divide() {
    assert_edit(
        "divide",
        "jmpReadPtrB start\ndivide",
        GivesItselfAway,
        "jmpReadPtrB start",
        "gave away its own code",
    );
}

#[test]
fn cputime_is_exhausted() {
    assert_edit("sleep 200", "setSpeed 10", TooFast, "setSpeed 10", "spends 1,000 a tick");
    assert_diagnosis("nop a\nrunThread\njmpB a", TooManyThreads, "runThread", "each of its 16 threads");
}

#[test]
fn missing_turn_after_birth() {
    assert_edit("turnR\n", "", BlockedByChild, "divide", "`turnR` after `divide`");
    assert_edit("turnR\n", "move\n", KillsChild, "move", "killed its first child");
}

#[test]
fn stationary_animal_starves_in_the_meadow() {
    let check = check_genome(&parse_genome(BREEDER), &meadow()).unwrap();
    assert_eq!(check.diagnostics[0].code, Starves);
    assert!(check.diagnostics[0].message.contains("starved on tick 416; it never left"), "{check:#?}");
    assert!(check.summary.contains("its family dies out"));
}
