//! Timed events: what is done to a world between two ticks, by its scenario or by a user.

use std::fmt;

use refugium_cells::{Area, MAX_COUNTER};
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use crate::animal_group::{AnimalGroup, RawAnimalGroup};
use crate::capacity::check_area;
use crate::document::deserialize_value;
use crate::food::{Amount, FoodLayout};
use crate::format::format_count;
use crate::normalize::TOP_LEVEL_KEYS;
use crate::repetition::{MAX_REPEATING_EVENTS, Repetition};
use crate::resources::ResolveContext;
use crate::rules::{Rules, format_assignment};
use crate::start::check_has_food;
use crate::terrain::{resolve_fertility, resolve_walls};
use crate::{Error, Result};

/// The limit for one scenario.
pub const MAX_EVENTS: usize = 1_000_000;

/// Repeating events could combine these in ways that checking each event once would miss.
const COUPLED_RULES: [&str; 5] = ["memory_price", "remains_value", "save_at", "success_at", "max_memory"];

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(into = "EventEntry")]
pub struct TimedEvent {
    /// The event is applied after this tick.
    pub tick: u64,
    pub action: Action,
    /// The whole world if `None`.
    pub area: Option<Area>,
    pub repetition: Option<Repetition>,
    /// A user did this to the running world, so later seasons do not repeat it.
    pub is_manual: bool,
}

/// Animals and cells are added on free squares, for as long as there are any.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// New values for some rules.
    Set(Table),
    AddAnimals(AnimalGroup),
    AddCells {
        count: u64,
        countdown: Option<u64>,
        hunger: u64,
        at: Option<(u32, u32)>,
    },
    /// This fraction of the population.
    Kill(f64),
    Food(FoodLayout),
    /// A value above 0 builds a wall, and 0 removes one.
    Walls(FoodLayout),
    Fertility(FoodLayout),
    /// Replaces every random stream with one that follows from this seed.
    Reseed(u64),
}

/// One `[[events]]` section, or the same as JSON.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EventEntry {
    pub tick: Option<u64>,
    pub every: Option<u64>,
    pub until: Option<u64>,
    pub manual: Option<bool>,
    pub set: Option<Table>,
    pub add: Option<Table>,
    pub kill: Option<f64>,
    pub food: Option<FoodLayout>,
    pub walls: Option<FoodLayout>,
    pub fertility: Option<FoodLayout>,
    pub reseed: Option<u64>,
    pub area: Option<Area>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct RawCellGroup {
    count: Option<u64>,
    x: Option<u32>,
    y: Option<u32>,
    countdown: Option<u64>,
    hunger: Option<u64>,
}

impl EventEntry {
    /// An error's key is relative to the section. A `set` also changes `context.rules`.
    pub fn resolve(self, context: &mut ResolveContext) -> Result<TimedEvent> {
        let EventEntry { tick, every, until, manual, set, add, kill, food, walls, fertility, reseed, area } =
            self;
        let tick = tick.ok_or_else(|| Error::input("an event needs a `tick`"))?;
        let repetition = Repetition::from_keys(tick, every, until)?;
        let world_area = Area::board(context.width, context.height);
        let target = area.unwrap_or(world_area);
        check_area(target, world_area).map_err(|error| error.key("area"))?;
        let kind = context.rules.kind();
        let action = match (set, add, kill, food, walls, fertility, reseed) {
            (Some(_), None, None, None, None, None, None) if area.is_some() => {
                return Err(Error::input("rules hold everywhere, so `set` takes no area").key("area"));
            }
            (Some(changes), None, None, None, None, None, None) => {
                resolve_set(changes, repetition.is_some(), context)
                    .map_err(|error| error.with_key_prefix("set"))?
            }
            (None, Some(group), None, None, None, None, None) => {
                resolve_add(group, target, context).map_err(|error| error.with_key_prefix("add"))?
            }
            (None, None, Some(fraction), None, None, None, None) => resolve_kill(fraction)?,
            (None, None, None, Some(layout), None, None, None) => {
                resolve_food(layout, target, context).map_err(|error| error.key("food"))?
            }
            (None, None, None, None, Some(layout), None, None) => {
                Action::Walls(resolve_walls(layout, kind, target, context.resources)?)
            }
            (None, None, None, None, None, Some(layout), None) => {
                Action::Fertility(resolve_fertility(layout, kind, target, context.resources)?)
            }
            (None, None, None, None, None, None, Some(seed)) => resolve_reseed(seed, area, repetition)?,
            _ => {
                let actions = "`set`, `add`, `kill`, `food`, `walls`, `fertility` and `reseed`";
                return Err(Error::input(format!("an event needs exactly one of {actions}")));
            }
        };
        Ok(TimedEvent { tick, action, area, repetition, is_manual: manual.unwrap_or(false) })
    }
}

impl TimedEvent {
    /// The next repetition after `tick`, of an event that has first occurred by then.
    pub fn find_next_repetition(&self, tick: u64) -> Option<u64> {
        self.repetition?.find_next_tick(self.tick, tick)
    }
}

