//! Splits what is sent to a server into requests of bounded size.

use refugium_genebank_model::entry::Entry;
use refugium_genebank_model::report::{Batch, Report};
use serde::Serialize;

/// Under the 1 MB that proxies commonly allow.
pub(super) const MAX_REQUEST_BYTES: usize = 900_000;

pub(super) fn chunk_entries(entries: &[Entry]) -> Vec<Vec<Entry>> {
    let mut parts = Vec::new();
    for entry in entries {
        let empty_part = Entry { episodes: Vec::new(), ..entry.clone() };
        // A founder can have more episodes than fit in a request.
        for episodes in chunk_by_size(entry.episodes.clone(), |episode| 2 * measure_json_size(episode)) {
            parts.push(Entry { episodes, ..empty_part.clone() });
        }
        if entry.episodes.is_empty() {
            parts.push(empty_part);
        }
    }
    chunk_by_size(parts, measure_json_size)
}

pub(super) fn chunk_batches(batches: &[Batch]) -> Vec<Vec<Batch>> {
    let mut parts = Vec::new();
    for batch in batches {
        for reports in chunk_by_size(batch.reports.clone(), estimate_json_size) {
            parts.push(Batch { habitat: batch.habitat.clone(), run: batch.run.clone(), reports });
        }
    }
    chunk_by_size(parts, |batch| {
        4 * (batch.habitat.len() + batch.run.len())
            + batch.reports.iter().map(estimate_json_size).sum::<usize>()
    })
}

/// A chunk exceeds [`MAX_REQUEST_BYTES`] only if it has a single item.
fn chunk_by_size<T>(items: Vec<T>, get_size: impl Fn(&T) -> usize) -> Vec<Vec<T>> {
    let mut chunks: Vec<Vec<T>> = Vec::new();
    let mut chunk_size = 0;
    for item in items {
        let item_size = get_size(&item);
        chunk_size += item_size;
        match chunks.last_mut() {
            Some(chunk) if chunk_size <= MAX_REQUEST_BYTES => chunk.push(item),
            _ => {
                chunks.push(vec![item]);
                chunk_size = item_size;
            }
        }
    }
    chunks
}

fn measure_json_size(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).expect("plain data").len() + 1
}

/// An upper bound, if the report has no label.
fn estimate_json_size(report: &Report) -> usize {
    200 + 10 * report.genome.words().len()
}
