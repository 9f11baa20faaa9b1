//! Reports survive a stopped server, an ended process, a revoked token and unreliable locks.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use refugium_genebank::writer::Writer;
use refugium_genebank_model::error::ErrorKind;
use refugium_genebank_model::label::Label;
use refugium_genebank_model::report::Outcome::*;
use refugium_genebank_model::store::Store;

use crate::*;

const TIMEOUT: Duration = Duration::from_secs(60);

#[track_caller]
fn wait_until(mut predicate: impl FnMut() -> bool) {
    let start_time = Instant::now();
    while !predicate() {
        assert!(start_time.elapsed() < TIMEOUT, "the condition was not met within {TIMEOUT:?}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn wait_for_failure(writer: &Writer, expected: ErrorKind) {
    wait_until(|| writer.get_status().describe_failure().is_some_and(|error| error.kind == expected));
}

fn find_lock_files(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flatten().flat_map(|entry| find_lock_files(entry.path())).collect(),
        Err(_) if path.extension().is_some_and(|extension| extension == "lock") => vec![path],
        Err(_) => Vec::new(),
    }
}

#[test]
fn reports_wait_for_the_server_to_return() {
    let mut class = Class::new();
    let writer = Writer::new(Bank::new(class.join("Ada")));
    class.stop();
    for n in 1..=20 {
        writer.send(batch("a", [report(Extinct, n, Some(n - 1))])).unwrap();
        assert_eq!(writer.flush().unwrap().queued, u64::from(n));
    }
    wait_for_failure(&writer, ErrorKind::Unreachable);
    assert_eq!(writer.get_status().pending_count, 20);
    class.start();
    let stats = writer.finish().unwrap();
    assert_eq!((stats.extinctions, stats.queued), (20, 0));
    assert_eq!(writer.get_status(), Default::default());
    assert_eq!(class.bank.get_full_lineage(HABITAT, genome(20).id()).unwrap().len(), 20);
}

#[test]
fn later_process_delivers_what_an_earlier_one_left() {
    let mut class = Class::new();
    let earlier = class.join("Ada");
    class.stop();
    earlier.submit_batches(&[batch("a", [report(Succeeded, 1, None)])]).unwrap();
    assert_eq!(earlier.wait_for_delivery(Duration::from_millis(50)).unwrap().queued, 1);
    drop(earlier);
    class.start();
    // This replaces the token.
    let later = class.join("Ada");
    wait_until(|| {
        assert_eq!(later.wait_for_delivery(TIMEOUT).unwrap().successes, 0);
        later.count_queued_reports().unwrap() == 0
    });
    assert_eq!(class.counts(1), (1, 0));
}

#[test]
fn only_the_invalid_report_is_refused_and_joining_requeues_it() {
    let class = Class::new();
    let remote = class.join("Ada");
    let mut reports: Vec<Report> = (0..50).map(|n| report(Extinct, n, None)).collect();
    reports[17].label = Some(Label { nickname: Some("<b>".into()), ..Label::default() });
    remote.submit_batches(&[batch("a", reports)]).unwrap();
    let stats = remote.wait_for_delivery(TIMEOUT).unwrap();
    assert_eq!((stats.extinctions, stats.refused, stats.queued), (49, 1, 0));
    assert!(remote.get_delivery_status().describe_failure().unwrap().to_string().contains("bank send"));
    let [dead_letter] = &remote.list_dead_letters().unwrap()[..] else { panic!() };
    assert!(dead_letter.reason.contains("refuses the name"), "{dead_letter:?}");
    drop(remote);

    let rejoined = class.join("Ada");
    assert_eq!(
        (rejoined.list_dead_letters().unwrap(), rejoined.count_queued_reports().unwrap()),
        (vec![], 1)
    );
}

#[test]
fn revoked_token_is_a_lasting_status_and_joining_again_resumes_delivery() {
    for new_name in ["Ada", "Ada L."] {
        let class = Class::new();
        let writer = Writer::new(Bank::new(class.join("Ada")));
        class.file.revoke_tokens("ada").unwrap();
        writer.enqueue(batch("a", [report(Succeeded, 1, None), report(Extinct, 1, None)])).unwrap();
        let stats = writer.finish().unwrap();
        assert_eq!((stats.queued, stats.refused), (2, 0));
        let notice = writer.get_status().describe_failure().unwrap().to_string();
        assert!(notice.contains("revoked") && notice.contains("join again"), "{notice}");

        class.remotes("Ada").join(&class.url, class.token(new_name).reveal(), false).unwrap();
        wait_until(|| writer.get_status() == Default::default());
        assert_eq!(class.counts(1), (1, 1));
    }
}

#[test]
fn queue_of_a_revoked_token_moves_to_its_replacement_under_another_name() {
    let class = Class::new();
    let earlier = class.join("Ada");
    class.file.revoke_tokens("Ada").unwrap();
    earlier.submit_batches(&[batch("a", [report(Succeeded, 1, None)])]).unwrap();
    drop(earlier);
    for lock_path in find_lock_files(class.directory.path().join("Ada")) {
        fs::File::open(lock_path).unwrap().lock().unwrap();
    }
    class.remotes("Ada").join(&class.url, class.token("Ada L.").reveal(), false).unwrap();
    class.remotes("Ada").connect(&class.url).unwrap().send_backlog().unwrap();
    assert_eq!(class.counts(1), (1, 0));
}

#[test]
fn bank_opens_and_is_left_while_the_server_is_down() {
    let mut class = Class::new();
    drop(class.join("Ada"));
    class.stop();
    let writer = Writer::new(Bank::new(class.remotes("Ada").open(&class.url).unwrap()));
    wait_for_failure(&writer, ErrorKind::Unreachable);
    assert_eq!(class.remotes("Ada").leave(None).unwrap().as_ref(), Some(&class.url));
    writer.enqueue(batch("a", [report(Extinct, 1, None)])).unwrap();
    class.start();
    assert_eq!(writer.finish().unwrap().extinctions, 1);
}

#[test]
fn writer_without_a_token_starts_delivering_after_joining() {
    let class = Class::new();
    let writer = Writer::new(Bank::new(class.remotes("Ada").open(&class.url).unwrap()));
    wait_for_failure(&writer, ErrorKind::Unauthorized);
    writer.enqueue(batch("a", [report(Extinct, 1, None)])).unwrap();
    drop(class.join("Ada"));
    wait_until(|| writer.get_status() == Default::default());
    assert_eq!(class.counts(1), (0, 1));
}

/// A node whose locks are local sees a live queue as unlocked, and removes it while it is empty.
#[test]
fn queue_that_another_node_removed_is_recreated_and_adopted() {
    let mut class = Class::new();
    let first_node = class.join("Ada");
    first_node.send_backlog().unwrap();
    let [lock_path] = &find_lock_files(class.directory.path().join("Ada"))[..] else { panic!() };
    fs::remove_file(lock_path).unwrap();
    class.remotes("Ada").connect(&class.url).unwrap().send_backlog().unwrap();
    assert!(!lock_path.with_extension("").exists());

    class.stop();
    first_node.submit_batches(&[batch("a", [report(Succeeded, 1, None)])]).unwrap();
    drop(first_node);
    class.start();
    class.remotes("Ada").connect(&class.url).unwrap().send_backlog().unwrap();
    assert_eq!(class.counts(1), (1, 0));
}

#[test]
fn two_nodes_draining_one_live_queue_lose_and_repeat_nothing() {
    let class = Class::new();
    let first_node = class.join("Ada");
    let second_node = class.remotes("Ada").connect(&class.url).unwrap();
    first_node.send_backlog().unwrap();
    fs::remove_file(&find_lock_files(class.directory.path().join("Ada"))[0]).unwrap();
    std::thread::scope(|scope| {
        let producer = scope.spawn(|| {
            for run in 0..100 {
                first_node.submit_batches(&[batch(&run.to_string(), [report(Extinct, 1, None)])]).unwrap();
            }
        });
        while !producer.is_finished() {
            second_node.send_backlog().unwrap();
        }
    });
    first_node.send_backlog().unwrap();
    assert_eq!((class.counts(1), first_node.count_queued_reports().unwrap()), ((0, 100), 0));
}
