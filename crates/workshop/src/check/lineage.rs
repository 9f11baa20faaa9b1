//! Raises an animal alone, then its child, then that child's child, and so on.

use refugium_genome::{Genome, Op};
use refugium_scenario::Result;
use refugium_scenario::format::format_thousands;
use schemars::JsonSchema;
use serde::Serialize;

use super::analyzer::Analyzer;
use super::record::{Birth, ExecutionRecord, StopCondition};
use crate::diagnostic::{Diagnostic, DiagnosticCode, Severity};
use crate::sandbox::{Sandbox, SandboxOptions};

const MAX_FOUNDER_CHILDREN: usize = 12;
/// After this many halvings, almost nothing is left of a founder's cputime.
const MAX_GENERATIONS: usize = 12;
/// A descendant must have a child of its own species among this many.
const MAX_DESCENDANT_CHILDREN: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Each generation has a child of the same species.
    BreedsTrue,
    /// The line goes on, but as another species.
    Changes,
    /// Alone it is barren or its line ends, but a population of it lasts.
    #[serde(rename = "needs_neighbours")]
    NeedsNeighbors,
    /// It has children, but the line ends.
    DiesOut,
    Barren,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Breeding {
    /// The tick of its first child, given a founder's cputime.
    pub first_child: u64,
    /// How many it had alone, up to 12, and how many of those were of its species.
    pub children: usize,
    pub true_children: usize,
    /// How many generations of descendants were raised, up to 12.
    pub generations: usize,
    /// From birth to child in the later of those generations, which live on what they earn.
    pub ticks_per_child: u64,
    /// What they spend in that time on instructions and memory.
    pub cputime_per_child: u64,
}

pub(super) struct Lineage {
    pub founder: ExecutionRecord,
    pub verdict: Verdict,
    pub breeding: Option<Breeding>,
    /// An error unless it breeds true, and otherwise at most a warning.
    pub diagnostic: Option<Diagnostic>,
    /// The cputime at birth of the descendant that had no child, if one ended the line.
    pub failing_cputime: Option<i64>,
}

