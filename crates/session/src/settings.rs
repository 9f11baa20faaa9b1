//! A world's settings as the fields of a form, and back.

use std::collections::BTreeMap;

use refugium_scenario::config::ScenarioConfig;
use refugium_scenario::document::parse_assignment;
use refugium_scenario::error::Result;
use refugium_scenario::food::{Amount, FoodLayout};
use refugium_scenario::kind::WorldKind;
use refugium_scenario::resolved::Scenario;
use refugium_scenario::rules::{self, Rules};
use refugium_simulation::run::Run;
use toml::{Table, Value};

use crate::protocol::frame::Setting;

type Fields = BTreeMap<String, String>;

/// The rules that a running world cannot change, each with the value that enables further rules.
const LOGIC_SWITCHES: [(&str, &str); 2] = [("instruction_set", "logic"), ("logic_inputs", "3")];
/// The choice for a layout that came from a file or from rows.
const CUSTOM_LAYOUT: &str = "custom";

struct TerrainField {
    key: &'static str,
    /// The choice for no terrain, and the value that it gives every square.
    default: (&'static str, u32),
    patterns: &'static [&'static str],
    help: &'static str,
}

const WALLS: TerrainField = TerrainField {
    key: "terrain.walls",
    default: ("none", 0),
    patterns: &["border", "islands", "patches", "random"],
    help: "A wall blocks moving, dividing and looking. You can also draw walls on the map.",
};
const FERTILITY: TerrainField = TerrainField {
    key: "terrain.fertility",
    default: ("even", 1),
    patterns: &["patches", "gradient", "random"],
    help: "Where food grows faster, and where not at all. You can also paint it on the map.",
};

/// The rules have their values at the run's current tick.
pub fn list_settings(run: &Run) -> Vec<Setting> {
    let mut settings = list_start_settings(run.scenario());
    let kind = run.scenario().world;
    let values = run.world().rules().to_table();
    for rule in rules::list_settings(kind) {
        let is_switch = LOGIC_SWITCHES.iter().any(|&(name, _)| name == rule.name);
        settings.push(Setting {
            key: format!("rules.{}", rule.name),
            value: format_value(&values[&rule.name]),
            help: format!("{} Usually {}.", rule.description, format_value(&rule.default)),
            placeholder: String::new(),
            choices: list_choices(&rule.schema),
            is_live: !is_switch,
            requires: list_requirements(kind, &rule.name),
        });
    }
    settings
}

/// Reads the fields of a form as `--set` would.
pub fn parse_fields(fields: &Fields) -> Result<Table> {
    let mut table = Table::new();
    for (key, text) in fields {
        table.insert(key.clone(), parse_assignment(&format!("{key}={text}"))?.1);
    }
    Ok(table)
}

/// An empty `seed` stays random, and an empty `draw_from` leaves the founders as they are.
pub fn apply_fields(config: &mut ScenarioConfig, fields: &Fields) -> Result<()> {
    let rules = config.resolve_rules()?;
    for (key, value) in parse_fields(fields)? {
        let terrain = [WALLS, FERTILITY].into_iter().find(|field| field.key == key);
        match (key.as_str(), value.as_str(), terrain) {
            ("seed" | "draw_from", Some(""), _) | (_, Some(CUSTOM_LAYOUT), Some(_)) => {}
            ("draw_from", ..) => {
                config.remove_key("animals");
                config.set(&key, value)?;
            }
            (_, Some(choice), Some(field)) if choice == field.default.0 => {
                config.set(&key, field.default.1)?
            }
            _ => config.set(&key, value)?,
        }
    }
    reset_disabled_rules(config, rules, fields)
}

/// A form hides the rules that `fields` disable, and a scenario refuses those unless they have their defaults.
fn reset_disabled_rules(config: &mut ScenarioConfig, rules: Rules, fields: &Fields) -> Result<()> {
    for (name, default) in Rules::default_for(rules.kind()).to_table() {
        let key = format!("rules.{name}");
        let is_disabled = list_requirements(rules.kind(), &name)
            .iter()
            .any(|(switch, required)| fields.get(switch).is_some_and(|value| value.trim() != required));
        if is_disabled && !fields.contains_key(&key) {
            config.set(&key, default)?;
        }
    }
    Ok(())
}

/// The settings outside `[rules]`.
fn list_start_settings(scenario: &Scenario) -> Vec<Setting> {
    let seed = build_setting("seed", String::new(), &format!("This world's is {}.", scenario.seed));
    let mut settings = vec![
        build_setting("width", scenario.width.to_string(), "In squares."),
        build_setting("height", scenario.height.to_string(), "In squares."),
        Setting { placeholder: "random".into(), ..seed },
    ];
    if let Some(density) = scenario.start.density {
        let help = "The share of squares that start with a cell.";
        settings.push(build_setting("start.density", density.to_string(), help));
    }
    let info = scenario.world.info();
    if info.has_animals {
        let help = "Take the founders from another habitat of the genebank. They score in this world's own.";
        settings.push(Setting {
            placeholder: "as this world".into(),
            ..build_setting("draw_from", String::new(), help)
        });
        settings.push(WALLS.to_setting(scenario.terrain.walls.as_ref()));
        settings.extend(info.has_food.then(|| FERTILITY.to_setting(scenario.terrain.fertility.as_ref())));
    }
    settings
}

impl TerrainField {
    fn to_setting(&self, layout: Option<&FoodLayout>) -> Setting {
        let (default_choice, default_value) = self.default;
        let pattern = match layout {
            Some(FoodLayout::Described(options)) => options.pattern.and_then(|it| Value::try_from(it).ok()),
            _ => None,
        };
        let value = if layout.is_none_or(|layout| *layout == FoodLayout::Even(Amount(default_value))) {
            default_choice.into()
        } else {
            pattern.map_or(CUSTOM_LAYOUT.into(), |pattern| format_value(&pattern))
        };
        let mut choices: Vec<String> =
            [default_choice].iter().chain(self.patterns).map(|&it| it.into()).collect();
        if !choices.contains(&value) {
            choices.push(value.clone());
        }
        Setting { choices, ..build_setting(self.key, value, self.help) }
    }
}

fn build_setting(key: &str, value: String, help: &str) -> Setting {
    Setting { key: key.into(), value, help: help.into(), ..Setting::default() }
}

/// The fewest of [`LOGIC_SWITCHES`] with which the rule `name` has an effect.
fn list_requirements(kind: WorldKind, name: &str) -> Fields {
    let mut rules = Rules::default_for(kind);
    let mut requirements = Fields::new();
    for (switch, value) in LOGIC_SWITCHES {
        if rules.is_effective(name) {
            break;
        }
        let changes = parse_fields(&Fields::from([(switch.into(), value.into())]));
        rules = changes
            .and_then(|changes| rules.with_changes(&changes))
            .expect("only a meadow has ineffective rules");
        requirements.insert(format!("rules.{switch}"), value.into());
    }
    requirements
}

/// The keywords of a rule, or both values of one that has only two.
fn list_choices(schema: &serde_json::Value) -> Vec<String> {
    if let (Some(min), Some(max)) = (schema["minimum"].as_u64(), schema["maximum"].as_u64())
        && schema["type"] == "integer"
        && min + 1 == max
    {
        return vec![min.to_string(), max.to_string()];
    }
    let documented = schema["oneOf"].as_array().into_iter().flatten().map(|choice| &choice["const"]);
    let keywords = documented.chain(schema["enum"].as_array().into_iter().flatten());
    keywords.filter_map(|keyword| Some(keyword.as_str()?.into())).collect()
}

fn format_value(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}
