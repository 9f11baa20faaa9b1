use std::time::Duration;

use refugium_genebank::writer::Writer;
use refugium_genebank_model::error::ErrorKind;
use refugium_genebank_model::report::Outcome::*;
use refugium_genome::{MAX_WORDS, Word};

use crate::*;

fn locked_writer(scratch: &Scratch) -> (Writer, rusqlite::Connection) {
    let file = BankFile::open_with_timeout(&scratch.path, Duration::from_millis(10)).unwrap();
    let rival = rusqlite::Connection::open(&scratch.path).unwrap();
    rival.execute_batch("BEGIN IMMEDIATE").unwrap();
    (Writer::new(Bank::new(file)), rival)
}

#[test]
fn flush_returns_once_everything_is_in_the_bank() {
    let Scratch { bank, .. } = &scratch();
    let writer = Writer::new(bank.clone());
    for round in 1..=3 {
        (0..100 * round).for_each(|n| writer.send(batch("a", [report(Extinct, n)])).unwrap());
        assert_eq!(writer.flush().unwrap().extinctions, u64::from(100 * round));
        assert_eq!((everything(bank).len() as u32, writer.unsent()), (100 * round, vec![]));
    }
}

#[test]
fn dropping_the_writer_loses_nothing() {
    let Scratch { bank, .. } = &scratch();
    Writer::new(bank.clone()).send(batch("a", [report(Succeeded, 1)])).unwrap();
    assert_eq!(counts(bank, 1), (1, 0));
}

#[test]
fn a_locked_bank_is_reported_and_the_reports_are_kept() {
    let scratch = scratch();
    let (writer, rival) = locked_writer(&scratch);
    writer.send(batch("a", [report(Extinct, 1)])).unwrap();
    let error = writer.flush().unwrap_err();
    assert!(error.kind == ErrorKind::Busy && error.message.contains("bank.sqlite"), "{error}");
    assert_eq!(writer.unsent(), [batch("a", [report(Extinct, 1)])]);
    drop(rival);
    assert_eq!(writer.flush().unwrap().extinctions, 1);
}

#[test]
fn a_bank_that_stays_locked_stops_the_sender_before_memory_runs_out() {
    let scratch = scratch();
    let (writer, _rival) = locked_writer(&scratch);
    let large = Report { genome: Genome::new(&[Word::default(); MAX_WORDS]).unwrap(), ..report(Saved, 1) };
    let accepted = (0..10_000).take_while(|_| writer.send(batch("a", [large.clone()])).is_ok()).count();
    assert!((4000..=Writer::CAPACITY / (4 * MAX_WORDS)).contains(&accepted), "{accepted}");
    assert_eq!(writer.unsent().len(), accepted + 1);
}

#[test]
fn enqueue_accepts_reports_past_capacity_and_status_shows_the_lock() {
    let scratch = scratch();
    let (writer, rival) = locked_writer(&scratch);
    let large = Report { genome: Genome::new(&[Word::default(); MAX_WORDS]).unwrap(), ..report(Saved, 1) };
    let mut report_count = 0;
    while !writer.is_full() {
        writer.enqueue(batch("a", [large.clone()])).unwrap();
        report_count += 1;
    }
    writer.enqueue(batch("a", [large])).unwrap();
    writer.flush().unwrap_err();
    let status = writer.get_status();
    assert_eq!(
        (status.pending_count, status.describe_failure().unwrap().kind),
        (report_count + 1, ErrorKind::Busy)
    );
    drop(writer);
    drop(rival);
}
