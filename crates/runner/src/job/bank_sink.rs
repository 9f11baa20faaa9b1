//! Where a job's reports go.

use refugium_genebank::writer::Writer;
use refugium_genebank_model::report::Batch;
use refugium_scenario::Result;
use refugium_simulation::events::RunEvents;
use refugium_simulation::run::Run;
use refugium_simulation::sink::{RunSink, RunView};

use super::options::Job;

pub(super) enum BankSink {
    Writer(Writer),
    /// There is no genebank. A snapshot's unsent reports are carried on to the next snapshot.
    Absent {
        unsent: Vec<Batch>,
    },
}

impl BankSink {
    pub fn open(job: &Job, run: &Run, unsent: Vec<Batch>) -> Result<BankSink> {
        let bank = if run.scenario().world.info().has_animals { job.bank.open()? } else { None };
        let Some(bank) = bank else { return Ok(BankSink::Absent { unsent }) };
        let writer = Writer::new(bank);
        // A shared genebank that cannot be written to fails now, and not after the run.
        writer.flush()?;
        for batch in unsent {
            writer.send(batch)?;
        }
        Ok(BankSink::Writer(writer))
    }

    pub fn send_batches(&self, batches: &[Batch]) -> Result<()> {
        let BankSink::Writer(writer) = self else { return Ok(()) };
        // The writer keeps a batch that it could not send, so it gets every one.
        let mut result = Ok(());
        for batch in batches {
            result = result.and(writer.send(batch.clone()));
        }
        Ok(result?)
    }

    pub fn list_unsent(&self) -> Vec<Batch> {
        match self {
            BankSink::Writer(writer) => writer.unsent(),
            BankSink::Absent { unsent } => unsent.clone(),
        }
    }
}

impl RunSink for BankSink {
    fn on_events(&mut self, _run: RunView, events: &RunEvents) -> Result<()> {
        self.send_batches(&events.batches)
    }
}