/// Sorts by tick, and checks each event against the rules as the earlier ones leave them. Each of `entries`
/// comes with its index in the user's list.
pub(crate) fn resolve_events(
    mut entries: Vec<(usize, EventEntry)>,
    mut context: ResolveContext,
) -> Result<Vec<TimedEvent>> {
    if entries.len() > MAX_EVENTS {
        return Err(Error::input(format!(
            "a scenario has at most {}",
            format_count(MAX_EVENTS as u64, "event")
        )));
    }
    entries.sort_by_key(|(_, entry)| entry.tick);
    if let Some((index, _)) =
        entries.iter().filter(|(_, entry)| entry.every.is_some()).nth(MAX_REPEATING_EVENTS)
    {
        let message = format!(
            "a scenario has at most {}",
            format_count(MAX_REPEATING_EVENTS as u64, "repeating event")
        );
        return Err(Error::input(message).key(format!("events.{index}.every")));
    }
    let mut events = Vec::with_capacity(entries.len());
    for (index, entry) in entries {
        let event = entry.resolve(&mut context);
        events.push(event.map_err(|error| error.with_key_prefix(format!("events.{index}")))?);
    }
    Ok(events)
}

/// Checks that `events` can be applied in order, starting from `rules`.
pub fn check_events(events: &[TimedEvent], mut rules: Rules) -> Result<()> {
    let mut repeating_groups: Vec<(&TimedEvent, &AnimalGroup)> = Vec::new();
    for event in events {
        let build_error = |error: Error| {
            Error::input(format!("the event at tick {} would fail: {}", event.tick, error.message))
        };
        match &event.action {
            Action::Set(changes) => {
                rules = rules.with_running_changes(changes).map_err(build_error)?;
                repeating_groups.retain(|(earlier, _)| earlier.find_next_repetition(event.tick).is_some());
                for (_, group) in &repeating_groups {
                    group.check(&rules, u32::MAX, u32::MAX).map_err(build_error)?;
                }
            }
            Action::AddAnimals(group) => {
                group.check(&rules, u32::MAX, u32::MAX).map_err(build_error)?;
                repeating_groups.extend(event.repetition.map(|_| (event, group)));
            }
            Action::AddCells { .. }
            | Action::Kill(_)
            | Action::Food(_)
            | Action::Walls(_)
            | Action::Fertility(_)
            | Action::Reseed(_) => {}
        }
    }
    Ok(())
}

/// The rules after `tick`, of a world that began with `rules` and has applied `past_events`.
pub fn compute_rules_at(rules: Rules, past_events: &[TimedEvent], tick: u64) -> Result<Rules> {
    let mut occurrences = Vec::new();
    for event in past_events {
        if let Action::Set(changes) = &event.action {
            let last_tick = event.repetition.map_or(event.tick, |it| it.find_last_tick(event.tick, tick));
            occurrences.push((last_tick, changes));
        }
    }
    occurrences.sort_by_key(|&(last_tick, _)| last_tick);
    rules.with_changes(&occurrences.into_iter().flat_map(|(_, changes)| changes.clone()).collect())
}

/// `rules.mortality`, as `--set` has it, and `rules = { mortality }` both become `mortality`.
pub fn strip_rules_prefix(mut changes: Table) -> Table {
    if let Some(Value::Table(nested)) = changes.remove("rules") {
        changes.extend(nested);
    }
    changes.into_iter().map(|(key, value)| (key.trim_start_matches("rules.").to_owned(), value)).collect()
}

pub(crate) fn resolve_set(
    changes: Table,
    is_repeating: bool,
    context: &mut ResolveContext,
) -> Result<Action> {
    let changes = strip_rules_prefix(changes);
    if let Some(key) = changes.keys().find(|key| TOP_LEVEL_KEYS.contains(&key.as_str())) {
        return Err(
            Error::input(format!("`{key}` cannot change in a running world; only rules can")).key(key)
        );
    }
    if is_repeating && let Some(key) = changes.keys().find(|key| COUPLED_RULES.contains(&key.as_str())) {
        let message =
            format!("a repeating event cannot set `{key}`, whose valid range depends on other settings");
        return Err(Error::input(message).key(key));
    }
    context.rules = context.rules.with_running_changes(&changes)?;
    Ok(Action::Set(changes))
}

