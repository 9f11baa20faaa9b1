//! A sink that keeps a run's reports for a genebank.

use refugium_genebank_model::report::Batch;
use refugium_scenario::Result;
use refugium_simulation::events::RunEvents;
use refugium_simulation::sink::{RunSink, RunView};

#[derive(Clone)]
pub(crate) struct ReportCollector(pub Vec<Batch>);

impl RunSink for ReportCollector {
    fn on_events(&mut self, _run: RunView, events: &RunEvents) -> Result<()> {
        self.0.extend_from_slice(&events.batches);
        Ok(())
    }
}
