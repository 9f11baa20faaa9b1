//! The statistics of a set of measured mutants.

use refugium_animals::Rules;
use serde::Serialize;

use super::sampling::MutationKind;
use crate::fitness::{Effect, Fitness};
use crate::interval::round_to_millionths;

/// For each of the harmful and the beneficial mutants: half of 5%, as for one side of a 95% interval.
const FALSE_DISCOVERY_RATE: f64 = 0.025;
const BINS_PER_UNIT: f64 = 10.0;
/// Bins are centred on -1, -0.9, ... 1. The last has every larger coefficient too.
const BIN_COUNT: usize = 21;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Mutant {
    pub kind: MutationKind,
    /// The address, from 0, of the word that is replaced or deleted, or that the new words follow.
    pub position: usize,
    /// The source line and the instruction at `position`.
    pub line: usize,
    pub instruction: String,
    /// The words that the mutation brings, separated by semicolons.
    pub new: String,
    pub species: String,
    #[serde(flatten)]
    pub fitness: Fitness,
}

/// The fractions of mutants with each effect, and their mean selection coefficient.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct EffectSummary {
    pub count: usize,
    pub lethal: f64,
    pub harmful: f64,
    pub neutral: f64,
    pub beneficial: f64,
    pub mean: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct KindSummary {
    pub kind: MutationKind,
    /// Its weight among the habitat's copying errors.
    pub weight: f64,
    #[serde(flatten)]
    pub effects: EffectSummary,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct HistogramBin {
    pub center: f64,
    /// In the order of the result's `kinds`.
    pub counts: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SiteSummary {
    pub position: usize,
    pub line: usize,
    pub instruction: String,
    /// The mean selection coefficients, in the order of the result's `kinds`; `None` where none was sampled.
    pub means: Vec<Option<f64>>,
}

/// Makes neutral each harmful or beneficial result that fails the Benjamini-Hochberg procedure. The directions
/// are treated apart, or the many harmful mutants would lower the bar for the beneficial ones.
pub(super) fn control_false_discoveries(results: &mut [Fitness]) {
    let is_tested = |fitness: &&Fitness| fitness.low < fitness.high;
    let test_count = results.iter().filter(is_tested).count() as f64;
    for effect in [Effect::Harmful, Effect::Beneficial] {
        let candidates = results.iter().filter(|fitness| fitness.effect == effect);
        let mut p_values: Vec<f64> = candidates.map(|fitness| fitness.p_value).collect();
        p_values.sort_by(f64::total_cmp);
        let mut max_p_value = -1.0;
        for (rank, p_value) in (1..).zip(p_values) {
            if p_value / 2.0 * test_count <= FALSE_DISCOVERY_RATE * f64::from(rank) {
                max_p_value = p_value;
            }
        }
        for fitness in &mut *results {
            if fitness.effect == effect && fitness.p_value > max_p_value {
                fitness.effect = Effect::Neutral;
            }
        }
    }
}

/// `get_weight` gives each mutant's weight. Returns `None` if they add up to 0.
fn summarize_effects(mutants: &[Mutant], get_weight: impl Fn(&Mutant) -> f64) -> Option<EffectSummary> {
    let total_weight: f64 = mutants.iter().map(&get_weight).sum();
    let compute_mean = |get_value: &dyn Fn(&Fitness) -> f64| {
        let total: f64 = mutants.iter().map(|mutant| get_weight(mutant) * get_value(&mutant.fitness)).sum();
        round_to_millionths(total / total_weight)
    };
    let [lethal, harmful, neutral, beneficial] =
        Effect::ALL.map(|effect| compute_mean(&|fitness| f64::from(fitness.effect == effect)));
    let count = mutants.iter().filter(|mutant| get_weight(mutant) > 0.0).count();
    let mean = compute_mean(&|fitness| fitness.selection_coefficient);
    (count > 0).then_some(EffectSummary { count, lethal, harmful, neutral, beneficial, mean })
}

/// One for each kind that occurs.
pub(super) fn summarize_kinds(mutants: &[Mutant], rules: &Rules) -> Vec<KindSummary> {
    let mut summaries = Vec::new();
    for kind in MutationKind::ALL {
        if let Some(effects) = summarize_effects(mutants, |mutant| f64::from(mutant.kind == kind)) {
            summaries.push(KindSummary { kind, weight: kind.get_weight(rules), effects });
        }
    }
    summaries
}

/// Each kind counts in proportion to its weight, however many of it were sampled.
pub(super) fn summarize_overall(mutants: &[Mutant], kinds: &[KindSummary]) -> Option<EffectSummary> {
    summarize_effects(mutants, |mutant| {
        let summary = &kinds[find_kind_index(kinds, mutant)];
        summary.weight / summary.effects.count as f64
    })
}

/// Without the empty bins above the highest coefficient, or above 0.
pub(super) fn build_histogram(mutants: &[Mutant], kinds: &[KindSummary]) -> Vec<HistogramBin> {
    let create_bin = |index: usize| HistogramBin {
        center: (index as f64 - BINS_PER_UNIT) / BINS_PER_UNIT,
        counts: vec![0; kinds.len()],
    };
    let mut bins: Vec<_> = (0..BIN_COUNT).map(create_bin).collect();
    let mut last_index = BINS_PER_UNIT as usize;
    for mutant in mutants {
        let index = ((mutant.fitness.selection_coefficient + 1.0) * BINS_PER_UNIT).round() as usize;
        let index = index.min(BIN_COUNT - 1);
        bins[index].counts[find_kind_index(kinds, mutant)] += 1;
        last_index = last_index.max(index);
    }
    bins.truncate(last_index + 1);
    bins
}

/// `mutants` is sorted by position.
pub(super) fn summarize_sites(mutants: &[Mutant], kinds: &[KindSummary]) -> Vec<SiteSummary> {
    let mut sites = Vec::new();
    for group in mutants.chunk_by(|first, second| first.position == second.position) {
        let mut means = Vec::new();
        for KindSummary { kind, .. } in kinds {
            means.push(summarize_effects(group, |mutant| f64::from(mutant.kind == *kind)).map(|it| it.mean));
        }
        let Mutant { position, line, .. } = group[0];
        sites.push(SiteSummary { position, line, instruction: group[0].instruction.clone(), means });
    }
    sites
}

fn find_kind_index(kinds: &[KindSummary], mutant: &Mutant) -> usize {
    kinds.iter().position(|summary| summary.kind == mutant.kind).expect("kinds has every kind that occurs")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn harmful_discoveries_do_not_lower_the_bar_for_beneficial_ones() {
        let create_result = |effect, p_value| Fitness {
            selection_coefficient: 0.0,
            low: -0.1,
            high: 0.1,
            p_value,
            effect,
            generation_ticks: 1,
            rounds: 6,
            warm_up_fraction: 0.5,
            final_fraction: 0.5,
        };
        let mut results = vec![create_result(Effect::Harmful, 0.001); 7];
        results.push(create_result(Effect::Harmful, 0.03));
        results.extend([0.004, 0.03].map(|p_value| create_result(Effect::Beneficial, p_value)));
        control_false_discoveries(&mut results);
        let effects: Vec<_> = results[6..].iter().map(|fitness| fitness.effect).collect();
        assert_eq!(effects, [Effect::Harmful, Effect::Harmful, Effect::Beneficial, Effect::Neutral]);
    }
}
