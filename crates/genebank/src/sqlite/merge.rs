//! Idempotent insertion of entries.

use std::collections::BTreeMap;

use refugium_genebank_model::entry::{Entry, Episode};
use refugium_genebank_model::error::Result;
use refugium_genebank_model::label::{Label, casefold};
use refugium_genebank_model::report::WriteStats;
use refugium_genome::{Genome, SpeciesId};
use rusqlite::{Connection, params};

use super::sql::{Statements, encode_id};
use super::{delta, read};

/// Who wrote a row: a token's row, or 0 for the owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Contributor(pub(super) i64);

impl Contributor {
    /// Whoever can write the file.
    pub const OWNER: Contributor = Contributor(0);
}

/// Where entries come from, which decides whether they can name a species' author.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    OwnerReports,
    /// An entry with a `family` is a record from elsewhere, such as an import or a built-in founder.
    /// One without is added by hand.
    OwnerEntries,
    Member {
        person: &'a str,
        contributor: Contributor,
    },
}

pub(super) fn merge_entries(db: &Connection, source: Source, entries: &[Entry]) -> Result<WriteStats> {
    let mut merger = Merger {
        db,
        source,
        contributor: match source {
            Source::Member { contributor, .. } => contributor,
            Source::OwnerReports | Source::OwnerEntries => Contributor::OWNER,
        },
        stats: WriteStats::default(),
        run_rows: BTreeMap::new(),
        new_species_counts: BTreeMap::new(),
        new_descendant_counts: BTreeMap::new(),
    };
    for entry in entries {
        let earlier_placer = merger.find_earlier_placer(entry)?;
        let species = merger.find_or_insert_species(entry)?;
        if let Some((contributor, person)) = earlier_placer
            && species.is_founder
        {
            replace_label(db, contributor, species.row, &Label { author: Some(person), ..Label::default() })?;
        }
        merger.merge_label(species, entry)?;
        for episode in &entry.episodes {
            merger.merge_episode(species, episode)?;
        }
    }
    for (habitat, count) in merger.new_species_counts {
        db.run_statement("UPDATE habitats SET species = species + ?2 WHERE row = ?1", (habitat, count))?;
    }
    for ((habitat, family), count) in merger.new_descendant_counts {
        db.run_statement(
            "INSERT INTO family_records VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET descendants = descendants + ?3",
            (habitat, family, count),
        )?;
    }
    Ok(merger.stats)
}

/// Whether the owner has already added all of `entries` by hand.
pub(super) fn are_all_added(db: &Connection, entries: &[Entry]) -> Result<bool> {
    for entry in entries {
        let [Episode { habitat, run: None, .. }] = &entry.episodes[..] else { return Ok(false) };
        let is_added: Option<(bool,)> = db.query_optional(
            "SELECT ?3 OR EXISTS (SELECT 1 FROM labels WHERE species = s.row AND nickname IS NOT NULL)
             FROM species s, habitats h, runs r, episodes e
             WHERE s.id = ?1 AND h.name = ?2 AND r.habitat = h.row AND r.identity = ''
               AND e.species = s.row AND e.run = r.row AND e.contributor = 0",
            (encode_id(entry.genome.id()), habitat, entry.label.is_empty()),
        )?;
        if is_added != Some((true,)) {
            return Ok(false);
        }
    }
    Ok(true)
}

pub(super) fn replace_label(
    db: &Connection,
    contributor: Contributor,
    species_row: i64,
    label: &Label,
) -> Result<()> {
    db.run_statement("DELETE FROM labels WHERE species = ?1", [species_row])?;
    if label.is_empty() {
        return Ok(());
    }
    let Label { nickname, author, tags } = label;
    let tags = tags.join("\n");
    let search_lines = [nickname.as_deref(), author.as_deref(), Some(&tags)].map(Option::unwrap_or_default);
    db.run_statement(
        "INSERT INTO labels VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
        (species_row, nickname, author, &tags, casefold(&search_lines.join("\n")), contributor.0),
    )?;
    Ok(())
}

/// Whether the species has a label from anyone but the person behind `contributor`.
pub(super) fn is_labelled_by_other(
    db: &Connection,
    contributor: Contributor,
    species_row: i64,
) -> Result<bool> {
    let row: Option<(bool,)> = db.query_optional(
        "SELECT t.person IS NOT (SELECT person FROM tokens WHERE row = ?2)
         FROM labels LEFT JOIN tokens t ON t.row = contributor WHERE species = ?1",
        (species_row, contributor.0),
    )?;
    Ok(row == Some((true,)))
}

