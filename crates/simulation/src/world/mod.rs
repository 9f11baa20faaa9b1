//! One interface to the engines.

pub(crate) mod edit;
mod state;

use refugium_animals::{self as animals, MeadowSetup, Site, Square};
use refugium_cells::{self as cells, Area};
use refugium_scenario::animal_group::AnimalGroup;
use refugium_scenario::resolved::Scenario;
use refugium_scenario::rules::Rules;
use refugium_scenario::{Error, Result};

/// The meadow is an animal world with food.
#[derive(Clone)]
#[expect(clippy::large_enum_variant, reason = "there is one to a run")]
pub enum World {
    Animals(animals::World),
    Cells(cells::World),
}

impl World {
    /// The world at tick 0, before any event.
    pub fn new(scenario: &Scenario) -> Result<World> {
        let Scenario { width, height, seed, .. } = *scenario;
        if let Rules::Cells(rules) = scenario.rules {
            let start = scenario.start.cells(&scenario.cells, scenario.area());
            let setup = cells::Setup { width, height, seed, rules, food: generate_food(scenario)?, start };
            return Ok(World::Cells(cells::World::new(&setup)?));
        }
        let setup = build_animal_setup(scenario, scenario.rules)?.expect("it is not a cell world");
        let mut world = animals::World::new(setup)?;
        let terrain = scenario.generate_terrain()?;
        if !terrain.walls.is_empty() {
            scenario.check_room(&terrain.walls)?;
        }
        world.apply_terrain(&terrain)?;
        let mut world = World::Animals(world);
        // Given squares are filled first, and then areas, so that no seed can put another animal there.
        let mut groups: Vec<_> = scenario.animals.iter().enumerate().collect();
        groups.sort_by_key(|(_, group)| (group.at.is_none(), group.area.is_none()));
        for (index, group) in groups {
            world
                .place_group(group, index)
                .map_err(|error| error.with_key_prefix(format!("animals.{index}")))?;
        }
        Ok(world)
    }

    fn place_group(&mut self, group: &AnimalGroup, group_index: usize) -> Result<()> {
        let mut sites = vec![group.at.map_or(Site::Random(group.count), Site::At)];
        if let Some(area) = group.area {
            let seed =
                xxhash_rust::xxh3::xxh3_64_with_seed(&(group_index as u64).to_le_bytes(), !self.seed());
            let squares = self.choose_free_squares(None, area, group.count, seed);
            if (squares.len() as u64) < group.count {
                let error = animals::Error::NoRoom { requested: group.count, free: squares.len() as u64 };
                return Err(Error::input(error).key("count"));
            }
            sites = squares.into_iter().map(|(x, y)| Site::At(Square { x, y })).collect();
        }
        let World::Animals(world) = self else { unreachable!("only a world of animals has groups") };
        for site in sites {
            world.place(&group.to_placement(site))?;
        }
        Ok(())
    }

    /// The animal world or the meadow.
    pub fn animals(&self) -> Option<&animals::World> {
        if let World::Animals(world) = self { Some(world) } else { None }
    }

    pub fn cells(&self) -> Option<&cells::World> {
        if let World::Cells(world) = self { Some(world) } else { None }
    }

    /// The last tick that has been run.
    pub fn tick(&self) -> u64 {
        match self {
            World::Animals(world) => world.tick(),
            World::Cells(world) => world.tick(),
        }
    }

    /// What the random streams follow from: the scenario's seed, until the world is reseeded.
    pub fn seed(&self) -> u64 {
        match self {
            World::Animals(world) => world.seed(),
            World::Cells(world) => world.seed(),
        }
    }

    /// All of its squares.
    pub fn area(&self) -> Area {
        match self {
            World::Animals(world) => Area::board(world.width(), world.height()),
            World::Cells(world) => world.area(),
        }
    }

    pub fn population(&self) -> u64 {
        match self {
            World::Animals(world) => world.population() as u64,
            World::Cells(world) => world.population(),
        }
    }

    /// As they are now, which events may have changed.
    pub fn rules(&self) -> Rules {
        match self {
            World::Animals(world) => match world.meadow_rules() {
                Some(&meadow) => Rules::Meadow(*world.rules(), meadow),
                None => Rules::Animals(*world.rules()),
            },
            World::Cells(world) => Rules::Cells(*world.rules()),
        }
    }

    /// Of the whole state, as 16 hexadecimal digits.
    pub fn checksum(&self) -> String {
        let checksum = match self {
            World::Animals(world) => world.checksum(),
            World::Cells(world) => world.checksum(),
        };
        format!("{checksum:016x}")
    }

    /// Gives cells their numbers, at some cost in speed. Call it before the first tick.
    pub fn track_numbers(&mut self) {
        if let World::Cells(world) = self {
            world.track_numbers();
        }
    }

    /// Stops early if the population reaches 0.
    pub(crate) fn run_batch_until(&mut self, batch: &mut animals::TickBatch, tick: u64) {
        match self {
            World::Animals(world) => world.run_batch_until(batch, tick),
            World::Cells(world) => world.run_until(tick),
        }
    }

    /// Advances a world whose population is 0; its food still grows.
    pub fn idle_until(&mut self, tick: u64) {
        match self {
            World::Animals(world) => world.idle_until(tick),
            World::Cells(world) => world.idle_until(tick),
        }
    }
}

/// The size, rules and food of `scenario` under `rules`, or `None` if they are not those of a world of animals.
pub fn build_animal_setup(scenario: &Scenario, rules: Rules) -> Result<Option<animals::Setup>> {
    let Scenario { width, height, seed, .. } = *scenario;
    let (rules, meadow) = match rules {
        Rules::Cells(_) => return Ok(None),
        Rules::Animals(rules) => (rules, None),
        Rules::Meadow(animal_rules, rules) => {
            let food = generate_food(scenario)?.into_squares(scenario.area().size());
            (animal_rules, Some(MeadowSetup { rules, food }))
        }
    };
    Ok(Some(animals::Setup { width, height, seed, rules, meadow }))
}

fn generate_food(scenario: &Scenario) -> Result<cells::Food> {
    let layout = scenario.start.food.clone().unwrap_or_default();
    layout.generate(scenario.width, scenario.height, scenario.seed).map_err(|error| error.key("start.food"))
}
