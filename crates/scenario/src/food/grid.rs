use base64::prelude::{BASE64_STANDARD, Engine};
use refugium_cells::{MAX_FOOD, MAX_SIDE};
use serde::{Deserialize, Serialize};

use super::Amount;
use crate::format::format_count;
use crate::{Error, Result};

/// As many as the largest board has.
pub(super) const MAX_SQUARES: usize = MAX_SIDE as usize * MAX_SIDE as usize;

/// A rectangle of food that is not yet on a board. Resolved scenarios hold it packed, so its fields
/// are a file format.
#[derive(Serialize, Deserialize)]
pub(super) struct Grid {
    pub width: u32,
    pub height: u32,
    /// A picture fits any board; a table only one of its own size.
    pub is_scalable: bool,
    pub food: Vec<u32>,
}

impl Grid {
    pub fn from_rows(rows: &[Vec<Amount>]) -> Result<Self> {
        let width = rows.first().map_or(0, Vec::len);
        if let Some(i) = rows.iter().position(|row| row.len() != width) {
            let (row, numbers) = (i + 1, format_count(rows[i].len() as u64, "number"));
            return Err(Error::input(format!(
                "the rows are ragged: row {row} has {numbers}, but row 1 has {width}"
            )));
        }
        let food = rows.iter().flatten().map(|amount| amount.0).collect();
        Ok(Self { width: width as u32, height: rows.len() as u32, is_scalable: false, food })
    }

    pub fn pack(&self) -> Result<String> {
        let bytes = postcard::to_vec(self).map_err(Error::system)?;
        Ok(BASE64_STANDARD.encode(zstd::bulk::compress(&bytes, 0).map_err(Error::system)?))
    }

    pub fn unpack(packed: &str) -> Result<Self> {
        let unpack = || {
            let compressed = BASE64_STANDARD.decode(packed).ok()?;
            let size = zstd::zstd_safe::get_frame_content_size(&compressed).ok()??;
            let bytes =
                zstd::bulk::decompress(&compressed, (size as usize).min(5 * MAX_SQUARES + 32)).ok()?;
            let grid: Self = postcard::from_bytes(&bytes).ok()?;
            let is_complete =
                !grid.food.is_empty() && grid.food.len() == grid.width as usize * grid.height as usize;
            (is_complete && grid.food.iter().all(|&food| food <= MAX_FOOD)).then_some(grid)
        };
        unpack().ok_or_else(|| Error::input("the packed layout is damaged"))
    }

    /// One number for each square of a board, in row order.
    pub fn fit_to_size(self, width: u32, height: u32) -> Result<Vec<u32>> {
        if (self.width, self.height) == (width, height) {
            Ok(self.food)
        } else if self.is_scalable {
            Ok(self.resample(width, height))
        } else {
            let Self { width: columns, height: rows, .. } = self;
            let describe_size = |row_count: u32, column_count: u32, noun: &str| {
                format!(
                    "{} of {}",
                    format_count(row_count.into(), "row"),
                    format_count(column_count.into(), noun)
                )
            };
            let (actual, expected) =
                (describe_size(rows, columns, "number"), describe_size(height, width, "square"));
            let error = Error::input(format!("the layout has {actual}, but must cover {expected}"));
            if self.food.is_empty() {
                return Err(error);
            }
            Err(error.help(format!(
                "set `width = {columns}` and `height = {rows}` in the world or the event's `area`, or remove any \
                 numbers that only label rows and columns"
            )))
        }
    }

    /// Each square gets the mean of the pixels that it covers.
    fn resample(&self, width: u32, height: u32) -> Vec<u32> {
        let covered = |squares: u32, pixels: u32| {
            let edge =
                move |square: u32| (u64::from(square) * u64::from(pixels) / u64::from(squares)) as usize;
            (0..squares).map(move |square| edge(square)..edge(square + 1).max(edge(square) + 1))
        };
        let columns: Vec<_> = covered(width, self.width).collect();
        let mut food = Vec::with_capacity(width as usize * height as usize);
        for rows in covered(height, self.height) {
            food.extend(columns.iter().map(|columns| {
                let pixels =
                    rows.clone().flat_map(|row| &self.food[row * self.width as usize..][columns.clone()]);
                let count = (rows.len() * columns.len()) as u64;
                ((pixels.map(|&food| u64::from(food)).sum::<u64>() + count / 2) / count) as u32
            }));
        }
        food
    }
}
