//! A world together with its scenario, its timed events and its scoring.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use refugium_animals::TickBatch;
use refugium_scenario::config::ScenarioConfig;
use refugium_scenario::event::{Action, EventEntry, MAX_EVENTS, TimedEvent, check_events};
use refugium_scenario::limit::Limit;
use refugium_scenario::resolved::Scenario;
use refugium_scenario::resources::{BuiltInResources, Draw, ResolveContext, ResourceLoader};
use refugium_scenario::{Error, Result};

use crate::collapse::CollapseTracker;
use crate::events::{AppliedEvent, RunEvents, list_reseeds};
use crate::sample::{Counters, Sample};
use crate::scoring::{EpisodeCounts, HistoryFork, Scorer};
use crate::stall::StallDetector;
use crate::world::World;

/// A run's result never depends on where it is stopped, copied or saved.
///
/// The events of a tick belong to that tick: a run at tick 100 has applied those of tick 100.
#[derive(Clone)]
pub struct Run {
    scenario: Arc<Scenario>,
    world: World,
    scorer: Arc<Scorer>,
    pub(crate) state: RunState,
    /// The indices of the past events that repeat.
    repeating_events: Vec<usize>,
}

/// What a snapshot holds besides the scenario and the world.
#[derive(Clone, Debug, Default)]
pub(crate) struct RunState {
    pub applied_event_count: usize,
    pub have_rules_changed: bool,
    /// By events. The cell world does not count them itself.
    pub removed_count: u64,
    pub episode_counts: EpisodeCounts,
    pub stall_detector: StallDetector,
    pub compute_seconds: f64,
    pub pending_events: RunEvents,
    pub history_forks: Vec<HistoryFork>,
    pub collapse_tracker: CollapseTracker,
}

impl Run {
    pub fn new(scenario: Scenario) -> Result<Run> {
        check_events(&scenario.events, scenario.rules)?;
        let mut run = Run::from_parts(World::new(&scenario)?, scenario, RunState::default());
        run.finish_tick();
        Ok(run)
    }

    /// See [`ScenarioConfig::resolve`]. An error in building the world also gets its source span.
    pub fn from_config(
        config: &ScenarioConfig,
        resources: &dyn ResourceLoader,
        draw: Draw,
        entropy: u64,
    ) -> Result<Run> {
        Run::new(config.resolve(resources, draw, entropy)?).map_err(|error| config.attach_span(error))
    }

    pub(crate) fn from_parts(world: World, scenario: Scenario, state: RunState) -> Run {
        let past_events = 0..state.applied_event_count;
        let repeating_events =
            past_events.filter(|&index| scenario.events[index].repetition.is_some()).collect();
        Run {
            scorer: Arc::new(Scorer::new(&scenario)),
            scenario: Arc::new(scenario),
            world,
            state,
            repeating_events,
        }
    }

    /// Includes the manual events so far, so that it replays this run.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    /// For watching and following. An edit made through this would not replay; use [`Run::apply_event`].
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    pub fn tick(&self) -> u64 {
        self.world.tick()
    }

    /// Its name in the genebank, which changes at each reseed.
    pub fn identity(&self) -> String {
        let last_reseed = list_reseeds(self.past_events()).next_back();
        let forks = &self.state.history_forks;
        let fork = last_reseed.and_then(|reseed| forks.iter().rfind(|fork| fork.tick <= reseed.tick));
        self.scorer.format_identity(fork)
    }

    pub fn habitat(&self) -> &str {
        &self.scorer.habitat
    }

    /// Whether it still reports to the genebank, which ends when a rule changes.
    pub fn is_scoring(&self) -> bool {
        !self.state.have_rules_changed && self.world.animals().is_some()
    }

    pub fn episode_counts(&self) -> EpisodeCounts {
        self.state.episode_counts
    }

    /// The population is 0, and no future event adds to it.
    pub fn is_dead(&self) -> bool {
        let is_addition =
            |event: &TimedEvent| matches!(event.action, Action::AddAnimals(_) | Action::AddCells { .. });
        self.world.population() == 0
            && !self.future_events().iter().any(is_addition)
            && !self.list_repetitions(self.tick()).any(|(_, index)| is_addition(&self.scenario.events[index]))
    }

    /// The current statistics. This visits every animal, or every square.
    pub fn sample(&self) -> Sample {
        Sample::from_world(&self.world, self.state.removed_count)
    }

    /// Writes the whole state as JSON, with animals and cells in row order. It is streamed, so a large world
    /// needs no second copy.
    pub fn write_state(&self, out: &mut dyn Write) -> io::Result<()> {
        self.world.write_state(self.scenario.seed, out)
    }

    /// The tick since which the mean generation has stood still, if the last check found a stall.
    pub fn stalled_since(&self) -> Option<u64> {
        self.state.stall_detector.stalled_since.filter(|_| self.world.population() > 0)
    }

