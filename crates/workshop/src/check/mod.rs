//! Tests whether a genome breeds true and, if it does not, why and how to repair it.

mod analyzer;
mod candidates;
mod death;
mod lineage;
mod offspring;
mod population;
mod record;
mod repair;

use refugium_genome::SpeciesId;
use refugium_scenario::Result;
use refugium_scenario::format::{format_count, format_thousands};
use schemars::JsonSchema;
use serde::Serialize;

use crate::diagnostic::{Diagnostic, DiagnosticCode};
use crate::habitat::Habitat;
use crate::lint::lint_with_counts;
use crate::subject::GenomeUnderTest;
use crate::tasks::{find_performed_tasks, list_task_names};
use analyzer::Analyzer;
pub use lineage::{Breeding, Verdict};
pub use population::Colony;
use population::{MIN_POPULATION, is_population_viable, run_colony, run_random_colony};
use repair::{RepairGoal, attach_repair};
pub use repair::{add_label_repair, find_label_repair};

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Check {
    pub name: String,
    /// The name that follows from the genome.
    pub species: String,
    #[schemars(with = "String")]
    pub id: SpeciesId,
    pub words: usize,
    pub habitat: String,
    pub verdict: Verdict,
    pub breeds_true: bool,
    /// The verdict as a sentence.
    pub summary: String,
    /// Unless it has no child.
    pub breeding: Option<Breeding>,
    /// Unless its line ends.
    pub colony: Option<Colony>,
    /// The logic tasks that it performs. Only in a logic world.
    pub tasks: Option<Vec<String>>,
    /// The reason for a failure comes first, then the warnings.
    #[serde(rename = "findings")]
    pub diagnostics: Vec<Diagnostic>,
    /// The settings in `habitat` that do not apply to every part of the test.
    pub notes: Vec<String>,
}

pub fn check_genome(subject: &GenomeUnderTest, habitat: &Habitat) -> Result<Check> {
    let genome = subject.genome();
    let analyzer = Analyzer { subject, habitat };
    let lineage = analyzer.run_lineage()?;
    let mut verdict = lineage.verdict;
    let mut diagnostics = Vec::from_iter(lineage.diagnostic.clone());
    let mut repair_goal = (verdict != Verdict::BreedsTrue).then_some(RepairGoal::BreedTrue);
    let mut colony = None;

    if let (Verdict::BreedsTrue | Verdict::Changes, Some(breeding)) = (verdict, lineage.breeding) {
        diagnostics.extend(analyzer.diagnose_later_life(&lineage.founder));
        diagnostics.extend(analyzer.diagnose_child_conflict(&lineage.founder)?);
        let ideal = run_colony(genome, habitat, breeding.ticks_per_child)?;
        let actual = run_random_colony(genome, habitat, breeding.ticks_per_child)?.unwrap_or(ideal);
        if ideal.population.max(actual.population) < MIN_POPULATION {
            repair_goal.get_or_insert(RepairGoal::GrowColony);
        }
        diagnostics.extend(diagnose_small_colony(actual, ideal));
        colony = Some(actual);
    } else if is_population_viable(
        genome,
        habitat,
        lineage.breeding.map_or(0, |breeding| breeding.generations),
    )? {
        verdict = Verdict::NeedsNeighbors;
        diagnostics[0].message.insert_str(0, "when alone: ");
    }

    let mut warnings = lint_with_counts(subject, habitat, &lineage.founder.run_counts);
    let all_warnings = warnings.clone();
    warnings
        .retain(|new| diagnostics.iter().all(|old| (old.code, old.address()) != (new.code, new.address())));
    if let Some(goal) = repair_goal {
        attach_repair(analyzer, &lineage, goal, &all_warnings, &mut diagnostics[0])?;
    }
    diagnostics.extend(warnings);
    let tasks = find_performed_tasks(genome, habitat)?;

    Ok(Check {
        name: subject.name.clone(),
        species: genome.id().to_string(),
        id: genome.id(),
        words: subject.words().len(),
        habitat: habitat.name.clone(),
        verdict,
        breeds_true: verdict == Verdict::BreedsTrue,
        summary: build_summary(verdict, lineage.breeding, colony),
        breeding: lineage.breeding,
        colony,
        tasks: habitat.has_logic().then(|| list_task_names(tasks)),
        diagnostics,
        notes: habitat.describe_sandbox_settings(),
    })
}

/// `ideal` is the colony without mortality or copying errors.
fn diagnose_small_colony(actual: Colony, ideal: Colony) -> Option<Diagnostic> {
    if actual.population >= MIN_POPULATION {
        return None;
    }
    let message = format!(
        "left with its descendants, it has a family of {} after {}",
        actual.population,
        format_count(actual.ticks, "tick")
    );
    let fix = if ideal.population >= MIN_POPULATION {
        "it must breed faster to outgrow this world's mortality and copying errors"
    } else {
        "a family grows only if parents live to have more children, and leave them in peace"
    };
    Some(Diagnostic::warning(DiagnosticCode::NoColony, message, fix))
}

fn build_summary(verdict: Verdict, breeding: Option<Breeding>, colony: Option<Colony>) -> String {
    let Some(breeding) = breeding else {
        if verdict == Verdict::NeedsNeighbors {
            return "It needs neighbours: alone it does not breed, but a population of it lasts.".into();
        }
        return "It does not breed.".into();
    };
    let cost = format!(
        "a child takes {} and {} cputime",
        format_count(breeding.ticks_per_child, "tick"),
        format_thousands(breeding.cputime_per_child)
    );
    let ending = format!("its line ends after {}", format_count(breeding.generations as u64, "generation"));
    match verdict {
        Verdict::BreedsTrue if colony.is_some_and(|colony| colony.population == 0) => {
            format!("It breeds true, but its family dies out: {cost}.")
        }
        Verdict::BreedsTrue => format!("It breeds true: {cost}."),
        Verdict::Changes => format!("It breeds, but its descendants are another species: {cost}."),
        Verdict::NeedsNeighbors => {
            format!("It needs neighbours: alone {ending}, but a population of it lasts.")
        }
        Verdict::DiesOut | Verdict::Barren => format!("It has children, but {ending}."),
    }
}
