//! How many ticks or seasons to run.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A count, or `forever`. Text may group digits (`1_000_000`, `1,000,000`) or use an exponent (`1e6`).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Limit(u64);

impl Limit {
    /// Years of running, and still exact as a JavaScript number.
    pub const FOREVER: Limit = Limit((1 << 53) - 1);

    /// Counts beyond [`Limit::FOREVER`] are that.
    pub fn new(count: u64) -> Limit {
        Limit(count).min(Limit::FOREVER)
    }

    pub fn get(self) -> u64 {
        self.0
    }

    /// `None` for forever.
    pub fn finite(self) -> Option<u64> {
        (self != Limit::FOREVER).then_some(self.0)
    }

    pub fn to_toml(self) -> toml::Value {
        self.finite().map_or("forever".into(), |count| toml::Value::Integer(count as i64))
    }
}

impl FromStr for Limit {
    type Err = String;

    fn from_str(text: &str) -> Result<Limit, String> {
        if text.eq_ignore_ascii_case("forever") {
            return Ok(Limit::FOREVER);
        }
        let has_valid_groups = text.split(',').skip(1).all(|group| group.len() == 3);
        match text.replace(['_', ','], "").parse::<f64>() {
            Ok(count) if text.contains('.') && count.fract() == 0.0 && (1.0..1000.0).contains(&count) => {
                Err("a point may mark thousands or a fraction; write a whole number without one".into())
            }
            Ok(count) if has_valid_groups && count >= 0.0 && count.fract() == 0.0 => {
                Ok(Limit::new(count as u64))
            }
            _ => {
                Err(format!("`{}` is neither a whole number from 0 up nor \"forever\"", text.escape_debug()))
            }
        }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.finite() {
            Some(count) => count.fmt(f),
            None => f.pad("forever"),
        }
    }
}

impl Serialize for Limit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_toml().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Limit {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Limit, D::Error> {
        let value = toml::Value::deserialize(deserializer)?;
        value.as_str().map_or_else(|| value.to_string().parse(), str::parse).map_err(de::Error::custom)
    }
}
