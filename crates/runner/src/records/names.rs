//! The names in the records. Each costs hashes of genomes, which would dominate dense sampling.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use refugium_animals::Episode;
use refugium_genebank_model::draw::SampledSpecies;
use refugium_genome::{Genome, SpeciesId};
use refugium_scenario::resolved::Scenario;
use refugium_simulation::sink::RunView;

/// The cache of species' names is emptied when it has this many.
const MAX_SPECIES_COUNT: usize = 1024;

/// For one season.
#[derive(Clone, Default)]
pub(super) struct NameCache {
    families: HashMap<SpeciesId, String>,
    /// By the id of an episode.
    species: HashMap<u64, String>,
}

impl NameCache {
    pub fn get_family_name(&mut self, run: RunView, family: SpeciesId) -> &str {
        self.families.entry(family).or_insert_with(|| run.scenario().get_display_name(family))
    }

    pub fn get_plain_family_name(&mut self, run: RunView, family: SpeciesId) -> String {
        to_plain_name(self.get_family_name(run, family))
    }

    pub fn get_species_name(&mut self, episode: &Episode) -> &str {
        if self.species.len() >= MAX_SPECIES_COUNT {
            self.species.clear();
        }
        self.species.entry(episode.id).or_insert_with(|| episode.genome.id().to_string())
    }
}

/// A species' whole name, or its id.
pub struct SpeciesQuery {
    /// As the records spell it.
    pub name: String,
    ids: RangeInclusive<SpeciesId>,
}

impl SpeciesQuery {
    /// Letter case and the hyphen do not matter. `None` for other text, such as a nickname or the start of a name.
    pub fn parse(text: &str) -> Option<SpeciesQuery> {
        let ids = SpeciesId::matching(text)?;
        let name = ids.start().to_string();
        (name == ids.end().to_string()).then_some(SpeciesQuery { name, ids })
    }

    pub fn matches(&self, genome: &Genome) -> bool {
        self.ids.contains(&genome.id())
    }
}

/// The family of `scenario` that a row with a genome calls `plain_name`.
pub(crate) fn find_family(scenario: &Scenario, plain_name: &str) -> Option<SpeciesId> {
    let mut families =
        scenario.animal_groups().map(|group| group.family.unwrap_or_else(|| group.genome.id()));
    families.find(|&family| to_plain_name(&scenario.get_display_name(family)) == plain_name)
}

/// `plain_family_name` is as a row with a genome has it.
pub fn build_sampled_species(scenario: &Scenario, genome: Genome, plain_family_name: &str) -> SampledSpecies {
    let family = find_family(scenario, plain_family_name).unwrap_or_else(|| genome.id());
    let name = scenario.get_display_name(genome.id());
    SampledSpecies { genome, name, family, family_name: scenario.get_display_name(family) }
}

/// For rows with genomes. Some readers of phylogenies split a row at every comma, quoted or not.
pub(crate) fn to_plain_name(name: &str) -> String {
    name.replace([',', '"', '\n', '\r'], " ")
}

#[derive(Clone, Debug, PartialEq)]
pub struct RecordedSpecies {
    pub species: SampledSpecies,
    /// That of the run which named it, as the genebank spells it.
    pub habitat: String,
}

impl RecordedSpecies {
    pub fn new(species: SampledSpecies, scenario: &Scenario) -> RecordedSpecies {
        RecordedSpecies { species, habitat: scenario.rules.habitat() }
    }
}
