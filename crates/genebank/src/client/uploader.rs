//! The thread that uploads queued reports, so that no simulation waits for the network.

use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant, SystemTime};

use backon::{BackoffBuilder, ExponentialBuilder};
use refugium_genebank_model::error::{BankError, ErrorKind, Result};
use refugium_genebank_model::report::{Batch, WriteStats};
use refugium_genebank_model::status::DeliveryStatus;

use super::chunk::chunk_batches;
use super::credentials::Credentials;
use super::http::HttpClient;
use super::spool::{SpoolDirectory, count_spooled_reports, list_spool_directories, list_spool_files};
use super::upload::Upload;
use crate::token::Token;

/// Jitter adds up to 100%, so that a class does not retry all at once. The longest delay is 30 s.
pub(super) const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(125))
    .with_max_delay(Duration::from_secs(15))
    .without_max_times()
    .with_jitter();
/// How often a backoff delay is checked for a waiting caller or a new token.
const POLL_INTERVAL: Duration = Duration::from_millis(200);
/// How often an idle uploader looks for the spool directories of processes that have ended.
const RESCAN_INTERVAL: Duration = Duration::from_secs(30);
const POISON_MESSAGE: &str = "no thread panics while it holds the uploader's lock";

/// Dropping it leaves undelivered reports on disk, for the next uploader.
pub(super) struct Uploader(Arc<Shared>);

struct Shared {
    client: HttpClient,
    credentials: Arc<Credentials>,
    spool: SpoolDirectory,
    /// Locked while a spool file is written, so that files appear in order.
    last_sequence_number: Mutex<u64>,
    /// Never locked during I/O.
    state: Mutex<State>,
    state_changed: Condvar,
}

/// A round uploads everything that is queued. Rounds are numbered by the requests for one.
#[derive(Default)]
struct State {
    requested_round: u64,
    attempted_round: u64,
    completed_round: u64,
    last_upload_time: Option<Instant>,
    /// Since the last call of [`Uploader::wait_for_delivery`].
    stats: WriteStats,
    status: DeliveryStatus,
    waiter_count: usize,
    is_closed: bool,
}

impl Uploader {
    pub fn start(client: HttpClient, credentials: Arc<Credentials>) -> Result<Uploader> {
        let person = credentials.get_cached_person(&credentials.get_token()?);
        let queue_directory = credentials.directory.queue_directory(person.as_deref());
        let shared = Arc::new(Shared {
            client,
            credentials,
            spool: SpoolDirectory::create(&queue_directory, SystemTime::now())?,
            last_sequence_number: Mutex::new(0),
            // The first round checks the token, and uploads what earlier processes left.
            state: Mutex::new(State { requested_round: 1, ..State::default() }),
            state_changed: Condvar::new(),
        });
        let uploader = Uploader(shared.clone());
        std::thread::spawn(move || shared.upload_until_closed());
        Ok(uploader)
    }

    /// Returns once `batches` are on disk.
    pub fn enqueue(&self, batches: &[Batch]) -> Result<()> {
        let mut sequence_number = self.0.last_sequence_number.lock().expect(POISON_MESSAGE);
        for chunk in chunk_batches(batches) {
            *sequence_number += 1;
            self.0.spool.write_file(*sequence_number, &chunk)?;
            let mut state = self.0.lock();
            state.requested_round += 1;
            state.status.pending_count += Batch::count_reports(&chunk);
            self.0.state_changed.notify_all();
        }
        Ok(())
    }

    /// Also returns as soon as the server rejects the token, since waiting cannot help then.
    pub fn wait_for_delivery(&self, idle_timeout: Duration) -> Result<WriteStats> {
        let mut state = self.0.lock();
        if !idle_timeout.is_zero() {
            let start_time = Instant::now();
            state.requested_round += 1;
            state.waiter_count += 1;
            let round = state.requested_round;
            self.0.state_changed.notify_all();
            while state.completed_round < round {
                let error_kind = state.status.last_error.as_ref().map(|error| error.kind);
                if state.attempted_round >= round && error_kind == Some(ErrorKind::Unauthorized) {
                    break;
                }
                let idle_since = state.last_upload_time.unwrap_or(start_time).max(start_time);
                let Some(timeout) = idle_timeout.checked_sub(idle_since.elapsed()) else { break };
                state = self.0.state_changed.wait_timeout(state, timeout).expect(POISON_MESSAGE).0;
            }
            state.waiter_count -= 1;
        }
        let stats = std::mem::take(&mut state.stats);
        drop(state);
        Ok(WriteStats { queued: count_spooled_reports(&self.0.spool.path)?, ..stats })
    }