struct Merger<'a> {
    db: &'a Connection,
    source: Source<'a>,
    contributor: Contributor,
    stats: WriteStats,
    /// From a habitat's name and a run's identity to their rows.
    run_rows: BTreeMap<(&'a str, &'a str), (i64, i64)>,
    /// By habitat row.
    new_species_counts: BTreeMap<i64, i64>,
    /// By habitat row and family row.
    new_descendant_counts: BTreeMap<(i64, i64), i64>,
}

#[derive(Clone, Copy)]
struct SpeciesRow {
    row: i64,
    family_row: i64,
    is_founder: bool,
    is_new: bool,
}

struct StoredSpecies {
    row: i64,
    /// The row whose genome its children are encoded against.
    base_row: i64,
    family_row: i64,
    founder_id: i64,
}

impl<'a> Merger<'a> {
    fn find_or_insert_species(&self, entry: &Entry) -> Result<SpeciesRow> {
        let id = encode_id(entry.genome.id());
        if let Some(StoredSpecies { row, family_row, founder_id, .. }) =
            self.find_species(entry.genome.id())?
        {
            return Ok(SpeciesRow { row, family_row, is_founder: founder_id == id, is_new: false });
        }
        let parent = entry.parent.map(|parent| self.find_species(parent)).transpose()?.flatten();
        let (family_row, founder_id) = match &parent {
            Some(parent) => (parent.family_row, parent.founder_id),
            None => self.find_or_insert_family(entry.family.unwrap_or(entry.genome.id()))?,
        };
        let (base_row, genome) =
            self.encode_genome(&entry.genome, parent.as_ref().map(|parent| parent.base_row))?;
        self.db.run_statement(
            "INSERT INTO species (id, family, parent, base, genome) VALUES (?1, ?2, ?3, ?4, ?5)",
            (id, family_row, parent.map(|parent| parent.row), base_row, genome),
        )?;
        Ok(SpeciesRow {
            row: self.db.last_insert_rowid(),
            family_row,
            is_founder: founder_id == id,
            is_new: true,
        })
    }

    fn find_species(&self, id: SpeciesId) -> Result<Option<StoredSpecies>> {
        let columns = self.db.query_optional(
            "SELECT s.row, coalesce(s.base, s.row), f.row, f.id
             FROM species s CROSS JOIN families f ON f.row = s.family WHERE s.id = ?1",
            [encode_id(id)],
        )?;
        Ok(columns.map(|(row, base_row, family_row, founder_id)| StoredSpecies {
            row,
            base_row,
            family_row,
            founder_id,
        }))
    }

    /// Returns the family's row and its founder's id. A run's founder that is in the genebank passes
    /// on its own family.
    fn find_or_insert_family(&self, run_founder: SpeciesId) -> Result<(i64, i64)> {
        if let Some(species) = self.find_species(run_founder)? {
            return Ok((species.family_row, species.founder_id));
        }
        self.db.run_statement("INSERT OR IGNORE INTO families (id) VALUES (?1)", [encode_id(run_founder)])?;
        self.db.query_required("SELECT row, id FROM families WHERE id = ?1", [encode_id(run_founder)])
    }

    /// Encodes a delta from `base_row`, or the whole genome once a lineage has drifted far from its base.
    fn encode_genome(&self, genome: &Genome, base_row: Option<i64>) -> Result<(Option<i64>, Vec<u8>)> {
        if let Some(base_row) = base_row {
            let edits = delta::encode_delta(read::get_genome(self.db, base_row)?.words(), genome.words());
            // At about 5 bytes per mutation and 2 per word, this threshold minimizes the mean size.
            if edits.len().pow(2) <= 20 * genome.words().len() {
                return Ok((Some(base_row), edits));
            }
        }
        Ok((None, delta::encode_delta(&[], genome.words())))
    }

    /// A founder's descendants can be saved before it is. Returns the member who reported the first.
    fn find_earlier_placer(&self, entry: &Entry) -> Result<Option<(Contributor, String)>> {
        if entry.parent.is_some() || !matches!(self.source, Source::Member { .. }) {
            return Ok(None);
        }
        let row = self.db.query_optional(
            "SELECT t.row, t.person FROM families f
             CROSS JOIN episodes e ON e.species = (SELECT row FROM species WHERE family = f.row ORDER BY row LIMIT 1)
             CROSS JOIN tokens t ON t.row = e.contributor
             WHERE f.id = ?1 AND NOT EXISTS (SELECT 1 FROM species WHERE id = ?1) ORDER BY e.run LIMIT 1",
            [encode_id(entry.genome.id())],
        )?;
        Ok(row.map(|(token_row, person)| (Contributor(token_row), person)))
    }

