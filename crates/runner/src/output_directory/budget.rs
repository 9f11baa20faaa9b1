//! `--budget`: deleting everything before one season and tick, in all records alike.

use refugium_scenario::{Error, Result};

use super::layout::Record;
use super::record_file::RecordFile;
use crate::records::rows::{EarlierRows, ResolutionRow, format_csv, parse_csv};

/// A season and a tick.
pub(super) type Position = (u64, u64);

/// Deletion starts at this share of the budget, and frees half of it. The old files stay until the next
/// snapshot, so the directory then briefly takes one and a half times as much.
const DELETION_THRESHOLD_PERCENT: u64 = 60;

pub(super) fn is_over_budget(files: &[RecordFile], scenario_bytes: u64, budget: u64) -> bool {
    let record_bytes: u64 = files.iter().map(|file| file.byte_count() * get_copy_count(file.record)).sum();
    record_bytes + scenario_bytes > budget / 100 * DELETION_THRESHOLD_PERCENT
}

/// The earliest position from which rows and scenarios fit in half of the threshold, and at most `now`.
/// `scenario_sizes` has a season and its scenario's size.
pub(super) fn find_cutoff(
    files: &mut [RecordFile],
    scenario_sizes: &[(u64, u64)],
    budget: u64,
    now: Position,
) -> Result<Position> {
    let mut sizes: Vec<_> =
        scenario_sizes.iter().map(|&(season, bytes)| ((season, u64::MAX), bytes)).collect();
    for file in files {
        let contents = file.read_contents()?;
        for (position, row) in split_rows(file, &contents)?.1 {
            sizes.push((position, row.len() as u64 * get_copy_count(file.record)));
        }
    }
    sizes.sort_unstable();
    let mut total_bytes = 0;
    for &((season, tick), bytes) in sizes.iter().rev() {
        total_bytes += bytes;
        if total_bytes > budget / 200 * DELETION_THRESHOLD_PERCENT {
            let next_position = if tick == u64::MAX { (season + 1, 0) } else { (season, tick + 1) };
            return Ok(next_position.min(now));
        }
    }
    Ok((0, 0))
}

pub(super) fn delete_rows_before(file: &mut RecordFile, cutoff: Position) -> Result<()> {
    let contents = file.read_contents()?;
    if file.record == Record::Resolution {
        let rows = parse_csv(&contents).map_err(|cause| Error::io("read", &file.get_path(), cause.into()))?;
        return file.replace_contents(&format_csv(&mark_deletion(rows, cutoff)));
    }
    let (header, rows) = split_rows(file, &contents)?;
    let mut retained = header.to_vec();
    for (position, row) in rows {
        if position >= cutoff {
            retained.extend_from_slice(row);
        }
    }
    file.replace_contents(&retained)
}

/// Moves the resolution that held at `cutoff` to the first row, which then says that the rest was deleted.
fn mark_deletion(mut rows: Vec<ResolutionRow>, cutoff: Position) -> Vec<ResolutionRow> {
    let (season, tick) = cutoff;
    let earlier_count = rows.partition_point(|row| (row.season, row.tick) <= cutoff);
    let current = rows[earlier_count.saturating_sub(1)];
    rows.splice(
        ..earlier_count,
        [ResolutionRow { season, tick, earlier_rows: EarlierRows::Deleted, ..current }],
    );
    rows
}

/// `phylogeny.csv` repeats the ended episodes.
fn get_copy_count(record: Record) -> u64 {
    if record == Record::EndedEpisodes { 2 } else { 1 }
}

type PositionedRows<'a> = Vec<(Position, &'a [u8])>;

/// Returns the header and the rows. A row that sums up a season, or outlives it, is at the season's end.
fn split_rows<'a>(file: &RecordFile, contents: &'a [u8]) -> Result<(&'a [u8], PositionedRows<'a>)> {
    let to_error = |cause: csv::Error| Error::io("read", &file.get_path(), cause.into());
    let mut reader = csv::ReaderBuilder::new().flexible(true).from_reader(contents);
    let columns = reader.headers().map_err(to_error)?;
    let season_column = columns.iter().position(|name| name == "season");
    let tick_column = columns.iter().position(|name| name == "tick" || name == "destruction_time");
    let header_length = reader.position().byte() as usize;

    let mut rows = Vec::new();
    let mut fields = csv::StringRecord::new();
    let mut start = header_length;
    while reader.read_record(&mut fields).map_err(to_error)? {
        let parse_field = |column: Option<usize>| fields.get(column?)?.parse().ok();
        let position =
            (parse_field(season_column).unwrap_or(0), parse_field(tick_column).unwrap_or(u64::MAX));
        let end = reader.position().byte() as usize;
        rows.push((position, &contents[start..end]));
        start = end;
    }
    Ok((&contents[..header_length], rows))
}
