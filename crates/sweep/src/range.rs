//! A range in `[vary]`, which stands for a list of numbers.

use refugium_scenario::document::deserialize_value;
use refugium_scenario::format::format_thousands;
use refugium_scenario::{Error, Result};
use serde::Deserialize;
use toml::Value;

const MAX_VALUE_COUNT: u64 = 100_000;
/// Few enough to drop rounding errors, so that a range and the typed list give the same seeds.
const LINEAR_DIGITS: usize = 12;
/// Few enough that no platform's `powf` changes a value.
const LOG_DIGITS: usize = 6;
/// Up to this, `f64` holds every integer.
const MAX_MAGNITUDE: f64 = 9e15;
/// The fraction of a step by which the last value may miss `to` through rounding.
const STEP_TOLERANCE: f64 = 1e-9;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Range {
    from: f64,
    to: f64,
    step: Option<f64>,
    count: Option<u64>,
    #[serde(default)]
    scale: Scale,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Scale {
    #[default]
    Linear,
    Log,
}

/// No setting has a part called `from` or `to`.
pub(crate) fn is_range(value: &Value) -> bool {
    value.get("from").is_some() || value.get("to").is_some()
}

/// The numbers from `from` up or down to `to`. Whole numbers become integers.
pub(crate) fn expand_range(value: &Value) -> Result<Vec<Value>> {
    let Range { from, to, step, count, scale } = deserialize_value(value.clone())?;
    if ![from, to].iter().all(|end| end.abs() <= MAX_MAGNITUDE) {
        return Err(Error::input(format!("`from` and `to` must be within ±{MAX_MAGNITUDE:e}")));
    }
    let has_integer_ends = value["from"].is_integer() && value["to"].is_integer();
    let mut numbers = match (scale, step, count) {
        (Scale::Linear, Some(step), None) => list_by_step(from, to, step)?,
        (Scale::Linear, None, None) if has_integer_ends => list_by_step(from, to, 1.0)?,
        (Scale::Linear, None, Some(count)) => {
            check_count(count)?;
            list_linear(from, (to - from) / (count - 1) as f64, count)
        }
        (Scale::Linear, ..) => return Err(Error::input("a range needs exactly one of `step` and `count`")),
        (Scale::Log, None, Some(count)) => list_logarithmic(from, to, count, has_integer_ends)?,
        (Scale::Log, ..) => {
            return Err(Error::input("a range with scale = \"log\" takes `count`, not `step`"));
        }
    };
    numbers.dedup();
    let to_value = |number: f64| if number.fract() == 0.0 { (number as i64).into() } else { number.into() };
    Ok(numbers.into_iter().map(to_value).collect())
}

fn list_by_step(from: f64, to: f64, step: f64) -> Result<Vec<f64>> {
    if !(step.is_finite() && step > 0.0) {
        return Err(Error::input(format!("step is {step}, but must be above 0")));
    }
    let count = (((to - from).abs() / step + STEP_TOLERANCE) as u64).saturating_add(1);
    if count > MAX_VALUE_COUNT {
        return Err(Error::input(format!(
            "a range has at most {} values",
            format_thousands(MAX_VALUE_COUNT)
        )));
    }
    Ok(list_linear(from, step.copysign(to - from), count))
}

fn list_linear(from: f64, step: f64, count: u64) -> Vec<f64> {
    let mut numbers = vec![from];
    for index in 1..count {
        let number = from + step * index as f64;
        if number.abs() < step.abs() * STEP_TOLERANCE {
            numbers.push(0.0);
        } else if number.fract() == 0.0 {
            numbers.push(number);
        } else {
            numbers.push(round_to_digits(number, LINEAR_DIGITS));
        }
    }
    numbers
}

fn list_logarithmic(from: f64, to: f64, count: u64, is_integer: bool) -> Result<Vec<f64>> {
    check_count(count)?;
    if from <= 0.0 || to <= 0.0 {
        return Err(Error::input("with scale = \"log\", `from` and `to` must be above 0")
            .help("to include 0, list it beside the range: [0, { from = …, to = … }]"));
    }
    let mut numbers = vec![from];
    for index in 1..count - 1 {
        let number = round_to_digits(from * (to / from).powf(index as f64 / (count - 1) as f64), LOG_DIGITS);
        numbers.push(if is_integer { number.round() } else { number });
    }
    numbers.push(to);
    Ok(numbers)
}

fn check_count(count: u64) -> Result<()> {
    if (2..=MAX_VALUE_COUNT).contains(&count) {
        return Ok(());
    }
    Err(Error::input(format!(
        "count is {count}, but must be from 2 to {}",
        format_thousands(MAX_VALUE_COUNT)
    )))
}

fn round_to_digits(number: f64, significant_digits: usize) -> f64 {
    format!("{number:.*e}", significant_digits - 1).parse().expect("a formatted number parses")
}
