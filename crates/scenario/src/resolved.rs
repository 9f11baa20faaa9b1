//! The resolved scenario: everything that decides a run.

use refugium_animals::Square;
use refugium_cells::Area;
use refugium_genebank_model::draw::DrawOptions;
use refugium_genome::SpeciesId;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::animal_group::AnimalGroup;
use crate::capacity::check_animal_count;
use crate::event::{Action, TimedEvent};
use crate::format::{format_count, format_thousands};
use crate::kind::WorldKind;
use crate::limit::Limit;
use crate::region::Region;
use crate::resources::{BuiltInResources, Draw, DrawRequest, ResourceLoader};
use crate::rules::Rules;
use crate::start::Start;
use crate::terrain::Terrain;
use crate::{Error, Result};

/// It needs no file and no genebank.
#[derive(Clone, Debug, PartialEq)]
pub struct Scenario {
    pub world: WorldKind,
    pub rules_version: u32,
    pub width: u32,
    pub height: u32,
    pub seed: u64,
    pub ticks: Limit,
    /// The ticks over which generations must stand still for the world to count as stalled. Cells have none.
    pub stall_after: Option<Limit>,
    pub rules: Rules,
    pub start: Start,
    pub terrain: Terrain,
    pub regions: Vec<Region>,
    pub animals: Vec<AnimalGroup>,
    /// `animals` is empty because the founders are yet to be drawn, not because the world starts empty.
    pub needs_draw: bool,
    /// The habitat of that draw, if it is not this world's own.
    pub draw_from: Option<Rules>,
    pub cells: Vec<refugium_cells::Placement>,
    /// Sorted by tick.
    pub events: Vec<TimedEvent>,
}

/// The seeds of later seasons stay below this, so that JavaScript keeps them exact.
const SEASON_SEED_LIMIT: u64 = 1 << 53;

