//! `refugium.Bank`, which a `World` draws from. Its methods, which take a `World`, are in `bank_methods`.

use pyo3::prelude::*;
use refugium_runner::bank::LazyBank;

use crate::convert::text_of_path;
use crate::error::Result;

/// A genebank: a file, which is created if need be, a URL, or by default the command line's own.
///
/// A habitat is named as habitats() spells it, or by a preset or a scenario file.
#[pyclass(frozen, module = "refugium")]
pub struct Bank {
    pub lazy_bank: LazyBank,
    pub bank: refugium_genebank::Bank,
}

/// From a `Bank`, or from what one is made of.
pub fn to_lazy_bank(bank: &Bound<PyAny>) -> Result<LazyBank> {
    match bank.cast::<Bank>() {
        Ok(bank) => Ok(bank.get().lazy_bank.clone()),
        Err(_) => Ok(LazyBank::parse(Some(&text_of_path(bank)?))?),
    }
}
