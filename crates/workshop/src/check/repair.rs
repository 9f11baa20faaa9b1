//! A bounded search for a one-statement edit that makes a genome breed true and its colony grow.
//!
//! The fast scheduler screens each candidate for a true child. One that passes is applied to the source,
//! assembled again and put through the same test as the original, so every offered repair is known to work.

use refugium_animals::World;
use refugium_genome::{Genome, Op, assemble};
use refugium_scenario::{Error, Result};

use super::analyzer::Analyzer;
use super::candidates::list_candidates;
use super::lineage::{Breeding, Lineage, Verdict};
use super::population::{MIN_POPULATION, run_colony};
use crate::diagnostic::{Diagnostic, Repair};
use crate::edit::GenomeEdit;
use crate::habitat::Habitat;
use crate::lint::lint_genome;
use crate::sandbox::place_subject;
use crate::subject::GenomeUnderTest;

/// The limits count work, not time, so that the result is the same on every machine.
const MAX_SCREENING_COST: u64 = 40_000_000;
const MAX_SCREENED_COUNT: usize = 500;
const MAX_VERIFICATIONS: usize = 32;
/// Fewer candidates are verified if their lengths add up to this.
const MAX_VERIFIED_WORDS: usize = 3000;
const MAX_COMPARED_REPAIRS: u32 = 4;
/// The cost of creating a world, of each word placed in it and of a dispatch, in units of one simulated instruction.
const SETUP_COST: u64 = 1000;
const COST_PER_WORD: u64 = 20;
const COST_PER_DISPATCH: u64 = 10;
/// A missing label is searched for only in a source of at most this many lines.
const MAX_LABEL_SEARCH_LINES: usize = 500;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RepairGoal {
    BreedTrue,
    /// For a genome that breeds true already.
    GrowColony,
}

/// How well a repaired genome does.
struct Quality {
    /// It fails after its first child, or obstructs that child.
    has_later_failure: bool,
    warning_count: usize,
    ticks_per_child: u64,
}

struct RepairSearch<'a> {
    habitat: &'a Habitat,
    goal: RepairGoal,
    empty_world: World,
    /// The cputime that candidates are screened with: the last amount that made a line end, or a founder's.
    cputime: Option<i64>,
    screening_cost: u64,
    remaining_verifications: usize,
}

/// Gives `diagnostic` a verified repair, and points it at the edited statement, if the search finds one.
/// `warnings` are the linter's for the subject.
pub(super) fn attach_repair(
    Analyzer { subject, habitat }: Analyzer,
    lineage: &Lineage,
    goal: RepairGoal,
    warnings: &[Diagnostic],
    diagnostic: &mut Diagnostic,
) -> Result<()> {
    let mut search = RepairSearch::new(habitat, goal, subject.words().len(), lineage.failing_cputime)?;
    let suspect_addresses: Vec<usize> =
        [&*diagnostic].into_iter().chain(warnings).filter_map(Diagnostic::address).take(4).collect();
    let mut best: Option<(GenomeEdit, String, Quality)> = None;
    for tier in
        list_candidates(subject.words(), habitat.instruction_set(), diagnostic.code, &suspect_addresses)
    {
        let mut repair_count = 0;
        for (warning_count, edit, edited) in search.screen_edits(subject, &tier) {
            let has_good_repair = best
                .as_ref()
                .is_some_and(|(.., best)| !best.has_later_failure && best.warning_count < warning_count);
            if has_good_repair || repair_count == MAX_COMPARED_REPAIRS {
                break;
            }
            let Some(quality) = search.verify_candidate(&edited, warning_count)? else { continue };
            repair_count += u32::from(!quality.has_later_failure);
            if best.as_ref().is_none_or(|(.., best)| quality.is_clearly_better(best)) {
                best = Some((edit, edited.source, quality));
            }
        }
        if best.as_ref().is_some_and(|(.., best)| best.warning_count <= warnings.len()) {
            break;
        }
    }
    if let Some((edit, source, _)) = best {
        let outcome = match goal {
            RepairGoal::BreedTrue => "it then breeds true",
            RepairGoal::GrowColony => "its family then grows",
        };
        let fix = format!("{} (tested: {outcome})", edit.describe(subject));
        let address = edit.get_address();
        *diagnostic = Diagnostic { fix, repair: Some(Repair { source }), ..diagnostic.clone() }
            .at(subject, Some(address));
    }
    Ok(())
}

/// Adds the result of [`find_label_repair`] to the help of `error`, which came from assembling `source`.
pub fn add_label_repair(error: Error, source: &str, habitat: &Habitat) -> Error {
    let Ok(Some((fix, _))) = find_label_repair(source, habitat) else { return error };
    match error.help.clone() {
        Some(help) if help.ends_with('?') => error.help(format!("{help} Otherwise, {fix}")),
        _ => error.help(fix),
    }
}

