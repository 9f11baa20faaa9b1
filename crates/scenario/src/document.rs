//! A TOML file with its overrides, which can say where any setting came from.

use std::ops::Range;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_path_to_error::Segment;
use toml::de::{DeTable, DeValue};
use toml::{Spanned, Table, Value};

use crate::error::SourceSpan;
use crate::normalize::TOP_LEVEL_KEYS;
use crate::{Error, Result};

const MAX_KEY_PARTS: usize = 8;

/// Keys are dotted paths, with a number for an item of a list: `animals.0.count`.
#[derive(Clone, Debug)]
pub struct Document {
    name: Arc<str>,
    text: Arc<str>,
    table: Table,
    overrides: Vec<(String, Value)>,
}

impl Document {
    /// `name` is only for messages.
    pub fn parse(name: &str, text: &str) -> Result<Document> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let table = text.parse().map_err(|error: toml::de::Error| {
            let span = error.span().unwrap_or_default();
            let line =
                text.split('\n').nth(text[..text.floor_char_boundary(span.start)].matches('\n').count());
            Error::input(format!("this is not valid TOML: {}", error.message()))
                .help(suggest_syntax_fix(error.message(), line.unwrap_or_default()))
                .at(name, text, span)
        })?;
        Ok(Document { name: name.into(), text: text.into(), table, overrides: Vec::new() })
    }

    /// A document without text, so only its overrides have source spans.
    pub(crate) fn from_table(name: &str, table: Table) -> Document {
        Document { name: name.into(), text: "".into(), table, overrides: Vec::new() }
    }

    pub fn table(&self) -> &Table {
        &self.table
    }

    pub(crate) fn table_mut(&mut self) -> &mut Table {
        &mut self.table
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn unset(&mut self, table: &str, name: &str) {
        if let Some(Value::Table(table)) = self.table.get_mut(table) {
            table.remove(name);
        }
    }

    pub fn set(&mut self, key: &str, value: Value) -> Result<()> {
        self.overrides.push((key.into(), value.clone()));
        let mut root = Value::Table(std::mem::take(&mut self.table));
        let result = get_or_insert_value(&mut root, key).map(|slot| *slot = value);
        if let Value::Table(table) = root {
            self.table = table;
        }
        result.map_err(|error| self.attach_key_span(error.key(key)))
    }

    /// Deserialises `table`, which is this document's or derived from it. An error gets its source span.
    pub fn deserialize_table<T: DeserializeOwned>(&self, table: Table) -> Result<T> {
        deserialize_value(Value::Table(table)).map_err(|error| self.attach_key_span(error))
    }

    /// Points an error that has a [key](Error::key) at the line or the override that sets it.
    pub fn attach_key_span(&self, error: Error) -> Error {
        let (Some(key), None) = (error.key.clone(), &error.source_span) else { return error };
        for (override_key, value) in self.overrides.iter().rev() {
            if has_key_prefix(&key, override_key) || has_key_prefix(override_key, &key) {
                let text = format!("{override_key} = {value}");
                let span = SourceSpan { name: "--set".into(), span: 0..text.len(), text, is_override: true };
                return Error { source_span: Some(Box::new(span)), ..error };
            }
        }
        self.attach_span(error, key.split('.'))
    }

    /// Points an error at the setting with this path, whose parts may themselves contain dots.
    pub fn attach_span<'a>(&self, error: Error, path: impl Iterator<Item = &'a str>) -> Error {
        let Some((name, value)) = self.find_spans(path) else { return error };
        let is_one_line = !self.text[value.clone()].contains('\n') && name.end <= value.start;
        let end = if is_one_line { value.end } else { name.end };
        error.at(&self.name, &self.text, name.start..end)
    }

    /// Translates an error's span in the string value of `key` to its span in the document.
    pub(crate) fn attach_span_in_string(&self, error: Error, key: &str) -> Error {
        if let Some(inner) = &error.source_span
            && let Some((_, value)) = self.find_spans(key.split('.'))
            && let Some(offset) = self.text[value.clone()].find(&inner.text)
        {
            let start = value.start + offset;
            let span = start + inner.span.start..start + inner.span.end;
            return error.at(&self.name, &self.text, span);
        }
        error
    }

    /// The spans of the key and the value for the longest prefix of `path` that the text has.
    fn find_spans<'a>(&self, path: impl Iterator<Item = &'a str>) -> Option<(Range<usize>, Range<usize>)> {
        let root = DeTable::parse(&self.text).ok()?;
        let root = Spanned::new(root.span(), DeValue::Table(root.into_inner()));
        let (mut value, mut found) = (&root, None);
        for part in path {
            let next = match value.get_ref() {
                DeValue::Table(table) => table
                    .iter()
                    .find(|(name, _)| name.get_ref().eq_ignore_ascii_case(part))
                    .map(|(name, value)| (name.span(), value)),
                DeValue::Array(items) => part
                    .parse()
                    .ok()
                    .and_then(|index: usize| items.get(index))
                    .map(|item| (item.span(), item)),
                _ => None,
            };
            let Some((name, next)) = next else { break };
            (value, found) = (next, Some((name, next.span())));
        }
        found
    }
}

