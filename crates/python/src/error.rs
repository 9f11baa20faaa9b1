//! Refugium's errors as Python's exceptions.

use pyo3::prelude::*;
use refugium_scenario::error::ErrorKind;

mod exceptions {
    pyo3::import_exception!(refugium.errors, Error);
    pyo3::import_exception!(refugium.errors, InputError);
}

/// Lets `?` take the errors of both sides.
pub struct PyError(PyErr);

pub type Result<T> = std::result::Result<T, PyError>;

impl From<refugium_scenario::Error> for PyError {
    fn from(error: refugium_scenario::Error) -> PyError {
        PyError(match error.kind {
            ErrorKind::Input => exceptions::InputError::new_err(error.to_string()),
            ErrorKind::System | ErrorKind::ClosedPipe => exceptions::Error::new_err(error.to_string()),
        })
    }
}

impl From<PyErr> for PyError {
    fn from(error: PyErr) -> PyError {
        PyError(error)
    }
}

impl From<PyError> for PyErr {
    fn from(error: PyError) -> PyErr {
        error.0
    }
}
