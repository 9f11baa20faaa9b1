//! Authorship in a file without tokens, and leaderboards.

use refugium_genebank_model::entry::Entry;
use refugium_genebank_model::label::{Label, LabelEdit};
use refugium_genebank_model::report::Outcome::*;

use crate::*;

fn add_by_hand(bank: &Bank, habitat: &str, number: u32, author: &str) {
    let label = Label::sanitize(&format!("species {number}"), Some(author));
    bank.merge_entries(&[Entry::added(habitat, genome(number), label)]).unwrap();
}

#[test]
fn only_first_placement_sets_author() {
    let Scratch { bank, .. } = &scratch();
    // Species 5 evolved from an ancestor that is not in the genebank.
    bank.submit_batches(&[batch(
        "a",
        [report(Saved, 1), child(Saved, 2, 1), child(Saved, 3, 1), child(Saved, 5, 9)],
    )])
    .unwrap();
    let placed =
        |number| Report { label: Some(Label::sanitize("mine", Some("Ben"))), ..report(Saved, number) };
    bank.submit_batches(&[batch("b", [placed(3), placed(4)])]).unwrap();
    for number in 1..=6 {
        add_by_hand(bank, HABITAT, number, "Cy");
    }
    let authors = [1, 2, 3, 4, 5, 6].map(|number| species(bank, number).author);
    assert_eq!(authors, [None, None, None, Some("Ben".into()), None, Some("Cy".into())]);
    assert_eq!(species(bank, 2).nickname.unwrap(), "species 2");
}

#[test]
fn built_in_founder_keeps_its_author_if_reported_first() {
    let Scratch { bank, .. } = &scratch();
    bank.submit_batches(&[batch("replay", [report(Extinct, 1_000_000)])]).unwrap();
    bank.insert_founders(HABITAT, &founders(1)).unwrap();
    assert_eq!(species(bank, 1_000_000).author.unwrap(), "Refugium");
}

#[test]
fn label_edit_changes_only_its_own_fields() {
    let Scratch { bank, .. } = &scratch();
    add_by_hand(bank, HABITAT, 1, "Ada");
    let edit = |edit| {
        bank.edit_label(genome(1).id(), &edit).unwrap();
        species(bank, 1).label()
    };
    edit(LabelEdit { add_tags: vec!["a, b".into(), "c".into()], ..LabelEdit::default() });
    let label = edit(LabelEdit {
        add_tags: vec![" d ".into()],
        remove_tags: vec!["c".into()],
        ..LabelEdit::default()
    });
    assert_eq!(
        label,
        Label { tags: vec!["a, b".into(), "d".into()], ..Label::sanitize("species 1", Some("Ada")) }
    );
    assert_eq!(
        edit(LabelEdit { nickname: Some(" ".into()), ..LabelEdit::default() }),
        Label { nickname: None, ..label }
    );
}

#[test]
fn leaderboards_count_only_their_habitat() {
    let Scratch { bank, file, .. } = &scratch();
    add_by_hand(bank, HABITAT, 1, "Ada");
    add_by_hand(bank, "meadow", 10, "Ben");
    add_by_hand(bank, "unused", 20, "Cy");
    let meadow_reports =
        [child(Saved, 11, 10), child(Saved, 12, 11), child(Saved, 2, 1), child(Extinct, 13, 10)];
    bank.submit_batches(&[
        batch("a", (2..=5).map(|number| child(Saved, number, 1))),
        Batch { habitat: "meadow".into(), ..batch("b", meadow_reports) },
    ])
    .unwrap();
    let summarize = |habitat| {
        let board = bank.get_leaderboard(habitat, 9).unwrap();
        let families =
            board.families.iter().map(|rank| format!("{}: {}", rank.family.name, rank.descendants));
        let authors = board
            .authors
            .iter()
            .map(|rank| format!("{}: {} {}", rank.author, rank.species, rank.descendants));
        families.chain(authors).collect::<Vec<_>>()
    };
    assert_eq!(summarize(HABITAT), ["species 1: 4", "Ada: 1 4"]);
    assert_eq!(summarize("meadow"), ["species 10: 3", "species 1: 1", "Ben: 1 3", "Ada: 1 1"]);
    assert_eq!(summarize("unused"), ["Cy: 1 0"]);
    assert!(summarize("missing").is_empty());
    file.prune(false).unwrap();
    assert_eq!(summarize("meadow"), ["species 10: 2", "species 1: 1", "Ben: 1 2", "Ada: 1 1"]);
}
