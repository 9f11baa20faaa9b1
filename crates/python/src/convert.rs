//! Python's values as Refugium's, and back.

use std::path::PathBuf;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyMapping, PyString, PyTuple};
use refugium_cells::Area;
use refugium_runner::bank::LazyBank;
use refugium_runner::source::{NativeResources, Overrides, Source};
use refugium_scenario::Error;
use refugium_scenario::config::ScenarioConfig;
use refugium_scenario::limit::Limit;
use toml::{Table, Value};

use crate::error::{PyError, Result};

/// Deeper than any scenario, and what stops a dict that holds itself.
const MAX_DEPTH: usize = 16;

/// A scenario as the caller gave it. No file has been read yet.
pub struct Origin {
    given: InputValue,
    overrides: Overrides,
}

enum InputValue {
    Name(String),
    Toml(String),
}

impl Origin {
    /// `source` is a dict, or what the command line takes. `set` is its `--set`.
    pub fn new(
        source: Option<&Bound<PyAny>>,
        default: &str,
        set: Option<&Bound<PyMapping>>,
        seed: Option<u64>,
    ) -> Result<Origin> {
        let given = match source.map(|source| (source, source.cast::<PyMapping>())) {
            None => InputValue::Name(default.into()),
            Some((_, Ok(settings))) => InputValue::Toml(table(settings)?.to_string()),
            Some((path, Err(_))) => InputValue::Name(text_of_path(path)?),
        };
        let set = set.map(table).transpose()?.unwrap_or_default();
        let set = set.iter().map(|(key, value)| format!("{key}={value}")).collect();
        Ok(Origin { given, overrides: Overrides { seed, ticks: None, set } })
    }

    /// Paths in Python's values are relative to the current directory.
    pub fn open(&self, bank: &LazyBank) -> refugium_scenario::Result<Source> {
        let source = match &self.given {
            InputValue::Name(name) => Source::open(name, bank)?,
            InputValue::Toml(text) => Source::Config(
                ScenarioConfig::parse("the dict, as TOML", text)?,
                NativeResources::new("", bank),
            ),
        };
        let Source::Snapshot(mut snapshot) = source else { return source.apply_overrides(&self.overrides) };
        self.overrides.apply_to_run(&mut snapshot.run, &NativeResources::new("", bank), &mut |_| {})?;
        Ok(Source::Snapshot(snapshot))
    }

    /// As [`Origin::open`] without a genebank, and also takes a habitat's name.
    pub fn open_habitat(&self) -> refugium_scenario::Result<Source> {
        match &self.given {
            InputValue::Name(name) => Source::open_habitat(name)?.apply_overrides(&self.overrides),
            InputValue::Toml(_) => self.open(&LazyBank::none()),
        }
    }
}

/// Any sequence of x, y, width and height.
pub struct Rectangle(pub Area);

impl FromPyObject<'_, '_> for Rectangle {
    type Error = PyError;

    fn extract(given: Borrowed<PyAny>) -> Result<Rectangle> {
        let unfit = |_| Error::input("an area is (x, y, width, height), in whole numbers from 0 up");
        let [x, y, width, height] = given.extract::<[u32; 4]>().map_err(unfit)?;
        Ok(Rectangle(Area { x, y, width, height }))
    }
}

pub fn text_of_path(path: &Bound<PyAny>) -> Result<String> {
    Ok(path.extract::<PathBuf>()?.to_string_lossy().into())
}

/// As on the command line, `1e6` and `"forever"` will do.
pub fn limit(ticks: &Bound<PyAny>) -> Result<Limit> {
    Ok(ticks.str()?.to_cow()?.parse().map_err(Error::input)?)
}

/// A key whose value is `None` is left out.
pub fn table(settings: &Bound<PyMapping>) -> Result<Table> {
    table_at(settings, 0)
}

pub fn keywords(given: Option<&Bound<PyDict>>) -> Result<Table> {
    given.map_or_else(|| Ok(Table::new()), |given| table(given.as_mapping()))
}

pub fn value(object: &Bound<PyAny>) -> Result<Value> {
    value_at(object, 0)
}

/// What `--json` would print, as dicts and lists.
pub fn from_json(py: Python, result: &impl serde::Serialize) -> Result<Py<PyAny>> {
    loads(py, &serde_json::to_vec(result).map_err(Error::system)?)
}

pub fn loads(py: Python, json: &[u8]) -> Result<Py<PyAny>> {
    Ok(py.import("json")?.call_method1("loads", (json,))?.unbind())
}

fn table_at(settings: &Bound<PyMapping>, depth: usize) -> Result<Table> {
    let mut table = Table::new();
    for item in settings.items()? {
        let (key, object): (String, Bound<PyAny>) = item.extract()?;
        if !object.is_none() {
            table.insert(key, value_at(&object, depth + 1)?);
        }
    }
    Ok(table)
}

fn value_at(object: &Bound<PyAny>, depth: usize) -> Result<Value> {
    Ok(if depth > MAX_DEPTH {
        Err(Error::input(format!("settings nest at most {MAX_DEPTH} deep")))?
    } else if object.is_instance_of::<PyBool>() {
        Value::Boolean(object.extract()?)
    } else if object.is_instance_of::<PyInt>() {
        Value::Integer(object.extract().map_err(|_| Error::input(format!("{object} is too large a number")))?)
    } else if object.is_instance_of::<PyFloat>() {
        Value::Float(object.extract()?)
    } else if object.is_instance_of::<PyString>()
        || object.get_type().fully_qualified_name()? == "refugium.Genome"
    {
        Value::String(object.str()?.to_cow()?.into())
    } else if object.is_instance_of::<PyList>() || object.is_instance_of::<PyTuple>() {
        Value::Array(object.try_iter()?.map(|item| value_at(&item?, depth + 1)).collect::<Result<_>>()?)
    } else if let Ok(settings) = object.cast::<PyMapping>() {
        Value::Table(table_at(settings, depth)?)
    } else if object.hasattr("tolist")? {
        // NumPy's arrays and numbers.
        value_at(&object.call_method0("tolist")?, depth + 1)?
    } else if object.hasattr("__fspath__")? {
        Value::String(text_of_path(object)?)
    } else {
        Err(PyTypeError::new_err(format!("a setting cannot be of type {}", object.get_type().name()?)))?
    })
}