impl Scenario {
    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("a scenario holds only TOML values")
    }

    pub fn to_table(&self) -> toml::Table {
        toml::Table::try_from(self).expect("a scenario holds only TOML values")
    }

    /// All of the world's squares.
    pub fn area(&self) -> Area {
        Area::board(self.width, self.height)
    }

    /// The walls and the fertility at tick 0, before any event.
    pub fn generate_terrain(&self) -> Result<refugium_animals::Terrain> {
        self.terrain.generate(self.area(), self.seed).map_err(|error| error.with_key_prefix("terrain"))
    }

    /// Refuses `walls`, which has one flag for each square, if they leave no room for the initial animals.
    pub fn check_room(&self, walls: &[bool]) -> Result<()> {
        let count_free_squares = |area: Area| {
            area.squares().filter(|&(x, y)| !walls[y as usize * self.width as usize + x as usize]).count()
                as u64
        };
        let describe_shortage = |area: Area, animal_count: u64| {
            let free_count = count_free_squares(area);
            (free_count < animal_count).then(|| {
                let squares = format_count(area.size() as u64, "square");
                let (free, animals) = (format_thousands(free_count), format_count(animal_count, "animal"));
                format!("the walls leave {free} of {squares} free, which is no room for {animals}")
            })
        };
        let drawn_count =
            self.rules.animals().filter(|_| self.needs_draw).map_or(0, |rules| rules.start_species);
        let animal_count = self.animals.iter().map(|group| group.count).sum::<u64>() + u64::from(drawn_count);
        if let Some(message) = describe_shortage(self.area(), animal_count) {
            let help = "every value above 0 is a wall; build fewer, or start with fewer animals";
            return Err(Error::input(message).help(help).key("terrain.walls"));
        }
        for (index, group) in self.animals.iter().enumerate() {
            if let Some(Square { x, y }) = group.at
                && count_free_squares(Area { x, y, width: 1, height: 1 }) == 0
            {
                return Err(
                    Error::input(refugium_animals::Error::Wall { x, y }).key(format!("animals.{index}.x"))
                );
            }
            if let Some(message) = group.area.and_then(|area| describe_shortage(area, group.count)) {
                return Err(Error::input(message).key(format!("animals.{index}.area")));
            }
        }
        Ok(())
    }

    /// The run's name in the genebank: a hash of the rules, the size, the terrain, the seed and the initial
    /// population, but not of `ticks` or the events.
    pub fn identity(&self) -> String {
        let start_cputime = self.rules.animals().map(|rules| rules.start_cputime);
        let mut founders = Vec::new();
        for group in &self.animals {
            let cputime = group.cputime.or(start_cputime);
            founders.push((group.genome.id(), group.count, group.at, group.facing, cputime));
        }
        let world = (self.rules.habitat(), self.rules_version, self.width, self.height, self.seed);
        let mut text = serde_json::to_vec(&(world, &self.start, founders, &self.cells)).expect("plain data");
        let areas: Vec<_> = self.animals.iter().map(|group| group.area).collect();
        // A run without these keeps the identity under which genebanks know it.
        if !self.terrain.is_empty() || areas.iter().any(Option::is_some) {
            serde_json::to_writer(&mut text, &(&self.terrain, areas)).expect("plain data");
        }
        blake3::hash(&text).to_hex()[..32].into()
    }

    /// The scenario for another world like this one. Manual events are left out, and the rules that
    /// they changed hold from the start.
    pub fn build_template(&self) -> Result<Scenario> {
        let mut template = self.clone();
        template.events.retain(|event| !event.is_manual);
        let mut changes = toml::Table::new();
        for event in &self.events {
            if let (true, Action::Set(event_changes)) = (event.is_manual, &event.action) {
                changes.extend(event_changes.clone());
            }
        }
        template.rules = self.rules.with_changes(&changes)?;
        Ok(template)
    }

    /// The [template](Scenario::build_template) with the next seed, and founders from a new draw.
    pub fn build_next_season(&self, resources: &dyn ResourceLoader, draw: Draw) -> Result<Scenario> {
        let mut next = self.build_template()?;
        // Replays of one snapshot must differ in their later seasons too.
        let mut seed_bytes = self.seed.to_le_bytes().to_vec();
        for event in self.events.iter().filter(|event| event.is_manual) {
            if let Action::Reseed(seed) = event.action {
                seed_bytes.extend([event.tick.to_le_bytes(), seed.to_le_bytes()].as_flattened());
            }
        }
        next.seed = xxhash_rust::xxh3::xxh3_64(&seed_bytes) % SEASON_SEED_LIMIT;
        next.animals.clear();
        next.needs_draw = self.world.info().has_animals;
        next.draw_missing_founders(resources, draw)?;
        Ok(next)
    }

    /// Draws from the built-in founders if the draw is still to be made.
    pub fn with_seed(&self, seed: u64) -> Result<Scenario> {
        let mut seeded = Scenario { seed, ..self.clone() };
        seeded.draw_missing_founders(&BuiltInResources, Draw::Founders)?;
        Ok(seeded)
    }

    /// Whether the founders came from a draw, rather than from a list.
    pub fn is_drawn(&self) -> bool {
        self.animals.iter().any(|group| group.drawn)
    }

    /// The animals that the scenario places, at the start or by an event.
    pub fn animal_groups(&self) -> impl Iterator<Item = &AnimalGroup> {
        let added = self.events.iter().filter_map(|event| match &event.action {
            Action::AddAnimals(group) => Some(group),
            Action::Set(_)
            | Action::AddCells { .. }
            | Action::Kill(_)
            | Action::Food(_)
            | Action::Walls(_)
            | Action::Fertility(_)
            | Action::Reseed(_) => None,
        });
        self.animals.iter().chain(added)
    }

    /// The nickname that a founder or a family came with.
    pub fn find_nickname(&self, species: SpeciesId) -> Option<&str> {
        for group in self.animal_groups() {
            if group.family == Some(species) && group.family_name.is_some() {
                return group.family_name.as_deref();
            }
            if group.name.is_some() && group.genome.id() == species {
                return group.name.as_deref();
            }
        }
        None
    }

    /// The nickname, or else the species' own name.
    pub fn get_display_name(&self, species: SpeciesId) -> String {
        match self.find_nickname(species) {
            Some(nickname) => nickname.into(),
            None => species.to_string(),
        }
    }

    /// A warning about the events that come after the last tick, if there are any.
    pub fn describe_unreachable_events(&self) -> Option<String> {
        let last_tick = self.ticks.get();
        let unreachable = &self.events[self.events.partition_point(|event| event.tick <= last_tick)..];
        let (first, later) = unreachable.split_first()?;
        let mut message = format!("the event at tick {} ({first})", format_thousands(first.tick));
        if !later.is_empty() {
            message += &format!(" and {}", format_count(later.len() as u64, "later event"));
        }
        Some(format!("{message} will not happen: the run ends at tick {}", format_thousands(last_tick)))
    }

    pub(crate) fn draw_missing_founders(&mut self, resources: &dyn ResourceLoader, draw: Draw) -> Result<()> {
        if !self.needs_draw {
            return Ok(());
        }
        for species in resources.draw_species(&self.build_draw_request(draw)?)? {
            let group = AnimalGroup { drawn: true, ..species.into() };
            group
                .check(&self.rules, self.width, self.height)
                .map_err(|error| error.key("rules.max_memory"))?;
            self.animals.push(group);
        }
        self.needs_draw = false;
        self.draw_from = None;
        Ok(())
    }

    /// Fails if no draw can fit the world, whatever the seed.
    pub(crate) fn build_draw_request(&self, source: Draw) -> Result<DrawRequest> {
        let rules = self.rules.animals().expect("only a world of animals needs a draw");
        let count = u64::from(rules.start_species);
        check_animal_count(count, self.area()).map_err(|error| {
            let placed = format_count(count, "animal");
            let help = format!("a draw places {placed}; enlarge the world or lower rules.start_species");
            error.help(help).key("rules.start_species")
        })?;
        let max_genome_length = rules.max_memory as usize;
        let options = DrawOptions {
            seed: self.seed,
            count: count as usize,
            max_genome_length,
            instruction_set: self.rules.instruction_set(),
        };
        let source_rules = self.draw_from.unwrap_or(self.rules);
        let founders = source_rules.kind().founders();
        if !founders.iter().any(|founder| options.allows_genome(&founder.genome)) {
            let error =
                Error::input(format!("no built-in founder fits in max_memory, which is {max_genome_length}"));
            return Err(error
                .help("raise it, or list shorter genomes under [[animals]]")
                .key("rules.max_memory"));
        }
        Ok(DrawRequest {
            source,
            habitat: source_rules.habitat(),
            is_foreign: source_rules != self.rules,
            options,
            founders,
        })
    }
}

/// Written out because `animals = []` and no `animals` differ in meaning.
impl Serialize for Scenario {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("world", &self.world)?;
        map.serialize_entry("rules_version", &self.rules_version)?;
        map.serialize_entry("width", &self.width)?;
        map.serialize_entry("height", &self.height)?;
        map.serialize_entry("seed", &self.seed)?;
        map.serialize_entry("ticks", &self.ticks)?;
        map.serialize_entry("stall_after", &self.stall_after)?;
        map.serialize_entry("draw_from", &self.draw_from.map(|rules| rules.habitat()))?;
        map.serialize_entry("rules", &self.rules)?;
        if !self.start.is_empty() {
            map.serialize_entry("start", &self.start)?;
        }
        if !self.terrain.is_empty() {
            map.serialize_entry("terrain", &self.terrain)?;
        }
        if !self.regions.is_empty() {
            map.serialize_entry("regions", &self.regions)?;
        }
        if self.world.info().has_animals && !self.needs_draw {
            map.serialize_entry("animals", &self.animals)?;
        }
        if !self.cells.is_empty() {
            map.serialize_entry("cells", &self.cells)?;
        }
        if !self.events.is_empty() {
            map.serialize_entry("events", &self.events)?;
        }
        map.end()
    }
}
