//! Generated layouts. Integer arithmetic only, so that every machine gets the same.

use refugium_cells::{Area, CounterRng};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{DEFAULT_PATTERN_MAX, FoodOptions, interpolate};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Pattern {
    /// Each square gets any amount from `min` to `max`, all equally likely.
    Random,
    /// An even slope from `min` to `max`.
    Gradient,
    /// Islands of `max` with soft shores, in a sea of `min`.
    Patches,
    /// `max` on the outermost squares, and `min` inside.
    Border,
    /// Lines of `max` that enclose squares of `min`, with an opening in each side.
    Islands,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Towards {
    Up,
    #[default]
    Right,
    Down,
    Left,
    #[serde(alias = "center")]
    Centre,
}

/// 1, in the fixed point of [`noise`].
const ONE: u64 = 1 << 16;

pub(super) const DEFAULT_SIZE: u32 = 16;

impl Pattern {
    pub(super) const NAMES: [(&str, Self); 5] = [
        ("random", Self::Random),
        ("gradient", Self::Gradient),
        ("patches", Self::Patches),
        ("border", Self::Border),
        ("islands", Self::Islands),
    ];

    pub(super) fn generate(self, options: &FoodOptions, width: u32, height: u32, seed: u64) -> Vec<u32> {
        let range @ (min, max) = options.get_range(DEFAULT_PATTERN_MAX);
        let size = options.size.unwrap_or(DEFAULT_SIZE);
        let [scatter, coarse, fine] = [0, 1, 2].map(|layer| CounterRng::for_food(seed, layer));
        let compute_patch_level =
            |x, y| (3 * noise(coarse, x, y, size) + noise(fine, x, y, size.div_ceil(3))) / 4;
        let map_squares = |compute_value: &dyn Fn(u32, u32) -> u32| {
            let area = Area::board(width, height);
            let mut values = Vec::with_capacity(area.size());
            area.squares().for_each(|(x, y)| values.push(compute_value(x, y)));
            values
        };
        let select = |is_max: bool| if is_max { max } else { min };
        match (self, options.coverage) {
            (Self::Random, Some(coverage)) => {
                apply_coverage(map_squares(&|x, y| scatter.hash(x, y)), coverage, range)
            }
            (Self::Random, None) => map_squares(&|x, y| {
                min + ((u64::from(scatter.hash(x, y)) * u64::from(max - min + 1)) >> 32) as u32
            }),
            (Self::Patches, Some(coverage)) => {
                apply_coverage(map_squares(&|x, y| compute_patch_level(x, y) as u32), coverage, range)
            }
            (Self::Patches, None) => {
                let shore = ONE / 8;
                map_squares(&|x, y| {
                    interpolate(
                        range,
                        compute_patch_level(x, y).saturating_sub(ONE * 15 / 32).min(shore),
                        shore,
                    )
                })
            }
            (Self::Gradient, _) => map_squares(&|x, y| {
                let (part, total) = options.towards.unwrap_or_default().progress(x, y, width - 1, height - 1);
                interpolate(range, part, total.max(1))
            }),
            (Self::Border, _) => {
                map_squares(&|x, y| select(x == 0 || y == 0 || x == width - 1 || y == height - 1))
            }
            (Self::Islands, _) => {
                let gap = options.gap.unwrap_or(1).min(size - 1);
                let opening = (size - gap).div_ceil(2)..(size - gap).div_ceil(2) + gap;
                let is_line = |across: u32, along: u32| {
                    across.is_multiple_of(size) && !opening.contains(&(along % size))
                };
                map_squares(&|x, y| select(is_line(x, y) || is_line(y, x)))
            }
        }
    }
}

/// Gives `max` to the fraction `coverage` of the squares with the highest levels, and `min` to the rest.
fn apply_coverage(mut levels: Vec<u32>, coverage: f64, (min, max): (u32, u32)) -> Vec<u32> {
    let uncovered_count = levels.len() - (levels.len() as f64 * coverage).round() as usize;
    if uncovered_count == levels.len() {
        return vec![min; levels.len()];
    }
    let threshold = *levels.clone().select_nth_unstable(uncovered_count).1;
    for level in &mut levels {
        *level = if *level >= threshold { max } else { min };
    }
    levels
}

impl Towards {
    /// How far up the slope a square is, as a fraction.
    fn progress(self, x: u32, y: u32, last_x: u32, last_y: u32) -> (u64, u64) {
        let [x, y, last_x, last_y] = [x, y, last_x, last_y].map(u64::from);
        match self {
            Self::Up => (last_y - y, last_y),
            Self::Right => (x, last_x),
            Self::Down => (y, last_y),
            Self::Left => (last_x - x, last_x),
            Self::Centre => {
                let off_centre = |at: u64, last: u64| ((2 * at).abs_diff(last) * ONE / last.max(1)).pow(2);
                (ONE.saturating_sub((off_centre(x, last_x) + off_centre(y, last_y)).isqrt()), ONE)
            }
        }
    }
}

/// Random heights from 0 to [`ONE`] every `spacing` squares, joined smoothly.
fn noise(rng: CounterRng, x: u32, y: u32, spacing: u32) -> u64 {
    let corner = |right, down| u64::from(rng.hash(x / spacing + right, y / spacing + down) >> 16);
    let smoothstep = |at: u32| {
        let t = u64::from(at % spacing) * ONE / u64::from(spacing);
        t * t * (3 * ONE - 2 * t) / (ONE * ONE)
    };
    let blend = |from: u64, to: u64, t: u64| (from * (ONE - t) + to * t) / ONE;
    let across = smoothstep(x);
    blend(blend(corner(0, 0), corner(1, 0), across), blend(corner(0, 1), corner(1, 1), across), smoothstep(y))
}
