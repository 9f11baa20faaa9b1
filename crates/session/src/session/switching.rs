//! Changes of world and of branch. A world is replaced only once it is saved, or with the user's consent.

use std::collections::BTreeMap;
use std::time::Duration;

use refugium_scenario::config::ScenarioConfig;
use refugium_scenario::error::{Error, Result};
use refugium_scenario::presets::Preset;
use refugium_scenario::resolved::Scenario;
use refugium_scenario::resources::Draw;
use refugium_simulation::driver::Clock;

use super::commands::NextStep;
use super::frames::FrameState;
use super::{Continuation, Requester, Session, WorldState};
use crate::effect::{Effect, Task, TaskId, TaskOutput, WorldRecipe};
use crate::playback::Playback;
use crate::season::CountdownConditions;
use crate::selection::SpeciesSelection;
use crate::settings::apply_fields;
use crate::take_along::{build_take_along_config, find_destination};
use crate::world::{LabWorld, Origin};

pub(super) struct WorldSwitch {
    requester: Option<Requester>,
    /// Started by the countdown, so that any activity of the user cancels it.
    is_automatic: bool,
    stage: Stage,
}

enum Stage {
    /// The current world runs on meanwhile.
    Loading(TaskId),
    /// The current world stands still meanwhile.
    Saving {
        next: NextWorld,
        may_discard: bool,
    },
    AwaitingConfirmation {
        next: NextWorld,
        error: Error,
    },
}

struct NextWorld {
    world: Box<LabWorld>,
    notice: Option<Error>,
    /// Otherwise a new world plays at once.
    is_paused: bool,
}

impl Session {
    /// Switches to a world that the host has built, such as an upload.
    pub fn open_world(&mut self, world: LabWorld, notice: Option<Error>, is_paused: bool) {
        self.cancel_switch();
        let stage = Stage::Saving {
            next: NextWorld { world: Box::new(world), notice, is_paused },
            may_discard: false,
        };
        self.switch = Some(WorldSwitch { requester: None, is_automatic: false, stage });
    }

    /// From a preset, or else from this world's template, with the settings in `fields` changed.
    pub(super) fn plan_new_world(
        &self,
        preset: Option<&str>,
        fields: &BTreeMap<String, String>,
    ) -> Result<Task> {
        let (title, mut config) = match preset.map(Preset::find).transpose()? {
            Some(preset) => (preset.name.to_owned(), preset.to_config()),
            None => {
                let mut template = self.get_scenario_so_far().build_template()?;
                template.needs_draw = template.is_drawn() && template.animals.iter().all(|group| group.drawn);
                template.animals.retain(|group| !group.drawn);
                let mut config = ScenarioConfig::from_scenario(&template);
                config.remove_key("seed");
                (self.world.origin.title.clone(), config)
            }
        };
        apply_fields(&mut config, fields)?;
        Ok(Task::CreateWorld(Box::new(WorldRecipe::Config(config)), Origin::new(title)))
    }

    pub(super) fn plan_take_along(&self) -> Result<Task> {
        let run = self.world.history.run();
        let destination = find_destination(run);
        let reporting = self.get_reporting_location();
        let is_reported = reporting.is_some() && reporting == self.bank.selected.as_ref();
        let config = build_take_along_config(&self.world.history, destination, is_reported)?;
        Ok(Task::CreateWorld(Box::new(WorldRecipe::Config(config)), Origin::new(destination.name.into())))
    }

    pub(super) fn plan_next_season(&self, draw: Draw) -> Task {
        let recipe = WorldRecipe::NextSeason(Box::new(self.get_scenario_so_far()), draw);
        Task::CreateWorld(Box::new(recipe), self.world.build_next_origin())
    }

    /// The scenario without the user's actions after the current tick.
    fn get_scenario_so_far(&self) -> Scenario {
        let run = self.world.history.run();
        let mut scenario = run.scenario().clone();
        scenario.events.retain(|event| !event.is_manual || event.tick <= run.tick());
        scenario
    }

    pub(super) fn update_season_end(&mut self, now: Duration) {
        let conditions = CountdownConditions {
            is_playing: self.playback.is_playing() && self.switch.is_none(),
            has_open_dialog: self.clients.has_open_dialog(),
            has_save_failed: self.world_state.autosave.has_failed(),
        };
        if self.world_state.season_end.update(&self.world, conditions, now) {
            self.begin_switch(self.plan_next_season(Draw::Bank), None);
        }
    }

    pub(super) fn record_user_activity(&mut self) {
        self.world_state.season_end.restart_countdown();
        self.switch.take_if(|switch| switch.is_automatic);
    }

    /// Without a `requester` the switch is automatic.
    pub(super) fn begin_switch(&mut self, task: Task, requester: Option<Requester>) {
        self.cancel_switch();
        let stage = Stage::Loading(self.start_task(task, None, Continuation::SwitchWorld));
        self.switch = Some(WorldSwitch { requester, is_automatic: requester.is_none(), stage });
    }

    pub(super) fn cancel_switch(&mut self) {
        if let Some(switch) = self.switch.take() {
            self.send_reply(switch.requester, Ok(()));
        }
    }

    pub(super) fn confirm_switch(&mut self) {
        let Some(mut switch) = self.switch.take() else { return };
        if let Stage::AwaitingConfirmation { next, .. } = switch.stage {
            switch.stage = Stage::Saving { next, may_discard: true };
        }
        self.switch = Some(switch);
    }

