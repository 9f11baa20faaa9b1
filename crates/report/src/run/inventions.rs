//! Which logic tasks a season invented, when, and by which mutations.

use refugium_history::listing::CodeLine;
use refugium_history::names::SpeciesNames;
use refugium_runner::records::rows::PhylogenyRow;
use refugium_scenario::format::{format_count, format_percent, format_thousands};
use refugium_simulation::tasks::is_common_task;
use refugium_workshop::ancestry::list_mutations;
use refugium_workshop::subject::{Ancestor, GenomeUnderTest};
use schemars::JsonSchema;
use serde::Serialize;

use super::plot::MAX_POINTS;
use super::records::{SeasonRecords, TaskRecord};
use crate::summarize::downsample;

/// A sentence names up to this many mutations, or tasks.
const MAX_NAMED_EDITS: usize = 3;
const MAX_NAMED_TASKS: usize = 10;

/// The first time that a task was performed in a season.
#[derive(Serialize, JsonSchema)]
pub struct FirstPerformance {
    pub task: String,
    pub season: u64,
    pub tick: u64,
    /// Unless the phylogeny lacks it.
    performer: Option<Performer>,
}

#[derive(Serialize, JsonSchema)]
struct Performer {
    name: String,
    /// It was placed in the world, so the task was inherited and not invented here.
    is_founder: bool,
    /// Its parent species, or else its nearest ancestor on record, which is `steps` species back.
    ancestor: Option<String>,
    steps: u64,
    /// Since that ancestor, as in "`sleep 180` became `nand`".
    edits: Vec<String>,
    /// Against that ancestor's.
    code: Vec<CodeLine>,
    /// As a `.gene` file.
    source: String,
}

/// What became of one task in a season.
#[derive(Serialize, JsonSchema)]
pub struct TaskHistory {
    first: FirstPerformance,
    /// The first sample at which over 10% of the animals performed it.
    common_since: Option<u64>,
    /// The sample since which it has had no performer.
    lost_at: Option<u64>,
    /// The fraction of the animals that perform it, at each of the season's `ticks`.
    shares: Vec<f32>,
}

impl FirstPerformance {
    pub(super) fn new<'a>(
        task: &TaskRecord,
        season: u64,
        find_row: impl Fn(u64) -> Option<&'a PhylogenyRow>,
        names: &SpeciesNames,
    ) -> FirstPerformance {
        let build_performer = |row: &PhylogenyRow| Performer::new(row, row.parent.and_then(&find_row), names);
        let performer = task.first_episode.and_then(&find_row).map(build_performer);
        FirstPerformance { task: task.name.clone(), season, tick: task.first_tick, performer }
    }

    pub fn is_inherited(&self) -> bool {
        self.performer.as_ref().is_some_and(|performer| performer.is_founder)
    }

    /// As in ", in Foo, a mutant of Bar: `sleep 9` became `nand`". Empty if the mutations are unknown.
    pub fn describe_origin(&self) -> String {
        let Some(Performer { name, ancestor: Some(ancestor), steps, edits, .. }) = &self.performer else {
            return String::new();
        };
        let relation = if *steps > 1 { "descendant" } else { "mutant" };
        format!(", in {name}, a {relation} of {ancestor}: {}", format_list(edits, MAX_NAMED_EDITS))
    }
}

impl Performer {
    fn new(row: &PhylogenyRow, ancestor: Option<&PhylogenyRow>, names: &SpeciesNames) -> Performer {
        let get_name = |row: &PhylogenyRow| names.get_name(row.genome.id());
        let ancestors =
            Vec::from_iter(ancestor.map(|row| Ancestor { name: get_name(row), genome: row.genome.clone() }));
        let subject = GenomeUnderTest { ancestors, ..GenomeUnderTest::new(&get_name(row), &row.genome) };
        let edits = list_mutations(&subject).into_iter().flat_map(|mutation| mutation.edits);
        Performer {
            is_founder: row.depth == 0,
            ancestor: ancestor.map(get_name),
            steps: ancestor.map_or(0, |ancestor| row.depth.saturating_sub(ancestor.depth)),
            edits: edits.map(|edit| edit.text).collect(),
            code: CodeLine::compare(row.genome.words(), ancestor.map(|ancestor| ancestor.genome.words())),
            name: subject.name,
            source: subject.source,
        }
    }
}

