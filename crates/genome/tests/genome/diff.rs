use proptest::prelude::*;
use refugium_genome::{Change, assemble, diff};

#[test]
fn a_substitution_is_one_removal_and_one_addition() {
    let [old, new] = ["nop 1\nsleep 5\nmove", "nop 1\nsleep 6\nmove"].map(|text| assemble(text).unwrap());
    let lines: Vec<_> = diff(old.words(), new.words()).iter().map(|l| (l.change, l.old, l.new)).collect();
    assert_eq!(
        lines,
        [
            (Change::Same, Some(0), Some(0)),
            (Change::Removed, Some(1), None),
            (Change::Added, None, Some(1)),
            (Change::Same, Some(2), Some(2))
        ]
    );
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_diff_holds_both_genomes(old in crate::words(), new in crate::words()) {
        let lines = diff(&old, &new);
        let without = |change| lines.iter().filter(|l| l.change != change).map(|l| l.word).collect::<Vec<_>>();
        prop_assert_eq!(without(Change::Added), old);
        prop_assert_eq!(without(Change::Removed), new);
    }
}
