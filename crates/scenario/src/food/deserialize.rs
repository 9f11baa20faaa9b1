//! Reading a layout from a scenario. Serde's untagged enums would only say that no form fits.

use std::fmt;

use refugium_cells::MAX_FOOD;
use schemars::JsonSchema;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::{FoodLayout, FoodOptions};

/// The food on one square.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
#[schemars(!try_from)]
pub struct Amount(#[schemars(range(max = MAX_FOOD))] pub u32);

impl TryFrom<f64> for Amount {
    type Error = String;

    fn try_from(food: f64) -> Result<Self, String> {
        if food < 0.0 {
            Err(format!("a value cannot be negative, and this is {food}"))
        } else if food > MAX_FOOD.into() {
            Err(format!("a value is at most {MAX_FOOD}, and this is {food}"))
        } else if food.fract() != 0.0 {
            Err(format!("a value is a whole number, and {food} is not"))
        } else {
            Ok(Self(food as u32))
        }
    }
}

impl<'de> Deserialize<'de> for FoodLayout {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(LayoutVisitor)
    }
}

struct LayoutVisitor;

impl<'de> Visitor<'de> for LayoutVisitor {
    type Value = FoodLayout;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a number, rows of numbers, a file's name or a pattern")
    }

    fn visit_f64<E: Error>(self, food: f64) -> Result<FoodLayout, E> {
        food.try_into().map(FoodLayout::Even).map_err(E::custom)
    }

    fn visit_i64<E: Error>(self, food: i64) -> Result<FoodLayout, E> {
        self.visit_f64(food as f64)
    }

    fn visit_u64<E: Error>(self, food: u64) -> Result<FoodLayout, E> {
        self.visit_f64(food as f64)
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<FoodLayout, E> {
        Ok(FoodLayout::Named(name.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, rows: A) -> Result<FoodLayout, A::Error> {
        let rows = Vec::<Row>::deserialize(SeqAccessDeserializer::new(rows))?;
        Ok(FoodLayout::Rows(rows.into_iter().map(|Row(row)| row).collect()))
    }

    fn visit_map<A: MapAccess<'de>>(self, settings: A) -> Result<FoodLayout, A::Error> {
        FoodOptions::deserialize(MapAccessDeserializer::new(settings)).map(FoodLayout::Described)
    }
}

struct Row(Vec<Amount>);

impl<'de> Deserialize<'de> for Row {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Row(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Row {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of rows like [[1, 2], [3, 4]]")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, numbers: A) -> Result<Self, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(numbers)).map(Row)
    }
}
