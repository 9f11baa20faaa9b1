//! [`Store`] on SQLite: the connections, and one transaction per operation.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use refugium_genebank_model::draw::MAX_DRAW;
use refugium_genebank_model::entry::{Entry, EntryPage};
use refugium_genebank_model::error::{BankError, Result};
use refugium_genebank_model::label::Label;
use refugium_genebank_model::query::{MAX_PAGE, Page, Query};
use refugium_genebank_model::report::{Batch, WriteStats};
use refugium_genebank_model::species::{Habitat, Leaderboard, Species};
use refugium_genebank_model::store::Store;
use refugium_genome::SpeciesId;
use rusqlite::{Connection, MAIN_DB, TransactionBehavior};

use super::merge::{self, Contributor, Source};
use super::remove::{self, PruneStats};
use super::sql::{Statements, convert_error};
use super::{draw, leaderboard, open, query, read};

/// Clones share the connections.
#[derive(Clone)]
pub struct BankFile(Arc<Connections>);

struct Connections {
    path: PathBuf,
    lock_timeout: Duration,
    /// `None` for a database in memory, which only `writer` can see.
    idle_readers: Option<Mutex<Vec<Connection>>>,
    /// Dropped last, which checkpoints the write-ahead log.
    writer: Mutex<Connection>,
}

impl BankFile {
    /// Creates the file, and its directory, if necessary.
    pub fn open(path: &Path) -> Result<BankFile> {
        BankFile::open_with_timeout(path, Duration::from_secs(20))
    }

    /// `lock_timeout` is how long to wait for another process's lock.
    pub fn open_with_timeout(path: &Path, lock_timeout: Duration) -> Result<BankFile> {
        let writer =
            open::open_or_create(path, lock_timeout).map_err(|error| error.with_context(path.display()))?;
        let connections = Connections {
            path: path.into(),
            lock_timeout,
            writer: writer.into(),
            idle_readers: Some(Mutex::default()),
        };
        Ok(BankFile(Arc::new(connections)))
    }

    /// An empty genebank that is in no file. Error messages call it `name`.
    pub fn open_in_memory(name: &str) -> Result<BankFile> {
        let writer = open::create_in_memory(None)?.into();
        let connections =
            Connections { path: name.into(), lock_timeout: Duration::ZERO, writer, idle_readers: None };
        Ok(BankFile(Arc::new(connections)))
    }

    /// Returns the bytes that a file with this genebank would have.
    pub fn serialize_image(&self) -> Result<Vec<u8>> {
        Ok(lock(&self.0.writer).serialize(MAIN_DB).map_err(convert_error)?.to_vec())
    }

