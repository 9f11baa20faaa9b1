use std::fs;
use std::path::Path;

use refugium_genebank_model::error::ErrorKind;
use refugium_genebank_model::report::Outcome::*;

use crate::*;

fn assert_refused_untouched(path: &Path, says: &str) {
    let (bytes, neighbours) =
        (fs::read(path).unwrap(), fs::read_dir(path.parent().unwrap()).unwrap().count());
    let error = Bank::open(path).err().unwrap();
    assert!(error.kind == ErrorKind::InvalidFormat && error.message.contains(says), "{error}");
    assert_eq!(fs::read(path).unwrap(), bytes);
    assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), neighbours);
}

#[test]
fn other_files_are_refused_untouched() {
    let directory = TempDir::new().unwrap();
    let path = directory.path().join("file");
    for text in ["x", "nop 1\n", &"my thesis\n".repeat(999)] {
        fs::write(&path, text).unwrap();
        assert_refused_untouched(&path, "not a genebank");
    }
    for mode in ["DELETE", "WAL"] {
        let path = directory.path().join(mode);
        let sql = format!("PRAGMA journal_mode = {mode}; CREATE TABLE species (name)");
        rusqlite::Connection::open(&path).unwrap().execute_batch(&sql).unwrap();
        assert_refused_untouched(&path, "not a genebank");
    }
    assert!(Bank::open(directory.path()).err().unwrap().is_bad_input());
}

#[test]
fn a_newer_bank_is_refused_untouched() {
    let directory = TempDir::new().unwrap();
    let path = directory.path().join("bank");
    Bank::open(&path).unwrap();
    rusqlite::Connection::open(&path).unwrap().execute_batch("PRAGMA user_version = 999").unwrap();
    assert_refused_untouched(&path, "newer");
}

#[test]
fn many_can_create_and_write_one_file_at_once() {
    let directory = TempDir::new().unwrap();
    let path = &directory.path().join("bank");
    std::thread::scope(|scope| {
        for run in 0..8 {
            scope.spawn(move || {
                let bank = Bank::open(path).unwrap();
                bank.insert_founders(HABITAT, &founders(15)).unwrap();
                for n in 0..10 {
                    bank.submit_batches(&[batch(&run.to_string(), [report(Extinct, n)])]).unwrap();
                }
            });
        }
    });
    let bank = Bank::open(path).unwrap();
    assert_eq!(everything(&bank).len(), 25);
    assert!((0..10).all(|n| counts(&bank, n) == (0, 8)));
}

/// The fixtures were written by the first release, and are never made again.
#[test]
fn a_bank_and_an_export_of_format_1_still_open() {
    let export = include_str!("../fixtures/format1.jsonl");
    let directory = TempDir::new().unwrap();
    let path = directory.path().join("bank");
    fs::write(&path, include_bytes!("../fixtures/format1.sqlite")).unwrap();
    let (old, imported) = (Bank::open(&path).unwrap(), scratch());
    import_text(&imported.bank, export).unwrap();
    assert_eq!(everything(&old), everything(&imported.bank));
    assert_eq!((counts(&old, 2), species(&old, 2).family.name.as_str()), ((1, 2), "founder 0"));

    let leaderboard = imported.bank.get_leaderboard(HABITAT, 9).unwrap();
    assert!(!leaderboard.families.is_empty());
    assert_eq!(
        (old.get_leaderboard(HABITAT, 9).unwrap(), exported(&old).as_str()),
        (leaderboard.clone(), export)
    );
    let get_format = || {
        rusqlite::Connection::open(&path)
            .unwrap()
            .pragma_query_value(None, "user_version", |row| row.get::<_, i64>(0))
    };
    assert_eq!(get_format().unwrap(), 1);

    // The first write migrates the file.
    old.submit_batches(&[batch("a", [report(Extinct, 2)])]).unwrap();
    assert_eq!(get_format().unwrap(), 2);
    assert_eq!((old.get_leaderboard(HABITAT, 9).unwrap(), exported(&old).as_str()), (leaderboard, export));
    old.submit_batches(&[batch("new", [child(Succeeded, 3, 2)])]).unwrap();
    assert_eq!((counts(&old, 2), counts(&old, 3)), ((1, 2), (1, 0)));
}
