//! A world's statistics at one tick.

use refugium_animals as animals;
use refugium_scenario::kind::WorldKind;
use serde::{Deserialize, Serialize};

use crate::world::World;

/// Births, deaths, turns and instructions are totals since the world began.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Sample {
    pub world: WorldKind,
    pub tick: u64,
    pub population: u64,
    pub births: u64,
    pub deaths: Deaths,
    /// The population, summed over the ticks.
    pub turns: u64,
    #[serde(flatten)]
    pub animals: Option<AnimalSample>,
    /// Cells that are old enough to breed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mature: Option<u64>,
    /// On all squares together.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub food: Option<u64>,
}

/// Means are over the living, and 0 when there are none.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct AnimalSample {
    pub species: u64,
    /// Shannon's index of the species, in nats.
    pub diversity: f64,
    pub generation: f64,
    pub max_generation: u64,
    pub genome_length: f64,
    pub cputime: f64,
    /// Births of a child of its parent's species.
    pub true_births: u64,
    pub instructions: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Deaths {
    pub battle: u64,
    pub exhaustion: u64,
    pub fault: u64,
    pub mortality: u64,
    pub starvation: u64,
    pub eaten: u64,
    /// By the user or by a timed event.
    pub removed: u64,
}

/// The part of a [`Sample`] that takes constant time to read.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counters {
    pub tick: u64,
    pub population: u64,
    pub births: u64,
    pub true_births: u64,
    pub deaths: Deaths,
}

/// One column of a table of samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field {
    pub name: &'static str,
    pub value: Measure,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    /// As it stands at the tick.
    Count(u64),
    /// Since the world began; the difference of two is what happened between them.
    Total(u64),
    /// `None` when nobody lives.
    Mean(Option<f64>),
}

impl Deaths {
    pub fn by_cause(&self) -> [(&'static str, u64); 7] {
        [
            ("battle", self.battle),
            ("exhaustion", self.exhaustion),
            ("fault", self.fault),
            ("mortality", self.mortality),
            ("starvation", self.starvation),
            ("eaten", self.eaten),
            ("removed", self.removed),
        ]
    }

    /// The deaths since `earlier`.
    pub fn subtract(&self, earlier: &Deaths) -> Deaths {
        Deaths {
            battle: self.battle.saturating_sub(earlier.battle),
            exhaustion: self.exhaustion.saturating_sub(earlier.exhaustion),
            fault: self.fault.saturating_sub(earlier.fault),
            mortality: self.mortality.saturating_sub(earlier.mortality),
            starvation: self.starvation.saturating_sub(earlier.starvation),
            eaten: self.eaten.saturating_sub(earlier.eaten),
            removed: self.removed.saturating_sub(earlier.removed),
        }
    }

    pub fn total(&self) -> u64 {
        self.by_cause().iter().map(|(_, count)| count).sum()
    }
}

impl Sample {
    /// The columns that apply to this kind of world, the same at every tick.
    pub fn fields(&self) -> Vec<Field> {
        use Measure::{Count, Total};
        let mean = |value| Measure::Mean((self.population > 0).then_some(value));
        let deaths = self.deaths;
        let mut fields = vec![("tick", Count(self.tick)), ("population", Count(self.population))];
        fields.extend(self.mature.map(|mature| ("mature", Count(mature))));
        fields.extend(
            self.animals
                .iter()
                .flat_map(|it| [("species", Count(it.species)), ("diversity", mean(it.diversity))]),
        );
        fields.push(("births", Total(self.births)));
        match self.animals {
            Some(animals) => fields.extend([
                ("true_births", Total(animals.true_births)),
                ("deaths_battle", Total(deaths.battle)),
                ("deaths_exhaustion", Total(deaths.exhaustion)),
                ("deaths_fault", Total(deaths.fault)),
                ("deaths_mortality", Total(deaths.mortality)),
            ]),
            None => fields.push(("deaths_eaten", Total(deaths.eaten))),
        }
        fields.extend([
            ("deaths_starvation", Total(deaths.starvation)),
            ("deaths_removed", Total(deaths.removed)),
        ]);
        fields.extend(self.animals.iter().flat_map(|it| {
            [
                ("generation", mean(it.generation)),
                ("max_generation", Count(it.max_generation)),
                ("genome_length", mean(it.genome_length)),
                ("cputime", mean(it.cputime)),
            ]
        }));
        fields.extend(self.food.map(|food| ("food", Count(food))));
        fields.into_iter().map(|(name, value)| Field { name, value }).collect()
    }

