//! The editor's drafts: one JSON file each below `drafts/`, which every tab and every lab shares.

use refugium_genome::{Genome, Word};
use refugium_scenario::kind::WorldKind;
use refugium_scenario::{Error, Result};
use refugium_workshop::subject::Ancestor;
use serde::{Deserialize, Serialize};

use crate::platform::{Access, Storage, Transaction};
use crate::wire::{Draft, DraftList, DraftSummary, DraftVersion, SaveDraftRequest, StoredDraft};

/// Of one file, ancestry included. Browsers stored about 5 MB in all.
pub const MAX_DRAFT_BYTES: usize = 8 << 20;
pub const MAX_DRAFT_COUNT: usize = 2000;
const MAX_ID_LENGTH: usize = 64;
const WRITE_ACCESS: Access = Access::Write { lock_path: "drafts/.lock" };

/// The stored format. It is frozen: a change needs a new type and another `refugium_draft`.
#[derive(Serialize, Deserialize)]
struct DraftFileV1 {
    refugium_draft: u32,
    name: String,
    source: String,
    world: Option<String>,
    ancestry: Vec<AncestorV1>,
    /// In milliseconds since 1970.
    edited_at: u64,
    /// The editing session that wrote the file.
    session: String,
}

#[derive(Serialize, Deserialize)]
struct AncestorV1 {
    name: String,
    words: Vec<u32>,
}

pub struct DraftStore<'a, S> {
    storage: &'a S,
}

impl<'a, S: Storage> DraftStore<'a, S> {
    pub fn new(storage: &'a S) -> DraftStore<'a, S> {
        DraftStore { storage }
    }

    /// The most recently edited first.
    pub async fn list_drafts(&self) -> Result<DraftList> {
        let mut list = DraftList::default();
        let files = self.storage.begin_transaction(Access::Read).await?;
        for id in list_ids(&files).await? {
            match self.read_draft(&files, &id).await {
                Ok(Some(StoredDraft { version, edited_at, draft })) => {
                    list.drafts.push(DraftSummary { version, edited_at, name: draft.name });
                }
                Ok(None) => {}
                Err(error) => list.errors.push(error.into()),
            }
        }
        list.drafts.sort_by_key(|summary| std::cmp::Reverse(summary.edited_at));
        Ok(list)
    }

    pub async fn load_draft(&self, id: &str) -> Result<Option<StoredDraft>> {
        self.read_draft(&self.storage.begin_transaction(Access::Read).await?, id).await
    }

    async fn read_draft(&self, files: &S::Transaction, id: &str) -> Result<Option<StoredDraft>> {
        let path = get_path(id)?;
        let Some(bytes) = files.read_file(&path).await? else { return Ok(None) };
        let to_error = |cause: String| {
            Error::input(format!("{} is not a valid draft: {cause}", self.storage.format_path(&path)))
        };
        let file = DraftFileV1::decode(&bytes).map_err(to_error)?;
        Ok(Some(StoredDraft {
            version: DraftVersion { id: id.into(), revision: get_revision(&bytes) },
            edited_at: file.edited_at,
            draft: file.into_draft().map_err(to_error)?,
        }))
    }

    /// Never replaces another session's changes: if there are any since `base_revision`, the draft is stored
    /// under another id, which is returned.
    pub async fn save_draft(&self, request: SaveDraftRequest) -> Result<DraftVersion> {
        let SaveDraftRequest { id, base_revision, session, edited_at, draft } = request;
        let file = DraftFileV1::from_draft(draft, edited_at, session.clone());
        let bytes = serde_json::to_vec(&file).map_err(Error::system)?;
        if bytes.len() > MAX_DRAFT_BYTES {
            return Err(Error::input(format!("a draft may have up to {} MB", MAX_DRAFT_BYTES >> 20)));
        }
        let revision = get_revision(&bytes);
        let files = self.storage.begin_transaction(WRITE_ACCESS).await?;
        for id in [id, session.clone(), revision.clone()] {
            if let Some(stored_bytes) = files.read_file(&get_path(&id)?).await? {
                let stored_revision = get_revision(&stored_bytes);
                // A session's own earlier write is no conflict, even if its response was lost.
                let own_write =
                    DraftFileV1::decode(&stored_bytes).ok().filter(|stored| stored.session == session);
                match own_write {
                    Some(stored) if stored.edited_at > edited_at => {
                        return Ok(DraftVersion { id, revision: stored_revision });
                    }
                    None if base_revision != Some(stored_revision) => continue,
                    _ => {}
                }
            } else if list_ids(&files).await?.len() >= MAX_DRAFT_COUNT {
                let error = Error::input(format!("there are {MAX_DRAFT_COUNT} drafts, which is the limit"));
                return Err(error.help("delete some under Open"));
            }
            files.write_file(&get_path(&id)?, &bytes)?;
            files.commit().await?;
            return Ok(DraftVersion { id, revision });
        }
        Err(Error::system("the draft and its copies were all changed elsewhere"))
    }

    pub async fn delete_draft(&self, DraftVersion { id, revision }: &DraftVersion) -> Result<()> {
        let files = self.storage.begin_transaction(WRITE_ACCESS).await?;
        let path = get_path(id)?;
        let Some(bytes) = files.read_file(&path).await? else { return Ok(()) };
        if get_revision(&bytes) != *revision {
            return Err(Error::input(
                "the draft was not deleted: it has just been changed in another tab or lab",
            ));
        }
        files.remove_file(&path)?;
        files.commit().await
    }
}

impl DraftFileV1 {
    fn decode(bytes: &[u8]) -> Result<DraftFileV1, String> {
        let file: DraftFileV1 = serde_json::from_slice(bytes).map_err(|cause| cause.to_string())?;
        if file.refugium_draft != 1 {
            return Err(format!("it has format {}, and this version reads format 1", file.refugium_draft));
        }
        Ok(file)
    }

