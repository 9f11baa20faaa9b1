use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use pollster::FutureExt;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use refugium_genebank_model::report::{Outcome, Report};
use refugium_genome::assemble;

use super::*;

type Files = BTreeMap<String, Vec<u8>>;

/// As in a browser, a transaction is stored whole or not at all.
#[derive(Clone, Default)]
struct MemoryStorage {
    files: Rc<RefCell<Files>>,
    is_full: Rc<Cell<bool>>,
}

struct MemoryTransaction {
    storage: MemoryStorage,
    files: RefCell<Files>,
}

impl Storage for MemoryStorage {
    type Transaction = MemoryTransaction;

    const MAX_CACHE_BYTES: u64 = 0;

    async fn begin_transaction(&self, _: Access<'_>) -> Result<MemoryTransaction> {
        Ok(MemoryTransaction { storage: self.clone(), files: (*self.files).clone() })
    }

    fn format_path(&self, path: &str) -> String {
        path.into()
    }

    fn read_unix_time(&self) -> Duration {
        Duration::ZERO
    }
}

impl Transaction for MemoryTransaction {
    async fn read_file(&self, path: &str) -> Result<Option<Vec<u8>>> {
        Ok(self.files.borrow().get(path).cloned())
    }

    async fn list_directory(&self, directory: &str) -> Result<Vec<DirectoryEntry>> {
        let to_entry = |(path, bytes): (&String, &Vec<u8>)| DirectoryEntry {
            name: path[directory.len() + 1..].into(),
            byte_count: bytes.len() as u64,
            modified_at: 0.0,
        };
        Ok(self.files.borrow().iter().map(to_entry).collect())
    }

    fn write_file(&self, path: &str, bytes: &[u8]) -> Result<()> {
        self.files.borrow_mut().insert(path.into(), bytes.into());
        Ok(())
    }

    fn remove_file(&self, path: &str) -> Result<()> {
        self.files.borrow_mut().remove(path);
        Ok(())
    }

    fn remove_directory(&self, _: &str) -> Result<()> {
        unreachable!("the journal has one directory")
    }

    async fn commit(self) -> Result<()> {
        if self.storage.is_full.get() {
            return Err(Error::system("the storage is full"));
        }
        self.storage.files.replace(self.files.into_inner());
        Ok(())
    }
}

fn build_batch(species: u32, run: u32) -> Batch {
    let genome = assemble(&format!("sleep {species}")).unwrap();
    let outcome = if run.is_multiple_of(2) { Outcome::Succeeded } else { Outcome::Extinct };
    let report = Report { outcome, family: genome.id(), genome, first_tick: 0, parent: None, label: None };
    Batch { habitat: "animals".into(), run: format!("run{run}"), reports: vec![report] }
}

fn open_bank(storage: &MemoryStorage) -> JournaledBank {
    let bank = JournaledBank::new("test").unwrap();
    bank.sync(storage).block_on().unwrap();
    bank
}

/// In an order that does not depend on the order of the writes.
fn list_entries(bank: &dyn Store) -> Vec<Entry> {
    let mut entries = bank.get_entries(0).unwrap().entries;
    entries.sort_by_key(|entry| entry.genome.id());
    for entry in &mut entries {
        entry.episodes.sort();
    }
    entries
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn labs_converge_on_all_reports_despite_failed_writes(
        steps in prop::collection::vec((0..3usize, 0..8u32, 0..8u32, any::<bool>(), any::<bool>()), 1..40),
    ) {
        let storage = MemoryStorage::default();
        let banks = [(); 3].map(|()| open_bank(&storage));
        let expected = BankFile::open_in_memory("expected").unwrap();
        for (lab_index, species, run, should_sync, is_full) in steps {
            banks[lab_index].enqueue(build_batch(species, run));
            expected.submit_batches(&[build_batch(species, run)]).unwrap();
            storage.is_full.set(is_full);
            if should_sync {
                prop_assert_eq!(banks[lab_index].sync(&storage).block_on().is_err(), is_full);
                prop_assert_eq!(banks[lab_index].get_failure().is_some(), is_full);
                prop_assert_eq!(banks[lab_index].list_unsent().is_empty(), !is_full);
            }
        }
        storage.is_full.set(false);
        for bank in banks.iter().chain(&banks) {
            bank.sync(&storage).block_on().unwrap();
        }
        for bank in banks.iter().chain([&open_bank(&storage)]) {
            prop_assert_eq!(list_entries(bank), list_entries(&expected));
        }
    }
}

#[test]
fn compaction_keeps_the_pending_writes_of_another_lab() {
    let storage = MemoryStorage::default();
    let [busy, idle] = [(); 2].map(|()| open_bank(&storage));
    idle.enqueue(build_batch(1000, 0));
    for run in 0..2 * MAX_LOG_FILE_COUNT as u32 + 5 {
        busy.enqueue(build_batch(run % 7, run));
        busy.sync(&storage).block_on().unwrap();
    }
    assert_eq!(storage.files.borrow().len(), 4, "one image and three log files");
    idle.sync(&storage).block_on().unwrap();
    busy.sync(&storage).block_on().unwrap();
    let expected = list_entries(&busy);
    assert_eq!(expected.len(), 8);
    assert_eq!(list_entries(&idle), expected);
    assert_eq!(list_entries(&open_bank(&storage)), expected);
}

#[test]
fn last_stored_label_wins_in_every_lab() {
    let storage = MemoryStorage::default();
    let banks = [(); 2].map(|()| open_bank(&storage));
    let id = build_batch(1, 0).reports[0].genome.id();
    for (bank, nickname) in banks.iter().zip(["first", "second"]) {
        bank.enqueue(build_batch(1, 0));
        bank.set_label(id, &Label::sanitize(nickname, None)).unwrap();
    }
    for bank in banks.iter().chain(&banks) {
        bank.sync(&storage).block_on().unwrap();
    }
    for bank in banks.iter().chain([&open_bank(&storage)]) {
        assert_eq!(bank.find_species("", &id.to_hex()).unwrap().nickname.as_deref(), Some("second"));
    }
}

#[test]
fn unreadable_file_is_reported_and_never_replaced() {
    for name in ["image-1", "log-1"] {
        let storage = MemoryStorage::default();
        let files = Files::from([(format!("genebank/{name}"), vec![b'x'; 4096])]);
        storage.files.replace(files.clone());
        let bank = JournaledBank::new("test").unwrap();
        bank.enqueue(build_batch(1, 0));
        assert!(bank.sync(&storage).block_on().is_err());
        assert!(bank.get_failure().unwrap().message.contains("not being saved"));
        assert_eq!(list_entries(&bank).len(), 1);
        assert_eq!(*storage.files.borrow(), files);
    }
}
