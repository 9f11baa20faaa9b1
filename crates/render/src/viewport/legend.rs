//! What the colours of a frame mean.

use refugium_scenario::format::format_thousands;
use schemars::JsonSchema;
use serde::Serialize;

use crate::colors::{FoodScale, Rgb, grass_color, tint_by_fertility, to_css};

/// The shade at nine times a food scale's midpoint, near which its legend ends.
const MAX_LEGEND_SHADE: f32 = 0.9;

#[derive(Default, Serialize, JsonSchema)]
pub struct Legend {
    pub keys: Vec<Key>,
    pub scales: Vec<Scale>,
}

#[derive(Serialize, JsonSchema)]
pub struct Key {
    pub label: String,
    pub colour: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Scale {
    pub label: &'static str,
    pub colours: Vec<String>,
    pub low: String,
    pub high: String,
}

impl Key {
    pub(super) fn new(label: &str, color: Rgb) -> Key {
        Key { label: label.into(), colour: to_css(color) }
    }
}

impl Scale {
    /// `ramp` maps 0 to the colour at `low`, and 1 to that at `high`.
    pub(super) fn new(label: &'static str, ramp: impl Fn(f32) -> Rgb, low: String, high: String) -> Scale {
        Scale { label, colours: (0..=20).map(|stop| to_css(ramp(stop as f32 / 20.0))).collect(), low, high }
    }
}

pub(super) fn build_food_scale(ramp: fn(f32) -> Rgb, scale: FoodScale) -> Scale {
    let max_food = round_up((scale.midpoint * MAX_LEGEND_SHADE / (1.0 - MAX_LEGEND_SHADE)) as u64 / 2);
    let to_color = |fraction: f32| ramp(scale.to_shade((fraction * max_food as f32).round() as u32));
    Scale::new("food", to_color, "0".into(), format!("{}+", format_thousands(max_food)))
}

/// The keys for the ground in view, whose fertility is from `min` to `max`.
pub(super) fn list_fertility_keys((min, max): (u8, u8)) -> impl Iterator<Item = Key> {
    let build_key = |label: &str, fertility| {
        let shade = if fertility == 0 { 0.0 } else { MAX_LEGEND_SHADE };
        Key::new(label, tint_by_fertility(grass_color(shade), fertility))
    };
    let fertile = (max > 1).then(|| build_key(&format!("fertile, up to ×{max}"), max));
    (min == 0).then(|| build_key("barren", 0)).into_iter().chain(fertile)
}

/// To 1, 2, 5, 10, 20 and so on.
pub(super) fn round_up(value: u64) -> u64 {
    iter_round_numbers().find(|&round| round >= value).unwrap_or(value)
}

pub(super) fn round_down(value: u64) -> u64 {
    iter_round_numbers().take_while(|&round| round <= value).last().unwrap_or(1)
}

fn iter_round_numbers() -> impl Iterator<Item = u64> {
    (0..19).flat_map(|power| [1, 2, 5].map(|factor| factor * 10u64.pow(power)))
}
