//! The records of descent, against a pedigree of every animal.

use std::collections::{BTreeMap, HashMap, HashSet};

use refugium_runner::records::persistence::FILTER_GENERATIONS;
use refugium_runner::species_index::SpeciesIndex;
use refugium_simulation::run::Run;

use crate::support::*;

const TICKS: u64 = 130_000;

/// Every animal that has lived, from the events of a watched world.
#[derive(Default)]
struct Pedigree {
    parents: HashMap<u64, u64>,
    birth_ticks: HashMap<u64, u64>,
    /// At each multiple of 1,000 ticks: the living, with their species.
    censuses: BTreeMap<u64, HashMap<u64, String>>,
}

impl Pedigree {
    fn record(mut run: Run) -> Pedigree {
        let mut pedigree = Pedigree::default();
        for tick in (0..=TICKS).step_by(100) {
            run.advance_to(tick);
            let refugium_simulation::world::World::Animals(world) = run.world_mut() else { unreachable!() };
            world.watch(true);
            for event in world.take_animal_events() {
                if let refugium_animals::AnimalEventKind::Birth { parent } = event.kind {
                    pedigree.parents.insert(event.animal, parent);
                    pedigree.birth_ticks.insert(event.animal, event.tick);
                }
            }
            if tick.is_multiple_of(1000) {
                let living =
                    world.animals().map(|it| (it.id(), world.episode_of(it).genome.id().to_string()));
                pedigree.censuses.insert(tick, living.collect());
            }
        }
        pedigree
    }

    /// The animal's latest ancestor that was born by `tick`, and the number of generations between them.
    fn find_ancestor(&self, mut animal: u64, tick: u64) -> (u64, u64) {
        let mut generation_count = 0;
        while self.birth_ticks.get(&animal).is_some_and(|&birth_tick| birth_tick > tick) {
            animal = self.parents[&animal];
            generation_count += 1;
        }
        (animal, generation_count)
    }
}

#[test]
fn persistence_and_generation_time_match_a_pedigree() {
    let fixture = Fixture::new();
    let job = fixture.build_job(ANIMALS, TICKS, |_| {});
    interrupt_job(&job, 1, 41_234);
    finish_job(&job);
    let reader = fixture.open_reader();
    let pedigree = Pedigree::record(Run::new(reader.read_scenario(1).unwrap()).unwrap());

    let rows = reader.read_persistence().unwrap();
    let cohorts: Vec<_> = rows.chunk_by(|a, b| a.tick == b.tick).collect();
    assert!(cohorts.len() >= 3, "{} time points", cohorts.len());
    for cohort in cohorts {
        let (tick, filter_tick) = (cohort[0].tick, cohort[0].filter_tick);
        let (census, later_census) = (&pedigree.censuses[&tick], &pedigree.censuses[&filter_tick]);
        let mut expected = BTreeMap::<&str, u64>::new();
        let mut generation_sum = 0;
        for &animal in later_census.keys() {
            let (ancestor, generation_count) = pedigree.find_ancestor(animal, tick);
            *expected.entry(&census[&ancestor]).or_default() += 1;
            generation_sum += generation_count;
        }
        let mut actual = BTreeMap::<&str, u64>::new();
        for row in cohort {
            *actual.entry(&row.species).or_default() += row.descendants;
            assert_eq!(row.population as usize, census.values().filter(|name| **name == row.species).count());
        }
        assert_eq!(actual, expected, "tick {tick}");
        let generations = generation_sum as f64 / later_census.len() as f64;
        assert!((generations / FILTER_GENERATIONS as f64 - 1.0).abs() < 0.2, "{generations} at tick {tick}");
    }

    let stats = fixture.read_records()[0].clone();
    assert!(stats.lines().next().unwrap().ends_with(",families,generation_time"));
    for (line, tick) in stats.lines().skip(2).zip((1000_u64..).step_by(1000)) {
        let births = pedigree.birth_ticks.iter().filter(|(_, born)| (tick - 999..=tick).contains(*born));
        let get_birth_tick = |animal| pedigree.birth_ticks.get(animal).unwrap_or(&0);
        let ages: Vec<u64> =
            births.map(|(child, born)| born - get_birth_tick(&pedigree.parents[child])).collect();
        let expected = format!(",1,{:.4}", ages.iter().sum::<u64>() as f64 / ages.len() as f64);
        assert!(line.ends_with(&expected), "{line} lacks {expected}");
    }
}

#[test]
fn persistence_does_not_depend_on_the_rows_interval() {
    let [default, sparse] = [None, Some(77_777)].map(|every| {
        let fixture = Fixture::new();
        finish_job(&fixture.build_job(ANIMALS, TICKS, |options| options.every = every));
        fixture.open_reader().read_persistence().unwrap()
    });
    assert!(!default.is_empty() && default == sparse);
}

#[test]
fn reduced_detail_keeps_the_filter_and_the_lines_of_the_living() {
    let fixture = Fixture::new();
    let result =
        finish_job(&fixture.build_job(ANIMALS, 3 * TICKS, |options| options.full_detail_bytes = 100_000));
    let reader = fixture.open_reader();
    let mut points = reader.read_persistence().unwrap();
    points.dedup_by_key(|row| row.tick);
    assert!(points.windows(2).any(|pair| pair[1].generation - pair[0].generation >= 50.0));
    assert!(points.iter().all(|row| (50.0..55.0).contains(&row.filter_generations)));

    let rows = reader.read_phylogeny().unwrap().into_iter().chain(reader.read_living_lines().unwrap().rows);
    let rows = Vec::from_iter(BTreeMap::from_iter(rows.map(|row| (row.id, row))).into_values());
    assert_is_a_forest(&rows);
    assert_eq!(
        rows.iter().map(|row| u64::from(row.population)).sum::<u64>(),
        result.summary.sample.population
    );
}

#[test]
fn persistence_restarts_when_the_population_is_replaced() {
    let events = "[[events]]\ntick = 30500\nkill = 1.0\n[[events]]\ntick = 30600\nadd = { file = 'ram.gene', count = 8 }";
    let fixture = Fixture::new();
    finish_job(&fixture.build_job(&format!("{ANIMALS}{events}"), TICKS, |_| {}));
    let rows = fixture.open_reader().read_persistence().unwrap();
    let first = rows.iter().find(|row| row.filter_tick > 30_500).unwrap();
    assert_eq!((first.tick, first.parent_line), (31_000, None));
}

#[test]
fn every_name_in_the_records_is_found() {
    let regions = "[[regions]]\nname = 'west'\narea = { x = 0, y = 0, width = 3, height = 16 }\n";
    let fixture = Fixture::new();
    let mut job =
        fixture.build_job(&(ANIMALS.replace("0.003", "0.008, save_at = 70") + regions), 100_000, |_| {});
    let index = SpeciesIndex::new(fixture.get_path("index"));
    job.species_index = Some(index.clone());
    finish_job(&job);

    let reader = fixture.open_reader();
    let mut names: HashSet<_> =
        reader.read_events().unwrap().into_iter().filter_map(|row| row.species).collect();
    names.extend(reader.read_regions().unwrap().into_iter().filter_map(|row| row.leader));
    let listed: HashSet<_> = reader.read_phylogeny().unwrap().into_iter().map(|row| row.species).collect();
    assert!(names.difference(&listed).count() > 5, "{names:?}");
    for name in names {
        let species = index.find_species(&name.to_uppercase()).unwrap().species;
        assert_eq!((species.genome.id().to_string(), species.family_name.as_str()), (name, "ram"));
    }
    assert_eq!(index.find_species("Bababa-bababal"), None);
}
