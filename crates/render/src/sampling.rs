//! Reads the squares of any world in the order of an image's pixels.

use refugium_animals::{Animal, Square};
use refugium_cells::{self as cells, Area};
use refugium_simulation::world::World;

use crate::colors::{self, FoodScale, Rgb};

/// How many squares along the longer side [`fit_food_scale`] reads.
const FOOD_SAMPLE_SIDE: u32 = 128;

#[derive(Clone, Copy)]
pub(crate) enum Occupant<'a> {
    None,
    Wall,
    Cell { is_mature: bool },
    Animal(&'a refugium_animals::World, Animal<'a>),
}

#[derive(Clone, Copy)]
pub(crate) struct Ground {
    pub food: u32,
    /// `None` outside the meadow.
    pub fertility: Option<u8>,
}

/// Calls `visit` with the ground and the occupant of every `step`th square of every `step`th row of `area`.
#[inline]
pub(crate) fn visit_squares<'a>(
    world: &'a World,
    area: Area,
    step: u32,
    mut visit: impl FnMut(Ground, Occupant<'a>),
) {
    for y in area.rows().step_by(step as usize) {
        match world {
            World::Animals(world) => {
                for x in area.columns().step_by(step as usize) {
                    let square = Square { x, y };
                    let occupant = match world.animal_at(square) {
                        Some(animal) => Occupant::Animal(world, animal),
                        None if world.is_wall(square) => Occupant::Wall,
                        None => Occupant::None,
                    };
                    let food = world.food_at(square).unwrap_or(0);
                    visit(Ground { food, fertility: world.fertility_at(square) }, occupant);
                }
            }
            World::Cells(world) => {
                for square in world.squares(Area { y, height: 1, ..area }, step) {
                    let occupant = match square.occupant {
                        cells::Occupant::Nobody => Occupant::None,
                        cells::Occupant::Young => Occupant::Cell { is_mature: false },
                        cells::Occupant::Mature => Occupant::Cell { is_mature: true },
                    };
                    visit(Ground { food: square.food, fertility: None }, occupant);
                }
            }
        }
    }
}

/// Rounds `step` up to an odd number. Cells graze in stripes two squares apart, and an even step would
/// sample only the grazed stripes or only the others.
pub(crate) fn round_step(step: u32) -> u32 {
    step | 1
}

/// The step that samples at most `max_side` squares along each side of `world`.
pub(crate) fn choose_step(world: &World, max_side: u32) -> u32 {
    let Area { width, height, .. } = world.area();
    round_step(width.max(height).div_ceil(max_side))
}

/// The colour of a square for each shade of food.
pub(crate) fn get_ground_ramp(world: &World) -> fn(f32) -> Rgb {
    match world {
        World::Animals(_) => colors::grass_color,
        World::Cells(_) => colors::food_color,
    }
}

pub(crate) fn has_food(world: &World) -> bool {
    world.animals().is_none_or(|world| world.meadow_rules().is_some())
}

/// A scale for the food as it is now, from squares all over `world`.
pub fn fit_food_scale(world: &World) -> FoodScale {
    let mut amounts = Vec::new();
    if has_food(world) {
        let step = choose_step(world, FOOD_SAMPLE_SIDE);
        visit_squares(world, world.area(), step, |ground, _| amounts.push(ground.food));
    }
    FoodScale::from_amounts(amounts)
}
