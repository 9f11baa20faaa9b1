//! One run of a sweep, which another process can resume from a checkpoint.

use std::fs::{self, File};
use std::path::Path;
use std::time::Instant;

use refugium_genebank_model::report::Batch;
use refugium_runner::output_file::write_atomically;
use refugium_runner::records::stats::StatsEncoder;
use refugium_scenario::{Error, Result};
use refugium_simulation::diagnosis::diagnose_run;
use refugium_simulation::driver::Driver;
use refugium_simulation::events::RunEvents;
use refugium_simulation::leader::{list_leaders, rank_species};
use refugium_simulation::run::Run;
use refugium_simulation::sample::Measure;
use refugium_simulation::season::SeasonPolicy;
use refugium_simulation::sink::{RunSink, RunView};
use refugium_simulation::snapshot::stored::Stored;
use refugium_simulation::snapshot::{MAX_UNPACKED_BYTES, Snapshot};

use crate::artifact::Artifact;
use crate::columns::Columns;
use crate::format::{
    self, CheckpointV1, DiagnosisV1, LeaderV1, Outcome, OutcomeExtension, OutcomeV1, RunKey, StopV1,
};
use crate::journal::RunStatus;
use crate::plan::{Plan, Setup};
use crate::start_snapshot::branch_run;

pub(crate) struct SweepRun<'a> {
    key: RunKey,
    run: Run,
    driver: Driver<'static>,
    sink: SweepSink<'a>,
}

/// Accumulates a run's output.
struct SweepSink<'a> {
    setup: &'a Setup,
    columns: Columns,
    /// For each of the setup's columns, its index among `columns`. A stored setup may lack newer ones.
    column_indices: Vec<Option<usize>>,
    series: String,
    encoder: StatsEncoder,
    next_sample_tick: Option<u64>,
    batches: Vec<Batch>,
}

impl<'a> SweepRun<'a> {
    /// Starts afresh if there is no usable checkpoint, which only costs time. `root` is the sweep's directory.
    pub fn open(
        root: &Path,
        plan: &'a Plan,
        run_index: usize,
        checkpoint_path: Option<&Path>,
    ) -> Result<SweepRun<'a>> {
        let key = plan.get_key(run_index);
        let setup = &plan.get_run(run_index).0.setup;
        let scenario = setup.get_scenario()?;
        let mut sink = SweepSink {
            setup,
            columns: Columns::new(scenario),
            column_indices: Vec::new(),
            series: String::new(),
            encoder: StatsEncoder::default(),
            next_sample_tick: Some(0),
            batches: Vec::new(),
        };
        let checkpoint = checkpoint_path.and_then(|path| sink.restore_checkpoint(path, key));
        let is_new_branch = checkpoint.is_none() && setup.start.is_some();
        let mut run = match (checkpoint, &setup.start) {
            (Some(run), _) => run,
            (None, Some(start)) => start.restore_run(root)?,
            (None, None) => Run::new(scenario.with_seed(key.seed)?)?,
        };
        let names = sink.columns.list_names((&run).into());
        sink.column_indices =
            setup.columns.iter().map(|name| names.iter().position(|it| it == name)).collect();
        if is_new_branch {
            // The first row must not count the births and deaths before the snapshot.
            let measures = sink.measure_run((&run).into());
            sink.encoder.encode_row(measures);
            branch_run(&mut run, scenario, key.seed)?;
        }
        Ok(SweepRun { key, run, driver: Driver::new(SeasonPolicy::SINGLE_RUN), sink })
    }

    pub fn save_checkpoint(&self, path: &Path) -> Result<()> {
        let directory = path.parent().unwrap_or(path);
        fs::create_dir_all(directory).map_err(|cause| Error::io("write", directory, cause))?;
        let checkpoint = CheckpointV1 {
            snapshot: self.run.encode_snapshot(&self.sink.batches, &[]),
            series: self.sink.series.clone(),
            previous_totals: self.sink.encoder.previous_totals.clone(),
            next_sample_tick: self.sink.next_sample_tick,
            legacy_batch: None,
        };
        let entry = format::encode_entry(self.key, false, &format::encode_body(&checkpoint, &[]));
        write_atomically(path, |out| out.write_all(&entry))
    }

    pub fn get_fraction_done(&self) -> f64 {
        let start_tick = self.sink.setup.get_start_tick();
        (self.run.tick() - start_tick) as f64 / (self.sink.setup.ticks - start_tick).max(1) as f64
    }

    /// For a run that has ended.
    pub fn write_artifacts(&self, root: &Path, artifacts: &[Artifact]) -> Result<()> {
        artifacts.iter().try_for_each(|artifact| artifact.write_file(root, self.key, &self.run))
    }

    /// Runs one batch of ticks, and returns whether the run has ended.
    pub fn advance(&mut self) -> Result<bool> {
        let start_time = Instant::now();
        let stop =
            self.driver.advance(&mut self.run, u64::MAX, &mut [&mut self.sink], &|| start_time.elapsed())?;
        Ok(stop.is_some())
    }

    /// For a run that has ended. The status is `Pending` if `should_stop` returns true first.
    pub fn finish(self, should_stop: impl Fn() -> bool) -> RunStatus {
        let SweepRun { mut run, mut sink, .. } = self;
        let last_line = format_line(&mut StatsEncoder::default(), sink.measure_run((&run).into()));
        let (commonest, commonest_family) = match list_leaders((&run).into(), 1).pop() {
            Some(leader) => (leader.nickname.unwrap_or(leader.name), leader.family),
            None => Default::default(),
        };
        let leader = rank_species((&run).into())
            .first()
            .map(|episode| LeaderV1 { genome: episode.genome.clone(), family: episode.family });
        let stop = if run.is_dead() { StopV1::DiedOut } else { StopV1::Ticks };
        let checksum = run.world().checksum();
        let diagnosis = diagnose_run(&run).map(|diagnosis| DiagnosisV1 {
            fate: get_variant_name(diagnosis.fate),
            reason: get_variant_name(diagnosis.reason),
            tick: diagnosis.tick,
            explanation: diagnosis.explanation,
        });
        // A dead world keeps its rows in the series, or a mean over replicates would count only survivors.
        while let Some(tick) = sink.next_sample_tick {
            if should_stop() {
                return RunStatus::Pending;
            }
            run.world_mut().idle_until(tick);
            sink.append_sample((&run).into());
        }
        let SweepSink { series, batches, .. } = sink;
        let base =
            OutcomeV1 { stop, last_line, series, commonest, commonest_family, checksum, legacy_batch: None };
        RunStatus::Finished(Box::new(Outcome {
            base,
            extension: Some(OutcomeExtension { diagnosis, batches, leader }),
        }))
    }
}

