//! An occupant of a square, as the page draws it when zoomed in.

use refugium_animals::{Animal, Square, Thread, World};
use refugium_cells::Cell;

use crate::colors::{MATURE, Rgb, YOUNG};

/// An animal is drawn smallest at the first of these cputimes, and largest from the second on.
const CPUTIME_RANGE: (f32, f32) = (40.0, 2500.0);

#[derive(Default)]
pub(super) struct Sprite {
    id: u64,
    x: u32,
    y: u32,
    color: Rgb,
    facing: u8,
    is_asleep: bool,
    size: f32,
    child_fraction: f32,
}

impl Sprite {
    pub fn from_animal(world: &World, animal: Animal, color: Rgb) -> Sprite {
        let Square { x, y } = animal.square();
        let threads = animal.threads();
        Sprite {
            id: animal.id(),
            x,
            y,
            color,
            facing: animal.facing() as u8,
            is_asleep: is_asleep(world, &threads),
            size: normalize_logarithmically(animal.cputime() as f32, CPUTIME_RANGE),
            child_fraction: get_child_fraction(world, animal, &threads),
        }
    }

    pub fn from_cell(cell: &Cell, hunger_limit: u64) -> Sprite {
        let color = if cell.countdown == 0 { MATURE } else { YOUNG };
        let size = 1.0 - cell.hunger as f32 / hunger_limit as f32;
        Sprite { id: cell.number.unwrap_or(0), x: cell.x, y: cell.y, color, size, ..Sprite::default() }
    }

    /// `readSprites` in the web app decodes this.
    pub fn encode(&self, bytes: &mut Vec<u8>) {
        bytes.extend((self.id as f64).to_le_bytes());
        bytes.extend([self.x, self.y].map(|coordinate| (coordinate as u16).to_le_bytes()).as_flattened());
        bytes.extend(self.color);
        bytes.push(self.facing | u8::from(self.is_asleep) << 2);
        bytes.extend([self.size, self.child_fraction].map(|fraction| (fraction * 255.0).ceil() as u8));
    }
}

pub(super) fn is_asleep(world: &World, threads: &[Thread]) -> bool {
    threads.iter().all(|thread| thread.sleep(world.tick()) > 0)
}

/// How far a write pointer has advanced through the memory beyond the genome, from 0 to 1.
pub(super) fn get_child_fraction(world: &World, animal: Animal, threads: &[Thread]) -> f32 {
    let genome_length = world.episode_of(animal).genome.words().len() as i64;
    let child_length = animal.memory_len() as i64 - genome_length;
    if child_length <= 0 {
        return 0.0;
    }
    let written = threads.iter().map(|thread| i64::from(thread.write()) - genome_length).max();
    (written.unwrap_or(0) as f32 / child_length as f32).clamp(0.01, 1.0)
}

/// Maps `low` to 0 and `high` to 1, and clamps.
pub(super) fn normalize_logarithmically(value: f32, (low, high): (f32, f32)) -> f32 {
    ((value / low).ln() / (high / low).ln()).clamp(0.0, 1.0)
}