fn resolve_add(table: Table, target: Area, context: &ResolveContext) -> Result<Action> {
    let info = context.rules.kind().info();
    let check_target = |count: u64, at: Option<(u32, u32)>| {
        if let Some((x, y)) = at
            && !target.contains(x, y)
        {
            return Err(Error::input(format!("({x}, {y}) is outside the world or the event's area")).key("x"));
        }
        if count > target.size() as u64 {
            let entities = format_count(count, info.entity_name);
            let squares = format_count(target.size() as u64, "square");
            return Err(Error::input(format!("there is no room for {entities} on {squares}")).key("count"));
        }
        Ok(())
    };
    if info.has_animals {
        let group = deserialize_value::<RawAnimalGroup>(table.into())?.resolve(context)?;
        if group.area.is_some() {
            return Err(Error::input("an event's `area` goes beside `add`, not inside it").key("area"));
        }
        check_target(group.count, group.at.map(|square| (square.x, square.y)))?;
        return Ok(Action::AddAnimals(group));
    }
    let RawCellGroup { count, x, y, countdown, hunger } = deserialize_value(table.into())?;
    let count = count.unwrap_or(1);
    let hunger = hunger.unwrap_or(0);
    let at = x.zip(y);
    if x.is_some() != y.is_some() || (at.is_some() && count != 1) {
        return Err(Error::input("give either a `count` of cells, or `x` and `y` for one"));
    }
    if countdown.unwrap_or(0).max(hunger) > MAX_COUNTER {
        return Err(Error::input(format!("a cell's countdown and hunger are at most {MAX_COUNTER}")));
    }
    check_target(count, at)?;
    Ok(Action::AddCells { count, countdown, hunger, at })
}

fn resolve_kill(fraction: f64) -> Result<Action> {
    if !(0.0..=1.0).contains(&fraction) {
        let error = Error::input(format!("kill is {fraction}, but must be a fraction from 0 to 1"));
        return Err(error.help("0.5 kills half, and 1 kills all").key("kill"));
    }
    Ok(Action::Kill(fraction))
}

fn resolve_reseed(seed: u64, area: Option<Area>, repetition: Option<Repetition>) -> Result<Action> {
    if area.is_some() {
        return Err(Error::input("`reseed` acts on the whole world, so it takes no area").key("area"));
    }
    if repetition.is_some() {
        return Err(Error::input("`reseed` cannot repeat, since once replaces every stream").key("every"));
    }
    if i64::try_from(seed).is_err() {
        return Err(Error::input(format!("reseed is {seed}, but must be at most {}", i64::MAX)).key("reseed"));
    }
    Ok(Action::Reseed(seed))
}

fn resolve_food(layout: FoodLayout, target: Area, context: &ResolveContext) -> Result<Action> {
    check_has_food(context.rules.kind())?;
    let layout = layout.resolve(context.resources)?;
    layout.generate(target.width, target.height, 0)?;
    Ok(Action::Food(layout))
}

impl From<TimedEvent> for EventEntry {
    fn from(TimedEvent { tick, action, area, repetition, is_manual }: TimedEvent) -> EventEntry {
        let manual = is_manual.then_some(true);
        let mut entry = EventEntry { tick: Some(tick), manual, area, ..EventEntry::default() };
        if let Some(Repetition { every, until }) = repetition {
            entry.every = Some(every);
            entry.until = until;
        }
        match action {
            Action::Set(changes) => entry.set = Some(changes),
            Action::AddAnimals(group) => entry.add = Table::try_from(group).ok(),
            Action::AddCells { count, countdown, hunger, at } => {
                let (x, y) = at.unzip();
                let group = RawCellGroup { count: Some(count), x, y, countdown, hunger: Some(hunger) };
                entry.add = Table::try_from(group).ok();
            }
            Action::Kill(fraction) => entry.kill = Some(fraction),
            Action::Food(layout) => entry.food = Some(layout),
            Action::Walls(layout) => entry.walls = Some(layout),
            Action::Fertility(layout) => entry.fertility = Some(layout),
            Action::Reseed(seed) => entry.reseed = Some(seed),
        }
        entry
    }
}

impl Action {
    /// Its key in a scenario.
    pub fn name(&self) -> &'static str {
        match self {
            Action::Set(_) => "set",
            Action::AddAnimals(_) | Action::AddCells { .. } => "add",
            Action::Kill(_) => "kill",
            Action::Food(_) => "food",
            Action::Walls(_) => "walls",
            Action::Fertility(_) => "fertility",
            Action::Reseed(_) => "reseed",
        }
    }
}

/// One line that contains no text of the user's.
impl fmt::Display for TimedEvent {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.action {
            Action::Set(changes) => {
                f.write_str("set")?;
                for (name, value) in changes {
                    write!(f, " {}", format_assignment(name, value))?;
                }
            }
            Action::AddAnimals(group) => write!(f, "add {} of {}", group.count, group.genome.id())?,
            Action::AddCells { count, .. } => write!(f, "add {}", format_count(*count, "cell"))?,
            Action::Kill(fraction) => write!(f, "kill {}%", (fraction * 1e6).round() / 1e4)?,
            Action::Food(_) => f.write_str("lay food")?,
            Action::Walls(_) => f.write_str("change walls")?,
            Action::Fertility(FoodLayout::Even(Amount(fertility))) => {
                write!(f, "set fertility to {fertility}")?
            }
            Action::Fertility(_) => f.write_str("change fertility")?,
            Action::Reseed(seed) => write!(f, "reseed with {seed}")?,
        }
        if let Some(Area { x, y, width, height }) = self.area {
            write!(f, " in {width} x {height} at ({x}, {y})")?;
        }
        if let Some(repetition) = self.repetition {
            write!(f, " {repetition}")?;
        }
        Ok(())
    }
}
