//! The notice at the end of a season, and the countdown to the next.

use std::time::Duration;

use refugium_simulation::diagnosis::TerminationKind;

use crate::protocol::frame::SeasonEndNotice;
use crate::take_along::find_destination;
use crate::world::LabWorld;

/// Long enough to read the notice.
pub const COUNTDOWN: Duration = Duration::from_secs(15);

#[derive(Default)]
pub struct SeasonEndState {
    /// How the season has ended, if the world is at the head of an ended branch.
    kind: Option<TerminationKind>,
    deadline: Option<Duration>,
    is_dismissed: bool,
    pub notice: Option<SeasonEndNotice>,
}

/// What decides whether the countdown runs, besides the world.
pub struct CountdownConditions {
    pub is_playing: bool,
    pub has_open_dialog: bool,
    pub has_save_failed: bool,
}

impl SeasonEndState {
    /// A dismissed stall stays dismissed until the world dies.
    pub fn dismiss(&mut self) {
        self.is_dismissed = true;
    }

    pub fn restart_countdown(&mut self) {
        self.deadline = None;
    }

    /// Returns whether the countdown has run out.
    pub fn update(&mut self, world: &LabWorld, conditions: CountdownConditions, now: Duration) -> bool {
        let history = &world.history;
        let is_at_head = history.run().tick() == history.head_tick();
        let ending = history.branch().ending.as_ref().filter(|_| is_at_head);
        let kind = ending.map(|ending| ending.kind);
        if kind != self.kind {
            self.kind = kind;
            self.deadline = None;
            self.is_dismissed &= kind != Some(TerminationKind::DiedOut);
        }
        let Some(ending) = ending.filter(|_| !self.is_dismissed) else {
            self.deadline = None;
            self.notice = None;
            return false;
        };
        let hold_reason = find_hold_reason(world, &conditions).filter(|_| conditions.is_playing);
        let mut seconds_left = None;
        if conditions.is_playing && hold_reason.is_none() {
            let deadline = *self.deadline.get_or_insert(now + COUNTDOWN);
            seconds_left = Some(deadline.saturating_sub(now).as_secs_f64().ceil() as u64);
        } else {
            self.deadline = None;
        }
        let [preset, alternative] = history.run().scenario().world.info().suggested_presets;
        self.notice = Some(SeasonEndNotice {
            title: match ending.kind {
                TerminationKind::DiedOut => "This world has died out",
                TerminationKind::Stalled => "This world has stalled",
            },
            explanation: format!("It {}.", ending.description),
            suggested_preset: if preset == world.origin.title { alternative } else { preset },
            take_along_preset: (ending.kind == TerminationKind::Stalled)
                .then(|| find_destination(history.run()).name),
            seconds_left,
            hold_reason,
        });
        seconds_left == Some(0)
    }
}

fn find_hold_reason(world: &LabWorld, conditions: &CountdownConditions) -> Option<&'static str> {
    let branches = world.history.list_branches();
    if branches.iter().any(|(branch, _)| branch.ending.is_none()) {
        Some("another branch of this world lives")
    } else if world.history.branch().was_revived {
        Some("you revived this world")
    } else if conditions.has_save_failed {
        Some("this world is not saved")
    } else if conditions.has_open_dialog {
        Some("a dialog is open")
    } else {
        None
    }
}
