mod assemble;
mod diff;
mod names;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use refugium_genome::Word;

fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

fn words() -> impl Strategy<Value = Vec<Word>> {
    let bits =
        prop_oneof![any::<u32>(), (0..42u32, 0..3u32).prop_map(|(opcode, operand)| opcode << 24 | operand)];
    prop::collection::vec(
        bits.prop_map(|bits| Word::wrapping(bits, refugium_genome::InstructionSet::Logic)),
        1..60,
    )
}
