//! The sink that makes the rows of the records, for an output directory or for memory.
//!
//! Its state changes only at events and at ticks that follow from the run, so the rows never depend on
//! where a batch ended.

use std::collections::{BTreeMap, HashSet};

use refugium_animals::{Episode, Event, EventKind};
use refugium_scenario::Result;
use refugium_simulation::events::RunEvents;
use refugium_simulation::rank::get_rank_key;
use refugium_simulation::sink::{RunSink, RunView};
use refugium_simulation::tasks::TaskSample;

use super::groups::{build_family_rows, build_region_rows, build_task_rows};
use super::names::NameCache;
use super::persistence::{PERSISTENCE_CHECK_INTERVAL, TIME_POINT_GENERATIONS};
use super::resolution::Sampling;
use super::rows::{
    AbundanceRow, CladeRow, EarlierRows, EventRow, GenomeRow, PhylogenyRow, ResolutionRow, TASK_EVENT, Tables,
};
use super::stats::{DESCENT_COLUMNS, StatValue, StatsEncoder, StatsRow, list_stats_columns};
use crate::stored::format_v2::{PersistenceState, RecorderState};

/// `on_sample` is called at least this often, so that pruning and a budget do not wait for a rare row.
const CHECK_INTERVAL: u64 = 10_000;
/// `abundance.csv` has the leader and the species with at least 1% of the population, up to this many.
const MAX_ABUNDANCE_ROWS: usize = 16;
/// A clade has at least the population divided by this.
const MAX_CLADE_ROWS: u64 = 32;

#[derive(Clone)]
pub(crate) struct Recorder {
    pub sampling: Sampling,
    pub state: RecorderState,
    /// The owner may take these at any time between two calls.
    pub tables: Tables,
    names: NameCache,
    /// The tasks that were first performed up to this tick need no `task` row any more.
    last_task_tick: u64,
    /// For [`RunSink::take_marks`].
    new_marks: Option<Vec<u32>>,
}

impl Recorder {
    /// Continues from `state`, or begins `season` if that is another than the state's.
    pub fn new(sampling: Sampling, state: RecorderState, run: RunView, season: u64) -> Recorder {
        let mut recorder = Recorder {
            sampling,
            state,
            tables: Tables::default(),
            names: NameCache::default(),
            last_task_tick: run.tick(),
            new_marks: None,
        };
        if recorder.state.season != season {
            recorder.begin_season(run, season);
        } else if recorder.state.interval == 0 {
            recorder.update_resolution(run);
        }
        recorder
    }

    pub fn begin_season(&mut self, run: RunView, season: u64) {
        self.state.season = season;
        self.state.last_check_tick = None;
        self.state.last_row_tick = None;
        self.state.leader = None;
        let sample = run.sample();
        self.state.previous_totals = StatsEncoder::starting_at(&sample).previous_totals;
        self.state.previous_births = sample.births;
        self.state.previous_parent_age_sum = run.get_parent_age_sum().unwrap_or(0);
        self.state.persistence = PersistenceState::default();
        self.state.phylogeny.begin_season();
        self.names = NameCache::default();
        self.last_task_tick = run.tick();
        self.update_resolution(run);
        // A run from a snapshot has episodes already. Those whose parent is gone become roots.
        let episodes: BTreeMap<_, _> =
            run.episodes_with_traced().map(|(_, traced)| (traced.id, traced)).collect();
        let mut rows = Tables::default();
        for episode in episodes.values() {
            let parent = episode.parent.filter(|parent| episodes.contains_key(parent));
            self.insert_episode(run, episode, parent, false, &mut rows);
        }
        self.append_rows(rows);
    }

    /// Adds the season's last rows, and those of the living.
    pub fn end_season(&mut self, run: RunView) {
        self.list_living(run);
        let mut rows = Tables::default();
        if self.state.last_row_tick != Some(run.tick()) {
            self.add_sample_rows(run, false, &mut rows);
        }
        rows.phylogeny = self.build_living_rows(run);
        self.append_rows(rows);
    }

    /// As [`Recorder::end_season`], but at full detail. A resumed run replaces these rows.
    pub fn end_run(&mut self, run: RunView) {
        self.state.min_peak = 0;
        self.end_season(run);
    }

    /// The rows of the listed episodes that are alive.
    pub fn build_living_rows(&mut self, run: RunView) -> Vec<PhylogenyRow> {
        let mut rows = Vec::new();
        for episode in run.episodes() {
            if episode.traced && self.is_listed(episode) {
                rows.push(self.build_phylogeny_row(run, episode));
            }
        }
        rows
    }

