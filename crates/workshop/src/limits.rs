//! Validation of numeric options.

use std::ops::RangeInclusive;

use refugium_scenario::format::format_thousands;
use refugium_scenario::{Error, Result};

pub(crate) fn check_range(name: &str, value: u64, range: RangeInclusive<u64>) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    let [value, min, max] = [value, *range.start(), *range.end()].map(format_thousands);
    Err(Error::input(format!("{name} is {value}, but must be from {min} to {max}")))
}
