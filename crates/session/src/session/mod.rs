//! The state that all clients of a lab share, and the loop that advances it.

mod commands;
mod frames;
mod switching;

use std::collections::BTreeMap;
use std::time::Duration;

use frames::FrameState;
use refugium_cells::Area;
use refugium_history::history::History;
use refugium_scenario::error::{Error, Result};
use refugium_simulation::driver::Clock;
use refugium_simulation::world::World;
use switching::WorldSwitch;

use crate::autosave::{Autosave, FlushStep};
use crate::clients::ClientSet;
use crate::effect::{BankStatus, ClientId, Effect, Task, TaskId, TaskOutput};
use crate::playback::Playback;
use crate::protocol::frame::WorldSummary;
use crate::protocol::request::{Command, Reply, Request};
use crate::season::SeasonEndState;
use crate::selection::SpeciesSelection;
use crate::tracker::EntityTracker;
use crate::world::LabWorld;

const IDLE_POLL_INTERVAL: Duration = Duration::from_millis(100);
/// A first world that is open for less than this, without a command, does not hide the one before it.
const MIN_USED_DURATION: Duration = Duration::from_secs(10);

pub struct Session {
    world: LabWorld,
    world_state: WorldState,
    /// Increases with every world that is opened.
    serial: u64,
    playback: Playback,
    clients: ClientSet,
    frames: FrameState,
    bank: BankStatus,
    switch: Option<WorldSwitch>,
    resumable_world: Option<WorldSummary>,
    is_first_visit: bool,
    start_time: Duration,
    /// The last poll sent an urgent frame instead of advancing, so the next must advance.
    has_skipped_step: bool,
    pending_tasks: BTreeMap<TaskId, PendingTask>,
    last_task_id: u64,
    effects: Vec<Effect>,
}

/// What is reset when another world opens.
struct WorldState {
    autosave: Autosave,
    season_end: SeasonEndState,
    tracker: Option<EntityTracker>,
    selection: SpeciesSelection,
    notice: Option<Error>,
    shows_previous_season: bool,
    shows_bank_change: bool,
}

#[derive(Default)]
pub struct SessionOptions {
    pub is_paused: bool,
    pub is_first_visit: bool,
    /// Newest first. The session offers to continue one of them.
    pub saved_worlds: Vec<WorldSummary>,
    /// How the first world differs from what was asked for.
    pub notice: Option<Error>,
}

/// The command that a reply answers.
#[derive(Clone, Copy)]
struct Requester {
    client: ClientId,
    command_id: u64,
}

struct PendingTask {
    requester: Option<Requester>,
    serial: u64,
    continuation: Continuation,
}

/// What to do with the output of a task.
enum Continuation {
    Reply,
    FinishSave,
    SwitchWorld,
    SwitchBranch { id: u64, deleted_id: Option<u64> },
    AddAnimals { count: u64, area: Option<Area> },
}

impl WorldState {
    fn new(notice: Option<Error>) -> WorldState {
        WorldState {
            autosave: Autosave::new(),
            season_end: SeasonEndState::default(),
            tracker: None,
            selection: SpeciesSelection::default(),
            notice,
            shows_previous_season: true,
            shows_bank_change: true,
        }
    }
}

impl Session {
    pub fn new(mut world: LabWorld, options: SessionOptions, clock: Clock) -> Session {
        let SessionOptions { is_paused, is_first_visit, saved_worlds, notice } = options;
        let now = clock();
        let resumable_world =
            saved_worlds.iter().find(|saved| saved.was_used).or(saved_worlds.first()).cloned();
        world.was_used = resumable_world.is_none();
        let mut session = Session {
            playback: Playback::new(world.history.run().scenario().world, !is_paused, now),
            frames: FrameState::new(world.history.run().tick()),
            effects: vec![Effect::WorldOpened(world.id.clone())],
            world,
            world_state: WorldState::new(notice),
            serial: 1,
            clients: ClientSet::default(),
            bank: BankStatus::default(),
            switch: None,
            resumable_world,
            is_first_visit,
            start_time: now,
            has_skipped_step: false,
            pending_tasks: BTreeMap::new(),
            last_task_id: 0,
        };
        session.seek_head();
        session
    }

