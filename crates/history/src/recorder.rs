//! Advances one run with the driver, and records its timeline and keyframes.

use std::time::Duration;

use refugium_genebank_model::report::Batch;
use refugium_scenario::Result;
use refugium_scenario::event::{Action, TimedEvent};
use refugium_scenario::resolved::Scenario;
use refugium_simulation::driver::{Clock, Driver};
use refugium_simulation::events::RunEvents;
use refugium_simulation::run::Run;
use refugium_simulation::sample::Sample;
use refugium_simulation::season::{SeasonPolicy, StopReason};
use refugium_simulation::sink::{RunSink, RunView};

use crate::keyframes::{Keyframe, Keyframes};
use crate::names::SpeciesNames;
use crate::throttle::Throttle;
use crate::timeline::TimelineStore;

/// A WebAssembly module never returns memory, and often runs on a small machine.
const MAX_KEYFRAME_BYTES: usize = if cfg!(target_family = "wasm") { 64 << 20 } else { 384 << 20 };
const SAMPLE_COUNT_WITH_TARGET: u64 = 200;
const SAMPLE_COUNT_WITHOUT_TARGET: u64 = 60;
/// Simulating takes at least this many times as long as the samples that are due by time.
const SAMPLE_COST_RATIO: u32 = 80;

pub(crate) struct Recorder {
    pub run: Run,
    pub timeline: TimelineStore,
    /// Never empty. If the run is before `recorded_tick`, the last is at `recorded_tick`.
    pub keyframes: Keyframes,
    pub max_keyframe_bytes: usize,
    /// The timeline covers the ticks up to this one, so running them again is a replay.
    pub recorded_tick: u64,
    /// The latest that was taken, which in a large world can be some batches old.
    pub sample: Sample,
    /// An episode that pruning must retain.
    pub pinned_episode: Option<u64>,
    driver: Driver<'static>,
    /// The simulation time from the first keyframe to the run's tick.
    compute_time: Duration,
    sample_throttle: Throttle,
}

pub(crate) struct BatchResult {
    pub stop: Option<StopReason>,
    pub reports: Vec<Batch>,
}

impl Recorder {
    /// The timeline starts at the current tick of `run`.
    pub fn new(mut run: Run, names: &mut SpeciesNames, clock: Clock) -> (Recorder, BatchResult) {
        run.world_mut().track_numbers();
        let mut recorder = Recorder::from_parts(run, TimelineStore::default(), Keyframes::default());
        let result = recorder.record_batch(recorder.recorded_tick, names, clock);
        recorder.store_head(clock);
        (recorder, result)
    }

    /// `run` is at the last recorded tick.
    pub fn from_parts(run: Run, timeline: TimelineStore, keyframes: Keyframes) -> Recorder {
        Recorder {
            recorded_tick: run.tick(),
            sample: run.sample(),
            compute_time: keyframes.frames.last().map_or(Duration::ZERO, |frame| frame.compute_time),
            run,
            timeline,
            keyframes,
            max_keyframe_bytes: MAX_KEYFRAME_BYTES,
            pinned_episode: None,
            driver: Driver::new_interactive(SeasonPolicy::OPEN_ENDED),
            sample_throttle: Throttle::new(Duration::ZERO, SAMPLE_COST_RATIO),
        }
    }

    /// Runs one batch towards `target_tick`, where `u64::MAX` is no target.
    pub fn advance(&mut self, target_tick: u64, names: &mut SpeciesNames, clock: Clock) -> BatchResult {
        let start_time = clock();
        let result = if self.run.tick() < self.recorded_tick {
            let mut sink = ReplaySink(&mut self.timeline);
            let stop = self.driver.advance(
                &mut self.run,
                target_tick.min(self.recorded_tick),
                &mut [&mut sink],
                clock,
            );
            BatchResult { stop: stop.expect("the sink never fails"), reports: Vec::new() }
        } else {
            self.record_batch(target_tick, names, clock)
        };
        self.compute_time += clock() - start_time;
        if self.keyframes.is_due(self.run.tick(), self.compute_time) {
            self.take_keyframe(clock);
        }
        let is_sample_due = result.stop.is_some() || self.sample_throttle.is_due(clock());
        if is_sample_due && self.sample.tick != self.run.tick() {
            self.refresh_sample(clock);
        }
        result
    }

    /// With `target_tick = run.tick()`, this only records the events that are pending.
    pub fn record_batch(&mut self, target_tick: u64, names: &mut SpeciesNames, clock: Clock) -> BatchResult {
        let mut sink = TimelineSink { timeline: &mut self.timeline, names, target_tick, reports: Vec::new() };
        let stop = self.driver.advance(&mut self.run, target_tick, &mut [&mut sink], clock);
        let reports = sink.reports;
        self.recorded_tick = self.run.tick();
        let keyframe_episodes = self.keyframes.frames.iter().flat_map(|frame| frame.episodes.iter().copied());
        self.timeline.compact(keyframe_episodes.chain(self.pinned_episode));
        BatchResult { stop: stop.expect("the sink never fails"), reports }
    }

