//! Connections, format detection and migrations.

use std::path::Path;
use std::time::Duration;

use backon::{BlockingRetryable, ConstantBuilder};
use refugium_genebank_model::error::{BankError, ErrorKind, Result};
use rusqlite::{Connection, MAIN_DB, OpenFlags, TransactionBehavior};

use super::sql::{Statements, convert_error, not_a_bank_error};

/// The newest format that this release knows. An older file is migrated by its first write.
pub const FORMAT: usize = MIGRATIONS.len();

/// Each entry migrates one format to the next. Released entries never change.
const MIGRATIONS: [&str; 2] = [include_str!("format1.sql"), include_str!("format2.sql")];
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"Rfgm");
const SQLITE_HEADER_BYTES: u64 = 100;
const STATEMENT_CACHE_CAPACITY: usize = 64;

pub(super) fn connect(path: &Path, lock_timeout: Duration) -> Result<Connection> {
    // An absolute path is never taken for one of SQLite's special names, `:memory:` and `file:…`.
    let connection = Connection::open_with_flags(std::path::absolute(path)?, OpenFlags::default())
        .map_err(convert_error)?;
    connection.busy_timeout(lock_timeout).map_err(convert_error)?;
    connection.set_prepared_statement_cache_capacity(STATEMENT_CACHE_CAPACITY);
    // Senders forget a report once it is written, so it has to survive a power cut.
    connection.run_script("PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 67108864")?;
    Ok(connection)
}

/// A search looks at scattered pages, and mapping them saves a system call and a copy for each.
pub(super) fn connect_reader(path: &Path, lock_timeout: Duration) -> Result<Connection> {
    let connection = connect(path, lock_timeout)?;
    connection.run_script("PRAGMA mmap_size = 2147418112")?;
    Ok(connection)
}

pub(super) fn open_or_create(path: &Path, lock_timeout: Duration) -> Result<Connection> {
    match std::fs::metadata(path) {
        // SQLite would take a file of one byte for an empty one, and overwrite it.
        Ok(file) if !file.is_file() || (1..SQLITE_HEADER_BYTES).contains(&file.len()) => {
            return Err(not_a_bank_error());
        }
        Ok(_) => {}
        Err(_) => {
            path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(|cause| match cause.kind() {
                std::io::ErrorKind::StorageFull | std::io::ErrorKind::QuotaExceeded => cause.into(),
                _ => BankError::invalid(format!("cannot create its directory: {cause}")),
            })?
        }
    }
    let mut connection = connect(path, lock_timeout)?;
    if get_format(&connection)? == 0 {
        let transaction =
            connection.transaction_with_behavior(TransactionBehavior::Immediate).map_err(convert_error)?;
        migrate(&transaction)?;
        transaction.commit().map_err(convert_error)?;
    }
    if !connection.is_readonly("main").map_err(convert_error)? {
        enable_write_ahead_log(&connection, lock_timeout)?;
    }
    connection.run_script("PRAGMA cache_size = -65536")?;
    Ok(connection)
}

pub(super) fn create_in_memory(image: Option<&[u8]>) -> Result<Connection> {
    let mut connection = Connection::open_in_memory().map_err(convert_error)?;
    connection.set_prepared_statement_cache_capacity(STATEMENT_CACHE_CAPACITY);
    if let Some(image) = image {
        connection.deserialize_read_exact(MAIN_DB, image, image.len(), false).map_err(convert_error)?;
    }
    migrate(&connection)?;
    Ok(connection)
}

pub(super) fn migrate(transaction: &Connection) -> Result<()> {
    let format = get_format(transaction)?;
    if format == FORMAT {
        return Ok(());
    }
    for migration in &MIGRATIONS[format..] {
        transaction.run_script(migration)?;
    }
    transaction
        .run_script(&format!("PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT}"))
}

/// Returns 0 for an empty database.
pub(super) fn get_format(connection: &Connection) -> Result<usize> {
    let (application, format, tables): (i32, i64, i64) = connection.query_required(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
         FROM pragma_application_id, pragma_user_version",
        [],
    )?;
    match (application, usize::try_from(format), tables) {
        (0, Ok(0), 0) => Ok(0),
        (APPLICATION_ID, Ok(format @ 1..=FORMAT), _) => Ok(format),
        (APPLICATION_ID, Ok(1..), _) => Err(BankError::new(
            ErrorKind::InvalidFormat,
            format!(
                "a newer Refugium wrote this genebank (format {format}, not {FORMAT}); it was left untouched"
            ),
        )
        .help("update Refugium")),
        _ => Err(not_a_bank_error()),
    }
}

/// Lets readers and a writer work at once. SQLite does not wait for the lock that this change needs.
fn enable_write_ahead_log(connection: &Connection, lock_timeout: Duration) -> Result<()> {
    const RETRY_DELAY: Duration = Duration::from_millis(10);
    let retry_count = lock_timeout.div_duration_f64(RETRY_DELAY) as usize;
    let enable = || connection.pragma_update(None, "journal_mode", "WAL").map_err(convert_error);
    enable
        .retry(ConstantBuilder::new().with_delay(RETRY_DELAY).with_max_times(retry_count))
        .when(|error| error.kind == ErrorKind::Busy)
        .call()
}