    /// The reverse of [`Sample::fields`], for a row whose totals count since the sample `before`.
    pub fn from_fields(
        world: WorldKind,
        field: impl Fn(&str) -> Option<f64>,
        before: Option<&Sample>,
    ) -> Sample {
        let mean = |name| field(name).filter(|value| value.is_finite()).unwrap_or(0.0);
        let count = |name| mean(name) as u64;
        let total =
            |name, earlier: &dyn Fn(&Sample) -> u64| count(name).saturating_add(before.map_or(0, earlier));
        Sample {
            world,
            tick: count("tick"),
            population: count("population"),
            births: total("births", &|it| it.births),
            deaths: Deaths {
                battle: total("deaths_battle", &|it| it.deaths.battle),
                exhaustion: total("deaths_exhaustion", &|it| it.deaths.exhaustion),
                fault: total("deaths_fault", &|it| it.deaths.fault),
                mortality: total("deaths_mortality", &|it| it.deaths.mortality),
                starvation: total("deaths_starvation", &|it| it.deaths.starvation),
                eaten: total("deaths_eaten", &|it| it.deaths.eaten),
                removed: total("deaths_removed", &|it| it.deaths.removed),
            },
            turns: 0,
            animals: world.info().has_animals.then(|| AnimalSample {
                species: count("species"),
                diversity: mean("diversity"),
                generation: mean("generation"),
                max_generation: count("max_generation"),
                genome_length: mean("genome_length"),
                cputime: mean("cputime"),
                true_births: total("true_births", &|it| it.animals.map_or(0, |it| it.true_births)),
                instructions: 0,
            }),
            mature: field("mature").map(|mature| mature as u64),
            food: field("food").map(|food| food as u64),
        }
    }
}

impl Counters {
    /// The cell world does not count its removals, so the caller supplies them.
    pub fn from_world(world: &World, removed: u64) -> Counters {
        match world {
            World::Animals(world) => Counters::from_animals(world, removed),
            World::Cells(world) => {
                let refugium_cells::Totals { births, eaten, starved, .. } = world.totals();
                let deaths = Deaths { starvation: starved, eaten, removed, ..Deaths::default() };
                Counters {
                    tick: world.tick(),
                    population: world.population(),
                    births,
                    true_births: births,
                    deaths,
                }
            }
        }
    }

    fn from_animals(world: &animals::World, removed: u64) -> Counters {
        let animals::Deaths { battle, exhaustion, fault, mortality, starvation, .. } = world.deaths();
        Counters {
            tick: world.tick(),
            population: world.population() as u64,
            births: world.birth_count(),
            true_births: world.true_birth_count(),
            deaths: Deaths { battle, exhaustion, fault, mortality, starvation, eaten: 0, removed },
        }
    }
}

impl Sample {
    pub(crate) fn from_world(world: &World, removed: u64) -> Sample {
        let (counters, turns, animals, mature, food) = match world {
            World::Animals(world) => {
                // This visits every animal.
                let totals = world.totals();
                let food = world.food().map(|food| food.into_iter().map(u64::from).sum());
                let animals = Some(AnimalSample::from_world(world, &totals));
                (Counters::from_animals(world, removed), totals.turns, animals, None, food)
            }
            World::Cells(cells) => {
                let refugium_cells::Statistics { mature, food, .. } = cells.statistics();
                (Counters::from_world(world, removed), cells.totals().turns, None, Some(mature), Some(food))
            }
        };
        let Counters { tick, population, births, deaths, .. } = counters;
        Sample { world: world.rules().kind(), tick, population, births, deaths, turns, animals, mature, food }
    }
}

impl AnimalSample {
    fn from_world(world: &animals::World, totals: &animals::Totals) -> AnimalSample {
        let population = world.population().max(1) as f64;
        let mut generation_sum = 0;
        let mut max_generation = 0;
        for animal in world.animals() {
            generation_sum += u128::from(animal.generation());
            max_generation = animal.generation().max(max_generation);
        }
        let mut word_count = 0;
        let mut diversity = 0.0;
        for episode in world.episodes() {
            word_count += u64::from(episode.population) * episode.genome.words().len() as u64;
            let fraction = f64::from(episode.population) / population;
            diversity -= fraction * libm::log(fraction);
        }
        AnimalSample {
            species: world.species() as u64,
            diversity,
            generation: generation_sum as f64 / population,
            max_generation,
            genome_length: word_count as f64 / population,
            cputime: totals.accounts.balance() as f64 / population,
            true_births: totals.true_births,
            instructions: totals.instructions,
        }
    }
}
