//! Decides when a world is saved and what has changed since the last save.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use refugium_history::throttle::Throttle;
use refugium_scenario::error::{Error, Result};
use refugium_simulation::driver::Clock;

use crate::effect::{TaskOutput, WorldUpdate};
use crate::record::WorldRecordV1;
use crate::world::LabWorld;

/// The most progress that a killed process loses. It is also the delay before a failed save is retried.
const RECORD_INTERVAL: Duration = Duration::from_secs(2);
const MIN_CACHE_INTERVAL: Duration = Duration::from_secs(10);
const CACHE_COST_RATIO: u32 = 100;
const FIRST_CACHE_COST_RATIO: u32 = 50;
/// Limits the wear on a disk overnight.
const MAX_CACHE_BYTES_PER_SECOND: u64 = 500_000;

const DEFAULT_SAVE_HELP: &str = "make that directory writable or free some space; saving resumes by itself";

type Caches = BTreeMap<u64, Arc<[u8]>>;

pub struct Autosave {
    /// The record and the caches of the save in progress.
    in_flight: Option<(WorldRecordV1, Caches)>,
    /// By branch id, until the store has them.
    pending_caches: Caches,
    next_save_time: Duration,
    cache_throttle: Throttle,
    has_scheduled_cache: bool,
    error: Option<Error>,
    cache_error: Option<Error>,
    /// A flush has started a save, so `error` is no older than that flush.
    is_flushing: bool,
}

pub enum FlushStep {
    Start(Box<WorldUpdate>),
    Wait,
    Finished(Result<()>),
}

impl Autosave {
    pub fn new() -> Autosave {
        Autosave {
            in_flight: None,
            pending_caches: BTreeMap::new(),
            next_save_time: Duration::ZERO,
            cache_throttle: Throttle::new(MIN_CACHE_INTERVAL, CACHE_COST_RATIO),
            has_scheduled_cache: false,
            error: None,
            cache_error: None,
            is_flushing: false,
        }
    }

    pub fn has_failed(&self) -> bool {
        self.error.is_some()
    }

    /// A failed save keeps its delay.
    pub fn schedule_save_by(&mut self, time: Duration) {
        if !self.has_failed() {
            self.next_save_time = self.next_save_time.min(time);
        }
    }

    pub fn get_warning(&self) -> Option<Error> {
        match (&self.error, &self.cache_error) {
            (Some(error), _) => Some(
                Error::system(format!("this world is not being saved: {}", error.message))
                    .help(error.help.as_deref().unwrap_or(DEFAULT_SAVE_HELP)),
            ),
            (None, Some(error)) => Some(
                Error::system(format!("this world's snapshots are not being saved: {}", error.message))
                    .help("its scenario is saved, so reopening it replays it from an earlier tick"),
            ),
            (None, None) => None,
        }
    }

    pub fn get_pending_cache(&self, branch_id: u64) -> Option<Arc<[u8]>> {
        self.pending_caches.get(&branch_id).cloned()
    }

    pub fn queue_cache(&mut self, branch_id: u64, cache: Vec<u8>) {
        self.pending_caches.insert(branch_id, cache.into());
    }

    pub fn start_save_if_due(&mut self, world: &mut LabWorld, clock: Clock) -> Option<WorldUpdate> {
        self.is_flushing = false;
        self.start_save(world, false, clock)
    }

    /// Returns the next step in saving everything. The world must not advance until that has finished.
    pub fn flush(&mut self, world: &mut LabWorld, clock: Clock) -> FlushStep {
        if self.in_flight.is_some() {
            return FlushStep::Wait;
        }
        if std::mem::take(&mut self.is_flushing)
            && let Some(error) = &self.error
        {
            return FlushStep::Finished(Err(error.clone()));
        }
        let Some(update) = self.start_save(world, true, clock) else { return FlushStep::Finished(Ok(())) };
        self.is_flushing = true;
        FlushStep::Start(Box::new(update))
    }

    /// Returns the changes to save, if there are any and a save is due or `is_final`.
    fn start_save(&mut self, world: &mut LabWorld, is_final: bool, clock: Clock) -> Option<WorldUpdate> {
        let now = clock();
        if self.in_flight.is_some() || (!is_final && now < self.next_save_time) {
            return None;
        }
        if !std::mem::replace(&mut self.has_scheduled_cache, true) {
            // Until then, replaying a large world costs little more than its cache would.
            self.cache_throttle
                .delay_until(now + world.history.estimate_cache_cost() * FIRST_CACHE_COST_RATIO);
        }
        if (is_final || self.cache_throttle.is_due(now))
            && let Some(cache) = world.history.take_changed_cache(clock)
        {
            self.cache_throttle.record_run(now, clock());
            self.cache_throttle
                .delay_until(now + Duration::from_secs(cache.len() as u64 / MAX_CACHE_BYTES_PER_SECOND));
            self.queue_cache(world.history.branch().id, cache);
        }
        let mut record = world.build_record();
        self.pending_caches.retain(|&id, _| record.branches.iter().any(|branch| branch.id == id));
        if world.stored_record.as_ref() == Some(&record) && self.pending_caches.is_empty() {
            return None;
        }
        let stored_branches = world.stored_record.as_ref().map_or(&[][..], |stored| &stored.branches);
        let mut scenarios = BTreeMap::new();
        for (info, scenario) in world.history.list_branches() {
            let stored = stored_branches.iter().find(|stored| stored.id == info.id);
            if stored.is_none_or(|stored| stored.event_count != info.event_count) {
                scenarios.insert(info.id, scenario.clone());
            }
        }
        record.revision += 1;
        self.in_flight = Some((record.clone(), self.pending_caches.clone()));
        self.next_save_time = now + RECORD_INTERVAL;
        Some(WorldUpdate { id: world.id.clone(), record, scenarios, caches: self.pending_caches.clone() })
    }

    pub fn finish_save(&mut self, world: &mut LabWorld, result: Result<TaskOutput>) {
        let Some((record, caches)) = self.in_flight.take() else { return };
        self.error = None;
        match result {
            Ok(TaskOutput::Saved { cache_error }) => {
                world.stored_record = Some(record);
                if !caches.is_empty() {
                    self.cache_error = cache_error;
                }
                self.pending_caches
                    .retain(|id, cache| caches.get(id).is_none_or(|saved| !Arc::ptr_eq(saved, cache)));
            }
            Ok(TaskOutput::SaveConflict { unused_id }) => {
                world.id = unused_id;
                world.stored_record = None;
                world.history.invalidate_cache();
                self.next_save_time = Duration::ZERO;
            }
            Ok(_) => unreachable!("`SaveWorld` expects `Saved` or `SaveConflict`"),
            Err(error) => self.error = Some(error),
        }
    }
}
