//! The world in which an animal is tested.

use refugium_animals::{MeadowSetup, Rules, Setup, Terrain, World};
use refugium_genome::{Genome, InstructionSet};
use refugium_scenario::config::{ScenarioConfig, parse_habitat};
use refugium_scenario::kind::WorldKind;
use refugium_scenario::presets::Preset;
use refugium_scenario::resolved::Scenario;
use refugium_scenario::resources::{BuiltInResources, ResourceLoader};
use refugium_scenario::{Error, Result, rules};
use refugium_simulation::run::Run;
use refugium_simulation::world::build_animal_setup;

/// The side of the small worlds in which animals are raised and knock-outs compete.
pub(crate) const SANDBOX_SIDE: u32 = 32;

/// Where a genome with a logic instruction is tested, unless a world is named.
pub const DEFAULT_LOGIC_HABITAT: &str = "meadow instruction_set=logic";

/// The rules, the size, and the starting food and terrain of a scenario, without its animals and events.
#[derive(Clone, Debug, PartialEq)]
pub struct Habitat {
    /// As the genebank names it, such as `animals mortality=0.0001`.
    pub name: String,
    pub kind: WorldKind,
    pub setup: Setup,
    /// Only contests have it.
    pub terrain: Terrain,
}

impl Habitat {
    /// With the default rules.
    pub fn from_kind(kind: WorldKind) -> Result<Habitat> {
        Habitat::from_config(&Preset::find(kind.name())?.to_config(), &BuiltInResources)
    }

    /// The default world of `kind`, or the default logic world if `genome` has a logic instruction.
    pub fn from_kind_and_genome(kind: WorldKind, genome: &Genome) -> Result<Habitat> {
        if genome.fits_instruction_set(InstructionSet::Classic) {
            return Habitat::from_kind(kind);
        }
        let config = parse_habitat(DEFAULT_LOGIC_HABITAT)?.expect("it names a preset");
        Habitat::from_config(&config, &BuiltInResources)
    }

    pub fn from_config(config: &ScenarioConfig, resources: &dyn ResourceLoader) -> Result<Habitat> {
        let scenario = config.resolve_environment(resources)?;
        Habitat::new(&scenario, scenario.rules)
    }

    /// With the rules and the terrain as they are now, and the food as it was at the start.
    pub fn from_run(run: &Run) -> Result<Habitat> {
        let habitat = Habitat::new(run.scenario(), run.world().rules())?;
        Ok(Habitat { terrain: run.world().animals().map(World::terrain).unwrap_or_default(), ..habitat })
    }

    pub fn new(scenario: &Scenario, rules: rules::Rules) -> Result<Habitat> {
        let Some(setup) = build_animal_setup(scenario, rules)? else {
            let error = Error::input("animals cannot live in the cell world");
            return Err(error.help("test them in `animals` or `meadow`"));
        };
        let terrain = scenario.generate_terrain()?;
        Ok(Habitat { name: rules.habitat(), kind: rules.kind(), setup, terrain })
    }

    pub fn rules(&self) -> &Rules {
        &self.setup.rules
    }

    pub fn instruction_set(&self) -> InstructionSet {
        self.setup.meadow.as_ref().map_or(InstructionSet::Classic, |meadow| meadow.rules.instruction_set)
    }

    pub(crate) fn has_logic(&self) -> bool {
        self.instruction_set() == InstructionSet::Logic
    }

    /// The mutation rate if it differs from the default, and otherwise 0: tests have no copying errors
    /// unless the habitat's name shows a rate.
    pub(crate) fn explicit_mutation_rate(&self) -> f64 {
        let rate = self.rules().mutation_rate;
        if rate == Rules::default().mutation_rate { 0.0 } else { rate }
    }

    /// This world's width and height, scaled down to at most `max_squares`.
    pub(crate) fn fit_size(&self, max_squares: u32) -> (u32, u32) {
        let Setup { width, height, .. } = self.setup;
        if width * height <= max_squares {
            return (width, height);
        }
        let scale = (f64::from(max_squares) / f64::from(width * height)).sqrt();
        let width = ((f64::from(width) * scale) as u32).clamp(1, max_squares);
        (width, height.min(max_squares / width))
    }

