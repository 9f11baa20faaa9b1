//! The snapshot from which the runs of a setup start. The sweep's directory holds a copy, so that a Slurm task
//! needs no other file.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use refugium_runner::files::read_snapshot;
use refugium_runner::output_file::write_atomically;
use refugium_scenario::limit::Limit;
use refugium_scenario::resolved::Scenario;
use refugium_scenario::{Error, Result};
use refugium_simulation::run::Run;
use xxhash_rust::xxh3::xxh3_64;

use crate::format::StartSnapshotV1;

const SNAPSHOT_DIRECTORY: &str = "work/snapshots";

#[derive(Clone, Debug)]
pub(crate) struct StartSnapshot {
    /// The same for every snapshot of one world at one tick, whatever its timing and its last tick.
    pub id: u64,
    pub tick: u64,
    /// `None` in a stored plan.
    bytes: Option<Arc<[u8]>>,
}

impl StartSnapshot {
    pub fn from_run(run: &Run) -> StartSnapshot {
        let scenario = Scenario { ticks: Limit::FOREVER, ..run.scenario().clone() };
        let id = xxh3_64((scenario.to_toml() + &run.world().checksum()).as_bytes());
        StartSnapshot { id, tick: run.tick(), bytes: Some(run.snapshot().into()) }
    }

    pub fn from_stored(StartSnapshotV1 { id, tick }: StartSnapshotV1) -> StartSnapshot {
        StartSnapshot { id, tick, bytes: None }
    }

    pub fn to_stored(&self) -> StartSnapshotV1 {
        StartSnapshotV1 { id: self.id, tick: self.tick }
    }

    /// Copies the snapshot into the sweep directory `root`.
    pub fn write_copy(&self, root: &Path) -> Result<()> {
        let path = self.get_path(root);
        let Some(bytes) = &self.bytes else { return Ok(()) };
        if fs::read(&path).is_ok_and(|existing| existing == **bytes) {
            return Ok(());
        }
        let directory = root.join(SNAPSHOT_DIRECTORY);
        fs::create_dir_all(&directory).map_err(|cause| Error::io("write", &directory, cause))?;
        write_atomically(&path, |out| out.write_all(bytes))
    }

    /// Only a stored plan reads the sweep directory `root`.
    pub fn restore_run(&self, root: &Path) -> Result<Run> {
        match &self.bytes {
            Some(bytes) => Run::restore(bytes),
            None => Ok(read_snapshot(&self.get_path(root))?.run),
        }
    }

    fn get_path(&self, root: &Path) -> PathBuf {
        root.join(SNAPSHOT_DIRECTORY).join(format!("{:016x}.snapshot", self.id))
    }
}

/// Makes `run`, which is a restored start snapshot, the replicate of `scenario` that has `seed`.
pub(crate) fn branch_run(run: &mut Run, scenario: &Scenario, seed: u64) -> Result<()> {
    let future_events = scenario.events.get(run.past_events().len()..).unwrap_or_default().to_vec();
    run.set_ticks(scenario.ticks);
    run.reseed(seed)?;
    run.replace_future_events(future_events)
}
