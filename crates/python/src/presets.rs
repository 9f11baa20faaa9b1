//! `refugium.presets`.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use refugium_scenario::presets::Preset;

use crate::error::Result;

/// The built-in scenarios' names, each with what it shows.
#[pyfunction]
pub fn presets(py: Python) -> Result<Bound<PyDict>> {
    let described = PyDict::new(py);
    for name in Preset::names() {
        described.set_item(name, Preset::find(name)?.description())?;
    }
    Ok(described)
}
