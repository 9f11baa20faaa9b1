//! Applying a timed event to a world.

use refugium_animals::{self as animals, Site, Square};
use refugium_cells::{Area, Food, Occupant, Placement};
use refugium_scenario::event::{Action, TimedEvent};
use refugium_scenario::food::FoodLayout;
use refugium_scenario::rules::Rules;
use refugium_scenario::terrain::{generate_fertility, generate_walls};
use refugium_scenario::{Error, Result};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::World;

impl World {
    /// `event_index` is the event's index in its scenario, and seeds its random choices. Returns whether
    /// the world changed.
    pub(crate) fn apply_event(&mut self, event: &TimedEvent, event_index: usize) -> Result<bool> {
        let mut seed = xxh3_64_with_seed(&(event_index as u64).to_le_bytes(), self.seed());
        // A single `kill` rounds to the nearest count. A repeating one rounds at random, so that a small
        // fraction acts.
        let mut rounding = 0.5;
        if event.repetition.is_some() {
            seed = xxh3_64_with_seed(&self.tick().to_le_bytes(), seed);
            rounding = (xxh3_64_with_seed(b"rounding", seed) >> 32) as f64 / 2f64.powi(32);
        }
        let area = event.area.unwrap_or(self.area());
        let population_before = self.population();
        match &event.action {
            Action::Set(changes) => return self.set_rules(self.rules().with_changes(changes)?),
            Action::Food(layout) => {
                return self.set_food(layout.generate(area.width, area.height, seed)?, area);
            }
            Action::AddAnimals(group) => {
                let at = group.at.map(|square| (square.x, square.y));
                let squares = self.choose_free_squares(at, area, group.count, seed);
                let World::Animals(world) = self else { return Err(build_wrong_kind_error(event)) };
                for (x, y) in squares {
                    world.place(&group.to_placement(Site::At(Square { x, y })))?;
                }
            }
            &Action::AddCells { count, countdown, hunger, at } => {
                let squares = self.choose_free_squares(at, area, count, seed);
                let World::Cells(world) = self else { return Err(build_wrong_kind_error(event)) };
                for (x, y) in squares {
                    world.place(Placement { x, y, countdown, hunger })?;
                }
            }
            &Action::Kill(fraction) => self.kill_fraction(fraction, rounding, area, seed)?,
            Action::Walls(layout) => return self.set_walls(layout, area, seed),
            Action::Fertility(layout) => return self.set_fertility(layout, area, seed),
            &Action::Reseed(seed) => {
                let stream_seed = derive_stream_seed(self.seed(), event.tick, seed);
                match self {
                    World::Animals(world) => world.reseed(stream_seed),
                    World::Cells(world) => world.reseed(stream_seed),
                }
                return Ok(true);
            }
        }
        Ok(self.population() != population_before)
    }

    fn set_rules(&mut self, rules: Rules) -> Result<bool> {
        let has_changed = rules != self.rules();
        match (self, rules) {
            (World::Animals(world), Rules::Animals(rules)) => world.set_rules(rules)?,
            (World::Animals(world), Rules::Meadow(rules, meadow_rules)) => {
                world.set_rules(rules)?;
                world.set_meadow_rules(meadow_rules)?;
            }
            (World::Cells(world), Rules::Cells(rules)) => world.set_rules(rules)?,
            _ => unreachable!("changed rules keep their kind"),
        }
        Ok(has_changed)
    }

    /// A cell world always counts as changed, since only scoring needs the exact answer.
    fn set_food(&mut self, food: Food, area: Area) -> Result<bool> {
        match (self, food) {
            (World::Cells(world), Food::Even(amount)) => world.set_food(area, amount)?,
            (World::Cells(world), Food::Squares(amounts)) if area == world.area() => {
                world.set_all_food(&amounts)?
            }
            (World::Cells(world), Food::Squares(amounts)) => {
                for ((x, y), amount) in area.squares().zip(amounts) {
                    world.set_food(Area { x, y, width: 1, height: 1 }, amount)?;
                }
            }
            (World::Animals(world), food) => {
                let mut has_changed = false;
                for ((x, y), amount) in area.squares().zip(food.into_squares(area.size())) {
                    has_changed |=
                        world.food_at(Square { x, y }) != Some(amount) && !world.is_wall(Square { x, y });
                    world.set_food(Square { x, y }, amount)?;
                }
                return Ok(has_changed);
            }
        }
        Ok(true)
    }

