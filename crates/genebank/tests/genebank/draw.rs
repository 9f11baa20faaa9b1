use std::collections::BTreeSet;

use refugium_genebank_model::draw::draw_founders;
use refugium_genebank_model::label::Label;
use refugium_genebank_model::report::Outcome::*;

use crate::*;

fn drawn(bank: &Bank, seed: u64, count: usize) -> Vec<u32> {
    bank.list_least_extinct(HABITAT, seed, count)
        .unwrap()
        .iter()
        .map(|species| number(&species.genome))
        .collect()
}

fn chi_squared(tallies: &[u32]) -> f64 {
    let mean = f64::from(tallies.iter().sum::<u32>()) / tallies.len() as f64;
    tallies.iter().map(|&tally| (f64::from(tally) - mean).powi(2) / mean).sum()
}

#[test]
fn a_new_habitat_draws_as_no_bank_does() {
    let Scratch { bank, .. } = &scratch();
    bank.submit_batches(&[Batch { habitat: "other".into(), ..batch("a", [report(Saved, 1)]) }]).unwrap();
    for (seed, count) in [(1, 15), (2, 15), (3, 20), (4, 47), (5, 0)] {
        let drawn = bank.sample_species(HABITAT, draw_options(seed, count), &founders(20)).unwrap();
        assert_eq!(drawn, draw_founders(draw_options(seed, count), &founders(20)));
        assert_eq!(drawn.len(), count);
    }
    assert_eq!(everything(bank), []);
}

#[test]
fn missing_founders_are_drawn_as_if_inserted() {
    let Scratch { bank, .. } = &scratch();
    let founders = founders(10);
    bank.insert_founders(HABITAT, &founders[..4]).unwrap();
    bank.insert_founders("other", &founders[4..6]).unwrap();
    for index in [1, 2, 4] {
        bank.set_label(founders[index].genome.id(), &Label::sanitize(&format!("renamed {index}"), None))
            .unwrap();
    }
    let extinct = [1_000_000, 1_000_001, 20, 21].map(|n| report(Extinct, n));
    bank.submit_batches(&[batch("a", (0..12).map(|n| report(Saved, n)).chain(extinct))]).unwrap();
    let sample_all = || {
        [1, 8, 15, 22, 30]
            .map(|count| bank.sample_species(HABITAT, draw_options(count as u64, count), &founders).unwrap())
    };
    let before_insertion = sample_all();
    assert_eq!(everything(bank).len(), 18);
    bank.insert_founders(HABITAT, &founders).unwrap();
    assert_eq!(sample_all(), before_insertion);
}

#[test]
fn fewer_extinctions_come_first_whatever_the_successes() {
    let Scratch { bank, .. } = &scratch();
    let twice = (0..30).flat_map(|n| [report(Succeeded, n), report(Extinct, n)]);
    bank.submit_batches(&[batch("a", twice), batch("b", (0..40).map(|n| report(Extinct, n)))]).unwrap();
    bank.submit_batches(&[batch("c", (40..43).map(|n| report(Saved, n)))]).unwrap();
    let drawn = drawn(bank, 1, 15);
    assert_eq!(BTreeSet::from_iter(drawn[..3].iter().copied()), (40..43).collect());
    assert_eq!(BTreeSet::from_iter(drawn[3..13].iter().copied()), (30..40).collect());
    assert!(drawn[13] < 30 && drawn[14] < 30 && drawn[13] != drawn[14]);
}

#[test]
fn the_seed_alone_breaks_ties() {
    let (forward, backward) = (scratch(), scratch());
    forward.bank.submit_batches(&[batch("a", (0..100).map(|n| report(Saved, n)))]).unwrap();
    backward.bank.submit_batches(&[batch("a", (0..100).rev().map(|n| report(Saved, n)))]).unwrap();
    assert_eq!(drawn(&forward.bank, 7, 15), drawn(&backward.bank, 7, 15));
    assert_ne!(drawn(&forward.bank, 7, 15), drawn(&forward.bank, 8, 15));
}