/// In the order of their first performances, with the sentences that open the season's report.
pub(super) fn build_task_histories(records: &SeasonRecords) -> (Vec<TaskHistory>, Vec<String>) {
    let mut tasks: Vec<_> = records.tasks.iter().collect();
    tasks.sort_by_key(|task| task.first_tick);
    let histories: Vec<_> = tasks.iter().map(|task| build_task_history(task, records)).collect();
    if tasks.is_empty() {
        return (histories, Vec::new());
    }

    let population = records.last_sample().population;
    let get_last_count = |task: &TaskRecord| task.performers[task.performers.len() - 1];
    let common_count = tasks.iter().filter(|task| is_common_task(get_last_count(task), population)).count();
    let mut sentence = format!(
        "Animals have performed {}, {common_count} of them now in over 10% of the population.",
        format_count(tasks.len() as u64, "logic task")
    );
    let inherited_count = histories.iter().filter(|history| history.first.is_inherited()).count();
    if inherited_count > 0 {
        sentence += &format!(" The founders brought {inherited_count} with them.");
    }
    let mut sentences = vec![sentence];
    if let Some(index) = histories.iter().rposition(|history| !history.first.is_inherited()) {
        let first = &histories[index].first;
        let (tick, origin) = (format_thousands(first.tick), first.describe_origin());
        let mut sentence = format!("The latest, `{}`, was invented at tick {tick}{origin}.", first.task);
        if let count @ 1.. = get_last_count(tasks[index]) {
            sentence += &format!(" Now {} perform it.", format_percent(count, population));
        }
        sentences.push(sentence);
    }
    let lost = histories.iter().filter(|history| history.common_since.is_some() && history.lost_at.is_some());
    let lost: Vec<_> = lost.map(|history| history.first.task.clone()).collect();
    if !lost.is_empty() && population > 0 {
        sentences.push(format!("Once common, and since lost: {}.", format_task_names(&lost)));
    }
    (histories, sentences)
}

fn build_task_history(task: &TaskRecord, records: &SeasonRecords) -> TaskHistory {
    let phylogeny = &records.phylogeny;
    let counts: Vec<_> = records.samples.iter().zip(task.performers.iter().copied()).collect();
    let common = counts.iter().find(|(sample, count)| is_common_task(*count, sample.population));
    let absent =
        counts.iter().rev().take_while(|(sample, count)| *count == 0 && sample.tick >= task.first_tick);
    TaskHistory {
        first: FirstPerformance::new(task, records.season, |id| phylogeny.rows.get(&id), &phylogeny.names),
        common_since: common.map(|(sample, _)| sample.tick),
        lost_at: absent.last().map(|(sample, _)| sample.tick),
        shares: downsample(&counts, MAX_POINTS)
            .map(|(sample, count)| compute_share(*count, sample.population))
            .collect(),
    }
}

/// To three decimals, which keeps the page small.
pub(super) fn compute_share(performer_count: u64, population: u64) -> f32 {
    (performer_count as f32 / population.max(1) as f32 * 1000.0).round() / 1000.0
}

pub(super) fn format_task_names(names: &[String]) -> String {
    let quoted: Vec<_> = names.iter().map(|name| format!("`{name}`")).collect();
    format_list(&quoted, MAX_NAMED_TASKS)
}

/// As in "a, b and 3 more".
fn format_list(items: &[String], max_count: usize) -> String {
    let (named, others) = items.split_at(items.len().min(max_count));
    if others.is_empty() {
        named.join(", ")
    } else {
        format!("{} and {} more", named.join(", "), others.len())
    }
}
