//! Worlds and genomes for the tests.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use refugium_animals::{Facing, MeadowRules, MeadowSetup, Placement, Rules, Setup, Site, Square, World};
use refugium_genome::{Genome, InstructionSet, Op, OperandKind, Word, assemble};

/// Breeds, and attacks the square ahead while it waits.
pub const FIGHTER: &str = include_str!("genomes/fighter.gene");
/// Breeds, and never sleeps once its child is written.
pub const POLLER: &str = include_str!("genomes/poller.gene");
/// Breeds, and sleeps between attempts.
pub const SITTER: &str = include_str!("genomes/sitter.gene");
/// Copies until it reads a 0. One thread retries `divide` all round while another walks.
pub const WALKER: &str = include_str!("genomes/walker.gene");
/// One thread breeds, and another follows the food.
pub const FORAGER: &str = include_str!("genomes/forager.gene");

pub fn genome(source: &str) -> Genome {
    assemble(source).unwrap()
}

pub fn empty_world(width: u32, height: u32, seed: u64, rules: Rules) -> World {
    World::new(Setup { width, height, seed, rules, meadow: None }).unwrap()
}

pub fn logic_rules() -> MeadowRules {
    MeadowRules { instruction_set: InstructionSet::Logic, ..MeadowRules::default() }
}

pub fn build_meadow(width: u32, height: u32, seed: u64, rules: Rules, meadow_rules: MeadowRules) -> World {
    let meadow = Some(MeadowSetup { rules: meadow_rules, food: vec![3; (width * height) as usize] });
    World::new(Setup { width, height, seed, rules, meadow }).unwrap()
}

/// Replaces the instructions that `world` does not have, as `write` would.
pub fn fit_genome(words: &[Word], world: &World) -> Genome {
    let words: Vec<_> =
        words.iter().map(|word| Word::wrapping(word.bits(), world.instruction_set())).collect();
    Genome::new(&words).unwrap()
}

