//! The display names of the species in a run.

use std::collections::HashMap;

use refugium_genome::SpeciesId;
use refugium_scenario::animal_group::AnimalGroup;
use refugium_scenario::resolved::Scenario;

/// Nicknames, for the few species that have one.
#[derive(Clone, Default)]
pub struct SpeciesNames(HashMap<SpeciesId, String>);

impl SpeciesNames {
    pub fn from_scenario(scenario: &Scenario) -> SpeciesNames {
        let mut names = SpeciesNames::default();
        for group in scenario.animal_groups() {
            names.insert_group(group);
        }
        names
    }

    /// Returns the nickname, or else the generated name.
    pub fn get_name(&self, species: SpeciesId) -> String {
        self.0.get(&species).cloned().unwrap_or_else(|| species.to_string())
    }

    pub fn set_nickname(&mut self, species: SpeciesId, nickname: Option<String>) {
        self.0.insert(species, nickname.unwrap_or_else(|| species.to_string()));
    }

    /// Keeps any name that is already known.
    pub(crate) fn insert_group(&mut self, group: &AnimalGroup) {
        if let Some(name) = &group.name {
            self.0.entry(group.genome.id()).or_insert_with(|| name.clone());
        }
        if let (Some(family), Some(name)) = (group.family, &group.family_name) {
            self.0.entry(family).or_insert_with(|| name.clone());
        }
    }
}
