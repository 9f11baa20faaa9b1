mod check;
mod diagnostics;
mod explain;
mod fitness;
mod lint;
mod mutants;
mod repair;
mod senses;
mod tasks;
mod tournament;
mod trace;

use proptest::prelude::*;
use refugium_animals::{Facing, Placement, Setup, Site, Square, World};
use refugium_genome::{Genome, InstructionSet, Op, Word};
use refugium_scenario::config::parse_habitat;
use refugium_scenario::kind::WorldKind;
use refugium_scenario::resources::{BuiltInResources, find_species};
use refugium_workshop::contest::CancellationToken;
use refugium_workshop::explain::{Explanation, explain_genome};
use refugium_workshop::habitat::Habitat;
use refugium_workshop::subject::GenomeUnderTest;

const BREEDER: &str = "nop start
sleep 200
pushMemSize
alloc
ifDo start
jmpReadPtrB start
jmpWritePtrF 0
nop copying
copy
incReadPtr
incWritePtr
pushWritePtr
pushMemSize
lt
ifDo birth
jmpB copying
nop birth
divide
pop 1
sleep 1
turnR
jmpB start
";

fn edit_breeder(old: &str, new: &str) -> String {
    assert!(BREEDER.contains(old), "{old}");
    BREEDER.replacen(old, new, 1)
}

fn parse_genome(source: &str) -> GenomeUnderTest {
    GenomeUnderTest::parse("test", source).unwrap()
}

fn founder(name: &str) -> GenomeUnderTest {
    GenomeUnderTest::from_species(find_species(name, WorldKind::Animals, &BuiltInResources).unwrap()).unwrap()
}

/// Every built-in founder, with its own world.
fn founders() -> Vec<(GenomeUnderTest, Habitat)> {
    let of = |kind: WorldKind| {
        kind.founders().iter().map(move |it| (founder(&it.name), Habitat::from_kind(kind).unwrap()))
    };
    of(WorldKind::Animals).chain(of(WorldKind::Meadow)).collect()
}

/// `name` is as in `animals mortality=0.0001`.
fn create_habitat(name: &str) -> Habitat {
    Habitat::from_config(&parse_habitat(name).unwrap().unwrap(), &BuiltInResources).unwrap()
}

/// Reads `tests/genomes/PATH.gene`, and names it after the file.
fn load_genome(path: &str) -> GenomeUnderTest {
    let source = std::fs::read_to_string(format!("{}/tests/genomes/{path}.gene", env!("CARGO_MANIFEST_DIR")));
    GenomeUnderTest::parse(path, &source.unwrap()).unwrap()
}

fn explain(subject: &GenomeUnderTest, habitat: &Habitat) -> Explanation {
    explain_genome(subject, habitat, &CancellationToken::default(), drop).unwrap()
}

fn animals() -> Habitat {
    Habitat::from_kind(WorldKind::Animals).unwrap()
}

fn create_small_habitat() -> Habitat {
    let mut habitat = animals();
    (habitat.setup.width, habitat.setup.height) = (24, 24);
    habitat
}

fn meadow() -> Habitat {
    Habitat::from_kind(WorldKind::Meadow).unwrap()
}

/// A world like the workshop's pen, made without the workshop.
fn create_world(genome: &Genome, habitat: &Habitat) -> World {
    let mut setup = Setup { width: 32, height: 32, ..habitat.setup.clone() };
    setup.rules.mutation_rate = 0.0;
    setup.meadow.iter_mut().for_each(|meadow| meadow.food.truncate(32 * 32));
    let mut world = World::new(setup).unwrap();
    let placement = Placement::new(genome.clone(), Site::At(Square { x: 16, y: 16 }));
    world.place(&Placement { facing: Some(Facing::North), ..placement }).unwrap();
    world
}

/// The breeder with some words changed, added and lost.
fn generate_mutant() -> impl Strategy<Value = GenomeUnderTest> {
    prop::collection::vec(
        (0..3, any::<prop::sample::Index>(), 0..InstructionSet::Classic.ops().len(), 0..5_u32),
        0..6,
    )
    .prop_map(|edits| {
        let mut words = parse_genome(BREEDER).words().to_vec();
        for (kind, place, op, operand) in edits {
            let (place, word) = (place.index(words.len()), Word::new(Op::ALL[op], operand));
            match kind {
                0 => words[place] = word,
                1 => words.insert(place, word),
                _ => drop(words.remove(place)),
            }
        }
        GenomeUnderTest::new("mutant", &Genome::new(&words).unwrap())
    })
}

fn create_seeded_config(cases: u32) -> ProptestConfig {
    let rng_seed = prop::test_runner::RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}
