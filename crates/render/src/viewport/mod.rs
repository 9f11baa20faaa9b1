//! Turns the part of a world that a page shows into pixels and sprites.

mod color_mapper;
pub mod legend;
mod sprite;

use refugium_animals::Task;
use refugium_cells::Area;
use refugium_simulation::world::World;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::colors::{self, DIMMED, FoodScale, MATURE, Rgb, WALL, YOUNG};
use crate::sampling::{Ground, Occupant, get_ground_ramp, has_food, round_step, visit_squares};
use color_mapper::ColorMapper;
pub use color_mapper::Colouring;
use legend::{Key, Legend};
use sprite::Sprite;

/// A world of 1,024 × 1,024 is still sent whole.
const MAX_PIXELS: usize = 1 << 20;
/// A draft takes a few milliseconds in a world of any size.
const MAX_DRAFT_PIXELS: usize = 1 << 17;
const MAX_DETAILED_SQUARES: usize = 16_384;
const MIN_DETAILED_PIXELS_PER_SQUARE: f32 = 7.5;
/// The ground of a world that has no food.
const NO_FOOD: Rgb = [13, 19, 26];
/// The fraction of an animal's colour that is blended into such ground, so that territories show.
const GROUND_TINT: f32 = 0.24;

/// The part of the world that a page shows.
#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
pub struct View {
    pub area: Area,
    pub pixels_per_square: f32,
    pub colouring: Colouring,
    /// The index of a logic task. Animals that have not performed it are dimmed.
    pub highlighted_task: Option<u8>,
}

#[derive(Clone, Copy)]
pub struct RenderOptions {
    pub food_scale: FoodScale,
    /// All other episodes are dimmed.
    pub highlighted_episode: Option<u64>,
    /// Samples a large view more coarsely, for a frame that the next will soon replace.
    pub is_draft: bool,
}

/// Every `step`th square of every `step`th row of an area, one pixel each.
#[derive(Clone, Copy, Serialize, JsonSchema)]
#[schemars(rename = "Patch")]
pub struct SampledRegion {
    pub area: Area,
    pub step: u32,
    pub columns: u32,
    pub rows: u32,
    /// If so, the pixels show only the ground, and each occupant is a sprite.
    pub detailed: bool,
}

pub struct RenderedFrame {
    pub region: SampledRegion,
    pub legend: Legend,
    /// RGBA, in row order.
    pub pixels: Vec<[u8; 4]>,
    pub sprites: Vec<u8>,
}

pub fn render_viewport(world: &World, view: View, options: RenderOptions) -> RenderedFrame {
    let max_pixels = if options.is_draft { MAX_DRAFT_PIXELS } else { MAX_PIXELS };
    let region = choose_region(view.area.overlap(world.area()), view.pixels_per_square, max_pixels);
    let has_food = has_food(world);
    let ramp = get_ground_ramp(world);
    let shades: [Rgb; 256] = std::array::from_fn(|shade| ramp(shade as f32 / 255.0));

    let mut pixels = Vec::with_capacity(region.columns as usize * region.rows as usize);
    // Colouring the animals in a second pass lets the processor overlap their cache misses.
    let mut animals = Vec::new();
    let mut fertility_range = (1, 1);
    visit_squares(world, region.area, region.step, |Ground { food, fertility }, occupant| {
        if let Occupant::Animal(_, animal) = occupant {
            animals.push((pixels.len(), animal));
        }
        pixels.push(match occupant {
            Occupant::Cell { is_mature } if !region.detailed => {
                to_rgba(if is_mature { MATURE } else { YOUNG })
            }
            Occupant::Wall => to_rgba(WALL),
            _ if has_food => {
                let color = shades[usize::from((options.food_scale.to_shade(food) * 255.0) as u8)];
                let fertility = fertility.unwrap_or(1);
                fertility_range = (fertility_range.0.min(fertility), fertility_range.1.max(fertility));
                to_rgba(colors::tint_by_fertility(color, fertility))
            }
            _ => to_rgba(NO_FOOD),
        });
    });

    let mut sprites = Vec::new();
    let mut legend = match world {
        World::Animals(world) => {
            let task = view.highlighted_task.and_then(|index| Task::try_from(index).ok());
            let mapper =
                ColorMapper::fit(world, view.colouring, task.filter(|_| world.has_logic()), &animals);
            for (pixel_index, animal) in animals {
                let is_dimmed =
                    options.highlighted_episode.is_some_and(|id| id != world.episode_of(animal).id);
                let color = if is_dimmed { DIMMED } else { mapper.get_color(animal) };
                if !region.detailed {
                    pixels[pixel_index] = to_rgba(color);
                    continue;
                }
                Sprite::from_animal(world, animal, color).encode(&mut sprites);
                if !has_food {
                    pixels[pixel_index] = to_rgba(colors::blend(NO_FOOD, color, GROUND_TINT));
                }
            }
            let mut legend = mapper.build_legend();
            legend.keys.extend(options.highlighted_episode.map(|_| Key::new("other species", DIMMED)));
            if world.count_habitable_squares() < world.width() as usize * world.height() as usize {
                legend.keys.push(Key::new("wall", WALL));
            }
            legend.keys.extend(legend::list_fertility_keys(fertility_range));
            legend
        }
        World::Cells(world) => {
            if region.detailed {
                let hunger_limit = world.rules().hunger_limit();
                for cell in world.cells(region.area) {
                    Sprite::from_cell(&cell, hunger_limit).encode(&mut sprites);
                }
            }
            Legend { keys: vec![Key::new("young", YOUNG), Key::new("mature", MATURE)], scales: Vec::new() }
        }
    };
    if has_food {
        legend.scales.push(legend::build_food_scale(ramp, options.food_scale));
    }
    RenderedFrame { region, legend, pixels, sprites }
}

fn choose_region(area: Area, pixels_per_square: f32, max_pixels: usize) -> SampledRegion {
    let count_pixels = |step: u32| area.width.div_ceil(step) as usize * area.height.div_ceil(step) as usize;
    let mut step = round_step((0.7 / pixels_per_square).clamp(1.0, 16_384.0) as u32);
    while count_pixels(step) > max_pixels {
        step = round_step(step + 1);
    }
    // Aligning the origin to `step` samples the same squares while the view pans, which avoids flicker.
    let x = area.x - area.x % step;
    let y = area.y - area.y % step;
    let area = match area.size() {
        0 => Area::board(0, 0),
        _ => Area { x, y, width: area.columns().end - x, height: area.rows().end - y },
    };
    let detailed = pixels_per_square >= MIN_DETAILED_PIXELS_PER_SQUARE && area.size() <= MAX_DETAILED_SQUARES;
    SampledRegion {
        area,
        step,
        columns: area.width.div_ceil(step),
        rows: area.height.div_ceil(step),
        detailed,
    }
}

fn to_rgba([red, green, blue]: Rgb) -> [u8; 4] {
    [red, green, blue, 255]
}
