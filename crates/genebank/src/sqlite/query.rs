//! Searches and pages that stay fast among ten million species.

use std::ops::RangeInclusive;

use refugium_genebank_model::error::{BankError, ErrorKind, Result, quote_text, suggest_closest_match};
use refugium_genebank_model::label::casefold;
use refugium_genebank_model::query::{Page, Query, Sort};
use refugium_genome::SpeciesId;
use rusqlite::Connection;

use super::read::{self, HabitatRow};
use super::sql::{Statements, decode_id, encode_id};

pub(super) fn get_page(db: &Connection, query: &Query) -> Result<Page> {
    let search = query.search.as_deref().map(str::trim).filter(|search| !search.is_empty());
    let page_query = PageQuery {
        db,
        habitat: read::get_habitat(db, &query.habitat)?,
        parent: query.parent.map(|parent| read::get_species_row(db, parent)).transpose()?,
        sort: query.sort,
        after: query.after.as_deref().map(parse_cursor).transpose()?,
        limit: query.limit + 1,
    };
    let mut cursors = Vec::new();
    if let Some(ids) = search.map_or(Some(ALL_IDS), SpeciesId::matching) {
        cursors.extend(page_query.find_by_name(ids)?);
    }
    if let Some(search) = search {
        cursors.extend(page_query.find_by_label(search)?);
    }
    cursors.sort_unstable();
    cursors.dedup();
    if get_sql_order(query.sort).1 == "DESC" {
        cursors.reverse();
    }
    let has_next_page = cursors.len() > query.limit;
    cursors.truncate(query.limit);
    Ok(Page {
        species: cursors
            .iter()
            .map(|&(_, row)| read::get_species(db, page_query.habitat, row))
            .collect::<Result<_>>()?,
        next: cursors.last().filter(|_| has_next_page).map(|(key, row)| format!("{key}_{row}")),
        total: page_query.habitat.species as u64,
    })
}

pub(super) fn find_row_by_name(db: &Connection, name: &str) -> Result<i64> {
    const MIN_PREFIX_LENGTH: usize = 6;
    let name = name.trim();
    let id_range = SpeciesId::matching(name).filter(|_| name.len() >= MIN_PREFIX_LENGTH);
    let find_by_id = || match &id_range {
        Some(ids) => db.query_all(
            "SELECT row, id FROM species WHERE id BETWEEN ?1 AND ?2 LIMIT 9",
            (encode_id(*ids.start()), encode_id(*ids.end())),
        ),
        None => Ok(Vec::new()),
    };
    // A full name or identity takes precedence over a nickname, and a nickname over a prefix.
    let is_full_name = id_range.as_ref().is_some_and(|ids| ids.start().to_string() == ids.end().to_string());
    let mut found: Vec<(i64, i64)> = if is_full_name { find_by_id()? } else { Vec::new() };
    if found.is_empty() {
        found = db.query_all(
            "SELECT s.row, s.id FROM labels CROSS JOIN species s ON s.row = species
             WHERE nickname IS NOT NULL AND instr(folded, ?1 || char(10)) = 1 ORDER BY species DESC LIMIT 9",
            [casefold(name)],
        )?;
    }
    if found.is_empty() {
        found = find_by_id()?;
    }
    match found[..] {
        [(row, _)] => Ok(row),
        [] => Err(build_not_found_error(db, name)?),
        _ => {
            let describe = |&(_, id): &(i64, i64)| format!("{} ({})", decode_id(id), decode_id(id).to_hex());
            let some: Vec<String> = found.iter().map(describe).collect();
            Err(BankError::invalid(format!("{} fits several species", quote_text(name)))
                .help(format!("give a name or an identity, such as {}", some.join(", "))))
        }
    }
}

const ALL_IDS: RangeInclusive<SpeciesId> = SpeciesId(0)..=SpeciesId(u64::MAX);

/// A keyset cursor: the sort key and the row of a species.
type Cursor = (i64, i64);

fn parse_cursor(text: &str) -> Result<Cursor> {
    let cursor = text.split_once('_').and_then(|(key, row)| Some((key.parse().ok()?, row.parse().ok()?)));
    cursor
        .ok_or_else(|| BankError::invalid(format!("`after` takes a page's `next`, not {}", quote_text(text))))
}

