//! One page about a run or a sweep.
//!
//! A [`Report`] holds every figure that the page shows, in a space that does not grow with the run. The
//! page's script, which is built from `web/src/report`, only draws it.

mod page;
mod run;
mod summarize;
mod sweep;

use std::path::Path;

use refugium_ancestry::modes::ModesOptions;
use refugium_history::history::History;
use refugium_runner::output_directory::reader::OutputReader;
use refugium_scenario::{Error, Result};
use refugium_sweep::directory::is_sweep_directory;
use refugium_sweep::tables::RESULTS;
use schemars::JsonSchema;
use serde::Serialize;

use run::RunReport;
use sweep::SweepReport;

#[derive(Serialize, JsonSchema)]
#[serde(tag = "about", rename_all = "snake_case")]
pub enum Report {
    Run(RunReport),
    Sweep(SweepReport),
}

impl Report {
    /// Changes nothing in `directory`, and works while its run or sweep is in progress. `seasons` are those to
    /// report in full; if it is empty, the most notable are.
    pub fn from_directory(directory: &Path, seasons: &[u64], modes: ModesOptions) -> Result<Report> {
        modes.validate()?;
        let canonical = directory.canonicalize().map_err(|cause| Error::io("read", directory, cause))?;
        let title = canonical.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if OutputReader::is_output_directory(directory) {
            return RunReport::from_directory(directory, title, seasons, modes).map(Report::Run);
        }
        if !is_sweep_directory(directory) && !directory.join(RESULTS).exists() {
            return Err(Error::input(format!(
                "{} is not the directory of a run or a sweep",
                directory.display()
            ))
            .help("give the directory that `refugium run` or `refugium sweep` had as --out"));
        }
        if !seasons.is_empty() {
            return Err(Error::input(format!("{} holds a sweep, which has no seasons", directory.display())));
        }
        SweepReport::from_directory(directory, title).map(Report::Sweep)
    }

    /// The current branch of the lab's world, up to its latest tick.
    pub fn from_history(history: &History, title: &str, season: u64) -> Report {
        Report::Run(RunReport::from_history(history, title.into(), season))
    }

    /// The sentences that the page opens with.
    pub fn list_opening_sentences(&self) -> Vec<String> {
        match self {
            Report::Run(run) => run.list_opening_sentences(),
            Report::Sweep(sweep) => sweep.sentences.clone(),
        }
    }

    pub fn to_html(&self) -> String {
        page::render_page(self)
    }
}
