use pollster::FutureExt;
use refugium_lab::platform::Platform;
use refugium_lab::store::worlds::{SaveOutcome, WorldStore};
use refugium_scenario::presets::Preset;
use refugium_scenario::resources::{BuiltInResources, Draw};
use refugium_session::effect::WorldUpdate;
use refugium_session::memory_host::MemoryHost;
use refugium_session::record::WorldRecordV1;
use refugium_session::world::StoredWorld;
use refugium_simulation::run::Run;
use std::fs;
use tempfile::TempDir;

use crate::platform::NativePlatform;

const RECORD_FILE: &str = "world.json";

/// The first save of a cell world, with a cache, and the checksum at its head.
fn build_update(id: &str) -> (WorldUpdate, String) {
    let config = Preset::find("cells").unwrap().to_config();
    let mut host = MemoryHost::new(Run::from_config(&config, &BuiltInResources, Draw::Founders, 1).unwrap());
    host.run_until_season_end(20);
    while host.session.flush_world(&|| host.now.get()).is_none() {
        host.run_effects();
    }
    let checksum = host.history().run().world().checksum();
    let (_, StoredWorld { record, scenarios }) = host.store.worlds.pop_first().unwrap();
    let caches =
        host.store.caches.into_iter().map(|((_, branch_id), cache)| (branch_id, cache.into())).collect();
    (
        WorldUpdate { id: id.into(), record: WorldRecordV1 { revision: 1, ..record }, scenarios, caches },
        checksum,
    )
}

fn save_new_world(store: &WorldStore<NativePlatform>, id: &str) -> String {
    let (update, checksum) = build_update(id);
    assert!(matches!(
        store.save_world(update, None).block_on(),
        Ok(SaveOutcome::Saved { cache_error: None })
    ));
    checksum
}

/// Returns the tick at which the world opens, and its checksum after a replay to its head.
fn open_world(store: &WorldStore<NativePlatform>, id: &str) -> (u64, String) {
    let mut history = store.load_world(id, "", &NativePlatform::read_clock).block_on().unwrap().0.history;
    let first_tick = history.run().tick();
    while history.run().tick() < history.head_tick() {
        history.advance(history.head_tick(), &NativePlatform::read_clock);
    }
    (first_tick, history.run().world().checksum())
}

#[test]
fn eviction_deletes_only_older_caches_and_their_worlds_replay() {
    let directory = TempDir::new().unwrap();
    let platform = NativePlatform::new(directory.path());
    let mut store = WorldStore::new(&platform);
    store.max_cache_bytes = 1;
    let checksum = save_new_world(&store, "a");
    save_new_world(&store, "b");
    assert_eq!(store.list_worlds().block_on().len(), 2);
    assert_eq!(open_world(&store, "a"), (0, checksum));
    assert!(open_world(&store, "b").0 > 20);
}

#[test]
fn a_damaged_cache_is_ignored() {
    let directory = TempDir::new().unwrap();
    let platform = NativePlatform::new(directory.path());
    let store = WorldStore::new(&platform);
    let checksum = save_new_world(&store, "a");
    let path = directory.path().join("lab/cache/a.1");
    let mut bytes = fs::read(&path).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    fs::write(&path, bytes).unwrap();
    assert_eq!(open_world(&store, "a"), (0, checksum));
}

#[test]
fn a_stale_revision_writes_nothing() {
    let directory = TempDir::new().unwrap();
    let platform = NativePlatform::new(directory.path());
    let store = WorldStore::new(&platform);
    save_new_world(&store, "a");
    let listed = store.list_worlds().block_on();
    assert!(matches!(store.save_world(build_update("a").0, None).block_on(), Ok(SaveOutcome::Conflict)));
    assert_eq!(store.list_worlds().block_on(), listed);
}

#[test]
fn a_damaged_record_is_listed_and_can_be_deleted() {
    let directory = TempDir::new().unwrap();
    let platform = NativePlatform::new(directory.path());
    let store = WorldStore::new(&platform);
    save_new_world(&store, "a");
    save_new_world(&store, "ab");
    fs::write(directory.path().join("lab/worlds/a").join(RECORD_FILE), "{").unwrap();
    assert_eq!(store.list_worlds().block_on()[1].title, "unreadable");
    assert!(
        store
            .load_world("a", "", &NativePlatform::read_clock)
            .block_on()
            .err()
            .unwrap()
            .message
            .contains(RECORD_FILE)
    );

    for id in ["", "..", "../worlds", "a/.."] {
        assert!(store.delete_worlds(&[id.into()]).block_on().is_err(), "{id}");
    }
    store.delete_worlds(&["a".into()]).block_on().unwrap();
    assert_eq!(
        store.list_worlds().block_on().iter().map(|world| world.id.as_str()).collect::<Vec<_>>(),
        ["ab"]
    );
    assert_eq!(fs::read_dir(directory.path().join("lab/cache")).unwrap().count(), 1);
}

#[test]
fn unsent_reports_return_only_for_their_own_genebank() {
    let directory = TempDir::new().unwrap();
    let platform = NativePlatform::new(directory.path());
    let store = WorldStore::new(&platform);
    let config = Preset::find("animals").unwrap().to_config();
    let batches =
        Run::from_config(&config, &BuiltInResources, Draw::Founders, 1).unwrap().advance_to(3000).batches;
    assert!(!batches.is_empty());
    store.save_world(build_update("a").0, Some(&("own.db".into(), batches.clone()))).block_on().unwrap();
    assert_eq!(store.load_world("a", "own.db", &NativePlatform::read_clock).block_on().unwrap().1, batches);
    assert_eq!(
        store.load_world("a", "https://bank.example.org", &NativePlatform::read_clock).block_on().unwrap().1,
        []
    );
}
