use refugium_genebank::export::import_bank;
use refugium_genebank_model::report::Outcome::*;
use refugium_genebank_model::report::WriteStats;

use crate::*;

fn stocked() -> Scratch {
    let scratch = scratch();
    scratch.bank.insert_founders(HABITAT, &founders(3)).unwrap();
    let reports = (1..1500).map(|n| child([Succeeded, Extinct, Saved][n as usize % 3], n, n / 2));
    scratch.bank.submit_batches(&[batch("a", reports)]).unwrap();
    scratch
}

#[test]
fn an_import_gives_an_equal_bank_and_a_second_changes_nothing() {
    let (source, copy) = (stocked(), scratch());
    let text = exported(&source.bank);
    assert_eq!(import_text(&copy.bank, &text).unwrap().new_species, 1502);
    assert_eq!(import_text(&copy.bank, &text.replace('\n', "\r\n\r\n")).unwrap(), WriteStats::default());
    assert_eq!(import_bank(&*source.bank, &*copy.bank).unwrap(), WriteStats::default());
    assert_eq!(import_text(&copy.bank, &text.repeat(2)).unwrap(), WriteStats::default());
    assert_eq!(exported(&copy.bank), text);
    assert_eq!(everything(&copy.bank), everything(&source.bank));
    assert_eq!(copy.bank.get_leaderboard(HABITAT, 9), source.bank.get_leaderboard(HABITAT, 9));
}

#[test]
fn a_run_that_both_banks_know_scores_once() {
    let (ours, theirs) = (scratch(), scratch());
    ours.bank
        .submit_batches(&[batch("both", [report(Extinct, 1)]), batch("ours", [report(Extinct, 1)])])
        .unwrap();
    theirs
        .bank
        .submit_batches(&[batch("both", [report(Extinct, 1)]), batch("theirs", [report(Extinct, 1)])])
        .unwrap();
    import_text(&ours.bank, &exported(&theirs.bank)).unwrap();
    assert_eq!(counts(&ours.bank, 1), (0, 3));
}

#[test]
fn a_faulty_export_is_refused_whole() {
    let (text, Scratch { bank, .. }) = (exported(&stocked().bank), &scratch());
    let without_end = &text[..=text.trim_end().rfind('\n').unwrap()];
    let lines: Vec<&str> = text.lines().collect();
    for (faulty, says) in [
        (
            [&lines[..700], &lines[702..]].concat().join("\n"),
            "count is 1502 species, but the export has 1500",
        ),
        ([&lines[..=9], &lines[9..]].concat().join("\n"), "but the export has 1503"),
        (format!("{text}{}\n{}", lines[0], lines[1503]), "but the export has 0"),
        (without_end.to_owned(), "cut short"),
        (format!("{without_end}{{\"genome\":[4294967295],\"episodes\":[]}}"), "line 1504"),
        (text.replace("\"run\":\"a\"", "\"run\":null"), "needs the identity"),
        (text.replacen("\"habitat\":\"", "\"habitat\":\" ", 1), "must be spelt"),
        (text.replacen(":1}", ":2}", 1), "newer"),
        ("nop 1\n".into(), "bank add"),
        (String::new(), "neither"),
    ] {
        let error = import_text(bank, &faulty).unwrap_err();
        assert!(error.is_bad_input() && error.to_string().contains(says), "{error}");
        assert_eq!(everything(bank), []);
    }
}
