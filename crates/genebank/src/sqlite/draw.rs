//! A fair draw among millions of tied species, without reading them all.

use std::collections::BTreeSet;

use refugium_genebank_model::draw::{MAX_DRAW, tie_break_hash};
use refugium_genebank_model::error::Result;
use refugium_genebank_model::species::Species;
use rusqlite::Connection;

use super::read::{self, HabitatRow};
use super::sql::{Statements, convert_error, decode_id};

/// A larger tie group is dense enough among the rows for rejection sampling.
const MAX_LISTED_ROWS: usize = 32_768;
/// Up to this many are ranked by a hash of their identity, so that insertion order does not matter.
const MAX_RANKED_ROWS: usize = 1024;
const _: () = assert!(MAX_DRAW < MAX_LISTED_ROWS);

pub(super) fn list_least_extinct(
    db: &Connection,
    habitat: HabitatRow,
    seed: u64,
    count: usize,
) -> Result<Vec<Species>> {
    let mut drawn = Vec::new();
    let mut extinctions = -1;
    while drawn.len() < count {
        let next = "SELECT min(extinctions) FROM records WHERE habitat = ?1 AND extinctions > ?2";
        let (Some(next),) = db.query_required(next, (habitat.row, extinctions))? else { break };
        extinctions = next;
        let sample_size = count - drawn.len();
        let mut hashes = Vec::new();
        for row in (TieGroup { db, habitat: habitat.row, extinctions }).sample_rows(seed, sample_size)? {
            let (id,) = db.query_required("SELECT id FROM species WHERE row = ?1", [row])?;
            hashes.push((tie_break_hash(seed, decode_id(id).0), row));
        }
        hashes.sort_unstable();
        for &(_, row) in hashes.iter().take(sample_size) {
            drawn.push(read::get_species(db, habitat, row)?);
        }
    }
    Ok(drawn)
}

/// The species of a habitat that have gone extinct equally often.
struct TieGroup<'a> {
    db: &'a Connection,
    habitat: i64,
    extinctions: i64,
}

impl TieGroup<'_> {
    /// All their rows, or a uniform sample of at least `sample_size`.
    fn sample_rows(&self, seed: u64, sample_size: usize) -> Result<Vec<i64>> {
        let listed: Vec<(i64,)> = self.db.query_all(
            "SELECT species FROM records WHERE habitat = ?1 AND extinctions = ?2 ORDER BY species LIMIT ?3",
            (self.habitat, self.extinctions, MAX_LISTED_ROWS as i64),
        )?;
        if listed.len() == MAX_LISTED_ROWS {
            return self.rejection_sample(listed[0].0, seed, sample_size);
        }
        let mut hashes: Vec<_> =
            listed.into_iter().map(|(row,)| (tie_break_hash(seed, row as u64), row)).collect();
        hashes.sort_unstable();
        Ok(hashes.into_iter().take(sample_size.max(MAX_RANKED_ROWS)).map(|(_, row)| row).collect())
    }

    /// A miss is discarded. Taking the next row instead would favour species that follow a gap.
    fn rejection_sample(&self, first: i64, seed: u64, sample_size: usize) -> Result<Vec<i64>> {
        let (last,): (i64,) = self.db.query_required(
            "SELECT max(species) FROM records WHERE habitat = ?1 AND extinctions = ?2",
            (self.habitat, self.extinctions),
        )?;
        let mut tied = self
            .db
            .prepare_cached("SELECT 1 FROM records WHERE habitat = ?1 AND species = ?2 AND extinctions = ?3")
            .map_err(convert_error)?;
        let mut hits = BTreeSet::new();
        for attempt in 0.. {
            let row = first + (tie_break_hash(seed, attempt) % (last - first + 1) as u64) as i64;
            if tied.exists((self.habitat, row, self.extinctions)).map_err(convert_error)?
                && hits.insert(row)
                && hits.len() == sample_size
            {
                break;
            }
        }
        Ok(hits.into_iter().collect())
    }
}
