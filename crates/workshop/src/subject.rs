//! The genome under test, with its source text and its ancestry.

use std::collections::BTreeSet;

use refugium_animals::founders;
use refugium_genebank_model::draw::SampledSpecies;
use refugium_genebank_model::species::Species;
use refugium_genome::{Genome, InstructionSet, Listing, OperandKind, SpeciesId, Word, assemble_listing};
use refugium_scenario::animal_group::parse_genome;
use refugium_scenario::format::{format_count, format_thousands};
use refugium_scenario::kind::WorldKind;
use refugium_scenario::resources::decode_text;
use refugium_scenario::{Error, Result};
use refugium_simulation::leader::rank_species;
use refugium_simulation::run::Run;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::habitat::{DEFAULT_LOGIC_HABITAT, Habitat};
use crate::strain::Strain;

#[derive(Clone, Debug)]
pub struct GenomeUnderTest {
    pub name: String,
    /// The text that line numbers refer to: as it was written, or else one word a line.
    pub source: String,
    pub listing: Listing,
    /// From its founder to its parent, as far as they are known.
    pub ancestors: Vec<Ancestor>,
    /// How many speciation steps separate it from the last of `ancestors`, if known: 1 for its parent.
    pub ancestor_distance: Option<u64>,
    /// Where it lives, if that is known not to be the default animal world.
    pub home: Option<Habitat>,
    /// The population that competes in the genome's stead, in tournaments and assays.
    pub population: Option<Strain>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Ancestor {
    pub name: String,
    #[schemars(with = "Vec<u32>")]
    pub genome: Genome,
}

/// One word of a genome, as it appears on its line of the source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Statement {
    pub address: usize,
    /// Counted from 1. `column` and `length` are in Unicode code points.
    pub column: usize,
    pub length: usize,
    pub instruction: String,
}

impl GenomeUnderTest {
    /// A built-in founder or a species from the genebank, without its ancestors.
    pub fn from_species(species: SampledSpecies) -> Result<GenomeUnderTest> {
        let subject = GenomeUnderTest::from_last_ancestor(vec![Ancestor {
            name: species.name,
            genome: species.genome,
        }]);
        subject.with_family(species.family)
    }

    /// Sets `home` to the world of the built-in founder `family`, unless that is `animals`.
    pub fn with_family(self, family: SpeciesId) -> Result<GenomeUnderTest> {
        let is_in_family =
            |kind: &WorldKind| kind.founders().iter().any(|founder| founder.genome.id() == family);
        let kind = WorldKind::ALL.into_iter().find(is_in_family).filter(|&kind| kind != WorldKind::Animals);
        let home = kind.map(|kind| Habitat::from_kind_and_genome(kind, self.genome())).transpose()?;
        Ok(GenomeUnderTest { home, ..self })
    }

    /// `ancestry` runs from the founder to the species itself, which lives in a world of this `kind`.
    pub fn from_ancestry(ancestry: Vec<Ancestor>, kind: WorldKind) -> Result<GenomeUnderTest> {
        let subject = GenomeUnderTest::from_last_ancestor(ancestry);
        Ok(GenomeUnderTest { home: Some(Habitat::from_kind_and_genome(kind, subject.genome())?), ..subject })
    }

    /// A built-in founder comes with its commented source.
    fn from_last_ancestor(mut ancestry: Vec<Ancestor>) -> GenomeUnderTest {
        ancestry.dedup();
        let Ancestor { name, genome } = ancestry.pop().expect("ancestry is not empty");
        match find_built_in(&genome) {
            Some(founder) => GenomeUnderTest::parse(founder.name, founder.source).expect("founders assemble"),
            None => GenomeUnderTest { ancestors: ancestry, ..GenomeUnderTest::new(&name, &genome) },
        }
    }

