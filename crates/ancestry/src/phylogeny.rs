//! One season's phylogeny, with the line of every living animal.
//!
//! `phylogeny.csv` leaves out species that never reached `save_at`. The last snapshot has the lines of those that
//! are alive. Whatever neither has comes from running the season again, which gives the same history.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::str::FromStr;

use refugium_genebank_model::draw::SampledSpecies;
use refugium_genome::Genome;
use refugium_runner::files::read_snapshot;
use refugium_runner::output_directory::reader::OutputReader;
use refugium_runner::recorded_run::RecordedRun;
use refugium_runner::records::names::{SpeciesQuery, build_sampled_species};
use refugium_runner::records::rows::PhylogenyRow;
use refugium_scenario::format::format_thousands;
use refugium_scenario::limit::Limit;
use refugium_scenario::resolved::Scenario;
use refugium_scenario::{Error, Result};
use refugium_simulation::rank::get_rank_key;
use refugium_simulation::run::Run;
use refugium_simulation::snapshot::Snapshot;

/// A replay needs no rows but the phylogeny's, and lists every episode at any fixed interval.
const REPLAY_ROW_INTERVAL: u64 = 1 << 40;

/// Called after each batch of a replay, with its tick and its last tick. An error ends the replay.
pub type ReplayProgress<'a> = &'a (dyn Fn(u64, u64) -> Result<()> + Sync);

/// Which episodes an export has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Selection {
    /// Both of the others.
    #[default]
    All,
    /// Those of `phylogeny.csv`.
    Saved,
    /// The living and their ancestors.
    Living,
}

pub struct Phylogeny {
    pub season: u64,
    /// The living are those of this tick.
    pub tick: u64,
    pub scenario: Scenario,
    /// This season's, by `id`.
    rows: BTreeMap<u64, PhylogenyRow>,
    /// The ids of [`Selection::Saved`]. `None` until `rows` is set, by the records or a replay.
    saved_ids: Option<HashSet<u64>>,
    recorded_ids: HashSet<u64>,
    has_living_lines: bool,
    is_replayed: bool,
    /// Of the earlier seasons, sorted by `id`.
    earlier_rows: Vec<PhylogenyRow>,
    /// The species that led at `tick`, or last before the world died out, if the records say so.
    leader_name: Option<String>,
    reader: Option<OutputReader>,
    /// Without a `reader`: see [`RecordedRun::iter_mentions`].
    mentions: Vec<(u64, Genome)>,
}

impl Phylogeny {
    /// `path` is an output directory or a snapshot. The default `season` is the last whose records name `species`,
    /// or else that of the last snapshot.
    pub fn read(path: &Path, season: Option<u64>, species: Option<&str>) -> Result<Phylogeny> {
        if path.is_dir() {
            return Phylogeny::read_directory(path, season, species);
        }
        if season.is_some() {
            return Err(Error::input(format!(
                "{} is no output directory, so it has no seasons",
                path.display()
            )));
        }
        let run = read_snapshot(path)?.run;
        Phylogeny::new(1, run.tick(), run.scenario().clone())
    }

    pub fn from_recorded_run(recorded: &RecordedRun) -> Result<Phylogeny> {
        let run = recorded.run();
        let mut phylogeny = Phylogeny::new(1, run.tick(), run.scenario().clone())?;
        phylogeny
            .set_rows(recorded.list_rows(|tables| &tables.phylogeny), Some(recorded.list_living_lines()));
        phylogeny.mentions = recorded.iter_mentions().map(|(tick, genome)| (tick, genome.clone())).collect();
        if run.world().population() == 0 {
            let mut events = recorded.list_rows(|tables| &tables.events).into_iter();
            phylogeny.leader_name = events.rfind(|row| row.event == "leader").and_then(|row| row.species);
        }
        Ok(phylogeny)
    }

    /// Parents come first. Replays the season if the records lack some of `selection`.
    pub fn select_rows(
        &mut self,
        selection: Selection,
        on_progress: ReplayProgress,
    ) -> Result<Vec<PhylogenyRow>> {
        if self.saved_ids.is_none() || (selection != Selection::Saved && !self.has_living_lines) {
            self.replay_season(on_progress)?;
        }
        let mut rows: Vec<_> = self.rows.values().cloned().collect();
        match (selection, &self.saved_ids) {
            (Selection::Saved, Some(saved_ids)) => rows.retain(|row| saved_ids.contains(&row.id)),
            (Selection::Living, _) => {
                let mut required_ids = HashSet::new();
                for row in rows.iter().rev() {
                    if row.population > 0 || required_ids.contains(&row.id) {
                        required_ids.extend(row.parent.into_iter().chain([row.id]));
                    }
                }
                rows.retain(|row| required_ids.contains(&row.id));
            }
            _ => {}
        }
        // A budget may have deleted a parent.
        for row in &mut rows {
            row.parent = row.parent.filter(|parent| self.rows.contains_key(parent));
        }
        Ok(rows)
    }

    /// Whether the output directory's `phylogeny.csv` is known to have the episode `id`.
    pub fn is_in_records(&self, id: u64) -> bool {
        self.recorded_ids.contains(&id)
    }

