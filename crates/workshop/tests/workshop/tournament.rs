use refugium_animals::{Placement, Site, World};
use refugium_scenario::Result;
use refugium_scenario::presets::Preset;
use refugium_scenario::resources::{BuiltInResources, Draw};
use refugium_simulation::run::Run;
use refugium_workshop::contest::CancellationToken;
use refugium_workshop::fitness::{AssayOptions, Effect, Strain, measure_fitness};
use refugium_workshop::habitat::Habitat;
use refugium_workshop::interval::Interval;
use refugium_workshop::subject::GenomeUnderTest;
use refugium_workshop::tournament::{Format, Ranking, Tournament, collect_entrants};

use crate::{BREEDER, animals, create_habitat, edit_breeder, founder, load_genome, meadow, parse_genome};

const SHORT: Tournament = Tournament {
    format: Format::Melee,
    rounds: 6,
    ticks: 2500,
    animal_count: Some(10),
    seed: 1,
    mutation: false,
    measures_fitness: false,
    invader_fraction: None,
};

fn create_entrant(name: &str, source: &str) -> GenomeUnderTest {
    GenomeUnderTest::parse(name, source).unwrap()
}

fn run_in(habitat: &Habitat, tournament: Tournament, entrants: &[GenomeUnderTest]) -> Result<Ranking> {
    tournament.run(entrants, habitat, &CancellationToken::default(), |_| {})
}

fn run_tournament(tournament: Tournament, entrants: &[GenomeUnderTest]) -> Ranking {
    run_in(&animals(), tournament, entrants).unwrap()
}

fn create_three_entrants() -> [GenomeUnderTest; 3] {
    let slow = create_entrant("slow", &edit_breeder("sleep 200", "sleep 900"));
    [slow, create_entrant("dead", "move"), create_entrant("quick", BREEDER)]
}

#[test]
fn faster_breeder_wins_in_both_formats() {
    for format in [Format::Melee, Format::Duels] {
        let ranking = run_tournament(Tournament { format, ..SHORT }, &create_three_entrants());
        let [quick, slow, dead] = &ranking.standings[..] else { panic!() };
        assert_eq!([&quick.name, &slow.name, &dead.name], ["quick", "slow", "dead"]);
        assert!(quick.beats_next && slow.beats_next);
        assert_eq!((quick.wins, dead.extinctions), (quick.contests, dead.contests));
        assert_eq!(slow.against.get(1..), (format == Format::Duels).then_some(&[None, Some(1.0)][..]));
    }
}

#[test]
fn default_measures_competition_and_not_colonization() {
    let entrants = [load_genome("evolved-camel"), founder("camel")];
    let default = Tournament { rounds: 6, measures_fitness: false, ..Tournament::default() };
    let established = run_in(&meadow(), default, &entrants).unwrap();
    assert_eq!(established.summary, "evolved-camel is ahead of camel by more than chance.");
    let colonizing = run_in(&meadow(), Tournament { animal_count: Some(10), ..default }, &entrants).unwrap();
    assert_eq!(colonizing.standings[0].name, "camel");
}

#[test]
fn default_population_fits_the_food_and_a_large_world_is_scaled_down() {
    let tournament = Tournament { ticks: 1, animal_count: None, ..SHORT };
    let run = |habitat: &str| {
        run_in(&create_habitat(habitat), tournament, &[founder("ram"), founder("cow")]).unwrap()
    };
    let counts =
        ["animals", "meadow", "meadow grow_every=2560"].map(|name| run(name).tournament.animal_count);
    assert_eq!(counts, [Some(320), Some(300), Some(30)]);
    let large = run("continent");
    assert!(
        (12_000..=12_800).contains(&(large.width * large.height)) && large.notes[0].contains("scaled down")
    );
}

#[test]
fn genomes_that_act_alike_have_no_winner() {
    for name in ["hunter", "camel"] {
        let original = founder(name);
        let twin = create_entrant("twin", &original.genome().to_string().replacen("alloc", "alloc 1", 1));
        let habitat = original.home.clone().unwrap_or_else(animals);
        let ranking =
            run_in(&habitat, Tournament { animal_count: None, ..SHORT }, &[original, twin]).unwrap();
        assert_eq!(ranking.standings[0].fraction, Interval { mean: 0.5, low: 0.5, high: 0.5 });
        assert_eq!(ranking.summary, format!("{name} and twin are too close to tell apart."));
    }
}

