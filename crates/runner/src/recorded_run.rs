//! A run that keeps its records in memory, for a program that holds worlds as values.

use std::time::Instant;

use refugium_genebank::writer::Writer;
use refugium_genebank_model::report::WriteStats;
use refugium_genome::Genome;
use refugium_scenario::event::EventEntry;
use refugium_scenario::limit::Limit;
use refugium_scenario::resources::ResourceLoader;
use refugium_scenario::{Error, Result};
use refugium_simulation::driver::Driver;
use refugium_simulation::run::Run;
use refugium_simulation::season::SeasonPolicy;
use refugium_simulation::sink::RunSink;
use refugium_simulation::snapshot::stored::Stored;
use refugium_simulation::snapshot::{MAX_UNPACKED_BYTES, Snapshot};

use crate::bank::LazyBank;
use crate::records::recorder::Recorder;
use crate::records::resolution::{DEFAULT_FULL_DETAIL_BYTES, Sampling};
use crate::records::rows::{PhylogenyRow, Tables, append_csv, format_csv, parse_csv};
use crate::report_collector::ReportCollector;
use crate::stored::format_v1;
use crate::stored::format_v2::RecorderState;

/// Its records are those that `--out` would hold, had the run stopped here.
#[derive(Clone)]
pub struct RecordedRun {
    run: Run,
    driver: Driver<'static>,
    recorder: Recorder,
    reports: ReportCollector,
}