    /// Errors point into `source`.
    pub fn parse(name: &str, source: &str) -> Result<GenomeUnderTest> {
        let listing = assemble_listing(source)
            .map_err(|error| parse_genome(name, source).err().unwrap_or_else(|| Error::input(error)))?;
        Ok(GenomeUnderTest {
            name: name.into(),
            source: source.into(),
            listing,
            ancestors: Vec::new(),
            ancestor_distance: None,
            home: None,
            population: None,
        })
    }

    pub fn new(name: &str, genome: &Genome) -> GenomeUnderTest {
        GenomeUnderTest::parse(name, &genome.to_string()).expect("a disassembly assembles")
    }

    /// The leader of `run`, with those of its ancestors that the run still holds.
    pub fn from_run(run: &Run) -> Result<GenomeUnderTest> {
        let no_animal = || Error::input("no animal lives in that world");
        let world = run.world().animals().ok_or_else(no_animal)?;
        let leader_id = rank_species(run.into()).first().ok_or_else(no_animal)?.id;
        let animal =
            world.animals().find(|&animal| world.episode_of(animal).id == leader_id).ok_or_else(no_animal)?;
        let episode = world.episode_of(animal);

        // An unbroken chain of parents, nearest first.
        let mut parents = world.recent_ancestors(animal);
        let living = world.episodes();
        while let Some(parent_id) = parents.last().unwrap_or(&episode).parent
            && let Some(&parent) = living.iter().find(|other| other.id == parent_id)
        {
            parents.push(parent);
        }

        // The placed ancestor is certain only if a single genome of the family was placed.
        let scenario = run.scenario();
        let mut placed = BTreeSet::new();
        for group in scenario.animal_groups() {
            if group.family.unwrap_or_else(|| group.genome.id()) == episode.family {
                placed.insert(&group.genome);
            }
        }
        let root = placed.iter().copied().find(|genome| placed.len() == 1 || genome.id() == episode.family);
        let ancestor_distance =
            if parents.is_empty() { (placed.len() == 1).then_some(episode.depth) } else { Some(1) };

        let descendants = parents.iter().rev().chain([&episode]).map(|episode| &episode.genome);
        let to_ancestor = |genome: &Genome| Ancestor {
            name: scenario.get_display_name(genome.id()),
            genome: genome.clone(),
        };
        let ancestry = root.into_iter().chain(descendants).map(to_ancestor).collect();
        let mut subject = GenomeUnderTest::from_last_ancestor(ancestry);
        subject.home = Some(Habitat::from_run(run)?);
        subject.ancestor_distance = ancestor_distance.filter(|_| !subject.ancestors.is_empty());
        Ok(subject)
    }

    /// All living animals of `run` as one competitor, without ancestors.
    pub fn from_population(name: &str, run: &Run) -> Result<GenomeUnderTest> {
        let leader = GenomeUnderTest::from_run(run)?;
        Ok(GenomeUnderTest {
            population: run.world().animals().and_then(Strain::from_world),
            home: leader.home.clone(),
            ..GenomeUnderTest::new(name, leader.genome())
        })
    }

    pub fn to_strain(&self) -> Strain {
        self.population.clone().unwrap_or_else(|| Strain::from_genome(self.genome()))
    }

    pub(crate) fn describe_population(&self) -> Option<String> {
        let population = self.population.as_ref()?;
        let animals = format_count(population.animal_count(), "animal");
        let species_count = format_thousands(population.species_count() as u64);
        Some(format!("{} is sampled from {animals} of {species_count} species.", self.name))
    }

    /// The earliest known genome of its line, unless that is a built-in founder. A genebank may know more.
    pub fn find_earliest_species(&self) -> Option<SpeciesId> {
        let earliest = self.ancestors.first().map_or(self.genome(), |ancestor| &ancestor.genome);
        find_built_in(earliest).is_none().then(|| earliest.id())
    }

    /// `lineage` is a genebank's for [`Self::find_earliest_species`]: that species, then its ancestors.
    pub fn prepend_lineage(&mut self, lineage: Vec<Species>) {
        for species in lineage.into_iter().skip(1) {
            self.ancestors
                .insert(0, Ancestor { name: species.display_name().into(), genome: species.genome });
        }
    }

