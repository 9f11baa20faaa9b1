//! What follows from a world's size: whether it is valid, what fits, and how long it runs by default.

use std::collections::HashSet;

use refugium_cells::{self as cells, Area, Placement};

use crate::format::format_thousands;
use crate::kind::WorldKind;
use crate::limit::Limit;
use crate::start::Start;
use crate::{Error, Result};

/// A round number of ticks that takes a few seconds.
pub(crate) fn compute_default_ticks(world: WorldKind, width: u32, height: u32) -> Limit {
    let info = world.info();
    let square_count = u64::from(width) * u64::from(height);
    let ticks = (info.default_square_ticks / square_count).clamp(10, info.max_default_ticks);
    Limit::new(ticks - ticks % 10u64.pow(ticks.ilog10()))
}

pub(crate) fn check_size(world: WorldKind, width: u32, height: u32) -> Result<()> {
    let is_height_at_fault = height == 0 || (width > 0 && height > width);
    let (name, value) = if is_height_at_fault { ("height", height) } else { ("width", width) };
    if world.info().has_animals {
        return refugium_animals::check_size(width, height).map_err(|error| Error::input(error).key(name));
    }
    if !(1..=cells::MAX_SIDE).contains(&value) {
        return Err(cells::Error::Side { name, value }.into());
    }
    Ok(())
}

pub(crate) fn check_area(area: Area, world_area: Area) -> Result<()> {
    if area.size() == 0 {
        let Area { width, height, .. } = area;
        return Err(Error::input(format!(
            "the area is {width} x {height} squares, but must be at least 1 x 1"
        )));
    }
    if area.overlap(world_area) != area {
        let Area { width, height, .. } = world_area;
        return Err(Error::input(cells::Error::AreaOffBoard { area, width, height }));
    }
    Ok(())
}

pub(crate) fn check_animal_count(animal_count: u64, area: Area) -> Result<()> {
    let square_count = area.size() as u64;
    if animal_count > square_count {
        return Err(Error::input(format!(
            "there are more animals ({}) than squares ({})",
            format_thousands(animal_count),
            format_thousands(square_count)
        )));
    }
    Ok(())
}

pub(crate) fn check_cell_capacity(start: &Start, listed: &[Placement], area: Area) -> Result<()> {
    if listed.is_empty() {
        return Ok(start.cells(&[], area).check(area)?);
    }
    let Area { width, height, .. } = area;
    let mut occupied = HashSet::new();
    for (index, &Placement { x, y, .. }) in listed.iter().enumerate() {
        if !area.contains(x, y) {
            let key = format!("cells.{index}.{}", if x >= width { "x" } else { "y" });
            return Err(Error::input(cells::Error::OffBoard { x, y, width, height }).key(key));
        }
        if !occupied.insert((x, y)) {
            return Err(Error::input(cells::Error::Occupied { x, y }).key(format!("cells.{index}.x")));
        }
    }
    Ok(())
}
