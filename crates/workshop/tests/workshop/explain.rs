//! `explain` against runs of the engine that use none of the workshop's machinery.

use std::collections::BTreeMap;

use rayon::prelude::*;
use refugium_animals::{Area, Placement, Setup, Site, World};
use refugium_genome::{Genome, Op, Word};
use refugium_workshop::ancestry::list_mutations;
use refugium_workshop::contest::ContestOptions;
use refugium_workshop::explain::{Explanation, Impact, build_knockout_options};
use refugium_workshop::habitat::Habitat;
use refugium_workshop::subject::{Ancestor, GenomeUnderTest};

use crate::{
    BREEDER, animals, create_habitat, create_world, edit_breeder, explain, founder, founders, load_genome,
    parse_genome,
};

/// The commonest species of runs of 2,000,000 ticks. Each file says which run.
fn evolved() -> Vec<(GenomeUnderTest, Habitat)> {
    let mut subjects = Vec::new();
    for world in ["animals", "meadow"] {
        subjects.extend((1..=3).map(|seed| (load_genome(&format!("{world}{seed}")), create_habitat(world))));
    }
    subjects
}

#[test]
fn every_line_of_some_founders_and_evolved_species_agrees_with_direct_runs() {
    let chosen = ["hunter", "sprinter", "tandem", "aphid", "animals2", "meadow2"];
    let some: Vec<_> = subjects().filter(|(subject, _)| chosen.contains(&subject.name.as_str())).collect();
    assert_eq!(some.len(), chosen.len());
    agree(some);
}

#[test]
#[ignore = "takes minutes"]
fn every_line_of_all_founders_and_evolved_species_agrees_with_direct_runs() {
    agree(subjects().collect());
}

fn subjects() -> impl Iterator<Item = (GenomeUnderTest, Habitat)> {
    founders().into_iter().chain(evolved())
}

fn agree(subjects: Vec<(GenomeUnderTest, Habitat)>) {
    subjects.into_par_iter().for_each(|(subject, habitat)| {
        let explanation = explain(&subject, &habitat);
        assert!(explanation.viable, "{}", subject.name);
        counts_agree(&subject, &habitat, &explanation);
        knockouts_agree(&subject, &habitat, &explanation);
    });
}

fn counts_agree(subject: &GenomeUnderTest, habitat: &Habitat, explanation: &Explanation) {
    let (name, words) = (&subject.name, subject.words());
    let mut world = create_world(subject.genome(), habitat);
    let mut at_home = vec![0; words.len()];
    let mut abroad = BTreeMap::new();
    while world.tick() < explanation.alone.ticks {
        world.run_observed_until(world.tick() + 1, |it| {
            let thread = &it.animal.threads()[it.thread];
            match it.word.filter(|_| it.animal.cputime() > i64::from(thread.speed()).pow(2)) {
                Some(word) if words.get(thread.ip() as usize) == Some(&word) => {
                    at_home[thread.ip() as usize] += 1
                }
                Some(word) => *abroad.entry(word).or_insert(0) += 1,
                None => {}
            }
        });
        if world.population() > usize::from(world.animal(1).is_some()) {
            let children = world.animals().filter(|animal| animal.id() > 1).map(|animal| animal.square());
            for square in children.collect::<Vec<_>>() {
                world.remove(Area { x: square.x, y: square.y, width: 1, height: 1 }, 1.0).unwrap();
            }
        }
    }
    let (totals, alone) = (world.totals(), explanation.alone);
    let spent = totals.accounts.spent_on_instructions + totals.accounts.spent_on_memory;
    assert_eq!((alone.total.runs, alone.children), (totals.instructions, totals.births), "{name}");
    assert_eq!(alone.total.cputime as i128, spent, "{name}");
    for (line, at_home) in explanation.lines.iter().zip(at_home) {
        let copies = abroad.get(&line.word).unwrap_or(&0);
        assert!((at_home..=at_home + copies).contains(&line.alone.runs), "{name}: {line:?}");
        assert_eq!(line.note.starts_with("never ran"), line.threads.is_empty(), "{name}: {line:?}");
    }
}

fn knockouts_agree(subject: &GenomeUnderTest, habitat: &Habitat, explanation: &Explanation) {
    let whole = subject.genome();
    let options =
        build_knockout_options(whole, habitat, explanation.check.breeding.map(|it| it.ticks_per_child));
    for line in &explanation.lines {
        let mut words = whole.words().to_vec();
        words[line.address] = Word::new(Op::Nop, Word::MAX_OPERAND);
        let mutant = Genome::new(&words).unwrap();
        let context = format!("{} line {}: {:?}", subject.name, line.line, line.knockout);

        let mut world = stocked(&options, &[&mutant], 1);
        world.run_until(options.ticks);
        let is_viable = world.animals().any(|animal| animal.generation() >= 2);
        assert_eq!(line.knockout.impact != Impact::Lethal, is_viable, "{context}");

        let is_point = line.knockout.share.is_some_and(|interval| interval.low == interval.high);
        assert!(!is_point || line.knockout.share.unwrap().mean == 0.5, "{context}");

        // Other seeds than the workshop's, so that a verdict that was luck shows.
        let share = || (100..103).map(|seed| share_of(&mutant, whole, &options, seed)).sum::<f64>() / 3.0;
        match line.knockout.impact {
            Impact::Harmful => assert!(share() < 0.53, "{context}"),
            Impact::Better => assert!(share() > 0.47, "{context}"),
            Impact::Neutral => assert!((share() - 0.5).abs() < 0.25, "{context}"),
            Impact::Lethal => {}
        }
    }
}

