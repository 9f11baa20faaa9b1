//! The leading species, families and authors of one habitat.

use refugium_genebank_model::error::Result;
use refugium_genebank_model::query::{Query, Sort};
use refugium_genebank_model::species::{AuthorRank, FamilyRank, Leaderboard};
use rusqlite::Connection;

use super::sql::{Statements, decode_id};
use super::{open, query, read};

/// Computes the rows of `family_records`.
pub(super) const COUNT_DESCENDANTS: &str = "
    SELECT r.habitat, s.family, count(*) AS descendants
    FROM records r CROSS JOIN species s ON s.row = r.species CROSS JOIN families f ON f.row = s.family
    WHERE s.id != f.id GROUP BY r.habitat, s.family";

pub(super) fn get_leaderboard(db: &Connection, habitat: &str, limit: usize) -> Result<Leaderboard> {
    // Format 1 lacks the table, and reading does not migrate a file.
    let with_clause = match open::get_format(db)? {
        1 => format!("WITH family_records AS ({COUNT_DESCENDANTS})"),
        _ => String::new(),
    };
    let parameters = (read::get_habitat(db, habitat)?.row, limit as i64);

    let family_rows: Vec<(i64, i64)> = db.query_all(
        &format!(
            "{with_clause} SELECT f.id, d.descendants FROM family_records d CROSS JOIN families f ON f.row = d.family
             WHERE d.habitat = ?1 ORDER BY d.descendants DESC, d.family DESC LIMIT ?2"
        ),
        parameters,
    )?;
    let mut families = Vec::new();
    for (id, descendants) in family_rows {
        families.push(FamilyRank {
            family: read::get_family(db, decode_id(id))?,
            descendants: descendants as u64,
        });
    }

    // An author's species counts if it is in the habitat, or has descendants there.
    let author_rows: Vec<(String, i64, i64)> = db.query_all(
        &format!(
            "{with_clause} SELECT l.author, count(*), coalesce(sum(d.descendants), 0)
             FROM labels l CROSS JOIN species s ON s.row = l.species
             LEFT JOIN records r ON r.habitat = ?1 AND r.species = s.row
             LEFT JOIN families f ON f.id = s.id
             LEFT JOIN family_records d ON d.habitat = ?1 AND d.family = f.row
             WHERE l.author IS NOT NULL AND (r.species IS NOT NULL OR d.family IS NOT NULL)
             GROUP BY l.author ORDER BY 3 DESC, l.author LIMIT ?2"
        ),
        parameters,
    )?;
    let mut authors = Vec::new();
    for (author, species, descendants) in author_rows {
        authors.push(AuthorRank { author, species: species as u64, descendants: descendants as u64 });
    }

    let page = query::get_page(db, &Query { sort: Sort::Successes, limit, ..Query::for_habitat(habitat) })?;
    Ok(Leaderboard { species: page.species, families, authors })
}
