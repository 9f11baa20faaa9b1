//! The fixture that the test modules share.

mod planning;
mod ranges;
mod resuming;
mod tables;

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use refugium_runner::bank::LazyBank;
use refugium_scenario::Result;
use tempfile::TempDir;

use crate::directory::{Sweep, SweepStatus};
use crate::effects::check_effects;
use crate::executor::ExecutorOptions;
use crate::experiment::Experiment;
use crate::plan::Plan;
use crate::tables::{RESULTS, SERIES};

const ANIMALS: &str = r#"
scenario = "animals"
replicates = 3
ticks = 3000
set = { width = 20, height = 20 }

[vary]
"rules.mutation_rate" = [0, 0.002]
"#;

/// A temporary directory, with the sweep's directory at `out`.
struct Fixture(TempDir);

impl Fixture {
    fn new() -> Fixture {
        Fixture(TempDir::new().unwrap())
    }

    fn get_path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read_file(&self, name: &str) -> String {
        fs::read_to_string(self.get_path("out").join(name)).unwrap()
    }

    fn write_file(&self, name: &str, text: &str) {
        fs::write(self.get_path("out").join(name), text).unwrap();
    }

    fn list_files(&self, directory: &str) -> Vec<PathBuf> {
        self.get_path("out").join(directory).read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
    }

    /// Returns the plan and its warnings.
    fn build_plan(&self, text: &str) -> Result<(Plan, Vec<String>)> {
        fs::write(self.get_path("experiment.toml"), text).unwrap();
        let experiment = Experiment::read(&self.get_path("experiment.toml"), &LazyBank::none())?;
        let plan = experiment.build_plan()?;
        let warnings = check_effects(&experiment, &plan, false)?;
        Ok((plan, warnings))
    }

    fn create_sweep(&self, text: &str) -> Result<Sweep> {
        Sweep::create(&self.get_path("out"), self.build_plan(text)?.0)
    }

    fn run_with_options(&self, text: &str, options: ExecutorOptions) -> SweepStatus {
        let mut sweep = self.create_sweep(text).unwrap();
        sweep.execute_missing_runs(&options, &AtomicBool::new(false), &mut |_| {}).unwrap();
        sweep.write_tables().unwrap()
    }

    fn run_for_tables(&self, text: &str) -> [String; 2] {
        self.run_with_options(text, ExecutorOptions::default());
        self.read_tables()
    }

    fn read_tables(&self) -> [String; 2] {
        [RESULTS, SERIES].map(|name| self.read_file(name))
    }
}

fn parse_rows(table: &str) -> Vec<HashMap<String, String>> {
    csv::Reader::from_reader(table.as_bytes()).deserialize().map(Result::unwrap).collect()
}
