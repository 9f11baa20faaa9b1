use std::collections::BTreeSet;

use refugium_animals::Facing;
use refugium_genome::Op;

use crate::pen::{MIDDLE, Pen, assert_starts, genome, square};

#[test]
fn the_walkers_keep_their_gaits() {
    let gaits = [
        ("ram", "NNNNNN"),
        ("knight", "NNENNE"),
        ("crab", "WWWWWW"),
        ("sentry", "NNSSNN"),
        ("sower", "NNNNNN"),
    ];
    for (name, gait) in gaits {
        assert_starts(Pen::of(name).barren().route(2000), gait);
    }
}

#[test]
fn children_are_born_where_the_comments_say() {
    for (name, place, facing) in [
        ("crab", square(-2, 1), Facing::North),
        ("sower", square(1, 1), Facing::East),
        ("sentry", square(1, 2), Facing::East),
    ] {
        let mut pen = Pen::of(name);
        let child = pen.next_child();
        assert_eq!((child.square(), child.facing()), (place, facing), "{name}");
    }
}

#[test]
fn the_ram_butts_what_is_in_its_way() {
    let mut pen = Pen::of("ram").barren().with_stranger(square(0, 2), 100);
    assert_starts(pen.route(1000), "NNN");
    assert_eq!(pen.world.totals().deaths.battle, 1);
}

#[test]
fn the_wanderer_veers_left_and_right_by_turns() {
    let pen = Pen::of("wanderer").barren().with_stranger(square(0, 12), 100);
    assert_starts(pen.with_stranger(square(-12, 2), 100).route(3000), "NNWWNN");
}

#[test]
fn the_ambusher_strikes_only_at_one_square() {
    let mut far = Pen::of("ambusher").barren().with_stranger(square(0, 2), 100);
    assert_eq!(far.route(2000), "");
    let mut near = Pen::of("ambusher").barren().with_stranger(square(0, 1), 100);
    assert_eq!(near.route(2000), "N");
    assert_eq!(near.world.population(), 1);
}

#[test]
fn the_hunter_runs_down_a_stranger() {
    let mut pen = Pen::of("hunter").barren().with_stranger(square(6, 0), 100);
    assert_eq!(pen.route(2000), "EEEEEE");
    assert_eq!(pen.world.population(), 1);
}

#[test]
fn hunters_die_of_crowding_rather_than_fight_their_kin() {
    let mut world = Pen::of("hunter").world;
    world.run_until(10_000);
    assert!(world.population() > 100 && world.totals().deaths.exhaustion > 100);
    assert_eq!(world.totals().battles, 0);
}

#[test]
fn the_tandem_walks_while_it_copies() {
    let mut pen = Pen::of("tandem");
    pen.steps(200);
    let copied = pen.founder().threads()[0].read();
    assert_eq!(pen.route(150), "N");
    assert_eq!((pen.founder().threads().len(), pen.founder().children()), (2, 0));
    assert!(0 < copied && copied < pen.founder().threads()[0].read());
}

#[test]
fn the_sprinter_covers_four_squares_in_two_ticks() {
    let steps = Pen::of("sprinter").steps(200);
    let start = steps[0].0;
    assert_eq!(steps, [(start, 'N'), (start, 'N'), (start + 1, 'N'), (start + 1, 'N')]);
}

#[test]
fn the_tadpole_unpacks_legs_that_its_children_do_not_inherit() {
    let moves = |words: &[refugium_genome::Word]| words.iter().filter(|word| word.op() == Op::Move).count();
    let steps = Pen::of("tadpole").barren().steps(700);
    let rests: Vec<u64> = steps.windows(2).map(|pair| pair[1].0 - pair[0].0).collect();
    assert_eq!(rests[..3], [102, 152, 202]);
    let mut pen = Pen::of("tadpole");
    assert_eq!(moves(&pen.next_child().memory()), 0);
    assert_eq!(moves(&pen.founder().memory()), 4);
}

#[test]
fn the_bull_stands_until_it_sees_something_and_charges_even_its_kin() {
    assert_eq!(Pen::of("bull").barren().route(2000), "");
    let mut pen = Pen::of("bull").barren().with(genome("bull"), square(0, 3), 100);
    assert_eq!(pen.route(1000), "NNN");
    assert_eq!(pen.world.population(), 1);
}

#[test]
fn the_jackal_attacks_the_poor_and_turns_from_the_rich() {
    let facing = |cputime| Pen::of("jackal").barren().with_stranger(square(0, 1), cputime);
    assert_eq!(facing(2000).attacks(1000).len(), 1);
    assert_starts(facing(9000).route(1000), "WW");
}

#[test]
fn the_dandelion_drifts_until_ripe_and_then_seeds_all_round() {
    let mut unripe = Pen::with_cputime("dandelion", 10);
    assert_starts(unripe.route(550), "NNNN");
    assert_eq!(unripe.founder().memory(), genome("dandelion").words());
    let mut ripe = Pen::with_cputime("dandelion", 10_000);
    let facings: Vec<Facing> = (0..4).map(|_| ripe.next_child().facing()).collect();
    assert_eq!((facings, ripe.founder().square()), (Facing::ALL.to_vec(), MIDDLE));
}

#[test]
fn the_mayfly_dies_after_its_third_child() {
    let mut pen = Pen::of("mayfly");
    for _ in 0..3 {
        pen.next_child();
    }
    pen.steps(20);
    assert!(!pen.founder_is_alive());
    assert_eq!(pen.world.totals().deaths.fault, 1);
}

#[test]
fn the_scribe_copies_a_word_in_three_and_a_half_ticks_and_the_ram_in_nine() {
    let words_in_126_ticks = |name| {
        let mut pen = Pen::of(name);
        let read = |pen: &Pen| pen.founder().threads()[0].read();
        while read(&pen) == 0 {
            pen.steps(1);
        }
        pen.steps(126);
        read(&pen) - 1
    };
    assert!((36..=37).contains(&words_in_126_ticks("scribe")));
    assert_eq!(words_in_126_ticks("ram"), 14);
}

#[test]
fn the_spartan_attacks_a_newborn_only_if_it_is_a_mutant() {
    let mut verdicts = BTreeSet::new();
    for step in 1..=20 {
        let mut pen = Pen::of("spartan").with_rules(|rules| rules.mutation_rate = 0.004 * step as f64);
        let child = pen.next_child();
        verdicts.insert((child.memory() != genome("spartan").words(), !pen.attacks(10).is_empty()));
    }
    assert_eq!(verdicts, BTreeSet::from([(false, false), (true, true)]));
}
