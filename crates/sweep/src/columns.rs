//! What a sweep measures in a run.

use std::sync::Arc;

use indexmap::IndexMap;
use refugium_animals::Task;
use refugium_genome::{InstructionSet, SpeciesId};
use refugium_scenario::resolved::Scenario;
use refugium_simulation::regions::RegionSample;
use refugium_simulation::sample::{Field, Measure};
use refugium_simulation::sink::RunView;
use refugium_simulation::tasks::{TaskSample, is_common_task};

/// More listed founders than this get no columns, since the table would be unreadable.
const MAX_FOUNDERS: usize = 50;

/// The world's statistics, then the populations of the listed founders' families and species, and of
/// the performers of the named logic tasks, then the statistics of each region.
pub(crate) struct Columns {
    families: IndexMap<SpeciesId, String>,
    species: IndexMap<SpeciesId, String>,
}

impl Columns {
    /// `scenario` must not have drawn its founders, since those differ from run to run.
    pub fn new(scenario: &Scenario) -> Columns {
        let mut founders: IndexMap<_, _> =
            scenario.animal_groups().map(|it| (it.genome.id(), it.family)).collect();
        if founders.len() > MAX_FOUNDERS {
            founders.clear();
        }
        Columns {
            families: assign_names(founders.iter().map(|(&id, family)| family.unwrap_or(id)), scenario),
            species: assign_names(founders.keys().copied(), scenario),
        }
    }

    pub fn list_names(&self, run: RunView) -> Vec<Arc<str>> {
        let mut names: Vec<_> = list_statistics(run).iter().map(|field| field.name.into()).collect();
        names.extend(self.families.values().map(|name| format!("family.{name}").into()));
        names.extend(self.species.values().map(|name| format!("species.{name}").into()));
        if run.sample_tasks().is_some() {
            names.push("tasks".into());
            names.extend(list_named_tasks().map(|name| format!("task.{name}").into()));
        }
        for region in run.sample_regions() {
            let fields = list_region_statistics(&region, run);
            names.extend(fields.iter().map(|field| format!("{}.{}", field.name, region.region).into()));
        }
        names
    }

    /// In the order of [`Columns::list_names`].
    pub fn measure_run(&self, run: RunView) -> Vec<Measure> {
        let mut counts = vec![0; self.families.len() + self.species.len()];
        if !counts.is_empty() {
            for episode in run.episodes() {
                if let Some(index) = self.families.get_index_of(&episode.family) {
                    counts[index] += u64::from(episode.population);
                }
                if let Some(index) = self.species.get_index_of(&episode.genome.id()) {
                    counts[self.families.len() + index] += u64::from(episode.population);
                }
            }
        }
        if let Some(tasks) = run.sample_tasks() {
            let is_common = |task: &&TaskSample| is_common_task(task.performers, run.population());
            counts.push(tasks.iter().filter(is_common).count() as u64);
            for name in list_named_tasks() {
                counts.push(tasks.iter().find(|task| task.name == name).map_or(0, |task| task.performers));
            }
        }
        let statistics = list_statistics(run).into_iter().map(|field| field.value);
        let regions =
            run.sample_regions().into_iter().flat_map(|region| list_region_statistics(&region, run));
        statistics
            .chain(counts.into_iter().map(Measure::Count))
            .chain(regions.map(|field| field.value))
            .collect()
    }
}

fn list_named_tasks() -> impl Iterator<Item = &'static str> {
    Task::all().take(Task::NAMED_COUNT).map(Task::name)
}

/// The same fields at every tick of a run, even where the region is empty.
fn list_region_statistics(region: &RegionSample, run: RunView) -> Vec<Field> {
    let rules = &run.scenario().rules;
    let has_animals = rules.animals().is_some();
    let has_logic = rules.instruction_set() == InstructionSet::Logic;
    let values = [
        ("region", Some(Measure::Count(region.population))),
        ("region_food", region.food.map(Measure::Count)),
        ("region_species", region.species.map(Measure::Count)),
        ("region_endemic", region.endemic.map(Measure::Count)),
        ("region_generation", has_animals.then_some(Measure::Mean(region.generation))),
        ("region_genome_length", has_animals.then_some(Measure::Mean(region.genome_length))),
        ("region_tasks", has_logic.then_some(Measure::Mean(region.tasks))),
    ];
    values.into_iter().filter_map(|(name, value)| Some(Field { name, value: value? })).collect()
}

fn list_statistics(run: RunView) -> Vec<Field> {
    let sample = run.sample();
    let mut fields = sample.fields();
    fields.push(Field { name: "turns", value: Measure::Total(sample.turns) });
    if let Some(animals) = sample.animals {
        fields.push(Field { name: "instructions", value: Measure::Total(animals.instructions) });
    }
    fields
}

/// Of two species with one nickname, the second gets its own name.
fn assign_names(ids: impl Iterator<Item = SpeciesId>, scenario: &Scenario) -> IndexMap<SpeciesId, String> {
    let mut names = IndexMap::new();
    for id in ids {
        let name = scenario.get_display_name(id);
        let is_taken = names.values().any(|taken| *taken == name);
        names.entry(id).or_insert(if is_taken { id.to_string() } else { name });
    }
    names
}
