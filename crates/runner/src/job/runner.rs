//! A job from its first batch to its last snapshot.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use refugium_genebank_model::error::{BankError, ErrorKind as BankErrorKind};
use refugium_scenario::error::ErrorKind;
use refugium_scenario::limit::Limit;
use refugium_scenario::resolved::Scenario;
use refugium_scenario::resources::Draw;
use refugium_scenario::{Error, Result};
use refugium_simulation::diagnosis::TerminationKind;
use refugium_simulation::driver::Driver;
use refugium_simulation::run::Run;
use refugium_simulation::season::{SeasonCounter, SeasonEnd, SeasonPolicy, StopReason};
use refugium_simulation::sink::RunSink;
use refugium_simulation::snapshot::Snapshot;
use refugium_simulation::summary::build_summary;

use super::bank_sink::BankSink;
use super::init::InitialState;
use super::look_ahead::{BufferedSeason, LookAhead, SeasonPlan, get_draw_lag};
use super::options::{Job, JobResult, Observer};
use super::reproduce::{
    SeasonStore, format_draw_from_command, format_scenario_command, format_source_command, store_scenario,
};
use crate::bank::BankLocation;
use crate::output_directory::snapshot_archive::SnapshotArchive;
use crate::output_directory::writer::OutputWriter;
use crate::output_file::write_atomically;
use crate::species_index::SpeciesIndex;
use crate::stored::JobState;

const DRAW_RETRY_INTERVAL: Duration = Duration::from_millis(500);

struct JobRunner<'a> {
    job: &'a Job,
    observer: &'a mut dyn Observer,
    interrupt: &'a AtomicBool,
    run: Run,
    seasons: SeasonCounter,
    last_season: Option<Limit>,
    policy: SeasonPolicy,
    world_count: u64,
    /// Only if `world_count` is above 1.
    look_ahead: Option<LookAhead>,
    draw: Draw,
    output: Option<OutputWriter>,
    bank: BankSink,
    last_bank_warning: Option<String>,
    season_store: SeasonStore,
    /// A file with this season's resolved scenario, which nothing will delete unasked.
    scenario_path: Option<PathBuf>,
    first_seed: u64,
    is_built_in: bool,
    /// `None` after it has failed.
    species_index: Option<SpeciesIndex>,
}

impl Job {
    /// Runs to the end, or until `interrupt` is set. A failure after the start is in [`JobResult::errors`].
    pub fn run(&self, interrupt: &AtomicBool, observer: &mut dyn Observer) -> Result<JobResult> {
        let InitialState { snapshot, output, last_season, world_count, has_default_ticks, draw, is_built_in } =
            self.initialize(observer)?;
        let Snapshot { run, unsent, job_state } = snapshot;
        let seasons = JobState::decode(&job_state)?.seasons;
        if let Some(last) = last_season.filter(|last| last.get() < seasons.current_season()) {
            let season = seasons.current_season();
            observer.on_warning(&format!("--seasons {last} counts from the first season, so this run ends with its current one, season {season}"));
        }
        let mut runner = JobRunner {
            job: self,
            observer,
            interrupt,
            seasons,
            last_season,
            policy: SeasonPolicy {
                ends_at_last_tick: true,
                ends_at_stall: last_season.is_some() || has_default_ticks,
            },
            world_count,
            look_ahead: (world_count > 1).then(|| LookAhead::new(world_count)).transpose()?,
            draw,
            output,
            bank: BankSink::open(self, &run, unsent)?,
            last_bank_warning: None,
            season_store: SeasonStore::default(),
            scenario_path: None,
            first_seed: run.scenario().seed,
            is_built_in,
            species_index: self.species_index.clone().filter(|_| run.world().animals().is_some()),
            run,
        };
        if let Some(directory) = runner.output.as_ref().map(|output| output.path().to_owned()) {
            runner.update_species_index(|index, _| index.add_directory(&directory));
        }
        let stop = runner.run_seasons();
        Ok(runner.finish(stop))
    }
}

