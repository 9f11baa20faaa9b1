//! The current branch of a run with its timeline, and the scenarios of its other branches.

use std::collections::HashMap;
use std::time::Duration;

use refugium_animals::Episode;
use refugium_genebank_model::report::Batch;
use refugium_scenario::event::EventEntry;
use refugium_scenario::resolved::Scenario;
use refugium_scenario::resources::BuiltInResources;
use refugium_scenario::{Error, Result};
use refugium_simulation::driver::Clock;
use refugium_simulation::run::Run;
use refugium_simulation::sample::Sample;
use refugium_simulation::world::World;

use crate::branch::{Branch, BranchInfo};
use crate::cache::{CacheVersion, decode_cache, encode_cache};
use crate::lineage::Lineage;
use crate::markers::{Marker, MarkerKind};
use crate::names::SpeciesNames;
use crate::recorder::{BatchResult, Recorder};
use crate::timeline::{Timeline, TimelinePoint};

/// A branch that is left gives up its timeline and keyframes as a *cache*: bytes that the caller may store
/// and pass back, or lose. Without its cache, a branch is recorded again from tick 0.
pub struct History {
    pub names: SpeciesNames,
    pub(crate) recorder: Recorder,
    branch: BranchInfo,
    other_branches: Vec<Branch>,
    last_branch_id: u64,
    reports: Vec<Batch>,
    /// What the caller's cache of the current branch holds.
    cached_version: CacheVersion,
    backfill: Backfill,
}

/// A second run that records the ticks before the timeline's start, for a history that began at a snapshot.
#[derive(Default)]
enum Backfill {
    #[default]
    NotStarted,
    Running(Box<Recorder>),
    Cancelled,
}

impl History {
    pub fn new(run: Run, clock: Clock) -> History {
        let mut names = SpeciesNames::from_scenario(run.scenario());
        let (recorder, result) = Recorder::new(run, &mut names, clock);
        let mut history = History::from_parts(names, recorder, BranchInfo { id: 1, ..BranchInfo::default() });
        history.record_head(result);
        history
    }

    /// `cache` is that of the branch `current_id`. The run may start before that branch's head.
    pub fn restore(
        mut branches: Vec<Branch>,
        current_id: u64,
        last_branch_id: u64,
        cache: Option<&[u8]>,
        clock: Clock,
    ) -> Result<History> {
        let current = branches.remove(find_branch_index(&branches, current_id)?);
        let history = History::open_branch(&current, SpeciesNames::default(), cache, clock)?;
        Ok(History { other_branches: branches, last_branch_id, ..history })
    }

    pub fn run(&self) -> &Run {
        &self.recorder.run
    }

    /// For watching and following, which a jump resets.
    pub fn world_mut(&mut self) -> &mut World {
        self.recorder.run.world_mut()
    }

    /// The earliest tick that a rewind can reach.
    pub fn start_tick(&self) -> u64 {
        self.recorder.timeline.get_start_tick()
    }

    /// The latest tick that the current branch has reached.
    pub fn head_tick(&self) -> u64 {
        self.branch.head_tick
    }

    pub fn branch(&self) -> &BranchInfo {
        &self.branch
    }

    pub fn last_branch_id(&self) -> u64 {
        self.last_branch_id
    }

    /// The latest that was taken; see [`History::refresh_sample`].
    pub fn sample(&self) -> &Sample {
        &self.recorder.sample
    }

    /// At most 1,000, from the start of the timeline to its end.
    pub fn points(&self) -> &[TimelinePoint] {
        &self.recorder.timeline.points
    }

    pub fn lineage(&self) -> &Lineage {
        &self.recorder.timeline.lineage
    }

    /// Restores the last keyframe up to `tick` if `tick` is in the past, or if that keyframe is ahead.
    pub fn jump_towards(&mut self, tick: u64, clock: Clock) {
        let tick = tick.max(self.start_tick());
        if tick < self.run().tick() || self.recorder.keyframes.find_before(tick).tick > self.run().tick() {
            self.recorder.jump_before(tick, clock);
        }
    }

    /// Simulates for one time slice, up to `target_tick` at most. `u64::MAX` is no limit.
    pub fn advance(&mut self, target_tick: u64, clock: Clock) {
        if self.run().tick() < self.head_tick() {
            // These ticks have been reported before.
            self.recorder.advance(target_tick.min(self.head_tick()), &mut self.names, clock);
        } else if self.run().tick() < target_tick {
            let result = self.recorder.advance(target_tick, &mut self.names, clock);
            self.record_head(result);
        }
    }

    /// Samples the current tick. A large world in motion is otherwise sampled only now and then.
    pub fn refresh_sample(&mut self, clock: Clock) {
        self.recorder.refresh_sample(clock);
    }

