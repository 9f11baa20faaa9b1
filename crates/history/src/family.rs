//! Selects the part of the family tree to draw around one species.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use refugium_animals::World;
use refugium_render::colors;
use refugium_render::tree::{TreeRow, order_rows};

use crate::lineage::Lineage;
use crate::names::SpeciesNames;

const MAX_ANCESTOR_COUNT: usize = 5;
const MAX_ROW_COUNT: usize = 14;

/// Returns the founder of `episode`, its nearest saved ancestors, and the most numerous of their other
/// descendants, as they are in `world`. Each row comes after its parent and before its parent's next child.
pub fn build_tree_rows(episode: u64, lineage: &Lineage, world: &World, names: &SpeciesNames) -> Vec<TreeRow> {
    let selected = select_episodes(episode, lineage, world.tick());
    let living: HashMap<_, _> = world.episodes().into_iter().map(|episode| (episode.id, episode)).collect();
    let mut rows = Vec::new();
    for (parent, id) in order_rows(&selected, |id| lineage.get_ancestor(id)) {
        let Some(node) = lineage.get(id) else { continue };
        let (episode, end_tick) = match living.get(&id) {
            Some(&episode) => (episode, None),
            None => (&node.episode, Some(node.episode.ended.unwrap_or(node.last_seen_tick))),
        };
        rows.push(TreeRow {
            episode: id,
            parent,
            name: names.get_name(episode.genome.id()),
            colour: colors::to_css(colors::species_color(episode.hue)),
            start_tick: episode.began,
            end_tick,
            peak: episode.peak,
        });
    }
    rows
}

fn select_episodes(episode: u64, lineage: &Lineage, tick: u64) -> BTreeSet<u64> {
    let mut selected = BTreeSet::from([episode]);
    let mut clade_root = episode;
    let saved_ancestors = lineage.iter_ancestry(episode).skip(1).filter(|node| node.episode.saved);
    for node in saved_ancestors.take(MAX_ANCESTOR_COUNT) {
        clade_root = node.episode.id;
        selected.insert(clade_root);
    }
    selected.extend(lineage.iter_ancestry(clade_root).last().map(|founder| founder.episode.id));

    let mut clade = HashSet::from([clade_root]);
    let mut candidates = Vec::new();
    for node in lineage.iter_from(clade_root).take_while(|node| node.episode.began <= tick) {
        if node.ancestor.is_some_and(|ancestor| clade.contains(&ancestor)) {
            clade.insert(node.episode.id);
            if node.episode.saved && !selected.contains(&node.episode.id) {
                candidates.push(&node.episode);
            }
        }
    }
    candidates.sort_by_key(|candidate| Reverse(candidate.peak));
    candidates.truncate(MAX_ROW_COUNT - selected.len());
    selected.extend(candidates.iter().map(|candidate| candidate.id));
    selected
}