    pub fn genome(&self) -> &Genome {
        &self.listing.genome
    }

    pub fn words(&self) -> &[Word] {
        self.genome().words()
    }

    /// The line of the source that holds the word at this address.
    pub fn line(&self, address: usize) -> usize {
        self.listing.lines[address]
    }

    /// A word with the name that the source gives to its label.
    pub fn format_word(&self, word: Word) -> String {
        let is_label = word.op().operand_kind() == OperandKind::Label;
        match self.listing.labels.get(&word.operand()).filter(|_| is_label) {
            Some(label) => format!("{} {label}", word.op().name()),
            None => word.to_string(),
        }
    }

    pub(crate) fn get_statement(&self, address: usize) -> Statement {
        let span = self.listing.spans[address].clone();
        let line_start = self.source[..span.start].rfind(['\n', '\r']).map_or(0, |offset| offset + 1);
        let first_line = self.source[span.clone()].lines().next().unwrap_or_default();
        Statement {
            address,
            column: self.source[line_start..span.start].chars().count() + 1,
            length: first_line.chars().count(),
            instruction: self.format_word(self.words()[address]),
        }
    }

    /// As in "line 6", or "line 1 (word 3)" if the line holds several words.
    pub(crate) fn format_location(&self, address: usize) -> String {
        let lines = &self.listing.lines;
        let line = lines[address];
        let first_address = lines.partition_point(|&other| other < line);
        if lines.get(first_address + 1) == Some(&line) {
            return format!("line {line} (word {})", address - first_address + 1);
        }
        format!("line {line}")
    }

    /// As in "`alloc` on line 6".
    pub(crate) fn format_instruction(&self, address: usize) -> String {
        format!("`{}` on {}", self.format_word(self.words()[address]), self.format_location(address))
    }

    /// As in "line 6" or "lines 6 to 9".
    pub(crate) fn format_range(&self, first: usize, last: usize) -> String {
        let (start, end) = (self.format_location(first), self.format_location(last));
        if first == last {
            return start;
        }
        if start.ends_with(')') || end.ends_with(')') {
            return format!("{start} to {end}");
        }
        format!("lines {} to {}", self.line(first), self.line(last))
    }
}

/// Where genomes are tested if no world is given.
pub enum DefaultWorld {
    /// The name of a preset or a habitat.
    Named(&'static str),
    /// The world of a run.
    Home(Box<Habitat>),
}

/// The first known home, or else `animals`, or the default logic world if a genome has a logic instruction.
pub fn choose_default_world(subjects: &[GenomeUnderTest]) -> Result<DefaultWorld> {
    let home = subjects.iter().find_map(|subject| subject.home.as_ref());
    let needs_logic =
        |subject: &&GenomeUnderTest| !subject.genome().fits_instruction_set(InstructionSet::Classic);
    if let Some(subject) = subjects.iter().find(needs_logic) {
        let logic_home = Habitat::from_kind_and_genome(WorldKind::Meadow, subject.genome())?;
        if home.is_none_or(|home| *home == logic_home) {
            return Ok(DefaultWorld::Named(DEFAULT_LOGIC_HABITAT));
        }
    }
    let Some(home) = home else { return Ok(DefaultWorld::Named(WorldKind::Animals.name())) };
    if *home == Habitat::from_kind(home.kind)? {
        return Ok(DefaultWorld::Named(home.kind.name()));
    }
    Ok(DefaultWorld::Home(Box::new(home.clone())))
}

/// The text of the genome file `name`.
pub fn decode_source(name: &str, bytes: &[u8]) -> Result<String> {
    let text = decode_text(bytes);
    if text.contains('\0') {
        return Err(Error::input(format!("{name} is not a genome")).help("a .gene file is plain text"));
    }
    Ok(text)
}

fn find_built_in(genome: &Genome) -> Option<founders::Founder> {
    founders::animals().into_iter().chain(founders::meadow()).find(|founder| founder.genome == *genome)
}