    /// Returns the reports for the genebank. A replay adds none.
    pub fn take_reports(&mut self) -> Vec<Batch> {
        std::mem::take(&mut self.reports)
    }

    /// Applies a user's action now. In the past it begins a branch, and returns the old branch's cache if
    /// that has changed. `entry` may name no file and no banked species. An error changes nothing.
    pub fn apply_event(&mut self, entry: EventEntry, clock: Clock) -> Result<Option<Vec<u8>>> {
        let tick = self.run().tick();
        let mut old_cache = None;
        if tick == self.head_tick() {
            self.recorder.run.apply_event(entry, &BuiltInResources)?;
        } else {
            let mut run = self.run().clone();
            let mut planned_events = run.future_events().to_vec();
            planned_events.retain(|event| !event.is_manual);
            run.replace_future_events(planned_events)?;
            run.apply_event(entry, &BuiltInResources)?;

            old_cache = self.take_changed_cache(clock);
            self.last_branch_id += 1;
            let info = BranchInfo { id: self.last_branch_id, fork_tick: Some(tick), ..BranchInfo::default() };
            let info = std::mem::replace(&mut self.branch, info);
            self.other_branches.push(Branch { info, scenario: self.run().scenario().clone() });
            self.recorder.truncate();
            self.recorder.run = run;
            self.invalidate_cache();
        }
        if !self.run().is_dead() && self.branch.ending.take().is_some() {
            self.branch.was_revived = true;
        }
        let result = self.recorder.record_batch(tick, &mut self.names, clock);
        self.recorder.reset_driver();
        self.record_head(result);
        Ok(old_cache)
    }

    /// Ordered by id, the current branch included.
    pub fn list_branches(&self) -> Vec<(&BranchInfo, &Scenario)> {
        let mut branches = vec![(&self.branch, self.run().scenario())];
        branches.extend(self.other_branches.iter().map(|branch| (&branch.info, &branch.scenario)));
        branches.sort_by_key(|(info, _)| info.id);
        branches
    }

    /// Makes another branch current, as [`History::restore`] does. Returns the old branch's cache if that
    /// has changed.
    pub fn switch_branch(&mut self, id: u64, cache: Option<&[u8]>, clock: Clock) -> Result<Option<Vec<u8>>> {
        let index = find_branch_index(&self.other_branches, id)?;
        let opened = History::open_branch(&self.other_branches[index], self.names.clone(), cache, clock)?;
        let old_cache = self.take_changed_cache(clock);
        let mut old = std::mem::replace(self, opened);
        old.other_branches[index] =
            Branch { info: old.branch, scenario: old.recorder.run.scenario().clone() };
        self.other_branches = old.other_branches;
        self.last_branch_id = old.last_branch_id;
        self.reports = old.reports;
        Ok(old_cache)
    }

    pub fn delete_branch(&mut self, id: u64) -> Result<()> {
        if id == self.branch.id {
            return Err(Error::input(format!("branch {id} is the current one, so it cannot be deleted")));
        }
        self.other_branches.remove(find_branch_index(&self.other_branches, id)?);
        Ok(())
    }

    /// Returns the current branch's cache, unless it is unchanged since the last one given or returned.
    pub fn take_changed_cache(&mut self, clock: Clock) -> Option<Vec<u8>> {
        let version = CacheVersion::from_recorder(&self.recorder);
        if version == self.cached_version || version.recorded_tick == 0 {
            return None;
        }
        self.cached_version = version;
        self.recorder.store_head(clock);
        Some(encode_cache(&self.recorder))
    }

    /// About how long [`History::take_changed_cache`] takes at least.
    pub fn estimate_cache_cost(&self) -> Duration {
        self.recorder.keyframes.estimate_cost()
    }

    pub fn invalidate_cache(&mut self) {
        self.cached_version = CacheVersion::default();
    }

    /// Returns how much of the run before the timeline's start has been recorded, if that is in progress.
    pub fn get_backfill_fraction(&self) -> Option<f32> {
        match &self.backfill {
            Backfill::NotStarted if self.start_tick() > 0 => Some(0.0),
            Backfill::Running(recorder) => Some(recorder.run.tick() as f32 / self.start_tick() as f32),
            Backfill::NotStarted | Backfill::Cancelled => None,
        }
    }

