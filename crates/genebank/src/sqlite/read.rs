//! Converts rows to the types of the model.

use refugium_genebank_model::entry::{Entry, EntryPage, Episode};
use refugium_genebank_model::error::{BankError, ErrorKind, Result};
use refugium_genebank_model::label::Label;
use refugium_genebank_model::query::MAX_PAGE;
use refugium_genebank_model::species::{Family, Habitat, Species};
use refugium_genome::{Genome, SpeciesId};
use rusqlite::Connection;

use super::delta;
use super::sql::{Statements, corrupt_file_error, decode_id, encode_id};

/// A habitat that nothing has been reported in has row 0.
#[derive(Clone, Copy, Default)]
pub(super) struct HabitatRow {
    pub row: i64,
    pub species: i64,
}

pub(super) fn get_habitat(db: &Connection, name: &str) -> Result<HabitatRow> {
    let found = db.query_optional("SELECT row, species FROM habitats WHERE name = ?1", [name])?;
    Ok(found.map(|(row, species)| HabitatRow { row, species }).unwrap_or_default())
}

pub(super) fn list_habitats(db: &Connection) -> Result<Vec<Habitat>> {
    let rows =
        db.query_all("SELECT name, species FROM habitats WHERE species > 0 ORDER BY species DESC, row", [])?;
    Ok(rows.into_iter().map(|(name, species): (_, i64)| Habitat { name, species: species as u64 }).collect())
}

pub(super) fn get_species_row(db: &Connection, id: SpeciesId) -> Result<i64> {
    match db.query_optional("SELECT row FROM species WHERE id = ?1", [encode_id(id)])? {
        Some((row,)) => Ok(row),
        None => Err(BankError::new(ErrorKind::NotFound, format!("{id} is not in the genebank"))),
    }
}

pub(super) fn get_genome(db: &Connection, row: i64) -> Result<Genome> {
    let (edits, base): (Vec<u8>, Option<Vec<u8>>) = db.query_required(
        "SELECT s.genome, b.genome FROM species s LEFT JOIN species b ON b.row = s.base WHERE s.row = ?1",
        [row],
    )?;
    let base = base.map(|base| delta::decode_delta(&[], &base).ok_or_else(corrupt_file_error)).transpose()?;
    delta::decode_delta(base.as_ref().map_or(&[], Genome::words), &edits).ok_or_else(corrupt_file_error)
}

pub(super) fn get_species(db: &Connection, habitat: HabitatRow, row: i64) -> Result<Species> {
    let (id, founder, parent, successes, extinctions): (i64, i64, Option<i64>, i64, i64) = db
        .query_required(
            "SELECT s.id, f.id, p.id, coalesce(r.successes, 0), coalesce(r.extinctions, 0)
         FROM species s JOIN families f ON f.row = s.family
         LEFT JOIN species p ON p.row = s.parent
         LEFT JOIN records r ON r.habitat = ?2 AND r.species = s.row
         WHERE s.row = ?1",
            (row, habitat.row),
        )?;
    let Label { nickname, author, tags } = get_label(db, row)?;
    Ok(Species {
        id: decode_id(id),
        name: decode_id(id).to_string(),
        nickname,
        author,
        tags,
        family: get_family(db, decode_id(founder))?,
        parent: parent.map(decode_id),
        successes: successes as u64,
        extinctions: extinctions as u64,
        genome: get_genome(db, row)?,
    })
}

pub(super) fn get_family(db: &Connection, id: SpeciesId) -> Result<Family> {
    let (nickname, author): (Option<String>, _) = db
        .query_optional(
            "SELECT nickname, author FROM species s JOIN labels ON species = s.row WHERE id = ?1",
            [encode_id(id)],
        )?
        .unwrap_or_default();
    Ok(Family { id, name: nickname.unwrap_or_else(|| id.to_string()), author })
}

pub(super) fn get_lineage(
    db: &Connection,
    habitat: HabitatRow,
    row: i64,
    limit: usize,
) -> Result<Vec<Species>> {
    let rows = db.query_all(
        "WITH RECURSIVE line(row) AS (
             VALUES (?1) UNION ALL SELECT parent FROM species JOIN line USING (row) WHERE parent IS NOT NULL LIMIT ?2
         ) SELECT row FROM line ORDER BY row DESC",
        (row, limit as i64),
    )?;
    rows.into_iter().map(|(row,)| get_species(db, habitat, row)).collect()
}

pub(super) fn get_entries(db: &Connection, after: i64) -> Result<EntryPage> {
    let rows: Vec<(i64, i64, Option<i64>)> = db.query_all(
        "SELECT s.row, f.id, p.id FROM species s JOIN families f ON f.row = s.family
         LEFT JOIN species p ON p.row = s.parent WHERE s.row > ?1 ORDER BY s.row LIMIT ?2",
        (after, MAX_PAGE as i64),
    )?;
    let entry = |&(row, family, parent): &(i64, i64, Option<i64>)| {
        Ok(Entry {
            genome: get_genome(db, row)?,
            family: Some(decode_id(family)),
            parent: parent.map(decode_id),
            label: get_label(db, row)?,
            episodes: list_episodes(db, row)?,
        })
    };
    let next = rows.get(MAX_PAGE - 1).map(|&(row, ..)| row);
    Ok(EntryPage { entries: rows.iter().map(entry).collect::<Result<_>>()?, next })
}

pub(super) fn get_label(db: &Connection, row: i64) -> Result<Label> {
    let (nickname, author, tags): (_, _, String) = db
        .query_optional("SELECT nickname, author, tags FROM labels WHERE species = ?1", [row])?
        .unwrap_or_default();
    Ok(Label { nickname, author, tags: tags.lines().map(String::from).collect() })
}

fn list_episodes(db: &Connection, row: i64) -> Result<Vec<Episode>> {
    let rows = db.query_all(
        "SELECT h.name, nullif(r.identity, ''), first_tick, max(succeeded), max(extinct)
         FROM episodes e JOIN runs r ON r.row = e.run JOIN habitats h ON h.row = r.habitat
         WHERE e.species = ?1 GROUP BY e.run, first_tick",
        [row],
    )?;
    let episode = |(habitat, run, first_tick, succeeded, extinct): (_, _, i64, _, _)| Episode {
        habitat,
        run,
        first_tick: first_tick as u64,
        succeeded,
        extinct,
    };
    let mut episodes: Vec<Episode> = rows.into_iter().map(episode).collect();
    // The order of rows differs from bank to bank.
    episodes.sort();
    Ok(episodes)
}
