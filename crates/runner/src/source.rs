//! What the `SOURCE` of a command names, and the files and genebank that resolving it reads.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use refugium_genebank_model::draw::SampledSpecies;
use refugium_genome::suggestion::find_closest_match;
use refugium_scenario::config::{ScenarioConfig, parse_habitat};
use refugium_scenario::presets::Preset;
use refugium_scenario::resources::{Draw, DrawRequest, ResourceLoader};
use refugium_scenario::rules::Rules;
use refugium_scenario::{Error, Result};
use refugium_simulation::run::Run;
use refugium_simulation::snapshot::{Snapshot, is_snapshot};

use crate::bank::LazyBank;
use crate::files::{read_bytes, read_snapshot, read_toml};
use crate::output_directory::reader::OutputReader;
use crate::output_directory::scenario_archive::read_packed_scenario;
use crate::output_file::read_prefix;
pub use crate::overrides::Overrides;

#[expect(clippy::large_enum_variant, reason = "there is one to a command")]
pub enum Source {
    Config(ScenarioConfig, NativeResources),
    Snapshot(Box<Snapshot>),
}

/// Loads files relative to one directory, and species from a genebank.
#[derive(Clone)]
pub struct NativeResources {
    directory: PathBuf,
    bank: LazyBank,
    /// Shared by clones.
    input_paths: Arc<Mutex<Vec<PathBuf>>>,
}

impl NativeResources {
    /// An empty `directory` is the current one.
    pub fn new(directory: impl Into<PathBuf>, bank: &LazyBank) -> NativeResources {
        NativeResources { directory: directory.into(), bank: bank.clone(), input_paths: Arc::default() }
    }

    /// The files that have been read so far, for an [`OutputGuard`](crate::output_file::OutputGuard).
    pub fn list_input_paths(&self) -> Vec<PathBuf> {
        self.input_paths.lock().expect("no holder panics").clone()
    }

    fn add_input_path(&self, path: &Path) {
        let mut paths = self.input_paths.lock().expect("no holder panics");
        if !paths.iter().any(|known| known == path) {
            paths.push(path.into());
        }
    }
}

impl ResourceLoader for NativeResources {
    fn read_file(&self, path: &str) -> Result<Vec<u8>> {
        let path = self.directory.join(path);
        self.add_input_path(&path);
        read_bytes(&path)
    }

    /// Relative to the current directory, so that an editor can open it.
    fn format_path(&self, path: &str) -> String {
        self.directory.join(path).display().to_string()
    }

    fn find_banked_species(&self, name: &str) -> Result<Option<SampledSpecies>> {
        self.bank.find_banked_species(name)
    }

    fn draw_species(&self, request: &DrawRequest) -> Result<Vec<SampledSpecies>> {
        self.bank.draw_species(request)
    }
}

impl Source {
    /// `name` is a preset's, or the path of a scenario, a snapshot or a run's output directory.
    /// `./animals` is a path. `bank` is not opened yet.
    pub fn open(name: &str, bank: &LazyBank) -> Result<Source> {
        Source::open_with_warnings(name, bank, &mut |_| {})
    }

    /// As [`Source::open`] without a genebank, and also takes a habitat's name, such as `animals mortality=0.0001`.
    pub fn open_habitat(name: &str) -> Result<Source> {
        let bank = LazyBank::none();
        let named_config = if Path::new(name).exists() { None } else { parse_habitat(name)? };
        match named_config {
            Some(config) => Ok(Source::Config(config, NativeResources::new("", &bank))),
            None => Source::open(name, &bank),
        }
    }

    /// Tells `warn` of each damaged snapshot in an output directory.
    pub(crate) fn open_with_warnings(
        name: &str,
        bank: &LazyBank,
        warn: &mut dyn FnMut(&str),
    ) -> Result<Source> {
        if let Ok(preset) = Preset::find(name) {
            return Ok(Source::Config(preset.to_config(), NativeResources::new("", bank)));
        }
        let path = Path::new(name);
        if !path.exists() && !name.contains(['.', '/', '\\']) {
            let error = Error::input(format!("`{name}` is neither a preset nor a file"));
            return Err(match find_closest_match(name, Preset::names()) {
                Some(preset) => error.help(format!("did you mean `{preset}`?")),
                None => error.help("`refugium presets` lists the presets"),
            });
        }
        if path.is_dir() {
            return Ok(Source::Snapshot(Box::new(OutputReader::open(path)?.read_last_snapshot(warn)?)));
        }
        // Reading the start of a pipe would consume it.
        if path.is_file() && is_snapshot(&read_prefix(path)?) {
            return Ok(Source::Snapshot(Box::new(read_snapshot(path)?)));
        }
        let resources = NativeResources::new(path.parent().unwrap_or(path), bank);
        resources.add_input_path(path);
        Ok(Source::Config(read_config(path)?, resources))
    }

    /// The events of a snapshot's overrides name files relative to the current directory, and no genebank.
    pub fn apply_overrides(mut self, overrides: &Overrides) -> Result<Source> {
        match &mut self {
            Source::Config(config, _) => overrides.apply_to_config(config)?,
            Source::Snapshot(snapshot) => {
                let resources = NativeResources::new("", &LazyBank::none());
                overrides.apply_to_run(&mut snapshot.run, &resources, &mut |_| {})?
            }
        }
        Ok(self)
    }

    pub fn resolve_rules(&self) -> Result<Rules> {
        match self {
            Source::Config(config, _) => config.resolve_rules(),
            Source::Snapshot(snapshot) => Ok(snapshot.run.scenario().rules),
        }
    }

    /// Builds the world, with a random seed unless one is given. Writes nothing to the genebank.
    pub fn start_run(self, draw: Draw) -> Result<Snapshot> {
        match self {
            Source::Config(config, resources) => {
                let entropy = getrandom::u64().map_err(Error::system)?;
                let run = Run::from_config(&config, &resources, draw, entropy)?;
                Ok(Snapshot { run, unsent: Vec::new(), job_state: Vec::new() })
            }
            Source::Snapshot(snapshot) => Ok(*snapshot),
        }
    }
}

/// From a habitat's name as the genebank has it, or from a preset, scenario or snapshot. `set` is `--set`.
pub fn resolve_habitat_rules(habitat: &str, set: &[String]) -> Result<Rules> {
    let source = Source::open_habitat(habitat)?;
    let overrides = Overrides { set: set.to_vec(), ..Overrides::default() };
    source.apply_overrides(&overrides)?.resolve_rules()?.check_has_habitat()
}

fn read_config(path: &Path) -> Result<ScenarioConfig> {
    let name = path.display().to_string();
    let packed_text = if path.exists() { None } else { read_packed_scenario(path)? };
    let text = match packed_text {
        Some(text) => text,
        None => read_toml(path)?,
    };
    if text.contains('\0') {
        return Err(Error::input(format!("{name} is neither a scenario nor an intact snapshot")));
    }
    let result = ScenarioConfig::parse(&name, &text);
    if result.is_err() && path.extension().is_some_and(|extension| extension == "gene") {
        return Err(Error::input(format!("{name} is a genome, not a scenario"))
            .help("list it in a scenario: under [[animals]], write file = \"…\" and count = 15"));
    }
    result
}
