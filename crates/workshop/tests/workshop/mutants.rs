use refugium_genome::{Genome, Word};
use refugium_workshop::contest::CancellationToken;
use refugium_workshop::fitness::{AssayOptions, Effect};
use refugium_workshop::habitat::Habitat;
use refugium_workshop::mutants::{Mutant, MutantOptions, MutantScan, MutationKind, scan_mutants};
use refugium_workshop::subject::GenomeUnderTest;

use crate::{create_small_habitat, founder, parse_genome};

fn create_options(sample_count: u64) -> MutantOptions {
    let assay = AssayOptions { rounds: 3, generations: 6, ..AssayOptions::default() };
    MutantOptions { sample_count, assay, ..MutantOptions::default() }
}

fn scan(subject: &GenomeUnderTest, habitat: &Habitat, options: &MutantOptions) -> MutantScan {
    scan_mutants(subject, habitat, options, &CancellationToken::default(), drop).unwrap()
}

/// Applies a row's description to `words`.
fn rebuild_mutant(words: &[Word], mutant: &Mutant) -> Genome {
    let (before, after) = (&words[..mutant.position], &words[mutant.position + 1..]);
    let mut middle = Vec::new();
    if matches!(mutant.kind, MutationKind::Insertion | MutationKind::Duplication) {
        middle.push(words[mutant.position]);
    }
    if mutant.kind != MutationKind::Deletion {
        middle.extend(parse_genome(&mutant.new.replace("; ", "\n")).words());
    }
    Genome::new(&[before, &middle, after].concat()).unwrap()
}

#[test]
fn every_position_has_each_kind_and_rows_describe_their_genomes() {
    let subject = GenomeUnderTest::new("ram", founder("ram").genome());
    let mut habitat = create_small_habitat();
    habitat.setup.rules.duplication_weight = 1.0;
    let result = scan(&subject, &habitat, &create_options(30));
    for kind in MutationKind::ALL {
        let positions = result.mutants.iter().filter(|it| it.kind == kind).map(|it| it.position);
        assert!(positions.eq(0..subject.words().len()), "{kind:?}");
    }
    for mutant in &result.mutants {
        let genome = rebuild_mutant(subject.words(), mutant);
        assert_eq!(genome.id().to_string(), mutant.species, "{mutant:?}");
        assert_ne!(genome, *subject.genome());
    }
    let binned_count: usize = result.histogram.iter().flat_map(|bin| &bin.counts).sum();
    assert_eq!(binned_count, result.mutants.len());
}

#[test]
fn essential_words_are_lethal_and_dead_code_is_exactly_neutral() {
    let subject = parse_genome(&(founder("ram").source + "turnL\nturnL\n"));
    let kinds = vec![MutationKind::Substitution, MutationKind::Deletion];
    let result = scan(&subject, &create_small_habitat(), &MutantOptions { kinds, ..create_options(28) });
    let get_fitness = |kind, instruction: &str| {
        result.mutants.iter().rfind(|it| it.kind == kind && it.instruction == instruction).unwrap().fitness
    };
    for instruction in ["alloc", "copy", "divide"] {
        let fitness = get_fitness(MutationKind::Deletion, instruction);
        assert_eq!((fitness.effect, fitness.selection_coefficient), (Effect::Lethal, -1.0), "{instruction}");
    }
    let silent = get_fitness(MutationKind::Substitution, "turnL");
    assert_eq!((silent.effect, silent.low, silent.high), (Effect::Neutral, 0.0, 0.0));
}

#[test]
fn a_long_genome_is_sampled_along_its_length_and_kinds_count_by_weight() {
    let mut habitat = create_small_habitat();
    (habitat.setup.rules.substitution_weight, habitat.setup.rules.insertion_weight) = (3.0, 0.0);
    let result = scan(&founder("ram"), &habitat, &create_options(2));
    assert_eq!(result.notes, ["Each kind is sampled at 2 of the 26 positions."]);
    let halves: Vec<_> = result.mutants.iter().map(|mutant| mutant.position / 13).collect();
    assert_eq!(halves, [0, 0, 0, 1, 1, 1]);
    let [substitution, _, deletion] = &result.kinds[..] else { panic!("{:?}", result.kinds) };
    let expected = (3.0 * substitution.effects.mean + deletion.effects.mean) / 4.0;
    assert!((result.overall.unwrap().mean - expected).abs() < 1e-5);
}

#[test]
fn result_depends_on_seed_and_not_on_thread_count() {
    let run = |thread_count, seed| {
        let mut options = create_options(5);
        options.assay.seed = seed;
        let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap();
        pool.install(|| scan(&founder("crab"), &create_small_habitat(), &options).mutants)
    };
    assert_eq!(run(1, 1), run(3, 1));
    assert_ne!(run(1, 1), run(1, 2));
}

#[test]
fn cancellation_stops_a_scan() {
    let cancellation = CancellationToken::default();
    let on_progress = |_| cancellation.cancel();
    let options = MutantOptions::default();
    let error = scan_mutants(&founder("ram"), &create_small_habitat(), &options, &cancellation, on_progress);
    assert_eq!(error.unwrap_err().message, "cancelled");
}
