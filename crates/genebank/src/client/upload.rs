//! Uploads spool files, and isolates the reports that the server rejects.

use std::fs;
use std::path::Path;

use refugium_genebank_model::error::{ErrorKind, Result};
use refugium_genebank_model::report::{Batch, WriteStats};
use refugium_genebank_model::wire;

use super::chunk::MAX_REQUEST_BYTES;
use super::dead_letter::{generate_dead_letter_path, write_dead_letter};
use super::files::{read_if_exists, remove_if_exists};
use super::http::HttpClient;
use super::spool::SpoolFile;
use crate::format_v1;
use crate::token::Token;

pub(super) struct Upload<'a> {
    pub client: &'a HttpClient,
    pub token: &'a Token,
    pub dead_letter_directory: &'a Path,
}

impl Upload<'_> {
    /// Sends as many of `files` as fit in one request, and removes them from the slice and the disk.
    /// After an error they should be sent again.
    pub fn upload_next_batch(&self, files: &mut &[SpoolFile]) -> Result<WriteStats> {
        let mut stats = WriteStats::default();
        let mut batches = Vec::new();
        let mut file_count = 0;
        let mut byte_count = 0;
        for file in *files {
            let json = read_if_exists(&file.path)?;
            byte_count += json.as_ref().map_or(0, Vec::len);
            if file_count > 0 && byte_count > MAX_REQUEST_BYTES {
                break;
            }
            file_count += 1;
            // A missing file has been uploaded by another process.
            let Some(json) = json else { continue };
            if let Ok(stored) = serde_json::from_slice(&json) {
                batches.extend(format_v1::decode_batches(stored));
            } else {
                fs::create_dir_all(self.dead_letter_directory)?;
                fs::rename(
                    &file.path,
                    generate_dead_letter_path(self.dead_letter_directory, file.report_count),
                )?;
                stats.refused += file.report_count;
            }
        }
        if !batches.is_empty() {
            stats += self.send_batches(batches)?;
        }
        for file in files.split_off(..file_count).unwrap_or_default() {
            remove_if_exists(&file.path)?;
        }
        Ok(stats)
    }

    /// Bisects a rejected request until each invalid report is alone.
    fn send_batches(&self, mut batches: Vec<Batch>) -> Result<WriteStats> {
        let error = match self.client.post(wire::REPORTS, self.token, &batches) {
            Err(error) if matches!(error.kind, ErrorKind::Invalid | ErrorKind::TooLarge) => error,
            result => return result,
        };
        let report_count = Batch::count_reports(&batches);
        if report_count <= 1 {
            write_dead_letter(self.dead_letter_directory, error.to_string(), &batches)?;
            return Ok(WriteStats { refused: report_count, ..WriteStats::default() });
        }
        let second_half = if let [batch] = &mut batches[..] {
            let reports = batch.reports.split_off(batch.reports.len() / 2);
            vec![Batch { habitat: batch.habitat.clone(), run: batch.run.clone(), reports }]
        } else {
            batches.split_off(batches.len() / 2)
        };
        let mut stats = self.send_batches(batches)?;
        stats += self.send_batches(second_half)?;
        Ok(stats)
    }
}
