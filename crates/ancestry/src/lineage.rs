//! The line of descent of one species: each step's mutation, fitness and tasks.

use std::collections::BTreeMap;

use rayon::prelude::*;
use refugium_animals::TaskSet;
use refugium_genome::{Genome, InstructionSet};
use refugium_runner::records::rows::PhylogenyRow;
use refugium_scenario::Result;
use refugium_scenario::event::compute_rules_at;
use refugium_scenario::format::{format_count, format_thousands};
use refugium_scenario::resolved::Scenario;
use refugium_simulation::tasks::is_common_task;
use refugium_workshop::ancestry::list_mutations;
use refugium_workshop::contest::CancellationToken;
use refugium_workshop::explain::build_knockout_options;
use refugium_workshop::fitness::{AssayOptions, Fitness, measure_fitness};
use refugium_workshop::habitat::Habitat;
use refugium_workshop::subject::{Ancestor, GenomeUnderTest};
use refugium_workshop::tasks::find_performed_tasks;
use serde::Serialize;

use crate::origins::{OriginIndex, count_steps};
use crate::phylogeny::{Phylogeny, ReplayProgress};

/// A season of up to this many square-ticks, about half a minute, is replayed unasked if its line has gaps.
const MAX_AUTOMATIC_REPLAY_SQUARE_TICKS: u64 = 50_000_000_000;
/// A colony is crowded after this many times the length of a knock-out's contest.
const COLONY_DURATION_FACTOR: u64 = 2;

#[derive(Clone, Debug, Default)]
pub struct LineageOptions {
    /// The default is the leader.
    pub species: Option<String>,
    /// Replays a season of any length, if its records leave steps out.
    pub always_replays: bool,
    /// Only this many steps are listed, up to the species itself.
    pub max_step_count: Option<usize>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Lineage {
    pub species: String,
    pub family: String,
    pub season: u64,
    /// At which the living were counted.
    pub tick: u64,
    /// What the line lacks, in sentences.
    pub notes: Vec<String>,
    /// From the founder to the species itself.
    pub steps: Vec<LineageStep>,
}

#[derive(Clone, Debug, Serialize)]
pub struct LineageStep {
    /// How many steps lie between it and the line's founder.
    pub step: u64,
    pub species: String,
    pub nickname: Option<String>,
    /// Its `id` in the phylogeny.
    pub episode: u64,
    pub season: u64,
    /// At which it arose.
    pub tick: u64,
    pub peak: u32,
    /// The species of the step before, which `mutations` and `fitness` compare it with.
    pub parent: Option<String>,
    pub mutations: Vec<LineageEdit>,
    /// `None` for the first of a line, if the parent cannot sustain a population, and if it was not measured.
    pub fitness: Option<Fitness>,
    /// The logic tasks that it performs alone, or commonly among its own kind.
    pub tasks: Vec<&'static str>,
    pub gained_tasks: Vec<&'static str>,
    pub lost_tasks: Vec<&'static str>,
    /// The rules when it arose, as the genebank names them.
    pub habitat: String,
    pub genome: Genome,
    #[serde(skip)]
    parent_genome: Option<Genome>,
    /// In [`Line::habitats`].
    #[serde(skip)]
    habitat_index: usize,
}

/// One changed word.
#[derive(Clone, Debug, Serialize)]
pub struct LineageEdit {
    /// `substitution`, `insertion` or `deletion`.
    pub kind: &'static str,
    /// In the step's own genome, from 0: of the word, or of the one after a deleted word.
    pub position: usize,
    pub old: Option<String>,
    pub new: Option<String>,
    pub text: String,
}

/// A lineage whose fitnesses can still be measured.
pub struct Line {
    pub lineage: Lineage,
    habitats: Vec<Habitat>,
}

impl Line {
    /// Everything but the fitnesses, which take far longer.
    pub fn trace(
        phylogeny: &mut Phylogeny,
        options: &LineageOptions,
        on_progress: ReplayProgress,
    ) -> Result<Line> {
        let mut episode = phylogeny.find_episode(options.species.as_deref(), on_progress)?;
        let square_ticks = phylogeny.tick.saturating_mul(phylogeny.scenario.area().size() as u64);
        let may_replay = options.always_replays || square_ticks <= MAX_AUTOMATIC_REPLAY_SQUARE_TICKS;
        if may_replay && count_missing_steps(&trace_rows(phylogeny, episode), Some(phylogeny.season)) > 0 {
            let species = phylogeny.get_row(episode).genome.id().to_hex();
            phylogeny.replay_season(on_progress)?;
            episode = phylogeny.find_episode(Some(&species), on_progress)?;
        }
        let rows = trace_rows(phylogeny, episode);
        let own_row = phylogeny.get_row(episode);
        let lineage = Lineage {
            species: own_row.species.clone(),
            family: own_row.family.clone(),
            season: phylogeny.season,
            tick: phylogeny.tick,
            notes: list_notes(&rows, own_row, phylogeny),
            steps: Vec::new(),
        };
        let mut line = Line { lineage, habitats: Vec::new() };

        let first_index = rows.len().saturating_sub(options.max_step_count.unwrap_or(usize::MAX));
        let mut scenarios = BTreeMap::new();
        let mut step = rows[0].depth;
        for (index, row) in rows.iter().enumerate() {
            let parent = index.checked_sub(1).map(|index| rows[index]);
            step += parent.map_or(0, |parent| count_steps(parent, row));
            if index >= first_index {
                let scenario =
                    scenarios.entry(row.season).or_insert_with(|| phylogeny.read_scenario(row.season));
                line.push_step(step, row, parent, scenario)?;
            }
        }
        Ok(line)
    }

