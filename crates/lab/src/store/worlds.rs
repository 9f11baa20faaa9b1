//! Saved worlds, below `lab/`.
//!
//! | Path | Contents |
//! |---|---|
//! | `worlds/ID/world.json` | The record. Writing it commits a save |
//! | `worlds/ID/branch-N.toml` | The scenario that replays a branch |
//! | `worlds/ID/unsent-HASH.json` | Reports that the genebank with that hash of its location may not have had |
//! | `cache/ID.N` | A branch's timeline and snapshots. Only these are ever evicted |
//! | `ID.json`, `ID.snapshot` | A world saved by release 0.1.0. Once opened, it is saved as above |

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use refugium_genebank_model::report::Batch;
use refugium_scenario::error::{Error, Result};
use refugium_scenario::resolved::Scenario;
use refugium_session::effect::WorldUpdate;
use refugium_session::protocol::frame::WorldSummary;
use refugium_session::record::WorldRecordV1;
use refugium_session::world::{LabWorld, StoredWorld};
use refugium_simulation::driver::Clock;

use super::legacy;
use crate::platform::{Access, Storage, Transaction};

const HINT_PATH: &str = "lab/hint-seen";
const CACHE_DIRECTORY: &str = "lab/cache";
/// Makes checking a revision and writing the next one atomic.
const RECORD_ACCESS: Access = Access::Write { lock_path: "lab/lock" };
const CACHE_ACCESS: Access = Access::Write { lock_path: "lab/cache-lock" };

pub struct WorldStore<'a, S> {
    storage: &'a S,
    pub max_cache_bytes: u64,
}

#[derive(Debug, PartialEq)]
pub enum SaveOutcome {
    /// The world is saved even if a cache could not be.
    Saved { cache_error: Option<Error> },
    /// Nothing was written, because another lab has changed or deleted the world.
    Conflict,
}