    pub(super) fn set_walls(&mut self, layout: &FoodLayout, area: Area, seed: u64) -> Result<bool> {
        let World::Animals(world) = self else { return Err(Error::input("the cell world has no walls")) };
        let mut has_changed = false;
        for ((x, y), is_wall) in area.squares().zip(generate_walls(layout, area, seed)?) {
            has_changed |= world.is_wall(Square { x, y }) != is_wall;
            world.set_wall(Square { x, y }, is_wall)?;
        }
        Ok(has_changed)
    }

    pub(super) fn set_fertility(&mut self, layout: &FoodLayout, area: Area, seed: u64) -> Result<bool> {
        let World::Animals(world) = self else { return Err(Error::input("the cell world has no fertility")) };
        let mut has_changed = false;
        for ((x, y), fertility) in area.squares().zip(generate_fertility(layout, area, seed)?) {
            has_changed |= world.fertility_at(Square { x, y }) != Some(fertility);
            world.set_fertility(Square { x, y }, fertility)?;
        }
        Ok(has_changed)
    }

    /// Kills `fraction` of the population of `area`, plus `rounding`, rounded down.
    fn kill_fraction(&mut self, fraction: f64, rounding: f64, area: Area, seed: u64) -> Result<()> {
        match self {
            World::Animals(world) => {
                let Area { x, y, width, height } = area;
                world.remove_rounding(animals::Area { x, y, width, height }, fraction, rounding)?;
            }
            World::Cells(world) => {
                let cell_count = world.cells(area).count() as u64;
                let kill_count = (cell_count as f64 * fraction + rounding) as u64;
                let squares = world.cells(area).map(|cell| (cell.x, cell.y));
                for (x, y) in sample_items(squares, cell_count, kill_count, seed) {
                    world.remove(Area { x, y, width: 1, height: 1 });
                }
            }
        }
        Ok(())
    }

    /// Up to `count` random free squares of `area`, or `at` if that is given and free.
    pub(super) fn choose_free_squares(
        &self,
        at: Option<(u32, u32)>,
        area: Area,
        count: u64,
        seed: u64,
    ) -> Vec<(u32, u32)> {
        let area = at.map_or(area, |(x, y)| Area { x, y, width: 1, height: 1 });
        let free_squares = || area.rows().flat_map(|y| self.list_free_squares(Area { y, height: 1, ..area }));
        let mut chosen = sample_items(free_squares(), free_squares().count() as u64, count, seed);
        // Animals take their turns in the order of placement, which must not follow their squares.
        chosen.sort_by_cached_key(|(x, y)| {
            xxh3_64_with_seed([x.to_le_bytes(), y.to_le_bytes()].as_flattened(), !seed)
        });
        chosen
    }

    fn list_free_squares(&self, row: Area) -> Vec<(u32, u32)> {
        match self {
            World::Animals(world) => row.squares().filter(|&(x, y)| world.is_free(Square { x, y })).collect(),
            World::Cells(world) => {
                let squares = row.squares().zip(world.squares(row, 1));
                squares.filter(|(_, square)| square.occupant == Occupant::Nobody).map(|(at, _)| at).collect()
            }
        }
    }
}

/// The engine's seed after `reseed = seed` at `tick`. Chaining makes the streams new even if `seed` is the
/// world's own. Snapshots and replays depend on this, so it must not change.
pub(crate) fn derive_stream_seed(previous_stream_seed: u64, tick: u64, seed: u64) -> u64 {
    xxh3_64_with_seed([tick.to_le_bytes(), seed.to_le_bytes()].as_flattened(), previous_stream_seed)
}

fn build_wrong_kind_error(event: &TimedEvent) -> Error {
    Error::input(format!("the event at tick {} ({event}) is for another kind of world", event.tick))
}

/// Knuth's selection sampling: every choice of `count` among the `total` items is equally likely.
fn sample_items<T>(items: impl Iterator<Item = T>, total: u64, count: u64, seed: u64) -> Vec<T> {
    let mut chosen = Vec::new();
    for (item, remaining) in items.zip((1..=total).rev()) {
        let random = u128::from(xxh3_64_with_seed(&remaining.to_le_bytes(), seed));
        if (((random * u128::from(remaining)) >> 64) as u64) < count - chosen.len() as u64 {
            chosen.push(item);
        }
    }
    chosen
}