    pub fn world(&self) -> &LabWorld {
        &self.world
    }

    /// Samples the current tick first, so that a download has it.
    pub fn get_current_history(&mut self, clock: Clock) -> &History {
        self.world.history.refresh_sample(clock);
        &self.world.history
    }

    /// The host carries these out in order, after each call of another method.
    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    pub fn handle_request(&mut self, client_id: ClientId, request: Request, clock: Clock) {
        let client = self.clients.get_or_insert(client_id);
        match request {
            Request::Ready => client.is_ready = true,
            Request::View { view } => {
                client.view = view;
                client.has_view_changed = true;
            }
            Request::Dialog { is_open } => {
                client.has_open_dialog = is_open;
                if is_open {
                    self.record_user_activity();
                }
            }
            Request::Command { id, command } => {
                // The user is waiting for the effect of these, so it is sent without a `ready`.
                client.is_ready |= matches!(command, Command::Follow { .. } | Command::Pause);
                self.world.was_used |=
                    !matches!(command, Command::OpenWorld { .. } | Command::Dismiss { .. });
                self.record_user_activity();
                self.execute_command(command, Requester { client: client_id, command_id: id }, clock);
                self.clients.invalidate_world();
            }
        }
    }

    pub fn disconnect_client(&mut self, client_id: ClientId) {
        self.clients.clients.remove(&client_id);
    }

    pub fn set_bank_status(&mut self, status: BankStatus) {
        if status.is_full {
            self.playback.pause();
        }
        if status != self.bank {
            self.world_state.shows_bank_change |= status.selected != self.bank.selected;
            self.bank = status;
            self.clients.invalidate_world_info();
        }
    }

    pub fn complete_task(&mut self, id: TaskId, result: Result<TaskOutput>, clock: Clock) {
        let Some(PendingTask { requester, serial, continuation }) = self.pending_tasks.remove(&id) else {
            return;
        };
        let outcome = match continuation {
            Continuation::FinishSave => return self.finish_save(result),
            Continuation::SwitchWorld => return self.finish_loading(id, result),
            Continuation::Reply => result.map(|output| self.apply_label(output)),
            _ if serial != self.serial => Err(Error::input("another world has been opened since")),
            Continuation::SwitchBranch { id, deleted_id } => {
                let cache = if let Ok(TaskOutput::Cache(cache)) = result { cache } else { None };
                self.finish_branch_switch(id, cache.as_deref(), deleted_id, clock)
            }
            Continuation::AddAnimals { count, area } => result.and_then(|output| match output {
                TaskOutput::Species(species) => self.add_animals(*species, count, area, clock),
                _ => unreachable!("`FindSpecies` expects `Species`"),
            }),
        };
        self.send_reply(requester, outcome);
        self.clients.invalidate_world();
    }

    /// Does what is due, which takes about one time slice. Returns the longest delay before the next poll.
    pub fn poll(&mut self, clock: Clock) -> Duration {
        let is_urgent = self.clients.has_urgent_update() && self.playback.seek_target().is_none();
        if !std::mem::take(&mut self.has_skipped_step) && is_urgent && self.publish_frames(clock) {
            self.has_skipped_step = true;
            return Duration::ZERO;
        }
        if self.is_switch_saving() {
            self.advance_switch(clock);
        } else {
            self.advance_world(clock);
            self.update_season_end(clock());
            self.world.was_used |= clock() >= self.start_time + MIN_USED_DURATION;
            if let Some(update) = self.world_state.autosave.start_save_if_due(&mut self.world, clock) {
                self.start_task(Task::SaveWorld(Box::new(update)), None, Continuation::FinishSave);
            }
        }
        self.publish_frames(clock);
        if self.is_switch_saving() {
            IDLE_POLL_INTERVAL
        } else if self.world.history.get_backfill_fraction().is_some() {
            Duration::ZERO
        } else {
            self.get_step_delay(clock()).map_or(IDLE_POLL_INTERVAL, |delay| delay.min(IDLE_POLL_INTERVAL))
        }
    }

    /// Whether the store lacks something that a replay would not restore, or cannot be written.
    pub fn has_unsaved_actions(&self) -> bool {
        self.world_state.autosave.has_failed() || self.world.has_unsaved_events()
    }

