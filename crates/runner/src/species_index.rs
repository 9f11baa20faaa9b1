//! Finding the genome of a species that a run has named, whether or not a genebank has it.
//!
//! The index is a directory of append-only files. It holds the species of runs' summaries, and the paths of
//! output directories, whose records hold the others.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use refugium_genebank_model::draw::SampledSpecies;
use refugium_genome::{Genome, SpeciesId};
use refugium_scenario::kind::WorldKind;
use refugium_scenario::resolved::Scenario;
use refugium_scenario::{Error, Result};
use refugium_simulation::leader::rank_species;
use refugium_simulation::regions::sample_regions;
use refugium_simulation::run::Run;
use refugium_simulation::sink::RunView;
use refugium_simulation::summary::LEADER_COUNT;
use refugium_simulation::tasks::sample_tasks;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::data_directory::get_data_directory;
use crate::output_directory::reader::OutputReader;
use crate::records::names::{RecordedSpecies, SpeciesQuery, find_family};

/// A JSON string on each line, oldest first.
const DIRECTORY_LIST: &str = "directories.jsonl";
/// What follows the key in an entry's line, which can thus be found without parsing.
const KEY_END: &str = ",\"name\":";

#[derive(Clone, Debug)]
pub struct SpeciesIndex {
    root: PathBuf,
}

/// One line of a shard. The keys are frozen; a new one needs a default.
#[derive(Serialize, Deserialize)]
struct IndexEntry {
    /// The species' name or a nickname, in lower case.
    key: String,
    name: String,
    family: SpeciesId,
    family_name: String,
    genome: Genome,
    habitat: String,
}

impl SpeciesIndex {
    pub fn new(root: impl Into<PathBuf>) -> SpeciesIndex {
        SpeciesIndex { root: root.into() }
    }

    /// The one in the user's data directory. Nothing is created before the first addition.
    pub fn open_default() -> Result<SpeciesIndex> {
        Ok(SpeciesIndex::new(get_data_directory()?.join("species")))
    }

    /// Adds the species that the summary of `run` names.
    pub fn add_run(&self, run: &Run) -> Result<()> {
        let region_leaders =
            sample_regions(run.world(), run.scenario()).into_iter().filter_map(|it| it.leader);
        let performers = sample_tasks(run.world()).into_iter().flatten().map(|task| task.first_species);
        let named: HashSet<SpeciesId> = region_leaders.chain(performers).collect();
        if !named.is_empty() {
            let mut episodes = RunView::from(run).list_retained_episodes();
            episodes.retain(|episode| named.contains(&episode.genome.id()));
            self.add_species(run.scenario(), episodes.into_iter().map(|it| (&it.genome, it.family)))?;
        }
        self.add_leaders(run, LEADER_COUNT)
    }

    /// Adds the `count` most numerous species, and the animals that the scenario lists itself.
    pub fn add_leaders(&self, run: &Run, count: usize) -> Result<()> {
        let listed = run.scenario().animal_groups().filter(|group| !group.drawn);
        let listed = listed.map(|group| (&group.genome, group.family.unwrap_or_else(|| group.genome.id())));
        let leaders = rank_species(run.into()).into_iter().take(count).map(|it| (&it.genome, it.family));
        self.add_species(run.scenario(), listed.chain(leaders))
    }

