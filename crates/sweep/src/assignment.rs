//! One value of one setting, as `[set]` or `[vary]` gives it.

use toml::{Table, Value};

use crate::range::is_range;

#[derive(Clone)]
pub(crate) struct Assignment {
    /// As the user typed it. The tables' headers and the seeds use this spelling.
    pub typed_key: String,
    /// The same for every spelling of one setting.
    pub key: String,
    pub value: Value,
    /// The TOML path of the value in the experiment file.
    pub source_path: Vec<String>,
}

impl Assignment {
    pub fn new(typed_key: &str, value: Value, source_path: Vec<String>) -> Assignment {
        let mut parts = Vec::new();
        for part in typed_key.split('.') {
            parts.push(match part.parse::<usize>() {
                Ok(index) => index.to_string(),
                Err(_) => part.to_ascii_lowercase(),
            });
        }
        // An event's `set` accepts a rule with or without the prefix `rules.`.
        let key = parts.join(".").replace(".set.rules.", ".set.");
        Assignment { typed_key: typed_key.into(), key, value, source_path }
    }

    pub fn is_varied(&self) -> bool {
        self.source_path[0] == "vary"
    }
}

/// Expands nested tables, since `rules.mortality = …` without quotes means the same as the quoted key.
pub(crate) fn flatten_table(table: &Table, table_path: &[String]) -> Vec<Assignment> {
    let mut assignments = Vec::new();
    for (name, value) in table {
        let path = [table_path, std::slice::from_ref(name)].concat();
        let assignment = Assignment::new(&path[1..].join("."), value.clone(), path);
        match value {
            // A food pattern is one value, which replaces the scenario's.
            Value::Table(inner) if !assignment.key.ends_with(".food") && !is_range(value) => {
                assignments.extend(flatten_table(inner, &assignment.source_path));
            }
            _ => assignments.push(assignment),
        }
    }
    assignments
}

/// Seeds are derived from this, so it depends neither on how `value` was typed nor on the TOML library.
pub(crate) fn to_canonical_string(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        // Adding 0 turns -0 into 0.
        Value::Float(number) => (number + 0.0).to_string(),
        Value::Array(items) => {
            let items: Vec<_> = items.iter().map(to_canonical_string).collect();
            format!("[{}]", items.join(", "))
        }
        Value::Table(table) => {
            let mut items: Vec<_> =
                table.iter().map(|(key, value)| format!("{key} = {}", to_canonical_string(value))).collect();
            items.sort();
            format!("{{{}}}", items.join(", "))
        }
        other => other.to_string(),
    }
}