impl SweepSink<'_> {
    /// Changes nothing if it returns `None`.
    fn restore_checkpoint(&mut self, path: &Path, key: RunKey) -> Option<Run> {
        let mut body = Vec::new();
        let (stored_key, _) = format::read_entry(&mut File::open(path).ok()?, &mut body).ok()??;
        if stored_key != key {
            return None;
        }
        let (checkpoint, _) = format::decode_body::<CheckpointV1>(&body).ok()?;
        let snapshot = Snapshot::decode(&checkpoint.snapshot, MAX_UNPACKED_BYTES).ok()?;
        self.series = checkpoint.series;
        self.encoder.previous_totals = checkpoint.previous_totals;
        self.next_sample_tick = checkpoint.next_sample_tick;
        self.batches = checkpoint.legacy_batch.into_live().into_iter().chain(snapshot.unsent).collect();
        Some(snapshot.run)
    }

    fn append_sample(&mut self, run: RunView) {
        let measures = self.measure_run(run);
        self.series += &format_line(&mut self.encoder, measures);
        let Setup { ticks, sample_every, .. } = *self.setup;
        self.next_sample_tick = (run.tick() < ticks).then(|| ticks.min(run.tick() + sample_every));
    }

    fn measure_run(&self, run: RunView) -> Vec<Measure> {
        let measures = self.columns.measure_run(run);
        self.column_indices
            .iter()
            .map(|index| index.map_or(Measure::Mean(None), |index| measures[index]))
            .collect()
    }
}

impl RunSink for SweepSink<'_> {
    fn next_sample_tick(&self) -> u64 {
        self.next_sample_tick.unwrap_or(u64::MAX)
    }

    fn on_events(&mut self, _run: RunView, events: &RunEvents) -> Result<()> {
        for batch in &events.batches {
            // Merging makes the stored bytes independent of where the driver's batches ended.
            match self.batches.last_mut() {
                Some(last) if last.run == batch.run => last.reports.extend_from_slice(&batch.reports),
                _ => self.batches.push(batch.clone()),
            }
        }
        Ok(())
    }

    fn on_sample(&mut self, run: RunView) -> Result<()> {
        self.append_sample(run);
        Ok(())
    }
}

fn format_line(encoder: &mut StatsEncoder, measures: Vec<Measure>) -> String {
    let fields: Vec<String> = encoder.encode_row(measures).iter().map(ToString::to_string).collect();
    fields.join(",") + "\n"
}

/// As `seasons.csv` and `--json` spell it.
fn get_variant_name(variant: impl serde::Serialize) -> String {
    serde_json::json!(variant).as_str().unwrap_or_default().into()
}
