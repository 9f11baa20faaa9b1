//! What each command does. A command that fails changes nothing.

use std::collections::BTreeMap;

use refugium_animals::Square;
use refugium_cells::Area;
use refugium_genebank_model::label::LabelEdit;
use refugium_genome::Genome;
use refugium_scenario::animal_group::AnimalGroup;
use refugium_scenario::error::{Error, Result};
use refugium_scenario::event::EventEntry;
use refugium_scenario::food::FoodLayout;
use refugium_scenario::limit::Limit;
use refugium_scenario::resources::Draw;
use refugium_simulation::driver::Clock;
use toml::{Table, Value};

use super::{Continuation, Requester, Session};
use crate::effect::Task;
use crate::protocol::request::{Command, NoticeKind};
use crate::selection::SpeciesSelection;
use crate::settings::parse_fields;
use crate::tracker::EntityTracker;

/// What remains of a command after its synchronous part.
pub(super) enum NextStep {
    Reply,
    StartTask(Task, Continuation),
    /// The task yields the world to switch to.
    SwitchWorld(Task),
}

impl Session {
    /// Adds `count` animals on random squares and selects their species, so that they can be found.
    pub fn release_and_select(&mut self, species: AnimalGroup, count: &str, clock: Clock) -> Result<()> {
        self.record_user_activity();
        self.add_animals(species.clone(), parse_count(count)?, None, clock)?;
        self.world_state.selection = SpeciesSelection::from_species(species, &self.world.history);
        self.world.was_used = true;
        self.clients.invalidate_world();
        Ok(())
    }

    /// Returns the names and genomes from the founder of `episode` to `episode`, as far as they are known.
    pub fn list_ancestry(&mut self, episode: u64) -> Result<Vec<(String, Genome)>> {
        let history = &mut self.world.history;
        // This brings a rare species into the lineage.
        history.pin_episode(Some(episode));
        let mut ancestry = Vec::new();
        for node in history.lineage().iter_ancestry(episode) {
            for genome in [&node.episode.genome].into_iter().chain(&node.parent_genome) {
                ancestry.push((history.names.get_name(genome.id()), genome.clone()));
            }
        }
        if ancestry.is_empty() {
            return Err(Error::input("this world has no such species"));
        }
        ancestry.reverse();
        Ok(ancestry)
    }

    pub(super) fn execute_command(&mut self, command: Command, requester: Requester, clock: Clock) {
        match self.begin_command(command, clock) {
            Ok(NextStep::Reply) => self.send_reply(Some(requester), Ok(())),
            Ok(NextStep::StartTask(task, continuation)) => {
                self.start_task(task, Some(requester), continuation);
            }
            Ok(NextStep::SwitchWorld(task)) => self.begin_switch(task, Some(requester)),
            Err(error) => self.send_reply(Some(requester), Err(error)),
        }
    }