    /// Spends one time slice on extending the timeline back to tick 0.
    pub fn advance_backfill(&mut self, clock: Clock) {
        let start_tick = self.start_tick();
        let mut recorder = match std::mem::replace(&mut self.backfill, Backfill::Cancelled) {
            Backfill::Running(recorder) => recorder,
            Backfill::NotStarted if start_tick > 0 => {
                let Ok(run) = Run::new(self.run().scenario().clone()) else { return };
                Box::new(Recorder::new(run, &mut self.names, clock).0)
            }
            Backfill::NotStarted | Backfill::Cancelled => return,
        };
        recorder.advance(start_tick, &mut self.names, clock);
        if recorder.run.tick() == start_tick {
            recorder.refresh_sample(clock);
            self.recorder.prepend(*recorder);
        } else if !recorder.run.is_dead() {
            self.backfill = Backfill::Running(recorder);
        }
    }

    pub fn cancel_backfill(&mut self) {
        self.backfill = Backfill::Cancelled;
    }

    /// Keeps an episode in the lineage and gives it a band of its own, however rare it is.
    /// Returns the id of one of its animals, if any is alive.
    pub fn pin_episode(&mut self, episode: Option<u64>) -> Option<u64> {
        self.recorder.pinned_episode = episode;
        let (world, episode) = self.recorder.run.world().animals().zip(episode)?;
        let animal = world.animals().find(|&animal| world.episode_of(animal).id == episode)?;
        self.recorder.timeline.lineage.insert_with_ancestors(world, animal);
        Some(animal.id())
    }

    pub fn build_timeline(&self) -> Timeline {
        self.recorder.timeline.build_timeline(
            self.run().scenario(),
            &self.names,
            self.recorder.pinned_episode,
        )
    }

    /// Returns up to `count` markers up to the current tick, newest first.
    pub fn list_latest_markers(&self, count: usize) -> Vec<Marker> {
        let records = self.recorder.timeline.markers.get_range(0, self.run().tick());
        records.iter().rev().take(count).map(|record| record.to_marker(&self.names)).collect()
    }

    /// Returns the species or task marker of highest priority after `tick`, and the number of the others.
    pub fn find_top_marker_after(&self, tick: u64) -> Option<(Marker, usize)> {
        let records = self.recorder.timeline.markers.get_range(tick.saturating_add(1), self.run().tick());
        let records: Vec<_> = records.iter().filter(|record| record.kind != MarkerKind::Action).collect();
        let top = records.iter().max_by_key(|record| record.get_priority(self.lineage()))?;
        Some((top.to_marker(&self.names), records.len() - 1))
    }

    /// Returns the retained episodes of the phylogeny, each with its nearest ancestor among them.
    pub fn list_phylogeny(&self) -> Vec<(&Episode, Option<u64>)> {
        let mut living = HashMap::new();
        if let Some(world) = self.run().world().animals()
            && world.tick() == self.recorder.recorded_tick
        {
            living.extend(world.episodes().into_iter().map(|episode| (episode.id, episode)));
        }
        let mut rows = Vec::new();
        for node in self.lineage().iter_from(0).filter(|node| node.episode.traced) {
            rows.push((living.get(&node.episode.id).copied().unwrap_or(&node.episode), node.ancestor));
        }
        rows
    }

    fn from_parts(names: SpeciesNames, recorder: Recorder, branch: BranchInfo) -> History {
        History {
            names,
            recorder,
            last_branch_id: branch.id,
            branch,
            other_branches: Vec::new(),
            reports: Vec::new(),
            cached_version: CacheVersion::default(),
            backfill: Backfill::default(),
        }
    }

    fn open_branch(
        branch: &Branch,
        mut names: SpeciesNames,
        cache: Option<&[u8]>,
        clock: Clock,
    ) -> Result<History> {
        for group in branch.scenario.animal_groups() {
            names.insert_group(group);
        }
        let (recorder, cached_version) =
            match cache.and_then(|cache| decode_cache(cache, &branch.scenario, &mut names, clock)) {
                Some(decoded) => decoded,
                None => (
                    Recorder::new(Run::new(branch.scenario.clone())?, &mut names, clock).0,
                    CacheVersion::default(),
                ),
            };
        let info = BranchInfo { event_count: branch.scenario.events.len(), ..branch.info.clone() };
        let mut history = History { cached_version, ..History::from_parts(names, recorder, info) };
        // Another lab may have written a cache that is ahead of this one's record.
        if history.run().tick() > history.head_tick() {
            history.branch.record_head(&history.recorder.run, None);
        }
        Ok(history)
    }

    fn record_head(&mut self, BatchResult { stop, reports }: BatchResult) {
        self.branch.record_head(&self.recorder.run, stop);
        self.reports.extend(reports);
    }
}

fn find_branch_index(branches: &[Branch], id: u64) -> Result<usize> {
    let index = branches.iter().position(|branch| branch.info.id == id);
    index.ok_or_else(|| Error::input(format!("there is no branch {id}")))
}
