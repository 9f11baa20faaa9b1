//! A plan in its output directory.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use refugium_genebank::Bank;
use refugium_genebank::writer::Writer;
use refugium_genebank_model::draw::SampledSpecies;
use refugium_genebank_model::report::WriteStats;
use refugium_runner::records::names::RecordedSpecies;
use refugium_runner::species_index::SpeciesIndex;
use refugium_scenario::format::format_count;
use refugium_scenario::{Error, Result};
use serde::Serialize;

use crate::artifact::{Artifact, ArtifactIndex};
use crate::checksums::{self, HashingWriter};
use crate::executor::{self, ExecutorOptions, Progress, Workload};
use crate::format::{self, LeaderV1};
use crate::journal::{JOURNAL_DIRECTORY, JournalIndex, RunStatus};
use crate::plan::Plan;
use crate::tables::{self, FAILURES, Failure, RESULTS, SERIES, TableOutputs};

const PLAN: &str = "work/plan.json";
const LOCK: &str = "work/lock";
/// Bounds what one sweep adds to the data directory.
const MAX_INDEXED_RUNS: usize = 100_000;
const TABLES: [&str; 3] = [RESULTS, SERIES, FAILURES];

pub struct Sweep {
    root: PathBuf,
    plan: Plan,
    index: JournalIndex,
    /// Held so that no other process changes the plan.
    lock: Option<File>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SweepStatus {
    #[serde(rename = "runs")]
    pub run_count: usize,
    #[serde(rename = "finished")]
    pub finished_count: usize,
    pub failures: Vec<Failure>,
    /// Finished runs that the experiment no longer includes. They stay in the journals, but not in the tables.
    #[serde(rename = "left_out")]
    pub orphaned_count: usize,
}

pub fn is_sweep_directory(root: &Path) -> bool {
    root.join(PLAN).is_file()
}

/// Whether `root` holds work that is newer than its tables, as it does while the sweep is running.
pub fn has_stale_tables(root: &Path) -> bool {
    let get_modified_time = |path: PathBuf| path.metadata().and_then(|metadata| metadata.modified()).ok();
    let journals = fs::read_dir(root.join(JOURNAL_DIRECTORY)).into_iter().flatten().flatten();
    let sources = journals.map(|entry| entry.path()).chain([root.join(PLAN)]);
    is_sweep_directory(root)
        && sources.filter_map(get_modified_time).max() > get_modified_time(root.join(RESULTS))
}

impl Sweep {
    /// Opens `root` with the plan that it was last given.
    pub fn open(root: &Path) -> Result<Sweep> {
        let plan = Plan::from_stored(format::read_json(&root.join(PLAN))?);
        Ok(Sweep { root: root.into(), plan, index: JournalIndex::scan(root, "")?, lock: None })
    }

    /// Finds which runs of `plan` are in `root` already. Changes no file.
    pub fn inspect(root: &Path, plan: Plan) -> Result<Sweep> {
        Sweep::load_with_plan(root, plan).map(|(sweep, _)| sweep)
    }

    /// Locks `root` and stores `plan` in it. Every run that is there is retained.
    pub fn create(root: &Path, plan: Plan) -> Result<Sweep> {
        let (mut sweep, verified_checksums) = Sweep::load_with_plan(root, plan)?;
        let open_lock = |()| File::options().create(true).append(true).open(root.join(LOCK));
        let lock = fs::create_dir_all(root.join("work")).and_then(open_lock);
        let lock = lock.map_err(|cause| Error::io("write", root, cause))?;
        // Some cluster file systems have no locks. A run that is then executed twice only wastes time.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(Error::input(format!("another sweep is running in {}", root.display())));
        }
        sweep.lock = Some(lock);
        for checksum in verified_checksums {
            checksums::record_checksum(root, checksum)?;
        }
        let mut copied_ids = HashSet::new();
        for start in sweep.plan.combinations.iter().filter_map(|it| it.setup.start.as_ref()) {
            if copied_ids.insert(start.id) {
                start.write_copy(root)?;
            }
        }
        checksums::write_recorded(root, PLAN, |out| format::write_json(out, &sweep.plan.to_stored()))?;
        Ok(sweep)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The indices of the runs that have not finished, or that lack a file which the plan keeps.
    pub fn list_missing_runs(&self) -> Vec<usize> {
        let artifact_index = ArtifactIndex::scan(&self.root);
        let mut reader = self.index.open_reader();
        let mut missing = Vec::new();
        for run_index in 0..self.plan.run_count() {
            let key = self.plan.get_key(run_index);
            let lacks_file = |&artifact: &Artifact| {
                artifact_index.find_path(artifact, key).is_none()
                    && (artifact != Artifact::Leader
                        || matches!(reader.read_status(key), Ok(RunStatus::Finished(it)) if it.has_leader()))
            };
            if !self.index.has_finished(key) || self.plan.artifacts.iter().any(lacks_file) {
                missing.push(run_index);
            }
        }
        missing
    }

