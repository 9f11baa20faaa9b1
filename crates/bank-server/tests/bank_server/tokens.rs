//! What a token allows, and taking it back.

use refugium_genebank::sqlite::RevertStats;
use refugium_genebank_model::entry::Entry;
use refugium_genebank_model::error::ErrorKind;
use refugium_genebank_model::label::Label;
use refugium_genebank_model::report::Outcome::*;
use refugium_genebank_model::store::Store;

use crate::*;

fn send(remote: &RemoteBank, batch: Batch) {
    remote.merge_entries(&batch.to_entries().collect::<Vec<_>>()).unwrap();
}

#[test]
fn only_a_hash_is_stored() {
    let class = Class::new();
    let (token, copy) = (class.token("Ada"), class.directory.path().join("copy"));
    class.file.back_up(&copy).unwrap();
    assert!(!String::from_utf8_lossy(&std::fs::read(&copy).unwrap()).contains(&token.reveal()[4..]));
    assert_eq!(BankFile::open(&copy).unwrap().authenticate(&token).unwrap().person, "Ada");
    assert!(class.file.back_up(&copy).unwrap_err().is_bad_input());
}

#[test]
fn authorship_follows_the_token() {
    let class = Class::new();
    let (ada, ben) = (class.join("Ada"), class.join("Ben"));
    ada.merge_entries(&[Entry::added(HABITAT, genome(1), Label::sanitize("lynx", Some("Ben")))]).unwrap();
    ben.merge_entries(&[Entry::added(HABITAT, genome(1), Label::sanitize("mine", None))]).unwrap();
    ben.merge_entries(&[Entry::added(HABITAT, genome(9), Label::sanitize("hare", None))]).unwrap();
    send(&ben, batch("b", [report(Saved, 2, Some(1)), report(Saved, 3, Some(2))]));
    let authors = ben.get_leaderboard(HABITAT, 9).unwrap().authors;
    assert_eq!(
        Vec::from_iter(authors.iter().map(|rank| (&*rank.author, rank.descendants))),
        [("Ada", 2), ("Ben", 0)]
    );

    assert_eq!(ben.set_label(genome(1).id(), &Label::default()).unwrap_err().kind, ErrorKind::Forbidden);
    ada.set_label(genome(1).id(), &Label::sanitize("puma", Some("Ben"))).unwrap();
    assert_eq!(ben.find_species(HABITAT, "puma").unwrap().author.unwrap(), "Ada");
}

#[test]
fn undoing_a_token_leaves_the_bank_as_if_it_had_never_written() {
    let (with, without) = (Class::new(), Class::new());
    let shared_run = || batch("both", [report(Succeeded, 1, None), report(Extinct, 2, Some(1))]);
    let vandal = with.join("Vic");
    for class in [&with, &without] {
        send(&class.join("Ada"), batch("first", [report(Saved, 1, None)]));
    }
    send(&vandal, shared_run());
    for class in [&with, &without] {
        send(&class.join("Ada"), shared_run());
    }
    send(&vandal, batch("both", [report(Extinct, 1, None)]));
    send(
        &vandal,
        batch("own", [report(Succeeded, 2, Some(1)), report(Extinct, 3, Some(2)), report(Saved, 4, None)]),
    );
    send(&vandal, Batch { habitat: "junk".into(), ..batch("own", [report(Saved, 1, None)]) });
    vandal.set_label(genome(2).id(), &Label::sanitize("rude", None)).unwrap();

    assert_eq!(
        with.file.revert_contributions("Vic").unwrap(),
        RevertStats { species: 2, successes: 1, extinctions: 2, labels: 2 }
    );
    assert_eq!(exported(&with.bank), exported(&without.bank));
    assert_eq!(with.bank.get_leaderboard(HABITAT, 9), without.bank.get_leaderboard(HABITAT, 9));
    assert_eq!(with.bank.list_habitats(), without.bank.list_habitats());
    assert_eq!(with.file.revert_contributions("#1").unwrap(), RevertStats::default());
}

#[test]
fn an_undone_ancestor_stays_in_lineages_but_leaves_the_draw() {
    let class = Class::new();
    send(&class.join("Vic"), batch("v", [report(Saved, 1, None)]));
    send(&class.join("Ada"), batch("a", [report(Extinct, 2, Some(1))]));
    class.file.revert_contributions("Vic").unwrap();
    assert_eq!(class.bank.get_full_lineage(HABITAT, genome(2).id()).unwrap().len(), 2);
    assert_eq!(class.bank.list_least_extinct(HABITAT, 1, 15).unwrap().len(), 1);
}

#[test]
fn first_to_place_is_the_author_and_an_evolved_species_has_none() {
    let class = Class::new();
    let (ada, ben) = (class.join("Ada"), class.join("Ben"));
    // Species 4 evolved from an ancestor that is not in the genebank.
    send(
        &ada,
        batch(
            "a",
            [
                report(Saved, 1, None),
                report(Saved, 2, Some(1)),
                report(Saved, 3, Some(1)),
                report(Saved, 4, Some(9)),
            ],
        ),
    );
    send(
        &ben,
        batch("b", [Report { label: Some(Label::sanitize("hare", Some("Ben"))), ..report(Saved, 3, None) }]),
    );
    let add = |remote: &RemoteBank, number, nickname| {
        remote
            .merge_entries(&[Entry::added(HABITAT, genome(number), Label::sanitize(nickname, Some("Cy")))])
            .unwrap();
        remote.find_species(HABITAT, &genome(number).id().to_hex()).unwrap().label()
    };
    assert_eq!(add(&ben, 1, "mine"), Label::sanitize("", Some("Ada")));
    assert_eq!(add(&ada, 1, "lynx"), Label::sanitize("lynx", Some("Ada")));
    assert_eq!(add(&ben, 2, "puma"), Label::sanitize("puma", None));
    assert_eq!(add(&ada, 3, "mine"), Label::sanitize("hare", None));
    assert_eq!(add(&ben, 4, "vole"), Label::sanitize("vole", None));
    assert_eq!(add(&ben, 9, "mine"), Label::sanitize("", Some("Ada")));
}
