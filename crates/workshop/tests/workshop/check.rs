use proptest::prelude::*;
use refugium_scenario::kind::WorldKind;
use refugium_workshop::check::{Verdict, check_genome};
use refugium_workshop::diagnostic::{DiagnosticCode, Severity};

use crate::{
    BREEDER, animals, create_habitat, create_seeded_config, create_world, edit_breeder, founders,
    generate_mutant, load_genome, parse_genome,
};

#[test]
fn every_founder_breeds_true_in_its_own_world() {
    for (founder, habitat) in founders() {
        let check = check_genome(&founder, &habitat).unwrap();
        assert!(check.breeds_true, "{check:#?}");
        assert_eq!(founder.home.is_some(), habitat.kind == WorldKind::Meadow, "{}", founder.name);
    }
}

#[test]
fn the_cost_of_a_child_is_what_the_rules_say() {
    let breeding = check_genome(&parse_genome(BREEDER), &animals()).unwrap().breeding.unwrap();
    // Seven words, 22 rounds of nine less the last jump, then `nop birth` and `divide`.
    let instructions = 7 + 22 * 9 - 1 + 2;
    assert_eq!(breeding.ticks_per_child, instructions + 200);
    assert_eq!(breeding.cputime_per_child, instructions + 22 * 5);
    assert_eq!((breeding.children, breeding.true_children, breeding.generations), (12, 12, 12));
}

#[test]
fn changed_rules_change_the_answer() {
    let with = |setting: &str| {
        check_genome(&parse_genome(BREEDER), &create_habitat(&format!("animals {setting}"))).unwrap()
    };
    let cramped = with("max_memory=40");
    assert_eq!((cramped.verdict, cramped.habitat.as_str()), (Verdict::Barren, "animals max_memory=40"));
    assert!(cramped.diagnostics[0].message.contains("would pass the limit of 40"), "{cramped:#?}");
    assert!(with("memory_price=50").breeding.unwrap().cputime_per_child > 22 * 50);
}

#[test]
fn mortality_and_copying_errors_apply_to_the_colony_and_are_noted() {
    for setting in ["mutation_rate=0.5", "mortality=0.01"] {
        let check =
            check_genome(&parse_genome(BREEDER), &create_habitat(&format!("animals {setting}"))).unwrap();
        assert!(check.breeds_true && check.colony.unwrap().population < 10, "{check:#?}");
        assert_eq!(check.diagnostics[0].code, DiagnosticCode::NoColony);
        assert!(check.notes[0].starts_with(setting), "{check:#?}");
    }
    let check = check_genome(&parse_genome(BREEDER), &create_habitat("animals save_at=5")).unwrap();
    assert!(check.notes[0].starts_with("save_at=5 has no effect"));
}

#[test]
fn species_that_lasts_only_as_a_population_needs_neighbors() {
    for habitat in ["mortal", "animals"].map(create_habitat) {
        let check = check_genome(&load_genome("colonial"), &habitat).unwrap();
        assert_eq!(check.verdict, Verdict::NeedsNeighbors, "{check:#?}");
        assert!(check.summary.starts_with("It needs neighbours"));
        let sleepless = check_genome(&parse_genome(&edit_breeder("sleep 200\n", "")), &habitat).unwrap();
        assert_eq!(sleepless.verdict, Verdict::DiesOut);
    }
    let waits_for_neighbor = edit_breeder("sleep 200", "sleep 200\nturnR\nlook\npop 3\nifDo start");
    let check = check_genome(&parse_genome(&waits_for_neighbor), &create_habitat("mortal")).unwrap();
    assert_eq!((check.verdict, check.breeding), (Verdict::NeedsNeighbors, None));
}

#[test]
fn threads_are_diagnosed_separately() {
    let check = check_genome(&load_genome("waiter"), &animals()).unwrap();
    let diagnostic = &check.diagnostics[0];
    let expected = "thread 1 waits at `pushCpuTime` on line 7 for cputime that thread 2 spends";
    assert!(diagnostic.message.contains(expected), "{diagnostic:#?}");
    assert!(
        diagnostic.fix.starts_with("insert `sleep") || diagnostic.fix.contains("with `sleep"),
        "{diagnostic:#?}"
    );

    let two_loops = "jmpReadPtrF b\nrunThread\nnop a\nsleep 9\njmpB a\ndivide\nnop b\nsleep 5\njmpB b";
    let message = &check_genome(&parse_genome(two_loops), &animals()).unwrap().diagnostics[0].message;
    assert!(
        message.ends_with(
            "thread 1 goes round and round lines 3 to 5; thread 2 goes round and round lines 7 to 9"
        )
    );
}

#[test]
fn diagnostics_locate_statements_that_share_a_line() {
    let source = r#"["nop",1],["sleep",9],["look",0],["smell",0],["jmpB",1]"#;
    let check = check_genome(&parse_genome(source), &animals()).unwrap();
    let leaks = check.diagnostics.iter().filter(|diagnostic| diagnostic.code == DiagnosticCode::StackLeak);
    let statements: Vec<_> = leaks.map(|leak| leak.statement.as_ref().unwrap()).collect();
    assert_eq!(statements.iter().map(|it| it.instruction.as_str()).collect::<Vec<_>>(), ["look", "smell"]);
    assert!(source[statements[0].column - 1..].starts_with("look"));
}

proptest! {
    #![proptest_config(create_seeded_config(150))]

    #[test]
    fn any_failure_has_a_reason_and_the_first_birth_is_the_engines(mutant in generate_mutant()) {
        let check = check_genome(&mutant, &animals()).unwrap();
        let errors = check.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).count();
        prop_assert_eq!(errors, !check.breeds_true as usize);

        let mut world = create_world(mutant.genome(), &animals());
        world.run_until(check.breeding.map_or(30_000, |breeding| breeding.first_child - 1));
        prop_assert_eq!(world.totals().births, 0);
        if let Some(breeding) = check.breeding {
            world.run_until(breeding.first_child);
            prop_assert!(world.totals().births > 0);
        }
    }
}
