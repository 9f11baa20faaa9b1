//! The `[rules]` table of each kind of world.

use refugium_animals::{self as animals, MeadowRules};
use refugium_cells as cells;
use refugium_genome::InstructionSet;
use schemars::{JsonSchema, schema_for};
use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};
use toml::{Table, Value};

use crate::document::deserialize_value;
use crate::kind::WorldKind;
use crate::normalize::{TERRAIN_HELP, TERRAIN_KEYS, TOP_LEVEL_KEYS};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rules {
    Animals(animals::Rules),
    Cells(cells::Rules),
    Meadow(animals::Rules, MeadowRules),
}

/// One key of `[rules]`, described for manuals and forms.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Setting {
    pub name: String,
    pub description: String,
    pub default: Value,
    /// Its JSON Schema, with its type and its range or choices.
    pub schema: serde_json::Value,
}

pub fn list_settings(kind: WorldKind) -> Vec<Setting> {
    let mut schema_settings = schemars::generate::SchemaSettings::default();
    schema_settings.inline_subschemas = true;
    let mut generator = schema_settings.into_generator();
    let schemas = match kind {
        WorldKind::Cells => vec![generator.root_schema_for::<cells::Rules>()],
        WorldKind::Animals | WorldKind::Meadow => {
            vec![generator.root_schema_for::<animals::Rules>(), generator.root_schema_for::<MeadowRules>()]
        }
    };
    let mut settings = Vec::new();
    for (name, default) in Rules::default_for(kind).to_table() {
        let schema = schemas.iter().find_map(|schema| schema.get("properties")?.get(&name));
        let schema = schema.cloned().unwrap_or_default();
        let description = schema["description"].as_str().unwrap_or_default().replace('\n', " ");
        settings.push(Setting { name, description, default, schema });
    }
    settings
}

impl Rules {
    pub fn default_for(kind: WorldKind) -> Rules {
        match kind {
            WorldKind::Animals => Rules::Animals(Default::default()),
            WorldKind::Cells => Rules::Cells(Default::default()),
            WorldKind::Meadow => Rules::Meadow(Default::default(), Default::default()),
        }
    }

    pub fn kind(&self) -> WorldKind {
        match self {
            Rules::Animals(_) => WorldKind::Animals,
            Rules::Cells(_) => WorldKind::Cells,
            Rules::Meadow(..) => WorldKind::Meadow,
        }
    }

    /// What the animal world and the meadow share.
    pub fn animals(&self) -> Option<&animals::Rules> {
        match self {
            Rules::Animals(rules) | Rules::Meadow(rules, _) => Some(rules),
            Rules::Cells(_) => None,
        }
    }

    pub fn instruction_set(&self) -> InstructionSet {
        match self {
            Rules::Meadow(_, meadow) => meadow.instruction_set,
            Rules::Animals(_) | Rules::Cells(_) => InstructionSet::Classic,
        }
    }

    /// As [`Rules::with_changes`], for a world that has started.
    pub fn with_running_changes(&self, changes: &Table) -> Result<Rules> {
        let changed = self.with_changes(changes)?;
        if let (Rules::Meadow(_, before), Rules::Meadow(_, after)) = (self, &changed) {
            before.check_change(after)?;
        }
        Ok(changed)
    }

    /// These rules with some changed. An error's key is the bare name of the setting at fault.
    pub fn with_changes(&self, changes: &Table) -> Result<Rules> {
        let known = self.to_table();
        if let Some(unknown) = changes.keys().find(|&name| !known.contains_key(name)) {
            return Err(build_unknown_rule_error(self.kind(), unknown, &known).key(unknown));
        }
        let rules = match self {
            Rules::Animals(rules) => Rules::Animals(apply_changes(rules, changes)?),
            Rules::Cells(rules) => Rules::Cells(apply_changes(rules, changes)?),
            Rules::Meadow(rules, food) => {
                Rules::Meadow(apply_changes(rules, changes)?, apply_changes(food, changes)?)
            }
        };
        match &rules {
            Rules::Animals(rules) => rules.validate()?,
            Rules::Meadow(rules, food) => rules.validate().and_then(|()| food.validate())?,
            Rules::Cells(rules) => rules.validate().map_err(|error| match error {
                cells::Error::Rule { name, .. } => Error::input(error).key(name),
                _ => Error::input(error),
            })?,
        }
        rules.check_logic_settings()?;
        Ok(rules)
    }

