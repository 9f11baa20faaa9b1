//! A whole genebank as JSON Lines: a header, one line per species, and a footer with their count.

use std::io::{self, BufRead, BufReader, Read, Seek, Write};

use encoding_rs_io::DecodeReaderBytesBuilder;
use refugium_genebank_model::entry::Entry;
use refugium_genebank_model::error::{BankError, ErrorKind, Result};
use refugium_genebank_model::report::WriteStats;
use refugium_genebank_model::store::Store;
use serde::Serialize;

use crate::format_v1::{self, ExportFooter, ExportHeader};

const EXPORT_FORMAT: u32 = 1;
const MAX_LINE_BYTES: u64 = 256 << 20;
const TRANSACTION_BYTES: usize = 8 << 20;

/// Returns the number of species. The outer error is from `bank`, and the inner one from `output`.
pub fn write_export(bank: &dyn Store, output: &mut dyn Write) -> Result<io::Result<u64>> {
    if let Err(error) = write_line(output, &ExportHeader { format: EXPORT_FORMAT }) {
        return Ok(Err(error));
    }
    let mut species_count = 0;
    let mut cursor = Some(0);
    while let Some(after) = cursor {
        let page = bank.get_entries(after)?;
        for entry in page.entries {
            if let Err(error) = write_line(output, &format_v1::Entry::from(entry)) {
                return Ok(Err(error));
            }
            species_count += 1;
        }
        cursor = page.next;
    }
    Ok(write_line(output, &ExportFooter { species_count }).map(|()| species_count))
}

/// An export that has been validated to its end, so that an invalid one imports nothing.
pub struct ValidatedExport<R>(R);

impl<R: Read + Seek> ValidatedExport<R> {
    pub fn new(mut input: R) -> Result<ValidatedExport<R>> {
        read_export(&mut input, |_| Ok(()))?;
        input.rewind()?;
        Ok(ValidatedExport(input))
    }

    pub fn import_into(mut self, bank: &dyn Store) -> Result<WriteStats> {
        let mut stats = WriteStats::default();
        read_export(&mut self.0, |entries| {
            stats += bank.merge_entries(entries)?;
            Ok(())
        })?;
        Ok(stats)
    }
}

/// Merges everything in `source` into `target`.
pub fn import_bank(source: &dyn Store, target: &dyn Store) -> Result<WriteStats> {
    let mut stats = WriteStats::default();
    let mut cursor = Some(0);
    while let Some(after) = cursor {
        let page = source.get_entries(after)?;
        stats += target.merge_entries(&page.entries)?;
        cursor = page.next;
    }
    Ok(stats)
}

fn write_line(output: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    output.write_all(&line)
}

/// `input` may be several exports, concatenated.
fn read_export(input: &mut impl Read, mut on_entries: impl FnMut(&[Entry]) -> Result<()>) -> Result<()> {
    let decoder = DecodeReaderBytesBuilder::new().strip_bom(true).build(input);
    let mut input = BufReader::with_capacity(1 << 16, decoder);
    let mut entries = Vec::new();
    let mut byte_count = 0;
    let mut has_header = false;
    // `None` outside a header and its footer.
    let mut species_count: Option<u64> = None;
    let mut line = Vec::new();
    for line_number in 1.. {
        line.clear();
        if input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? == 0 {
            break;
        }
        if line.trim_ascii().is_empty() {
            continue;
        }
        let Some(count) = species_count else {
            check_header(&line)?;
            has_header = true;
            species_count = Some(0);
            continue;
        };
        let entry =
            parse_line(&line, count).map_err(|error| error.with_context(format!("line {line_number}")))?;
        species_count = entry.is_some().then_some(count + 1);
        entries.extend(entry);
        byte_count += line.len();
        if byte_count >= TRANSACTION_BYTES {
            on_entries(&std::mem::take(&mut entries))?;
            byte_count = 0;
        }
    }
    if !has_header {
        return Err(not_an_export_error());
    }
    if species_count.is_some() {
        return Err(BankError::invalid("the export was cut short: its last line is missing"));
    }
    on_entries(&entries)
}

/// Returns `None` for a footer, which must match the `species_count` lines before it.
fn parse_line(line: &[u8], species_count: u64) -> Result<Option<Entry>> {
    let parse_error = match serde_json::from_slice::<format_v1::Entry>(line) {
        Ok(stored) => {
            let entry = Entry::from(stored);
            entry.check()?;
            return Ok(Some(entry));
        }
        Err(error) => error,
    };
    let Ok(ExportFooter { species_count: expected_count }) = serde_json::from_slice(line) else {
        let cause = parse_error.to_string().replace(" at line 1 column", " at column");
        return Err(BankError::invalid(cause.escape_debug().to_string()));
    };
    if expected_count != species_count {
        let message =
            format!("the footer's count is {expected_count} species, but the export has {species_count}");
        return Err(BankError::invalid(message).help("nothing was imported; export the genebank again"));
    }
    Ok(None)
}

fn check_header(line: &[u8]) -> Result<()> {
    let header: ExportHeader = serde_json::from_slice(line).map_err(|_| not_an_export_error())?;
    if header.format > EXPORT_FORMAT {
        let error = BankError::new(ErrorKind::InvalidFormat, "this was exported by a newer Refugium");
        return Err(error.help("update Refugium"));
    }
    Ok(())
}

fn not_an_export_error() -> BankError {
    BankError::new(
        ErrorKind::InvalidFormat,
        "this is neither a genebank nor the output of `refugium bank export`",
    )
    .help("to add a genome, use `refugium bank add`")
}
