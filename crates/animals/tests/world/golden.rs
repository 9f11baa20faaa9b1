//! Checksums that pin the rules and the random streams. If one must change, so must `RULES_VERSION`.

use refugium_animals::{MeadowRules, MeadowSetup, RULES_VERSION, Rules, Setup, World};

use crate::support::*;

fn evolved(rules: Rules, meadow: Option<MeadowSetup>, founder: &str) -> String {
    let mut world = World::new(Setup { width: 40, height: 30, seed: 1, rules, meadow }).unwrap();
    scatter(&mut world, founder, 30);
    world.run_until(100_000);
    assert!(world.totals().errors.insertions > 10 && world.species() > 5);
    format!("{:016x}", world.checksum())
}

#[test]
fn evolving_worlds_have_not_changed() {
    let meadow = MeadowSetup { rules: MeadowRules::default(), food: vec![3; 40 * 30] };
    let checksums = [
        evolved(Rules::default(), None, FIGHTER),
        evolved(Rules { mortality: 0.0002, mutation_rate: 0.004, ..Rules::default() }, None, SITTER),
        evolved(Rules::default(), Some(meadow), FORAGER),
    ];
    assert_eq!(
        (RULES_VERSION, checksums.join(" ")),
        (1, "269df28e4a515721 9747825ad64ab163 5e93d304932de33a".to_owned())
    );
}

#[test]
fn a_species_tag_has_not_changed() {
    assert_eq!(genome(FIGHTER).tag(), 1_322_026_290);
}
