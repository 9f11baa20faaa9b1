//! The ancestry of the episodes that can still be shown.

use std::collections::{BTreeMap, HashMap, HashSet};

use refugium_animals::{Animal, Episode, World};
use refugium_genome::{Genome, SpeciesId};
use refugium_simulation::ancestry::prune_tree;
use refugium_simulation::sink::RunView;

/// Ordered by episode id, so parents come before their children.
#[derive(Clone, Default)]
pub struct Lineage {
    nodes: BTreeMap<u64, LineageNode>,
    /// The latest placed episode of each family: the ancestor of episodes whose parent has been pruned.
    roots: HashMap<SpeciesId, u64>,
}

#[derive(Clone)]
pub struct LineageNode {
    /// As it was on `last_seen_tick`.
    pub episode: Episode,
    /// Its nearest ancestor in the lineage.
    pub ancestor: Option<u64>,
    pub parent_genome: Option<Genome>,
    pub(crate) last_seen_tick: u64,
}

impl Lineage {
    pub fn get(&self, episode: u64) -> Option<&LineageNode> {
        self.nodes.get(&episode)
    }

    /// Iterates over the nodes with ids from `first_episode` up.
    pub fn iter_from(&self, first_episode: u64) -> impl Iterator<Item = &LineageNode> {
        self.nodes.range(first_episode..).map(|(_, node)| node)
    }

    pub fn get_ancestor(&self, episode: u64) -> Option<u64> {
        self.get(episode)?.ancestor
    }

    /// Iterates from `episode` to its founder.
    pub fn iter_ancestry(&self, episode: u64) -> impl Iterator<Item = &LineageNode> {
        std::iter::successors(self.get(episode), |node| self.get(node.ancestor?))
    }

    pub(crate) fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// Inserts or updates an episode. A replay of an earlier `tick` updates nothing.
    pub(crate) fn record_episode(&mut self, episode: &Episode, tick: u64) {
        if let Some(node) = self.nodes.get_mut(&episode.id) {
            if tick >= node.last_seen_tick {
                node.episode = episode.clone();
                node.last_seen_tick = tick;
            }
            return;
        }
        let parent = episode.parent.and_then(|parent| self.get(parent));
        let ancestor = match (parent, episode.parent) {
            (Some(parent), _) => Some(parent.episode.id),
            (None, Some(_)) => self.roots.get(&episode.family).copied().filter(|&root| root < episode.id),
            (None, None) => None,
        };
        let parent_genome = parent.map(|parent| parent.episode.genome.clone());
        self.insert_node(LineageNode {
            episode: episode.clone(),
            ancestor,
            parent_genome,
            last_seen_tick: tick,
        });
    }

    pub(crate) fn insert_node(&mut self, node: LineageNode) {
        if node.episode.parent.is_none() {
            self.roots.insert(node.episode.family, node.episode.id);
        }
        self.nodes.insert(node.episode.id, node);
    }

    /// Records the episode of `animal` and its recent ancestors, which the world has not reported yet.
    pub(crate) fn insert_with_ancestors(&mut self, world: &World, animal: Animal) {
        for episode in world.recent_ancestors(animal).into_iter().rev() {
            self.record_episode(episode, world.tick());
        }
        self.record_episode(world.episode_of(animal), world.tick());
    }

    /// Counts each living animal with its nearest ancestor in the phylogeny, and records those episodes.
    pub(crate) fn take_census(&mut self, run: RunView) -> BTreeMap<u64, u64> {
        let mut populations = BTreeMap::new();
        for (episode, traced) in run.episodes_with_traced() {
            self.record_episode(traced, run.tick());
            *populations.entry(traced.id).or_default() += u64::from(episode.population);
        }
        populations
    }

    /// Adds the lineage of the ticks that follow this one's.
    pub(crate) fn append(&mut self, later: Lineage) {
        for node in later.nodes.into_values() {
            if node.ancestor.is_none() || self.nodes.contains_key(&node.episode.id) {
                self.record_episode(&node.episode, node.last_seen_tick);
            } else {
                self.insert_node(node);
            }
        }
    }

    /// Removes what happened after the current tick of `run`.
    pub(crate) fn truncate(&mut self, run: RunView) {
        let tick = run.tick();
        self.nodes.retain(|_, node| node.episode.began <= tick);
        self.roots.retain(|_, root| self.nodes.contains_key(root));
        for node in self.nodes.values_mut() {
            node.last_seen_tick = node.last_seen_tick.min(tick);
        }
        // Only the living can have a peak or an end from after `tick`.
        for episode in run.episodes() {
            if let Some(node) = self.nodes.get_mut(&episode.id) {
                node.episode = episode.clone();
            }
        }
    }

    /// Retains the living, the `pinned`, and the roots and forks that connect them.
    pub(crate) fn prune(&mut self, pinned: &HashSet<u64>) {
        let ancestors = self.nodes.iter().map(|(&id, node)| (id, node.ancestor)).collect();
        let retained = prune_tree(&ancestors, |id| {
            let episode = &self.nodes[&id].episode;
            pinned.contains(&id) || (episode.traced && episode.ended.is_none())
        });
        self.nodes.retain(|id, _| retained.contains_key(id));
        for (id, node) in &mut self.nodes {
            node.ancestor = retained[id];
        }
        self.roots.retain(|_, root| retained.contains_key(root));
    }
}
