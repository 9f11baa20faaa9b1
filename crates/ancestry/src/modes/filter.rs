//! The persistence filter, for any length from that of the records up.

use std::collections::{BTreeMap, HashSet};

use refugium_genome::Genome;
use refugium_runner::records::persistence::{PersistenceRow, TIME_POINT_GENERATIONS};

/// A time point is used if the records filter it for at most this many times the requested length, or for two
/// intervals more.
const MAX_FILTER_RATIO: f64 = 1.25;

pub struct PersistenceFilter<'a> {
    /// The rows of each recorded time point, oldest first.
    cohorts: Vec<&'a [PersistenceRow]>,
    generations: f64,
}

/// One recorded time point that the filter can judge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimePoint {
    pub tick: u64,
    pub generation: f64,
    /// The generations after which its descendants were counted.
    pub filter_generations: f64,
    index: usize,
    /// That of the first cohort whose rows were counted late enough.
    witness_index: usize,
}

impl<'a> PersistenceFilter<'a> {
    /// `rows` are those of one season, in their order.
    pub fn new(rows: &'a [PersistenceRow], generations: u64) -> PersistenceFilter<'a> {
        PersistenceFilter {
            cohorts: rows.chunk_by(|a, b| a.tick == b.tick).collect(),
            generations: generations as f64,
        }
    }

    /// Oldest first. Those of the last generations are missing, since their descendants are not known yet.
    pub fn list_time_points(&self) -> Vec<TimePoint> {
        let max_generations =
            (self.generations * MAX_FILTER_RATIO).max(self.generations + 2.0 * TIME_POINT_GENERATIONS as f64);
        let mut time_points = Vec::new();
        let mut witness_index = 0;
        for (index, cohort) in self.cohorts.iter().enumerate() {
            let PersistenceRow { tick, generation, .. } = cohort[0];
            let get_length =
                |witness: &PersistenceRow| witness.generation - generation + witness.filter_generations;
            witness_index = witness_index.max(index);
            while self.cohorts.get(witness_index).is_some_and(|it| get_length(&it[0]) < self.generations) {
                witness_index += 1;
            }
            let Some(witness) = self.cohorts.get(witness_index) else { break };
            let filter_generations = get_length(&witness[0]);
            if witness_index == index || filter_generations <= max_generations {
                time_points.push(TimePoint { tick, generation, filter_generations, index, witness_index });
            }
        }
        time_points
    }

    /// Each genome that passes at `time_point`, with its population then.
    pub fn list_persistent_genomes(&self, time_point: &TimePoint) -> BTreeMap<&'a Genome, u64> {
        let mut rows: Vec<_> = self.cohorts[time_point.witness_index].iter().collect();
        for cohort in self.cohorts[time_point.index..time_point.witness_index].iter().rev() {
            let parents: HashSet<u32> = rows.iter().filter_map(|row| row.parent_line).collect();
            rows = cohort.iter().filter(|row| parents.contains(&row.line)).collect();
        }
        rows.into_iter().map(|row| (&row.genome, row.population.into())).collect()
    }
}