fn get_sql_order(sort: Sort) -> (&'static str, &'static str) {
    match sort {
        Sort::Successes => ("r.successes", "DESC"),
        Sort::Extinctions => ("r.extinctions", "ASC"),
        Sort::Newest => ("r.species", "DESC"),
        Sort::Oldest => ("r.species", "ASC"),
        Sort::Name => ("s.id", "ASC"),
    }
}

struct PageQuery<'a> {
    db: &'a Connection,
    habitat: HabitatRow,
    parent: Option<i64>,
    sort: Sort,
    after: Option<Cursor>,
    limit: usize,
}

impl PageQuery<'_> {
    /// Identities are spread evenly, so the cost of starting from either table is candidates in advance.
    /// SQLite's planner cannot know that; CROSS JOIN holds it to our choice.
    fn find_by_name(&self, ids: RangeInclusive<SpeciesId>) -> Result<Vec<Cursor>> {
        let (species_count,): (f64,) =
            self.db.query_required("SELECT coalesce(max(row), 1) FROM species", [])?;
        let match_count = species_count * (ids.end().0 - ids.start().0) as f64 / u64::MAX as f64;
        let (habitat_size, limit) = (self.habitat.species as f64, self.limit as f64);
        let (species_first_cost, records_first_cost) = match self.sort {
            Sort::Name => (match_count.min(limit * species_count / habitat_size), habitat_size),
            _ => (match_count, habitat_size.min(limit * species_count / match_count)),
        };
        let tables = match self.parent {
            Some(_) => "species s INDEXED BY species_by_parent CROSS JOIN records r",
            None if species_first_cost <= records_first_cost => {
                "species s INDEXED BY species_by_id CROSS JOIN records r"
            }
            None => "records r CROSS JOIN species s NOT INDEXED",
        };
        // With both a range and a cursor to start from, SQLite would seek to only one of them.
        let first = match self.after {
            Some((id, _)) if self.sort == Sort::Name => id.max(encode_id(*ids.start())),
            _ => encode_id(*ids.start()),
        };
        self.query_cursors(tables, "s.id BETWEEN ?6 AND ?7", first, encode_id(*ids.end()))
    }

    fn find_by_label(&self, search: &str) -> Result<Vec<Cursor>> {
        let tables = "labels l CROSS JOIN species s CROSS JOIN records r";
        self.query_cursors(tables, "s.row = l.species AND instr(l.folded, ?6) > ?7", casefold(search), 0)
    }

    fn query_cursors(
        &self,
        tables: &str,
        filter: &str,
        first: impl rusqlite::ToSql,
        second: i64,
    ) -> Result<Vec<Cursor>> {
        let (key, direction) = get_sql_order(self.sort);
        let (operator, start) = if direction == "DESC" { ("<", i64::MAX) } else { (">", i64::MIN) };
        let (after, order) = match self.sort {
            Sort::Successes | Sort::Extinctions => (
                format!("({key}, r.species) {operator} (?2, ?3)"),
                format!("{key} {direction}, r.species {direction}"),
            ),
            _ => (format!("{key} {operator} ?2"), format!("{key} {direction}")),
        };
        let parent = if self.parent.is_some() { "AND s.parent = ?5" } else { "" };
        let (after_key, after_row) = self.after.unwrap_or((start, start));
        self.db.query_all(
            &format!(
                "SELECT {key}, r.species FROM {tables}
                 WHERE r.habitat = ?1 AND r.species = s.row AND {filter} AND {after} {parent}
                 ORDER BY {order} LIMIT ?4"
            ),
            (self.habitat.row, after_key, after_row, self.limit as i64, self.parent, first, second),
        )
    }
}

fn build_not_found_error(db: &Connection, name: &str) -> Result<BankError> {
    let mut candidates: Vec<(String,)> =
        db.query_all("SELECT nickname FROM labels WHERE nickname IS NOT NULL", [])?;
    if let Some(ids) = name.get(..6).and_then(SpeciesId::matching) {
        let range = (encode_id(*ids.start()), encode_id(*ids.end()));
        let similar_ids =
            db.query_all("SELECT id FROM species WHERE id BETWEEN ?1 AND ?2 LIMIT 1000", range)?;
        candidates.extend(similar_ids.into_iter().map(|(id,)| (decode_id(id).to_string(),)));
    }
    let help = suggest_closest_match(name, candidates.iter().map(|(candidates,)| candidates.as_str()))
        .unwrap_or_else(|| "`refugium bank list` shows what it holds".into());
    Ok(BankError::new(
        ErrorKind::NotFound,
        format!("no species in the genebank is called {}", quote_text(name)),
    )
    .help(help))
}
