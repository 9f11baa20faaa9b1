//! Builds the frames that clients have asked for.

use std::time::Duration;

use refugium_history::throttle::Throttle;
use refugium_render::colors::FoodScale;
use refugium_render::sampling::fit_food_scale;
use refugium_render::viewport::{Colouring, RenderOptions, render_viewport};
use refugium_scenario::rules::Rules;
use refugium_simulation::driver::Clock;

use super::Session;
use crate::effect::Effect;
use crate::overview::{NotificationThrottle, build_overview};
use crate::protocol::frame::{Frame, Overview, Status, WorldInfo};
use crate::settings::list_settings;

const COLOURINGS: [Colouring; 5] =
    [Colouring::Species, Colouring::Cputime, Colouring::Age, Colouring::GenomeLength, Colouring::Activity];

pub(super) struct FrameState {
    frame_throttle: Throttle,
    overview_throttle: Throttle,
    /// With the version of the world that it describes.
    overview: Option<(u64, Overview)>,
    notifications: NotificationThrottle,
    food_scale: Option<FoodScale>,
    last_status: Option<Status>,
    /// The rules and whether the run scores, which events and rewinds change.
    last_rules: Option<(Rules, bool)>,
}

impl FrameState {
    pub fn new(tick: u64) -> FrameState {
        FrameState {
            frame_throttle: Throttle::new(Duration::from_millis(30), 10),
            overview_throttle: Throttle::new(Duration::from_millis(400), 80),
            overview: None,
            notifications: NotificationThrottle::from_tick(tick),
            food_scale: None,
            last_status: None,
            last_rules: None,
        }
    }

    pub fn skip_notifications_until(&mut self, tick: u64) {
        self.notifications = NotificationThrottle::from_tick(tick);
    }
}

impl Session {
    /// Returns whether any frame was sent.
    pub(super) fn publish_frames(&mut self, clock: Clock) -> bool {
        if !self.clients.clients.values().any(|client| client.is_ready) {
            return false;
        }
        self.detect_changes();
        let is_still = self.get_step_delay(clock()).is_none();
        let is_stale = std::mem::take(&mut self.clients.is_stale);
        self.update_overview(is_still || (is_stale && self.playback.seek_target().is_none()), clock);
        let start_time = clock();
        let is_due = is_stale || is_still || self.frames.frame_throttle.is_due(start_time);
        let versions = self.clients.versions;
        let mut recipients = Vec::new();
        for (&id, client) in &mut self.clients.clients {
            if client.needs_frame(versions, is_due) {
                recipients.push((id, client.view, client.sent_versions.replace(versions)));
                client.is_ready = false;
                client.has_view_changed = false;
            }
        }
        if recipients.is_empty() {
            return false;
        }

        let status = self.build_status();
        let entity = self.world_state.tracker.as_mut().map(|tracker| tracker.observe(&self.world.history));
        let options = RenderOptions {
            food_scale: self.update_food_scale(is_still),
            highlighted_episode: self.world_state.selection.episode(),
            is_draft: !is_still && self.playback.speed().is_none(),
        };
        let events = std::mem::take(&mut self.clients.events);
        for (id, view, sent) in recipients {
            let rendered = render_viewport(self.world.history.run().world(), view, options);
            let needs_world_info = sent.is_none_or(|sent| sent.world_info != versions.world_info);
            let needs_overview = sent.is_none_or(|sent| sent.overview != versions.overview);
            let world_info = needs_world_info.then(|| self.build_world_info());
            let overview = self.frames.overview.as_ref().filter(|_| needs_overview);
            let area = rendered.region.area;
            let frame = Frame {
                world_info: world_info.as_ref(),
                overview: overview.map(|(_, overview)| overview),
                status: &status,
                entity: entity.as_ref(),
                patch: rendered.region,
                legend: rendered.legend,
                events: events.iter().copied().filter(|event| area.contains(event.x, event.y)).collect(),
            };
            let header = serde_json::to_vec(&frame).expect("a frame has no map with non-string keys");
            let length = (header.len() as u32).to_le_bytes();
            let bytes = [&length[..], &header, rendered.pixels.as_flattened(), &rendered.sprites].concat();
            self.effects.push(Effect::SendFrame(id, bytes));
        }
        self.frames.last_status = Some(status);
        self.frames.frame_throttle.record_run(start_time, clock());
        true
    }

