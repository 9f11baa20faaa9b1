//! The distribution of fitness effects of a genome's one-step mutants.

mod distribution;
mod sampling;

use rayon::prelude::*;
use refugium_genome::Genome;
use refugium_scenario::{Error, Result};
use serde::Serialize;

pub use distribution::{EffectSummary, HistogramBin, KindSummary, Mutant, SiteSummary};
pub use sampling::MutationKind;

use crate::contest::CancellationToken;
use crate::fitness::{AssayOptions, Conditions, DescribedAssay, Strain};
use crate::habitat::Habitat;
use crate::limits::check_range;
use crate::subject::GenomeUnderTest;
use distribution::{
    build_histogram, control_false_discoveries, summarize_kinds, summarize_overall, summarize_sites,
};
use sampling::sample_mutants;

const MAX_SAMPLE_COUNT: u64 = 10_000;
/// At this [`Assay::estimate_cost`](crate::fitness::Assay), a default scan takes about a minute on one core.
const MAX_COST: f64 = 15.0;
/// A smaller population would drift too much.
const MIN_SCALED_ANIMAL_COUNT: u64 = 100;

#[derive(Clone, Debug, PartialEq)]
pub struct MutantOptions {
    /// If empty: substitutions, insertions and deletions, and duplications if the habitat has them.
    pub kinds: Vec<MutationKind>,
    /// The most mutants of each kind.
    pub sample_count: u64,
    /// Keeps the world's size also for a genome that is slow to simulate.
    pub is_full_size: bool,
    /// Its `mutation` is ignored: copying errors are always off.
    pub assay: AssayOptions,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MutantScan {
    pub name: String,
    #[serde(rename = "words")]
    pub word_count: usize,
    pub conditions: Conditions,
    pub kinds: Vec<KindSummary>,
    /// Of a random copying error of those kinds, unless the habitat has none of them.
    pub overall: Option<EffectSummary>,
    pub histogram: Vec<HistogramBin>,
    pub sites: Vec<SiteSummary>,
    /// Sorted by position.
    pub mutants: Vec<Mutant>,
    pub notes: Vec<String>,
}

impl Default for MutantOptions {
    fn default() -> MutantOptions {
        let assay = AssayOptions { rounds: 6, ..AssayOptions::default() };
        MutantOptions { kinds: Vec::new(), sample_count: 100, is_full_size: false, assay }
    }
}

pub fn parse_mutation_kind(name: &str) -> Result<MutationKind> {
    MutationKind::ALL.into_iter().find(|kind| kind.name() == name).ok_or_else(|| {
        let names = MutationKind::ALL.map(MutationKind::name);
        Error::input(format!("`{name}` is not a kind of mutation: {}", names.join(", ")))
    })
}

/// Uses every thread of the current rayon pool, which never changes the result. Calls `on_progress` with the
/// number of distinct mutants each time that one has been measured.
pub fn scan_mutants(
    subject: &GenomeUnderTest,
    habitat: &Habitat,
    options: &MutantOptions,
    cancellation: &CancellationToken,
    on_progress: impl Fn(u64) + Sync,
) -> Result<MutantScan> {
    check_range("samples", options.sample_count, 1..=MAX_SAMPLE_COUNT)?;
    let assay_options = AssayOptions { mutation: false, ..options.assay };
    let mut described = DescribedAssay::establish(subject, habitat, &assay_options, cancellation)?;
    if !options.is_full_size {
        described = scale_down_if_slow(described, subject, habitat, cancellation)?;
    }
    let DescribedAssay { assay, conditions, mut notes } = described;
    let (word_count, sample_count) = (subject.words().len(), options.sample_count as usize);
    if word_count > sample_count {
        notes.push(format!("Each kind is sampled at {sample_count} of the {word_count} positions."));
    }

    let mut samples = Vec::new();
    for kind in MutationKind::ALL {
        let is_default = kind != MutationKind::Duplication || kind.get_weight(habitat.rules()) > 0.0;
        if options.kinds.contains(&kind) || (options.kinds.is_empty() && is_default) {
            samples.extend(sample_mutants(subject.genome(), kind, sample_count, habitat, assay_options.seed));
        }
    }
    samples.sort_by_key(|sample| sample.position);
    let mut genomes: Vec<&Genome> = samples.iter().map(|sample| &sample.genome).collect();
    genomes.sort();
    genomes.dedup();
    let measure_genome = |genome: &&Genome| {
        let fitness = assay.measure(&Strain::from_genome(genome), cancellation);
        on_progress(genomes.len() as u64);
        fitness
    };
    let mut results: Vec<_> =
        genomes.par_iter().with_max_len(1).map(measure_genome).collect::<Result<_>>()?;
    control_false_discoveries(&mut results);

    let mut mutants = Vec::new();
    for sample in &samples {
        let new_words: Vec<_> = sample.new_words.iter().map(|&word| subject.format_word(word)).collect();
        mutants.push(Mutant {
            kind: sample.kind,
            position: sample.position,
            line: subject.line(sample.position),
            instruction: subject.format_word(subject.words()[sample.position]),
            new: new_words.join("; "),
            species: sample.genome.id().to_string(),
            fitness: results[genomes.binary_search(&&sample.genome).expect("every sample was measured")],
        });
    }
    let kinds = summarize_kinds(&mutants, habitat.rules());
    Ok(MutantScan {
        name: subject.name.clone(),
        word_count,
        conditions,
        overall: summarize_overall(&mutants, &kinds),
        histogram: build_histogram(&mutants, &kinds),
        sites: summarize_sites(&mutants, &kinds),
        kinds,
        mutants,
        notes,
    })
}

/// Halves the world's area until the cost is within `MAX_COST`, or the population would be too small.
fn scale_down_if_slow(
    full_size: DescribedAssay,
    subject: &GenomeUnderTest,
    habitat: &Habitat,
    cancellation: &CancellationToken,
) -> Result<DescribedAssay> {
    let Conditions { width, height, animal_count, options, .. } = full_size.conditions;
    let mut divisor = 1;
    while full_size.assay.estimate_cost() > MAX_COST * f64::from(divisor)
        && animal_count / u64::from(2 * divisor) >= MIN_SCALED_ANIMAL_COUNT
    {
        divisor *= 2;
    }
    if divisor == 1 {
        return Ok(full_size);
    }
    let (width, height) = habitat.fit_size(width * height / divisor);
    let (setup, terrain) = (habitat.resize(width, height), habitat.resize_terrain(width, height));
    let scaled_habitat = Habitat { setup, terrain, ..habitat.clone() };
    let Ok(mut scaled) = DescribedAssay::establish(subject, &scaled_habitat, &options, cancellation) else {
        // The population needs the whole world. A cancellation is noticed again by the first mutant.
        return Ok(full_size);
    };
    scaled.notes.push(format!(
        "The world is scaled down from {} × {}, since this genome is slow to simulate. Ask for the full size to keep it.",
        habitat.setup.width, habitat.setup.height
    ));
    Ok(scaled)
}
