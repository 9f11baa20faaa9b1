//! The native half of the Python package. Its types are declared in `python/refugium/_native.pyi`.

mod ancestry;
mod bank;
mod bank_methods;
mod columns;
mod convert;
mod error;
mod fitness;
mod genome;
mod grid;
mod habitat;
mod presets;
mod sweep;
mod tables;
mod threads;
mod world;

/// The same as the command's, so that worlds run as fast here.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::ancestry::{find_species, lineage, modes, newick, phylogeny};
    #[pymodule_export]
    use crate::bank::Bank;
    #[pymodule_export]
    use crate::fitness::{measure_fitness, measure_mutants, run_tournament};
    #[pymodule_export]
    use crate::genome::{Genome, founders};
    #[pymodule_export]
    use crate::presets::presets;
    #[pymodule_export]
    use crate::sweep::sweep;
    #[pymodule_export]
    use crate::world::World;

    #[pymodule_export]
    #[expect(non_upper_case_globals, reason = "Python names it")]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
