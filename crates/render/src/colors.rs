//! The colours of pictures, films and the browser lab.
//!
//! Nothing depends on red against green: ground is dark and cool, and what lives on it is light.

use color::{Oklch, OpaqueColor};

pub type Rgb = [u8; 3];

/// A square without food.
pub const BARE: Rgb = [9, 11, 20];
pub const WALL: Rgb = [104, 110, 124];
/// An animal that is not highlighted while others are.
pub const DIMMED: Rgb = [52, 62, 74];
/// A cell that cannot breed yet.
pub const YOUNG: Rgb = [255, 138, 48];
pub const MATURE: Rgb = [255, 245, 196];

/// Turns food into a shade from 0 to 1. Food has no useful maximum, and a few squares that nobody
/// visits hold far more than the rest, so the scale is set by a typical square and never clips.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FoodScale {
    /// The food that gets the middle shade.
    pub midpoint: f32,
}

impl FoodScale {
    /// The midpoint is the geometric mean of the `amounts` that are not 0.
    pub fn from_amounts(amounts: impl IntoIterator<Item = u32>) -> Self {
        let mut log_sum = 0.0;
        let mut count = 0;
        for amount in amounts.into_iter().filter(|&amount| amount > 0) {
            log_sum += f64::from(amount).ln();
            count += 1;
        }
        Self { midpoint: (log_sum / f64::from(count.max(1))).exp() as f32 }
    }

    /// A step towards `target`, so that a moving picture does not flicker when the food grows.
    pub fn ease_towards(self, target: Self) -> Self {
        Self { midpoint: self.midpoint.powf(0.8) * target.midpoint.powf(0.2) }
    }

    pub fn to_shade(self, food: u32) -> f32 {
        food as f32 / (food as f32 + self.midpoint)
    }
}

/// The cell world's ground, from bare (0) through navy and teal to sea green (1).
pub fn food_color(shade: f32) -> Rgb {
    interpolate_stops(&[BARE, [17, 34, 74], [14, 76, 106], [16, 124, 122], [58, 166, 138]], shade)
}

/// The meadow's ground, which is darker so that animals of every hue stand out.
pub fn grass_color(shade: f32) -> Rgb {
    interpolate_stops(&[BARE, [14, 28, 40], [17, 50, 54], [24, 74, 62], [38, 96, 68]], shade)
}

/// Tints the meadow's `ground`: brown where nothing grows, and olive where more than the default does.
pub fn tint_by_fertility(ground: Rgb, fertility: u8) -> Rgb {
    match fertility {
        0 => blend(ground, [104, 52, 44], 0.34),
        1 => ground,
        _ => blend(ground, [104, 100, 16], 0.55 - 0.5 / f32::from(fertility)),
    }
}

/// For a quantity such as cputime or age, from low (0) to high (1). Lightness rises throughout.
pub fn sequential_color(fraction: f32) -> Rgb {
    interpolate_stops(
        &[[88, 72, 190], [168, 82, 190], [232, 110, 130], [252, 170, 80], [250, 240, 150]],
        fraction,
    )
}

/// A species' colour, from its hue in 65,536ths of a turn. Lightness oscillates several times around the
/// wheel, so that hues which a colour-blind eye confuses mostly differ in it.
pub fn species_color(hue: u16) -> Rgb {
    let turn = f32::from(hue) / 65_536.0;
    let lightness = 0.77 + 0.1 * (std::f32::consts::TAU * (5.0 * turn - 0.4)).cos();
    let color = OpaqueColor::<Oklch>::new([lightness, 0.145, 360.0 * turn]).to_rgba8();
    [color.r, color.g, color.b]
}

/// As `#rrggbb`.
pub fn to_css([red, green, blue]: Rgb) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

pub fn blend(from: Rgb, to: Rgb, fraction: f32) -> Rgb {
    [0, 1, 2].map(|i| (f32::from(from[i]) * (1.0 - fraction) + f32::from(to[i]) * fraction + 0.5) as u8)
}

fn interpolate_stops(stops: &[Rgb], fraction: f32) -> Rgb {
    let position = fraction.clamp(0.0, 1.0) * (stops.len() - 1) as f32;
    let stop = (position as usize).min(stops.len() - 2);
    blend(stops[stop], stops[stop + 1], position - stop as f32)
}