    /// The rows of all living episodes, and of those of their ancestors that are not listed yet, as far back as the
    /// world knows them.
    pub fn into_living_lines(mut self, run: RunView) -> Vec<PhylogenyRow> {
        let mut rows = Vec::new();
        // Parents come first.
        for episode in run.list_retained_episodes() {
            let is_new = !episode.traced || !self.is_listed(episode);
            if !episode.traced {
                self.state.phylogeny.insert_episode(episode, episode.parent);
            }
            self.state.phylogeny.list_episode(self.state.phylogeny.get_id(episode));
            if is_new || episode.ended.is_none() {
                rows.push(self.build_phylogeny_row(run, episode));
            }
        }
        rows
    }

    pub fn list_stats_columns(&self, run: RunView) -> Vec<&'static str> {
        let mut columns = list_stats_columns(&run.sample());
        if run.get_parent_age_sum().is_some() && !self.state.lacks_descent_columns {
            columns.extend(DESCENT_COLUMNS);
        }
        columns
    }

    fn append_rows(&mut self, rows: Tables) {
        self.state.estimated_bytes += rows.estimate_bytes();
        self.tables.append(rows);
    }

    fn update_resolution(&mut self, run: RunView) {
        let state = &mut self.state;
        let (every, min_peak) =
            self.sampling.choose_resolution(run.scenario().world, state.estimated_bytes, run.tick());
        if (every, min_peak) == (state.interval, state.min_peak) {
            return;
        }
        let is_after_thinning = state.interval == 0 && state.was_thinned;
        let earlier_rows = if is_after_thinning { EarlierRows::Thinned } else { EarlierRows::Complete };
        self.tables.resolution.push(ResolutionRow {
            season: state.season,
            tick: run.tick(),
            every,
            min_peak,
            earlier_rows,
        });
        state.interval = every;
        state.min_peak = min_peak;
    }

    fn is_listed(&self, episode: &Episode) -> bool {
        self.state.phylogeny.get_node(self.state.phylogeny.get_id(episode)).is_listed
    }

    /// Returns whether `episode` is listed now.
    fn list_if_large(&mut self, episode: &Episode) -> bool {
        if episode.peak >= self.state.min_peak {
            self.state.phylogeny.list_episode(self.state.phylogeny.get_id(episode));
        }
        self.is_listed(episode)
    }

    fn list_living(&mut self, run: RunView) {
        for episode in run.episodes() {
            if episode.traced {
                self.list_if_large(episode);
            }
        }
    }

    /// An episode that `is_required` is listed whatever its peak.
    fn insert_episode(
        &mut self,
        run: RunView,
        episode: &Episode,
        parent: Option<u64>,
        is_required: bool,
        rows: &mut Tables,
    ) {
        let is_new = self.state.phylogeny.insert_episode(episode, parent);
        if is_new && is_required {
            self.state.phylogeny.list_episode(self.state.phylogeny.get_id(episode));
        }
        if is_new && self.list_if_large(episode) && episode.ended.is_some() {
            rows.phylogeny.push(self.build_phylogeny_row(run, episode));
        }
    }

    fn build_phylogeny_row(&mut self, run: RunView, episode: &Episode) -> PhylogenyRow {
        let id = self.state.phylogeny.get_id(episode);
        let parent = self.state.phylogeny.get_node(id).listed_parent;
        let family = self.names.get_family_name(run, episode.family);
        let mut row = PhylogenyRow::from_episode(episode, parent, self.state.season, family);
        row.id = id;
        row
    }

    fn build_event_row(&self, name: &str, tick: u64, episode: &Episode) -> EventRow {
        EventRow {
            season: self.state.season,
            tick,
            event: name.into(),
            count: episode.peak.into(),
            score: 0,
            episode: episode.traced.then(|| self.state.phylogeny.get_id(episode)),
            species: Some(episode.genome.id().to_string()),
            detail: None,
        }
    }

    /// The first performances since the last call, earliest first.
    fn take_new_tasks(&mut self, run: RunView) -> Vec<TaskSample> {
        let previous_tick = std::mem::replace(&mut self.last_task_tick, run.tick());
        let mut tasks = run.sample_tasks().unwrap_or_default();
        tasks.retain(|task| task.first_tick > previous_tick);
        tasks.sort_by_key(|task| task.first_tick);
        tasks
    }

    /// The first performer is listed however small its episode is.
    fn add_task_row(&mut self, task: &TaskSample, rows: &mut Tables) {
        let id = self.state.phylogeny.id_offset + task.first_episode;
        self.state.phylogeny.list_episode(id);
        rows.events.push(EventRow {
            season: self.state.season,
            tick: task.first_tick,
            event: TASK_EVENT.into(),
            count: 1,
            score: 0,
            episode: Some(id),
            species: Some(task.first_species.to_string()),
            detail: Some(task.name.into()),
        });
    }

    /// Adds `events` and the first performances among them in order of time, so that no batch's end shows.
    fn add_species_events(&mut self, run: RunView, events: &RunEvents, rows: &mut Tables) {
        let mut report_count = events.batches.iter().map(|batch| batch.reports.len()).sum();
        let mut tasks = self.take_new_tasks(run);
        for (index, event) in events.species.iter().enumerate() {
            let is_earlier = |task: &mut TaskSample| {
                let is_performer = task.first_episode == event.episode.id && event.kind != EventKind::Traced;
                task.first_tick < event.tick + u64::from(is_performer)
            };
            for task in tasks.extract_if(.., is_earlier) {
                self.add_task_row(&task, rows);
            }
            // A first performer is traced right after its parent species, whose genome shows the mutations.
            let is_first_performer = |next: &Event| {
                let is_child =
                    next.kind == EventKind::Traced && next.episode.parent == Some(event.episode.id);
                is_child
                    && tasks
                        .iter()
                        .any(|task| (task.first_episode, task.first_tick) == (next.episode.id, next.tick))
            };
            let next_event = events.species.get(index + 1).filter(|next| next.tick == event.tick);
            if event.kind == EventKind::Traced {
                let is_required = next_event.is_some_and(is_first_performer);
                self.insert_episode(run, &event.episode, event.episode.parent, is_required, rows);
            } else {
                self.add_species_event(run, event, &mut report_count, rows);
            }
        }
        for task in tasks {
            self.add_task_row(&task, rows);
        }
    }

    /// `report_count` is the number of reports still to match. Scoring only ever ends, so the reports
    /// are those of the first events.
    fn add_species_event(
        &mut self,
        run: RunView,
        event: &Event,
        report_count: &mut usize,
        rows: &mut Tables,
    ) {
        let episode = &event.episode;
        let (name, score) = match event.kind {
            EventKind::Traced => return,
            EventKind::Saved => ("saved", Some(0)),
            EventKind::Succeeded => ("succeeded", Some(1)),
            EventKind::Extinct => ("extinct", episode.on_record.then_some(-1)),
            EventKind::Removed => ("removed", None),
        };
        let score = score.filter(|_| *report_count > 0);
        *report_count -= usize::from(score.is_some());
        let is_listed = self.list_if_large(episode);
        if is_listed && episode.on_record {
            rows.events.push(EventRow {
                score: score.unwrap_or(0),
                ..self.build_event_row(name, event.tick, episode)
            });
        }
        if matches!(event.kind, EventKind::Extinct | EventKind::Removed) {
            self.state.phylogeny.mark_ended(self.state.phylogeny.get_id(episode));
            if is_listed {
                rows.phylogeny.push(self.build_phylogeny_row(run, episode));
            }
        }
    }

    /// Unless `may_list`, only the leader is added to the phylogeny. Every season has a first and a last
    /// sample, so those must be small for many seasons to be.
    fn add_sample_rows(&mut self, run: RunView, may_list: bool, rows: &mut Tables) {
        let (season, tick, population) = (self.state.season, run.tick(), run.population());
        let families = run.sample_families();
        rows.stats.push(self.build_stats_row(run, families.len()));
        self.state.last_row_tick = Some(tick);
        rows.tasks.extend(build_task_rows(run, season));
        rows.regions.extend(build_region_rows(run, season));
        rows.families.extend(build_family_rows(run, season, families, &mut self.names));

        let mut episodes = Vec::new();
        let mut traced_populations = BTreeMap::new();
        for (episode, traced) in run.episodes_with_traced() {
            *traced_populations.entry(self.state.phylogeny.get_id(traced)).or_default() +=
                u64::from(episode.population);
            episodes.push(episode);
        }
        let get_rank = |episode: &&Episode| get_rank_key(episode.population.into(), episode.id);
        let Some(leader) = episodes.iter().copied().min_by_key(get_rank) else { return };
        self.add_leader_row(tick, leader, rows);
        self.add_genome_rows(run, leader, &episodes, rows);

        let is_numerous =
            |episode: &Episode| episode.id == leader.id || u64::from(episode.population) * 100 >= population;
        episodes.retain(|episode| episode.traced && is_numerous(episode));
        episodes.sort_unstable_by_key(get_rank);
        for episode in episodes.into_iter().take(MAX_ABUNDANCE_ROWS) {
            if may_list || self.is_listed(episode) {
                let id = self.state.phylogeny.get_id(episode);
                self.state.phylogeny.list_episode(id);
                let species = self.names.get_species_name(episode).into();
                rows.abundance.push(AbundanceRow {
                    season,
                    tick,
                    episode: id,
                    species,
                    population: episode.population,
                });
            }
        }
        let min_population = population.div_ceil(MAX_CLADE_ROWS);
        for (episode, population) in
            self.state.phylogeny.group_into_clades(traced_populations, min_population, may_list)
        {
            rows.clades.push(CladeRow { season, tick, episode, population });
        }
    }

    fn build_stats_row(&mut self, run: RunView, family_count: usize) -> StatsRow {
        let (state, sample) = (&mut self.state, run.sample());
        let mut encoder = StatsEncoder { previous_totals: std::mem::take(&mut state.previous_totals) };
        let mut row = encoder.encode_sample(&sample, state.season);
        state.previous_totals = encoder.previous_totals;
        if let Some(parent_age_sum) = run.get_parent_age_sum().filter(|_| !state.lacks_descent_columns) {
            let birth_count = sample.births.saturating_sub(state.previous_births);
            let age_sum = parent_age_sum.saturating_sub(state.previous_parent_age_sum);
            let generation_time = (birth_count > 0).then(|| age_sum as f64 / birth_count as f64);
            row.extend([StatValue::Count(family_count as u64), StatValue::Mean(generation_time)]);
            state.previous_births = sample.births;
            state.previous_parent_age_sum = parent_age_sum;
        }
        row
    }

    /// `rows` must have this tick's regions, and no others.
    fn add_genome_rows(&mut self, run: RunView, leader: &Episode, living: &[&Episode], rows: &mut Tables) {
        let region_leaders: HashSet<&str> =
            rows.regions.iter().filter_map(|row| row.leader.as_deref()).collect();
        let min_population = rows.regions.iter().filter_map(|row| row.leader_population).min();
        for &episode in living {
            let may_lead_region = min_population.is_some_and(|min| u64::from(episode.population) >= min);
            if (episode.id != leader.id && !may_lead_region) || (episode.traced && self.is_listed(episode)) {
                continue;
            }
            let species = self.names.get_species_name(episode);
            if episode.id == leader.id || region_leaders.contains(species) {
                rows.genomes.push(GenomeRow {
                    season: self.state.season,
                    tick: run.tick(),
                    species: species.into(),
                    family: self.names.get_plain_family_name(run, episode.family),
                    genome: episode.genome.clone(),
                });
            }
        }
    }

    /// The ticks between two calls of `on_sample`, unless rows are more frequent.
    fn get_check_interval(&self) -> u64 {
        if self.state.persistence.has_pending_cohort() { PERSISTENCE_CHECK_INTERVAL } else { CHECK_INTERVAL }
    }

    /// Time points thin out as the rows do, but not for `--every`.
    fn check_persistence(&mut self, run: RunView) {
        let mut spacing = TIME_POINT_GENERATIONS;
        if let Sampling::Adaptive { .. } = self.sampling {
            spacing *= (self.state.interval / run.scenario().world.info().default_sample_interval).max(1);
        }
        let mut rows = Tables::default();
        let RecorderState { persistence, season, .. } = &mut self.state;
        self.new_marks =
            persistence.check_cohorts(run, *season, spacing, &mut self.names, &mut rows.persistence);
        self.append_rows(rows);
    }

    fn add_leader_row(&mut self, tick: u64, leader: &Episode, rows: &mut Tables) {
        if leader.traced {
            self.state.phylogeny.list_episode(self.state.phylogeny.get_id(leader));
        }
        if self.state.leader.replace(leader.id) != Some(leader.id) {
            rows.events.push(EventRow {
                count: leader.population.into(),
                ..self.build_event_row("leader", tick, leader)
            });
        }
    }
}