    fn begin_command(&mut self, command: Command, clock: Clock) -> Result<NextStep> {
        let delegate = |task| Ok(NextStep::StartTask(task, Continuation::Reply));
        let history = &mut self.world.history;
        let state = &mut self.world_state;
        match command {
            Command::Play => self.playback.play(clock()),
            Command::Pause => self.playback.pause(),
            Command::Step { ticks } => {
                let start_tick = self.playback.seek_target().unwrap_or(history.run().tick());
                self.seek(start_tick.saturating_add_signed(ticks.into()), true);
            }
            Command::Speed { ticks_per_second } => self.playback.set_speed(ticks_per_second, clock()),
            Command::Seek { tick, pause } => self.seek(tick, pause.unwrap_or(false)),
            Command::SwitchBranch { id } => return self.switch_branch(id, None, clock),
            Command::DeleteBranch { id } => return self.delete_branch(id, clock),

            Command::Follow { x, y, id, reach } => {
                state.tracker = EntityTracker::find(history, Square { x, y }, id, reach);
            }
            Command::FollowAnimal { id } => {
                let animal = history.run().world().animals().and_then(|world| world.animal(id));
                let square = animal.ok_or_else(|| Error::input("that animal is no longer alive"))?.square();
                state.tracker = EntityTracker::find(history, square, Some(id), 0);
            }
            Command::Unfollow => state.tracker = None,
            Command::SelectSpecies { episode } => {
                state.selection = SpeciesSelection::from_episode(episode, history)
            }

            Command::Place { area, species } => {
                // A brush leaves gaps, since a solid block can neither move nor breed.
                let count = area.size().div_ceil(3) as u64;
                match species {
                    Some(species) => return self.add_named_species(species, count, Some(area), clock),
                    None => self.add_entities(Table::new(), count, Some(area), clock)?,
                }
            }
            Command::Release { species, count } => {
                return self.add_named_species(species, parse_count(&count)?, None, clock);
            }
            Command::Remove { area } => {
                self.apply_event(
                    EventEntry { kill: Some(1.0), area: Some(area), ..EventEntry::default() },
                    clock,
                )?;
            }
            Command::Food { area, amount } => {
                let food = Some(build_even_layout(amount)?);
                self.apply_event(EventEntry { food, area: Some(area), ..EventEntry::default() }, clock)?;
            }
            Command::Walls { area, is_wall } => {
                let walls = Some(build_even_layout(is_wall.into())?);
                self.apply_event(EventEntry { walls, area: Some(area), ..EventEntry::default() }, clock)?;
            }
            Command::Fertility { area, amount } => {
                let fertility = Some(build_even_layout(amount)?);
                self.apply_event(EventEntry { fertility, area: Some(area), ..EventEntry::default() }, clock)?;
            }
            Command::Rules { values } => self.change_rules(&values, clock)?,

            Command::Start { preset, values } => {
                return self.plan_new_world(preset.as_deref(), &values).map(NextStep::SwitchWorld);
            }
            Command::NextSeason => return Ok(NextStep::SwitchWorld(self.plan_next_season(Draw::Bank))),
            Command::FreshFounders => {
                return Ok(NextStep::SwitchWorld(self.plan_next_season(Draw::Founders)));
            }
            Command::TakeAlong => return self.plan_take_along().map(NextStep::SwitchWorld),
            Command::OpenWorld { id } if id == self.world.id => {}
            Command::OpenWorld { id } => return Ok(NextStep::SwitchWorld(Task::LoadWorld { id })),
            Command::DeleteWorlds { ids } => {
                if ids.contains(&self.world.id) {
                    return Err(Error::input("the open world cannot be deleted").help("open another first"));
                }
                self.resumable_world.take_if(|world| ids.contains(&world.id));
                self.world.origin.previous_season.take_if(|season| ids.contains(&season.world_id));
                self.clients.invalidate_world_info();
                return delegate(Task::DeleteWorlds { ids });
            }
            Command::ConfirmSwitch => self.confirm_switch(),
            Command::CancelSwitch => self.cancel_switch(),
            Command::Dismiss { notice } => return Ok(self.dismiss_notice(notice)),

            Command::Label { species, nickname, add_tags, remove_tags } => {
                let edit = LabelEdit { nickname, add_tags, remove_tags, ..LabelEdit::default() };
                return delegate(Task::EditLabel { species, edit });
            }
            Command::Join { url, token } => return delegate(Task::JoinBank { url, token }),
            Command::Leave => return delegate(Task::LeaveBank),
        }
        Ok(NextStep::Reply)
    }

