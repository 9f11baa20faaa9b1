//! A preset as a commented scenario file to start from.

use crate::Result;
use crate::normalize::TOP_LEVEL_KEYS;
use crate::presets::Preset;
use crate::resources::BuiltInResources;
use crate::rules::list_settings;

impl Preset {
    /// A scenario file that runs as the preset does, with every rule listed and explained.
    pub fn to_commented_toml(&self) -> Result<String> {
        let config = self.to_config();
        let scenario = config.resolve_unseeded(&BuiltInResources)?;
        let (kind, rules) = (scenario.world, scenario.rules.to_table());
        let mut rest = config.document().table().clone();
        let format_optional = |name: &str, example: toml::Value, comment: &str| match rest.get(name) {
            Some(value) => format!("{name} = {value}  # {comment}\n"),
            None => format!("# {name} = {example}  # {comment}\n"),
        };
        let mut text: String =
            self.text.split_inclusive('\n').take_while(|line| line.starts_with('#')).collect();
        text += &format!(
            "\nworld = \"{}\"\nwidth = {}\nheight = {}\n",
            kind.name(),
            scenario.width,
            scenario.height
        );
        text += &format_optional("seed", 1.into(), "random unless given");
        text += &format_optional("ticks", scenario.ticks.to_toml(), "or \"forever\"");
        if let Some(ticks) = scenario.stall_after {
            text += &format_optional(
                "stall_after",
                ticks.to_toml(),
                "ticks without a new generation that end a season",
            );
        }
        text += "\n[rules]\n";
        for setting in list_settings(kind) {
            text += &format!("# {}\n{} = {}\n", setting.description, setting.name, rules[&setting.name]);
        }
        rest.retain(|key, _| !TOP_LEVEL_KEYS.contains(&key) && key != "rules");
        if !rest.is_empty() {
            text += &format!("\n{rest}");
        }
        Ok(text + if kind.info().has_animals { ANIMALS_EXAMPLE } else { CELLS_EXAMPLE } + EVENT_EXAMPLE)
    }
}

const ANIMALS_EXAMPLE: &str = r#"
# Listing animals replaces the draw from the genebank.
# [[animals]]
# file = "mine.gene"  # or code = "...", or species = "NAME"
# count = 15          # or x, y and facing for one
"#;

const CELLS_EXAMPLE: &str = "
# Listing cells replaces the random ones.
# [[cells]]
# x = 10
# y = 20
";

const EVENT_EXAMPLE: &str = "
# An event happens once its tick is over. It has one of set, add, kill, food, walls and fertility.
# [[events]]
# tick = 5000
# kill = 0.5
";
