//! A world's squares as indices into a palette of 256 colours, which is all that a GIF can have.

use refugium_simulation::world::World;

use super::shape::Shape;
use crate::colors::{self, FoodScale, Rgb};
use crate::sampling::{Ground, Occupant, get_ground_ramp, visit_squares};

/// A palette starts with this many shades of ground. Occupants follow, then tinted ground, then walls.
const SHADE_COUNT: u8 = 64;
const WALL_INDEX: u8 = 255;
/// The fertilities whose tints stand for barren ground and for all fertile ground.
const TINTED_FERTILITIES: [u8; 2] = [0, 3];
const TINTED_SHADE_COUNT: u8 = 16;
const FIRST_TINTED_INDEX: u8 = WALL_INDEX - 2 * TINTED_SHADE_COUNT;
const HUE_COUNT: u32 = FIRST_TINTED_INDEX as u32 - SHADE_COUNT as u32;
const MAX_ZOOM: u32 = 48;

pub(super) struct IndexedFrame {
    pub width: u32,
    pub height: u32,
    squares: Vec<SquareStyle>,
}

#[derive(Clone, Copy)]
struct SquareStyle {
    ground_index: u8,
    occupant_index: u8,
    shape: Shape,
}

pub(super) fn build_palette(world: &World) -> Vec<Rgb> {
    let shades = (0..SHADE_COUNT).map(|index| f32::from(index) / f32::from(SHADE_COUNT - 1));
    let mut palette: Vec<Rgb> = shades.map(get_ground_ramp(world)).collect();
    match world {
        World::Cells(_) => palette.extend([colors::YOUNG, colors::MATURE]),
        World::Animals(_) => {
            palette.extend(
                (0..HUE_COUNT).map(|index| colors::species_color(((index << 16) / HUE_COUNT) as u16)),
            );
            for fertility in TINTED_FERTILITIES {
                let shades =
                    (0..TINTED_SHADE_COUNT).map(|index| f32::from(index) / f32::from(TINTED_SHADE_COUNT));
                palette.extend(
                    shades.map(|shade| colors::tint_by_fertility(colors::grass_color(shade), fertility)),
                );
            }
            palette.push(colors::WALL);
        }
    }
    palette
}

impl IndexedFrame {
    /// Takes every `step`th square of every `step`th row.
    pub fn capture(world: &World, step: u32, food_scale: FoodScale) -> Self {
        let area = world.area();
        let width = area.width.div_ceil(step);
        let height = area.height.div_ceil(step);
        let mut squares = Vec::with_capacity(width as usize * height as usize);
        visit_squares(world, area, step, |Ground { food, fertility }, occupant| {
            let shade_index = (food_scale.to_shade(food) * f32::from(SHADE_COUNT - 1)) as u8;
            // Only a square without food gets the darkest shade.
            let ground_index = if matches!(occupant, Occupant::Wall) {
                WALL_INDEX
            } else if let Some(fertility) = fertility.filter(|&fertility| fertility != 1) {
                let first_index = FIRST_TINTED_INDEX + u8::from(fertility > 1) * TINTED_SHADE_COUNT;
                first_index + shade_index / (SHADE_COUNT / TINTED_SHADE_COUNT)
            } else {
                shade_index.max(u8::from(food > 0))
            };
            let (color_offset, shape) = match occupant {
                Occupant::None | Occupant::Wall => (0, Shape::Empty),
                Occupant::Cell { is_mature } => (u8::from(is_mature), Shape::Cell),
                Occupant::Animal(world, animal) => {
                    let hue = u32::from(world.episode_of(animal).hue);
                    (((hue * HUE_COUNT) >> 16) as u8, Shape::from_facing(animal.facing()))
                }
            };
            squares.push(SquareStyle { ground_index, occupant_index: SHADE_COUNT + color_offset, shape });
        });
        Self { width, height, squares }
    }

    /// The most pixels per square that keep the longer side within `max_side`, and at least 1.
    pub fn choose_zoom(&self, max_side: u32) -> u32 {
        (max_side / self.width.max(self.height)).clamp(1, MAX_ZOOM)
    }

    /// A palette index for each pixel.
    pub fn render_indexed(&self, zoom: u32) -> Vec<u8> {
        self.rasterize(
            zoom,
            |style, coverage| if coverage > 0.5 { style.occupant_index } else { style.ground_index },
        )
    }

    /// Red, green and blue for each pixel.
    pub fn render_antialiased(&self, zoom: u32, palette: &[Rgb]) -> Vec<u8> {
        let pixels = self.rasterize(zoom, |style, coverage| {
            colors::blend(
                palette[usize::from(style.ground_index)],
                palette[usize::from(style.occupant_index)],
                coverage,
            )
        });
        pixels.into_flattened()
    }

    fn rasterize<T>(&self, zoom: u32, to_pixel: impl Fn(SquareStyle, f32) -> T) -> Vec<T> {
        let masks = Shape::ALL.map(|shape| shape.compute_coverage(zoom));
        let zoom = zoom as usize;
        let mut pixels = Vec::with_capacity(self.squares.len() * zoom * zoom);
        for row in self.squares.chunks(self.width as usize) {
            for line in 0..zoom {
                for &style in row {
                    let mask_line = &masks[style.shape as usize][line * zoom..][..zoom];
                    pixels.extend(mask_line.iter().map(|&coverage| to_pixel(style, coverage)));
                }
            }
        }
        pixels
    }
}
