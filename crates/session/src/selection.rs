//! The highlighted species, and the species that can be placed.

use std::collections::HashSet;

use refugium_genome::SpeciesId;
use refugium_history::history::History;
use refugium_scenario::animal_group::AnimalGroup;

use crate::protocol::frame::SpeciesChoice;

const MAX_LISTED_GROUP_COUNT: usize = 100;

/// A new branch reuses episode ids, so the selection is a genome, and its episode is looked up again.
#[derive(Default)]
pub struct SpeciesSelection {
    species: Option<AnimalGroup>,
    episode: Option<u64>,
}

impl SpeciesSelection {
    pub fn from_episode(episode: Option<u64>, history: &mut History) -> SpeciesSelection {
        history.pin_episode(episode);
        let Some(node) = episode.and_then(|episode| history.lineage().get(episode)) else {
            return SpeciesSelection::default();
        };
        let mut species = AnimalGroup::new(node.episode.genome.clone());
        species.family = Some(node.episode.family).filter(|&family| family != species.genome.id());
        SpeciesSelection { species: Some(species), episode }
    }

    pub fn from_species(species: AnimalGroup, history: &History) -> SpeciesSelection {
        let mut selection = SpeciesSelection { species: Some(species), episode: None };
        selection.update_episode(history);
        selection
    }

    pub fn episode(&self) -> Option<u64> {
        self.episode
    }

    /// Keeps the episode while the branch has it, and otherwise finds a living one of the same species.
    pub fn update_episode(&mut self, history: &History) {
        let (Some(species), Some(world)) = (&self.species, history.run().world().animals()) else { return };
        let node = self.episode.and_then(|episode| history.lineage().get(episode));
        if node.is_none_or(|node| node.episode.genome != species.genome) {
            let living = world.episodes().into_iter().find(|episode| episode.genome == species.genome);
            self.episode = living.map(|episode| episode.id);
        }
    }

    /// The selected species, then the scenario's, then the built-in founders.
    pub fn list_choices(&self, history: &History) -> Vec<SpeciesChoice> {
        let scenario = history.run().scenario();
        let mut choices = Vec::new();
        for group in self.species.iter().chain(scenario.animals.iter().take(MAX_LISTED_GROUP_COUNT)) {
            let id = group.genome.id();
            choices.push(SpeciesChoice { id: id.to_hex(), name: history.names.get_name(id) });
        }
        for founder in scenario.world.founders() {
            choices.push(SpeciesChoice { id: founder.genome.id().to_hex(), name: founder.name.clone() });
        }
        let mut listed_ids = HashSet::new();
        choices.retain(|choice| listed_ids.insert(choice.id.clone()));
        choices
    }

    /// Finds a species by its hexadecimal id without asking the genebank.
    pub fn find_species(&self, id: &str, history: &History) -> Option<AnimalGroup> {
        let id = SpeciesId::from_hex(id)?;
        let scenario = history.run().scenario();
        if let Some(group) = scenario.animal_groups().find(|group| group.genome.id() == id) {
            return Some(AnimalGroup {
                name: group.name.clone(),
                author: group.author.clone(),
                family: group.family,
                family_name: group.family_name.clone(),
                ..AnimalGroup::new(group.genome.clone())
            });
        }
        if let Some(founder) = scenario.world.founders().iter().find(|founder| founder.genome.id() == id) {
            return Some(AnimalGroup {
                name: Some(founder.name.clone()),
                ..AnimalGroup::new(founder.genome.clone())
            });
        }
        self.species.clone().filter(|species| species.genome.id() == id)
    }
}
