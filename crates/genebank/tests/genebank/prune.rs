use refugium_genebank::sqlite::PruneStats;
use refugium_genebank_model::label::Label;
use refugium_genebank_model::report::Outcome::*;

use crate::*;

#[test]
fn prune_drops_only_dead_ends() {
    let Scratch { bank, file, .. } = &scratch();
    let reports = [
        report(Extinct, 1),
        child(Extinct, 2, 1),
        child(Succeeded, 3, 2),
        child(Extinct, 3, 2),
        child(Extinct, 4, 2), // a dead end,
        child(Extinct, 5, 4), // with a child that is one too
        child(Saved, 6, 1),
        Report { label: Some(Label::sanitize("pet", None)), ..child(Extinct, 7, 1) },
        child(Extinct, 8, 1),
    ];
    let elsewhere = Batch { habitat: "other".into(), ..batch("b", [report(Saved, 8)]) };
    bank.submit_batches(&[batch("a", reports.clone()), elsewhere]).unwrap();
    let before = everything(bank);

    assert_eq!(file.prune(true).unwrap(), PruneStats { species: 2, remaining: 6 });
    assert_eq!(everything(bank), before);
    assert_eq!(file.prune(false).unwrap(), PruneStats { species: 2, remaining: 6 });
    assert!(
        everything(bank).iter().eq(before.iter().filter(|species| !matches!(number(&species.genome), 4 | 5)))
    );
    assert_eq!(bank.get_page(&Query::for_habitat(HABITAT)).unwrap().total, 6);
    assert_eq!(bank.get_leaderboard(HABITAT, 1).unwrap().families[0].descendants, 5);
    assert_eq!(file.prune(false).unwrap().species, 0);

    bank.submit_batches(&[batch("a", reports)]).unwrap();
    assert_eq!([2, 4, 5].map(|n| counts(bank, n)), [(0, 1); 3]);
}