    fn dismiss_notice(&mut self, notice: NoticeKind) -> NextStep {
        self.clients.invalidate_world_info();
        match notice {
            NoticeKind::SeasonEnd => self.world_state.season_end.dismiss(),
            NoticeKind::PreviousSeason => self.world_state.shows_previous_season = false,
            NoticeKind::Resume => self.resumable_world = None,
            NoticeKind::BankChange => self.world_state.shows_bank_change = false,
            NoticeKind::WorldNotice => self.world_state.notice = None,
            NoticeKind::Backfill => self.world.history.cancel_backfill(),
            NoticeKind::Hint => {
                self.is_first_visit = false;
                return NextStep::StartTask(Task::DismissHint, Continuation::Reply);
            }
        }
        NextStep::Reply
    }

    pub(super) fn seek(&mut self, tick: u64, should_pause: bool) {
        if should_pause {
            self.playback.pause();
        }
        self.frames.skip_notifications_until(tick);
        self.playback.set_seek_target(Some(tick));
    }

    fn add_named_species(
        &mut self,
        name: String,
        count: u64,
        area: Option<Area>,
        clock: Clock,
    ) -> Result<NextStep> {
        let history = &self.world.history;
        if let Some(species) = self.world_state.selection.find_species(&name, history) {
            self.add_animals(species, count, area, clock)?;
            return Ok(NextStep::Reply);
        }
        let task = Task::FindSpecies { name, kind: history.run().scenario().world };
        Ok(NextStep::StartTask(task, Continuation::AddAnimals { count, area }))
    }

    pub(super) fn add_animals(
        &mut self,
        species: AnimalGroup,
        count: u64,
        area: Option<Area>,
        clock: Clock,
    ) -> Result<()> {
        let world = self.world.history.run().world();
        let Some(world) = world.animals() else {
            return Err(
                Error::input("animals cannot live in the cell world").help("start another under Worlds")
            );
        };
        if area.is_none() && world.population() == world.count_habitable_squares() {
            return Err(Error::input("every square is taken").help("remove some animals first"));
        }
        self.add_entities(Table::try_from(species).map_err(Error::system)?, count, area, clock)
    }

    fn add_entities(&mut self, mut add: Table, count: u64, area: Option<Area>, clock: Clock) -> Result<()> {
        add.insert("count".into(), Value::Integer(i64::try_from(count).unwrap_or(i64::MAX)));
        self.apply_event(EventEntry { add: Some(add), area, ..EventEntry::default() }, clock)
    }

    fn change_rules(&mut self, fields: &BTreeMap<String, String>, clock: Clock) -> Result<()> {
        let entry = EventEntry { set: Some(parse_fields(fields)?), ..EventEntry::default() };
        // The form's keys start with `rules.`, and the event's with `set.`.
        self.apply_event(entry, clock).map_err(|error| {
            match error.key.as_deref().and_then(|key| key.strip_prefix("set.")) {
                Some(rule) => error.clone().key(format!("rules.{rule}")),
                None => error,
            }
        })
    }

    fn apply_event(&mut self, entry: EventEntry, clock: Clock) -> Result<()> {
        let history = &mut self.world.history;
        let state = &mut self.world_state;
        if let Some(tracker) = &mut state.tracker {
            tracker.observe(history);
            tracker.attach(history.world_mut());
        }
        let old_branch_id = history.branch().id;
        if let Some(cache) = history.apply_event(entry, clock)? {
            state.autosave.queue_cache(old_branch_id, cache);
        }
        if history.branch().id != old_branch_id {
            state.tracker.take_if(|tracker| !tracker.enter_branch(history.run().tick()));
        }
        if let Some(tracker) = &mut state.tracker {
            tracker.record_death(history.run().world());
        }
        state.selection.update_episode(history);
        self.playback.set_seek_target(None);
        self.send_reports();
        Ok(())
    }
}

fn build_even_layout(value: u32) -> Result<FoodLayout> {
    Value::from(value).try_into().map_err(Error::input)
}

fn parse_count(text: &str) -> Result<u64> {
    let count = text.trim().parse().ok().and_then(Limit::finite);
    count.filter(|&count| count > 0).ok_or_else(|| Error::input("give a whole number from 1 up"))
}
