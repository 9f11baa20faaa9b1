//! Following a line of descent through the founders that evolved in earlier seasons of the same run.

use std::collections::HashMap;

use refugium_runner::records::rows::PhylogenyRow;

/// Finds the parents of rows, across seasons.
pub struct OriginIndex<'a> {
    rows_by_id: HashMap<u64, &'a PhylogenyRow>,
    /// By species: its first episode that has a parent.
    first_mutants: HashMap<&'a str, &'a PhylogenyRow>,
}

impl<'a> OriginIndex<'a> {
    /// `rows` is sorted by `id`.
    pub fn new(rows: impl IntoIterator<Item = &'a PhylogenyRow>) -> OriginIndex<'a> {
        let mut index = OriginIndex { rows_by_id: HashMap::new(), first_mutants: HashMap::new() };
        for row in rows {
            index.rows_by_id.insert(row.id, row);
            if row.parent.is_some() {
                index.first_mutants.entry(&row.species).or_insert(row);
            }
        }
        index
    }

    /// If `founder` was placed: the episode of an earlier season in which its species arose.
    pub fn find_origin(&self, founder: &PhylogenyRow) -> Option<&'a PhylogenyRow> {
        let first = *self.first_mutants.get(founder.species.as_str())?;
        (founder.depth == 0 && first.season < founder.season && first.id < founder.id).then_some(first)
    }

    /// `row` and then its ancestors. Each founder that has an origin is replaced by it.
    pub fn trace_line(&self, row: &'a PhylogenyRow) -> Vec<&'a PhylogenyRow> {
        let resolve = |row: &'a PhylogenyRow| self.find_origin(row).unwrap_or(row);
        let get_parent = |row: &&'a PhylogenyRow| {
            let parent = row.parent.filter(|&parent| parent < row.id)?;
            Some(resolve(self.rows_by_id.get(&parent)?))
        };
        std::iter::successors(Some(resolve(row)), get_parent).collect()
    }
}

/// How many episodes lead from `ancestor` to `descendant`, which follows it in a line. It is 1 for a parent.
pub fn count_steps(ancestor: &PhylogenyRow, descendant: &PhylogenyRow) -> u64 {
    // Depths start again with each season.
    if ancestor.season != descendant.season {
        return descendant.depth;
    }
    descendant.depth.saturating_sub(ancestor.depth)
}
