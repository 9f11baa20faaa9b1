//! From a scenario's text to a [`Scenario`].

use refugium_cells::Area;
use serde::Deserialize;
use toml::{Table, Value};

use crate::animal_group::{RawAnimalGroup, check_animal_capacity};
use crate::capacity::{check_cell_capacity, check_size, compute_default_ticks};
use crate::continuation::RESEED_KEY;
use crate::document::{Document, parse_assignment};
use crate::event::{EventEntry, resolve_events};
use crate::format::format_thousands;
use crate::kind::WorldKind;
use crate::limit::Limit;
use crate::normalize::{TERRAIN_HELP, TERRAIN_KEYS, normalize_table};
use crate::presets::Preset;
use crate::region::{Region, check_regions};
use crate::resolved::Scenario;
use crate::resources::{BuiltInResources, Draw, ResolveContext, ResourceLoader};
use crate::rules::Rules;
use crate::start::Start;
use crate::terrain::Terrain;
use crate::{Error, Result};

/// A scenario as written, which can still be changed. Cloning it is cheap enough for every run of a sweep.
#[derive(Clone, Debug)]
pub struct ScenarioConfig {
    document: Document,
}

/// A spreadsheet keeps 15 digits, so a generated seed has no more.
const GENERATED_SEED_LIMIT: u64 = 1_000_000_000_000_000;
const DEFAULT_STALL_AFTER: u64 = 100_000;

impl ScenarioConfig {
    /// `name` is only for messages.
    pub fn parse(name: &str, text: &str) -> Result<ScenarioConfig> {
        let mut document = Document::parse(name, text)?;
        normalize_table(document.table_mut());
        Ok(ScenarioConfig { document })
    }

    /// A configuration that resolves to `scenario`, for changing some of its settings.
    pub fn from_scenario(scenario: &Scenario) -> ScenarioConfig {
        ScenarioConfig { document: Document::from_table("the scenario", scenario.to_table()) }
    }

    /// Overrides the setting at a dotted key, such as `rules.mortality` or `animals.0.count`.
    pub fn set(&mut self, key: &str, value: impl Into<Value>) -> Result<()> {
        let key = &*key.to_ascii_lowercase();
        // Both keys give the number of initial cells, so the one that is set replaces the other.
        match key {
            "start.count" => self.document.unset("start", "density"),
            "start.density" => self.document.unset("start", "count"),
            _ => {}
        }
        self.document.set(key, value.into())?;
        normalize_table(self.document.table_mut());
        Ok(())
    }

    /// As [`ScenarioConfig::set`], from `KEY=VALUE`.
    pub fn assign(&mut self, assignment: &str) -> Result<()> {
        let (key, value) = parse_assignment(assignment)?;
        self.set(key, value)
    }

    pub fn set_seed(&mut self, seed: u64) -> Result<()> {
        match i64::try_from(seed) {
            Ok(seed) => self.set("seed", seed),
            Err(_) => Err(Error::input(format!("the seed is {seed}, but must be at most {}", i64::MAX))),
        }
    }

    pub fn set_ticks(&mut self, ticks: Limit) -> Result<()> {
        self.set("ticks", ticks.to_toml())
    }

    /// Returns a top-level setting to its default.
    pub fn remove_key(&mut self, key: &str) {
        self.document.table_mut().remove(key);
    }

    /// Whether a top-level setting is given, rather than left to its default.
    pub fn has_key(&self, key: &str) -> bool {
        self.document.table().contains_key(key)
    }

    pub fn document(&self) -> &Document {
        &self.document
    }

    /// Resolves only the kind of world and its rules, which name the habitat.
    pub fn resolve_rules(&self) -> Result<Rules> {
        self.deserialize()?.resolve_rules().map_err(|error| self.attach_span(error))
    }

    /// Checks the scenario, reads its files, and draws founders if it lists none. `entropy` gives the
    /// seed if the scenario has none. No world is allocated.
    pub fn resolve(&self, resources: &dyn ResourceLoader, draw: Draw, entropy: u64) -> Result<Scenario> {
        let mut scenario = self.resolve_unseeded(resources)?;
        if !self.has_key("seed") {
            scenario.seed = entropy % GENERATED_SEED_LIMIT;
        }
        scenario.draw_missing_founders(resources, draw).map_err(|error| self.attach_span(error))?;
        Ok(scenario)
    }

    /// Resolves all but the draw. The seed is 0 unless one is given.
    pub fn resolve_unseeded(&self, resources: &dyn ResourceLoader) -> Result<Scenario> {
        self.deserialize()?.resolve(resources).map_err(|error| self.attach_span(error))
    }