    /// Whether a check at this very tick found a stall, with no event since the previous check or
    /// still to come. Repeating events do not count.
    pub fn has_just_stalled(&self) -> bool {
        let StallDetector { latest, previous, .. } = &self.state.stall_detector;
        let is_undisturbed = self
            .scenario
            .events
            .iter()
            .rfind(|event| event.repetition.is_none())
            .is_none_or(|event| event.tick <= previous.tick);
        self.stalled_since().is_some() && latest.tick == self.tick() && is_undisturbed
    }

    /// The next tick at which [`Run::stalled_since`] can change.
    pub fn next_stall_check(&self) -> u64 {
        match self.scenario.stall_after {
            Some(interval) => (self.tick() + 1).next_multiple_of(interval.get().max(1)),
            None => u64::MAX,
        }
    }

    pub fn past_events(&self) -> &[TimedEvent] {
        &self.scenario.events[..self.state.applied_event_count]
    }

    pub fn future_events(&self) -> &[TimedEvent] {
        &self.scenario.events[self.state.applied_event_count..]
    }

    /// Runs until `tick` is over or the world [is dead](Run::is_dead), whatever the scenario's `ticks`.
    /// Returns the events since the last call; those of the first call include the founders.
    pub fn advance_to(&mut self, tick: u64) -> RunEvents {
        self.advance_with_sampling(tick, u64::MAX, None, u64::MAX, |_, _| u64::MAX)
    }

    /// As [`Run::advance_to`], and calls `on_sample` at `sample_tick` if that is before `end_tick`.
    /// `on_sample` gets the pending events, and returns the next `sample_tick`. It returns before `end_tick` if
    /// a batch exceeds `dispatch_limit`, or `interrupt` is set: see [`TickBatch::with_dispatch_limit`].
    pub(crate) fn advance_with_sampling(
        &mut self,
        end_tick: u64,
        dispatch_limit: u64,
        interrupt: Option<&AtomicBool>,
        mut sample_tick: u64,
        mut on_sample: impl FnMut(&mut Run, RunEvents) -> u64,
    ) -> RunEvents {
        let end_tick = end_tick.min(Limit::FOREVER.get());
        while self.tick() < end_tick && !self.is_dead() {
            let event_tick = self.future_events().first().map_or(u64::MAX, |event| event.tick);
            let stall_check_tick = self.next_stall_check();
            let repetition_tick = self.list_repetitions(self.tick()).min().map_or(u64::MAX, |(tick, _)| tick);
            let batch_end = end_tick.min(event_tick).min(repetition_tick).min(stall_check_tick);
            let mut batch =
                TickBatch::until(batch_end).with_dispatch_limit(dispatch_limit).with_interrupt(interrupt);
            while self.tick() < batch.end_tick() && !self.is_dead() {
                if sample_tick <= self.tick() {
                    let events = self.take_pending_events();
                    sample_tick = on_sample(self, events).max(self.tick() + 1);
                }
                self.run_batch_until(&mut batch, batch_end.min(sample_tick));
            }
            if self.tick() < batch_end {
                break;
            }
            if self.tick() == stall_check_tick
                && let Some(world) = self.world.animals()
            {
                let sample = self.sample();
                self.state.stall_detector.check_world(world, &sample);
            }
        }
        self.take_pending_events()
    }

    /// Applies a user's action now, and adds it to the scenario as a manual event. `entry.tick` is
    /// ignored. The next advance reports it. An error changes nothing.
    pub fn apply_event(&mut self, entry: EventEntry, resources: &dyn ResourceLoader) -> Result<()> {
        let Scenario { width, height, .. } = *self.scenario;
        let mut context = ResolveContext { rules: self.world.rules(), width, height, resources };
        let entry = EventEntry { tick: Some(self.tick()), manual: Some(true), ..entry };
        let mut events = vec![entry.resolve(&mut context)?];
        events.extend_from_slice(self.future_events());
        self.replace_future_events(events)
    }

    /// Gives the world new random streams from this tick on, by a manual event.
    pub fn reseed(&mut self, seed: u64) -> Result<()> {
        self.apply_event(EventEntry { reseed: Some(seed), ..EventEntry::default() }, &BuiltInResources)
    }

    /// Events of the current tick are applied at once, and the next advance reports them.
    ///
    /// To rewind, give an earlier copy of the run the latest scenario's events, less as many as its own
    /// [`Run::past_events`]. To branch, leave some out.
    pub fn replace_future_events(&mut self, events: Vec<TimedEvent>) -> Result<()> {
        let applied_count = self.state.applied_event_count;
        let ticks = std::iter::once(self.tick()).chain(events.iter().map(|event| event.tick));
        if !ticks.is_sorted() || applied_count + events.len() > MAX_EVENTS {
            return Err(Error::input(format!(
                "a run takes up to {MAX_EVENTS} events, sorted by tick, and none before tick {}",
                self.tick()
            )));
        }
        check_events(&events, self.world.rules())?;
        Arc::make_mut(&mut self.scenario).events.splice(applied_count.., events);
        self.finish_tick();
        Ok(())
    }

