//! Reports that a server rejected. They are kept, and can be queued again.

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use refugium_genebank_model::error::Result;
use refugium_genebank_model::report::Batch;
use serde::Serialize;

use super::files::{read_if_exists, remove_if_exists, write_json_atomically};
use super::spool::{SpoolDirectory, list_spool_files};
use crate::format_v1::{self, DeadLetterFile};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct DeadLetter {
    pub file: PathBuf,
    #[serde(rename = "reports")]
    pub report_count: u64,
    pub reason: String,
}

pub(super) fn write_dead_letter(directory: &Path, reason: String, batches: &[Batch]) -> Result<()> {
    let path = generate_dead_letter_path(directory, Batch::count_reports(batches));
    write_json_atomically(&path, &DeadLetterFile { reason, batches: format_v1::encode_batches(batches) })
}

/// Names sort by time, so that parents are requeued before their children.
pub(super) fn generate_dead_letter_path(directory: &Path, report_count: u64) -> PathBuf {
    let timestamp = UNIX_EPOCH.elapsed().unwrap_or_default().as_micros();
    let nonce = getrandom::u32().unwrap_or(0);
    directory.join(format!("{timestamp:018}-{nonce:08x}-{report_count}.json"))
}

pub(super) fn list_dead_letters(directory: &Path) -> Result<Vec<DeadLetter>> {
    let mut dead_letters = Vec::new();
    for file in list_spool_files(directory)? {
        let reason =
            read_dead_letter(&file.path)?.map_or("the file is damaged".into(), |contents| contents.reason);
        dead_letters.push(DeadLetter { file: file.path, report_count: file.report_count, reason });
    }
    Ok(dead_letters)
}

/// Moves the dead letters to the front of the queue. Damaged files stay in `directory`.
pub(super) fn requeue_dead_letters(directory: &Path, queue_directory: &Path) -> Result<()> {
    let files = list_spool_files(directory)?;
    if files.is_empty() {
        return Ok(());
    }
    let spool = SpoolDirectory::create(queue_directory, UNIX_EPOCH)?;
    for (sequence_number, file) in (1..).zip(files) {
        if let Some(contents) = read_dead_letter(&file.path)? {
            spool.write_file(sequence_number, &format_v1::decode_batches(contents.batches))?;
            remove_if_exists(&file.path)?;
        }
    }
    Ok(())
}

fn read_dead_letter(path: &Path) -> Result<Option<DeadLetterFile>> {
    Ok(read_if_exists(path)?.and_then(|json| serde_json::from_slice(&json).ok()))
}
