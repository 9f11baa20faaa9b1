//! Applies every one-line edit to a sound genome, and measures how often `check` repairs or locates it.
//! An edit has broken the genome if it no longer breeds true, or if its colony stays under 10.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use refugium_genome::{OperandKind, assemble};
use refugium_workshop::check::{check_genome, find_label_repair};
use refugium_workshop::habitat::Habitat;
use xxhash_rust::xxh3::xxh3_64;

use crate::{animals, create_world, founder, parse_genome};

struct BrokenGenome {
    kind: &'static str,
    source: String,
    /// The lines of `source` that the edit wrote or moved.
    edited_lines: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    StillBreeds,
    Repaired,
    LineNamed,
    Missed,
}

fn read_tutorial_animal() -> String {
    let tutorial = include_str!("../../../../docs/tutorial.md");
    let start = tutorial.find("# breeder.gene").unwrap();
    tutorial[start..].split("```").next().unwrap().into()
}

/// The operands differ from those that the repair search tries.
fn list_statements(source: &str) -> Vec<String> {
    let listing = parse_genome(source).listing;
    let labels: Vec<&str> = listing.labels.values().map(String::as_str).chain(["0", "9"]).collect();
    let mut statements = Vec::new();
    for op in refugium_genome::InstructionSet::Classic.ops() {
        let operands: &[&str] = match op.operand_kind() {
            OperandKind::Unused => &[""],
            OperandKind::Register | OperandKind::Input => &["0"],
            OperandKind::Number => &["0", "1", "5", "300", "100000"],
            OperandKind::Label => &labels,
        };
        statements.extend(operands.iter().map(|operand| format!("{} {operand}", op.name())));
    }
    statements
}

fn list_edits(source: &str) -> Vec<BrokenGenome> {
    let lines: Vec<&str> = source.lines().collect();
    let statements = list_statements(source);
    let code_indices: Vec<usize> = parse_genome(source).listing.lines.iter().map(|line| line - 1).collect();
    let mut edits = Vec::new();
    let mut seen = BTreeSet::from([lines.join("\n")]);
    let mut add_edit = |kind, removed: Option<usize>, inserted: Option<(usize, &str)>| {
        let mut edited = lines.clone();
        removed.map(|index| edited.remove(index));
        let mut edited_lines = Vec::new();
        if let Some((index, text)) = inserted {
            edited.insert(index, text);
            edited_lines.push(index + 1);
            edited_lines.extend(removed.filter(|_| kind == "swap").map(|index| index + 1));
        }
        if seen.insert(edited.join("\n")) {
            edits.push(BrokenGenome { kind, source: edited.join("\n"), edited_lines });
        }
    };
    for &index in &code_indices {
        add_edit("delete", Some(index), None);
        for &target in &code_indices {
            let kind = if target.abs_diff(index) == 1 { "swap" } else { "move" };
            add_edit(kind, Some(index), Some((target, lines[index])));
        }
        for statement in &statements {
            let is_same_op = statement.split_whitespace().next() == lines[index].split_whitespace().next();
            add_edit(if is_same_op { "operand" } else { "replace" }, Some(index), Some((index, statement)));
        }
    }
    for index in code_indices.into_iter().chain([lines.len()]) {
        for statement in &statements {
            add_edit("insert", None, Some((index, statement)));
        }
    }
    edits
}

/// Judges a repair by a new `check`, and by the engine alone: one founder must become several of its species.
fn assert_breeds_true(source: &str, habitat: &Habitat) {
    let subject = parse_genome(source);
    let check = check_genome(&subject, habitat).unwrap();
    assert!(check.breeds_true, "{source}");
    let mut world = create_world(subject.genome(), habitat);
    world.run_until(check.breeding.unwrap().ticks_per_child * 16);
    assert!(world.totals().true_births >= 5 && world.population() >= 5, "{source}");
}

fn evaluate_edit(edit: &BrokenGenome, habitat: &Habitat) -> Outcome {
    let (line, repair) = match assemble(&edit.source) {
        Err(error) => {
            (Some(error.line), find_label_repair(&edit.source, habitat).unwrap().map(|(_, repair)| repair))
        }
        Ok(_) => {
            let check = check_genome(&parse_genome(&edit.source), habitat).unwrap();
            if check.breeds_true && check.colony.unwrap().population >= 10 {
                return Outcome::StillBreeds;
            }
            (check.diagnostics[0].line, check.diagnostics[0].repair.clone())
        }
    };
    if let Some(repair) = repair {
        assert_breeds_true(&repair.source, habitat);
        return Outcome::Repaired;
    }
    if line.is_some_and(|line| edit.edited_lines.contains(&line)) {
        Outcome::LineNamed
    } else {
        Outcome::Missed
    }
}