    pub fn to_table(&self) -> Table {
        match self {
            Rules::Animals(rules) => serialize_rules(rules),
            Rules::Cells(rules) => serialize_rules(rules),
            Rules::Meadow(rules, food) => {
                serialize_rules(rules).into_iter().chain(serialize_rules(food)).collect()
            }
        }
    }

    /// Whether the rule `name` can affect a world with these rules.
    pub fn is_effective(&self, name: &str) -> bool {
        let Rules::Meadow(_, meadow) = self else { return true };
        match name {
            "reward_three_input" => meadow.has_logic() && meadow.logic_inputs == 3,
            _ => meadow.has_logic() || !(name == "logic_inputs" || name.starts_with("reward_")),
        }
    }

    /// Such a setting would also make a habitat of its own.
    fn check_logic_settings(&self) -> Result<()> {
        let defaults = Rules::default_for(self.kind()).to_table();
        for (name, value) in self.to_table() {
            if defaults[&name] != value && !self.is_effective(&name) {
                let required = match self.instruction_set() {
                    InstructionSet::Classic => "instruction_set = \"logic\"",
                    InstructionSet::Logic => "logic_inputs = 3",
                };
                return Err(Error::input(format!("`{name}` has no effect without {required}")).key(name));
            }
        }
        Ok(())
    }

    /// Refuses the rules of a world without genomes.
    pub fn check_has_habitat(self) -> Result<Rules> {
        let info = self.kind().info();
        if !info.has_animals {
            let message =
                format!("{}s have no genomes, so the genebank has no habitat for them", info.entity_name);
            return Err(Error::input(message));
        }
        Ok(self)
    }

    /// The kind of world and the rules that differ from its defaults, as in `animals mortality=0.0001`.
    pub fn habitat(&self) -> String {
        let defaults = Rules::default_for(self.kind()).to_table();
        let mut parts = Vec::new();
        for (name, value) in self.to_table() {
            if defaults[&name] != value {
                parts.push(format_assignment(&name, &value));
            }
        }
        parts.sort();
        parts.insert(0, self.kind().name().into());
        parts.join(" ")
    }
}

impl Serialize for Rules {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_table().serialize(serializer)
    }
}

/// Habitats are stored under this spelling, so it must not follow the TOML library's.
pub fn format_assignment(name: &str, value: &Value) -> String {
    match value {
        // Adding 0 turns -0 into 0.
        Value::Float(number) => format!("{name}={:?}", number + 0.0),
        Value::String(word) => format!("{name}={word}"),
        other => format!("{name}={other}"),
    }
}

fn serialize_rules(rules: &impl Serialize) -> Table {
    Table::try_from(rules).expect("rules are a table")
}

fn apply_changes<T: Serialize + DeserializeOwned + JsonSchema>(rules: &T, changes: &Table) -> Result<T> {
    let mut table = serialize_rules(rules);
    for (name, value) in &mut table {
        if let Some(new) = changes.get(name) {
            value.clone_from(new);
        }
    }
    deserialize_value(table.into()).map_err(|error| build_range_error::<T>(&error, changes).unwrap_or(error))
}

/// States the range of an integer rule of `T`, where serde's `error` gives that of its type.
fn build_range_error<T: JsonSchema>(error: &Error, changes: &Table) -> Option<Error> {
    let name = error.key.as_deref()?;
    let schema = schema_for!(T);
    let property = schema.get("properties")?.get(name).filter(|property| property["type"] == "integer")?;
    let (min, max, value) =
        (property["minimum"].as_u64()?, property["maximum"].as_u64()?, changes.get(name)?);
    Some(Error::input(format!("`{name}` must be a whole number from {min} to {max}, not {value}")).key(name))
}

fn build_unknown_rule_error(kind: WorldKind, name: &str, known: &Table) -> Error {
    let error = Error::input(format!("`{name}` is not a rule where world = \"{}\"", kind.name()));
    if TOP_LEVEL_KEYS.contains(&name) {
        return error.help("set it at the top of the file, above [rules]");
    }
    if TERRAIN_KEYS.contains(&name) {
        return error.help(TERRAIN_HELP);
    }
    if name.strip_prefix("reward_").and_then(animals::Task::from_name).is_some()
        && known.contains_key("reward_three_input")
    {
        return error.help("`reward_three_input` is the reward of every task of three inputs");
    }
    for other_kind in WorldKind::ALL {
        if Rules::default_for(other_kind).to_table().contains_key(name) {
            return error.help(format!("it is one where world = \"{}\"", other_kind.name()));
        }
    }
    error.suggest(name, known.keys().map(String::as_str))
}
