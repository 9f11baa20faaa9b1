//! The family tree of a season, and the mutations along it.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use refugium_ancestry::origins::count_steps;
use refugium_history::listing::CodeLine;
use refugium_render::tree::{TreeRow, order_rows};
use refugium_runner::records::rows::PhylogenyRow;
use refugium_workshop::ancestry::list_mutations;
use refugium_workshop::subject::{Ancestor, GenomeUnderTest};
use schemars::JsonSchema;
use serde::Serialize;

use super::records::Phylogeny;

const MAX_TREE_ROWS: usize = 24;
/// The earlier steps of a longer lineage are shown as one.
const MAX_STEPS: usize = 30;

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "ReportedSpecies")]
pub struct SpeciesDetail {
    episode: u64,
    family: String,
    /// How many episodes lie between it and its founder.
    depth: u64,
    /// How many have lived.
    animals: u64,
    /// The nearest of its ancestors among the leaders, or else its founder. For a founder that evolved in
    /// an earlier season, its first ancestor on record.
    since: Option<String>,
    /// From that ancestor to this species.
    #[serde(rename = "descent")]
    lineage: Vec<LineageStep>,
    /// Against that ancestor's.
    code: Vec<CodeLine>,
    /// As a `.gene` file.
    source: String,
}

/// How one species of a lineage differs from the one before.
#[derive(Serialize, JsonSchema)]
struct LineageStep {
    name: String,
    /// If it arose in an earlier one.
    season: Option<u64>,
    tick: u64,
    peak: u32,
    /// More than 1 if species between the two are left out.
    steps: u64,
    /// As in "`sleep 180` became `sleep 40`".
    edits: Vec<String>,
}

/// The `leaders` and the species with the highest peaks, with their founders.
pub fn build_tree(phylogeny: &Phylogeny, leaders: &[u64]) -> Vec<TreeRow> {
    let mut by_peak: Vec<_> = phylogeny.rows.values().collect();
    by_peak.sort_by_key(|row| Reverse(row.peak));
    let mut episodes = BTreeSet::new();
    for row in leaders.iter().filter_map(|episode| phylogeny.rows.get(episode)).chain(by_peak) {
        if episodes.len() >= MAX_TREE_ROWS {
            break;
        }
        episodes.insert(row.id);
        episodes.extend(phylogeny.iter_lineage(row.id).last());
    }
    let mut tree = Vec::new();
    for (parent, episode) in order_rows(&episodes, |episode| phylogeny.get_parent(episode)) {
        let row = &phylogeny.rows[&episode];
        tree.push(TreeRow {
            episode,
            parent,
            name: phylogeny.get_name(episode),
            colour: phylogeny.get_css_color(episode),
            start_tick: row.origin_time,
            end_tick: row.destruction_time,
            peak: row.peak,
        });
    }
    tree
}

pub fn build_species_detail(episode: u64, phylogeny: &Phylogeny, leaders: &[u64]) -> SpeciesDetail {
    let own_row = &phylogeny.rows[&episode];
    let mut rows: Vec<_> = match phylogeny.origins.get(&episode) {
        Some(origin) => origin.iter().collect(),
        None => phylogeny.iter_lineage(episode).map(|episode| &phylogeny.rows[&episode]).collect(),
    };
    if let Some(index) = rows[1..].iter().position(|row| leaders.contains(&row.id)) {
        rows.truncate(index + 2);
    }
    rows.reverse();
    let mut step_counts: Vec<u64> = rows.windows(2).map(|pair| count_steps(pair[0], pair[1])).collect();
    if let Some(excess) = step_counts.len().checked_sub(MAX_STEPS) {
        rows.drain(1..1 + excess);
        let merged_count: u64 = step_counts.drain(..excess).sum();
        step_counts[0] += merged_count;
    }

    let to_ancestor = |row: &&PhylogenyRow| Ancestor {
        name: phylogeny.names.get_name(row.genome.id()),
        genome: row.genome.clone(),
    };
    let ancestors = rows[..rows.len() - 1].iter().map(to_ancestor).collect();
    let subject =
        GenomeUnderTest { ancestors, ..GenomeUnderTest::new(&phylogeny.get_name(episode), &own_row.genome) };
    let mut lineage = Vec::new();
    for ((mutation, row), steps) in list_mutations(&subject).into_iter().zip(&rows[1..]).zip(step_counts) {
        lineage.push(LineageStep {
            name: mutation.to,
            season: Some(row.season).filter(|season| *season != own_row.season),
            tick: row.origin_time,
            peak: row.peak,
            steps,
            edits: mutation.edits.into_iter().map(|edit| edit.text).collect(),
        });
    }
    let baseline = subject.ancestors.first();
    SpeciesDetail {
        episode,
        family: own_row.family.clone(),
        depth: own_row.depth,
        animals: own_row.animals,
        since: baseline.map(|ancestor| ancestor.name.clone()),
        lineage,
        code: CodeLine::compare(own_row.genome.words(), baseline.map(|ancestor| ancestor.genome.words())),
        source: subject.source,
    }
}