    /// Lets each step compete with its parent. `on_progress` gets the number of steps after each.
    pub fn measure_fitnesses(
        &mut self,
        options: &AssayOptions,
        cancellation: &CancellationToken,
        on_progress: &(dyn Fn(u64) + Sync),
    ) -> Result<()> {
        let steps = &mut self.lineage.steps;
        let step_count = steps.iter().filter(|step| step.parent_genome.is_some()).count() as u64;
        steps.par_iter_mut().with_max_len(1).try_for_each(|step| {
            let Some(parent) = &step.parent_genome else { return Ok(()) };
            let habitat = &self.habitats[step.habitat_index];
            step.fitness = measure_fitness(&step.genome, parent, habitat, options, cancellation)?;
            on_progress(step_count);
            Ok(())
        })
    }

    fn push_step(
        &mut self,
        step: u64,
        row: &PhylogenyRow,
        parent: Option<&PhylogenyRow>,
        scenario: &Scenario,
    ) -> Result<()> {
        // A tick's events come after its births.
        let last_tick = row.origin_time.saturating_sub(u64::from(row.depth > 0));
        let past_events =
            &scenario.events[..scenario.events.partition_point(|event| event.tick <= last_tick)];
        let rules = compute_rules_at(scenario.rules, past_events, last_tick)?;
        let is_same_season = self.lineage.steps.last().is_some_and(|previous| previous.season == row.season);
        if !is_same_season || self.habitats.last().is_none_or(|habitat| habitat.name != rules.habitat()) {
            self.habitats.push(Habitat::new(scenario, rules)?);
        }
        let habitat_index = self.habitats.len() - 1;
        let habitat = &self.habitats[habitat_index];
        let tasks = list_tasks(&row.genome, habitat)?;
        let parent_tasks = match (self.lineage.steps.last(), parent) {
            (Some(previous), _) => previous.tasks.clone(),
            (None, Some(parent)) => list_tasks(&parent.genome, habitat)?,
            (None, None) => tasks.clone(),
        };
        self.lineage.steps.push(LineageStep {
            step,
            species: row.species.clone(),
            nickname: scenario.find_nickname(row.genome.id()).map(String::from),
            episode: row.id,
            season: row.season,
            tick: row.origin_time,
            peak: row.peak,
            parent: parent.map(|parent| parent.species.clone()),
            mutations: parent.map(|parent| list_edits(parent, row)).unwrap_or_default(),
            fitness: None,
            gained_tasks: tasks.iter().copied().filter(|task| !parent_tasks.contains(task)).collect(),
            lost_tasks: parent_tasks.into_iter().filter(|task| !tasks.contains(task)).collect(),
            tasks,
            habitat: habitat.name.clone(),
            genome: row.genome.clone(),
            parent_genome: parent.map(|parent| parent.genome.clone()),
            habitat_index,
        });
        Ok(())
    }
}

impl LineageStep {
    /// Sorts in the order of the line, up to 99,999 steps.
    pub fn get_file_name(&self) -> String {
        format!("{:05}-{}.gene", self.step, self.species)
    }
}

/// From the founder to `episode`.
fn trace_rows(phylogeny: &Phylogeny, episode: u64) -> Vec<&PhylogenyRow> {
    let mut rows = OriginIndex::new(phylogeny.iter_all_rows()).trace_line(phylogeny.get_row(episode));
    rows.reverse();
    rows
}

/// The episodes before and between `rows` that the records lack, in `season` if that is given.
fn count_missing_steps(rows: &[&PhylogenyRow], season: Option<u64>) -> u64 {
    let gaps = rows.windows(2).map(|pair| (pair[1].season, count_steps(pair[0], pair[1]).saturating_sub(1)));
    let gaps = gaps.chain([(rows[0].season, rows[0].depth)]);
    gaps.filter(|&(gap_season, _)| season.is_none_or(|it| it == gap_season)).map(|(_, count)| count).sum()
}

fn list_notes(rows: &[&PhylogenyRow], own_row: &PhylogenyRow, phylogeny: &Phylogeny) -> Vec<String> {
    let mut notes = Vec::new();
    let missing_count = count_missing_steps(rows, None);
    if missing_count > 0 {
        let remedy = if count_missing_steps(rows, Some(phylogeny.season)) > 0 {
            "--replay finds them by running the season again"
        } else {
            "They are in earlier seasons, each of which --season can trace"
        };
        notes.push(format!(
            "The records lack {} of this line, so some rows hold several steps' mutations. {remedy}.",
            format_count(missing_count, "step")
        ));
    }
    let founder = rows[0];
    if founder.depth == 0
        && phylogeny
            .read_scenario(founder.season)
            .animal_groups()
            .any(|group| group.genome == founder.genome && group.family.is_some())
    {
        notes.push(format!("{0} evolved before these records. If a genebank has it, `refugium bank lineage {0}` lists its ancestors.", founder.species));
    }
    if let Some(tick) = own_row.destruction_time {
        notes.push(format!("{} died out at tick {}.", own_row.species, format_thousands(tick)));
    }
    notes
}

/// Some tasks are performed only after a failed `divide` or `alloc`, which an animal that is alone may never have.
fn list_tasks(genome: &Genome, habitat: &Habitat) -> Result<Vec<&'static str>> {
    if habitat.instruction_set() != InstructionSet::Logic {
        return Ok(Vec::new());
    }
    let mut options = build_knockout_options(genome, habitat, None);
    options.setup.rules.mutation_rate = 0.0;
    let mut colony = options.create_world(&[genome], 1)?;
    colony.run_until(options.ticks * COLONY_DURATION_FACTOR);
    let performed = colony.task_firsts().iter().map(|first| first.task);
    let common = performed
        .filter(|&task| is_common_task(colony.count_performers(task).into(), colony.population() as u64));
    let tasks: TaskSet = find_performed_tasks(genome, habitat)?.iter().chain(common).collect();
    Ok(tasks.iter().map(|task| task.name()).collect())
}

fn list_edits(parent: &PhylogenyRow, row: &PhylogenyRow) -> Vec<LineageEdit> {
    let ancestors = vec![Ancestor { name: parent.species.clone(), genome: parent.genome.clone() }];
    let subject = GenomeUnderTest { ancestors, ..GenomeUnderTest::new(&row.species, &row.genome) };
    let mut edits = Vec::new();
    for edit in list_mutations(&subject).into_iter().flat_map(|mutation| mutation.edits) {
        let kind = match (&edit.old, &edit.new) {
            (Some(_), Some(_)) => "substitution",
            (Some(_), None) => "deletion",
            (None, _) => "insertion",
        };
        edits.push(LineageEdit {
            kind,
            position: edit.address,
            old: edit.old,
            new: edit.new,
            text: edit.text,
        });
    }
    edits
}
