//! Food from a PNG.

use std::io::Cursor;

use png::{BitDepth, Decoder, DecodingError, Transformations};
use refugium_cells::MAX_SIDE;

use super::grid::Grid;
use super::interpolate;
use crate::{Error, Result};

const WHITE: u64 = u16::MAX as u64;

/// Black and transparent pixels get the least food of `range`, and white ones the most.
pub(super) fn read_grid(path: &str, bytes: &[u8], range: (u32, u32)) -> Result<Grid> {
    let unreadable = |cause: DecodingError| Error::input(format!("{path} is not a readable PNG: {cause}"));
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::EXPAND);
    let (width, height) = decoder.read_header_info().map_err(unreadable)?.size();
    if width.max(height) > MAX_SIDE {
        let size = format!("{width} x {height} pixels");
        return Err(Error::input(format!("{path} has {size}, but neither side may be above {MAX_SIDE}")));
    }
    let mut reader = decoder.read_info().map_err(unreadable)?;
    let mut pixels =
        vec![0; reader.output_buffer_size().ok_or(DecodingError::LimitsExceeded).map_err(unreadable)?];
    let frame = reader.next_frame(&mut pixels).map_err(unreadable)?;

    let (samples, sample_bytes) =
        (frame.color_type.samples(), 1 + usize::from(frame.bit_depth == BitDepth::Sixteen));
    let food = pixels[..frame.buffer_size()].chunks_exact(samples * sample_bytes).map(|pixel| {
        // Repeating a single byte scales it to 16 bits.
        let sample =
            |i| u64::from(u16::from_be_bytes([pixel[i * sample_bytes], pixel[(i + 1) * sample_bytes - 1]]));
        // The luma weights of Rec. 601.
        let grey = if samples < 3 {
            sample(0)
        } else {
            (299 * sample(0) + 587 * sample(1) + 114 * sample(2)) / 1000
        };
        let opacity = if samples % 2 == 0 { sample(samples - 1) } else { WHITE };
        interpolate(range, grey * opacity, WHITE * WHITE)
    });
    Ok(Grid { width: frame.width, height: frame.height, is_scalable: true, food: food.collect() })
}