    pub fn refresh_sample(&mut self, clock: Clock) {
        let start_time = clock();
        self.sample = self.run.sample();
        if self.run.tick() == self.recorded_tick {
            self.timeline.record_sample(self.sample, (&self.run).into());
        }
        self.sample_throttle.record_run(start_time, clock());
    }

    pub fn take_keyframe(&mut self, clock: Clock) {
        let start_time = clock();
        let keyframe = Keyframe {
            tick: self.run.tick(),
            compute_time: self.compute_time,
            state: self.run.serialize_state().into(),
            episodes: self.timeline.lineage.take_census((&self.run).into()).into_keys().collect(),
        };
        self.keyframes.insert(keyframe, clock() - start_time);
        self.keyframes.evict_to_budget(self.max_keyframe_bytes, usize::MAX);
    }

    /// Ensures a sample and a keyframe at `recorded_tick`.
    pub fn store_head(&mut self, clock: Clock) {
        if self.run.tick() == self.recorded_tick {
            self.refresh_sample(clock);
            self.take_keyframe(clock);
        }
    }

    /// Moves the run to the last keyframe at or before `tick`.
    pub fn jump_before(&mut self, tick: u64, clock: Clock) {
        self.store_head(clock);
        let keyframe = self.keyframes.find_before(tick);
        self.compute_time = keyframe.compute_time;
        let run = restore_keyframe(keyframe, self.run.scenario());
        self.run = run.expect("this program wrote the keyframe, or read a later one of the same cache");
        self.reset_driver();
    }

    /// Removes what happened after the current tick.
    pub fn truncate(&mut self) {
        self.recorded_tick = self.run.tick();
        self.keyframes.frames.retain(|frame| frame.tick <= self.recorded_tick);
        self.timeline.truncate((&self.run).into());
    }

    /// Extends the timeline and the keyframes backwards. `earlier` has reached this one's first tick.
    pub fn prepend(&mut self, mut earlier: Recorder) {
        earlier.timeline.append(std::mem::take(&mut self.timeline));
        earlier.keyframes.append(std::mem::take(&mut self.keyframes), earlier.compute_time);
        self.timeline = earlier.timeline;
        self.keyframes = earlier.keyframes;
        self.compute_time += earlier.compute_time;
    }

    /// Call after a jump or an action, either of which can make a tick far slower.
    pub fn reset_driver(&mut self) {
        self.driver = Driver::new_interactive(SeasonPolicy::OPEN_ENDED);
    }
}

pub(crate) fn restore_keyframe(keyframe: &Keyframe, scenario: &Scenario) -> Result<Run> {
    Run::deserialize_state(&keyframe.state, scenario.clone())
}

pub(crate) fn record_actions(events: &[TimedEvent], timeline: &mut TimelineStore, names: &mut SpeciesNames) {
    let merge_ticks = timeline.get_tick_span() / 100;
    for event in events {
        if let Action::AddAnimals(group) = &event.action {
            names.insert_group(group);
        }
        timeline.markers.record_action(event, names, merge_ticks);
    }
}

/// For ticks that the timeline does not have yet.
struct TimelineSink<'a> {
    timeline: &'a mut TimelineStore,
    names: &'a mut SpeciesNames,
    target_tick: u64,
    reports: Vec<Batch>,
}

impl RunSink for TimelineSink<'_> {
    /// One batch can cover thousands of ticks, so samples are also due by ticks: often enough to draw the
    /// run up to `target_tick`, or up to its current tick if there is no target.
    fn next_sample_tick(&self) -> u64 {
        let Some(last) = self.timeline.points.last().map(|point| &point.sample) else { return 0 };
        let interval = match self.target_tick {
            u64::MAX => self.timeline.get_tick_span() / SAMPLE_COUNT_WITHOUT_TARGET,
            target_tick => {
                let span = target_tick.saturating_sub(self.timeline.get_start_tick());
                span.min(last.tick * 20) / SAMPLE_COUNT_WITH_TARGET
            }
        };
        // A sample visits every animal.
        let min_interval = if last.animals.is_some() { (last.population / 1000).max(50) } else { 1 };
        last.tick + interval.max(min_interval)
    }

    fn on_events(&mut self, run: RunView, events: &RunEvents) -> Result<()> {
        let past_events = run.past_events();
        let new_events = &past_events[past_events.len().saturating_sub(events.applied.len())..];
        record_actions(new_events, self.timeline, self.names);
        for event in &events.species {
            self.timeline.lineage.record_episode(&event.episode, event.tick);
            self.timeline.markers.record_species_event(event);
        }
        for task in run.sample_tasks().unwrap_or_default() {
            self.timeline.markers.record_task(&task);
        }
        self.reports.extend_from_slice(&events.batches);
        Ok(())
    }

    fn on_sample(&mut self, run: RunView) -> Result<()> {
        self.timeline.record_sample(run.sample(), run);
        Ok(())
    }
}

/// For recorded ticks. It restores the pruned episodes that the replay passes.
struct ReplaySink<'a>(&'a mut TimelineStore);

impl RunSink for ReplaySink<'_> {
    fn on_events(&mut self, _run: RunView, events: &RunEvents) -> Result<()> {
        for event in &events.species {
            self.0.lineage.record_episode(&event.episode, event.tick);
        }
        Ok(())
    }
}