    /// Changes the scenario's last tick.
    pub fn set_ticks(&mut self, ticks: Limit) {
        Arc::make_mut(&mut self.scenario).ticks = ticks;
    }

    /// The events that no advance has returned yet.
    pub fn take_pending_events(&mut self) -> RunEvents {
        std::mem::take(&mut self.state.pending_events)
    }

    pub(crate) fn add_compute_time(&mut self, duration: Duration) {
        self.state.compute_seconds += duration.as_secs_f64();
    }

    pub(crate) fn read_counters(&self) -> Counters {
        Counters::from_world(&self.world, self.state.removed_count)
    }

    /// Stops early at a checkpoint of the collapse tracker.
    fn run_batch_until(&mut self, batch: &mut TickBatch, tick: u64) {
        let checkpoint_tick = self.state.collapse_tracker.next_checkpoint_tick().max(self.tick() + 1);
        let tick = tick.min(checkpoint_tick);
        let due_repetitions: Vec<_> =
            self.list_repetitions(self.tick()).filter(|&(due, _)| due == tick).collect();
        self.world.run_batch_until(batch, tick);
        if !self.is_dead() {
            self.world.idle_until(tick);
        }
        if self.tick() == checkpoint_tick {
            let counters = self.read_counters();
            self.state.collapse_tracker.add_checkpoint(counters);
        }
        if self.tick() == tick {
            for (_, index) in due_repetitions {
                self.collect_species_events();
                self.apply_occurrence(index);
            }
        }
        self.finish_tick();
    }

    /// For each past event that repeats after `tick`: the tick of its next occurrence, and its index.
    fn list_repetitions(&self, tick: u64) -> impl Iterator<Item = (u64, usize)> {
        let indices = self.repeating_events.iter();
        indices
            .filter_map(move |&index| Some((self.scenario.events[index].find_next_repetition(tick)?, index)))
    }

    /// Collects the world's species events, and applies the timed events that are due.
    pub(crate) fn finish_tick(&mut self) {
        self.collect_species_events();
        let scenario = self.scenario.clone();
        while let Some(event) = scenario.events.get(self.state.applied_event_count)
            && event.tick <= self.tick()
        {
            self.apply_timed_event(event);
            self.collect_species_events();
        }
    }

    fn apply_timed_event(&mut self, event: &TimedEvent) {
        let index = self.state.applied_event_count;
        let population_before = self.world.population();
        let has_changed_world = self.apply_occurrence(index);
        self.state.applied_event_count += 1;
        self.state.pending_events.applied.push(AppliedEvent {
            tick: self.tick(),
            action: event.action.name().into(),
            description: event.to_string(),
            affected: population_before.abs_diff(self.world.population()),
        });
        if event.repetition.is_some() {
            self.repeating_events.push(index);
        }
        // One fork stands for all the occurrences of a repeating event. A reseed's fork also names the run.
        let is_reseed = matches!(event.action, Action::Reseed(_));
        if is_reseed || self.is_scoring() && (has_changed_world || event.repetition.is_some()) {
            let fork = HistoryFork::new(self.state.history_forks.last(), event, index);
            self.state.history_forks.extend(fork);
        }
    }

    /// Applies the event at `index` in the scenario once, and returns whether the world changed.
    fn apply_occurrence(&mut self, index: usize) -> bool {
        let event = &self.scenario.events[index];
        let before = self.read_counters();
        // An event was checked when it joined the scenario, and a refused edit changes nothing.
        if !self.world.apply_event(event, index).unwrap_or(false) {
            return false;
        }
        self.state.have_rules_changed |= matches!(event.action, Action::Set(_));
        self.state.removed_count += before.population.saturating_sub(self.world.population());
        // New random streams are no cause of a collapse.
        if !matches!(event.action, Action::Reseed(_)) {
            self.state.collapse_tracker.add_event(index, before);
        }
        true
    }

    fn collect_species_events(&mut self) {
        let World::Animals(world) = &mut self.world else { return };
        let events = world.take_events();
        if self.is_scoring() {
            let RunState { history_forks, episode_counts, pending_events, .. } = &mut self.state;
            for event in &events {
                self.scorer.score_event(
                    event,
                    &self.scenario,
                    history_forks,
                    episode_counts,
                    &mut pending_events.batches,
                );
            }
        }
        self.state.pending_events.species.extend(events);
    }
}
