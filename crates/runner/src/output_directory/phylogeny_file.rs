//! Making `phylogeny.csv` from the unsorted rows of ended and living episodes.
//!
//! It works on lines, since this runs at every snapshot and parsing each genome would take too long.
//! No field of these rows contains a comma or a line break.

use crate::records::rows::{PhylogenyRow, ancestor_list, format_csv, list_columns};

const DESTRUCTION_TIME_COLUMN: usize = 3;
/// `population` and `animals`, which `num_orgs` and `tot_orgs` repeat.
const ORGANISM_COLUMNS: std::ops::Range<usize> = 8..10;

/// Sorts the rows of `csv` by id, which puts parents before their children. A row whose parent was
/// deleted becomes a root.
pub(super) fn sort_phylogeny(csv: &str) -> Vec<u8> {
    let mut rows = Vec::new();
    for line in csv.lines().skip(1) {
        let (id, rest) = line.split_once(',').unwrap_or_default();
        rows.push((id.parse::<u64>().unwrap_or_default(), line, rest));
    }
    rows.sort_unstable_by_key(|&(id, ..)| id);
    // A file that release 0.1.0 began has its header, and starts with rows that lack the last two columns.
    let column_count = list_columns::<PhylogenyRow>().len();
    let is_format_v1 = csv.lines().next().is_some_and(|header| header.split(',').count() < column_count);

    let mut sorted = format_csv::<PhylogenyRow>(&[]);
    sorted.reserve(csv.len());
    for &(_, line, rest) in &rows {
        let parent = ancestor_list::parse(rest.split(',').next().unwrap_or_default());
        let is_orphan =
            parent.is_some_and(|parent| rows.binary_search_by_key(&parent, |&(id, ..)| id).is_err());
        if is_orphan || is_format_v1 {
            sorted.extend(rewrite_row(line, is_orphan, column_count).bytes());
        } else {
            sorted.extend_from_slice(line.as_bytes());
        }
        sorted.push(b'\n');
    }
    sorted
}

fn rewrite_row(line: &str, is_orphan: bool, column_count: usize) -> String {
    let mut fields: Vec<&str> = line.split(',').collect();
    if is_orphan {
        fields[1] = "[none]";
    }
    if fields.len() + ORGANISM_COLUMNS.len() == column_count {
        fields.extend_from_within(ORGANISM_COLUMNS);
        if fields[DESTRUCTION_TIME_COLUMN] == "none" {
            fields[DESTRUCTION_TIME_COLUMN] = "inf";
        }
    }
    fields.join(",")
}