    /// Runs the season again up to `tick`, unless that has been done. Every line then starts at its founder, with no
    /// step left out. The ids stay those of the records.
    pub fn replay_season(&mut self, on_progress: ReplayProgress) -> Result<()> {
        if self.is_replayed {
            return Ok(());
        }
        let snapshot =
            Snapshot { run: Run::new(self.scenario.clone())?, unsent: Vec::new(), job_state: Vec::new() };
        let mut recorded = RecordedRun::new(snapshot, Some(Limit::new(REPLAY_ROW_INTERVAL)))?;
        while recorded.advance(self.tick)? {
            on_progress(recorded.run().tick(), self.tick)?;
        }
        let mut saved_rows = recorded.list_rows(|tables| &tables.phylogeny);
        let mut living_lines = recorded.list_living_lines();
        let id_offset = self.find_id_offset(&saved_rows)?;
        for row in saved_rows.iter_mut().chain(&mut living_lines) {
            row.season = self.season;
            row.parent.iter_mut().chain([&mut row.id]).for_each(|id| *id += id_offset);
        }
        self.set_rows(saved_rows, Some(living_lines));
        self.is_replayed = true;
        Ok(())
    }

    /// `name` is a whole name, an id or a founder's nickname.
    pub fn find_species(&mut self, name: &str, on_progress: ReplayProgress) -> Result<SampledSpecies> {
        let episode = self.find_episode(Some(name), on_progress)?;
        let row = self.get_row(episode);
        Ok(build_sampled_species(&self.scenario, row.genome.clone(), &row.family))
    }

    /// The id of the latest episode of the species `name`, or else of the leader. If the season has none on record,
    /// this may become the phylogeny at an earlier tick, when one lived.
    pub(crate) fn find_episode(&mut self, name: Option<&str>, on_progress: ReplayProgress) -> Result<u64> {
        if self.saved_ids.is_none() {
            self.replay_season(on_progress)?;
        }
        if name.is_none() && self.has_living_lines {
            let living = self.rows.values().filter(|row| row.population > 0);
            if let Some(leader) = living.min_by_key(|row| get_rank_key(row.population.into(), row.id)) {
                return Ok(leader.id);
            }
        }
        let Some(name) = name.map(String::from).or(self.leader_name.clone()) else {
            return Err(Error::input(format!("no animal lives at tick {}", format_thousands(self.tick))));
        };
        let not_found = Error::input(format!("season {} has no species called `{name}`", self.season));
        let query = parse_name(&name, &self.scenario).ok_or_else(|| {
            not_found.clone().help("give a whole name, such as Lomita-rusavex, an id or a founder's nickname")
        })?;
        if let Some(id) = self.find_latest_episode(&query) {
            return Ok(id);
        }
        let tick = match &self.reader {
            Some(reader) => reader.find_mention(&query, Some(self.season))?.and_then(|mention| mention.tick),
            None => self.mentions.iter().rfind(|(_, genome)| query.matches(genome)).map(|&(tick, _)| tick),
        };
        self.tick = tick.ok_or_else(|| not_found.clone())?;
        self.is_replayed = false;
        self.replay_season(on_progress)?;
        self.find_latest_episode(&query).ok_or(not_found)
    }

    /// The rows of the earlier seasons and of this one, sorted by `id`.
    pub(crate) fn iter_all_rows(&self) -> impl Iterator<Item = &PhylogenyRow> {
        self.earlier_rows.iter().chain(self.rows.values())
    }

    pub(crate) fn get_row(&self, id: u64) -> &PhylogenyRow {
        &self.rows[&id]
    }

    /// That of `season`, or this season's if the records lack it.
    pub(crate) fn read_scenario(&self, season: u64) -> Scenario {
        let reader = self.reader.as_ref().filter(|_| season != self.season);
        reader.and_then(|reader| reader.read_scenario(season).ok()).unwrap_or_else(|| self.scenario.clone())
    }

    fn new(season: u64, tick: u64, scenario: Scenario) -> Result<Phylogeny> {
        if !scenario.world.info().has_animals {
            return Err(Error::input("cells have no species, so a cell world has no ancestry"));
        }
        Ok(Phylogeny {
            season,
            tick,
            scenario,
            rows: BTreeMap::new(),
            saved_ids: None,
            recorded_ids: HashSet::new(),
            has_living_lines: false,
            is_replayed: false,
            earlier_rows: Vec::new(),
            leader_name: None,
            reader: None,
            mentions: Vec::new(),
        })
    }