impl RunSink for Recorder {
    fn next_sample_tick(&self) -> u64 {
        let Some(tick) = self.state.last_check_tick else { return 0 };
        (tick + 1)
            .next_multiple_of(self.state.interval)
            .min((tick + 1).next_multiple_of(self.get_check_interval()))
    }

    fn on_events(&mut self, run: RunView, events: &RunEvents) -> Result<()> {
        let mut rows = Tables::default();
        self.add_species_events(run, events, &mut rows);
        for applied in &events.applied {
            rows.events.push(EventRow {
                season: self.state.season,
                tick: applied.tick,
                event: applied.action.clone(),
                count: applied.affected,
                detail: Some(applied.description.clone()),
                ..EventRow::default()
            });
        }
        rows.events.sort_by_key(|row| row.tick);
        self.append_rows(rows);
        Ok(())
    }

    fn on_sample(&mut self, run: RunView) -> Result<()> {
        let is_first = self.state.last_check_tick.replace(run.tick()).is_none();
        if is_first || run.tick().is_multiple_of(self.state.interval) {
            let mut rows = Tables::default();
            self.add_sample_rows(run, !is_first, &mut rows);
            self.append_rows(rows);
            self.update_resolution(run);
        }
        let is_check_due = is_first || run.tick().is_multiple_of(self.get_check_interval());
        if is_check_due && run.scenario().world.info().has_animals {
            self.check_persistence(run);
        }
        self.state.phylogeny.prune_if_due(run);
        Ok(())
    }

    fn take_marks(&mut self) -> Option<Vec<u32>> {
        self.new_marks.take()
    }
}