#[test]
fn ties_are_broken_fairly() {
    let Scratch { bank, .. } = &scratch();
    bank.submit_batches(&[batch("a", (0..40).map(|n| report(Saved, n)))]).unwrap();
    let mut tallies = [0; 40];
    (0..400).flat_map(|seed| drawn(bank, seed, 5)).for_each(|n| tallies[n as usize] += 1);
    assert!(chi_squared(&tallies) < 72.0, "{tallies:?}");
}

/// The sizes reach each way of sampling. Gaps and age must give no advantage.
#[test]
fn large_ties_are_broken_fairly() {
    for (size, seeds, count) in [(4_000, 20, 200), (48_000, 4, 1000)] {
        let Scratch { bank, .. } = &scratch();
        bank.submit_batches(&[batch(
            "a",
            (0..size).map(|n| report(if n % 4 == 0 { Extinct } else { Saved }, n)),
        )])
        .unwrap();
        let (mut by_age, mut by_gap) = ([0; 10], [0; 4]);
        for seed in 0..seeds {
            let drawn = BTreeSet::from_iter(drawn(bank, seed, count));
            assert_eq!(drawn.len(), count);
            for n in drawn {
                by_age[(n * 10 / size) as usize] += 1;
                by_gap[n as usize % 4] += 1;
            }
        }
        assert_eq!(by_gap[0], 0);
        assert!(chi_squared(&by_age) < 28.0 && chi_squared(&by_gap[1..]) < 14.0, "{by_age:?} {by_gap:?}");
    }
}

#[test]
fn oversized_genomes_are_never_drawn() {
    let make_oversized = |number| Genome::new(&genome(number).words().repeat(2)).unwrap();
    let mut founders = founders(4);
    founders[0].genome = make_oversized(0);
    let Scratch { bank, .. } = &scratch();
    // The oversized species have the fewest extinctions, and outnumber the others.
    let oversized = (1..300).map(|n| Report { genome: make_oversized(n), ..report(Saved, n) });
    bank.submit_batches(&[batch("a", oversized), batch("b", (0..5).map(|n| report(Extinct, n)))]).unwrap();
    for (count, expected_distinct_count) in [(3, 3), (8, 8), (20, 8)] {
        let options =
            DrawOptions { seed: 1, count, max_genome_length: 7, instruction_set: Default::default() };
        for (drawn, expected_distinct_count) in [
            (bank.sample_species(HABITAT, options, &founders).unwrap(), expected_distinct_count),
            (draw_founders(options, &founders), 3),
        ] {
            assert_eq!(drawn.len(), count);
            assert!(drawn.iter().all(|species| species.genome.words().len() == 7));
            assert_eq!(
                BTreeSet::from_iter(drawn.iter().map(|species| species.genome.id())).len(),
                expected_distinct_count
            );
        }
    }
    assert_eq!(
        bank.sample_species(
            HABITAT,
            DrawOptions { seed: 1, count: 3, max_genome_length: 6, instruction_set: Default::default() },
            &founders
        )
        .unwrap(),
        []
    );
}

#[test]
fn length_limit_does_not_change_a_draw_that_fits() {
    let mut founders = founders(12);
    founders[0].genome = Genome::new(&genome(0).words().repeat(2)).unwrap();
    let Scratch { bank, .. } = &scratch();
    let mut unchanged_count = 0;
    for seed in 0..40 {
        let unlimited = draw_founders(draw_options(seed, 4), &founders);
        let options =
            DrawOptions { seed, count: 4, max_genome_length: 7, instruction_set: Default::default() };
        let limited = bank.sample_species(HABITAT, options, &founders).unwrap();
        assert_eq!(limited, draw_founders(options, &founders));
        let fits = unlimited.iter().all(|species| options.allows_genome(&species.genome));
        assert_eq!(limited == unlimited, fits);
        unchanged_count += u32::from(fits);
    }
    assert!((10..40).contains(&unchanged_count));
}
