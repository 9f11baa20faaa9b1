//! The rows of a drawn family tree.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(rename = "Relative")]
pub struct TreeRow {
    pub episode: u64,
    /// Its nearest ancestor in the tree.
    pub parent: Option<u64>,
    pub name: String,
    /// For CSS.
    pub colour: String,
    #[serde(rename = "began")]
    pub start_tick: u64,
    #[serde(rename = "ended")]
    pub end_tick: Option<u64>,
    pub peak: u32,
}

/// Orders `episodes` depth first. Returns each as (its nearest ancestor among them, itself).
pub fn order_rows(
    episodes: &BTreeSet<u64>,
    get_parent: impl Fn(u64) -> Option<u64>,
) -> Vec<(Option<u64>, u64)> {
    let mut children: BTreeMap<Option<u64>, Vec<(Option<u64>, u64)>> = BTreeMap::new();
    for &episode in episodes {
        let mut ancestors = std::iter::successors(get_parent(episode), |&ancestor| get_parent(ancestor));
        let parent = ancestors.find(|ancestor| episodes.contains(ancestor));
        children.entry(parent).or_default().push((parent, episode));
    }
    // The stack yields the youngest child first, which keeps the tree's lines from crossing.
    let mut stack = children.remove(&None).unwrap_or_default();
    let mut rows = Vec::new();
    while let Some((parent, episode)) = stack.pop() {
        rows.push((parent, episode));
        stack.extend(children.remove(&Some(episode)).unwrap_or_default());
    }
    rows
}