    /// Resolves only the rules, the size, the terrain and the initial food. The seed is 1 unless one is given.
    pub fn resolve_environment(&self, resources: &dyn ResourceLoader) -> Result<Scenario> {
        let mut raw = self.deserialize()?;
        raw.seed.get_or_insert(1);
        raw.animals = Some(Vec::new());
        raw.draw_from = None;
        raw.events.clear();
        raw.resolve(resources).map_err(|error| self.attach_span(error))
    }

    /// One warning, with its source span, for each setting that cannot affect `scenario`, which this
    /// configuration resolved to.
    pub fn find_ineffective_settings(&self, scenario: &Scenario) -> Vec<Error> {
        let Ok(raw) = self.deserialize() else { return Vec::new() };
        let mut warnings = Vec::new();
        let last_tick = scenario.ticks.get();
        if let Some(message) = scenario.describe_unreachable_events() {
            let index = raw.events.iter().position(|event| event.tick > Some(last_tick)).unwrap_or(0);
            let help = format!("raise `ticks` or --ticks above {}", format_thousands(last_tick));
            warnings.push(Error::input(message).help(help).key(format!("events.{index}.tick")));
        }
        if raw.stall_after.is_some() && scenario.stall_after.is_none() {
            let message = "`stall_after` has no effect: only a world of animals can stall";
            warnings.push(Error::input(message).key("stall_after"));
        }
        if let Some(key) = raw.start.find_random_cells_key()
            && raw.cells.is_some()
        {
            let message = format!("`{key}` has no effect: the listed `cells` replace the random ones");
            warnings.push(Error::input(message).key(key));
        }
        warnings.into_iter().map(|warning| self.attach_span(warning)).collect()
    }

    /// Points an error that has a [key](Error::key) at the line or the override that sets it.
    pub fn attach_span(&self, error: Error) -> Error {
        match error.key.clone() {
            Some(key) if key.ends_with(".code") => self.document.attach_span_in_string(error, &key),
            _ => self.document.attach_key_span(error),
        }
    }

    fn deserialize(&self) -> Result<RawScenario> {
        let mut table = self.document.table().clone();
        if table.get("animals").and_then(Value::as_str) == Some("draw") {
            table.remove("animals");
        }
        self.document.deserialize_table(table).map_err(|error| self.add_placement_help(error))
    }

    /// Says where a misplaced top-level key belongs.
    fn add_placement_help(&self, error: Error) -> Error {
        let key = error.key.clone().unwrap_or_default();
        if key.is_empty() {
            return Error::input(format!("{} does not say which world it is for", self.document.name()))
                .help("start it with world = \"animals\", \"cells\" or \"meadow\"");
        }
        if let Some(world) = self.document.table().get("world")
            && let Ok(kind) = WorldKind::deserialize(world.clone())
            && Rules::default_for(kind).to_table().contains_key(&*key)
        {
            return error.help(format!("it is a rule: put it under [rules], or set `rules.{key}`"));
        }
        if &*key == RESEED_KEY {
            return error.help("only a snapshot is reseeded; a new world takes a `seed`");
        }
        if TERRAIN_KEYS.contains(&&*key) {
            return error.help(TERRAIN_HELP);
        }
        if ["scenario", "replicates", "vary"].contains(&&*key) {
            return error.help("it belongs in an experiment, which `refugium sweep` runs");
        }
        error
    }
}

/// Parses a preset's name followed by rules, as in `animals mortality=0.0001`. Returns `None` if `text`
/// has another form, such as a path.
pub fn parse_habitat(text: &str) -> Result<Option<ScenarioConfig>> {
    let mut parts = text.split_whitespace();
    let Some(Ok(preset)) = parts.next().map(Preset::find) else { return Ok(None) };
    let mut config = preset.to_config();
    for assignment in parts {
        if !assignment.contains('=') {
            return Ok(None);
        }
        config.assign(&format!("rules.{assignment}"))?;
    }
    Ok(Some(config))
}

fn resolve_draw_source(habitat: &str, needs_draw: bool) -> Result<Rules> {
    if !needs_draw {
        return Err(Error::input("`draw_from` has no effect: this scenario draws no founders")
            .help("it is for a world of animals that lists none, or has `animals = \"draw\"`"));
    }
    let Some(config) = parse_habitat(habitat)? else {
        return Err(
            Error::input(format!("`{habitat}` is not a habitat")).help("`refugium bank habitats` lists them")
        );
    };
    config.resolve_rules()?.check_has_habitat()
}

impl Preset {
    pub fn to_config(&self) -> ScenarioConfig {
        ScenarioConfig::parse(self.name, self.text).expect("the presets are TOML")
    }
}