/// For a `source` that does not assemble because one named label is missing: an edit that adds the label and
/// makes it breed true, with its description.
pub fn find_label_repair(source: &str, habitat: &Habitat) -> Result<Option<(String, Repair)>> {
    let Err(error) = assemble(source) else { return Ok(None) };
    let statement = format!("nop {}", &source[error.span]);
    let lines: Vec<&str> = source.lines().collect();
    if lines.len() > MAX_LABEL_SEARCH_LINES || assemble(&format!("{source}\n{statement}")).is_err() {
        return Ok(None);
    }
    let mut search = RepairSearch::new(habitat, RepairGoal::BreedTrue, lines.len(), None)?;
    for replaced_count in [0, 1] {
        // From the end, since a label that is too early often works by accident, at the cost of wasted steps.
        for index in (0..=lines.len() - replaced_count).rev() {
            let edited_lines =
                [&lines[..index], &[statement.as_str()], &lines[index + replaced_count..]].concat();
            let Ok(edited) = GenomeUnderTest::parse("", &(edited_lines.join("\n") + "\n")) else { continue };
            if search.verify_candidate(&edited, 0)?.is_none() {
                continue;
            }
            let action = match (replaced_count, index) {
                (0, 0) => format!("insert `{statement}` before line 1"),
                (0, _) => format!("insert `{statement}` after line {index}"),
                _ => format!("replace line {} with `{statement}`", index + 1),
            };
            return Ok(Some((
                format!("{action} (tested: it then breeds true)"),
                Repair { source: edited.source },
            )));
        }
    }
    Ok(None)
}

impl Quality {
    /// An edit that works by accident tends to be slow, but a small gain does not outweigh plausibility.
    fn is_clearly_better(&self, other: &Quality) -> bool {
        let [own_rank, other_rank] =
            [self, other].map(|quality| (quality.has_later_failure, quality.warning_count));
        own_rank < other_rank
            || (own_rank == other_rank && self.ticks_per_child * 3 < other.ticks_per_child * 2)
    }
}

impl<'a> RepairSearch<'a> {
    fn new(
        habitat: &'a Habitat,
        goal: RepairGoal,
        word_count: usize,
        cputime: Option<i64>,
    ) -> Result<RepairSearch<'a>> {
        let empty_world = habitat.create_sandbox_world()?;
        let remaining_verifications = (MAX_VERIFIED_WORDS / word_count.max(1)).clamp(2, MAX_VERIFICATIONS);
        Ok(RepairSearch { habitat, goal, empty_world, cputime, screening_cost: 0, remaining_verifications })
    }

    /// The edits that pass the screen and assemble, with their warning counts, the fewest first.
    fn screen_edits(
        &mut self,
        subject: &GenomeUnderTest,
        edits: &[GenomeEdit],
    ) -> Vec<(usize, GenomeEdit, GenomeUnderTest)> {
        let mut candidates = Vec::new();
        for &edit in edits {
            if self.screening_cost >= MAX_SCREENING_COST || candidates.len() == MAX_SCREENED_COUNT {
                break;
            }
            if let Some(genome) = Genome::new(&edit.apply_to_words(subject.words()))
                && self.screen_candidate(&genome)
                && let Ok(edited) = GenomeUnderTest::parse(&subject.name, &edit.apply_to_source(subject))
            {
                candidates.push((lint_genome(&edited, self.habitat).len(), edit, edited));
            }
        }
        candidates.sort_by_key(|&(warning_count, ..)| warning_count);
        candidates
    }

    /// A quick test that rejects most candidates. Its false positives are caught by `verify_candidate`.
    fn screen_candidate(&mut self, genome: &Genome) -> bool {
        let words = genome.words();
        self.screening_cost += words.len() as u64;
        let contains = |op: Op| words.iter().any(|word| word.op() == op);
        if !contains(Op::Divide) || !contains(Op::Alloc) || !(contains(Op::Copy) || contains(Op::Write)) {
            return false;
        }
        let mut world = self.empty_world.clone();
        let cputime = self.cputime.map(|cputime| cputime + i64::from(self.habitat.rules().income));
        if place_subject(&mut world, genome, cputime).is_err() {
            return false;
        }
        let min_population = if self.goal == RepairGoal::GrowColony { 4 } else { 2 };
        let max_ticks = self.habitat.max_ticks(genome) / 4;
        let mut has_passed = false;
        // Batches grow, so that a candidate is stopped soon after its first child, before its family is large.
        while world.tick() < max_ticks && world.population() > 0 && !has_passed {
            world.run_until(max_ticks.min(world.tick() * 2 + 400));
            let totals = world.totals();
            if totals.births > totals.true_births {
                break;
            }
            has_passed = world.population() >= min_population;
        }
        self.screening_cost += SETUP_COST
            + COST_PER_WORD * words.len() as u64
            + COST_PER_DISPATCH * world.scheduler_stats().estimate_cost();
        has_passed
    }

    /// `None` unless `edited` breeds true and its colony grows.
    fn verify_candidate(
        &mut self,
        edited: &GenomeUnderTest,
        warning_count: usize,
    ) -> Result<Option<Quality>> {
        // The screen may have become stricter since `edited` passed it.
        if self.remaining_verifications == 0 || !self.screen_candidate(edited.genome()) {
            return Ok(None);
        }
        self.remaining_verifications -= 1;
        let analyzer = Analyzer { subject: edited, habitat: self.habitat };
        let lineage = analyzer.run_lineage()?;
        let (Verdict::BreedsTrue, Some(Breeding { ticks_per_child, .. })) =
            (lineage.verdict, lineage.breeding)
        else {
            self.cputime = lineage.failing_cputime.or(self.cputime);
            return Ok(None);
        };
        // An animal that hands its own code to its child breeds true, but never multiplies.
        if run_colony(edited.genome(), self.habitat, ticks_per_child)?.population < MIN_POPULATION {
            return Ok(None);
        }
        let has_later_failure = analyzer.diagnose_later_life(&lineage.founder).is_some()
            || analyzer.diagnose_child_conflict(&lineage.founder)?.is_some();
        Ok(Some(Quality { has_later_failure, warning_count, ticks_per_child }))
    }
}