/// Splits `KEY=VALUE`. A value that is not TOML is taken as text, so that shells need no double quoting.
pub fn parse_assignment(assignment: &str) -> Result<(&str, Value)> {
    let (key, value) = assignment.split_once('=').ok_or_else(|| {
        Error::input(format!("`{assignment}` sets nothing")).help("write KEY=VALUE, as in `width=200`")
    })?;
    Ok((key.trim(), value.trim().parse().unwrap_or_else(|_| Value::from(value.trim()))))
}

/// An error has the key at fault, and suggests a name for a misspelt one.
pub fn deserialize_value<T: DeserializeOwned>(value: Value) -> Result<T> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let parts = error.path().iter().filter_map(|segment| match segment {
            Segment::Seq { index } => Some(index.to_string()),
            Segment::Map { key } | Segment::Enum { variant: key } => Some(key.clone()),
            Segment::Unknown => None,
        });
        let key = parts.collect::<Vec<_>>().join(".");
        translate_serde_error(error.inner().message(), &key).key(key)
    })
}

fn suggest_syntax_fix(message: &str, line: &str) -> String {
    let setting = line.split('#').next().unwrap_or_default();
    let value = setting.split_once('=').map_or("", |(_, value)| value.trim());
    let is_invisible = |character: &char| matches!(character, '\u{ad}' | '\u{2000}'..='\u{200f}' | '\u{2028}'..='\u{202f}' | '\u{205f}'..='\u{2069}' | '\u{3000}' | '\u{feff}');
    if let Some(character) = setting.chars().find(is_invisible) {
        return format!(
            "this line holds the invisible character U+{:04X}; type the line again",
            character as u32
        );
    }
    let suggestion = if message.contains("duplicate") {
        "it is set further up already; keep one of the two"
    } else if setting.contains('\u{a0}') {
        "this line holds a no-break space; type a plain one"
    } else if value.contains('\\') {
        "write a path with / between its directories, or in 'single quotes'"
    } else if value.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        "write numbers like 0.001, 1e-3 or 1_000_000, with no comma and no unit"
    } else {
        "write a setting as `name = value`, with straight \"quotes\" around words"
    };
    suggestion.into()
}

/// Serde's messages name Rust types, and it exposes no structured errors.
fn translate_serde_error(message: &str, key: &str) -> Error {
    let name = key.rsplit('.').find(|part| part.parse::<usize>().is_err()).unwrap_or(key);
    let mut quoted = message.split('`').skip(1).step_by(2);
    let first = quoted.next().unwrap_or_default();
    if message.starts_with("unknown field") {
        let error = Error::input(format!("`{first}` is not a setting here"));
        if key.contains('.') && TOP_LEVEL_KEYS.contains(&first) {
            return error.help("set it at the top of the file, above every [table]");
        }
        error.suggest(first, quoted)
    } else if message.starts_with("unknown variant") {
        Error::input(format!("`{name}` cannot be `{first}`")).suggest(first, quoted)
    } else if message.starts_with("missing field") {
        Error::input(format!("`{first}` is missing"))
    } else if let Some((found, expected)) =
        message.strip_prefix("invalid ").and_then(|rest| rest.split_once(": ")?.1.rsplit_once(", expected "))
    {
        let expected = match expected {
            "u8" => "a whole number from 0 to 255",
            "u16" => "a whole number from 0 to 65535",
            "u32" => "a whole number from 0 to 4294967295",
            "u64" | "usize" => "a whole number from 0 up",
            "i32" | "i64" => "a whole number",
            "f64" => "a number",
            "a string" | "string only" => "text in quotes",
            "a sequence" => "a list, or sections in [[double brackets]]",
            other if other.starts_with("struct") || other == "a map" => "a table of settings",
            other => other,
        };
        Error::input(format!("`{name}` must be {expected}, not {}", found.replace("floating point ", "")))
    } else {
        Error::input(message)
    }
}

/// Creates the tables on the way to `key` if necessary.
fn get_or_insert_value<'a>(root: &'a mut Value, key: &str) -> Result<&'a mut Value> {
    if key.split('.').count() > MAX_KEY_PARTS {
        return Err(Error::input(format!("a key has at most {MAX_KEY_PARTS} parts")));
    }
    let mut value = root;
    for part in key.split('.') {
        value = match value {
            Value::Array(items) => match part.parse::<usize>() {
                Ok(index) if index < items.len() => &mut items[index],
                _ => {
                    let error = Error::input(format!("`{part}` is not an item of a list of {}", items.len()));
                    return Err(error.help("items are numbered from 0, as in `animals.0.count`"));
                }
            },
            Value::Table(table) => table.entry(part).or_insert_with(|| Table::new().into()),
            other => return Err(Error::input(format!("the value {other} has no part called `{part}`"))),
        };
    }
    Ok(value)
}

fn has_key_prefix(key: &str, prefix: &str) -> bool {
    key.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