impl Analyzer<'_> {
    pub(super) fn run_lineage(&self) -> Result<Lineage> {
        let genome = self.subject.genome();
        let founder = self.run_founder(false, MAX_FOUNDER_CHILDREN, self.habitat.max_ticks(genome))?;
        let Some(first_birth) = founder.matching_births(genome).next().cloned() else {
            let diagnostic = Some(self.diagnose_failure(&founder));
            return Ok(Lineage {
                founder,
                verdict: Verdict::Barren,
                breeding: None,
                diagnostic,
                failing_cputime: None,
            });
        };
        let mut species_change = None;
        if first_birth.child.genome != *genome {
            species_change = Some(self.diagnose_wrong_child(genome, &first_birth));
        }
        let mut births = vec![first_birth];
        let (mut failure, mut warning, mut failing_cputime) = (None, None, None);
        while births.len() <= MAX_GENERATIONS {
            let generation = births.len();
            let child = &births[generation - 1].child;
            let add_context = |diagnostic: Diagnostic| {
                let cputime = format_thousands(child.cputime as u64);
                let message =
                    format!("generation {generation}, born with {cputime} cputime, {}", diagnostic.message);
                Diagnostic { message, ..diagnostic }
            };
            let mut record = self.run_descendant(&births[generation - 1], true)?;
            if record.births.is_empty() {
                let diagnostic = add_context(self.diagnose_failure(&record));
                // One unfavourable amount of cputime does not end a line, if the parent's next child breeds.
                if let Some(sibling) = self.find_next_sibling(&founder, &births)? {
                    record = self.run_descendant(&sibling, true)?;
                }
                if record.births.is_empty() {
                    failure = Some(diagnostic);
                    failing_cputime = Some(child.cputime);
                    break;
                }
                warning.get_or_insert(Diagnostic { severity: Severity::Warning, ..diagnostic });
            }
            let next = record.matching_births(&child.genome).next().expect("births is not empty").clone();
            if next.child.genome != child.genome && species_change.is_none() {
                species_change = Some(add_context(self.diagnose_wrong_child(&child.genome, &next)));
            }
            births.push(next);
        }
        let verdict = match (&species_change, &failure) {
            (_, Some(_)) => Verdict::DiesOut,
            (Some(_), None) => Verdict::Changes,
            (None, None) => Verdict::BreedsTrue,
        };
        Ok(Lineage {
            verdict,
            breeding: Some(summarize_breeding(genome, &founder, &births)),
            founder,
            // The failure of a child that was copied wrongly says nothing about the subject.
            failing_cputime: failing_cputime.filter(|_| species_change.is_none()),
            diagnostic: species_change.or(failure).or(warning),
        })
    }

    /// What goes wrong after the first child, for a founder whose line goes on.
    pub(super) fn diagnose_later_life(&self, founder: &ExecutionRecord) -> Option<Diagnostic> {
        let genome = self.subject.genome();
        let mut later_births = founder.births.iter().skip_while(|birth| birth.child.genome != *genome);
        let last_birth_tick = founder.births.last()?.step.tick;
        let has_stopped = founder.births.len() < MAX_FOUNDER_CHILDREN && last_birth_tick < founder.ticks / 2;
        let diagnostic = match later_births.find(|birth| birth.child.genome != *genome) {
            Some(birth) => self.diagnose_wrong_child(genome, birth),
            None if founder.death.is_some() || has_stopped => self.diagnose_failure(founder),
            None => return None,
        };
        let message = format!("later, it {}", diagnostic.message);
        Some(Diagnostic { severity: Severity::Warning, message, ..diagnostic })
    }

    /// Whether the first child obstructs the second. `founder` was raised without its children.
    pub(super) fn diagnose_child_conflict(&self, founder: &ExecutionRecord) -> Result<Option<Diagnostic>> {
        let Some(second_birth) = founder.births.get(1) else { return Ok(None) };
        let record = self.run_founder(true, 2, second_birth.step.tick * 4)?;
        let (code, step, outcome) = match (&record.first_kill, &record.first_blocked_divide) {
            (Some(kill), _) => (DiagnosticCode::KillsChild, kill, "killed its first child"),
            (_, Some(divide)) if record.births.len() < 2 => {
                (DiagnosticCode::BlockedByChild, divide, "was blocked by its first child")
            }
            _ => return Ok(None),
        };
        let message = format!(
            "when its children stay, {} {outcome} on tick {}",
            self.format_step(step),
            format_thousands(step.tick)
        );
        let advice =
            self.advise(&[Op::TurnR, Op::TurnL], "`turnR` after `divide`", "must leave it facing elsewhere");
        let fix = format!("a child is born on the square ahead: {advice}");
        Ok(Some(Diagnostic::warning(code, message, fix).at(self.subject, step.origin)))
    }

    fn diagnose_failure(&self, record: &ExecutionRecord) -> Diagnostic {
        if record.death.is_some() { self.diagnose_death(record) } else { self.diagnose_no_offspring(record) }
    }

    fn run_founder(
        &self,
        keep_children: bool,
        child_count: usize,
        max_ticks: u64,
    ) -> Result<ExecutionRecord> {
        let options = SandboxOptions { keep_children, ..SandboxOptions::default() };
        let sandbox = Sandbox::new(self.subject.genome(), self.habitat, &options)?;
        let stop_condition = StopCondition { child_count, child_genome: None };
        Ok(ExecutionRecord::record(sandbox, self.subject.words().len(), max_ticks, stop_condition))
    }

    fn run_descendant(
        &self,
        Birth { child, .. }: &Birth,
        stop_at_true_child: bool,
    ) -> Result<ExecutionRecord> {
        let cputime = Some(child.cputime + i64::from(self.habitat.rules().income));
        let options = SandboxOptions { cputime, ..SandboxOptions::default() };
        let sandbox = Sandbox::with_origins(&child.genome, child.origins.clone(), self.habitat, &options)?;
        let stop_condition = StopCondition {
            child_count: MAX_DESCENDANT_CHILDREN,
            child_genome: stop_at_true_child.then(|| child.genome.clone()),
        };
        let max_ticks = self.habitat.max_ticks(self.subject.genome());
        Ok(ExecutionRecord::record(sandbox, self.subject.words().len(), max_ticks, stop_condition))
    }

    /// The next birth of the same species by the parent of the last of `births`.
    fn find_next_sibling(&self, founder: &ExecutionRecord, births: &[Birth]) -> Result<Option<Birth>> {
        let (last, earlier) = births.split_last().expect("births is not empty");
        let parent = match earlier.last() {
            Some(birth) => &self.run_descendant(birth, false)?,
            None => founder,
        };
        Ok(parent.matching_births(&last.child.genome).nth(1).cloned())
    }
}

fn summarize_breeding(genome: &Genome, founder: &ExecutionRecord, births: &[Birth]) -> Breeding {
    let later_births = &births[births.len() / 2..];
    let get_mean = |get_value: fn(&Birth) -> u64| {
        (later_births.iter().map(get_value).sum::<u64>() as f64 / later_births.len() as f64).round() as u64
    };
    Breeding {
        first_child: founder.births[0].step.tick,
        children: founder.births.len(),
        true_children: founder.births.iter().filter(|birth| birth.child.genome == *genome).count(),
        generations: births.len().min(MAX_GENERATIONS),
        ticks_per_child: get_mean(|birth| birth.step.tick),
        cputime_per_child: get_mean(|birth| birth.total_cost as u64),
    }
}
