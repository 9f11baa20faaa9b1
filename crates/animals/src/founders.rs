//! The built-in founders, which stock a new genebank.
//!
//! Each set is balanced as a mix. One founder that waits for room without fighting, or merely sleeps longer,
//! can take the world over and freeze it, so try any change on many seeds.

use refugium_genome::{Genome, assemble};

#[derive(Clone, Debug)]
pub struct Founder {
    pub name: &'static str,
    /// What it does, in a sentence: the first line of its source.
    pub description: &'static str,
    /// The commented `.gene` file.
    pub source: &'static str,
    pub genome: Genome,
}

macro_rules! founders {
    ($folder:literal: $($name:literal)*) => {
        vec![$(Founder::new($name, include_str!(concat!("../founders/", $folder, "/", $name, ".gene"))),)*]
    };
}

pub fn animals() -> Vec<Founder> {
    founders!("animals":
        "ram" "wanderer" "ambusher" "hunter" "tandem" "sprinter" "tadpole" "bull" "crab" "dandelion" "jackal"
        "knight" "mayfly" "scribe" "sentry" "sower" "spartan"
    )
}

pub fn meadow() -> Vec<Founder> {
    founders!("meadow":
        "grazer" "forager" "plough" "aphid" "bishop" "camel" "cow" "deer" "goat" "locust" "mower" "nibbler"
        "plover" "snail" "tumbler" "wolf"
    )
}

impl Founder {
    fn new(name: &'static str, source: &'static str) -> Founder {
        let description = source.lines().next().unwrap_or_default().trim_start_matches("# ");
        let genome = assemble(source).expect("the built-in founders assemble");
        Founder { name, description, source, genome }
    }
}
