//! Hand-made histories, whose metrics follow from the paper's definitions.

use refugium_genome::{Op, Word};

use super::*;

/// A line's mark, its parent line, its genome, and its species' population.
type TestLine = (u32, Option<u32>, &'static str, u32);

/// Each letter is an informative word, and each digit one that is not.
fn parse_genome(text: &str) -> Genome {
    let to_word = |c: char| Word::new(if c.is_ascii_digit() { Op::Nop } else { Op::Push }, c.into());
    Genome::new(&Vec::from_iter(text.chars().map(to_word))).unwrap()
}

/// Time points 25 generations and 1,000 ticks apart, each with the lines that lasted 50 generations.
fn build_rows(history: &[&[TestLine]]) -> Vec<PersistenceRow> {
    let mut rows = Vec::new();
    for (index, lines) in (0..).zip(history) {
        for &(line, parent_line, genome, population) in *lines {
            rows.push(PersistenceRow {
                season: 1,
                tick: index * 1000,
                generation: index as f64 * 25.0,
                filter_tick: (index + 2) * 1000,
                filter_generations: 50.0,
                line,
                parent_line,
                species: genome.into(),
                family: "a".into(),
                population,
                descendants: 1,
                genome: parse_genome(genome),
            });
        }
    }
    rows
}

fn compute_modes(history: &[&[TestLine]], options: ModesOptions) -> Modes {
    let find_sites = |genome: &Genome| Ok(genome.words().iter().map(|word| word.op() != Op::Nop).collect());
    Modes::compute(&build_rows(history), &options, DEFAULT_MAX_COST, find_sites).unwrap()
}

/// Change, novelty, complexity and ecology at each point.
fn list_metrics(history: &[&[TestLine]], filter_generations: u64) -> Vec<(usize, usize, usize, f64)> {
    let modes = compute_modes(history, ModesOptions { filter_generations, ..ModesOptions::default() });
    modes.points.iter().map(|it| (it.change, it.novelty, it.complexity, it.ecology)).collect()
}

#[test]
fn stasis_has_no_change_after_the_first_point() {
    let history = [&[(1, Some(1), "ab", 10)][..]; 3];
    assert_eq!(list_metrics(&history, 50), [(1, 1, 2, 0.0), (0, 0, 2, 0.0), (0, 0, 2, 0.0)]);
    assert!(compute_modes(&history, ModesOptions::default()).sentences[0].contains("nothing novel"));
}

#[test]
fn a_cycle_has_change_without_novelty() {
    let [first, second]: [&[TestLine]; 2] = [&[(1, Some(1), "ab", 10)], &[(1, Some(1), "ac", 10)]];
    let expected = [(1, 1, 2, 0.0), (1, 1, 2, 0.0), (1, 0, 2, 0.0), (1, 0, 2, 0.0)];
    assert_eq!(list_metrics(&[first, second, first, second], 50), expected);
}

#[test]
fn drift_at_uninformative_sites_is_no_change() {
    let history: [&[TestLine]; 3] = [
        &[(1, None, "a1b", 4)],
        &[(1, Some(1), "a2b", 4), (2, Some(1), "33ab4", 9)],
        &[(1, Some(2), "ba", 4)],
    ];
    assert_eq!(list_metrics(&history, 50), [(1, 1, 2, 0.0), (0, 0, 2, 0.0), (1, 1, 2, 0.0)]);
}

#[test]
fn complexity_is_the_maximum_and_may_fall() {
    let history: [&[TestLine]; 2] =
        [&[(1, None, "a1234", 99), (2, None, "abcd", 1)], &[(1, Some(1), "ab", 5)]];
    assert_eq!(Vec::from_iter(list_metrics(&history, 50).iter().map(|metrics| metrics.2)), [4, 2]);
}

#[test]
fn ecology_is_the_entropy_of_components_in_bits() {
    let equal: &[TestLine] = &[(1, None, "a", 7), (2, None, "b", 7), (3, None, "c", 7), (4, None, "d", 7)];
    // Two genomes share the component `a`, and two lines share the species `b`: a half and two quarters.
    let unequal: &[TestLine] = &[
        (1, Some(1), "a1", 30),
        (2, Some(1), "a2", 20),
        (3, Some(2), "b", 25),
        (4, Some(3), "b", 25),
        (5, Some(3), "c", 25),
    ];
    assert_eq!(list_metrics(&[equal, unequal], 50), [(4, 4, 1, 2.0), (0, 0, 1, 1.5)]);
}

/// The line of `b` ends between 75 and 100 generations after the first point. Its genome then arises again.
const TRANSIENT_LINE: [&[TestLine]; 5] = [
    &[(1, None, "a", 5), (2, None, "b", 5)],
    &[(1, Some(2), "b", 5), (2, Some(1), "a", 5)],
    &[(1, Some(2), "a", 5), (2, Some(2), "b", 5)],
    &[(1, Some(1), "a", 5), (2, Some(2), "b", 5)],
    &[(1, Some(1), "a", 5), (2, Some(2), "b", 5)],
];

#[test]
fn a_longer_filter_follows_descendants_and_delays_novelty() {
    assert_eq!(list_metrics(&TRANSIENT_LINE, 75)[..2], [(2, 2, 1, 1.0), (0, 0, 1, 0.0)]);
    assert_eq!(list_metrics(&TRANSIENT_LINE, 100), [(1, 1, 1, 0.0), (0, 0, 1, 0.0), (1, 1, 1, 1.0)]);
    assert_eq!(list_metrics(&TRANSIENT_LINE, 151), []);
}

#[test]
fn a_replaced_population_leaves_nothing_persistent() {
    let history: [&[TestLine]; 2] = [&[(1, None, "a", 5)], &[(1, None, "a", 5)]];
    assert_eq!(list_metrics(&history, 75), [(0, 0, 0, 0.0)]);
}

#[test]
fn a_long_history_is_sampled_evenly_up_to_its_end() {
    let history = vec![&[(1, Some(1), "ab", 10)][..]; 50_000];
    for (max_point_count, expected_counts) in [(None, 55..=60), (Some(500), 470..=500)] {
        let points =
            compute_modes(&history, ModesOptions { max_point_count, ..ModesOptions::default() }).points;
        assert!(expected_counts.contains(&points.len()), "{}", points.len());
        assert_eq!(points.last().unwrap().tick, 49_999_000);
        assert_eq!(BTreeSet::from_iter(points.windows(2).map(|pair| pair[1].tick - pair[0].tick)).len(), 1);
    }
}