/// Tries about one in `sample_interval` of the edits. Returns the fraction of the broken ones that `check` gets right.
fn measure_success_rate(name: &str, source: &str, habitat: &Habitat, sample_interval: u64) -> f64 {
    let mut edits = list_edits(source);
    edits.retain(|edit| xxh3_64(edit.source.as_bytes()).is_multiple_of(sample_interval));
    let outcomes: Vec<Outcome> = edits.par_iter().map(|edit| evaluate_edit(edit, habitat)).collect();
    let mut counts: BTreeMap<(&str, Outcome), usize> = BTreeMap::new();
    for (edit, &outcome) in edits.iter().zip(&outcomes) {
        *counts.entry((edit.kind, outcome)).or_default() += 1;
        if outcome == Outcome::Missed {
            println!("missed ({}, line {:?}):\n{}\n", edit.kind, edit.edited_lines, edit.source);
        }
    }
    let [_, repaired, named, missed] =
        [Outcome::StillBreeds, Outcome::Repaired, Outcome::LineNamed, Outcome::Missed]
            .map(|expected| outcomes.iter().filter(|&&outcome| outcome == expected).count());
    println!(
        "{name}: of {} edits, {repaired} repaired, {named} located, {missed} missed; {counts:?}",
        edits.len()
    );
    assert!(repaired + named + missed >= 10, "the sample has too few broken genomes");
    (repaired + named) as f64 / (repaired + named + missed) as f64
}

fn measure_founder(name: &str, sample_interval: u64) -> f64 {
    let subject = founder(name);
    measure_success_rate(
        name,
        &subject.source,
        &subject.home.clone().unwrap_or_else(animals),
        sample_interval,
    )
}

#[test]
fn sampled_edits_of_the_tutorial_animal_are_repaired_or_located() {
    assert_eq!(measure_success_rate("tutorial", &read_tutorial_animal(), &animals(), 50), 1.0);
}

#[test]
fn sampled_edits_of_founders_are_repaired_or_located() {
    for name in ["wanderer", "plough"] {
        assert!(measure_founder(name, 250) >= 0.95, "{name}");
    }
}

#[test]
#[ignore = "takes minutes"]
fn all_edits_of_the_tutorial_animal_are_repaired_or_located() {
    assert_eq!(measure_success_rate("tutorial", &read_tutorial_animal(), &animals(), 1), 1.0);
}

#[test]
#[ignore = "takes minutes"]
fn many_edits_of_founders_are_repaired_or_located() {
    let rates = ["ram", "hunter", "tandem", "scribe", "tadpole", "grazer", "cow"]
        .map(|name| measure_founder(name, 80));
    assert!(rates.iter().all(|&rate| rate >= 0.9), "{rates:?}");
}

#[test]
fn common_mistakes_are_reverted_exactly() {
    let original = read_tutorial_animal();
    let pointers = "    incReadPtr\n    incWritePtr\n";
    for (old, new, expected_fix) in [
        (
            &*format!("    copy\n{pointers}"),
            &*format!("{pointers}    copy\n"),
            "move `copy` on line 13 to just after `nop copying` on line 10",
        ),
        ("jmpWritePtrF 0", "jmpWritePtrB 0", "replace `jmpWritePtrB 0` on line 9 with `jmpWritePtrF 0`"),
        ("    jmpB copying\n", "", "insert `jmpB copying` after `ifDo birth` on line 17"),
        ("    copy\n", "    write\n", "replace `write` on line 11 with `copy`"),
        ("jmpReadPtrB start", "ifDo copying", "replace `ifDo copying` on line 8 with `jmpReadPtrB start`"),
        ("    jmpB start\n", "", "insert `jmpB start` after `turnR` on line 22"),
    ] {
        let check = check_genome(&parse_genome(&original.replace(old, new)), &animals()).unwrap();
        let diagnostic = &check.diagnostics[0];
        assert!(diagnostic.fix.starts_with(expected_fix), "{diagnostic:#?}");
        assert_eq!(diagnostic.repair.as_ref().unwrap().source, original);
    }
}

#[test]
fn general_advice_does_not_ask_for_an_instruction_that_is_there() {
    // Without `sleep`, no one-line repair exists for a second mistake.
    let original = read_tutorial_animal().replace("    sleep 200\n", "");
    for (old, new, expected_fix) in [
        ("    incWritePtr\n", "", "add `incWritePtr` after `copy`"),
        (
            "    incWritePtr\n",
            "    jmpB copying\n    incWritePtr\n",
            "`incWritePtr` on line 13 must run once",
        ),
        ("jmpWritePtrF 0", "jmpWritePtrF copying", "`jmpWritePtrF copying` on line 8 must leave"),
    ] {
        let check = check_genome(&parse_genome(&original.replace(old, new)), &animals()).unwrap();
        let diagnostic = &check.diagnostics[0];
        assert!(diagnostic.fix.starts_with(expected_fix) && diagnostic.repair.is_none(), "{diagnostic:#?}");
    }
}

#[test]
fn edit_that_only_passes_the_code_on_is_not_offered() {
    // Deleting `jmpB copying` would give each parent's own code to its only child.
    let source = read_tutorial_animal().replace("    incReadPtr\n    incWritePtr\n", "");
    assert_eq!(check_genome(&parse_genome(&source), &animals()).unwrap().diagnostics[0].repair, None);
}