#[test]
fn too_few_rounds_are_reported_as_such() {
    let [slow, dead, quick] = create_three_entrants();
    for rival in [slow, dead] {
        let entrants = [quick.clone(), rival];
        let ranking = run_tournament(Tournament { rounds: 5, ..SHORT }, &entrants);
        assert_eq!((ranking.standings[0].wins, ranking.standings[0].beats_next), (10, false));
        assert!(ranking.summary.starts_with("Too few rounds"), "{}", ranking.summary);
        assert!(run_tournament(SHORT, &entrants).standings[0].beats_next);
    }
}

#[test]
fn contests_without_survivors_are_extinctions() {
    // The second rival outlives the other entrant by several samples.
    for rival in ["nop 2", "sleep 1500"] {
        let ranking = run_tournament(SHORT, &[parse_genome("nop 1"), parse_genome(rival)]);
        for standing in &ranking.standings {
            assert_eq!((standing.fraction.mean, standing.wins, standing.extinctions), (0.0, 0, 12));
        }
        assert!(ranking.summary.contains("extinction of all entrants"));
    }
}

#[test]
fn placed_animals_do_not_score() {
    let ranking = run_tournament(SHORT, &[parse_genome("nop 1"), parse_genome("sleep 99999")]);
    assert_eq!((ranking.standings[0].wins, ranking.standings[0].extinctions), (0, 0));
    assert!(ranking.summary.contains("no entrant had a living descendant"));
}

#[test]
fn mutation_rate_of_the_habitat_is_used() {
    let entrants = [founder("ram"), founder("bull")];
    let habitat = create_habitat("animals mutation_rate=0.05");
    let ranking = run_in(&habitat, SHORT, &entrants).unwrap();
    assert_eq!(ranking, run_in(&habitat, Tournament { mutation: true, ..SHORT }, &entrants).unwrap());
    assert_ne!(ranking.standings, run_tournament(SHORT, &entrants).standings);
}

#[test]
fn result_depends_on_seed_and_not_on_thread_count() {
    let entrants = [founder("ram"), founder("sower")];
    let run = |thread_count, seed| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap();
        pool.install(|| run_tournament(Tournament { seed, mutation: true, ..SHORT }, &entrants).standings)
    };
    assert_eq!(run(1, 1), run(3, 1));
    assert_ne!(run(1, 1), run(1, 2));
}

#[test]
fn intervals_match_the_tables() {
    // t is 2.776 for four degrees of freedom, and the standard error here is 0.0707.
    let Interval { mean, low, high } = Interval::from_fractions(&[0.3, 0.4, 0.5, 0.6, 0.7], 0.5, 0.95);
    assert_eq!((mean, low, high), (0.5, 0.303676, 0.696324));
    // Clopper and Pearson's bounds for 10 and for 0 of 10.
    for even in [0.5, 0.1] {
        assert_eq!(Interval::from_fractions(&[1.0; 10], even, 0.95).low, 0.691503);
        assert_eq!(Interval::from_fractions(&[0.0; 10], even, 0.95).high, 0.308497);
    }
    assert!(
        Interval::from_fractions(&[0.99; 10], 0.5, 0.95).low < 0.691503,
        "a smaller lead is not more certain"
    );
}

#[test]
fn single_entrant_meets_the_founders() {
    let entrants = collect_entrants(vec![founder("ram")], false, false, &animals()).unwrap();
    assert_eq!(entrants.len(), refugium_animals::founders::animals().len());
    assert!(collect_entrants(vec![founder("ram")], true, false, &animals()).is_err());
}

#[test]
fn distance_to_the_ancestor_from_a_run_is_exact() {
    let config = Preset::find("meadow").unwrap().to_config();
    let mut run = Run::new(config.resolve(&BuiltInResources, Draw::Founders, 1).unwrap()).unwrap();
    let mut distances = Vec::new();
    for tick in (1..=12).map(|index| index * 50_000) {
        run.advance_to(tick);
        let subject = GenomeUnderTest::from_run(&run).unwrap();
        let Some(distance) = subject.ancestor_distance else { continue };
        let episodes = run.world().animals().unwrap().episodes();
        let leader = episodes.iter().find(|episode| episode.genome == *subject.genome()).unwrap();
        let parent = episodes.iter().find(|episode| Some(episode.id) == leader.parent);
        match parent {
            Some(parent) => {
                assert_eq!((distance, &parent.genome), (1, &subject.ancestors.last().unwrap().genome))
            }
            None => assert_eq!(distance, leader.depth),
        }
        let entrants = collect_entrants(vec![subject], false, false, &meadow()).unwrap();
        let notes = run_in(&meadow(), Tournament { ticks: 1, ..SHORT }, &entrants).unwrap().notes;
        let expected =
            if distance == 1 { "is the parent of".into() } else { format!("{distance} steps back") };
        assert!(notes[0].contains(&expected), "{notes:?}");
        distances.push(distance);
    }
    assert!(distances.contains(&1) && distances.iter().any(|&distance| distance > 1), "{distances:?}");
}