    /// `species` has genomes, each with its family as the phylogeny of `scenario` names it.
    pub fn add_by_family_name<'a>(
        &self,
        scenario: &Scenario,
        species: impl Iterator<Item = (&'a Genome, &'a str)>,
    ) -> Result<()> {
        let mut families = HashMap::new();
        let species = species.map(|(genome, name)| {
            let family = *families.entry(name).or_insert_with(|| find_family(scenario, name));
            (genome, family.unwrap_or_else(|| genome.id()))
        });
        self.add_species(scenario, species)
    }

    pub fn add_directory(&self, directory: &Path) -> Result<()> {
        let path = directory.canonicalize().map_err(|cause| Error::io("read", directory, cause))?;
        if self.list_directories().contains(&path) {
            return Ok(());
        }
        self.append_lines(
            &self.root.join(DIRECTORY_LIST),
            [serde_json::to_string(&path).map_err(Error::system)?],
        )
    }

    /// `name` is a nickname, a whole name or an id. Looks in the index, in the output directories in and directly
    /// below the current directory, and in those that were added. The latest to bear a nickname wins.
    pub fn find_species(&self, name: &str) -> Option<RecordedSpecies> {
        let query = SpeciesQuery::parse(name);
        let key = query.as_ref().map_or(name.trim(), |query| &query.name).to_lowercase();
        let mut entries = self.read_entries(&key);
        entries.retain(|entry| query.as_ref().is_none_or(|query| query.matches(&entry.genome)));
        if let Some(IndexEntry { name, family, family_name, genome, habitat, .. }) = entries.pop() {
            return Some(RecordedSpecies {
                species: SampledSpecies { genome, name, family, family_name },
                habitat,
            });
        }
        let mut directories = vec![PathBuf::from(".")];
        directories.extend(fs::read_dir(".").into_iter().flatten().flatten().map(|entry| entry.path()));
        directories.sort();
        directories.extend(self.list_directories().into_iter().rev());
        for directory in directories.iter().filter(|path| OutputReader::is_output_directory(path)) {
            // A damaged directory must not hide a species that another has.
            if let Ok(Some(species)) = OutputReader::open(directory).and_then(|it| it.find_species(name)) {
                return Some(species);
            }
        }
        None
    }

    /// `species` has genomes with their families.
    fn add_species<'a>(
        &self,
        scenario: &Scenario,
        species: impl Iterator<Item = (&'a Genome, SpeciesId)>,
    ) -> Result<()> {
        self.add_named_species(species.map(|(genome, family)| {
            let species = SampledSpecies {
                genome: genome.clone(),
                name: scenario.get_display_name(genome.id()),
                family,
                family_name: scenario.get_display_name(family),
            };
            RecordedSpecies::new(species, scenario)
        }))
    }

    /// A line that is the last of its key already is not added again.
    pub fn add_named_species(&self, species: impl IntoIterator<Item = RecordedSpecies>) -> Result<()> {
        let founders: Vec<_> = WorldKind::ALL.into_iter().flat_map(WorldKind::founders).collect();
        let mut shards = BTreeMap::<PathBuf, BTreeMap<String, String>>::new();
        for RecordedSpecies { species, habitat } in species {
            let SampledSpecies { genome, name, family, family_name } = species;
            if founders.iter().any(|it| it.genome == genome) {
                continue;
            }
            let mut entry =
                IndexEntry { key: String::new(), name, family, family_name, genome: genome.clone(), habitat };
            for key in [genome.id().to_string().to_lowercase(), entry.name.to_lowercase()] {
                entry.key = key;
                let lines = shards.entry(self.get_shard_path(&entry.key)).or_default();
                lines.insert(
                    format_key_prefix(&entry.key),
                    serde_json::to_string(&entry).map_err(Error::system)?,
                );
            }
        }
        for (path, mut lines) in shards {
            let text = read_lossy(&path);
            let last_lines: HashMap<_, _> =
                text.lines().filter_map(|line| Some((line.split_once(KEY_END)?.0, line))).collect();
            lines.retain(|prefix, line| last_lines.get(prefix.as_str()) != Some(&line.as_str()));
            self.append_lines(&path, lines.into_values())?;
        }
        Ok(())
    }

    fn get_shard_path(&self, key: &str) -> PathBuf {
        self.root.join(format!("{:02x}.jsonl", xxh3_64(key.as_bytes()) as u8))
    }

    /// Oldest first.
    fn read_entries(&self, key: &str) -> Vec<IndexEntry> {
        let prefix = format_key_prefix(key) + KEY_END;
        let text = read_lossy(&self.get_shard_path(key));
        let lines = text.lines().filter(|line| line.starts_with(&prefix));
        lines.filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    fn list_directories(&self) -> Vec<PathBuf> {
        let text = read_lossy(&self.root.join(DIRECTORY_LIST));
        text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    /// One write, so that processes do not interleave. A leading line break ends a line that a crash cut short.
    fn append_lines(&self, path: &Path, lines: impl IntoIterator<Item = String>) -> Result<()> {
        let text: String = lines.into_iter().map(|line| format!("\n{line}")).collect();
        if text.is_empty() {
            return Ok(());
        }
        let append = || {
            fs::create_dir_all(&self.root)?;
            File::options().create(true).append(true).open(path)?.write_all(text.as_bytes())
        };
        append().map_err(|cause| Error::io("write", path, cause))
    }
}

/// An entry's line up to [`KEY_END`].
fn format_key_prefix(key: &str) -> String {
    format!("{{\"key\":{}", serde_json::json!(key))
}

/// Empty if the file cannot be read.
fn read_lossy(path: &Path) -> String {
    String::from_utf8_lossy_owned(fs::read(path).unwrap_or_default())
}