impl<'a, S: Storage> WorldStore<'a, S> {
    pub fn new(storage: &'a S) -> WorldStore<'a, S> {
        WorldStore { storage, max_cache_bytes: S::MAX_CACHE_BYTES }
    }

    /// Newest first. A record that cannot be read is listed too, with the error as its ending.
    pub async fn list_worlds(&self) -> Vec<WorldSummary> {
        let Ok(files) = self.storage.begin_transaction(Access::Read).await else { return Vec::new() };
        let mut worlds = BTreeMap::new();
        for entry in files.list_directory("lab").await.unwrap_or_default() {
            if let Some(id) = entry.name.strip_suffix(".json") {
                worlds.extend(legacy::read_summary(&files, id).await.map(|summary| (id.to_owned(), summary)));
            }
        }
        for entry in files.list_directory("lab/worlds").await.unwrap_or_default() {
            let id = entry.name;
            let summary = match self.read_record(&files, &id).await {
                Ok(Some(record)) => record.to_summary(&id),
                Ok(None) => continue,
                Err(error) => WorldSummary {
                    id: id.clone(),
                    series_id: id.clone(),
                    title: "unreadable".into(),
                    ending: Some(error.message),
                    ..WorldSummary::default()
                },
            };
            worlds.insert(id, summary);
        }
        let mut worlds: Vec<_> = worlds.into_values().rev().collect();
        worlds.sort_by(|a, b| b.saved_at.total_cmp(&a.saved_at));
        worlds
    }

    /// Also returns the reports to send again to the genebank at `bank`.
    pub async fn load_world(&self, id: &str, bank: &str, clock: Clock<'_>) -> Result<(LabWorld, Vec<Batch>)> {
        let directory = get_world_directory(id)?;
        let files = self.storage.begin_transaction(Access::Read).await?;
        let Some(record) = self.read_record(&files, id).await? else {
            let summary = legacy::read_summary(&files, id).await.ok_or_else(missing_world_error)?;
            let snapshot = self.read_required_file(&files, &format!("lab/{id}.snapshot")).await?;
            return legacy::load_world(summary, &snapshot, clock);
        };
        let mut scenarios = BTreeMap::new();
        for branch in &record.branches {
            let path = get_scenario_path(&directory, branch.id);
            let bytes = self.read_required_file(&files, &path).await?;
            let scenario =
                Scenario::from_toml(&self.storage.format_path(&path), &String::from_utf8_lossy(&bytes))?;
            scenarios.insert(branch.id, scenario);
        }
        let unsent = files.read_file(&get_unsent_path(&directory, bank)).await?.unwrap_or_default();
        let cache = self.load_cache(id, record.current_branch_id).await;
        let world = LabWorld::restore(id.into(), StoredWorld { record, scenarios }, cache.as_deref(), clock)?;
        Ok((world, serde_json::from_slice(&unsent).unwrap_or_default()))
    }

    /// Returns `None` for a cache that is evicted or fails its checksum.
    pub async fn load_cache(&self, id: &str, branch_id: u64) -> Option<Vec<u8>> {
        let files = self.storage.begin_transaction(Access::Read).await.ok()?;
        zstd::decode_all(&*files.read_file(&get_cache_path(id, branch_id)).await.ok()??).ok()
    }

    /// `unsent` has the location of the world's genebank, and the reports that it may not have.
    pub async fn save_world(
        &self,
        update: WorldUpdate,
        unsent: Option<&(String, Vec<Batch>)>,
    ) -> Result<SaveOutcome> {
        let WorldUpdate { id, mut record, scenarios, caches } = update;
        let directory = get_world_directory(&id)?;
        let files = self.storage.begin_transaction(RECORD_ACCESS).await?;
        let stored = self.read_record(&files, &id).await?;
        if !record.is_successor_of(stored.as_ref()) {
            return Ok(SaveOutcome::Conflict);
        }
        for (&branch_id, scenario) in &scenarios {
            files.write_file(&get_scenario_path(&directory, branch_id), scenario.to_toml().as_bytes())?;
        }
        if let Some((bank, batches)) = unsent {
            let path = get_unsent_path(&directory, bank);
            if batches.is_empty() {
                files.remove_file(&path)?;
            } else {
                files.write_file(&path, &serde_json::to_vec(batches).map_err(Error::system)?)?;
            }
        }
        record.saved_at = self.storage.read_unix_time().as_secs_f64();
        files.write_file(
            &get_record_path(&directory),
            &serde_json::to_vec_pretty(&record).map_err(Error::system)?,
        )?;
        for old in stored.iter().flat_map(|stored| &stored.branches) {
            if record.branches.iter().all(|branch| branch.id != old.id) {
                // The user deleted this branch. A file that stays behind is never read.
                let _ = files.remove_file(&get_scenario_path(&directory, old.id));
                let _ = files.remove_file(&get_cache_path(&id, old.id));
            }
        }
        files.commit().await?;
        for (&branch_id, cache) in &caches {
            if let Err(error) = self.save_cache(&get_cache_path(&id, branch_id), cache).await {
                return Ok(SaveOutcome::Saved { cache_error: Some(error) });
            }
        }
        Ok(SaveOutcome::Saved { cache_error: None })
    }

    pub async fn delete_worlds(&self, ids: &[String]) -> Result<()> {
        let files = self.storage.begin_transaction(RECORD_ACCESS).await?;
        for id in ids {
            let directory = get_world_directory(id)?;
            for extension in ["json", "snapshot"] {
                files.remove_file(&format!("lab/{id}.{extension}"))?;
            }
            files.remove_file(&get_record_path(&directory))?;
            files.remove_directory(&directory)?;
        }
        let ids: BTreeSet<&str> = ids.iter().map(String::as_str).collect();
        for entry in files.list_directory(CACHE_DIRECTORY).await.unwrap_or_default() {
            if entry.name.rsplit_once('.').is_some_and(|(id, _)| ids.contains(id)) {
                files.remove_file(&format!("{CACHE_DIRECTORY}/{}", entry.name))?;
            }
        }
        files.commit().await
    }

    pub async fn has_seen_hint(&self) -> bool {
        let Ok(files) = self.storage.begin_transaction(Access::Read).await else { return false };
        matches!(files.read_file(HINT_PATH).await, Ok(Some(_)))
    }

    pub async fn record_hint_seen(&self) -> Result<()> {
        let files = self.storage.begin_transaction(RECORD_ACCESS).await?;
        files.write_file(HINT_PATH, &[])?;
        files.commit().await
    }

    async fn read_record(&self, files: &S::Transaction, id: &str) -> Result<Option<WorldRecordV1>> {
        let path = get_record_path(&get_world_directory(id)?);
        let Some(bytes) = files.read_file(&path).await? else { return Ok(None) };
        WorldRecordV1::from_json(&bytes).map(Some).map_err(|error| Error {
            message: format!("cannot read {}: {}", self.storage.format_path(&path), error.message),
            ..error
        })
    }

    async fn read_required_file(&self, files: &S::Transaction, path: &str) -> Result<Vec<u8>> {
        let bytes = files.read_file(path).await?;
        bytes.ok_or_else(|| Error::input(format!("{} is missing", self.storage.format_path(path))))
    }

    /// Also deletes the least recently written of the other caches, as far as they exceed the limit.
    async fn save_cache(&self, path: &str, cache: &[u8]) -> Result<()> {
        let compressed = compress_cache(cache).map_err(Error::system)?;
        let files = self.storage.begin_transaction(CACHE_ACCESS).await?;
        let mut entries = files.list_directory(CACHE_DIRECTORY).await?;
        entries.sort_by(|a, b| b.modified_at.total_cmp(&a.modified_at));
        let mut total_bytes = compressed.len() as u64;
        for entry in entries {
            let other_path = format!("{CACHE_DIRECTORY}/{}", entry.name);
            if other_path == path {
                continue;
            }
            total_bytes += entry.byte_count;
            if total_bytes > self.max_cache_bytes {
                let _ = files.remove_file(&other_path);
            }
        }
        files.write_file(path, &compressed)?;
        files.commit().await
    }
}

fn compress_cache(cache: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1)?;
    encoder.include_checksum(true)?;
    encoder.write_all(cache)?;
    encoder.finish()
}

/// `id` comes from a client, so it must not lead out of the store.
fn get_world_directory(id: &str) -> Result<String> {
    if id.is_empty() || !id.chars().all(|c| c.is_alphanumeric() || " -_()".contains(c)) {
        return Err(missing_world_error());
    }
    Ok(format!("lab/worlds/{id}"))
}

fn get_cache_path(id: &str, branch_id: u64) -> String {
    format!("{CACHE_DIRECTORY}/{id}.{branch_id}")
}

fn get_record_path(world_directory: &str) -> String {
    format!("{world_directory}/world.json")
}

fn get_scenario_path(world_directory: &str, branch_id: u64) -> String {
    format!("{world_directory}/branch-{branch_id}.toml")
}

/// One file for each genebank, so that reopening a world after a join sends nothing to the wrong one.
fn get_unsent_path(world_directory: &str, bank: &str) -> String {
    format!("{world_directory}/unsent-{}.json", &blake3::hash(bank.as_bytes()).to_hex()[..16])
}

fn missing_world_error() -> Error {
    Error::input("there is no such saved world")
}
