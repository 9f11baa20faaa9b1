//! The rate of copying errors, and what each kind does.

use refugium_animals::{Errors, Rules, World};
use refugium_genome::{InstructionSet, Op, OperandKind, Word};

use crate::support::*;

/// Copies its first word onto the word after label 1 in tick 4.
const ONE_COPY: &str = "push 7\njmpWritePtrF 1\nincWritePtr\ncopy\nsleep 9\nnop 1\nnop 2\nnop 3";

fn after_one_wrong_copy(max_memory: u32) -> World {
    run_one_copy(Rules { max_memory, ..Rules::default() })
}

fn build_weighted_rules(weights: [f64; 4]) -> Rules {
    let [substitution_weight, insertion_weight, deletion_weight, duplication_weight] = weights;
    Rules { substitution_weight, insertion_weight, deletion_weight, duplication_weight, ..Rules::default() }
}

fn run_one_copy(rules: Rules) -> World {
    let mut world = empty_world(60, 50, 1, Rules { mutation_rate: 1.0, ..rules });
    scatter(&mut world, ONE_COPY, 3000);
    world.run_until(4);
    world
}

fn assert_near(count: u64, expected: f64) {
    assert!((count as f64 - expected).abs() < 4.0 * expected.sqrt(), "{count} is far from {expected}");
}

#[test]
fn one_write_in_a_thousand_goes_wrong() {
    for instruction in ["copy", "write"] {
        let mut world = empty_world(100, 100, 7, Rules::default());
        let source = format!("nop 1\njmpWritePtrF 2\n{instruction}\njmpB 1\n{}", "nop 2\n".repeat(30));
        scatter(&mut world, &source, 10_000);
        let mut writes = 0;
        world.run_observed_until(400, |next| {
            writes += next.word.is_some_and(|word| matches!(word.op(), Op::Copy | Op::Write)) as u64;
        });
        assert!(writes > 990_000, "{writes}");
        let Errors { deletions, substitutions, insertions } = world.totals().errors;
        assert_near(deletions + substitutions + insertions, writes as f64 / 1000.0);
        [deletions, substitutions, insertions]
            .into_iter()
            .for_each(|kind| assert_near(kind, writes as f64 / 3000.0));
    }
}

#[test]
fn each_kind_changes_memory_and_the_write_pointer_as_the_rules_say() {
    let world = after_one_wrong_copy(4096);
    let (original, copied) = (genome(ONE_COPY), Word::new(Op::Push, 7));
    let mut seen = Errors::default();
    for animal in world.animals() {
        let (memory, thread) = (animal.memory(), &animal.threads()[0]);
        assert_eq!((&memory[..6], memory.last()), (&original.words()[..6], original.words().last()));
        assert_eq!((thread.read(), thread.ip()), (0, 4));
        match (&memory[6..memory.len() - 1], thread.write()) {
            ([], 5) => seen.deletions += 1,
            (&[other], 6) if other != copied => seen.substitutions += 1,
            (&[word, _], 7) if word == copied => seen.insertions += 1,
            other => panic!("no error gives {other:?}"),
        }
    }
    assert_eq!(seen, world.totals().errors);
    [seen.deletions, seen.substitutions, seen.insertions]
        .into_iter()
        .for_each(|kind| assert_near(kind, 1000.0));
}

#[test]
fn in_a_full_memory_an_insertion_is_a_substitution() {
    let errors = after_one_wrong_copy(8).totals().errors;
    assert_eq!(errors.insertions, 0);
    assert_near(errors.substitutions, 2000.0);
}

#[test]
fn random_words_cover_every_instruction_and_leave_unused_operands_zero() {
    let world = after_one_wrong_copy(4096);
    let inserted: Vec<Word> =
        world.animals().filter(|it| it.memory_len() == 9).map(|it| it.memory()[7]).collect();
    for &op in InstructionSet::Classic.ops() {
        assert_near(
            inserted.iter().filter(|word| word.op() == op).count() as u64,
            inserted.len() as f64 / 42.0,
        );
    }
    let of_kind = |kind| inserted.iter().filter(move |word| word.op().operand_kind() == kind);
    assert!(of_kind(OperandKind::Unused).all(|word| word.operand() == 0));
    let known = of_kind(OperandKind::Label).filter(|word| [1, 3].contains(&word.operand())).count();
    assert_near(known as u64, of_kind(OperandKind::Label).count() as f64 * 0.53);
}

#[test]
fn a_deletion_can_empty_memory_and_leave_the_write_pointer_at_minus_one() {
    let mut world = empty_world(10, 10, 1, Rules { mutation_rate: 1.0, ..Rules::default() });
    scatter(&mut world, "copy", 100);
    world.run_until(1);
    assert!(world.animals().any(|animal| animal.memory().is_empty() && animal.threads()[0].write() == -1));
    world.run_until(10);
    assert!(world.totals().deaths.fault > 90);
}

#[test]
fn weights_set_the_frequency_of_each_kind() {
    let errors = run_one_copy(build_weighted_rules([0.5, 1.5, 4.0, 0.0])).totals().errors;
    assert_near(errors.substitutions, 250.0);
    assert_near(errors.insertions, 750.0);
    assert_near(errors.deletions, 2000.0);
    let errors = run_one_copy(build_weighted_rules([1.0, 0.0, 0.0, 0.0])).totals().errors;
    assert_eq!(errors, Errors { substitutions: 3000, ..Errors::default() });
    let scaled = run_one_copy(build_weighted_rules([1000.0, 1000.0, 1000.0, 0.0]));
    assert_eq!(scaled.checksum(), run_one_copy(Rules::default()).checksum());
}

#[test]
fn weights_must_not_all_be_zero() {
    for weights in [[0.0; 4], [1e-9, 0.0, 0.0, 0.0], [1.0, -1.0, 0.0, 0.0], [1.0, 1.0, 1.0, f64::NAN]] {
        assert!(build_weighted_rules(weights).validate().is_err(), "{weights:?}");
    }
}

#[test]
fn a_duplication_repeats_the_last_words_written_within_max_memory() {
    let mut copied = genome(ONE_COPY).words().to_vec();
    copied[6] = copied[0];
    for (max_memory, max_count) in [(4096, 7), (11, 3)] {
        let world = run_one_copy(Rules { max_memory, ..build_weighted_rules([0.0, 0.0, 0.0, 1.0]) });
        let mut counts_by_length = vec![0; max_count];
        for animal in world.animals() {
            let length = animal.memory_len() - copied.len();
            assert_eq!(animal.memory()[..], [&copied[..7], &copied[7 - length..]].concat());
            assert_eq!(animal.threads()[0].write(), 6 + length as i32);
            counts_by_length[length - 1] += 1;
        }
        for count in counts_by_length {
            assert_near(count, 3000.0 / max_count as f64);
        }
    }
    let full = run_one_copy(Rules { max_memory: 8, ..build_weighted_rules([0.0, 0.0, 0.0, 1.0]) });
    assert_eq!(full.totals().errors.substitutions, 3000);
}
