//! The records of each season, from a run's output directory.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use indexmap::IndexSet;
use refugium_ancestry::modes::{Modes, ModesOptions};
use refugium_ancestry::origins::OriginIndex;
use refugium_history::names::SpeciesNames;
use refugium_runner::job::get_draw_lag;
use refugium_runner::output_directory::reader::OutputReader;
use refugium_runner::records::groups::RegionRow;
use refugium_runner::records::persistence::PersistenceRow;
use refugium_runner::records::rows::{
    AbundanceRow, CladeRow, EarlierRows, EventRow, PhylogenyRow, ResolutionRow, SeasonRow, TASK_EVENT,
};
use refugium_scenario::resolved::Scenario;
use refugium_scenario::{Error, Result};
use refugium_simulation::diagnosis::{Diagnosis, diagnose_run};
use refugium_simulation::run::Run;
use refugium_simulation::sample::Sample;
use refugium_workshop::contest::CancellationToken;
use serde::Deserialize;

use super::records::{Census, Coverage, FIRST_SYNTHETIC_ID, Phylogeny, Picture, SeasonRecords, Termination};
use super::task_overview::TaskOverview;
use super::task_tables::TaskTables;

pub struct RunTables {
    /// Of the first season.
    pub scenario: Scenario,
    pub ended_seasons: Vec<SeasonRow>,
    /// It exists while the run is stopped.
    pub summary: Option<serde_json::Value>,
    pub world_count: u64,
    reader: OutputReader,
    samples: BTreeMap<u64, Vec<Sample>>,
    abundance: Vec<AbundanceRow>,
    clades: Vec<CladeRow>,
    tasks: TaskTables,
    regions: Vec<RegionRow>,
    resolution: Vec<ResolutionRow>,
    events: Vec<EventRow>,
    phylogeny: Vec<PhylogenyRow>,
    persistence: Vec<PersistenceRow>,
    snapshot: Option<Run>,
}

impl RunTables {
    pub fn read(path: &Path) -> Result<RunTables> {
        let reader = OutputReader::open(path)?;
        let scenario = reader.read_scenario(1)?;
        // In this order, a run in progress has all the rows of each season that has ended.
        let (summary, ended_seasons) = (reader.read_summary(), reader.read_seasons()?);
        let events = reader.read_events()?;
        Ok(RunTables {
            summary,
            ended_seasons,
            world_count: reader.world_count(),
            samples: reader.read_samples(scenario.world)?,
            abundance: reader.read_abundance()?,
            clades: reader.read_clades()?,
            tasks: TaskTables::new(reader.read_tasks()?, &events),
            regions: reader.read_regions()?,
            resolution: reader.read_resolution()?,
            events,
            phylogeny: reader.read_phylogeny()?,
            persistence: reader.read_persistence()?,
            snapshot: Picture::is_small_enough(&scenario)
                .then(|| Some(reader.read_last_snapshot(&mut |_| {}).ok()?.run))
                .flatten(),
            scenario,
            reader,
        })
    }

    /// The seasons that have samples. Fails if there are none, or if one of `requested` is not among them.
    pub fn list_seasons(&self, path: &Path, requested: &[u64]) -> Result<Vec<u64>> {
        let recorded: Vec<u64> = self.samples.keys().copied().collect();
        let (Some(first), Some(last)) = (recorded.first(), recorded.last()) else {
            return Err(
                Error::input(format!("{} has no records yet", path.display())).help("try again in a moment")
            );
        };
        if let Some(season) = requested.iter().find(|season| !recorded.contains(season)) {
            return Err(Error::input(format!("{} has no records of season {season}", path.display()))
                .help(format!("its records go from season {first} to season {last}")));
        }
        Ok(recorded)
    }

    pub fn get_summary_text(&self, key: &str) -> Option<String> {
        Some(self.summary.as_ref()?[key].as_str()?.into())
    }

    /// Call it before any season is taken.
    pub fn build_task_overview(&self) -> TaskOverview {
        let load_names = |season| {
            self.reader.read_scenario(season).map(|it| SpeciesNames::from_scenario(&it)).unwrap_or_default()
        };
        TaskOverview::new(
            &self.tasks,
            &self.samples,
            &self.ended_seasons,
            &self.phylogeny,
            get_draw_lag(self.world_count),
            load_names,
        )
    }

    pub fn compute_modes(&self, season: u64, options: &ModesOptions) -> Result<Option<Modes>> {
        if !self.scenario.world.info().has_animals {
            return Ok(None);
        }
        let rows: Vec<_> = self.persistence.iter().filter(|row| row.season == season).cloned().collect();
        let scenario = self.reader.read_scenario(season).unwrap_or_else(|_| self.scenario.clone());
        Modes::from_rows(&rows, &scenario, options, &CancellationToken::default()).map(Some)
    }