#[test]
fn invalid_tournament_is_refused() {
    let expect_error = |tournament, entrants: &[GenomeUnderTest]| {
        run_in(&animals(), tournament, entrants).unwrap_err().message
    };
    let entrants = create_three_entrants();
    let twins = [create_entrant("a", BREEDER), create_entrant("b", BREEDER)];
    assert_eq!(expect_error(SHORT, &twins), "`a` and `b` are the same species");
    assert_eq!(
        expect_error(Tournament { rounds: 1, ..SHORT }, &entrants),
        "rounds is 1, but must be from 2 to 10,000"
    );
    assert!(
        expect_error(Tournament { animal_count: Some(2000), ..SHORT }, &entrants).contains("6,000 animals")
    );
    let cancellation = CancellationToken::default();
    cancellation.cancel();
    assert!(SHORT.run(&entrants, &animals(), &cancellation, |_| {}).is_err());
}

#[test]
fn standings_have_the_fitness_against_the_last_entrant() {
    let tournament = Tournament { measures_fitness: true, rounds: 4, ..SHORT };
    let entrants = [founder("crab"), founder("ram")];
    let ranking = run_tournament(tournament, &entrants);
    let get_fitness = |name| ranking.standings.iter().find(|standing| standing.name == name).unwrap().fitness;
    let options = AssayOptions { rounds: 4, ..AssayOptions::default() };
    let [crab, ram] = entrants.each_ref().map(GenomeUnderTest::genome);
    let expected = measure_fitness(crab, ram, &animals(), &options, &CancellationToken::default()).unwrap();
    assert_eq!((get_fitness("crab"), ranking.resident.as_deref()), (expected, Some("ram")));
    assert_eq!(get_fitness("ram").unwrap().selection_coefficient, 0.0);

    let ranking = run_tournament(tournament, &[founder("ram"), create_entrant("dead", "move")]);
    assert_eq!((ranking.standings[0].fitness, &ranking.resident), (None, &None));
    assert!(ranking.notes[0].contains("dies out or stalls"), "{:?}", ranking.notes);
}

#[test]
fn only_the_fitter_of_two_competitors_invades() {
    let tournament = Tournament { invader_fraction: Some(0.05), ..SHORT };
    let charger = create_entrant("charger", &founder("ram").source.replace("incReadPtr", "incReadPtr\nmove"));
    let invasions = run_tournament(tournament, &[charger, founder("ram")]).invasions.unwrap();
    let effects: Vec<_> = invasions.pairs.iter().map(|pair| pair.fitness.unwrap().effect).collect();
    assert_eq!(effects, [Effect::Beneficial, Effect::Harmful]);
    assert_eq!(invasions.summary, "charger invades ram. ram cannot invade charger.");
}

#[test]
fn populations_compete_by_their_composition_even_if_they_share_species() {
    let create_population = |name: &str, fertile_count: u64| {
        let mut world = World::new(animals().setup).unwrap();
        for (source, count) in [(BREEDER, fertile_count), ("nop 1", 100 - fertile_count)] {
            world.place(&Placement::new(parse_genome(source).genome().clone(), Site::Random(count))).unwrap();
        }
        GenomeUnderTest { population: Strain::from_world(&world), ..create_entrant(name, BREEDER) }
    };
    let entrants = [create_population("most", 90), create_population("few", 30)];
    let ranking = run_tournament(Tournament { animal_count: None, ..SHORT }, &entrants);
    let leader = &ranking.standings[0];
    assert!(leader.name == "most" && (leader.fraction.mean - 0.75).abs() < 0.03, "{leader:?}");
    assert_eq!(ranking.notes[0], "most is sampled from 100 animals of 2 species.");
}