    fn from_draft(draft: Draft, edited_at: u64, session: String) -> DraftFileV1 {
        let mut ancestry = Vec::new();
        for Ancestor { name, genome } in draft.ancestry {
            ancestry
                .push(AncestorV1 { name, words: genome.words().iter().map(|word| word.bits()).collect() });
        }
        let world = draft.world.map(|kind| kind.name().into());
        DraftFileV1 {
            refugium_draft: 1,
            name: draft.name,
            source: draft.source,
            world,
            ancestry,
            edited_at,
            session,
        }
    }

    fn into_draft(self) -> Result<Draft, String> {
        let mut ancestry = Vec::new();
        for AncestorV1 { name, words } in self.ancestry {
            let words: Vec<Word> = words.into_iter().map(Word::try_from).collect::<Result<_, _>>()?;
            ancestry.push(Ancestor { name, genome: Genome::try_from(words)? });
        }
        let world = WorldKind::ALL.into_iter().find(|kind| self.world.as_deref() == Some(kind.name()));
        Ok(Draft { name: self.name, source: self.source, world, ancestry })
    }
}

fn get_path(id: &str) -> Result<String> {
    if !is_valid_id(id) {
        return Err(Error::input(format!(
            "a draft's id must be 1 to {MAX_ID_LENGTH} letters, digits or hyphens"
        )));
    }
    Ok(format!("drafts/{id}.json"))
}

async fn list_ids(files: &impl Transaction) -> Result<Vec<String>> {
    let mut ids = Vec::new();
    for entry in files.list_directory("drafts").await? {
        ids.extend(entry.name.strip_suffix(".json").filter(|id| is_valid_id(id)).map(String::from));
    }
    Ok(ids)
}

fn is_valid_id(id: &str) -> bool {
    (1..=MAX_ID_LENGTH).contains(&id.len())
        && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

fn get_revision(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex()[..32].into()
}
