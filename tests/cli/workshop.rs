//! `check`, `trace`, `explain` and `tournament`.

use crate::support::{Sandbox, assert_contains, repository};

fn with_ram(edit: impl Fn(String) -> String) -> Sandbox {
    let sandbox = Sandbox::new();
    let ram = std::fs::read_to_string(repository("benchmarks/workloads/ram.gene")).unwrap();
    sandbox.write("mine.gene", edit(ram));
    sandbox
}

#[test]
fn check_says_that_a_sound_animal_breeds_true() {
    let sandbox = with_ram(|ram| ram);
    assert_contains(&sandbox.ok("check mine.gene --strict"), &["mine (", "It breeds true: a child takes"]);
    assert_eq!(sandbox.json("check mine.gene --json")["verdict"], "breeds_true");
}

#[test]
fn check_names_the_line_at_fault_and_fails_only_if_strict() {
    let sandbox = Sandbox::new();
    sandbox.write("lost.gene", "# A walker.\nmove\n");
    let report = sandbox.ok("check lost.gene");
    assert_contains(&report, &["It does not breed.", "died on tick 2", "2 | move", "fix: "]);
    assert_eq!(sandbox.expect(1, "check lost.gene --strict").stdout, report);
}

#[test]
fn bad_input_is_refused_with_its_place() {
    let sandbox = Sandbox::new();
    sandbox.write("typo.gene", "move\nslep 5\n");
    sandbox.write("picture.png", b"\x89PNG\0\0");
    for command in ["check", "trace", "explain", "tournament", "fitness", "mutants"] {
        assert_contains(&sandbox.refused(&format!("{command} typo.gene")), &["typo.gene:2", "`sleep`"]);
        assert_contains(&sandbox.refused(&format!("{command} absent.gene")), &["absent.gene"]);
        assert_contains(&sandbox.refused(&format!("{command} typo")), &["the file `typo.gene`"]);
        assert_contains(
            &sandbox.refused(&format!("{command} picture.png")),
            &["picture.png is not a genome"],
        );
        assert_contains(&sandbox.refused(&format!("{command} huntr")), &["`hunter`"]);
        assert_contains(&sandbox.refused(&format!("{command} ram --world cells")), &["the cell world"]);
    }
}

#[test]
fn a_meadow_founder_is_tested_in_the_meadow_unless_told_otherwise() {
    let sandbox = Sandbox::new();
    let habitat = |flags: &str| sandbox.json(&format!("check cow --json {flags}"))["habitat"].clone();
    assert_eq!(habitat(""), "meadow");
    assert_eq!(habitat("--set rules.income=2"), "meadow income=2");
    assert_eq!(habitat("--world animals"), "animals");
}

#[test]
fn trace_lists_steps_and_shows_a_moment() {
    let sandbox = with_ram(|ram| ram);
    assert_contains(&sandbox.ok("trace mine.gene"), &["buys ", "a true copy", "Stopped at a birth"]);
    assert_contains(&sandbox.ok("trace mine.gene --at 20"), &["After step 20", "<ip", "<read", "<write"]);
    assert_eq!(sandbox.json("trace mine.gene --at 20 --json")["step"], 20);
}

#[test]
fn explain_lists_the_mutations_since_another_animal() {
    let sandbox = with_ram(|ram| ram.replacen("turnR", "turnL", 1));
    let since = repository("benchmarks/workloads/ram.gene");
    let text = sandbox.ok(&format!("explain mine.gene --since {}", since.display()));
    assert_contains(&text, &["lethal", "`turnR` became `turnL`, now on line"]);
}

#[test]
fn an_evolved_species_is_studied_with_its_ancestors_and_nothing_scores() {
    let sandbox = Sandbox::new();
    sandbox.ok("run --seed 1 --ticks 150000 --set width=32 --set height=32 --save world.snap");
    let before = sandbox.ok("bank list --json");
    let explanation = sandbox.json("explain world.snap --json");
    let name = explanation["check"]["name"].as_str().unwrap();
    assert_eq!(explanation["mutations"].as_array().unwrap().last().unwrap()["to"], name);
    let ranking = sandbox.json(&format!("tournament {name} --rounds 2 --ticks 1000 --json"));
    assert_eq!(ranking["standings"].as_array().unwrap().len(), 2, "it meets its parent");
    assert_eq!(sandbox.ok("bank list --json"), before);
}

#[test]
fn a_tournament_is_the_same_on_any_number_of_threads() {
    let sandbox = Sandbox::new();
    sandbox.write("dud.gene", "move");
    let on = |threads| sandbox.ok(&format!("tournament dud.gene ram --ticks 2e3 --threads {threads}"));
    assert_contains(&on(1), &["ram is ahead of dud by more than chance."]);
    assert_eq!(on(1), on(3));
}

#[test]
fn check_quotes_the_statement_and_not_the_start_of_its_line() {
    let sandbox = Sandbox::new();
    sandbox.write("one-line.gene", r#"["nop",1],["sleep",9],["look",0],["jmpB",1]"#);
    assert_contains(&sandbox.ok("check one-line.gene"), &["1 | look"]);
}

#[test]
fn repair_from_json_breeds_true_and_a_missing_label_is_located() {
    let sandbox = with_ram(|ram| ram.replacen("incWritePtr", "", 1));
    let check = sandbox.json("check mine.gene --json");
    let repaired = check["findings"][0]["repair"]["source"].as_str().unwrap();
    sandbox.write("repaired.gene", repaired);
    sandbox.ok("check repaired.gene --strict");

    let tutorial = std::fs::read_to_string(repository("docs/tutorial.md")).unwrap();
    let breeder = tutorial.split("# breeder.gene").nth(1).unwrap().split("```").next().unwrap();
    sandbox.write("unlabelled.gene", breeder.replace("nop birth\n", ""));
    assert_contains(&sandbox.refused("check unlabelled.gene"), &["insert `nop birth` after line 18"]);
}

#[test]
fn settings_are_applied_or_reported() {
    let sandbox = Sandbox::new();
    for rate in ["0.05", "0.001"] {
        let text = sandbox
            .ok(&format!("tournament ram bull --rounds 2 --ticks 500 --set rules.mutation_rate={rate}"));
        assert_contains(&text, &["Copying errors are on."]);
    }
    for command in ["check ram", "trace ram", "explain ram", "tournament ram bull --ticks 1"] {
        let output = sandbox.expect(0, &format!("{command} --set rules.save_at=3 --set ticks=5"));
        assert_contains(&output.stdout, &["save_at=3 has no effect"]);
        assert_contains(&output.stderr, &["`--set ticks` does not apply"]);
    }
}