    fn read_directory(path: &Path, mut season: Option<u64>, species: Option<&str>) -> Result<Phylogeny> {
        let reader = OutputReader::open(path)?;
        if let (None, Some(name)) = (season, species)
            && let Some(query) = parse_name(name, &reader.read_scenario(1)?)
        {
            season = reader.find_mention(&query, None)?.map(|mention| mention.season);
        }
        let snapshot = reader.read_living_lines();
        let snapshot_season = snapshot.as_ref().map(|snapshot| snapshot.season);
        let ended_seasons = reader.read_seasons()?;
        let season = season.or(snapshot_season).or(ended_seasons.last().map(|row| row.season)).unwrap_or(1);
        let end = ended_seasons.into_iter().find(|row| row.season == season);
        let snapshot =
            snapshot.filter(|it| it.season == season && end.as_ref().is_none_or(|end| end.ticks == it.tick));
        let tick = match snapshot.as_ref().map(|snapshot| snapshot.tick).or(end.as_ref().map(|end| end.ticks))
        {
            Some(tick) => tick,
            None => find_last_recorded_tick(&reader, path, season)?,
        };
        let mut phylogeny = Phylogeny::new(season, tick, reader.read_scenario(season)?)?;

        let mut rows = reader.read_phylogeny()?;
        if reader.read_summary().is_none() && snapshot_season.is_some() {
            let mut ended_rows = reader.read_ended_episodes()?;
            ended_rows.retain(|row| row.season < season || row.origin_time <= tick);
            // Of two rows with one id, the later is the newer.
            let rows_by_id: BTreeMap<_, _> =
                rows.into_iter().chain(ended_rows).map(|row| (row.id, row)).collect();
            rows = rows_by_id.into_values().collect();
        }
        let season_rows: Vec<_> = rows.extract_if(.., |row| row.season == season).collect();
        phylogeny.recorded_ids = season_rows.iter().map(|row| row.id).collect();
        rows.retain(|row| row.season < season);
        phylogeny.earlier_rows = rows;
        // While the run goes on, the file is as old as the last snapshot.
        if snapshot.is_some() || snapshot_season > Some(season) {
            phylogeny.set_rows(season_rows, snapshot.map(|snapshot| snapshot.rows));
        }
        if let Some(end) = end {
            phylogeny.has_living_lines |= end.population == 0 && phylogeny.saved_ids.is_some();
            phylogeny.leader_name = match end.leader {
                Some(name) => Some(name),
                None => {
                    let mut events = reader.read_events()?.into_iter();
                    events
                        .rfind(|row| row.season == season && row.event == "leader")
                        .and_then(|row| row.species)
                }
            };
        }
        phylogeny.reader = Some(reader);
        Ok(phylogeny)
    }

    fn set_rows(&mut self, saved_rows: Vec<PhylogenyRow>, living_lines: Option<Vec<PhylogenyRow>>) {
        self.saved_ids = Some(saved_rows.iter().map(|row| row.id).collect());
        self.has_living_lines = living_lines.is_some();
        self.rows = saved_rows
            .into_iter()
            .chain(living_lines.into_iter().flatten())
            .map(|row| (row.id, row))
            .collect();
    }

    fn find_latest_episode(&self, query: &SpeciesQuery) -> Option<u64> {
        let mut rows = self.rows.values();
        rows.rfind(|row| row.species == query.name && query.matches(&row.genome)).map(|row| row.id)
    }

    /// What the records add to the ids of `replayed_rows`.
    fn find_id_offset(&self, replayed_rows: &[PhylogenyRow]) -> Result<u64> {
        let last_earlier_id = self.earlier_rows.last().map_or(0, |row| row.id);
        let mut has_comparable_row = false;
        for row in self.rows.values().filter(|row| row.origin_time <= self.tick) {
            has_comparable_row |= row.depth == 0;
            let is_same = |it: &&PhylogenyRow| it.origin_time == row.origin_time && it.genome == row.genome;
            if let Some(offset) = replayed_rows.iter().find(is_same).and_then(|it| row.id.checked_sub(it.id))
            {
                return Ok(offset);
            }
        }
        if has_comparable_row {
            return Err(Error::input(format!(
                "the scenario of season {} does not match its records",
                self.season
            )));
        }
        Ok(last_earlier_id)
    }
}

impl FromStr for Selection {
    type Err = Error;

    fn from_str(text: &str) -> Result<Selection> {
        match text {
            "all" => Ok(Selection::All),
            "saved" => Ok(Selection::Saved),
            "living" => Ok(Selection::Living),
            _ => Err(Error::input(format!("`{text}` is no selection of episodes"))
                .suggest(text, ["all", "saved", "living"])),
        }
    }
}

/// `name` may be a nickname in `scenario`.
fn parse_name(name: &str, scenario: &Scenario) -> Option<SpeciesQuery> {
    let mut groups = scenario.animal_groups();
    match groups.find(|group| group.name.as_ref().is_some_and(|it| it.to_lowercase() == name.to_lowercase()))
    {
        Some(group) => SpeciesQuery::parse(&group.genome.id().to_hex()),
        None => SpeciesQuery::parse(name),
    }
}

fn find_last_recorded_tick(reader: &OutputReader, path: &Path, season: u64) -> Result<u64> {
    let samples = reader.read_samples(reader.read_scenario(1)?.world)?;
    if let Some(sample) = samples.get(&season).and_then(|samples| samples.last()) {
        return Ok(sample.tick);
    }
    let error = Error::input(format!("{} has no records of season {season}", path.display()));
    Err(match (samples.keys().next(), samples.keys().last()) {
        (Some(first), Some(last)) => {
            error.help(format!("its records go from season {first} to season {last}"))
        }
        _ => error,
    })
}