    pub(super) fn finish_loading(&mut self, task_id: TaskId, result: Result<TaskOutput>) {
        let is_awaited =
            |switch: &mut WorldSwitch| matches!(switch.stage, Stage::Loading(id) if id == task_id);
        let Some(switch) = self.switch.take_if(is_awaited) else { return };
        match result {
            Ok(TaskOutput::World { world, notice }) => {
                let stage =
                    Stage::Saving { next: NextWorld { world, notice, is_paused: false }, may_discard: false };
                self.switch = Some(WorldSwitch { stage, ..switch });
            }
            Ok(_) => unreachable!("`LoadWorld` and `CreateWorld` expect `World`"),
            Err(error) if switch.is_automatic => {
                let message = format!("the next season cannot begin: {}", error.message);
                self.world_state.notice = Some(Error { message, ..error });
                self.clients.invalidate_world_info();
            }
            Err(error) => self.send_reply(switch.requester, Err(error)),
        }
    }

    pub(super) fn is_switch_saving(&self) -> bool {
        matches!(self.switch, Some(WorldSwitch { stage: Stage::Saving { .. }, .. }))
    }

    pub(super) fn is_switch_loading(&self) -> bool {
        matches!(self.switch, Some(WorldSwitch { stage: Stage::Loading(_), .. }))
    }

    /// Returns the save error for which a switch awaits confirmation.
    pub(super) fn get_unconfirmed_error(&self) -> Option<&Error> {
        match &self.switch.as_ref()?.stage {
            Stage::AwaitingConfirmation { error, .. } => Some(error),
            Stage::Loading(_) | Stage::Saving { .. } => None,
        }
    }

    pub(super) fn advance_switch(&mut self, clock: Clock) {
        let Some(saved) = self.flush_world(clock) else { return };
        let Some(WorldSwitch { requester, is_automatic, stage: Stage::Saving { next, may_discard } }) =
            self.switch.take()
        else {
            unreachable!("only a switch that is saving advances");
        };
        match saved {
            Err(_) if is_automatic => {}
            Err(error) if !may_discard => {
                let stage = Stage::AwaitingConfirmation { next, error };
                self.switch = Some(WorldSwitch { requester: None, is_automatic, stage });
            }
            _ => self.install_world(next, clock()),
        }
        self.send_reply(requester, Ok(()));
    }

    fn install_world(&mut self, NextWorld { world, notice, is_paused }: NextWorld, now: Duration) {
        let run = world.history.run();
        let is_new = world.stored_record.is_none() && run.tick() == 0;
        if is_new && world.origin.previous_season.is_some() {
            // A new season keeps the speed.
            self.playback.pause();
            self.playback.play(now);
        } else {
            self.playback = Playback::new(run.scenario().world, is_new && !is_paused, now);
        }
        self.frames = FrameState::new(run.tick());
        self.world = *world;
        self.world_state = WorldState::new(notice);
        self.serial += 1;
        self.resumable_world = None;
        self.clients.events.clear();
        self.clients.invalidate_world_info();
        self.effects.push(Effect::WorldOpened(self.world.id.clone()));
        self.send_reports();
        self.seek_head();
    }

    /// A branch whose cache is old or evicted has to replay to its head.
    pub(super) fn seek_head(&mut self) {
        let head_tick = self.world.history.head_tick();
        self.playback.set_seek_target(None);
        if self.world.history.run().tick() < head_tick {
            self.seek(head_tick, false);
        }
    }

    pub(super) fn delete_branch(&mut self, id: u64, clock: Clock) -> Result<NextStep> {
        let history = &mut self.world.history;
        let other_id = history.list_branches().iter().map(|(info, _)| info.id).rfind(|&other| other != id);
        match other_id {
            Some(other_id) if id == history.branch().id => self.switch_branch(other_id, Some(id), clock),
            _ => history.delete_branch(id).map(|()| NextStep::Reply),
        }
    }

    /// Afterwards deletes the branch `deleted_id`.
    pub(super) fn switch_branch(
        &mut self,
        id: u64,
        deleted_id: Option<u64>,
        clock: Clock,
    ) -> Result<NextStep> {
        if let Some(cache) = self.world_state.autosave.get_pending_cache(id) {
            self.finish_branch_switch(id, Some(&cache), deleted_id, clock)?;
            return Ok(NextStep::Reply);
        }
        let task = Task::LoadCache { world_id: self.world.id.clone(), branch_id: id };
        Ok(NextStep::StartTask(task, Continuation::SwitchBranch { id, deleted_id }))
    }

    pub(super) fn finish_branch_switch(
        &mut self,
        id: u64,
        cache: Option<&[u8]>,
        deleted_id: Option<u64>,
        clock: Clock,
    ) -> Result<()> {
        let old_id = self.world.history.branch().id;
        if id != old_id {
            if let Some(old_cache) = self.world.history.switch_branch(id, cache, clock)? {
                self.world_state.autosave.queue_cache(old_id, old_cache);
            }
            // Branches give the same ids to different animals and episodes.
            self.world_state.tracker = None;
            self.world_state.selection = SpeciesSelection::default();
            self.frames.skip_notifications_until(self.world.history.head_tick());
            self.seek_head();
        }
        deleted_id.map_or(Ok(()), |id| self.world.history.delete_branch(id))
    }
}
