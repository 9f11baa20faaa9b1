//! The world in which the workshop's functions test a genome.

use pyo3::prelude::*;
use pyo3::types::PyMapping;
use refugium_runner::source::Source;
use refugium_scenario::Error;
use refugium_workshop::habitat::Habitat;
use refugium_workshop::subject::{DefaultWorld, GenomeUnderTest, choose_default_world};

use crate::convert::Origin;
use crate::error::Result;

/// `world` and `set` are the command's `--world` and `--set`. `world` may also be a dict.
pub fn load_habitat(
    py: Python,
    subjects: &[GenomeUnderTest],
    world: Option<&Bound<PyAny>>,
    set: Option<&Bound<PyMapping>>,
) -> Result<Habitat> {
    let mut default_name = "";
    if world.is_none() {
        match choose_default_world(subjects)? {
            DefaultWorld::Named(name) => default_name = name,
            DefaultWorld::Home(habitat) => return refuse_changes(*habitat, set),
        }
    }
    let origin = Origin::new(world, default_name, set, None)?;
    Ok(py.detach(|| match origin.open_habitat()? {
        Source::Config(config, resources) => Habitat::from_config(&config, &resources),
        Source::Snapshot(snapshot) => Habitat::from_run(&snapshot.run),
    })?)
}

/// Returns `habitat`, which is that of a World, unless `set` has a key.
pub fn refuse_changes(habitat: Habitat, set: Option<&Bound<PyMapping>>) -> Result<Habitat> {
    if set.map_or(Ok(false), |set| set.is_truthy())? {
        let error = Error::input("`set` cannot change the rules of a World");
        return Err(error.help("give a preset, a habitat, a scenario or a snapshot as `world`").into());
    }
    Ok(habitat)
}
