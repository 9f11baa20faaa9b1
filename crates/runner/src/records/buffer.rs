//! The records of a season that runs before the seasons that precede it have been written.

use refugium_scenario::Result;
use refugium_simulation::events::RunEvents;
use refugium_simulation::sink::{RunSink, RunView};

use super::recorder::Recorder;
use super::resolution::Sampling;
use super::rows::Tables;
use crate::stored::format_v2::RecorderState;

/// What a season's records depend on besides its run. It is fixed when the season is drawn.
#[derive(Clone, Copy)]
pub(crate) struct BufferOptions {
    pub sampling: Sampling,
    /// The estimated size of the earlier records, which decides the resolution.
    pub start_bytes: u64,
}

/// Its episode ids count from 0 until [`RecordBuffer::continue_from`].
pub(crate) struct RecordBuffer {
    pub recorder: Recorder,
    /// The tick of each `on_sample` call, with the rows since the previous one. Later rows are in `recorder`.
    pub chunks: Vec<(u64, Tables)>,
    start_bytes: u64,
}

impl RecordBuffer {
    pub fn new(
        BufferOptions { sampling, start_bytes }: BufferOptions,
        run: RunView,
        season: u64,
    ) -> RecordBuffer {
        let state = RecorderState { estimated_bytes: start_bytes, ..RecorderState::default() };
        RecordBuffer {
            recorder: Recorder::new(sampling, state, run, season),
            chunks: Vec::new(),
            start_bytes,
        }
    }

    pub fn estimate_bytes(&self) -> u64 {
        self.recorder.state.estimated_bytes - self.start_bytes
    }

    /// Makes these rows follow those of `previous`, whose season has ended.
    pub fn continue_from(&mut self, previous: &RecorderState) {
        let offset = previous.phylogeny.max_id;
        self.recorder.state.phylogeny.shift_ids(offset);
        let chunks = self.chunks.iter_mut().map(|(_, tables)| tables);
        for (index, tables) in chunks.chain([&mut self.recorder.tables]).enumerate() {
            tables.shift_episode_ids(offset);
            let first_resolution = tables.resolution.first().map(|row| (row.every, row.min_peak));
            if index == 0 && first_resolution == Some((previous.interval, previous.min_peak)) {
                tables.resolution.remove(0);
            }
        }
    }
}

impl RunSink for RecordBuffer {
    fn next_sample_tick(&self) -> u64 {
        self.recorder.next_sample_tick()
    }

    fn on_events(&mut self, run: RunView, events: &RunEvents) -> Result<()> {
        self.recorder.on_events(run, events)
    }

    fn on_sample(&mut self, run: RunView) -> Result<()> {
        self.recorder.on_sample(run)?;
        self.chunks.push((run.tick(), std::mem::take(&mut self.recorder.tables)));
        Ok(())
    }

    fn take_marks(&mut self) -> Option<Vec<u32>> {
        self.recorder.take_marks()
    }
}
