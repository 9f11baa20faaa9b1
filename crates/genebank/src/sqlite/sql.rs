//! Typed queries, and the conversion of SQLite's errors.

use refugium_genebank_model::error::{BankError, ErrorKind, Result};
use refugium_genome::SpeciesId;
use rusqlite::{Connection, OptionalExtension, Params, Row};

pub(super) fn encode_id(id: SpeciesId) -> i64 {
    id.0 as i64 ^ i64::MIN
}

pub(super) fn decode_id(stored: i64) -> SpeciesId {
    SpeciesId((stored ^ i64::MIN) as u64)
}

/// Cached statements, with rows as tuples.
pub(super) trait Statements {
    fn query_all<T: Tuple>(&self, sql: &str, parameters: impl Params) -> Result<Vec<T>>;
    fn query_optional<T: Tuple>(&self, sql: &str, parameters: impl Params) -> Result<Option<T>>;
    /// Returns the number of rows changed.
    fn run_statement(&self, sql: &str, parameters: impl Params) -> Result<u64>;
    fn run_script(&self, sql: &str) -> Result<()>;

    /// For a row that must exist unless the file is corrupt.
    fn query_required<T: Tuple>(&self, sql: &str, parameters: impl Params) -> Result<T> {
        self.query_optional(sql, parameters)?.ok_or_else(corrupt_file_error)
    }
}

pub(super) trait Tuple: for<'a> TryFrom<&'a Row<'a>, Error = rusqlite::Error> {}
impl<T: for<'a> TryFrom<&'a Row<'a>, Error = rusqlite::Error>> Tuple for T {}

impl Statements for Connection {
    fn query_all<T: Tuple>(&self, sql: &str, parameters: impl Params) -> Result<Vec<T>> {
        let mut statement = self.prepare_cached(sql).map_err(convert_error)?;
        let rows = statement.query_map(parameters, |row| T::try_from(row));
        rows.and_then(Iterator::collect).map_err(convert_error)
    }

    fn query_optional<T: Tuple>(&self, sql: &str, parameters: impl Params) -> Result<Option<T>> {
        let mut statement = self.prepare_cached(sql).map_err(convert_error)?;
        statement.query_row(parameters, |row| T::try_from(row)).optional().map_err(convert_error)
    }

    fn run_statement(&self, sql: &str, parameters: impl Params) -> Result<u64> {
        let mut statement = self.prepare_cached(sql).map_err(convert_error)?;
        Ok(statement.execute(parameters).map_err(convert_error)? as u64)
    }

    fn run_script(&self, sql: &str) -> Result<()> {
        self.execute_batch(sql).map_err(convert_error)
    }
}

pub(super) fn convert_error(error: rusqlite::Error) -> BankError {
    use rusqlite::ErrorCode::*;
    let storage_error = |message: &str| BankError::new(ErrorKind::Storage, message);
    match error.sqlite_error_code() {
        Some(DatabaseBusy | DatabaseLocked) => {
            BankError::new(ErrorKind::Busy, "another process keeps the genebank locked")
                .help("try again when it has finished")
        }
        Some(NotADatabase) => not_a_bank_error(),
        Some(CannotOpen) => storage_error("the file cannot be opened")
            .help("check the permissions of the file and its directory"),
        Some(DiskFull) => storage_error("the disk is full").help("make room, then try again"),
        Some(SystemIoFailure) => storage_error("the disk refused to read or write")
            .help("check for a full disk, a quota or a limit on the size of files"),
        Some(DatabaseCorrupt) => corrupt_file_error(),
        _ => storage_error(&error.to_string()),
    }
}

pub(super) fn not_a_bank_error() -> BankError {
    BankError::new(ErrorKind::InvalidFormat, "this is not a genebank, and was left untouched")
        .help("name a genebank, or a file that does not exist yet")
}

pub(super) fn corrupt_file_error() -> BankError {
    BankError::new(ErrorKind::Storage, "the file is damaged").help("restore it from a backup")
}