    /// Returns when all have ended or `interrupt` is set.
    pub fn execute_missing_runs(
        &mut self,
        options: &ExecutorOptions,
        interrupt: &AtomicBool,
        on_progress: &mut dyn FnMut(Progress),
    ) -> Result<()> {
        let run_indices = &self.list_missing_runs();
        let workload = Workload { root: &self.root, writer_name: "local", plan: &self.plan, run_indices };
        executor::execute_runs(workload, options, interrupt, on_progress)?;
        self.reload_journals()
    }

    pub fn reload_journals(&mut self) -> Result<()> {
        self.index = JournalIndex::scan(&self.root, "")?;
        Ok(())
    }

    /// Writes the tables from the runs so far, unless one of them has been edited.
    pub fn write_tables(&self) -> Result<SweepStatus> {
        for checksum in verify_files(&self.root, Some(self))? {
            checksums::record_checksum(&self.root, checksum)?;
        }
        self.export_tables(&self.root)
    }

    /// Writes the tables into `directory`, and replaces any that are there.
    pub fn export_tables(&self, directory: &Path) -> Result<SweepStatus> {
        let mut reader = self.index.open_reader();
        let mut failures = Vec::new();
        let mut failure_table = Vec::new();
        checksums::write_recorded(directory, RESULTS, |results| {
            let fill_series = |series: &mut dyn Write| {
                let outputs = TableOutputs {
                    results,
                    series,
                    failures: &mut failure_table,
                    has_diagnosis_columns: true,
                };
                let read_status = |run_index| reader.read_status(self.plan.get_key(run_index));
                failures =
                    tables::write_tables(&self.plan, &ArtifactIndex::scan(&self.root), read_status, outputs)?;
                Ok(())
            };
            checksums::write_recorded(directory, SERIES, fill_series).map_err(io::Error::other)
        })?;
        if failures.is_empty() {
            let _ = fs::remove_file(directory.join(FAILURES));
        } else {
            checksums::write_recorded(directory, FAILURES, |out| out.write_all(&failure_table))?;
        }
        let run_count = self.plan.run_count();
        let finished_count = self.count_finished_runs();
        let orphaned_count = self.index.count_finished().saturating_sub(finished_count);
        Ok(SweepStatus { run_count, finished_count, failures, orphaned_count })
    }

    /// Sends the finished runs' reports to `bank`. This is idempotent.
    pub fn send_reports(&self, bank: &Bank) -> Result<WriteStats> {
        let writer = Writer::new(bank.clone());
        let mut reader = self.index.open_reader();
        for run_index in self.plan.iter_in_table_order() {
            let (combination, replicate) = self.plan.get_run(run_index);
            let scenario = combination.setup.get_scenario()?;
            if replicate == 1 && scenario.needs_draw {
                bank.insert_founders(&scenario.rules.habitat(), scenario.world.founders())?;
            }
            if let RunStatus::Finished(outcome) = reader.read_status(self.plan.get_key(run_index))? {
                for batch in outcome.into_batches() {
                    writer.send(batch)?;
                }
            }
        }
        Ok(writer.finish()?)
    }

    /// Adds the leaders that the results name to the user's species index, so that other commands find them.
    pub fn index_leaders(&self) -> Result<()> {
        let mut reader = self.index.open_reader();
        let mut leaders = Vec::new();
        for run_index in 0..self.plan.run_count().min(MAX_INDEXED_RUNS) {
            if let RunStatus::Finished(outcome) = reader.read_status(self.plan.get_key(run_index))?
                && let Some(LeaderV1 { genome, family }) = outcome.extension.and_then(|it| it.leader)
            {
                let (name, family_name) = (outcome.base.commonest, outcome.base.commonest_family);
                let scenario = self.plan.get_run(run_index).0.setup.get_scenario()?;
                leaders.push(RecordedSpecies::new(
                    SampledSpecies { genome, name, family, family_name },
                    scenario,
                ));
            }
        }
        if leaders.is_empty() {
            return Ok(());
        }
        SpeciesIndex::open_default()?.add_named_species(leaders)
    }

