//! Named regions, which have statistics of their own and no effect on the world.

use refugium_cells::Area;
use refugium_genebank_model::label::Label;
use serde::{Deserialize, Serialize};

use crate::capacity::check_area;
use crate::{Error, Result};

/// One `[[regions]]` section. Regions may overlap.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Region {
    pub name: String,
    pub area: Area,
}

pub const MAX_REGIONS: usize = 256;

pub(crate) fn check_regions(regions: &[Region], world_area: Area) -> Result<()> {
    if regions.len() > MAX_REGIONS {
        let message =
            format!("there are {} regions, but a scenario has at most {MAX_REGIONS}", regions.len());
        return Err(Error::input(message).key(format!("regions.{MAX_REGIONS}")));
    }
    for (index, Region { name, area }) in regions.iter().enumerate() {
        let name_key = format!("regions.{index}.name");
        // The name goes into spreadsheets and pages, as a species' nickname does.
        if Label::sanitize(name, None).nickname.as_ref() != Some(name) {
            let help = "use 1 to 64 characters without < and >, and do not start with a space, =, +, - or @";
            return Err(Error::input("this is not a valid name for a region").help(help).key(name_key));
        }
        if regions[..index].iter().any(|earlier| earlier.name == *name) {
            return Err(Error::input(format!("there is already a region called `{name}`")).key(name_key));
        }
        check_area(*area, world_area).map_err(|error| error.key(format!("regions.{index}.area")))?;
    }
    Ok(())
}
