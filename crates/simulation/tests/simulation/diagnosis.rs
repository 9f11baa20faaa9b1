use refugium_simulation::diagnosis::{Reason, TerminationKind, diagnose_run};
use refugium_simulation::run::Run;

use crate::support::*;

fn build_world(rules: &str, animals: &str) -> String {
    format!(
        "world = 'animals'\nwidth = 12\nheight = 12\nseed = 1\nstall_after = 20000\nrules = {{ {rules} }}\nanimals = [{{ {animals} }}]\n"
    )
}

const RAMS: &str = "file = 'ram.gene', count = 8";
/// Forever divides off a child of one word, which runs off its end at once.
const SPAWNER: &str = "code = '''nop 1\npush 1\nalloc\njmpReadPtrF 0\njmpWritePtrF 0\nincWritePtr\ndivide\nsleep 200\njmpB 1'''";

#[test]
fn each_reason_is_diagnosed() {
    let (died, stalled) = (TerminationKind::DiedOut, TerminationKind::Stalled);
    let cases = [
        (
            build_world("mutation_rate = 0", "file = 'moss.gene', count = 8"),
            stalled,
            Reason::Hoarders,
            "hoarders hold 100%",
        ),
        (
            build_world("", "code = '''nop 1\njmpB 1''', count = 144"),
            stalled,
            Reason::Gridlock,
            "100% of the squares are taken",
        ),
        (
            build_world("", "code = 'sleep 999999', count = 36"),
            stalled,
            Reason::Barren,
            "75% of the squares are free",
        ),
        (build_world("", SPAWNER), stalled, Reason::DoomedYoung, "births"),
        (
            build_world("", "code = 'nop', count = 5"),
            died,
            Reason::NeverBred,
            "100% of the last 5 deaths came from faults",
        ),
        (build_world("mutation_rate = 0.3", RAMS), died, Reason::CopyingErrors, "true copies"),
        (build_world("mortality = 0.004", RAMS), died, Reason::Mortality, "mortality"),
        (build_world("", RAMS) + "events = [{ tick = 900, kill = 1 }]", died, Reason::Removed, "removed"),
        ("world = 'cells'\nstart.count = 0".into(), died, Reason::NobodyPlaced, "no cells"),
        (
            "world = 'cells'\nseed = 1\nrules.grow_every = 9999".into(),
            died,
            Reason::Starvation,
            "too few found food",
        ),
    ];
    for (text, fate, reason, evidence) in cases {
        // Mutants of a lethal load may linger, barren, until chance removes them.
        let text = text.replace("mutation_rate = 0.3", "mutation_rate = 0.3, mortality = 2e-4");
        let diagnosis =
            diagnose_run(&run_to_tick(&text, 60_000)).unwrap_or_else(|| panic!("no diagnosis of {text}"));
        assert_eq!((diagnosis.fate, diagnosis.reason), (fate, reason), "{diagnosis}");
        assert!(diagnosis.explanation.contains(evidence), "{diagnosis}");
    }
}

#[test]
fn an_evolving_world_has_no_diagnosis() {
    let mut run = start_run(&format!("stall_after = 10000\n{ANIMALS}"));
    for check in 1..=10 {
        run.advance_to(check * 10_000);
        assert_eq!(diagnose_run(&run), None);
    }
}

#[test]
fn an_extinction_is_judged_by_its_final_collapse_and_names_the_event() {
    let meadow = format!("stall_after = 'forever'\n{MEADOW}[[events]]\ntick = 30000\n");
    let cases = [
        ("set = { mortality = 0.05 }", Reason::Mortality),
        ("food = 0\n[[events]]\ntick = 30000\nset = { grow_every = 1000000 }", Reason::Starvation),
        ("kill = 1", Reason::Removed),
    ];
    for (action, expected) in cases {
        let run = run_to_tick(&format!("{meadow}{action}"), 90_000);
        assert!(run.sample().deaths.starvation > run.sample().deaths.mortality);
        let diagnosis = diagnose_run(&run).unwrap();
        assert_eq!(diagnosis.reason, expected, "{diagnosis}");
        assert!(diagnosis.explanation.contains("after the event at tick 30,000"), "{diagnosis}");
    }
}

#[test]
fn an_event_that_changed_nothing_is_not_blamed() {
    let text = build_world("", "code = 'sleep 50', count = 5")
        + "events = [{ tick = 52, kill = 1 }, { tick = 9, kill = 0 }]";
    let diagnosis = diagnose_run(&run_to_tick(&text, 100)).unwrap();
    assert_eq!(diagnosis.reason, Reason::NeverBred);
    assert!(!diagnosis.explanation.contains("event"), "{diagnosis}");
}

#[test]
fn a_diagnosis_does_not_depend_on_where_the_run_was_saved() {
    let text = format!("{MEADOW}[[events]]\ntick = 9000\nset = {{ mortality = 0.004 }}");
    let mut run = start_run(&text);
    while !run.is_dead() {
        run.advance_to(run.tick() + 777);
        run = Run::restore(&run.snapshot()).unwrap();
    }
    assert_eq!(diagnose_run(&run), diagnose_run(&run_to_tick(&text, u64::MAX)));
}
