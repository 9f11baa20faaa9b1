use refugium_genebank_model::label::Label;
use refugium_genebank_model::report::Outcome::*;
use refugium_genebank_model::report::WriteStats;
use refugium_genome::{Op, Word};

use crate::*;

#[test]
fn an_episode_scores_once_however_often_and_in_whatever_order_it_is_reported() {
    let Scratch { bank, .. } = &scratch();
    let run =
        [batch("a", [report(Saved, 1), report(Succeeded, 1), report(Succeeded, 1), report(Extinct, 1)])];
    let first = WriteStats { new_species: 1, successes: 1, extinctions: 1, ..WriteStats::default() };
    assert_eq!(bank.submit_batches(&run).unwrap(), first);
    assert_eq!(bank.submit_batches(&run).unwrap(), WriteStats::default());
    bank.submit_batches(&[batch("a", [report(Extinct, 1), report(Saved, 1), report(Succeeded, 1)])]).unwrap();
    assert_eq!(counts(bank, 1), (1, 1));
}

#[test]
fn another_run_or_first_tick_is_another_episode() {
    let Scratch { bank, .. } = &scratch();
    let later = Report { first_tick: u64::MAX, ..report(Extinct, 1) };
    bank.submit_batches(&[batch("a", [report(Extinct, 1), later]), batch("b", [report(Extinct, 1)])])
        .unwrap();
    assert_eq!(counts(bank, 1), (0, 3));
}

#[test]
fn saving_alone_scores_nothing() {
    let Scratch { bank, .. } = &scratch();
    bank.submit_batches(&[batch("a", [report(Saved, 1)])]).unwrap();
    assert_eq!(counts(bank, 1), (0, 0));
}

#[test]
fn habitats_count_apart() {
    let Scratch { bank, .. } = &scratch();
    let harsh = Batch { habitat: "harsh".into(), ..batch("a", [report(Extinct, 1), report(Extinct, 2)]) };
    bank.submit_batches(&[batch("a", [report(Succeeded, 1)]), harsh]).unwrap();
    assert_eq!(counts(bank, 1), (1, 0));
    assert_eq!(bank.find_species("harsh", &genome(1).id().to_string()).unwrap().extinctions, 1);
    let sizes: Vec<_> = bank.list_habitats().unwrap().into_iter().map(|h| (h.name, h.species)).collect();
    assert_eq!(sizes, [("harsh".into(), 2), (HABITAT.into(), 1)]);
}

#[test]
fn the_first_report_fixes_the_parent_and_the_label() {
    let Scratch { bank, .. } = &scratch();
    let labelled =
        |name, parent| Report { label: Some(Label::sanitize(name, None)), ..child(Saved, 3, parent) };
    bank.submit_batches(&[batch("a", [report(Saved, 1), report(Saved, 2), labelled("first", 1)])]).unwrap();
    bank.submit_batches(&[batch("b", [labelled("second", 2)])]).unwrap();
    assert_eq!((species(bank, 3).parent, species(bank, 3).display_name()), (Some(genome(1).id()), "first"));
}

#[test]
fn a_family_and_its_author_last_from_run_to_run() {
    let Scratch { bank, .. } = &scratch();
    bank.insert_founders(HABITAT, &founders(2)).unwrap();
    bank.submit_batches(&[batch("a", [child(Saved, 1, 1_000_001)]), batch("b", [child(Succeeded, 2, 1)])])
        .unwrap();
    let Species { family, author, .. } = species(bank, 2);
    assert_eq!(
        (family.name.as_str(), family.author.as_deref(), author),
        ("founder 1", Some("Refugium"), None)
    );
    let board = bank.get_leaderboard(HABITAT, 5).unwrap();
    assert_eq!(number(&board.species[0].genome), 2);
    assert_eq!((&board.families[0].family, board.families[0].descendants), (&family, 2));
    assert_eq!((board.authors[0].species, board.authors[0].descendants), (2, 2));
}

#[test]
fn a_species_whose_ancestors_are_not_banked_keeps_its_family() {
    let Scratch { bank, .. } = &scratch();
    bank.submit_batches(&[batch("a", [child(Saved, 2, 1)])]).unwrap();
    assert_eq!((species(bank, 2).parent, species(bank, 2).family.id), (None, genome(1).id()));
}

#[test]
fn a_long_drifting_lineage_comes_back_word_for_word() {
    let Scratch { bank, .. } = &scratch();
    let mut words = vec![Word::new(Op::Move, 0); 60];
    let mut reports: Vec<Report> = Vec::new();
    for step in 0..2100u32 {
        let (at, end) = (step as usize * 7 % 50, (step as usize + 1) % 3 + step as usize * 7 % 50);
        words.splice(at..end, [Word::new(Op::Push, step)]);
        let parent = reports.last().map(|report| report.genome.id());
        reports.push(Report { genome: Genome::new(&words).unwrap(), parent, ..report(Saved, 0) });
    }
    bank.submit_batches(&[batch("a", reports.clone())]).unwrap();
    let lineage = bank.get_full_lineage(HABITAT, reports[2099].genome.id()).unwrap();
    assert!(
        lineage.iter().map(|species| &species.genome).eq(reports.iter().rev().map(|report| &report.genome))
    );
}

#[test]
fn a_faulty_batch_changes_nothing() {
    let Scratch { bank, .. } = &scratch();
    let label = Some(Label { nickname: Some("\u{1b}[2J".into()), ..Label::default() });
    let error = bank
        .submit_batches(&[batch("a", [report(Saved, 1), Report { label, ..report(Saved, 2) }])])
        .unwrap_err();
    assert!(error.is_bad_input() && !error.message.contains('\u{1b}'), "{error}");
    assert_eq!(everything(bank), []);
}

#[test]
fn a_tidied_label_is_accepted_anywhere() {
    for text in ["", " = <b>\n", "-@+1", &"é ".repeat(99), "\u{202e}fdp"] {
        Label::sanitize(text, Some(text)).check_public().unwrap();
    }
}

#[test]
fn a_batch_survives_a_checkpoint() {
    let batch = batch("a", [Report { label: Some(Label::sanitize("mine", None)), ..child(Extinct, 2, 1) }]);
    assert_eq!(postcard::from_bytes::<Batch>(&postcard::to_vec(&batch).unwrap()).unwrap(), batch);
}

#[test]
fn histories_of_one_run_score_separately_after_they_part() {
    let Scratch { bank, .. } = &scratch();
    let identity = "0123456789abcdef".repeat(4);
    let runs = [identity.clone(), format!("{identity}+{:016x}", 1), format!("{identity}+{:016x}", 2)];
    for run in runs.iter().chain(&runs) {
        bank.submit_batches(&[batch(run, [report(Succeeded, 1)])]).unwrap();
    }
    assert_eq!(counts(bank, 1), (3, 0));
}
