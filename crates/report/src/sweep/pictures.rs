//! The grid of the runs' final pictures.

use std::collections::HashMap;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use indexmap::IndexMap;
use refugium_scenario::Result;
use refugium_sweep::artifact::{Artifact, read_thumbnail};
use schemars::JsonSchema;
use serde::Serialize;

use super::design::Design;
use super::table::Table;
use crate::summarize::downsample;

const MAX_COLUMNS: usize = 16;
const MAX_PICTURES: usize = 256;

#[derive(Serialize, JsonSchema)]
pub struct PictureGrid {
    /// A setting, or `replicate`.
    column_setting: String,
    column_values: Vec<String>,
    /// The other settings. It is empty if there is none.
    row_setting: String,
    rows: Vec<PictureRow>,
}

#[derive(Serialize, JsonSchema)]
struct PictureRow {
    value: String,
    /// Null where the run has no picture.
    pictures: Vec<Option<RunPicture>>,
}

#[derive(Serialize, JsonSchema)]
struct RunPicture {
    /// A thumbnail, in base 64.
    png: String,
    /// The picture at full size, relative to the sweep's directory.
    file: String,
    /// As text, since JavaScript would round a long one.
    seed: String,
}

/// The index of a combination, and a replicate counted from 1.
type RunId = (usize, u64);

/// `None` unless a run that the grid shows has a picture in the sweep directory `root`.
pub fn read_picture_grid(
    root: &Path,
    results_path: &Path,
    design: &Design,
    replicate_count: u64,
) -> Result<Option<PictureGrid>> {
    let mut table = Table::open(results_path)?;
    let Ok(file_column) = table.find_column(Artifact::Picture.column_name()) else { return Ok(None) };
    let (replicate_column, seed_column) = (table.find_column("replicate")?, table.find_column("seed")?);
    let (mut grid, positions) = lay_out_grid(design, replicate_count);
    let mut has_picture = false;
    while table.advance()? {
        let combination_index = design.combinations.get_index_of(&table.get_settings()).unwrap_or_default();
        let replicate = table.parse_number(replicate_column)?.unwrap_or_default() as u64;
        let Some(&(row, column)) = positions.get(&(combination_index, replicate)) else { continue };
        let file = table.get_text(file_column).into_owned();
        if let Some(png) = read_thumbnail(root, &file) {
            let seed = table.get_text(seed_column).into();
            grid.rows[row].pictures[column] =
                Some(RunPicture { png: BASE64_STANDARD.encode(png), file, seed });
            has_picture = true;
        }
    }
    Ok(has_picture.then_some(grid))
}

/// Returns an empty grid, and the row and the column of each run that it shows. With one setting the columns
/// are replicates. With more, they are the values of the setting that has the most, in the first replicate.
fn lay_out_grid(design: &Design, replicate_count: u64) -> (PictureGrid, HashMap<RunId, (usize, usize)>) {
    let mut row_factors: Vec<_> = design.factors.iter().collect();
    let mut column_factor = None;
    if row_factors.len() > 1 || (replicate_count == 1 && row_factors[0].len() > 1) {
        let widest_index = (0..row_factors.len()).max_by_key(|&index| row_factors[index].len());
        column_factor = widest_index.map(|index| row_factors.remove(index));
    }
    let all_columns: Vec<usize> = match column_factor {
        Some(factor) => (0..factor.len()).collect(),
        None => (0..MAX_COLUMNS.min(replicate_count as usize)).collect(),
    };
    let columns: Vec<usize> = downsample(&all_columns, MAX_COLUMNS).copied().collect();

    let mut combinations_by_row = IndexMap::<Vec<usize>, Vec<usize>>::new();
    for index in 0..design.combinations.len() {
        let key = row_factors.iter().map(|factor| factor.indices[index]).collect();
        combinations_by_row.entry(key).or_default().push(index);
    }
    combinations_by_row.sort_keys();
    let all_rows: Vec<_> = combinations_by_row.into_values().collect();

    let mut rows = Vec::new();
    let mut positions = HashMap::new();
    for combination_indices in downsample(&all_rows, MAX_PICTURES / columns.len().max(1)) {
        for &index in combination_indices {
            for (column_index, &column) in columns.iter().enumerate() {
                let replicate = match column_factor {
                    Some(factor) if factor.indices[index] == column => 1,
                    Some(_) => continue,
                    None => column as u64 + 1,
                };
                positions.insert((index, replicate), (rows.len(), column_index));
            }
        }
        let values = row_factors.iter().map(|factor| &*factor.values[factor.indices[combination_indices[0]]]);
        let pictures = columns.iter().map(|_| None).collect();
        rows.push(PictureRow { value: values.collect::<Vec<_>>().join(", "), pictures });
    }
    let format_column = |&column: &usize| match column_factor {
        Some(factor) => factor.values[column].clone(),
        None => (column + 1).to_string(),
    };
    let grid = PictureGrid {
        column_setting: column_factor.map_or("replicate".into(), |factor| factor.name.clone()),
        column_values: columns.iter().map(format_column).collect(),
        row_setting: row_factors.iter().map(|factor| &*factor.name).collect::<Vec<_>>().join(", "),
        rows,
    };
    (grid, positions)
}