impl Scenario {
    /// Reads what [`Scenario::to_toml`] wrote.
    pub fn from_toml(name: &str, text: &str) -> Result<Scenario> {
        ScenarioConfig::parse(name, text)?.resolve(&BuiltInResources, Draw::Founders, 0)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawScenario {
    world: WorldKind,
    rules_version: Option<u32>,
    width: Option<u32>,
    height: Option<u32>,
    seed: Option<u64>,
    ticks: Option<Limit>,
    stall_after: Option<Limit>,
    #[serde(default)]
    rules: Table,
    #[serde(default)]
    start: Start,
    #[serde(default)]
    terrain: Terrain,
    #[serde(default)]
    regions: Vec<Region>,
    draw_from: Option<String>,
    animals: Option<Vec<RawAnimalGroup>>,
    cells: Option<Vec<refugium_cells::Placement>>,
    #[serde(default)]
    events: Vec<EventEntry>,
}

impl RawScenario {
    fn resolve_rules(&self) -> Result<Rules> {
        let current_version = self.world.info().rules_version;
        if let Some(version) = self.rules_version
            && version != current_version
        {
            let message = format!(
                "this is for version {version} of the rules, but this program has version {current_version}"
            );
            let help =
                "replay it with the release that wrote it, or delete `rules_version` to get a different run";
            return Err(Error::input(message).help(help).key("rules_version"));
        }
        Rules::default_for(self.world)
            .with_changes(&self.rules)
            .map_err(|error| error.with_key_prefix("rules"))
    }

    fn resolve(self, resources: &dyn ResourceLoader) -> Result<Scenario> {
        let world = self.world;
        let info = world.info();
        let rules = self.resolve_rules()?;
        let width = self.width.unwrap_or(info.default_size.0);
        let height = self.height.unwrap_or(info.default_size.1);
        check_size(world, width, height)?;
        self.check_lists()?;
        if self.stall_after == Some(Limit::new(0)) {
            return Err(Error::input("stall_after must be at least 1, or \"forever\"").key("stall_after"));
        }
        let stall_after = self.stall_after.unwrap_or(Limit::new(DEFAULT_STALL_AFTER));
        let start = self.start.resolve(world, self.cells.as_deref(), resources)?;

        let area = Area::board(width, height);
        let terrain =
            self.terrain.resolve(world, area, resources).map_err(|error| error.with_key_prefix("terrain"))?;
        check_regions(&self.regions, area)?;

        let context = ResolveContext { rules, width, height, resources };
        let needs_draw = info.has_animals && self.animals.is_none();
        let draw_from = match self.draw_from {
            Some(habitat) => {
                // The span of a bad rule would be in the habitat's own configuration.
                let to_keyed_error = |error: Error| Error { source_span: None, ..error.key("draw_from") };
                Some(resolve_draw_source(&habitat, needs_draw).map_err(to_keyed_error)?)
            }
            None => None,
        };
        let mut animals = Vec::new();
        for (index, group) in self.animals.into_iter().flatten().enumerate() {
            let group = group.resolve(&context);
            animals.push(group.map_err(|error| error.with_key_prefix(format!("animals.{index}")))?);
        }
        let scenario = Scenario {
            world,
            rules_version: info.rules_version,
            width,
            height,
            seed: self.seed.unwrap_or(0),
            ticks: self.ticks.unwrap_or_else(|| compute_default_ticks(world, width, height)),
            stall_after: info.has_animals.then_some(stall_after),
            rules,
            start,
            terrain,
            regions: self.regions,
            animals,
            needs_draw,
            draw_from,
            cells: self.cells.unwrap_or_default(),
            events: resolve_events(self.events.into_iter().enumerate().collect(), context)?,
        };
        if needs_draw {
            scenario.build_draw_request(Draw::Founders)?;
        }
        if info.has_animals {
            check_animal_capacity(&scenario.animals, area)?;
            // Walls that depend on the seed are checked when the world is built.
            if scenario.terrain.walls.as_ref().is_some_and(|walls| !walls.is_seeded()) {
                scenario.check_room(&scenario.generate_terrain()?.walls)?;
            }
        } else {
            check_cell_capacity(&scenario.start, &scenario.cells, area)?;
        }
        Ok(scenario)
    }

    /// Refuses a list of what does not live in this kind of world.
    fn check_lists(&self) -> Result<()> {
        let (key, length) = match self.world.info().has_animals {
            true => ("cells", self.cells.as_ref().map_or(0, Vec::len)),
            false => ("animals", self.animals.as_ref().map_or(0, Vec::len)),
        };
        if length > 0 {
            let message = format!("there are no {key} where world = \"{}\"", self.world.name());
            return Err(Error::input(message).key(key));
        }
        Ok(())
    }
}