    /// Brings the next save forward to `time`, for a host that may be ended without warning.
    pub fn schedule_save_by(&mut self, time: Duration) {
        self.world_state.autosave.schedule_save_by(time);
    }

    /// Saves everything. Returns `None` while a task is pending; call it again, without a `poll` in between.
    pub fn flush_world(&mut self, clock: Clock) -> Option<Result<()>> {
        match self.world_state.autosave.flush(&mut self.world, clock) {
            FlushStep::Finished(result) => return Some(result),
            FlushStep::Start(update) => {
                self.start_task(Task::SaveWorld(update), None, Continuation::FinishSave);
            }
            FlushStep::Wait => {}
        }
        None
    }

    fn get_step_delay(&self, now: Duration) -> Option<Duration> {
        self.playback.get_delay(self.world.history.run().is_dead(), now)
    }

    /// Runs one time slice if one is due, and otherwise spends it on the backfill of the timeline.
    fn advance_world(&mut self, clock: Clock) {
        if self.get_step_delay(clock()) != Some(Duration::ZERO) {
            self.world.history.advance_backfill(clock);
            return;
        }
        let history = &mut self.world.history;
        let start_tick = history.run().tick();
        if let Some(target) = self.playback.seek_target() {
            history.jump_towards(target, clock);
        }
        let is_detailed = self.playback.is_detailed(start_tick);
        let is_following =
            self.world_state.tracker.as_ref().is_some_and(|it| it.may_be_alive_after(start_tick));
        let needs_cell_ids = is_detailed || is_following || self.playback.seek_target().is_some();
        match history.world_mut() {
            World::Animals(world) => world.watch(is_detailed),
            World::Cells(world) if needs_cell_ids => world.track_numbers(),
            // Carrying every cell's id takes about as long as the rest of a tick.
            World::Cells(world) => world.stop_tracking(),
        }
        if let Some(tracker) = &self.world_state.tracker {
            tracker.attach(history.world_mut());
        }
        if let Some(target) = self.playback.seek_target() {
            history.advance(target, clock);
            if history.run().tick() >= target || history.run().is_dead() {
                self.playback.set_seek_target(None);
                self.playback.set_speed(self.playback.speed(), clock());
            }
        } else {
            let allowed_ticks = self.playback.refill_credit(clock());
            history.advance(start_tick.saturating_add(allowed_ticks), clock);
            self.playback.spend_credit(history.run().tick() - start_tick, clock());
        }
        if let Some(tracker) = &mut self.world_state.tracker {
            tracker.record_death(history.run().world());
        }
        self.clients.collect_events(history.world_mut());
        if self.get_step_delay(clock()).is_none() {
            self.clients.invalidate_world();
        }
        self.send_reports();
    }

    fn send_reports(&mut self) {
        let batches = self.world.history.take_reports();
        if !batches.is_empty() {
            self.effects.push(Effect::SendReports(batches));
        }
    }

    fn finish_save(&mut self, result: Result<TaskOutput>) {
        if matches!(result, Ok(TaskOutput::SaveConflict { .. })) {
            let message =
                "another lab has changed or deleted this world, so it is now saved as a separate one";
            self.world_state.notice = Some(Error::system(message));
            self.clients.invalidate_world_info();
        }
        self.world_state.autosave.finish_save(&mut self.world, result);
    }

    fn apply_label(&mut self, output: TaskOutput) {
        if let TaskOutput::Label { species, nickname } = output {
            self.world.history.names.set_nickname(species, nickname);
        }
    }

    fn start_task(&mut self, task: Task, requester: Option<Requester>, continuation: Continuation) -> TaskId {
        self.last_task_id += 1;
        let id = TaskId(self.last_task_id);
        self.pending_tasks.insert(id, PendingTask { requester, serial: self.serial, continuation });
        self.effects.push(Effect::StartTask(id, task));
        id
    }

    fn send_reply(&mut self, requester: Option<Requester>, outcome: Result<()>) {
        if let Some(Requester { client, command_id }) = requester {
            let reply = Reply { id: command_id, problem: outcome.err().map(Into::into) };
            self.effects.push(Effect::SendReply(client, reply));
        }
    }
}