    fn count_finished_runs(&self) -> usize {
        (0..self.plan.run_count()).filter(|&index| self.index.has_finished(self.plan.get_key(index))).count()
    }

    /// Also returns the checksums of the files that `plan` may replace.
    fn load_with_plan(root: &Path, mut plan: Plan) -> Result<(Sweep, Vec<u64>)> {
        let stored = if is_sweep_directory(root) { Some(Sweep::open(root)?) } else { None };
        let verified_checksums = verify_files(root, stored.as_ref())?;
        let index = match stored {
            Some(stored) => {
                plan.adopt_setups(stored.plan, &stored.index.collect_setup_ids());
                stored.index
            }
            None => JournalIndex::scan(root, "")?,
        };
        let sweep = Sweep { root: root.into(), plan, index, lock: None };
        let finished_count = sweep.index.count_finished();
        if finished_count > 0 && sweep.count_finished_runs() == 0 {
            let runs = format_count(finished_count as u64, "run");
            let help =
                "the scenario, the seed, the ticks or the settings' names differ; choose another --out";
            return Err(
                Error::input(format!("{} holds {runs} of another experiment", root.display())).help(help)
            );
        }
        Ok((sweep, verified_checksums))
    }

    /// The checksums of the [`TABLES`] as release 0.1.0, which recorded none, would have written them.
    fn compute_legacy_checksums(&self) -> Result<[u64; 3]> {
        // Runs may have ended since then, so those that the table lists as pending are left out.
        let mut is_pending = Vec::new();
        if let Ok(table) = csv::Reader::from_path(self.root.join(RESULTS)) {
            let stop_column = self.plan.varied_keys.len() + 2;
            let rows = table.into_records().map_while(Result::ok);
            is_pending.extend(rows.map(|row| row.get(stop_column) == Some("pending")));
        }
        let mut is_pending = is_pending.into_iter();
        let mut reader = self.index.open_reader();
        let read_status = |run_index| match is_pending.next() {
            Some(true) => Ok(RunStatus::Pending),
            _ => reader.read_status(self.plan.get_key(run_index)),
        };
        let mut writers = TABLES.map(|_| HashingWriter::new(io::sink()));
        let [results, series, failures] = &mut writers;
        let outputs = TableOutputs { results, series, failures, has_diagnosis_columns: false };
        tables::write_tables(&self.plan, &ArtifactIndex::scan(&self.root), read_status, outputs)
            .map_err(Error::system)?;
        Ok(writers.map(|writer| writer.checksum()))
    }
}

/// Refuses if the sweep would replace a file that it did not write as it is now. Returns the files' checksums.
fn verify_files(root: &Path, stored: Option<&Sweep>) -> Result<Vec<u64>> {
    let mut files = Vec::new();
    for name in [PLAN, RESULTS, SERIES, FAILURES] {
        files.extend(checksums::compute_checksum(&root.join(name))?.map(|checksum| (name, checksum)));
    }
    let is_legacy = !checksums::has_checksums(root);
    let mut legacy_checksums = Vec::new();
    for &(name, checksum) in &files {
        if checksums::is_recorded(root, checksum) || (is_legacy && name == PLAN) {
            continue;
        }
        let path = root.join(name);
        let Some(stored) = stored else {
            let error = Error::input(format!("{} would be overwritten", path.display()));
            return Err(error.help("choose another directory for --out"));
        };
        if legacy_checksums.is_empty() {
            legacy_checksums.extend(stored.compute_legacy_checksums()?);
        }
        if !legacy_checksums.contains(&checksum) {
            let message =
                format!("{} is not as the sweep wrote it, and would be overwritten", path.display());
            let help = "rename or delete that file, and repeat the command; no finished run is lost";
            return Err(Error::input(message).help(help));
        }
    }
    Ok(files.into_iter().map(|(_, checksum)| checksum).collect())
}