    /// This world resampled to `width` × `height` squares, with the explicit mutation rate.
    pub(crate) fn resize(&self, width: u32, height: u32) -> Setup {
        let original = &self.setup;
        let meadow = original.meadow.as_ref().map(|meadow| MeadowSetup {
            rules: meadow.rules,
            food: self.resample_squares(&meadow.food, width, height),
        });
        let rules = Rules { mutation_rate: self.explicit_mutation_rate(), ..original.rules };
        Setup { width, height, seed: original.seed, rules, meadow }
    }

    pub(crate) fn resize_terrain(&self, width: u32, height: u32) -> Terrain {
        Terrain {
            walls: self.resample_squares(&self.terrain.walls, width, height),
            fertility: self.resample_squares(&self.terrain.fertility, width, height),
        }
    }

    /// `values` has one for each square of this world, or none.
    fn resample_squares<T: Copy>(&self, values: &[T], width: u32, height: u32) -> Vec<T> {
        let original = &self.setup;
        let scale = |index: u32, from: u32, to: u32| index as usize * to as usize / from as usize;
        let mut resampled = Vec::new();
        for y in 0..height {
            let row_start = scale(y, height, original.height) * original.width as usize;
            resampled
                .extend((0..width).filter_map(|x| values.get(row_start + scale(x, width, original.width))));
        }
        resampled
    }

    /// An empty sandbox world without copying errors or mortality.
    pub(crate) fn create_sandbox_world(&self) -> Result<World> {
        Ok(World::new(remove_randomness(self.resize(SANDBOX_SIDE, SANDBOX_SIDE)))?)
    }

    /// How many ticks to wait for a child: many times what buying and copying `genome` take.
    pub(crate) fn max_ticks(&self, genome: &Genome) -> u64 {
        30_000 + genome.words().len() as u64 * (50 + 10 * self.rules().memory_price.min(100) as u64)
    }

    /// One sentence for each setting in `name` that only affects the genebank.
    pub(crate) fn describe_genebank_settings(&self) -> Vec<String> {
        let (rules, defaults) = (self.rules(), Rules::default());
        let mut notes = Vec::new();
        for (key, value, default) in [
            ("start_species", rules.start_species, defaults.start_species),
            ("save_at", rules.save_at, defaults.save_at),
            ("success_at", rules.success_at, defaults.success_at),
        ] {
            if value != default {
                notes.push(format!("{key}={value} has no effect here: it concerns the genebank."));
            }
        }
        notes
    }

    /// One sentence for each setting in `name` that does not apply in a sandbox.
    pub(crate) fn describe_sandbox_settings(&self) -> Vec<String> {
        let mut notes = self.describe_genebank_settings();
        if self.terrain != Terrain::default() {
            notes.push(
                "The terrain applies to contests, not to colonies or to animals that are traced.".into(),
            );
        }
        for (key, value) in
            [("mortality", self.rules().mortality), ("mutation_rate", self.explicit_mutation_rate())]
        {
            if value > 0.0 {
                notes.push(format!(
                    "{key}={value} applies to colonies and contests, not to animals that are traced step by step."
                ));
            }
        }
        notes
    }
}

/// The ticks that a generation of `genome` takes: `ticks_per_child`, but at least what copying it takes.
pub(crate) fn estimate_generation_ticks(genome: &Genome, ticks_per_child: Option<u64>) -> u64 {
    ticks_per_child.unwrap_or(0).max(200 + 10 * genome.words().len() as u64)
}

pub(crate) fn remove_randomness(mut setup: Setup) -> Setup {
    setup.rules.mutation_rate = 0.0;
    setup.rules.mortality = 0.0;
    setup
}

/// About as many animals as an established world of `setup` holds.
pub(crate) fn estimate_established_population(setup: &Setup, terrain: &Terrain) -> u32 {
    let wall_count = terrain.walls.iter().filter(|&&is_wall| is_wall).count() as u64;
    let square_count = u64::from(setup.width) * u64::from(setup.height) - wall_count;
    let mut population = square_count / 5;
    if let Some(MeadowSetup { rules, .. }) = &setup.meadow {
        // Regrowth provides this many meals, and animals survive on about two meals in three.
        let is_open = |index: usize| terrain.walls.get(index) != Some(&true);
        let fertile = terrain.fertility.iter().enumerate().filter(|&(index, _)| is_open(index));
        let total_fertility = fertile.map(|(_, &fertility)| u64::from(fertility)).sum();
        let growth = if terrain.fertility.is_empty() { square_count } else { total_fertility };
        let meal_count = growth * u64::from(rules.eat_every) / u64::from(rules.grow_every);
        population = population.min(meal_count * 3 / 2);
    }
    population as u32
}
