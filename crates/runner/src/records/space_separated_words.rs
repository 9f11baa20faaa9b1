//! A genome in one field of a CSV file, for `#[serde(with)]`.

use refugium_genome::{Genome, Word};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub fn serialize<S: Serializer>(genome: &Genome, serializer: S) -> Result<S::Ok, S::Error> {
    let words: Vec<_> = genome.words().iter().map(|word| word.bits().to_string()).collect();
    words.join(" ").serialize(serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Genome, D::Error> {
    let mut words = Vec::new();
    for text in <&str>::deserialize(deserializer)?.split(' ') {
        let bits: u32 = text.parse().map_err(D::Error::custom)?;
        words.push(Word::try_from(bits).map_err(D::Error::custom)?);
    }
    Genome::try_from(words).map_err(D::Error::custom)
}