    /// The first to place a species is its author, and an evolved species has none.
    fn select_author(&self, species: SpeciesRow, entry: &Entry) -> Option<String> {
        let is_first_placement = species.is_new && species.is_founder && entry.parent.is_none();
        let can_name_author = match self.source {
            Source::Member { person, .. } => return is_first_placement.then(|| person.into()),
            Source::OwnerEntries if entry.family.is_some() => species.is_new || species.is_founder,
            Source::OwnerEntries | Source::OwnerReports => is_first_placement,
        };
        entry.label.author.clone().filter(|_| can_name_author)
    }

    /// An existing label is kept, except that its contributor can complete one that has only an author.
    fn merge_label(&self, species: SpeciesRow, entry: &Entry) -> Result<()> {
        let mut label = Label { author: self.select_author(species, entry), ..entry.label.clone() };
        if label.is_empty() {
            return Ok(());
        }
        let stored = read::get_label(self.db, species.row)?;
        let has_names = stored.nickname.is_some() || !stored.tags.is_empty();
        if has_names || is_labelled_by_other(self.db, self.contributor, species.row)? {
            return Ok(());
        }
        label.author = stored.author.or(label.author);
        replace_label(self.db, self.contributor, species.row, &label)
    }

    fn merge_episode(&mut self, species: SpeciesRow, episode: &'a Episode) -> Result<()> {
        let (habitat_row, run_row) =
            self.find_or_insert_run(&episode.habitat, episode.run.as_deref().unwrap_or_default())?;
        let first_tick = episode.first_tick as i64;
        let (is_known, had_succeeded, was_extinct): (bool, bool, bool) = self.db.query_required(
            "SELECT count(*) > 0, total(succeeded) > 0, total(extinct) > 0 FROM episodes
             WHERE species = ?1 AND run = ?2 AND first_tick = ?3",
            (species.row, run_row, first_tick),
        )?;
        self.db.run_statement(
            "INSERT INTO episodes VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE
             SET succeeded = succeeded | ?5, extinct = extinct | ?6 WHERE ?5 > succeeded OR ?6 > extinct",
            (species.row, run_row, first_tick, self.contributor.0, episode.succeeded, episode.extinct),
        )?;
        let is_new_success = episode.succeeded && !had_succeeded;
        let is_new_extinction = episode.extinct && !was_extinct;
        let record = params![habitat_row, species.row, is_new_success, is_new_extinction];
        if !is_known
            && self.db.run_statement("INSERT OR IGNORE INTO records VALUES (?1, ?2, ?3, ?4)", record)? > 0
        {
            self.stats.new_species += 1;
            *self.new_species_counts.entry(habitat_row).or_default() += 1;
            if !species.is_founder {
                *self.new_descendant_counts.entry((habitat_row, species.family_row)).or_default() += 1;
            }
        } else if is_new_success || is_new_extinction {
            self.db.run_statement(
                "UPDATE records SET successes = successes + ?3, extinctions = extinctions + ?4
                 WHERE habitat = ?1 AND species = ?2",
                record,
            )?;
        }
        self.stats.successes += u64::from(is_new_success);
        self.stats.extinctions += u64::from(is_new_extinction);
        Ok(())
    }

    /// Returns the rows of the habitat and the run.
    fn find_or_insert_run(&mut self, habitat: &'a str, run: &'a str) -> Result<(i64, i64)> {
        if let Some(&rows) = self.run_rows.get(&(habitat, run)) {
            return Ok(rows);
        }
        self.db.run_statement("INSERT OR IGNORE INTO habitats (name) VALUES (?1)", [habitat])?;
        let key = (read::get_habitat(self.db, habitat)?.row, run);
        self.db.run_statement("INSERT OR IGNORE INTO runs (habitat, identity) VALUES (?1, ?2)", key)?;
        let rows = self
            .db
            .query_required("SELECT habitat, row FROM runs WHERE habitat = ?1 AND identity = ?2", key)?;
        self.run_rows.insert((habitat, run), rows);
        Ok(rows)
    }
}