    /// Replaces the contents of a genebank in memory with those of [`BankFile::serialize_image`].
    pub fn load_image(&self, image: &[u8]) -> Result<()> {
        assert!(self.0.idle_readers.is_none(), "only a genebank in memory can load an image");
        *lock(&self.0.writer) = open::create_in_memory(Some(image))?;
        Ok(())
    }

    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// Deletes the species that are extinct, never succeeded and have no label, unless a retained
    /// species descends from them. With `dry_run`, only counts them.
    pub fn prune(&self, dry_run: bool) -> Result<PruneStats> {
        if dry_run {
            return self.read(remove::count_prunable);
        }
        let stats = self.write(remove::prune_species)?;
        if stats.species > 0 {
            self.with_path_in_errors(|| {
                lock(&self.0.writer).run_script("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
            })?;
        }
        Ok(stats)
    }

    /// Writes a complete copy, tokens included, to a new file. Other processes can keep writing.
    pub fn back_up(&self, backup_path: &Path) -> Result<()> {
        let backup_path = std::path::absolute(backup_path)?;
        if backup_path.exists() {
            return Err(BankError::invalid(format!("{} exists already", backup_path.display()))
                .help("give a new name"));
        }
        // SQLite needs a path to write to, which `atomic-write-file` does not expose.
        let write_backup = || {
            let temporary = tempfile::NamedTempFile::new_in(backup_path.parent().unwrap_or(&backup_path))?;
            let name = temporary.path().as_os_str().as_encoded_bytes();
            open::connect(self.path(), self.0.lock_timeout)?
                .run_statement("VACUUM INTO CAST(?1 AS TEXT)", [name])?;
            temporary.as_file().sync_all()?;
            temporary.persist_noclobber(&backup_path).map_err(|failure| failure.error)?;
            Ok(())
        };
        write_backup().map_err(|error: BankError| error.with_context(backup_path.display()))
    }

    pub(super) fn merge_from(&self, source: Source, entries: &[Entry]) -> Result<WriteStats> {
        entries.iter().try_for_each(Entry::check)?;
        // Inserting the founders again should need neither the lock nor write permission.
        if entries.is_empty() || self.read(|db| merge::are_all_added(db, entries))? {
            return Ok(WriteStats::default());
        }
        self.write(|db| merge::merge_entries(db, source, entries))
    }

    /// Runs `operation` on a consistent snapshot.
    pub(super) fn read<T>(&self, operation: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        self.with_path_in_errors(|| {
            let Some(idle_readers) = &self.0.idle_readers else { return operation(&lock(&self.0.writer)) };
            let idle_reader = lock(idle_readers).pop();
            let mut connection = match idle_reader {
                Some(connection) => connection,
                None => open::connect_reader(self.path(), self.0.lock_timeout)?,
            };
            let result = operation(&*connection.transaction().map_err(convert_error)?);
            lock(idle_readers).push(connection);
            result
        })
    }

    /// Runs `operation` in one transaction, after migrating a file of an older format.
    pub(super) fn write<T>(&self, operation: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        self.with_path_in_errors(|| {
            let mut connection = lock(&self.0.writer);
            let transaction = connection
                .transaction_with_behavior(TransactionBehavior::Immediate)
                .map_err(convert_error)?;
            open::migrate(&transaction)?;
            let value = operation(&transaction)?;
            transaction.commit().map_err(convert_error)?;
            Ok(value)
        })
    }

    fn with_path_in_errors<T>(&self, operation: impl FnOnce() -> Result<T>) -> Result<T> {
        operation().map_err(|error| {
            if error.is_bad_input() { error } else { error.with_context(self.path().display()) }
        })
    }
}

impl Store for BankFile {
    fn merge_entries(&self, entries: &[Entry]) -> Result<WriteStats> {
        self.merge_from(Source::OwnerEntries, entries)
    }

    fn submit_batches(&self, batches: &[Batch]) -> Result<WriteStats> {
        self.merge_from(Source::OwnerReports, &batches.iter().flat_map(Batch::to_entries).collect::<Vec<_>>())
    }

    fn set_label(&self, id: SpeciesId, label: &Label) -> Result<()> {
        label.check()?;
        self.write(|db| merge::replace_label(db, Contributor::OWNER, read::get_species_row(db, id)?, label))
    }

    fn list_least_extinct(&self, habitat: &str, seed: u64, count: usize) -> Result<Vec<Species>> {
        check_limit("a draw", count, MAX_DRAW)?;
        self.read(|db| draw::list_least_extinct(db, read::get_habitat(db, habitat)?, seed, count))
    }

    fn get_page(&self, query: &Query) -> Result<Page> {
        check_limit("a page", query.limit, MAX_PAGE)?;
        self.read(|db| query::get_page(db, query))
    }

    fn find_species(&self, habitat: &str, name: &str) -> Result<Species> {
        self.read(|db| {
            read::get_species(db, read::get_habitat(db, habitat)?, query::find_row_by_name(db, name)?)
        })
    }

    fn get_lineage(&self, habitat: &str, id: SpeciesId, limit: usize) -> Result<Vec<Species>> {
        check_limit("a page", limit, MAX_PAGE)?;
        self.read(|db| {
            read::get_lineage(db, read::get_habitat(db, habitat)?, read::get_species_row(db, id)?, limit)
        })
    }

    fn list_habitats(&self) -> Result<Vec<Habitat>> {
        self.read(read::list_habitats)
    }

    fn get_leaderboard(&self, habitat: &str, limit: usize) -> Result<Leaderboard> {
        check_limit("a page", limit, MAX_PAGE)?;
        self.read(|db| leaderboard::get_leaderboard(db, habitat, limit))
    }

    fn get_entries(&self, after: i64) -> Result<EntryPage> {
        self.read(|db| read::get_entries(db, after))
    }
}

/// A panic rolls its transaction back, so a poisoned connection is still usable.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn check_limit(subject: &str, count: usize, max_count: usize) -> Result<()> {
    if count > max_count {
        return Err(BankError::invalid(format!("{subject} holds at most {max_count} species, not {count}")));
    }
    Ok(())
}
