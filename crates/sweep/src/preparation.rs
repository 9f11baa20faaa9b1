//! Every check that comes before a sweep's first run, for the command line and for Python.

use std::path::Path;

use refugium_runner::bank::{BankLocation, LazyBank};
use refugium_runner::output_file::OutputGuard;
use refugium_scenario::{Error, Result};

use crate::directory::Sweep;
use crate::effects::check_effects;
use crate::experiment::Experiment;
use crate::plan::Plan;
use crate::tables::{FAILURES, RESULTS, SERIES};

/// Returns the plan and its warnings. Changes no file.
pub fn prepare_plan(
    experiment_path: &Path,
    output_directory: Option<&Path>,
    bank: &LazyBank,
) -> Result<(Plan, Vec<String>)> {
    let experiment = Experiment::read(experiment_path, bank)?;
    let plan = experiment.build_plan()?;
    // An earlier release accepted settings that cannot act, and what it started must still finish.
    let is_started = |directory| Sweep::open(directory).is_ok_and(|sweep| sweep.plan().has_same_runs(&plan));
    let warnings = match check_effects(&experiment, &plan, *bank.location() != BankLocation::None) {
        Ok(warnings) => warnings,
        Err(error) if output_directory.is_some_and(is_started) => vec![error.to_string()],
        Err(error) => return Err(error),
    };
    if let Some(directory) = output_directory {
        let mut guard = OutputGuard::default();
        guard.add_input(experiment_path);
        experiment.list_input_paths().iter().for_each(|path| guard.add_input(path));
        guard.add_bank(bank);
        check_tables_are_not_inputs(directory, &guard)?;
    }
    Ok((plan, warnings))
}

fn check_tables_are_not_inputs(directory: &Path, guard: &OutputGuard) -> Result<()> {
    for path in [RESULTS, SERIES, FAILURES].map(|name| directory.join(name)) {
        if guard.is_input(&path) {
            let error = Error::input(format!("{} is an input of this command", path.display()));
            return Err(error.help("choose another directory for --out"));
        }
    }
    Ok(())
}