impl JobRunner<'_> {
    fn run_seasons(&mut self) -> Result<StopReason> {
        for distance in 1..get_draw_lag(self.world_count) {
            let Some(scenario) = self.get_next_scenario()? else { return Ok(StopReason::Interrupted) };
            self.push_season(distance, scenario);
        }
        loop {
            self.begin_season()?;
            let stop = self.run_season()?;
            let Some(last_season) = self.last_season.filter(|_| stop != StopReason::Interrupted) else {
                return Ok(stop);
            };
            let (end, next_seasons) = self.seasons.end_season(&self.run, stop);
            if self.output.is_none() {
                self.update_species_index(|index, run| index.add_leaders(run, 1));
            }
            self.observer.on_season_end(&end, self.offer_draw_from(&end).as_deref());
            if end.season >= last_season.get() {
                return Ok(stop);
            }
            let Some(scenario) = self.get_next_scenario()? else { return Ok(StopReason::Interrupted) };
            if let Some(look_ahead) = &mut self.look_ahead {
                let next_season = look_ahead.pop_season()?;
                self.take_over_season(&end, next_seasons, next_season, scenario)?;
                continue;
            }
            let next_run = Run::new(scenario)?;
            if let Some(output) = &mut self.output {
                output.change_season(&self.run, &end, &next_run)?;
            }
            self.run = next_run;
            self.seasons = next_seasons;
        }
    }

    /// Makes `season`, which has run ahead, the current one, and lets the newly drawn `scenario` run ahead.
    fn take_over_season(
        &mut self,
        end: &SeasonEnd,
        counter: SeasonCounter,
        season: BufferedSeason,
        scenario: Scenario,
    ) -> Result<()> {
        if let (Some(output), Some(records)) = (&mut self.output, season.records) {
            output.store_scenario(counter.current_season(), season.run.scenario())?;
            output.scenarios.delete_pending_scenario(counter.current_season());
            output.change_to_buffered_season(&self.run, end, records)?;
        }
        self.run = season.run;
        self.seasons = counter;
        self.push_season(get_draw_lag(self.world_count) - 1, scenario);
        self.bank.send_batches(&season.batches)
    }

    /// `scenario` is that of the season `distance` after the current one.
    fn push_season(&mut self, distance: u64, scenario: Scenario) {
        let season = self.seasons.current_season() + distance;
        let buffer_options = self.output.as_mut().map(|output| output.get_buffer_options(distance as usize));
        let needs_cell_ids = self.job.tracks_cell_ids();
        let plan =
            SeasonPlan { season, scenario, buffer_options, archive: self.get_archive(), needs_cell_ids };
        let is_runnable = self.last_season.is_some_and(|last| season <= last.get());
        self.look_ahead.as_mut().expect("the draw lag is above 1").push_season(plan, is_runnable);
    }

    fn get_archive(&self) -> Option<SnapshotArchive> {
        self.output.as_ref()?.archive.clone()
    }

    fn begin_season(&mut self) -> Result<()> {
        if self.job.tracks_cell_ids() {
            self.run.world_mut().track_numbers();
        }
        let season = self.seasons.current_season();
        self.scenario_path = None;
        if let Some(output) = &self.output {
            // A budget may delete a later season's file when the run is extended.
            if output.budget.is_none() || season == 1 {
                self.scenario_path = Some(output.scenarios.get_path(season));
            }
        } else if let BankSink::Writer(_) = self.bank {
            self.scenario_path =
                Some(self.season_store.store_season(&self.job.bank, season, self.run.scenario())?);
        }
        Ok(())
    }

    fn run_season(&mut self) -> Result<StopReason> {
        let mut driver = Driver::new_interruptible(self.policy, self.interrupt);
        let archive = self.get_archive();
        let start_time = Instant::now();
        // The first batch is empty, and only delivers the events and the sample of the start.
        let mut max_tick = self.run.tick();
        loop {
            let mut sinks: Vec<&mut dyn RunSink> = Vec::new();
            if let Some(output) = &mut self.output {
                sinks.push(output);
            }
            sinks.push(&mut self.bank);
            let stop = driver.advance(&mut self.run, max_tick, &mut sinks, &|| start_time.elapsed())?;
            if let Some(archive) = &archive {
                archive.write_if_due(&self.run, self.seasons.current_season())?;
            }
            self.forward_warnings();
            if let Some(look_ahead) = &self.look_ahead {
                self.observer.on_look_ahead(look_ahead.get_status());
            }
            self.observer.on_progress(&self.run, self.seasons.current_season());
            if stop.is_none() && self.is_interrupted() {
                return Ok(StopReason::Interrupted);
            }
            if let Some(output) = self.output.as_mut().filter(|output| output.is_snapshot_due()) {
                output.checkpoint(&self.run, &self.bank.list_unsent(), self.seasons)?;
            }
            if let Some(stop) = stop {
                return Ok(stop);
            }
            max_tick =
                self.observer.next_progress_tick().filter(|&tick| tick > self.run.tick()).unwrap_or(u64::MAX);
            if let Some(archive) = &archive {
                max_tick = max_tick.min(archive.find_next_tick(self.run.tick()));
            }
        }
    }

    /// The scenario of the first season that this job has not drawn yet: the one that was stored before an
    /// interruption, or else a new one. `None` if interrupted.
    fn get_next_scenario(&mut self) -> Result<Option<Scenario>> {
        if !self.wait_for_bank()? {
            return Ok(None);
        }
        let (season, previous) = match self.look_ahead.as_ref().and_then(LookAhead::get_last_plan) {
            Some(plan) => (plan.season + 1, plan.scenario.clone()),
            None => (self.seasons.current_season() + 1, self.run.scenario().clone()),
        };
        if let Some(output) = &self.output
            && let Some(scenario) = output.scenarios.read_drawn_scenario(season)?
        {
            return Ok(Some(scenario));
        }
        let Some(scenario) = self.draw_next_season(&previous)? else { return Ok(None) };
        match (&self.output, &self.look_ahead) {
            (Some(output), Some(_)) => output.scenarios.write_pending_scenario(season, &scenario)?,
            (Some(output), None) => output.store_scenario(season, &scenario)?,
            (None, _) => {}
        }
        Ok(Some(scenario))
    }

    /// The next draw must see all of this season's scores. An endless job outwaits a locked genebank.
    /// Returns `false` if interrupted.
    fn wait_for_bank(&mut self) -> Result<bool> {
        while !self.is_interrupted() {
            let BankSink::Writer(writer) = &self.bank else { return Ok(true) };
            match writer.finish() {
                Ok(_) => return Ok(true),
                Err(error)
                    if error.kind == BankErrorKind::Busy && self.last_season == Some(Limit::FOREVER) =>
                {
                    self.forward_warnings();
                }
                Err(error) => return Err(self.add_remedy(error)),
            }
        }
        Ok(false)
    }

    /// Retries while a server is down, so that an outage does not end a night of seasons.
    fn draw_next_season(&mut self, previous: &Scenario) -> Result<Option<Scenario>> {
        let bank = &self.job.bank;
        let is_remote = matches!(bank.location(), BankLocation::Url(_));
        let mut has_warned = false;
        while !self.is_interrupted() {
            let result = previous.build_next_season(bank, self.draw);
            match result.and_then(|scenario| bank.insert_founders(&scenario).map(|()| scenario)) {
                Err(error) if is_remote && error.kind == ErrorKind::System => {
                    if !std::mem::replace(&mut has_warned, true) {
                        self.observer.on_warning(&format!("{}; the next season waits for it", error.message));
                    }
                    thread::sleep(DRAW_RETRY_INTERVAL);
                }
                result => return result.map(Some),
            }
        }
        Ok(None)
    }

    /// Writes all that can be written, whatever has failed or fails now.
    fn finish(mut self, stop: Result<StopReason>) -> JobResult {
        self.look_ahead = None;
        let mut errors = Vec::from_iter(stop.clone().err());
        let stop = stop.unwrap_or(StopReason::Interrupted);
        let summary = thread::scope(|scope| {
            // In a large world the checksum is slow too, and Ctrl-C waits for both it and the snapshot.
            let summary_thread = scope.spawn(|| build_summary(&self.run, stop));
            // Before the genebank, since a scheduler's SIGKILL may not wait for a locked one.
            if let Some(output) = &mut self.output {
                errors.extend(output.write_snapshot(&self.run, &self.bank.list_unsent(), self.seasons).err());
            }
            summary_thread.join().expect("building a summary does not panic")
        });
        self.store_final_scenario();
        self.update_species_index(SpeciesIndex::add_run);
        let mut bank_stats = None;
        if let BankSink::Writer(writer) = &self.bank {
            match writer.finish() {
                Ok(stats) => {
                    bank_stats = Some(stats);
                    self.forward_warnings();
                }
                Err(error) => errors.push(self.add_remedy(error)),
            }
        }
        let mut is_saved = false;
        if let Some(path) = &self.job.save {
            let job_state = JobState::from_seasons(self.seasons).encode();
            let bytes = self.run.encode_snapshot(&self.bank.list_unsent(), &job_state);
            match write_atomically(path, |out| out.write_all(&bytes)) {
                Ok(()) => is_saved = true,
                Err(error) => errors.push(error),
            }
        }

        let (end, next_seasons) = self.seasons.end_season(&self.run, stop);
        let mut result = JobResult {
            summary,
            season: end.season,
            last_season: self.last_season,
            world_count: self.world_count,
            draw_from_command: self.offer_draw_from(&end),
            bank: bank_stats,
            reproduce: self.format_reproduce_command("none"),
            advice: self.last_season.and(next_seasons.build_advice()),
            archive: self.get_archive(),
            output_directory: self.output.as_ref().map(|output| output.path().into()),
            is_saved,
            errors: Vec::new(),
            run: self.run,
        };
        if let Some(output) = &mut self.output {
            errors.extend(output.finish(&result.run, &end, &result).err());
            for warning in &output.warnings {
                self.observer.on_warning(warning);
            }
        }
        // A failed directory or genebank gives the same error at each step; the last has the fullest help.
        for error in errors {
            result.errors.retain(|earlier| earlier.message != error.message);
            result.errors.push(error);
        }
        result
    }

    /// Unless a preset and a seed decide the run, its source could change after the command is printed.
    fn store_final_scenario(&mut self) {
        let is_decided_by_seed = self.is_built_in && self.seasons.completed_count == 0;
        if self.scenario_path.is_some() || is_decided_by_seed && matches!(self.bank, BankSink::Absent { .. })
        {
            return;
        }
        match store_scenario(&self.job.bank, self.run.scenario()) {
            Ok(path) => self.scenario_path = Some(path),
            Err(error) => self.observer.on_warning(&format!(
                "{}; the command to reproduce this run works only while its source and draw stay the same",
                error.message
            )),
        }
    }

    fn update_species_index(&mut self, update: impl FnOnce(&SpeciesIndex, &Run) -> Result<()>) {
        if let Some(Err(error)) = self.species_index.as_ref().map(|index| update(index, &self.run)) {
            self.species_index = None;
            self.observer
                .on_warning(&format!("{}; other commands may not find this run's species", error.message));
        }
    }

    fn format_reproduce_command(&self, bank: &str) -> String {
        match &self.scenario_path {
            Some(path) => format_scenario_command(path, &self.run, bank),
            None => format_source_command(
                self.job,
                &self.run,
                self.seasons.current_season(),
                self.first_seed,
                bank,
            ),
        }
    }

    /// A command that takes the species of a stalled world elsewhere, if the genebank has them.
    fn offer_draw_from(&self, end: &SeasonEnd) -> Option<String> {
        let is_stalled = end.diagnosis.as_ref().is_some_and(|it| it.fate == TerminationKind::Stalled);
        let BankSink::Writer(writer) = &self.bank else { return None };
        let has_species = self.run.scenario().is_drawn() || self.run.episode_counts().saved > 0;
        let is_banked = has_species && writer.get_status().last_error.is_none();
        (is_stalled && is_banked).then(|| format_draw_from_command(self.job, &self.run))?
    }

    fn add_remedy(&self, error: BankError) -> Error {
        let remedy = match self.output {
            Some(_) => "repeat this command".into(),
            None => format!("run `{}`", self.format_reproduce_command(&self.job.bank.to_string())),
        };
        let mut help = error.help.as_ref().map(|help| format!("{help}\n")).unwrap_or_default();
        help += "nothing in the genebank is harmed, but it lacks some of this run's reports";
        Error::from(error).help(format!("{help}; to send them, {remedy}"))
    }

    fn forward_warnings(&mut self) {
        if let Some(output) = &mut self.output {
            for warning in output.warnings.drain(..) {
                self.observer.on_warning(&warning);
            }
        }
        let BankSink::Writer(writer) = &self.bank else { return };
        let failure = writer.get_status().describe_failure();
        let warning = failure.map(|error| match error.help {
            Some(help) => format!("{}; {help}", error.message),
            None => error.message,
        });
        if let Some(message) = warning.as_ref().filter(|_| warning != self.last_bank_warning) {
            self.observer.on_warning(message);
        }
        self.last_bank_warning = warning;
    }

    fn is_interrupted(&self) -> bool {
        self.interrupt.load(Ordering::Relaxed)
    }
}
