//! The colour of an animal under each colouring.

use std::sync::LazyLock;

use refugium_animals::{Animal, Task, World};
use refugium_scenario::format::format_thousands;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::legend::{Key, Legend, Scale, round_down, round_up};
use super::sprite::{get_child_fraction, is_asleep, normalize_logarithmically};
use crate::colors::{DIMMED, Rgb, sequential_color, species_color};

const ACTIVITIES: [(&str, Rgb); 4] = [
    ("asleep", [84, 104, 168]),
    ("awake", [86, 200, 233]),
    ("writing a child", [240, 150, 40]),
    ("child ready", [255, 245, 196]),
];
const PERFORMER: Rgb = [255, 226, 110];
const MAX_FITTED_ANIMALS: usize = 500;

static HUE_COLORS: LazyLock<Vec<Rgb>> =
    LazyLock::new(|| (0..4096).map(|hue| species_color(hue << 4)).collect());
static LEVEL_COLORS: LazyLock<Vec<Rgb>> =
    LazyLock::new(|| (0..256).map(|level| sequential_color(level as f32 / 255.0)).collect());

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Colouring {
    Species,
    Cputime,
    Age,
    GenomeLength,
    Activity,
    /// By the number of logic tasks that an animal has performed.
    Tasks,
}

pub(super) struct ColorMapper<'a> {
    world: &'a World,
    colouring: Colouring,
    highlighted_task: Option<Task>,
    /// The ends of the scale, which is linear for tasks and otherwise logarithmic.
    low: u64,
    high: u64,
}

impl<'a> ColorMapper<'a> {
    /// The scale spans the 5th to the 95th percentile of `animals`, so that outliers do not compress it.
    pub fn fit(
        world: &'a World,
        colouring: Colouring,
        highlighted_task: Option<Task>,
        animals: &[(usize, Animal)],
    ) -> ColorMapper<'a> {
        let mut mapper = ColorMapper { world, colouring, highlighted_task, low: 1, high: 2 };
        let sampled = animals.iter().step_by(animals.len() / MAX_FITTED_ANIMALS + 1);
        let mut values: Vec<u64> = sampled.map(|&(_, animal)| mapper.get_value(animal)).collect();
        values.sort_unstable();
        let get_percentile = |rank: usize| values.get(values.len() * rank / 100).copied().unwrap_or(1);
        if colouring == Colouring::GenomeLength {
            mapper.low = (get_percentile(5) / 5 * 5).max(1);
            mapper.high = (get_percentile(95) + 1).next_multiple_of(5);
        } else if colouring == Colouring::Tasks {
            mapper.low = 0;
            mapper.high = get_percentile(99).max(1).next_multiple_of(5);
        } else {
            mapper.low = round_down(get_percentile(5));
            mapper.high = round_up(get_percentile(95).max(mapper.low + 1));
        }
        mapper
    }

    #[inline]
    pub fn get_color(&self, animal: Animal) -> Rgb {
        match self.colouring {
            _ if self.highlighted_task.is_some_and(|task| !animal.tasks().contains(task)) => DIMMED,
            Colouring::Tasks if self.highlighted_task.is_some() => PERFORMER,
            Colouring::Species => HUE_COLORS[usize::from(self.world.episode_of(animal).hue >> 4)],
            Colouring::Activity => {
                let threads = animal.threads();
                if is_asleep(self.world, &threads) {
                    return ACTIVITIES[0].1;
                }
                let fraction = get_child_fraction(self.world, animal, &threads);
                ACTIVITIES[1 + usize::from(fraction > 0.0) + usize::from(fraction >= 1.0)].1
            }
            Colouring::Tasks => LEVEL_COLORS[(self.get_value(animal) * 255 / self.high).min(255) as usize],
            Colouring::Cputime | Colouring::Age | Colouring::GenomeLength => {
                let range = (self.low as f32, self.high as f32);
                LEVEL_COLORS
                    [(normalize_logarithmically(self.get_value(animal) as f32, range) * 255.0) as usize]
            }
        }
    }

    pub fn build_legend(&self) -> Legend {
        let Some(task) = self.highlighted_task else { return self.build_colouring_legend() };
        let mut legend = Legend::default();
        if self.colouring == Colouring::Tasks {
            let count = format_thousands(self.world.count_performers(task).into());
            legend.keys.push(Key::new(&format!("{count} with {}", task.name()), PERFORMER));
        } else {
            legend = self.build_colouring_legend();
        }
        legend.keys.push(Key::new(&format!("without {}", task.name()), DIMMED));
        legend
    }

    fn build_colouring_legend(&self) -> Legend {
        let build_scale = |label| {
            let low = format!("≤{}", format_thousands(self.low));
            Scale::new(label, sequential_color, low, format!("{}+", format_thousands(self.high)))
        };
        let scale = match self.colouring {
            Colouring::Activity => {
                let keys = ACTIVITIES.map(|(label, color)| Key::new(label, color));
                return Legend { keys: keys.into(), scales: Vec::new() };
            }
            Colouring::Species => {
                let ramp = |fraction: f32| species_color((fraction * 65_535.0) as u16);
                Scale::new("kin look alike", ramp, String::new(), String::new())
            }
            Colouring::Tasks => Scale::new("tasks", sequential_color, "0".into(), format!("{}+", self.high)),
            Colouring::Cputime => build_scale("cputime"),
            Colouring::Age => build_scale("ticks"),
            Colouring::GenomeLength => build_scale("words"),
        };
        Legend { keys: Vec::new(), scales: vec![scale] }
    }

    fn get_value(&self, animal: Animal) -> u64 {
        match self.colouring {
            Colouring::Cputime => animal.cputime() as u64,
            Colouring::Age => self.world.tick() - animal.born(),
            Colouring::GenomeLength => self.world.episode_of(animal).genome.words().len() as u64,
            Colouring::Tasks => animal.tasks().len() as u64,
            Colouring::Species | Colouring::Activity => 0,
        }
    }
}
