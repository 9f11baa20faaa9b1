//! Writes reports to a genebank on a thread of its own, many per transaction.

use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread::JoinHandle;
use std::time::Duration;

use refugium_genebank_model::error::{BankError, Result};
use refugium_genebank_model::report::{Batch, WriteStats};
use refugium_genebank_model::status::DeliveryStatus;

use crate::bank::Bank;

/// How long reports accumulate before a write, and the delay after a failed one.
const BATCH_DELAY: Duration = Duration::from_secs(1);
/// Keeps a transaction short, so that other processes can take the lock.
const TRANSACTION_BYTES: usize = 4 << 20;
const POISON_MESSAGE: &str = "no thread panics while it holds the writer's lock";

/// Buffers reports until the genebank has them; a failed write is retried.
/// Dropping the writer waits for one more attempt, but only [`Writer::flush`] returns its result.
pub struct Writer {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

impl Writer {
    /// The approximate size of a full buffer, in bytes.
    pub const CAPACITY: usize = 64 << 20;

    /// Does no I/O on the calling thread.
    pub fn new(bank: Bank) -> Writer {
        let shared = Arc::new(Shared { bank, state: Mutex::default(), state_changed: Condvar::new() });
        let thread = std::thread::spawn({
            let shared = shared.clone();
            move || shared.write_until_closed()
        });
        Writer { shared, thread: Some(thread) }
    }

    /// Never blocks, and fails only if `batch` is invalid. The caller should pause while [`Writer::is_full`].
    pub fn enqueue(&self, batch: Batch) -> Result<()> {
        if batch.reports.is_empty() {
            return Ok(());
        }
        batch.check()?;
        let mut state = self.shared.lock();
        state.byte_count += estimate_size(&batch);
        state.report_count += batch.reports.len() as u64;
        state.batches.push(batch);
        if state.batches.len() == 1 || state.is_transaction_full() {
            self.shared.state_changed.notify_all();
        }
        Ok(())
    }

    pub fn is_full(&self) -> bool {
        self.shared.lock().byte_count >= Writer::CAPACITY
    }

    /// Like [`Writer::enqueue`], but waits for the genebank if the buffer is full. If that write fails,
    /// `batch` is kept, and the run should stop.
    pub fn send(&self, batch: Batch) -> Result<()> {
        self.enqueue(batch)?;
        if self.is_full() {
            self.drain_buffer()?;
        }
        Ok(())
    }

    /// Waits until every report is durable, and returns the totals since the writer was created.
    /// Never waits for the network.
    pub fn flush(&self) -> Result<WriteStats> {
        self.wait_for_delivery(Duration::ZERO)
    }

    /// The flush at the end of a run, which also gives a server a few seconds to answer.
    pub fn finish(&self) -> Result<WriteStats> {
        self.wait_for_delivery(Duration::from_secs(5))
    }

    /// The reports that may not be durable yet. A checkpoint stores them, and a resumed run sends them again.
    pub fn unsent(&self) -> Vec<Batch> {
        self.shared.lock().batches.clone()
    }

    /// Does no I/O.
    pub fn get_status(&self) -> DeliveryStatus {
        let mut status = self.shared.bank.get_delivery_status();
        let state = self.shared.lock();
        status.pending_count += state.report_count;
        status.last_error = state.last_error.clone().or(status.last_error);
        status
    }

    fn wait_for_delivery(&self, idle_timeout: Duration) -> Result<WriteStats> {
        self.drain_buffer()?;
        let delivered = self.shared.bank.wait_for_delivery(idle_timeout)?;
        let mut state = self.shared.lock();
        state.stats.queued = 0;
        state.stats += delivered;
        Ok(state.stats)
    }

    /// Waits until the buffer is empty or another write has failed.
    fn drain_buffer(&self) -> Result<()> {
        let mut state = self.shared.lock();
        let initial_failure_count = state.failure_count;
        state.flush_waiter_count += 1;
        self.shared.state_changed.notify_all();
        while state.needs_write()
            && (state.failure_count == initial_failure_count || state.last_error.is_none())
        {
            state = self.shared.state_changed.wait(state).expect(POISON_MESSAGE);
        }
        state.flush_waiter_count -= 1;
        state.last_error.clone().map_or(Ok(()), Err)
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.shared.lock().is_closed = true;
        self.shared.state_changed.notify_all();
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

struct Shared {
    bank: Bank,
    /// Never locked during I/O.
    state: Mutex<State>,
    state_changed: Condvar,
}

#[derive(Default)]
struct State {
    /// Includes the batches that are being written.
    batches: Vec<Batch>,
    byte_count: usize,
    report_count: u64,
    stats: WriteStats,
    last_error: Option<BankError>,
    failure_count: u64,
    flush_waiter_count: usize,
    has_written: bool,
    is_closed: bool,
}

impl State {
    /// The first write may be empty. It starts a remote genebank's uploader, or reveals a missing token.
    fn needs_write(&self) -> bool {
        !self.batches.is_empty() || !self.has_written
    }

    fn is_transaction_full(&self) -> bool {
        self.byte_count >= TRANSACTION_BYTES && self.last_error.is_none()
    }

    fn should_delay_write(&self) -> bool {
        self.has_written && !self.is_closed && self.flush_waiter_count == 0 && !self.is_transaction_full()
    }

    fn copy_next_transaction(&self) -> Vec<Batch> {
        let mut transaction = Vec::new();
        let mut byte_count = 0;
        for batch in &self.batches {
            if byte_count >= TRANSACTION_BYTES {
                break;
            }
            byte_count += estimate_size(batch);
            transaction.push(batch.clone());
        }
        transaction
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect(POISON_MESSAGE)
    }

    fn write_until_closed(&self) {
        while let Some(batches) = self.wait_for_transaction() {
            let result = self.bank.submit_batches(&batches);
            let mut state = self.lock();
            self.state_changed.notify_all();
            match result {
                Ok(stats) => {
                    state.last_error = None;
                    state.has_written = true;
                    state.stats += stats;
                    state.byte_count -= batches.iter().map(estimate_size).sum::<usize>();
                    state.report_count -= Batch::count_reports(&batches);
                    state.batches.drain(..batches.len());
                }
                Err(error) => {
                    state.last_error = Some(error);
                    state.failure_count += 1;
                    if !state.is_closed {
                        state = self.state_changed.wait_timeout(state, BATCH_DELAY).expect(POISON_MESSAGE).0;
                    }
                    if state.is_closed {
                        return;
                    }
                }
            }
        }
    }

    /// Returns `None` once the writer is closed and its buffer is empty.
    fn wait_for_transaction(&self) -> Option<Vec<Batch>> {
        let is_idle = |state: &mut State| !state.needs_write() && !state.is_closed;
        let state = self.state_changed.wait_while(self.lock(), is_idle).expect(POISON_MESSAGE);
        let (state, _) = self
            .state_changed
            .wait_timeout_while(state, BATCH_DELAY, |state| state.should_delay_write())
            .expect(POISON_MESSAGE);
        if state.is_closed && state.batches.is_empty() {
            return None;
        }
        Some(state.copy_next_transaction())
    }
}

fn estimate_size(batch: &Batch) -> usize {
    let report_sizes =
        batch.reports.iter().map(|report| size_of_val(report) + size_of_val(report.genome.words()));
    size_of_val(batch) + batch.habitat.len() + batch.run.len() + report_sizes.sum::<usize>()
}
