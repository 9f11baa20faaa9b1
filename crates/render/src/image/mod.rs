//! PNG pictures and GIF films of a whole world.

mod frame;
mod recorder;
mod shape;
#[cfg(test)]
mod tests;

pub use recorder::GifRecorder;
use refugium_scenario::{Error, Result};
use refugium_simulation::world::World;

use crate::sampling::fit_food_scale;
use frame::IndexedFrame;
use shape::MIN_SHAPED_ZOOM;

/// A small world is magnified until its longer side has about this many pixels.
const PNG_SIDE: u32 = 1280;
const MAX_THUMBNAIL_SIDE: u32 = 200;

/// The whole world, with at least one pixel for each square.
pub fn encode_png(world: &World) -> Result<Vec<u8>> {
    let frame = IndexedFrame::capture(world, 1, fit_food_scale(world));
    encode_frame(world, &frame, frame.choose_zoom(PNG_SIDE))
}

/// A PNG with one pixel for each square, or for a sample of the squares of a large world.
pub fn encode_thumbnail(world: &World) -> Result<Vec<u8>> {
    let area = world.area();
    let step = area.width.max(area.height).div_ceil(MAX_THUMBNAIL_SIDE);
    encode_frame(world, &IndexedFrame::capture(world, step, fit_food_scale(world)), 1)
}

fn encode_frame(world: &World, frame: &IndexedFrame, zoom: u32) -> Result<Vec<u8>> {
    let palette = frame::build_palette(world);
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, frame.width * zoom, frame.height * zoom);
    let pixels = if zoom >= MIN_SHAPED_ZOOM {
        encoder.set_color(png::ColorType::Rgb);
        frame.render_antialiased(zoom, &palette)
    } else {
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(palette.into_flattened());
        encoder.set_filter(png::Filter::NoFilter);
        frame.render_indexed(zoom)
    };
    encoder.set_deflate_compression(png::DeflateCompression::Level(3));
    let mut writer = encoder.write_header().map_err(Error::system)?;
    writer.write_image_data(&pixels).and_then(|()| writer.finish()).map_err(Error::system)?;
    Ok(bytes)
}
