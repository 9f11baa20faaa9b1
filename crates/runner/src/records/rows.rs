//! The rows of the records. Their field names are the released column names.

use refugium_animals::Episode;
use refugium_genome::Genome;
use refugium_simulation::diagnosis::Reason;
use refugium_simulation::sample::Sample;
use refugium_simulation::season::{SeasonEnd, StopReason};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::groups::{FamilyRow, RegionRow, TaskRow};
use super::names::to_plain_name;
use super::persistence::PersistenceRow;
use super::space_separated_words;
use super::stats::{StatsEncoder, StatsRow, list_stats_columns, round_mean};

/// Rows of each record, oldest first.
#[derive(Clone, Debug, Default)]
pub struct Tables {
    pub stats: Vec<StatsRow>,
    pub abundance: Vec<AbundanceRow>,
    pub clades: Vec<CladeRow>,
    pub events: Vec<EventRow>,
    /// In the order in which the episodes ended or were traced.
    pub phylogeny: Vec<PhylogenyRow>,
    pub resolution: Vec<ResolutionRow>,
    pub tasks: Vec<TaskRow>,
    pub regions: Vec<RegionRow>,
    pub families: Vec<FamilyRow>,
    pub persistence: Vec<PersistenceRow>,
    pub genomes: Vec<GenomeRow>,
}

/// A leader of the world or of a region that is not in the phylogeny at this tick.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GenomeRow {
    pub season: u64,
    pub tick: u64,
    pub species: String,
    pub family: String,
    #[serde(with = "space_separated_words")]
    pub genome: Genome,
}

/// The population of one of the most numerous species at a tick.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AbundanceRow {
    pub season: u64,
    pub tick: u64,
    /// Its `id` in the phylogeny.
    pub episode: u64,
    pub species: String,
    pub population: u32,
}

/// The animals of an episode and of those of its descendants that have no row at this tick.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CladeRow {
    pub season: u64,
    pub tick: u64,
    /// `None` for the animals that belong to no other row.
    pub episode: Option<u64>,
    pub population: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct EventRow {
    pub season: u64,
    pub tick: u64,
    /// `saved`, `succeeded`, `extinct`, `removed`, `leader` or `task`; or a timed event's action, such as `kill`.
    pub event: String,
    /// The episode's peak so far, the new leader's population, or how many a timed event added or killed.
    pub count: u64,
    /// Its effect in the genebank: 1, -1 or 0.
    pub score: i8,
    /// `None` for a timed event, and for a leader that is not in the phylogeny at this tick.
    pub episode: Option<u64>,
    pub species: Option<String>,
    /// The task's name, or the description of a timed event.
    pub detail: Option<String>,
}

/// The [`EventRow::event`] of a logic task's first performance in a season.
pub const TASK_EVENT: &str = "task";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SeasonRow {
    pub season: u64,
    pub seed: u64,
    pub ticks: u64,
    pub stopped_because: StopReason,
    pub population: u64,
    pub species: Option<u64>,
    pub generation: Option<f64>,
    pub leader: Option<String>,
    pub family: Option<String>,
    pub reason: Option<Reason>,
    pub explanation: Option<String>,
}

/// The detail of the records from this season and tick on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ResolutionRow {
    pub season: u64,
    pub tick: u64,
    /// The ticks between rows.
    pub every: u64,
    /// An episode with a lower peak is listed only if another row refers to it.
    pub min_peak: u32,
    pub earlier_rows: EarlierRows,
}

/// What has become of the rows that were written before a [`ResolutionRow`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EarlierRows {
    /// This row marks no loss.
    Complete,
    /// The budget deleted all of them, in every table.
    Deleted,
    /// Release 0.1.0 deleted some of them.
    Thinned,
}

/// One episode: the columns of the ALife data standard, Refugium's own, and two for phylotrackpy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PhylogenyRow {
    pub id: u64,
    #[serde(rename = "ancestor_list", with = "ancestor_list")]
    pub parent: Option<u64>,
    pub origin_time: u64,
    #[serde(serialize_with = "serialize_tick_or_inf", deserialize_with = "csv::invalid_option")]
    pub destruction_time: Option<u64>,
    pub season: u64,
    /// The most that were alive at once.
    pub peak: u32,
    /// phylotrackpy looks for a taxon's name in `info`.
    #[serde(rename = "info")]
    pub species: String,
    pub family: String,
    /// How many were alive when the row was written.
    pub population: u32,
    /// How many have lived.
    pub animals: u64,
    /// The number of episodes between it and its founder, unlisted ones included.
    pub depth: u64,
    /// Its colour in pictures, in 65,536ths of the colour wheel.
    pub hue: u16,
    pub genome_length: usize,
    #[serde(with = "space_separated_words")]
    pub genome: Genome,
    /// Copies of `population` and `animals`. Release 0.1.0 did not write them.
    #[serde(default)]
    num_orgs: u32,
    #[serde(default)]
    tot_orgs: u64,
}

impl Tables {
    pub fn append(&mut self, mut other: Tables) {
        self.stats.append(&mut other.stats);
        self.abundance.append(&mut other.abundance);
        self.clades.append(&mut other.clades);
        self.events.append(&mut other.events);
        self.phylogeny.append(&mut other.phylogeny);
        self.resolution.append(&mut other.resolution);
        self.tasks.append(&mut other.tasks);
        self.regions.append(&mut other.regions);
        self.families.append(&mut other.families);
        self.persistence.append(&mut other.persistence);
        self.genomes.append(&mut other.genomes);
    }