    pub fn get_status(&self) -> DeliveryStatus {
        self.0.lock().status.clone()
    }
}

impl Drop for Uploader {
    fn drop(&mut self) {
        self.0.lock().is_closed = true;
        self.0.state_changed.notify_all();
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect(POISON_MESSAGE)
    }

    fn upload_until_closed(&self) {
        let mut delays = BACKOFF.build();
        let mut identity = None;
        loop {
            let is_idle =
                |state: &mut State| state.completed_round == state.requested_round && !state.is_closed;
            let (mut state, wait) = self
                .state_changed
                .wait_timeout_while(self.lock(), RESCAN_INTERVAL, is_idle)
                .expect(POISON_MESSAGE);
            if state.is_closed {
                return;
            }
            state.requested_round += u64::from(wait.timed_out());
            let round = state.requested_round;
            let previous_upload_time = state.last_upload_time;
            drop(state);

            let token = self.credentials.get_token();
            let result = token.clone().and_then(|token| self.upload_all(token, &mut identity));
            let has_failed = result.is_err();
            self.finish_round(round, result.err());
            if !has_failed || self.lock().last_upload_time != previous_upload_time {
                delays = BACKOFF.build();
            }
            if has_failed {
                self.wait_before_retry(delays.next().unwrap_or(RESCAN_INTERVAL), &token);
            }
        }
    }

    /// `identity` caches a token and its owner for as long as rounds succeed with that token.
    fn upload_all(&self, token: Token, identity: &mut Option<(Token, String)>) -> Result<()> {
        let person = match identity.take() {
            Some((accepted_token, person)) if accepted_token == token => person,
            _ => self.credentials.authenticate(&self.client, &token)?,
        };
        let directory = &self.credentials.directory;
        let dead_letter_directory = &directory.dead_letter_directory(&person);
        let upload = Upload { client: &self.client, token: &token, dead_letter_directory };

        // Other processes' reports go first, because they may contain the ancestors of ours.
        let mut paths = list_spool_directories(&directory.queue_directory(Some(&person)))?;
        paths.extend(list_spool_directories(&directory.queue_directory(None))?);
        paths.retain(|path| *path != self.spool.path);
        paths.sort_by(|left, right| left.file_name().cmp(&right.file_name()));
        for orphan in paths.into_iter().filter_map(SpoolDirectory::try_adopt) {
            self.upload_spool(&upload, &orphan)?;
        }
        self.upload_spool(&upload, &self.spool)?;
        *identity = Some((token, person));
        Ok(())
    }

    fn upload_spool(&self, upload: &Upload, spool: &SpoolDirectory) -> Result<()> {
        let files = list_spool_files(&spool.path)?;
        let mut remaining_files = &files[..];
        while !remaining_files.is_empty() && !self.lock().is_closed {
            let result = upload.upload_next_batch(&mut remaining_files);
            let stats = result.map_err(|error| self.credentials.record_error(upload.token, error))?;
            let mut state = self.lock();
            state.last_upload_time = Some(Instant::now());
            state.status.last_error = None;
            state.status.refused_count += stats.refused;
            if spool.path == self.spool.path {
                state.stats += stats;
            } else {
                state.stats.refused += stats.refused;
            }
        }
        Ok(())
    }

    fn finish_round(&self, round: u64, error: Option<BankError>) {
        let _sequence_number = self.last_sequence_number.lock().expect(POISON_MESSAGE);
        let pending_count = count_spooled_reports(&self.spool.path);
        let mut state = self.lock();
        state.attempted_round = round;
        if error.is_none() {
            state.completed_round = round;
        }
        if let Ok(pending_count) = pending_count {
            state.status.pending_count = pending_count;
        }
        // A rate limit only slows delivery.
        state.status.last_error = error.filter(|error| error.kind != ErrorKind::RateLimited);
        self.state_changed.notify_all();
    }

    fn wait_before_retry(&self, delay: Duration, failed_token: &Result<Token>) {
        let start_time = Instant::now();
        loop {
            let is_open = |state: &mut State| !state.is_closed;
            let (state, _) = self
                .state_changed
                .wait_timeout_while(self.lock(), POLL_INTERVAL, is_open)
                .expect(POISON_MESSAGE);
            if state.is_closed || state.waiter_count > 0 || start_time.elapsed() >= delay {
                return;
            }
            drop(state);
            if self.credentials.get_token() != *failed_token {
                return;
            }
        }
    }
}
