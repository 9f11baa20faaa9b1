//! [`Store`] over HTTP.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use backon::BlockingRetryable;
use refugium_genebank_model::entry::{Entry, EntryPage};
use refugium_genebank_model::error::{ErrorKind, Result};
use refugium_genebank_model::label::Label;
use refugium_genebank_model::query::{Page, Query};
use refugium_genebank_model::report::{Batch, WriteStats};
use refugium_genebank_model::species::{Habitat, Leaderboard, Species};
use refugium_genebank_model::status::DeliveryStatus;
use refugium_genebank_model::store::Store;
use refugium_genebank_model::wire;
use refugium_genome::SpeciesId;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::chunk::chunk_entries;
use super::credentials::Credentials;
use super::dead_letter::{DeadLetter, list_dead_letters, requeue_dead_letters};
use super::http::HttpClient;
use super::spool::{count_spooled_reports, list_spool_directories};
use super::uploader::{BACKOFF, Uploader};

/// Reports go through a queue on disk; every other operation is a request.
pub struct RemoteBank {
    client: HttpClient,
    credentials: Arc<Credentials>,
    uploader: OnceLock<Uploader>,
}

impl RemoteBank {
    pub(super) fn new(client: HttpClient, credentials: Credentials) -> RemoteBank {
        RemoteBank { client, credentials: Arc::new(credentials), uploader: OnceLock::new() }
    }

    pub(super) fn check_connection(&self) -> Result<()> {
        if self.credentials.has_token() {
            self.credentials.authenticate(&self.client, &self.credentials.get_token()?)?;
        } else {
            self.client.get::<wire::Health>(wire::HEALTH, &wire::Empty {})?;
        }
        Ok(())
    }

    /// Uploads the reports that earlier processes left.
    pub fn send_backlog(&self) -> Result<()> {
        self.wait_for_delivery(Duration::from_secs(30))?;
        self.get_delivery_status().last_error.map_or(Ok(()), Err)
    }

    /// Counts the queued reports of all processes.
    pub fn count_queued_reports(&self) -> Result<u64> {
        let mut report_count = 0;
        for person in [Some(self.get_person()?.as_str()), None] {
            for path in list_spool_directories(&self.credentials.directory.queue_directory(person))? {
                report_count += count_spooled_reports(&path)?;
            }
        }
        Ok(report_count)
    }

    pub fn list_dead_letters(&self) -> Result<Vec<DeadLetter>> {
        list_dead_letters(&self.credentials.directory.dead_letter_directory(&self.get_person()?))
    }

    pub fn requeue_dead_letters(&self) -> Result<()> {
        let person = self.get_person()?;
        let directory = &self.credentials.directory;
        requeue_dead_letters(
            &directory.dead_letter_directory(&person),
            &directory.queue_directory(Some(&person)),
        )
    }

    fn get_person(&self) -> Result<String> {
        let token = self.credentials.get_token()?;
        match self.credentials.get_cached_person(&token) {
            Some(person) => Ok(person),
            None => self.credentials.authenticate(&self.client, &token),
        }
    }

    fn get_or_start_uploader(&self) -> Result<&Uploader> {
        if let Some(uploader) = self.uploader.get() {
            return Ok(uploader);
        }
        let uploader = Uploader::start(self.client.clone(), self.credentials.clone())?;
        Ok(self.uploader.get_or_init(|| uploader))
    }

    fn post_with_retries<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T> {
        let token = self.credentials.get_token()?;
        let backoff =
            BACKOFF.with_max_delay(Duration::from_secs(2)).with_total_delay(Some(Duration::from_secs(60)));
        let post = || self.client.post(path, &token, body);
        post.retry(backoff)
            .when(|error| matches!(error.kind, ErrorKind::RateLimited | ErrorKind::Busy))
            .call()
            .map_err(|error| self.credentials.record_error(&token, error))
    }
}

impl Store for RemoteBank {
    fn merge_entries(&self, entries: &[Entry]) -> Result<WriteStats> {
        // Fails without a token even if `entries` is empty.
        self.credentials.get_token()?;
        let mut stats = WriteStats::default();
        for chunk in chunk_entries(entries) {
            stats += self.post_with_retries(wire::ENTRIES, &chunk)?;
        }
        Ok(stats)
    }

    fn submit_batches(&self, batches: &[Batch]) -> Result<WriteStats> {
        self.get_or_start_uploader()?.enqueue(batches)?;
        Ok(WriteStats::default())
    }

    fn wait_for_delivery(&self, idle_timeout: Duration) -> Result<WriteStats> {
        self.get_or_start_uploader()?.wait_for_delivery(idle_timeout)
    }

    fn get_delivery_status(&self) -> DeliveryStatus {
        self.uploader.get().map(Uploader::get_status).unwrap_or_default()
    }

    fn set_label(&self, id: SpeciesId, label: &Label) -> Result<()> {
        self.post_with_retries::<wire::Empty>(
            wire::LABEL,
            &wire::SetLabelRequest { id, label: label.clone() },
        )?;
        Ok(())
    }

    fn list_least_extinct(&self, habitat: &str, seed: u64, count: usize) -> Result<Vec<Species>> {
        self.client.get(wire::DRAW, &wire::DrawQuery { habitat: habitat.into(), seed, count })
    }

    fn get_page(&self, query: &Query) -> Result<Page> {
        self.client.get(wire::SPECIES, query)
    }

    fn find_species(&self, habitat: &str, name: &str) -> Result<Species> {
        self.client.get(wire::FIND, &wire::FindQuery { habitat: habitat.into(), name: name.into() })
    }

    fn get_lineage(&self, habitat: &str, id: SpeciesId, limit: usize) -> Result<Vec<Species>> {
        self.client.get(wire::LINEAGE, &wire::LineageQuery { habitat: habitat.into(), id, limit })
    }

    fn list_habitats(&self) -> Result<Vec<Habitat>> {
        self.client.get(wire::HABITATS, &wire::Empty {})
    }

    fn get_leaderboard(&self, habitat: &str, limit: usize) -> Result<Leaderboard> {
        self.client.get(wire::LEADERBOARD, &wire::LeaderboardQuery { habitat: habitat.into(), limit })
    }

    fn get_entries(&self, after: i64) -> Result<EntryPage> {
        self.client.get(wire::ENTRIES, &wire::EntriesQuery { after })
    }
}
