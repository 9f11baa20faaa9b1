//! The rows of `persistence.csv`: whose descendants are still alive [`FILTER_GENERATIONS`] later.
//!
//! At each time point every animal is marked with its *line*: the animals of one species that have the same mark
//! from the time point before. Children inherit marks, so the result holds for single animals. The phylogeny
//! would not do, since repeated mutations keep an episode alive whose own animals leave no descendants.

use std::collections::{BTreeMap, HashMap};

use refugium_genome::Genome;
use refugium_simulation::sink::RunView;
use serde::{Deserialize, Serialize};

use super::names::NameCache;
use super::space_separated_words;
use super::stats::round_mean;
use crate::stored::format_v2::{Cohort, Line, PersistenceState};

/// How long a line must have descendants to get a row.
pub const FILTER_GENERATIONS: u64 = 50;
/// The generations between two time points, at full detail.
pub const TIME_POINT_GENERATIONS: u64 = 25;
/// The ticks between two counts of the generations, while a time point awaits its rows.
pub(super) const PERSISTENCE_CHECK_INTERVAL: u64 = 1000;

/// A line of one time point that still had descendants `filter_generations` later.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PersistenceRow {
    pub season: u64,
    pub tick: u64,
    pub generation: f64,
    /// At which its descendants were counted.
    pub filter_tick: u64,
    /// [`FILTER_GENERATIONS`], or as much more as had passed at the first check after that.
    pub filter_generations: f64,
    /// Unique within the time point.
    pub line: u32,
    /// The line of the previous time point that it descends from. `None` if its ancestor was placed later.
    pub parent_line: Option<u32>,
    pub species: String,
    pub family: String,
    /// Of the whole species, at `tick`.
    pub population: u32,
    pub descendants: u64,
    #[serde(with = "space_separated_words")]
    pub genome: Genome,
}

/// The number of living descendants of each line that has any.
type DescendantCounts = BTreeMap<u32, u64>;

impl PersistenceState {
    pub(super) fn has_pending_cohort(&self) -> bool {
        self.cohorts.iter().any(|cohort| cohort.is_pending)
    }

    /// Appends the rows that are due. Returns new marks if a time point begins, which is `spacing` generations
    /// after the last. A season's first gets rows only at full detail, so that many seasons stay small.
    pub(super) fn check_cohorts(
        &mut self,
        run: RunView,
        season: u64,
        spacing: u64,
        names: &mut NameCache,
        rows: &mut Vec<PersistenceRow>,
    ) -> Option<Vec<u32>> {
        let Some((newest_counts, elapsed)) = self.cohorts.last().and_then(|it| it.count_descendants(run))
        else {
            return self.restart_cohorts(run, spacing == TIME_POINT_GENERATIONS);
        };
        let generation = self.cohorts.last()?.generation + elapsed;
        let counts = self.propagate_counts(newest_counts);
        for (cohort, counts) in self.cohorts.iter_mut().zip(&counts) {
            let filter_generations = generation - cohort.generation;
            if !cohort.is_pending || filter_generations < FILTER_GENERATIONS as f64 {
                continue;
            }
            cohort.is_pending = false;
            for (mark, line) in &cohort.lines {
                let Some(&descendants) = counts.get(mark) else { continue };
                rows.push(PersistenceRow {
                    season,
                    tick: cohort.tick,
                    generation: round_mean(cohort.generation),
                    filter_tick: run.tick(),
                    filter_generations: round_mean(filter_generations),
                    line: *mark,
                    parent_line: line.parent,
                    species: line.genome.id().to_string(),
                    family: names.get_plain_family_name(run, line.family),
                    population: line.species_population,
                    descendants,
                    genome: line.genome.clone(),
                });
            }
        }
        if elapsed < spacing as f64 {
            return None;
        }
        for (cohort, counts) in self.cohorts.iter_mut().zip(&counts) {
            cohort.lines.retain(|mark, _| counts.contains_key(mark));
        }
        self.cohorts.retain(|cohort| cohort.is_pending);
        let (cohort, marks) = Cohort::mark_animals(run, generation, true);
        self.cohorts.push(cohort);
        Some(marks)
    }

    /// At the start, or when no marked animal is left.
    fn restart_cohorts(&mut self, run: RunView, is_pending: bool) -> Option<Vec<u32>> {
        if run.population() == 0 {
            return None;
        }
        let generation = match self.cohorts.last() {
            Some(cohort) => cohort.generation + TIME_POINT_GENERATIONS as f64,
            None => run.sample().animals?.generation,
        };
        let (cohort, marks) = Cohort::mark_animals(run, generation, false);
        self.cohorts = vec![Cohort { is_pending, ..cohort }];
        Some(marks)
    }

    /// Returns the counts of each cohort, given those of the newest.
    fn propagate_counts(&self, newest_counts: DescendantCounts) -> Vec<DescendantCounts> {
        let mut counts = vec![newest_counts];
        for cohort in self.cohorts[1..].iter().rev() {
            let mut parent_counts = DescendantCounts::new();
            for (mark, count) in &counts[counts.len() - 1] {
                if let Some(parent) = cohort.lines.get(mark).and_then(|line| line.parent) {
                    *parent_counts.entry(parent).or_default() += count;
                }
            }
            counts.push(parent_counts);
        }
        counts.reverse();
        counts
    }
}

impl Cohort {
    /// Unless `has_parents`, the animals' present marks are ignored.
    fn mark_animals(run: RunView, generation: f64, has_parents: bool) -> (Cohort, Vec<u32>) {
        let mut marks_by_key = HashMap::new();
        // Each line, with the number of its animals.
        let mut lines: Vec<(Line, u32)> = Vec::new();
        let mut marks = Vec::new();
        for animal in run.iter_marked_animals() {
            let parent = Some(animal.mark).filter(|&mark| has_parents && mark > 0);
            let mark = *marks_by_key.entry((animal.episode.id, parent)).or_insert_with(|| {
                let line = Line {
                    parent,
                    genome: animal.episode.genome.clone(),
                    family: animal.episode.family,
                    species_population: animal.episode.population,
                    mean_generation: 0.0,
                };
                lines.push((line, 0));
                lines.len() as u32
            });
            let (line, animal_count) = &mut lines[mark as usize - 1];
            *animal_count += 1;
            line.mean_generation +=
                (animal.generation as f64 - line.mean_generation) / f64::from(*animal_count);
            marks.push(mark);
        }
        let lines = (1..).zip(lines.into_iter().map(|(line, _)| line)).collect();
        (Cohort { tick: run.tick(), generation, is_pending: true, lines }, marks)
    }

    /// For the newest cohort. Also returns the mean number of generations from a living descendant back to its line.
    /// Unlike the population's mean generation, that does not fall when animals are placed. `None` if none lives.
    fn count_descendants(&self, run: RunView) -> Option<(DescendantCounts, f64)> {
        let mut counts = vec![0_u64; self.lines.len() + 1];
        let mut generation_sum = 0.0;
        for animal in run.iter_marked_animals().filter(|animal| animal.mark > 0) {
            *counts.get_mut(animal.mark as usize)? += 1;
            generation_sum += animal.generation as f64;
        }
        let mut descendant_counts = Vec::new();
        for ((&mark, line), &count) in self.lines.iter().zip(&counts[1..]) {
            if count > 0 {
                generation_sum -= line.mean_generation * count as f64;
                descendant_counts.push((mark, count));
            }
        }
        let total_count: u64 = counts.iter().sum();
        (total_count > 0)
            .then(|| (descendant_counts.into_iter().collect(), generation_sum / total_count as f64))
    }
}