/// Starts the current encoding. Format 1 starts with the length of a snapshot, which is never 0.
const FORMAT_V2_PREFIX: [u8; 2] = [0, 2];
/// A snapshot, the ticks between rows if they are fixed, the recorder's state, and the CSV files in the
/// order of the fields of [`Tables`].
type FormatV2<'a> = (&'a [u8], Option<u64>, RecorderState, [&'a [u8]; 11]);

impl RecordedRun {
    /// `every` is as `--every`.
    pub fn new(snapshot: Snapshot, every: Option<Limit>) -> Result<RecordedRun> {
        let mut recorded =
            RecordedRun::from_parts(snapshot, every.map(Limit::get), RecorderState::default())?;
        recorded.advance(recorded.run.tick())?;
        Ok(recorded)
    }

    pub fn run(&self) -> &Run {
        &self.run
    }

    /// Runs one batch towards `last_tick`, and returns whether there is further to go.
    pub fn advance(&mut self, last_tick: u64) -> Result<bool> {
        let start_time = Instant::now();
        let sinks: &mut [&mut dyn RunSink] = &mut [&mut self.recorder, &mut self.reports];
        let stop = self.driver.advance(&mut self.run, last_tick, sinks, &|| start_time.elapsed())?;
        Ok(stop.is_none() && self.run.tick() < last_tick)
    }

    /// See [`Run::apply_event`]. Returns how many were added or killed.
    pub fn apply_event(&mut self, entry: EventEntry, resources: &dyn ResourceLoader) -> Result<u64> {
        let previous_population = self.run.world().population();
        self.run.apply_event(entry, resources)?;
        self.driver = Driver::new(SeasonPolicy::UNTIL_EXTINCTION);
        self.advance(self.run.tick())?;
        Ok(self.run.world().population().abs_diff(previous_population))
    }

    /// Sends all reports so far. Sending them again changes nothing.
    pub fn report_to(&self, bank: &LazyBank) -> Result<WriteStats> {
        bank.insert_founders(self.run.scenario())?;
        let Some(bank) = bank.open()? else { return Ok(WriteStats::default()) };
        let writer = Writer::new(bank);
        for batch in &self.reports.0 {
            writer.send(batch.clone())?;
        }
        Ok(writer.finish()?)
    }

    /// The rows of one table, with those that the end of the run would add.
    pub fn list_rows<Row: Clone>(&self, select: fn(&Tables) -> &Vec<Row>) -> Vec<Row> {
        let mut copy = self.copy_recorder();
        copy.end_run((&self.run).into());
        [&select(&self.recorder.tables)[..], select(&copy.tables)].concat()
    }

    /// The rows that complete the phylogeny so that it has every living animal's line. Some may be in it already.
    pub fn list_living_lines(&self) -> Vec<PhylogenyRow> {
        self.copy_recorder().into_living_lines((&self.run).into())
    }

    /// The genomes that rows outside the phylogeny name, each with the tick of its row.
    pub fn iter_mentions(&self) -> impl Iterator<Item = (u64, &Genome)> {
        let Tables { genomes, persistence, .. } = &self.recorder.tables;
        genomes
            .iter()
            .map(|row| (row.tick, &row.genome))
            .chain(persistence.iter().map(|row| (row.tick, &row.genome)))
    }

    pub fn list_stats_columns(&self) -> Vec<&'static str> {
        self.recorder.list_stats_columns((&self.run).into())
    }

    /// Has the reports, but not the records.
    pub fn encode_snapshot(&self) -> Vec<u8> {
        self.run.encode_snapshot(&self.reports.0, &[])
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let tables = &self.recorder.tables;
        let mut stats = Vec::new();
        append_csv(&mut stats, [self.list_stats_columns()]);
        append_csv(&mut stats, &tables.stats);
        let files = [
            stats,
            format_csv(&tables.abundance),
            format_csv(&tables.clades),
            format_csv(&tables.events),
            format_csv(&tables.phylogeny),
            format_csv(&tables.resolution),
            format_csv(&tables.tasks),
            format_csv(&tables.regions),
            format_csv(&tables.families),
            format_csv(&tables.persistence),
            format_csv(&tables.genomes),
        ];
        let every = match self.recorder.sampling {
            Sampling::Fixed(every) => Some(every),
            Sampling::Adaptive { .. } => None,
        };
        let stored: FormatV2 = (
            &self.encode_snapshot(),
            every,
            self.recorder.state.clone(),
            files.each_ref().map(Vec::as_slice),
        );
        postcard::to_vec(&(FORMAT_V2_PREFIX, stored)).expect("plain data")
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<RecordedRun> {
        if let Some(rest) = bytes.strip_prefix(&FORMAT_V2_PREFIX) {
            let (snapshot, every, state, files): FormatV2 =
                postcard::from_bytes(rest).map_err(build_decode_error)?;
            return RecordedRun::from_parts(Snapshot::decode(snapshot, MAX_UNPACKED_BYTES)?, every, state)?
                .with_rows(files);
        }
        if bytes.first() == Some(&0) {
            return Err(Error::input("this world was pickled by a newer release"));
        }
        let stored: format_v1::RecordedRun = postcard::from_bytes(bytes).map_err(build_decode_error)?;
        let mut snapshot = Snapshot::decode(stored.snapshot, MAX_UNPACKED_BYTES)?;
        snapshot.unsent = stored.reports.into_live();
        let was_thinned = stored.recorder.stats.interval > stored.every;
        let total_bytes = stored.files.iter().map(|file| file.len() as u64).sum();
        let state = stored.recorder.upgrade(total_bytes, was_thinned);
        let every = (!stored.has_default_interval).then_some(stored.every);
        let [stats, abundance, events, _, phylogeny] = stored.files;
        RecordedRun::from_parts(snapshot, every, state)?.with_rows([
            stats,
            abundance,
            &[],
            events,
            phylogeny,
            &[],
            &[],
            &[],
            &[],
            &[],
            &[],
        ])
    }

    /// Without the rows so far.
    fn copy_recorder(&self) -> Recorder {
        Recorder::new(self.recorder.sampling, self.recorder.state.clone(), (&self.run).into(), 1)
    }

    fn from_parts(snapshot: Snapshot, every: Option<u64>, state: RecorderState) -> Result<RecordedRun> {
        let sampling = match every {
            Some(0) => return Err(Error::input("there must be at least 1 tick between rows")),
            Some(every) => Sampling::Fixed(every),
            None => Sampling::Adaptive { full_detail_bytes: DEFAULT_FULL_DETAIL_BYTES },
        };
        Ok(RecordedRun {
            recorder: Recorder::new(sampling, state, (&snapshot.run).into(), 1),
            driver: Driver::new(SeasonPolicy::UNTIL_EXTINCTION),
            reports: ReportCollector(snapshot.unsent),
            run: snapshot.run,
        })
    }

    fn with_rows(mut self, files: [&[u8]; 11]) -> Result<RecordedRun> {
        let [
            stats,
            abundance,
            clades,
            events,
            phylogeny,
            resolution,
            tasks,
            regions,
            families,
            persistence,
            genomes,
        ] = files;
        self.recorder.tables.append(Tables {
            stats: parse_csv(stats).map_err(build_decode_error)?,
            abundance: parse_csv(abundance).map_err(build_decode_error)?,
            clades: parse_csv(clades).map_err(build_decode_error)?,
            events: parse_csv(events).map_err(build_decode_error)?,
            phylogeny: parse_csv(phylogeny).map_err(build_decode_error)?,
            resolution: parse_csv(resolution).map_err(build_decode_error)?,
            tasks: parse_csv(tasks).map_err(build_decode_error)?,
            regions: parse_csv(regions).map_err(build_decode_error)?,
            families: parse_csv(families).map_err(build_decode_error)?,
            persistence: parse_csv(persistence).map_err(build_decode_error)?,
            genomes: parse_csv(genomes).map_err(build_decode_error)?,
        });
        Ok(self)
    }
}

fn build_decode_error(cause: impl std::fmt::Display) -> Error {
    Error::input(format!("this pickle's snapshot or records are damaged: {cause}"))
}