    /// Returns each season only once.
    pub fn take_season(&mut self, season: u64) -> Option<SeasonRecords> {
        let samples = self.samples.remove(&season)?;
        let scenario = self.reader.read_scenario(season).ok();
        let end = self.ended_seasons.iter().find(|row| row.season == season);
        let seed = end.map(|row| row.seed).or(scenario.as_ref().map(|scenario| scenario.seed));
        let snapshot =
            self.snapshot.as_ref().filter(|run| Some(run.scenario().seed) == seed && run.tick() > 0);
        let abundance: Vec<_> = self.abundance.iter().filter(|row| row.season == season).collect();
        let mut events: Vec<_> = self
            .events
            .iter()
            .filter(|row| row.season == season && row.event != TASK_EVENT)
            .cloned()
            .collect();

        let mut phylogeny = Phylogeny::new(
            self.phylogeny.iter().filter(|row| row.season == season).cloned(),
            scenario.as_ref().map(SpeciesNames::from_scenario).unwrap_or_default(),
        );
        phylogeny.origins = trace_origins(&self.phylogeny, season);
        fill_leader_episodes(&mut events, &phylogeny);
        let clades = self.clades.iter().filter(|row| row.season == season);
        let mut records = SeasonRecords {
            season,
            tasks: self.tasks.list_tasks(season, &samples),
            region_populations: self.list_region_populations(season, &samples),
            seed,
            censuses: build_censuses(&samples, &abundance, clades, end.is_some()),
            coverage: self.get_coverage(season, samples[0].tick),
            samples,
            abundance: BTreeMap::new(),
            leader_changes: Vec::new(),
            end_leader_name: None,
            phylogeny,
            timed_events: events.iter().filter_map(|row| Some((row.tick, row.detail.clone()?))).collect(),
            termination: match end {
                Some(end) => {
                    self.get_diagnosis(season).map(Termination::from).or_else(|| Termination::from_row(end))
                }
                None => snapshot.and_then(diagnose_run).map(Termination::from),
            },
            picture: snapshot.and_then(Picture::from_run),
        };
        let leader_rows = events.iter().filter(|row| row.event == "leader");
        let leader_counts =
            leader_rows.filter_map(|row| Some((row.episode?, row.tick, row.count, row.species.as_ref()?)));
        let counts = abundance.iter().map(|row| (row.episode, row.tick, row.population.into(), &row.species));
        for (episode, tick, count, name) in counts.chain(leader_counts) {
            records.abundance.insert((episode, tick), count);
            if !records.phylogeny.rows.contains_key(&episode) {
                records.phylogeny.unlisted_names.entry(episode).or_insert_with(|| name.clone());
            }
        }
        // If the row that began the first lead is deleted, `abundance.csv` may still show who led: it lists
        // the largest first, and leaves out only species that never reached `save_at`.
        let save_at = self.scenario.rules.animals().map_or(0, |rules| rules.save_at);
        let first_leader =
            abundance.first().filter(|row| records.coverage.is_start_deleted && row.population >= save_at);
        records.leader_changes = list_leader_changes(&records, &events, first_leader.copied());
        set_end_leader(&mut records, end);
        Some(records)
    }

    fn list_region_populations(&self, season: u64, samples: &[Sample]) -> Vec<Vec<u32>> {
        let mut populations = HashMap::<u64, Vec<u32>>::new();
        for row in self.regions.iter().filter(|row| row.season == season) {
            populations.entry(row.tick).or_default().push(row.population as u32);
        }
        samples.iter().map(|sample| populations.remove(&sample.tick).unwrap_or_default()).collect()
    }

    fn get_coverage(&self, season: u64, first_tick: u64) -> Coverage {
        let mut coverage = Coverage::default();
        for (index, row) in self.resolution.iter().enumerate() {
            match row.earlier_rows {
                EarlierRows::Complete => {}
                EarlierRows::Deleted => coverage.is_start_deleted |= row.season == season && row.tick > 0,
                EarlierRows::Thinned => coverage.is_thinned |= row.season >= season,
            }
            let next_row = self.resolution.get(index + 1);
            if row.season <= season
                && next_row.is_none_or(|next| (next.season, next.tick) > (season, first_tick))
            {
                coverage.min_peak = coverage.min_peak.max(row.min_peak.into());
            }
        }
        // Release 0.1.0 deleted a `leader` row only after every other row about a species, so none is missing
        // after the earliest such row that remains.
        let earliest = self.events.iter().find(|row| row.episode.is_some() && row.event != "leader");
        coverage.may_lack_leaders =
            coverage.is_thinned && (first_tick > 0 || earliest.is_none_or(|row| row.season >= season));
        coverage
    }

    fn get_diagnosis(&self, season: u64) -> Option<Diagnosis> {
        let summary = self.summary.as_ref().filter(|summary| summary["season"] == season)?;
        Diagnosis::deserialize(&summary["diagnosis"]).ok()
    }
}