/// Makes about a fifth of the squares walls, and gives a meadow fertilities from 0 to 3.
pub fn add_terrain(world: &mut World) {
    for y in 0..world.height() {
        for x in 0..world.width() {
            let hash = (world.seed() ^ u64::from(y << 16 | x)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40;
            world.set_wall(Square { x, y }, hash.is_multiple_of(5)).unwrap();
            if world.meadow_rules().is_some() {
                world.set_fertility(Square { x, y }, hash as u8 % 4).unwrap();
            }
        }
    }
}

pub fn scatter(world: &mut World, source: &str, count: u64) {
    world.place(&Placement::new(genome(source), Site::Random(count))).unwrap();
}

/// The same cases on every run. `PROPTEST_CASES` asks for more.
pub fn seeded(cases: u32) -> Config {
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { Config::default().cases } else { cases };
    Config {
        cases,
        rng_seed: RngSeed::Fixed(2027),
        failure_persistence: None,
        max_shrink_iters: 2000,
        ..Config::default()
    }
}

/// Mostly small operands, so that labels are found and sleeps end.
pub fn any_word() -> impl Strategy<Value = Word> {
    let operand = prop_oneof![12 => 0..4_u32, 6 => 0..12_u32, 2 => 0..3000_u32, 1 => 0..=Word::MAX_OPERAND];
    let op = prop_oneof![8 => prop::sample::select(&Op::ALL[..]), 1 => Just(Op::Nop), 1 => Just(Op::Sleep), 2 => prop::sample::select(&Op::ALL[42..])];
    (op, operand)
        .prop_map(|(op, operand)| Word::new(op, operand * (op.operand_kind() != OperandKind::Unused) as u32))
}

/// Random words, a random loop, or a working animal with junk in it.
pub fn any_genome() -> impl Strategy<Value = Genome> {
    let random = prop::collection::vec(any_word(), 1..40);
    let looping = (prop::collection::vec(any_word(), 0..8), prop::collection::vec(any_word(), 1..12))
        .prop_map(|(before, inside)| {
            [before, vec![Word::new(Op::Nop, 99)], inside, vec![Word::new(Op::JmpB, 99)]].concat()
        });
    let junk = prop::collection::vec((any::<prop::sample::Index>(), any_word()), 0..8);
    let evolved = (prop::sample::select(vec![FIGHTER, POLLER, SITTER, WALKER, WALKER, FORAGER]), junk)
        .prop_map(|(source, junk)| {
            let mut words = genome(source).words().to_vec();
            junk.into_iter().for_each(|(place, word)| words.insert(place.index(words.len()), word));
            words
        });
    prop_oneof![1 => random, 3 => looping, 4 => evolved].prop_map(|words| Genome::new(&words).unwrap())
}

/// A crowded world, and the ticks at which to stop it.
#[derive(Clone, Debug)]
pub struct Trial {
    pub setup: Setup,
    /// Each genome with how many animals, and their cputime.
    pub species: Vec<(Genome, u64, i64)>,
    pub stops: Vec<u64>,
    pub has_terrain: bool,
}

impl Trial {
    pub fn world(&self) -> World {
        let mut world = World::new(self.setup.clone()).unwrap();
        if self.has_terrain {
            add_terrain(&mut world);
        }
        for (genome, count, cputime) in &self.species {
            let free = (world.count_habitable_squares() - world.population()) as u64;
            let placement =
                Placement::new(fit_genome(genome.words(), &world), Site::Random(free.min(*count)));
            world.place(&Placement { cputime: Some(*cputime), ..placement }).unwrap();
        }
        world
    }
}

pub fn any_trial() -> impl Strategy<Value = Trial> {
    let cputime = prop_oneof![1..40_i64, 100..4000_i64, 3000..200_000_i64, Just(1_000_000_000)];
    let species = prop::collection::vec((any_genome(), 1..12_u64, cputime), 1..7);
    let stretches = prop::collection::vec(prop_oneof![1..4_u64, 1..300_u64, 1..4000_u64], 1..8);
    (any_setup(), species, stretches, prop::bool::weighted(0.3)).prop_map(
        |(setup, species, mut stops, has_terrain)| {
            (1..stops.len()).for_each(|index| stops[index] += stops[index - 1]);
            Trial { setup, species, stops, has_terrain }
        },
    )
}

fn any_setup() -> impl Strategy<Value = Setup> {
    let meadow = (1..300_u32, 1..60_u32, 0..200_u32, 0..30_u32, 1..4_u32).prop_map(
        |(grow_every, eat_every, food_value, missed, input_count)| MeadowRules {
            grow_every,
            eat_every,
            food_value,
            max_missed_meals: missed,
            instruction_set: if input_count == 1 { InstructionSet::Classic } else { InstructionSet::Logic },
            logic_inputs: input_count.max(2),
            reward_supply: grow_every % 4,
            ..MeadowRules::default()
        },
    );
    (
        1..9_u32,
        prop_oneof![3 => 1..7_u32, 1 => 7..20_u32],
        any::<u64>(),
        any_rules(),
        prop::option::weighted(0.45, meadow),
    )
        .prop_map(|(width, height, seed, rules, meadow)| {
            let food = (0..width * height).map(|index| index * 7 % 60).collect();
            Setup { width, height, seed, rules, meadow: meadow.map(|rules| MeadowSetup { rules, food }) }
        })
}

fn any_rules() -> impl Strategy<Value = Rules> {
    fn one_of<T: Clone + std::fmt::Debug + 'static>(values: &[T]) -> prop::sample::Select<T> {
        prop::sample::select(values.to_vec())
    }
    let chances = (one_of(&[0.0, 0.001, 0.001, 0.01, 0.05, 1.0]), one_of(&[0.0, 0.0, 0.0, 0.0005, 0.01]));
    let prices =
        (one_of(&[1, 1, 1, 2, 9]), one_of(&[5, 5, 0]), one_of(&[0.9, 0.9, 0.0]), one_of(&[0.5, 0.5, 0.01]));
    let weights = one_of(&[[1.0, 1.0, 1.0, 0.0], [1.0, 0.0, 0.0, 0.0], [0.5, 1.0, 2.0, 3.0]]);
    (chances, prices, one_of(&[4096, 4096, 70]), one_of(&[10, 2, 1]), weights).prop_map(
        |(chances, prices, max_memory, look_range, weights)| {
            let [substitution_weight, insertion_weight, deletion_weight, duplication_weight] = weights;
            let ((mutation_rate, mortality), (income, memory_price, attacker_share, child_share)) =
                (chances, prices);
            Rules {
                mutation_rate,
                substitution_weight,
                insertion_weight,
                deletion_weight,
                duplication_weight,
                mortality,
                income,
                memory_price,
                remains_value: memory_price,
                attacker_share,
                child_share,
                max_memory,
                look_range,
                save_at: 3,
                success_at: 8,
                ..Rules::default()
            }
        },
    )
}

/// Puts one animal on a square, facing east.
pub fn put(world: &mut World, source: &str, x: u32, y: u32, cputime: i64) {
    let placement = Placement::new(genome(source), Site::At(Square { x, y }));
    world.place(&Placement { facing: Some(Facing::East), cputime: Some(cputime), ..placement }).unwrap();
}

pub fn flawless() -> Rules {
    Rules { mutation_rate: 0.0, ..Rules::default() }
}