    /// Adds `offset` to every episode's id.
    pub(crate) fn shift_episode_ids(&mut self, offset: u64) {
        let ids = (self.abundance.iter_mut().map(|row| &mut row.episode))
            .chain(self.clades.iter_mut().filter_map(|row| row.episode.as_mut()))
            .chain(self.events.iter_mut().filter_map(|row| row.episode.as_mut()))
            .chain(self.phylogeny.iter_mut().flat_map(|row| row.parent.iter_mut().chain([&mut row.id])));
        ids.for_each(|id| *id += offset);
    }

    /// The approximate size as CSV. An output directory stores the phylogeny twice.
    pub(super) fn estimate_bytes(&self) -> u64 {
        let stats: usize = self.stats.iter().map(|row| 5 * row.len()).sum();
        let phylogeny: usize = self.phylogeny.iter().map(|row| 2 * (90 + 6 * row.genome_length)).sum();
        let groups = 30 * self.tasks.len() + 80 * self.regions.len() + 25 * self.families.len();
        let genomes = self.persistence.iter().map(|row| &row.genome);
        let genomes = genomes.chain(self.genomes.iter().map(|row| &row.genome));
        let genomes: usize = genomes.map(|genome| 60 + 6 * genome.words().len()).sum();
        (stats
            + groups
            + genomes
            + 35 * self.abundance.len()
            + 20 * self.clades.len()
            + 45 * self.events.len()
            + phylogeny) as u64
    }
}

impl SeasonRow {
    pub(crate) fn from_season_end(end: &SeasonEnd, seed: u64) -> SeasonRow {
        let animals = end.sample.animals;
        let living_animals = animals.filter(|animals| animals.species > 0);
        SeasonRow {
            season: end.season,
            seed,
            ticks: end.sample.tick,
            stopped_because: end.stop,
            population: end.sample.population,
            species: animals.map(|animals| animals.species),
            generation: living_animals.map(|animals| round_mean(animals.generation)),
            leader: end.leader.as_ref().map(|leader| leader.name.clone()),
            family: end.leader.as_ref().map(|leader| leader.family.clone()),
            reason: end.diagnosis.as_ref().map(|diagnosis| diagnosis.reason),
            explanation: end.diagnosis.as_ref().map(|diagnosis| diagnosis.explanation.clone()),
        }
    }
}

impl PhylogenyRow {
    pub fn from_episode(episode: &Episode, parent: Option<u64>, season: u64, family: &str) -> PhylogenyRow {
        PhylogenyRow {
            id: episode.id,
            parent,
            origin_time: episode.began,
            destruction_time: episode.ended,
            season,
            peak: episode.peak,
            species: episode.genome.id().to_string(),
            family: to_plain_name(family),
            population: episode.population,
            animals: episode.animals,
            depth: episode.depth,
            hue: episode.hue,
            genome_length: episode.genome.words().len(),
            genome: episode.genome.clone(),
            num_orgs: episode.population,
            tot_orgs: episode.animals,
        }
    }

    /// For a row that release 0.1.0 may have written.
    pub(crate) fn with_organism_counts(self) -> PhylogenyRow {
        PhylogenyRow { num_orgs: self.population, tot_orgs: self.animals, ..self }
    }

    /// `parent` as the standard writes it.
    pub fn format_ancestor_list(&self) -> String {
        ancestor_list::format(self.parent)
    }
}

pub(crate) fn list_columns<Row: DeserializeOwned>() -> &'static [&'static str] {
    serde_aux::serde_introspection::serde_introspect::<Row>()
}

/// A complete CSV file, which has its header even if `rows` is empty.
pub fn format_csv<Row: Serialize + DeserializeOwned>(rows: &[Row]) -> Vec<u8> {
    let mut csv = Vec::new();
    append_csv(&mut csv, [list_columns::<Row>()]);
    append_csv(&mut csv, rows);
    csv
}

/// A complete `stats.csv` of one season, from samples at any ticks.
pub fn format_stats_csv(samples: &[Sample], season: u64) -> Vec<u8> {
    let mut csv = Vec::new();
    let Some(first) = samples.first() else { return csv };
    let mut encoder = StatsEncoder::starting_at(first);
    append_csv(&mut csv, [list_stats_columns(first)]);
    append_csv(&mut csv, samples.iter().map(|sample| encoder.encode_sample(sample, season)));
    csv
}

pub(crate) fn append_csv(csv: &mut Vec<u8>, rows: impl IntoIterator<Item: Serialize>) {
    let mut writer = csv::WriterBuilder::new().has_headers(false).buffer_capacity(512).from_writer(csv);
    for row in rows {
        writer.serialize(row).expect("a row is flat");
    }
    writer.flush().expect("writing to memory");
}

pub(crate) fn parse_csv<Row: DeserializeOwned>(csv: &[u8]) -> csv::Result<Vec<Row>> {
    csv::Reader::from_reader(csv).into_deserialize().collect()
}

fn serialize_tick_or_inf<S: Serializer>(tick: &Option<u64>, serializer: S) -> Result<S::Ok, S::Error> {
    match tick {
        Some(tick) => serializer.serialize_u64(*tick),
        None => serializer.serialize_str("inf"),
    }
}

pub(crate) mod ancestor_list {
    use super::*;

    pub fn format(parent: Option<u64>) -> String {
        parent.map_or("[none]".into(), |id| format!("[{id}]"))
    }

    pub fn parse(text: &str) -> Option<u64> {
        text.trim_matches(['[', ']']).parse().ok()
    }

    pub fn serialize<S: Serializer>(parent: &Option<u64>, serializer: S) -> Result<S::Ok, S::Error> {
        format(*parent).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u64>, D::Error> {
        <&str>::deserialize(deserializer).map(parse)
    }
}
