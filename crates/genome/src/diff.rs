//! How one genome differs from another.

use serde::{Deserialize, Serialize};
use similar::{Algorithm, ChangeTag, capture_diff_slices};

use crate::Word;

/// Every word of both genomes, aligned, with few removals and additions.
pub fn diff(old: &[Word], new: &[Word]) -> Vec<DiffLine> {
    capture_diff_slices(Algorithm::RawMyers, old, new)
        .iter()
        .flat_map(|run| run.iter_changes(old, new))
        .map(|line| DiffLine {
            change: match line.tag() {
                ChangeTag::Equal => Change::Same,
                ChangeTag::Delete => Change::Removed,
                ChangeTag::Insert => Change::Added,
            },
            word: line.value(),
            old: line.old_index(),
            new: line.new_index(),
        })
        .collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DiffLine {
    pub change: Change,
    pub word: Word,
    /// The word's address in the old genome, unless it was added.
    pub old: Option<usize>,
    /// The word's address in the new genome, unless it was removed.
    pub new: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Same,
    Removed,
    Added,
}
