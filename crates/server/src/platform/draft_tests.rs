use std::fs;
use std::path::PathBuf;

use pollster::FutureExt;
use refugium_lab::store::drafts::{DraftStore, MAX_DRAFT_BYTES, MAX_DRAFT_COUNT};
use refugium_lab::wire::{Draft, DraftVersion, SaveDraftRequest};
use refugium_scenario::kind::WorldKind;
use tempfile::TempDir;

use crate::platform::NativePlatform;

const FORMAT_1: &str = r#"{"refugium_draft":1,"name":"mine","source":"sleep 9\n","world":"meadow","ancestry":[{"name":"ram","words":[1,402653184]}],"edited_at":7,"session":"a"}"#;

fn create_platform() -> (TempDir, NativePlatform) {
    let directory = TempDir::new().unwrap();
    let platform = NativePlatform::new(directory.path());
    (directory, platform)
}

fn get_path(directory: &TempDir, id: &str) -> PathBuf {
    directory.path().join(format!("drafts/{id}.json"))
}

fn build_request(
    session: &str,
    base: Option<&DraftVersion>,
    edited_at: u64,
    source: &str,
) -> SaveDraftRequest {
    SaveDraftRequest {
        id: base.map_or(session.into(), |base| base.id.clone()),
        base_revision: base.map(|base| base.revision.clone()),
        session: session.into(),
        edited_at,
        draft: Draft { name: "mine".into(), source: source.into(), world: None, ancestry: Vec::new() },
    }
}

fn list_sources(store: &DraftStore<NativePlatform>) -> Vec<String> {
    let summaries = store.list_drafts().block_on().unwrap().drafts;
    summaries
        .iter()
        .map(|summary| store.load_draft(&summary.version.id).block_on().unwrap().unwrap().draft.source)
        .collect()
}

#[test]
fn format_1_is_read_and_written_unchanged() {
    let (directory, platform) = create_platform();
    let store = DraftStore::new(&platform);
    fs::create_dir(directory.path().join("drafts")).unwrap();
    fs::write(get_path(&directory, "old"), FORMAT_1).unwrap();
    let draft = store.load_draft("old").block_on().unwrap().unwrap().draft;
    assert_eq!(draft.world, Some(WorldKind::Meadow));
    assert_eq!(draft.ancestry[0].genome.to_string(), "nop 1\nmove\n");
    store.save_draft(SaveDraftRequest { draft, ..build_request("a", None, 7, "") }).block_on().unwrap();
    assert_eq!(fs::read_to_string(get_path(&directory, "a")).unwrap(), FORMAT_1);
}

#[test]
fn concurrent_edits_keep_every_version() {
    let (_directory, platform) = create_platform();
    let store = DraftStore::new(&platform);
    let base = store.save_draft(build_request("a", None, 0, "original")).block_on().unwrap();
    std::thread::scope(|scope| {
        for index in 1..=8 {
            let (store, request) =
                (&store, build_request(&format!("s{index}"), Some(&base), index, &index.to_string()));
            scope.spawn(move || store.save_draft(request).block_on().unwrap());
        }
    });
    assert_eq!(list_sources(&store), ["8", "7", "6", "5", "4", "3", "2", "1"]);
}

#[test]
fn repeated_and_reordered_saves_of_one_session_leave_its_latest() {
    let (_directory, platform) = create_platform();
    let store = DraftStore::new(&platform);
    let base = store.save_draft(build_request("a", None, 1, "original")).block_on().unwrap();
    for (edited_at, source) in [(2, "second"), (4, "fourth"), (4, "fourth"), (3, "third")] {
        assert_eq!(
            store.save_draft(build_request("b", Some(&base), edited_at, source)).block_on().unwrap().id,
            "a"
        );
    }
    assert_eq!(list_sources(&store), ["fourth"]);
}

#[test]
fn stale_delete_is_refused() {
    let (_directory, platform) = create_platform();
    let store = DraftStore::new(&platform);
    let first = store.save_draft(build_request("a", None, 1, "first")).block_on().unwrap();
    let second = store.save_draft(build_request("b", Some(&first), 2, "second")).block_on().unwrap();
    assert!(store.delete_draft(&first).block_on().unwrap_err().message.contains("not deleted"));
    store.delete_draft(&second).block_on().unwrap();
    assert!(list_sources(&store).is_empty());
}

#[test]
fn unreadable_file_is_reported_and_never_replaced() {
    let (directory, platform) = create_platform();
    let store = DraftStore::new(&platform);
    let version = store.save_draft(build_request("a", None, 1, "first")).block_on().unwrap();
    let newer_format = FORMAT_1.replace("draft\":1", "draft\":2");
    fs::write(get_path(&directory, "a"), &newer_format).unwrap();
    assert_ne!(store.save_draft(build_request("a", Some(&version), 8, "second")).block_on().unwrap().id, "a");
    assert_eq!(fs::read_to_string(get_path(&directory, "a")).unwrap(), newer_format);
    assert!(store.list_drafts().block_on().unwrap().errors[0].message.contains("it has format 2"));
    assert_eq!(list_sources(&store), ["second"]);
}

#[test]
fn invalid_id_and_exceeded_limits_are_refused() {
    let (directory, platform) = create_platform();
    let store = DraftStore::new(&platform);
    let expect_error = |request| store.save_draft(request).block_on().unwrap_err().message;
    assert!(expect_error(build_request("../a", None, 1, "")).contains("letters, digits or hyphens"));
    assert!(expect_error(build_request("a", None, 1, &"#".repeat(MAX_DRAFT_BYTES))).contains("up to 8 MB"));
    for index in 0..MAX_DRAFT_COUNT {
        fs::write(get_path(&directory, &index.to_string()), FORMAT_1).unwrap();
    }
    assert!(expect_error(build_request("b", None, 1, "")).contains("which is the limit"));
    let version = store.load_draft("0").block_on().unwrap().unwrap().version;
    store
        .save_draft(build_request("b", Some(&version), 9, "an existing draft can still be edited"))
        .block_on()
        .unwrap();
}
