//! Decides when the world advances and how far, with a token bucket of ticks.

use std::time::Duration;

use refugium_scenario::kind::WorldKind;

/// A world with a speed limit advances at most this often.
const MIN_STEP_INTERVAL: Duration = Duration::from_millis(33);
/// The capacity of the bucket, in seconds at the current speed.
const MAX_BACKLOG_SECS: f64 = 0.25;
/// Single births and battles are shown up to this many ticks a second.
const MAX_DETAILED_SPEED: u32 = 1000;

pub struct Playback {
    is_playing: bool,
    /// In ticks a second; `None` is flat out.
    speed: Option<u32>,
    /// A tick to reach flat out before playing on.
    seek_target: Option<u64>,
    /// The ticks allowed and not yet run, as of `last_refill`.
    credit: f64,
    last_refill: Duration,
    measured_rate: f32,
    measurement_start: Duration,
    measured_ticks: u64,
}

impl Playback {
    pub fn new(kind: WorldKind, is_playing: bool, now: Duration) -> Playback {
        Playback {
            is_playing,
            speed: Some(if kind == WorldKind::Cells { 30 } else { 300 }),
            seek_target: None,
            credit: 0.0,
            last_refill: now,
            measured_rate: 0.0,
            measurement_start: now,
            measured_ticks: 0,
        }
    }

    pub fn is_playing(&self) -> bool {
        self.is_playing
    }

    pub fn speed(&self) -> Option<u32> {
        self.speed
    }

    pub fn seek_target(&self) -> Option<u64> {
        self.seek_target
    }

    pub fn measured_rate(&self) -> f32 {
        self.measured_rate
    }

    pub fn play(&mut self, now: Duration) {
        self.is_playing = true;
        self.set_speed(self.speed, now);
    }

    pub fn pause(&mut self) {
        self.is_playing = false;
        self.seek_target = None;
    }

    pub fn set_speed(&mut self, speed: Option<u32>, now: Duration) {
        self.speed = speed.map(|speed| speed.max(1));
        self.credit = 0.0;
        self.last_refill = now;
        self.measured_rate = 0.0;
        self.measurement_start = now;
        self.measured_ticks = 0;
    }

    pub fn set_seek_target(&mut self, tick: Option<u64>) {
        self.seek_target = tick;
    }

    /// Whether the step from `tick` is slow enough to show single births and battles.
    pub fn is_detailed(&self, tick: u64) -> bool {
        match self.seek_target {
            Some(target) => target == tick + 1,
            None => self.speed.is_some_and(|speed| speed <= MAX_DETAILED_SPEED),
        }
    }

    /// Returns the time until the next step, or `None` if the world stands still.
    pub fn get_delay(&self, is_dead: bool, now: Duration) -> Option<Duration> {
        if self.seek_target.is_some() {
            return Some(Duration::ZERO);
        }
        if !self.is_playing || is_dead {
            return None;
        }
        let Some(speed) = self.speed.filter(|_| self.credit < 1.0) else { return Some(Duration::ZERO) };
        let until_next_tick = Duration::from_secs_f64((1.0 - self.credit) / f64::from(speed));
        Some((self.last_refill + until_next_tick.max(MIN_STEP_INTERVAL)).saturating_sub(now))
    }

    /// Returns how many ticks may run now; `u64::MAX` when flat out.
    pub fn refill_credit(&mut self, now: Duration) -> u64 {
        let Some(speed) = self.speed.map(f64::from) else { return u64::MAX };
        let earned = (now - self.last_refill).as_secs_f64() * speed;
        self.credit = (self.credit + earned).min(1.0 + speed * MAX_BACKLOG_SECS);
        self.last_refill = now;
        self.credit as u64
    }

    pub fn spend_credit(&mut self, tick_count: u64, now: Duration) {
        self.credit = (self.credit - tick_count as f64).max(0.0);
        self.measured_ticks += tick_count;
        let seconds = (now - self.measurement_start).as_secs_f32();
        if seconds >= 1.0 {
            self.measured_rate = self.measured_ticks as f32 / seconds;
            self.measurement_start = now;
            self.measured_ticks = 0;
        }
    }
}