/// A `leader` row has no episode if its species was not in the phylogeny at that tick. It may have joined later.
fn fill_leader_episodes(events: &mut [EventRow], phylogeny: &Phylogeny) {
    let mut rows_by_species = HashMap::<&str, Vec<&PhylogenyRow>>::new();
    for row in phylogeny.rows.values() {
        rows_by_species.entry(&row.species).or_default().push(row);
    }
    let mut unlisted_species = IndexSet::new();
    for event in events.iter_mut().filter(|row| row.event == "leader" && row.episode.is_none()) {
        let species = event.species.as_deref().unwrap_or_default();
        let mut rows = rows_by_species.get(species).into_iter().flatten();
        let row = rows
            .find(|row| (row.origin_time..row.destruction_time.unwrap_or(u64::MAX)).contains(&event.tick));
        event.episode = Some(match row {
            Some(row) => row.id,
            None => FIRST_SYNTHETIC_ID + unlisted_species.insert_full(species.to_owned()).0 as u64,
        });
    }
}

/// A lead lasts from its `leader` row to the next, or until the leader or the whole world dies.
fn list_leader_changes(
    records: &SeasonRecords,
    events: &[EventRow],
    first_leader: Option<&AbundanceRow>,
) -> Vec<(u64, Option<u64>)> {
    let mut changes = Vec::from_iter(first_leader.map(|row| (row.tick, Some(row.episode))));
    let first_tick = records.first_sample().tick;
    for row in events.iter().filter(|row| (first_tick..=records.last_sample().tick).contains(&row.tick)) {
        let is_about_leader = changes.last().is_some_and(|&(_, leader)| leader == row.episode);
        match row.event.as_str() {
            "leader" => changes.push((row.tick, row.episode)),
            "extinct" | "removed" if is_about_leader => changes.push((row.tick, None)),
            _ => {}
        }
    }
    changes.extend(
        records.samples.iter().filter(|sample| sample.population == 0).map(|sample| (sample.tick, None)),
    );
    changes.sort_by_key(|&(tick, _)| tick);
    changes
}

/// `seasons.csv` decides. In the records of release 0.1.0, the last `leader` row may name another species.
fn set_end_leader(records: &mut SeasonRecords, end: Option<&SeasonRow>) {
    let phylogeny = &records.phylogeny;
    let mut leader = records.leader_changes.last().and_then(|&(_, leader)| leader);
    if let Some(SeasonRow { leader: Some(name), .. }) = end {
        let is_named = |episode: &u64| match phylogeny.rows.get(episode) {
            Some(row) => row.species == *name && row.destruction_time.is_none(),
            None => phylogeny.unlisted_names.get(episode) == Some(name),
        };
        leader = leader.into_iter().chain(phylogeny.rows.keys().copied()).find(is_named);
        records.leader_changes.push((records.last_sample().tick, leader));
    }
    let recorded_name = end.and_then(|row| row.leader.clone());
    records.end_leader_name = leader.map(|episode| phylogeny.get_name(episode)).or(recorded_name);
}

/// See [`Phylogeny::origins`]. A lineage continues through each founder to where its species first arose.
fn trace_origins(phylogeny: &[PhylogenyRow], season: u64) -> BTreeMap<u64, Vec<PhylogenyRow>> {
    let index = OriginIndex::new(phylogeny.iter().filter(|row| row.season < season));
    let mut origins = BTreeMap::new();
    for row in phylogeny.iter().filter(|row| row.season == season) {
        if let Some(origin) = index.find_origin(row) {
            origins.insert(row.id, index.trace_line(origin).into_iter().cloned().collect());
        }
    }
    origins
}

/// From `clades`, or from `abundance` where release 0.1.0 wrote the records. A tick has no rows there if no
/// species was large, but also if that table is more thinned, or less flushed, than `stats.csv`.
fn build_censuses<'a>(
    samples: &[Sample],
    abundance: &[&AbundanceRow],
    clades: impl Iterator<Item = &'a CladeRow>,
    has_ended: bool,
) -> Vec<Census> {
    let mut counts = BTreeMap::<u64, Vec<(u64, u64)>>::new();
    for row in clades {
        counts.entry(row.tick).or_default().extend(row.episode.map(|episode| (episode, row.population)));
    }
    let first_clade_tick = counts.keys().next().copied().unwrap_or(u64::MAX);
    for row in abundance.iter().filter(|row| row.tick < first_clade_tick) {
        counts.entry(row.tick).or_default().push((row.episode, row.population.into()));
    }
    let ticks: Vec<u64> = counts.keys().copied().collect();
    let inner_ticks = ticks.get(1..ticks.len().saturating_sub(1)).unwrap_or_default();
    let interval = inner_ticks.windows(2).map(|pair| pair[1] - pair[0]).min().unwrap_or(1);
    // The last tick's rows may be incomplete while the run writes them.
    let end_tick = ticks.last().copied().filter(|_| !has_ended && ticks.len() > 1).unwrap_or(u64::MAX);
    let mut censuses = Vec::new();
    for &Sample { tick, population, .. } in samples.iter().take_while(|sample| sample.tick < end_tick) {
        let has_no_large_species = tick < first_clade_tick && tick.is_multiple_of(interval);
        if counts.contains_key(&tick) || has_no_large_species || population == 0 {
            censuses.push(Census { tick, population, counts: counts.remove(&tick).unwrap_or_default() });
        }
    }
    censuses
}
