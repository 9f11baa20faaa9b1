//! The geometry of a Muller plot, from counts of episodes and a way to find their parents.

use std::collections::{BTreeMap, HashMap};

use schemars::JsonSchema;
use serde::Serialize;

/// The approximate maximum number of bands in a plot, besides those of roots.
const MAX_BANDS: u64 = 150;
/// The total weight of one sample, in fixed point.
const SAMPLE_WEIGHT: u64 = 1 << 20;

/// A species with its descendants, over the samples in which any of them lives.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Band {
    pub episode: Option<u64>,
    pub name: String,
    /// For CSS.
    pub colour: String,
    /// The index of the sample at which `lower` and `upper` start.
    pub first: usize,
    /// In thousandths of the plot's height.
    pub lower: Vec<u16>,
    pub upper: Vec<u16>,
}

struct Clade {
    episode: u64,
    parent_index: Option<usize>,
    /// At each sample, including the descendants.
    sizes: Vec<u64>,
    /// Youngest first.
    child_indices: Vec<usize>,
}

/// Returns bands in painting order, without names or colours. Each sample lists episodes with their
/// populations, and a parent's id is lower than its child's. An episode too small to see is counted with
/// an ancestor, unless it is among `featured`.
pub fn layout_bands(
    samples: &[&[(u64, u64)]],
    get_parent: impl Fn(u64) -> Option<u64>,
    featured: &[u64],
) -> Vec<Band> {
    let totals: Vec<u64> = samples.iter().map(|counts| counts.iter().map(|(_, count)| count).sum()).collect();
    let mut weights = BTreeMap::new();
    for (counts, total) in samples.iter().zip(&totals) {
        for &(episode, count) in *counts {
            *weights.entry(episode).or_default() += count * SAMPLE_WEIGHT / total.max(&1);
        }
    }
    // A threshold that seldom changes keeps a growing plot from flickering.
    let min_weight = (samples.len() as u64 * SAMPLE_WEIGHT / MAX_BANDS).next_power_of_two();
    for &episode in featured {
        *weights.entry(episode).or_default() += min_weight;
    }
    let (retained, merged) = merge_rare_episodes(weights, min_weight, &get_parent);

    let mut clades: Vec<Clade> = Vec::new();
    let mut clade_indices: HashMap<u64, usize> = HashMap::new();
    let mut episodes: Vec<u64> = retained.keys().copied().chain(merged).collect();
    episodes.sort_unstable();
    for episode in episodes {
        let parent_index = get_parent(episode).map(|parent| clade_indices[&parent]);
        if retained.contains_key(&episode) {
            clade_indices.insert(episode, clades.len());
            clades.push(Clade {
                episode,
                parent_index,
                sizes: vec![0; samples.len()],
                child_indices: Vec::new(),
            });
        } else if let Some(parent_index) = parent_index {
            clade_indices.insert(episode, parent_index);
        }
    }
    for (sample_index, counts) in samples.iter().enumerate() {
        for (episode, count) in *counts {
            clades[clade_indices[episode]].sizes[sample_index] += count;
        }
    }
    let mut root_indices = Vec::new();
    for index in (0..clades.len()).rev() {
        let (older, younger) = clades.split_at_mut(index);
        let Some(parent_index) = younger[0].parent_index else {
            root_indices.push(index);
            continue;
        };
        for (sum, size) in older[parent_index].sizes.iter_mut().zip(&younger[0].sizes) {
            *sum += size;
        }
        older[parent_index].child_indices.push(index);
    }
    stack_clades(&clades, &root_indices, &totals)
}

/// Adds each weight below `min_weight` to the parent's, up the tree until the sum suffices or reaches a root.
/// Returns the retained episodes with their weights, and the merged ones. Every ancestor is in one of the two.
pub fn merge_rare_episodes(
    mut weights: BTreeMap<u64, u64>,
    min_weight: u64,
    get_parent: impl Fn(u64) -> Option<u64>,
) -> (BTreeMap<u64, u64>, Vec<u64>) {
    let mut retained = BTreeMap::new();
    let mut merged = Vec::new();
    while let Some((episode, weight)) = weights.pop_last() {
        let parent_weight = get_parent(episode).map(|parent| weights.entry(parent).or_default());
        match parent_weight {
            Some(parent_weight) if weight < min_weight => {
                *parent_weight += weight;
                merged.push(episode);
            }
            _ => {
                retained.insert(episode, weight);
            }
        }
    }
    (retained, merged)
}

/// A clade's own animals are spread evenly around its children, so that each child opens inside it.
fn stack_clades(clades: &[Clade], root_indices: &[usize], totals: &[u64]) -> Vec<Band> {
    // Each entry is a clade's index, and its lower edge at each sample.
    let mut stack = Vec::new();
    let push_siblings = |stack: &mut Vec<_>, indices: &[usize], mut edges: Vec<f64>, gaps: &[f64]| {
        for &index in indices {
            edges.iter_mut().zip(gaps).for_each(|(edge, gap)| *edge += gap);
            stack.push((index, edges.clone()));
            edges.iter_mut().zip(&clades[index].sizes).for_each(|(edge, &size)| *edge += size as f64);
        }
    };
    push_siblings(&mut stack, root_indices, vec![0.0; totals.len()], &[]);
    let mut bands = Vec::new();
    while let Some((index, lower_edges)) = stack.pop() {
        let Clade { sizes, child_indices, .. } = &clades[index];
        let Some(band) = build_band(&clades[index], &lower_edges, totals) else { continue };
        bands.push(band);
        let mut gaps = Vec::with_capacity(sizes.len());
        for (sample_index, size) in sizes.iter().enumerate() {
            let descendant_count: u64 =
                child_indices.iter().map(|&child| clades[child].sizes[sample_index]).sum();
            gaps.push((size - descendant_count) as f64 / (child_indices.len() + 1) as f64);
        }
        push_siblings(&mut stack, child_indices, lower_edges, &gaps);
    }
    bands
}

/// `None` if `clade` is empty in every sample.
fn build_band(clade: &Clade, lower_edges: &[f64], totals: &[u64]) -> Option<Band> {
    let sizes = &clade.sizes;
    let first = sizes.iter().position(|&size| size > 0)?;
    let last = sizes.iter().rposition(|&size| size > 0)?;
    let get_height = |index: usize, fraction: f64| {
        ((lower_edges[index] + sizes[index] as f64 * fraction) * 1000.0 / totals[index] as f64).round() as u16
    };
    // One more sample on either side tapers the band to a point.
    let mut band = Band { episode: Some(clade.episode), first: first.saturating_sub(1), ..Band::default() };
    for (index, &total) in totals.iter().enumerate().take(last + 2).skip(band.first) {
        // In an empty world the band tapers where it stood, not at the bottom.
        let is_empty = total == 0;
        band.lower.push(if is_empty { get_height(last, 0.5) } else { get_height(index, 0.0) });
        band.upper.push(if is_empty { get_height(last, 0.5) } else { get_height(index, 1.0) });
    }
    Some(band)
}
