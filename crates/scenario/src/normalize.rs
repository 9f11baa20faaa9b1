//! Normalisation of the alternative spellings that a scenario may use.

use toml::{Table, Value};

/// The settings that stand above every table.
pub(crate) const TOP_LEVEL_KEYS: [&str; 7] =
    ["world", "width", "height", "seed", "ticks", "stall_after", "draw_from"];

pub(crate) const TERRAIN_KEYS: [&str; 2] = ["walls", "fertility"];
pub(crate) const TERRAIN_HELP: &str = "put it under [terrain]";

/// The keys whose string value is one of a few keywords.
const KEYWORD_KEYS: [&str; 7] =
    ["instruction_set", "world", "animals", "facing", "starvation", "pattern", "towards"];

/// Puts keys and keywords in lower case, and converts `1e6`, and the booleans of `walls`, to integers.
pub fn normalize_table(table: &mut Table) {
    let mixed_case_keys: Vec<String> =
        table.keys().filter(|key| key.contains(|c: char| c.is_ascii_uppercase())).cloned().collect();
    for key in mixed_case_keys {
        // A key that is present in both cases stays, and is refused as unknown.
        let lower_case = key.to_ascii_lowercase();
        if !table.contains_key(&lower_case)
            && let Some(value) = table.remove(&key)
        {
            table.insert(lower_case, value);
        }
    }
    for (key, value) in table.iter_mut() {
        normalize_value(key, value);
    }
}

fn normalize_value(key: &str, value: &mut Value) {
    match value {
        Value::Table(table) => normalize_table(table),
        Value::Array(items) => {
            for item in items {
                normalize_value(key, item);
            }
        }
        Value::String(keyword) if KEYWORD_KEYS.contains(&key) => keyword.make_ascii_lowercase(),
        Value::Boolean(is_wall) if key == "walls" => *value = Value::Integer((*is_wall).into()),
        // A smaller number may have been written as `100.000`, with a point as thousands separator.
        Value::Float(number) if number.fract() == 0.0 && (1e3..9e15).contains(number) => {
            *value = Value::Integer(*number as i64);
        }
        _ => {}
    }
}