fn stocked(options: &ContestOptions, genomes: &[&Genome], seed: u64) -> World {
    let mut world = World::new(Setup { seed, ..options.setup.clone() }).unwrap();
    for &genome in genomes.iter().cycle().take(genomes.len() * options.animal_count as usize) {
        let placement = Placement::new(genome.clone(), Site::Random(1));
        world.place(&Placement { cputime: Some(options.cputime), ..placement }).unwrap();
    }
    world
}

fn share_of(mutant: &Genome, whole: &Genome, options: &ContestOptions, seed: u64) -> f64 {
    let contest = |seats: [&Genome; 2]| {
        let mut world = stocked(options, &seats, seed);
        world.run_until(options.ticks);
        let family = mutant.id();
        let born: Vec<_> = world.animals().filter(|animal| animal.generation() > 0).collect();
        let own_count = born.iter().filter(|&&animal| world.episode_of(animal).family == family).count();
        if born.is_empty() { 0.5 } else { own_count as f64 / born.len() as f64 }
    };
    (contest([mutant, whole]) + contest([whole, mutant])) / 2.0
}

#[test]
fn knockouts_whose_effect_is_plain() {
    let source = edit_breeder("sleep 1\n", "sleep 600\nnop idle\n");
    let explanation = explain(&parse_genome(&source), &animals());
    let impact =
        |text: &str| explanation.lines.iter().find(|it| it.readable == text).unwrap().knockout.impact;
    let impacts = ["copy", "divide", "turnR", "nop idle", "sleep 600"].map(impact);
    assert_eq!(impacts, [Impact::Lethal, Impact::Lethal, Impact::Harmful, Impact::Neutral, Impact::Better]);
}

#[test]
fn a_bare_genome_gets_its_loops_threads_and_labels_named() {
    let bare = GenomeUnderTest::new("bare", founder("tandem").genome());
    let Explanation { lines, loops, threads, .. } = explain(&bare, &animals());
    let loops: Vec<_> = loops.iter().map(|it| (it.label.as_str(), it.role.as_str())).collect();
    let (breed, walk) = ("breeds, sleeps and turns", "moves and sleeps");
    assert_eq!(
        loops,
        [("breed", breed), ("copying", "copies"), ("birth", "divides and sleeps"), ("walk", walk)]
    );
    assert_eq!((threads.len(), threads[1].role.as_str()), (2, walk));
    let line = |text: &str| lines.iter().find(|line| line.readable == text).unwrap();
    assert_eq!(
        (line("copy").depth, &line("copy").threads, &line("jmpB walk").threads),
        (2, &vec![1], &vec![2])
    );
    assert_eq!(line("jmpWritePtrF 0").note, "to new memory");
}

#[test]
fn mutations_come_in_order_and_point_at_todays_lines() {
    let ancestor = |name: &str, source: &str| Ancestor {
        name: name.into(),
        genome: parse_genome(source).listing.genome,
    };
    let middle = edit_breeder("sleep 200", "sleep 90").replace("pop 1", "look");
    let today = middle.replace("look\n", "").replace("nop start", "nop start\nmove");
    let ancestors = vec![ancestor("first", BREEDER), ancestor("second", &middle)];
    let found = list_mutations(&GenomeUnderTest { ancestors, ..parse_genome(&today) });
    let edits =
        |step: usize| found[step].edits.iter().map(|it| (it.text.as_str(), it.line)).collect::<Vec<_>>();
    assert_eq!(edits(0), [("`sleep 200` became `sleep 90`", Some(3)), ("`pop 1` became `look`", None)]);
    assert_eq!(edits(1), [("gained `move`", Some(2)), ("lost `look`", None)]);
    assert_eq!([&found[0].from, &found[1].from, &found[1].to], ["first", "second", "test"]);
}

#[test]
fn mutation_marks_one_word_of_a_shared_line() {
    let ancestors = vec![Ancestor {
        name: "parent".into(),
        genome: parse_genome("nop 1\nsleep 8\njmpB 1").listing.genome,
    }];
    let subject = GenomeUnderTest { ancestors, ..parse_genome(r#"["nop",1],["sleep",9],["jmpB",1]"#) };
    let lines = explain(&subject, &animals()).lines;
    assert_eq!(lines.iter().map(|line| line.mutation).collect::<Vec<_>>(), [None, Some(1), None]);
    assert_eq!(lines[2].note, "to line 1 (word 1)");
}

#[test]
fn knockouts_that_cancel_out_are_not_taken_for_silent() {
    // Without `pop 1` alone, `alloc` takes the 0. Without both words, nothing changes.
    for padding in 0..8 {
        let body = format!("pushMemSize\npush 0\n{}pop 1\n", "incCounter 1\n".repeat(padding));
        let lines = explain(&parse_genome(&edit_breeder("pushMemSize\n", &body)), &animals()).lines;
        assert_eq!(lines[4 + padding].knockout.impact, Impact::Lethal, "{padding}");
        for line in &lines[4..4 + padding] {
            assert_eq!(line.knockout.share.map(|share| (share.low, share.high)), Some((0.5, 0.5)));
        }
    }
}

#[test]
fn repeated_words_share_a_result_only_across_silent_words() {
    let body = "sleep 600\nincCounter 1\nsleep 600\njmpF end\nsleep 600\nnop end\n";
    let lines = explain(&parse_genome(&edit_breeder("sleep 1\n", body)), &animals()).lines;
    let sleeps: Vec<_> =
        lines.iter().filter(|line| line.text == "sleep 600").map(|line| line.knockout).collect();
    assert_eq!(sleeps[0], sleeps[1]);
    assert_eq!([sleeps[1].impact, sleeps[2].impact], [Impact::Better, Impact::Neutral]);
}
