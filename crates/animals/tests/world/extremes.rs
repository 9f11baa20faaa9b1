//! No genome can panic, hang or overflow the engine. Overflow checks are on in tests.

use proptest::prelude::*;
use refugium_animals::{MAX_CPUTIME, Placement, Rules, Site};
use refugium_genome::{Genome, InstructionSet, MAX_WORDS, Word};

use crate::support::*;

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn arbitrary_words_run_with_any_cputime(
        genomes in prop::collection::vec(prop::collection::vec(any::<u32>().prop_map(|bits| Word::wrapping(bits, InstructionSet::Classic)), 1..60), 1..6),
        cputime in prop_oneof![Just(1), Just(3000), Just(MAX_CPUTIME)],
    ) {
        let mut fast = empty_world(3, 2, 1, Rules { mutation_rate: 0.1, ..Rules::default() });
        for words in genomes {
            let placement = Placement::new(Genome::new(&words).unwrap(), Site::Random(1));
            fast.place(&Placement { cputime: Some(cputime), ..placement }).unwrap();
        }
        let mut plain = fast.clone();
        fast.run_until(200);
        plain.run_reference_until(200);
        prop_assert_eq!(fast.state(), plain.state());
    }
}

#[test]
fn the_most_demanding_animals_run_as_the_rules_say() {
    let longest = format!("nop 1\n{}jmpF 1", "jmpF 7\n".repeat(MAX_WORDS - 2));
    for source in [
        "setSpeed 16777215\nnop 1\njmpB 1",
        "setSpeed 70000\nnop 1\nincCounter 0\njmpB 1",
        "setSpeed 256\nnop 1\nrunThread\nadd 16777215\njmpB 1",
        "setSpeed 257\nnop 1\nrunThread\nsleep 1\njmpB 1",
        "push 2\nnop 1\nmult 16777215\nadd 16777215\ndupTop\njmpB 1",
        "nop 1\nadd 65536\njmpB 1",
        "nop 1\nsleep 16777215\njmpB 1",
        "nop 1\npush 1\nalloc\njmpB 1",
        "nop 1\nincReadPtr\ncopy\nincWritePtr\njmpB 1",
        &longest,
    ] {
        let mut fast = empty_world(2, 1, 1, flawless());
        put(&mut fast, source, 0, 0, MAX_CPUTIME);
        let mut plain = fast.clone();
        let last = if source.starts_with("setSpeed") { 200 } else { 100_000 };
        fast.run_until(last);
        plain.run_reference_until(last);
        assert_eq!(fast.state(), plain.state(), "{source:.60}");
    }
}
