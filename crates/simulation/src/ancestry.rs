//! Pruning a forest of episodes, in which an ancestor has a lower id than its descendants.

use std::collections::{BTreeMap, HashMap};

/// Retains the required nodes of `ancestors`, and the roots and forks that connect them. Returns each
/// retained node with its nearest retained ancestor.
pub fn prune_tree(
    ancestors: &BTreeMap<u64, Option<u64>>,
    is_required: impl Fn(u64) -> bool,
) -> BTreeMap<u64, Option<u64>> {
    let mut retained = BTreeMap::new();
    // For each node, how many of its children lead to a retained node.
    let mut subtree_counts = HashMap::<u64, u32>::new();
    for (&id, &ancestor) in ancestors.iter().rev() {
        let subtree_count = subtree_counts.remove(&id).unwrap_or(0);
        let is_junction = subtree_count >= if ancestor.is_some() { 2 } else { 1 };
        let is_retained = is_junction || is_required(id);
        if is_retained {
            retained.insert(id, ancestor);
        }
        if let Some(ancestor) = ancestor
            && (is_retained || subtree_count > 0)
        {
            *subtree_counts.entry(ancestor).or_default() += 1;
        }
    }
    let mut replacements = HashMap::new();
    for (&id, &ancestor) in ancestors {
        let replacement = ancestor.and_then(|ancestor| replacements.get(&ancestor).copied());
        let ancestor = replacement.unwrap_or(ancestor);
        match retained.get_mut(&id) {
            Some(retained_ancestor) => *retained_ancestor = ancestor,
            None => {
                replacements.insert(id, ancestor);
            }
        }
    }
    retained
}
