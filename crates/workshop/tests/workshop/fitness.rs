use refugium_genome::Genome;
use refugium_workshop::check::check_genome;
use refugium_workshop::contest::CancellationToken;
use refugium_workshop::fitness::{Assay, AssayOptions, Effect, Fitness, Strain, measure_fitness};
use refugium_workshop::habitat::Habitat;
use refugium_workshop::sites::find_informative_sites;

use crate::{
    animals, create_habitat, create_small_habitat, edit_breeder, founder, load_genome, meadow, parse_genome,
};

fn measure(challenger: &Genome, resident: &Genome, habitat: &Habitat, options: AssayOptions) -> Fitness {
    measure_fitness(challenger, resident, habitat, &options, &CancellationToken::default()).unwrap().unwrap()
}

fn with_rounds(rounds: u64) -> AssayOptions {
    AssayOptions { rounds, ..AssayOptions::default() }
}

/// Counts the seeds, of 60, whose interval includes 0.
fn count_covering_intervals(challenger: &Genome, resident: &Genome, fraction: f64) -> usize {
    let covers_zero = |&seed: &u64| {
        let options = AssayOptions { seed, fraction, generations: 6, ..with_rounds(6) };
        let fitness = measure(challenger, resident, &create_small_habitat(), options);
        assert!(fitness.low < fitness.high, "{fitness:?}");
        fitness.effect == Effect::Neutral
    };
    (1..=60).filter(covers_zero).count()
}

/// The interval must be narrow, and include `expected` when widened by half, to about 99.5%.
fn assert_recovered(fitness: Fitness, expected: f64) {
    let margin = (fitness.high - fitness.low) / 2.0;
    assert!(margin < 0.08, "{fitness:?}");
    assert!(
        (fitness.selection_coefficient - expected).abs() < 1.5 * margin,
        "expected {expected}: {fitness:?}"
    );
}

/// Memory is free, so that only the genome's sleep sets the interval between births.
fn create_stroller_habitat(mortality: f64) -> Habitat {
    create_habitat(&format!("animals memory_price=0 remains_value=0 look_range=1 mortality={mortality}"))
}

#[test]
fn a_genome_against_itself_is_exactly_neutral_at_a_half() {
    for (name, habitat) in [("ram", animals()), ("grazer", meadow())] {
        let genome = founder(name).genome().clone();
        let fitness = measure(&genome, &genome, &habitat, with_rounds(2));
        assert_eq!((fitness.selection_coefficient, fitness.low, fitness.high), (0.0, 0.0, 0.0));
        assert_eq!((fitness.effect, fitness.rounds, fitness.final_fraction), (Effect::Neutral, 1, 0.5));
    }
}

#[test]
fn intervals_cover_zero_for_a_genome_against_itself_from_rare() {
    let ram = founder("ram");
    let covered_count = count_covering_intervals(ram.genome(), ram.genome(), 0.2);
    assert!(covered_count >= 53, "{covered_count} of 60");
}

#[test]
fn intervals_cover_zero_for_a_genome_against_its_mirror_image() {
    let ram = founder("ram");
    let mirror_image = parse_genome(&ram.source.replace("turnR", "turnL"));
    let covered_count = count_covering_intervals(mirror_image.genome(), ram.genome(), 0.5);
    assert!(covered_count >= 53, "{covered_count} of 60");
}

#[test]
fn a_known_extra_mortality_is_recovered() {
    let stroller = load_genome("stroller");
    let habitat = create_stroller_habitat(0.0004);
    for (handicap, fraction) in [(0.1, 0.5), (0.25, 0.5), (0.1, 0.2)] {
        let options = AssayOptions { handicap, fraction, ..with_rounds(16) };
        assert_recovered(measure(stroller.genome(), stroller.genome(), &habitat, options), -handicap);
    }
}

/// An animal that tries to divide every `P` ticks, with a chance `q` of success, under mortality `m`, grows at the
/// rate `r` given by `(m + r) P = ln(1 + q)` (Euler-Lotka). The resident has `r = 0`, so a challenger with the
/// interval `P'` has `r = m (P / P' - 1)`. The resident's mean age at a birth is `P (1 + q) / q`.
#[test]
fn a_known_difference_in_generation_time_is_recovered() {
    let mortality = 0.0004;
    let habitat = create_stroller_habitat(mortality);
    let resident = load_genome("stroller");
    let get_interval =
        |subject| check_genome(subject, &habitat).unwrap().breeding.unwrap().ticks_per_child as f64;
    let interval = get_interval(&resident);
    let generation_ticks = interval / (1.0 - (-mortality * interval).exp());
    let challengers =
        ["sleep 135", "sleep 180"].map(|sleep| parse_genome(&resident.source.replace("sleep 150", sleep)));
    for challenger in &challengers {
        let rate = mortality * (interval / get_interval(challenger) - 1.0);
        let expected = (rate * generation_ticks).exp_m1();
        let fitness = measure(challenger.genome(), resident.genome(), &habitat, with_rounds(16));
        assert!((fitness.generation_ticks as f64 / generation_ticks - 1.0).abs() < 0.1, "{fitness:?}");
        assert_recovered(fitness, expected);
    }
}

#[test]
fn a_sterile_challenger_is_lethal_even_if_it_kills_every_resident() {
    let ram = founder("ram");
    for source in ["nop 1", "sleep 999999", "nop 1\nsleep 20\nmove\nturnR\nmove\nturnL\njmpB 1"] {
        let fitness = measure(parse_genome(source).genome(), ram.genome(), &animals(), with_rounds(2));
        assert_eq!((fitness.selection_coefficient, fitness.effect), (-1.0, Effect::Lethal), "{source}");
    }
}

#[test]
fn a_resident_that_dies_out_or_stalls_has_no_assay() {
    for source in ["nop 1", "sleep 999999"] {
        let resident = Strain::from_genome(parse_genome(source).genome());
        let assay = Assay::establish(&resident, &animals(), &with_rounds(2), &CancellationToken::default());
        assert!(assay.unwrap().is_none(), "{source}");
    }
}

#[test]
fn invalid_options_are_refused() {
    let ram = Strain::from_genome(founder("ram").genome());
    let default = AssayOptions::default();
    for (options, expected) in [
        (with_rounds(1), "rounds is 1"),
        (AssayOptions { generations: 3, ..default }, "generations is 3"),
        (AssayOptions { fraction: 1.0, ..default }, "share is 1"),
        (AssayOptions { fraction: f64::NAN, ..default }, "share is NaN"),
        (AssayOptions { handicap: -0.1, ..default }, "handicap is -0.1"),
    ] {
        let error =
            Assay::establish(&ram, &animals(), &options, &CancellationToken::default()).err().unwrap();
        assert!(error.message.contains(expected), "{}", error.message);
    }
}

#[test]
fn informative_sites_exclude_dead_code_and_padding() {
    let padded = parse_genome(&(edit_breeder("sleep 1\n", "sleep 1\npush 7\n") + "move\nturnL\n"));
    let flags = find_informative_sites(padded.genome(), &animals(), &CancellationToken::default()).unwrap();
    let words = padded.words().iter().zip(flags);
    let uninformative: Vec<_> = words.filter(|(_, flag)| !flag).map(|(word, _)| word.to_string()).collect();
    assert_eq!(uninformative, ["pop 1", "push 7", "move", "turnL"]);
}