    /// Compares with what was last sent, so that no cause of a change has to remember to announce it.
    fn detect_changes(&mut self) {
        let run = self.world.history.run();
        let rules = Some((run.world().rules(), run.is_scoring()));
        if rules != self.frames.last_rules {
            self.frames.last_rules = rules;
            self.clients.invalidate_world_info();
        }
        if self.frames.last_status != Some(self.build_status()) {
            self.clients.versions.world += 1;
        }
    }

    fn update_overview(&mut self, is_urgent: bool, clock: Clock) {
        let version = self.clients.versions.world;
        let start_time = clock();
        let is_current = self.frames.overview.as_ref().is_some_and(|(described, _)| *described == version);
        if is_current || !(is_urgent || self.frames.overview_throttle.is_due(start_time)) {
            return;
        }
        let is_reporting = self.get_reporting_location().is_some() && self.bank.delivery_error.is_none();
        let history = &mut self.world.history;
        if is_urgent {
            history.refresh_sample(clock);
        }
        let notification = match self.playback.seek_target() {
            Some(_) => None,
            None => self.frames.notifications.update(history, start_time),
        };
        self.world_state.selection.update_episode(history);
        let overview = build_overview(history, &self.world_state.selection, notification, is_reporting);
        self.frames.overview = Some((version, overview));
        self.clients.versions.overview += 1;
        self.frames.overview_throttle.record_run(start_time, clock());
    }

    fn update_food_scale(&mut self, is_still: bool) -> FoodScale {
        let fitted = fit_food_scale(self.world.history.run().world());
        let scale = match self.frames.food_scale {
            Some(last) if !is_still => last.ease_towards(fitted),
            _ => fitted,
        };
        *self.frames.food_scale.insert(scale)
    }

    pub(super) fn get_reporting_location(&self) -> Option<&String> {
        self.bank.reporting.as_ref().filter(|_| self.world.history.run().is_scoring())
    }

    fn build_status(&self) -> Status {
        let history = &self.world.history;
        let world = history.run().world();
        let warnings = [self.world_state.autosave.get_warning(), self.bank.delivery_error.clone()];
        Status {
            tick: world.tick(),
            head: history.head_tick(),
            seeking: self.playback.seek_target(),
            playing: self.playback.is_playing(),
            speed: self.playback.speed(),
            rate: self.playback.measured_rate(),
            population: world.population(),
            species: world.animals().map(|world| world.species() as u64),
            generation: history.sample().animals.map(|animals| animals.generation),
            season_end: self.world_state.season_end.notice.clone(),
            warnings: warnings.into_iter().flatten().map(Into::into).collect(),
            unconfirmed_switch: self.get_unconfirmed_error().cloned().map(Into::into),
            is_loading: self.is_switch_loading(),
            // Whole percents, so that a paused world is not redrawn for every time slice.
            backfill_fraction: history
                .get_backfill_fraction()
                .map(|fraction| (fraction * 100.0).floor() / 100.0),
        }
    }

    fn build_world_info(&self) -> WorldInfo {
        let run = self.world.history.run();
        let scenario = run.scenario();
        let state = &self.world_state;
        let reports_to = self.get_reporting_location().cloned();
        WorldInfo {
            serial: self.serial,
            world_id: self.world.id.clone(),
            title: self.world.origin.title.clone(),
            kind: scenario.world,
            width: scenario.width,
            height: scenario.height,
            seed: scenario.seed.to_string(),
            season: self.world.origin.season,
            habitat: run.habitat().into(),
            bank: self.bank.selected.clone(),
            joined: self.bank.is_shared,
            has_bank_changed: state.shows_bank_change && run.is_scoring() && reports_to != self.bank.selected,
            reports_to,
            settings: list_settings(run),
            colourings: match run.world().animals() {
                Some(world) => {
                    world.has_logic().then_some(Colouring::Tasks).into_iter().chain(COLOURINGS).collect()
                }
                None => Vec::new(),
            },
            previous_season: self
                .world
                .origin
                .previous_season
                .clone()
                .filter(|_| state.shows_previous_season),
            resumable_world: self.resumable_world.clone(),
            notice: state.notice.clone().map(Into::into),
            is_first_visit: self.is_first_visit,
        }
    }
}
