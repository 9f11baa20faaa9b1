//! Ranks animals by seeded contests.

use rayon::prelude::*;
use refugium_genome::SpeciesId;
use refugium_scenario::format::format_thousands;
use refugium_scenario::{Error, Result};
use schemars::JsonSchema;
use serde::Serialize;

use crate::ancestry::describe_nearest_ancestor;
use crate::contest::{CancellationToken, ContestOptions, ContestResult, MAX_SQUARES};
use crate::fitness::{AssayOptions, Fitness};
use crate::habitat::{Habitat, estimate_established_population};
use crate::interval::{Interval, round_to_millionths};
use crate::invasion::{EntrantAssays, Invasions};
use crate::limits::check_range;
use crate::strain::{Strain, hash_index};
use crate::subject::GenomeUnderTest;

const MAX_ENTRANTS: u64 = 200;
const MAX_ROUNDS: u64 = 10_000;
const MAX_CONTESTS: u64 = 1_000_000;
const MAX_TICKS: u64 = 1_000_000_000;
const MIN_ASSAY_ROUNDS: u64 = 4;
const MAX_ASSAY_ROUNDS: u64 = 200;
/// The invader's part of the population, unless another is given.
pub const DEFAULT_INVADER_FRACTION: f64 = 0.05;
const CONFIDENCE: f64 = 0.95;
/// With fewer rounds, even winning all of them is compatible with chance at `CONFIDENCE`.
const MIN_DECISIVE_ROUNDS: u64 = 6;
/// Two entrants are close if the leader has less than this fraction of their combined score.
const MAX_CLOSE_FRACTION: f64 = 0.55;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Tournament {
    pub format: Format,
    /// A round is two contests from one seed, with the starting squares exchanged in the second.
    pub rounds: u64,
    pub ticks: u64,
    /// How many animals each entrant starts with. By default, an equal part of an established population.
    #[serde(rename = "animals")]
    pub animal_count: Option<u32>,
    pub seed: u64,
    /// Copying errors are on if this is set, or if the habitat's rate is not the default. An entrant's mutant
    /// descendants count for it.
    pub mutation: bool,
    /// Whether to measure each entrant's fitness in an established population of the last entrant.
    #[serde(rename = "fitness")]
    pub measures_fitness: bool,
    /// If set, each entrant also invades every other, starting with this part of the population.
    #[serde(rename = "invade")]
    pub invader_fraction: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// All entrants share each world.
    Melee,
    /// Every pair has worlds of its own.
    Duels,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Ranking {
    pub habitat: String,
    pub width: u32,
    pub height: u32,
    /// With the values of `animals` and `mutation` that were used.
    pub tournament: Tournament,
    pub contests: u64,
    /// The best first.
    pub standings: Vec<Standing>,
    pub summary: String,
    /// The entrant against which the standings' fitness was measured, if it was.
    pub resident: Option<String>,
    pub invasions: Option<Invasions>,
    /// How entrants are related, and which settings were not applied as given.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Standing {
    /// Its index among the entrants.
    pub entrant: usize,
    pub name: String,
    #[schemars(with = "String")]
    pub id: SpeciesId,
    /// Its family's part of the animals born in a contest that are alive at its end, with a 95% interval.
    #[serde(rename = "share")]
    pub fraction: Interval,
    /// Against the ranking's `resident`.
    pub fitness: Option<Fitness>,
    pub contests: u64,
    /// The contests in which its family was the largest, and those in which it died out.
    pub wins: u64,
    pub extinctions: u64,
    /// Whether the 95% interval of its lead over the next in rank is above 0.
    pub beats_next: bool,
    /// In duels, its mean fraction against each entrant, in the order of the standings.
    pub against: Vec<Option<f64>>,
}

/// One entrant's accumulated results.
#[derive(Clone, Default)]
struct Score {
    /// Mean fractions.
    by_round: Vec<f64>,
    by_opponent: Vec<f64>,
    contests: u64,
    wins: u64,
    extinctions: u64,
}

/// Adds to `entrants`, as requested, their nearest known ancestors and the built-in founders.
/// A single entrant meets its nearest known ancestor or, if it has none, the founders.
pub fn collect_entrants(
    mut entrants: Vec<GenomeUnderTest>,
    add_parents: bool,
    add_founders: bool,
    habitat: &Habitat,
) -> Result<Vec<GenomeUnderTest>> {
    let is_alone = entrants.len() == 1 && !add_founders;
    let mut others = Vec::new();
    if add_parents || is_alone {
        others.extend(entrants.iter().filter_map(|entrant| entrant.ancestors.last().cloned()));
    }
    if add_parents && others.is_empty() {
        let error = Error::input("no parent is known of any of these animals");
        return Err(error.help("only a species that evolved has one; enter the other animal by name"));
    }
    let mut others: Vec<_> =
        others.iter().map(|other| GenomeUnderTest::new(&other.name, &other.genome)).collect();
    if add_founders || (is_alone && others.is_empty()) {
        others.extend(
            habitat
                .kind
                .founders()
                .iter()
                .map(|founder| GenomeUnderTest::new(&founder.name, &founder.genome)),
        );
    }
    for other in others {
        if entrants.iter().all(|entrant| entrant.to_strain() != other.to_strain()) {
            entrants.push(other);
        }
    }
    Ok(entrants)
}

impl Default for Tournament {
    fn default() -> Tournament {
        Tournament {
            format: Format::Melee,
            rounds: 20,
            ticks: 20_000,
            animal_count: None,
            seed: 1,
            mutation: false,
            measures_fitness: true,
            invader_fraction: None,
        }
    }
}

impl Tournament {
    /// Uses every thread of the current rayon pool, which never changes the result. Calls `on_progress` with
    /// the total number of rounds and assays each time that one ends.
    pub fn run(
        &self,
        entrants: &[GenomeUnderTest],
        habitat: &Habitat,
        cancellation: &CancellationToken,
        on_progress: impl Fn(u64) + Sync,
    ) -> Result<Ranking> {
        let strains: Vec<Strain> = entrants.iter().map(GenomeUnderTest::to_strain).collect();
        self.validate(entrants, &strains)?;
        let groups = self.list_groups(entrants.len());
        let round_count = self.rounds * groups.len() as u64;
        let entrant_count = entrants.len() as u64;
        let invasion_count = self.invader_fraction.map_or(0, |_| entrant_count * (entrant_count - 1));
        let contest_count = 2 * (round_count + invasion_count * self.rounds.min(MAX_ASSAY_ROUNDS));
        check_range("the number of contests", contest_count, 1..=MAX_CONTESTS)?;
        let options = self.build_contest_options(habitat, groups[0].len() as u32)?;
        let mutation = options.setup.rules.mutation_rate > 0.0;
        let invasion_options = self
            .invader_fraction
            .map(|fraction| AssayOptions { fraction, ..self.build_assay_options(1, mutation) });
        invasion_options.as_ref().map(AssayOptions::validate).transpose()?;
        let step_count = round_count + invasion_count + u64::from(self.measures_fitness) * entrant_count;

        let mut jobs = Vec::new();
        for round in 0..self.rounds {
            jobs.extend(groups.iter().map(|group| (round, group)));
        }
        let run_job = |&(round, group): &(u64, &Vec<usize>)| {
            let members: Vec<&Strain> = group.iter().map(|&index| &strains[index]).collect();
            let seed = hash_index(self.seed, round);
            let contests = options.run_round(&members, seed, cancellation);
            on_progress(step_count);
            contests
        };
        let results: Vec<_> = jobs.par_iter().with_max_len(1).map(run_job).collect::<Result<_>>()?;

        let empty_score = Score {
            by_round: vec![0.0; self.rounds as usize],
            by_opponent: vec![0.0; entrants.len()],
            ..Score::default()
        };
        let mut scores = vec![empty_score; entrants.len()];
        for (&(round, group), contests) in jobs.iter().zip(&results) {
            for contest in contests {
                self.record_contest(&mut scores, round as usize, group, contest);
            }
        }
        let mut standings = self.build_standings(entrants, &scores, 1.0 / groups[0].len() as f64);
        let mut notes = self.build_notes(entrants, habitat, &options);

        let assays =
            EntrantAssays { entrants, habitat, cancellation, on_progress: &|| on_progress(step_count) };
        let resident_index = entrants.len() - 1;
        let resident = &entrants[resident_index].name;
        if self.measures_fitness {
            let assay_options = self.build_assay_options(entrant_count - 1, mutation);
            let results = assays.measure_entrants(resident_index, &assay_options)?;
            for standing in &mut standings {
                standing.fitness = results[standing.entrant];
            }
            if results[resident_index].is_none() {
                notes.push(format!(
                    "No fitness is measured, since a population of {resident}, the last entrant, dies out or stalls."
                ));
            }
        }
        Ok(Ranking {
            habitat: habitat.name.clone(),
            width: options.setup.width,
            height: options.setup.height,
            tournament: Tournament { animal_count: Some(options.animal_count), mutation, ..*self },
            contests: 2 * round_count,
            summary: self.build_summary(&standings),
            resident: standings[0].fitness.map(|_| resident.clone()),
            invasions: invasion_options.map(|options| assays.measure_invasions(&options)).transpose()?,
            standings,
            notes,
        })
    }

    /// The rounds are divided among `challenger_count` assays, so that together they cost about as much as a melee.
    fn build_assay_options(&self, challenger_count: u64, mutation: bool) -> AssayOptions {
        let rounds = self.rounds.div_ceil(challenger_count).clamp(MIN_ASSAY_ROUNDS, MAX_ASSAY_ROUNDS);
        AssayOptions { rounds, seed: self.seed, mutation, ..AssayOptions::default() }
    }

    fn validate(&self, entrants: &[GenomeUnderTest], strains: &[Strain]) -> Result<()> {
        check_range("the number of entrants", entrants.len() as u64, 2..=MAX_ENTRANTS)?;
        check_range("rounds", self.rounds, 2..=MAX_ROUNDS)?;
        check_range("ticks", self.ticks, 1..=MAX_TICKS)?;
        check_range("the number of animals", self.animal_count.unwrap_or(1).into(), 1..=1_000_000)?;
        for (index, second) in entrants.iter().enumerate() {
            if let Some(first_index) = strains[..index].iter().position(|first| *first == strains[index]) {
                let kind = if second.population.is_some() { "population" } else { "species" };
                let message =
                    format!("`{}` and `{}` are the same {kind}", entrants[first_index].name, second.name);
                return Err(Error::input(message).help("enter each once; `fitness` compares one with itself"));
            }
        }
        Ok(())
    }

    /// The indices of the entrants that meet in one world.
    fn list_groups(&self, entrant_count: usize) -> Vec<Vec<usize>> {
        if self.format == Format::Melee {
            return vec![(0..entrant_count).collect()];
        }
        let mut pairs = Vec::new();
        for second in 0..entrant_count {
            pairs.extend((0..second).map(|first| vec![first, second]));
        }
        pairs
    }

    fn build_contest_options(&self, habitat: &Habitat, group_size: u32) -> Result<ContestOptions> {
        let (width, height) =
            habitat.fit_size(if self.animal_count.is_none() { MAX_SQUARES } else { u32::MAX });
        let mut setup = habitat.resize(width, height);
        if self.mutation {
            setup.rules.mutation_rate = habitat.rules().mutation_rate;
        }
        let terrain = habitat.resize_terrain(width, height);
        let default_count = (estimate_established_population(&setup, &terrain) / group_size).max(1);
        let animal_count = self.animal_count.unwrap_or(default_count);
        if group_size * animal_count > width * height {
            let [animals, squares] =
                [group_size * animal_count, width * height].map(|count| format_thousands(count.into()));
            let error = Error::input(format!("{animals} animals do not fit on {squares} squares"));
            return Err(error.help("start with fewer of each, or in a larger world"));
        }
        Ok(ContestOptions {
            cputime: setup.rules.start_cputime,
            setup,
            terrain,
            animal_count,
            ticks: self.ticks,
        })
    }

    fn record_contest(&self, scores: &mut [Score], round: usize, group: &[usize], results: &[ContestResult]) {
        let contests_per_round = 2 * (scores.len() - 1) / (group.len() - 1);
        for (position, result) in results.iter().enumerate() {
            let score = &mut scores[group[position]];
            score.by_round[round] += result.fraction / contests_per_round as f64;
            if self.format == Format::Duels {
                score.by_opponent[group[1 - position]] += result.fraction / (2 * self.rounds) as f64;
            }
            let is_largest = results.iter().filter(|other| other.fraction >= result.fraction).count() == 1;
            score.contests += 1;
            score.wins += u64::from(is_largest);
            score.extinctions += u64::from(result.is_extinct);
        }
    }

    fn build_standings(&self, entrants: &[GenomeUnderTest], scores: &[Score], even: f64) -> Vec<Standing> {
        let intervals: Vec<_> =
            scores.iter().map(|score| Interval::from_fractions(&score.by_round, even, CONFIDENCE)).collect();
        let mut order: Vec<usize> = (0..entrants.len()).collect();
        order.sort_by(|&a, &b| {
            let by_mean = intervals[b].mean.total_cmp(&intervals[a].mean);
            by_mean.then(scores[a].extinctions.cmp(&scores[b].extinctions))
        });
        let mut standings = Vec::new();
        for (rank, &entrant) in order.iter().enumerate() {
            let score = &scores[entrant];
            let mut against = Vec::new();
            if self.format == Format::Duels {
                for &opponent in &order {
                    against.push(
                        (opponent != entrant).then(|| round_to_millionths(score.by_opponent[opponent])),
                    );
                }
            }
            standings.push(Standing {
                entrant,
                name: entrants[entrant].name.clone(),
                id: entrants[entrant].genome().id(),
                fraction: intervals[entrant],
                fitness: None,
                contests: score.contests,
                wins: score.wins,
                extinctions: score.extinctions,
                beats_next: order
                    .get(rank + 1)
                    .is_some_and(|&next| is_significant_lead(score, &scores[next])),
                against,
            });
        }
        standings
    }

    fn build_summary(&self, standings: &[Standing]) -> String {
        let (first, second) = (&standings[0], &standings[1]);
        let (leader, runner_up) = (&first.name, &second.name);
        if standings.iter().all(|standing| standing.extinctions == standing.contests) {
            return "There is no winner: every contest ended in the extinction of all entrants.".into();
        }
        if first.fraction.mean == 0.0 {
            return "There is no winner: no entrant had a living descendant at the end of a contest.".into();
        }
        if first.beats_next {
            return format!("{leader} is ahead of {runner_up} by more than chance.");
        }
        if self.rounds < MIN_DECISIVE_ROUNDS {
            return format!(
                "Too few rounds to tell {leader} from {runner_up}: it takes at least {MIN_DECISIVE_ROUNDS} to \
                 rule out chance."
            );
        }
        if first.fraction.mean < MAX_CLOSE_FRACTION * (first.fraction.mean + second.fraction.mean) {
            return format!("{leader} and {runner_up} are too close to tell apart.");
        }
        format!("Too few rounds to tell whether the lead of {leader} over {runner_up} is more than chance.")
    }

    fn build_notes(
        &self,
        entrants: &[GenomeUnderTest],
        habitat: &Habitat,
        options: &ContestOptions,
    ) -> Vec<String> {
        let mut notes = habitat.describe_genebank_settings();
        let (width, height) = (habitat.setup.width, habitat.setup.height);
        if (width, height) != (options.setup.width, options.setup.height) {
            notes.push(format!(
                "The world is scaled down from {width} × {height}. It keeps its size if the number of animals is given."
            ));
        }
        if self.mutation && options.setup.rules.mutation_rate == 0.0 {
            notes.push("There are no copying errors, since this world has mutation_rate=0.".into());
        }
        for entrant in entrants {
            notes.extend(entrant.describe_population());
            let Some(ancestor) = entrant.ancestors.last() else { continue };
            if entrants.iter().any(|other| *other.genome() == ancestor.genome) {
                notes.extend(describe_nearest_ancestor(entrant));
            }
        }
        notes
    }
}

fn is_significant_lead(leader: &Score, runner_up: &Score) -> bool {
    let rounds = leader.by_round.iter().zip(&runner_up.by_round);
    let leads: Vec<f64> = rounds.map(|(own, other)| (1.0 + own - other) / 2.0).collect();
    Interval::from_fractions(&leads, 0.5, CONFIDENCE).low > 0.5
}
