//! Deciding which episodes are listed in the phylogeny, and under which parent.
//!
//! An episode's row is written when it ends, so only the tree that joins the living stays in memory.

use std::collections::{BTreeMap, HashSet};

use refugium_animals::Episode;
use refugium_simulation::ancestry::prune_tree;
use refugium_simulation::sink::RunView;

use crate::stored::format_v2::{PhylogenyNode, PhylogenyState};

/// Stands for an ended episode that format 1 stored no node for.
const LISTED_ROOT: PhylogenyNode =
    PhylogenyNode { ancestor: None, is_listed: true, listed_parent: None, is_alive: false };

impl PhylogenyState {
    pub(super) fn begin_season(&mut self) {
        *self = PhylogenyState { id_offset: self.max_id, max_id: self.max_id, ..PhylogenyState::default() };
    }

    /// Adds `offset` to every id.
    pub(super) fn shift_ids(&mut self, offset: u64) {
        self.id_offset += offset;
        self.max_id += offset;
        for (id, mut node) in std::mem::take(&mut self.nodes) {
            node.ancestor.iter_mut().chain(&mut node.listed_parent).for_each(|id| *id += offset);
            self.nodes.insert(id + offset, node);
        }
    }

    pub(super) fn get_id(&self, episode: &Episode) -> u64 {
        self.id_offset + episode.id
    }

    pub(super) fn get_node(&self, id: u64) -> PhylogenyNode {
        self.nodes.get(&id).copied().unwrap_or(LISTED_ROOT)
    }

    /// `parent` is the world's episode id. Returns `false` if `episode` has a node already.
    pub(super) fn insert_episode(&mut self, episode: &Episode, parent: Option<u64>) -> bool {
        let id = self.get_id(episode);
        if self.nodes.contains_key(&id) {
            return false;
        }
        let ancestor = parent.map(|parent| self.id_offset + parent);
        let is_alive = episode.ended.is_none();
        self.nodes.insert(id, PhylogenyNode { ancestor, is_listed: false, listed_parent: None, is_alive });
        self.max_id = self.max_id.max(id);
        true
    }

    pub(super) fn mark_ended(&mut self, id: u64) {
        self.nodes.entry(id).or_insert(LISTED_ROOT).is_alive = false;
    }

    /// Also lists the living ancestors, since one of them might otherwise be listed after its descendant.
    pub(super) fn list_episode(&mut self, id: u64) {
        let mut next = Some(id);
        while let Some(id) = next
            && !self.get_node(id).is_listed
        {
            next = self.find_ancestor(id, |node| node.is_listed || node.is_alive);
            self.nodes
                .insert(id, PhylogenyNode { is_listed: true, listed_parent: next, ..self.get_node(id) });
        }
    }

    /// Adds each population to its nearest ancestor until it reaches `min_population` at an episode that is
    /// listed, or that is alive if `may_list`. Returns those in order of id, and then any remainder.
    pub(super) fn group_into_clades(
        &mut self,
        mut populations: BTreeMap<u64, u64>,
        min_population: u64,
        may_list: bool,
    ) -> Vec<(Option<u64>, u64)> {
        let mut clades = Vec::new();
        let mut remainder = 0;
        while let Some((id, population)) = populations.pop_last() {
            let node = self.get_node(id);
            if population >= min_population && (node.is_listed || may_list && node.is_alive) {
                self.list_episode(id);
                clades.push((Some(id), population));
            } else if let Some(ancestor) = node.ancestor {
                *populations.entry(ancestor).or_default() += population;
            } else {
                remainder += population;
            }
        }
        clades.reverse();
        if remainder > 0 {
            clades.push((None, remainder));
        }
        clades
    }

    /// Prunes whenever the tree has grown by half, which keeps the cost per episode constant.
    pub(super) fn prune_if_due(&mut self, run: RunView) {
        if self.nodes.len() as u64 * 2 <= self.node_count_after_pruning * 3 {
            return;
        }
        let mut required = HashSet::new();
        for (_, traced) in run.episodes_with_traced() {
            let id = self.get_id(traced);
            if required.insert(id) && !self.get_node(id).is_listed {
                required.extend(self.find_ancestor(id, |node| node.is_listed));
            }
        }
        let ancestors = self.nodes.iter().map(|(&id, node)| (id, node.ancestor)).collect();
        let retained = prune_tree(&ancestors, |id| required.contains(&id));
        self.nodes.retain(|id, node| {
            let Some(&ancestor) = retained.get(id) else { return false };
            node.ancestor = ancestor;
            true
        });
        self.node_count_after_pruning = self.nodes.len() as u64;
    }

    fn find_ancestor(&self, id: u64, predicate: impl Fn(PhylogenyNode) -> bool) -> Option<u64> {
        let mut ancestor = self.get_node(id).ancestor?;
        while !predicate(self.get_node(ancestor)) {
            ancestor = self.get_node(ancestor).ancestor?;
        }
        Some(ancestor)
    }
}
