//! Deletion of species, at the owner's request. Ancestors of retained species are retained.

use refugium_genebank_model::error::Result;
use rusqlite::Connection;
use serde::Serialize;

use super::leaderboard::COUNT_DESCENDANTS;
use super::merge::Contributor;
use super::sql::{Statements, convert_error};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct PruneStats {
    pub species: u64,
    /// How many species the bank still has.
    pub remaining: u64,
}

/// Counts of what reverting a contributor's writes stats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct RevertStats {
    pub species: u64,
    pub successes: u64,
    pub extinctions: u64,
    pub labels: u64,
}

pub(super) fn count_prunable(db: &Connection) -> Result<PruneStats> {
    Ok(find_deletable_rows(db, RETAIN_PREDICATE)?.1)
}

pub(super) fn prune_species(db: &Connection) -> Result<PruneStats> {
    delete_all_except(db, RETAIN_PREDICATE)
}

/// Retains what another contributor also reported.
pub(super) fn revert_contributions(db: &Connection, contributors: &[Contributor]) -> Result<RevertStats> {
    let sum_scores = || {
        db.query_required::<(i64, i64)>(
            "SELECT coalesce(sum(successes), 0), coalesce(sum(extinctions), 0) FROM records",
            [],
        )
    };
    let before = sum_scores()?;
    let mut labels = 0;
    db.run_script("CREATE TEMP TABLE affected (row INTEGER PRIMARY KEY)")?;
    for &Contributor(row) in contributors {
        db.run_statement(
            "INSERT OR IGNORE INTO affected SELECT species FROM episodes WHERE contributor = ?1",
            [row],
        )?;
        db.run_statement("DELETE FROM episodes WHERE species IN affected AND contributor = ?1", [row])?;
        labels += db.run_statement("DELETE FROM labels WHERE contributor = ?1", [row])?;
    }
    db.run_script(
        "DELETE FROM records WHERE species IN affected;
         INSERT INTO records SELECT habitat, species, sum(succeeded), sum(extinct) FROM (
             SELECT species, run, max(succeeded) AS succeeded, max(extinct) AS extinct FROM episodes
             WHERE species IN affected GROUP BY species, run, first_tick
         ) CROSS JOIN runs ON runs.row = run GROUP BY habitat, species;
         DROP TABLE affected",
    )?;
    let has_contribution =
        "s.row IN (SELECT species FROM labels) OR EXISTS (SELECT 1 FROM episodes WHERE species = s.row)";
    let species = delete_all_except(db, has_contribution)?.species;
    let after = sum_scores()?;
    Ok(RevertStats {
        species,
        successes: (before.0 - after.0) as u64,
        extinctions: (before.1 - after.1) as u64,
        labels,
    })
}

/// It is enough that a species has succeeded, or not gone extinct, in one of its habitats.
const RETAIN_PREDICATE: &str = "s.row IN (SELECT species FROM labels)
    OR EXISTS (SELECT 1 FROM episodes e CROSS JOIN runs r ON r.row = e.run WHERE e.species = s.row
               GROUP BY habitat HAVING max(succeeded) OR NOT max(extinct))";

fn delete_all_except(db: &Connection, retain_predicate: &str) -> Result<PruneStats> {
    let (rows, stats) = find_deletable_rows(db, retain_predicate)?;
    db.run_script("CREATE TEMP TABLE to_delete (row INTEGER PRIMARY KEY)")?;
    for row in rows.into_iter().rev() {
        db.run_statement("INSERT INTO to_delete VALUES (?1)", [row])?;
    }
    db.run_script(&format!(
        "DELETE FROM episodes WHERE species IN to_delete;
         DELETE FROM records WHERE species IN to_delete;
         DELETE FROM species WHERE row IN to_delete;
         DROP TABLE to_delete;
         UPDATE habitats SET species = (SELECT count(*) FROM records WHERE habitat = habitats.row);
         DELETE FROM family_records;
         INSERT INTO family_records {COUNT_DESCENDANTS}"
    ))?;
    Ok(stats)
}

/// The rows, newest first, of the species that neither match `retain_predicate` nor have a descendant that does.
fn find_deletable_rows(db: &Connection, retain_predicate: &str) -> Result<(Vec<i64>, PruneStats)> {
    let (max_row,): (i64,) = db.query_required("SELECT coalesce(max(row), 0) FROM species", [])?;
    let mut is_ancestor = vec![false; max_row as usize + 1];
    let (mut rows, mut remaining) = (Vec::new(), 0);
    // Children are newer than their parents, so one pass is enough.
    let mut newest_first = db
        .prepare(&format!("SELECT row, parent, {retain_predicate} FROM species s ORDER BY row DESC"))
        .map_err(convert_error)?;
    for species in newest_first.query_map([], |row| row.try_into()).map_err(convert_error)? {
        let (row, parent, is_retained): (i64, Option<i64>, bool) = species.map_err(convert_error)?;
        if is_retained || is_ancestor[row as usize] {
            is_ancestor[parent.unwrap_or(0) as usize] = true;
            remaining += 1;
        } else {
            rows.push(row);
        }
    }
    let stats = PruneStats { species: rows.len() as u64, remaining };
    Ok((rows, stats))
}
