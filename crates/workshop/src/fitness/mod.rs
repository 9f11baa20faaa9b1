//! Selection coefficients, from competition in an established population.

mod assay;
mod comparison;
mod competition;
mod estimator;
mod options;
mod resident;

pub use assay::{Assay, Effect, Fitness, measure_fitness};
pub(crate) use comparison::DescribedAssay;
pub use comparison::{Comparison, Conditions, compare_fitness};
pub use options::AssayOptions;

pub use crate::strain::Strain;
