use refugium_scenario::config::ScenarioConfig;
use refugium_scenario::resolved::Scenario;
use refugium_scenario::resources::{BuiltInResources, Draw, ResourceLoader};
use refugium_scenario::{Error, Result};
use refugium_simulation::run::Run;

/// Small worlds that keep evolving, with founders that no tuning of the built-in ones changes.
pub const ANIMALS: &str = "world = 'animals'\nwidth = 24\nheight = 16\nseed = 1
rules = { mutation_rate = 0.003, mortality = 1e-4 }\n[[animals]]\nfile = 'ram.gene'\ncount = 8\n";
pub const MEADOW: &str =
    "world = 'meadow'\nwidth = 40\nheight = 24\nseed = 1\n[[animals]]\nfile = 'grazer.gene'\ncount = 12\n";
pub const CELLS: &str = "world = 'cells'\nwidth = 50\nheight = 40\nseed = 1\nrules = { grow_every = 6 }\n";

/// Reads files from `tests/fixtures`.
pub struct FixtureFiles;

impl ResourceLoader for FixtureFiles {
    fn read_file(&self, path: &str) -> Result<Vec<u8>> {
        let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(path);
        std::fs::read(&path).map_err(|cause| Error::io("read", &path, cause))
    }
}

pub fn parse_config(text: &str) -> Result<ScenarioConfig> {
    ScenarioConfig::parse("test.toml", text)
}

pub fn resolve_config(config: &ScenarioConfig) -> Scenario {
    config.resolve(&FixtureFiles, Draw::Founders, 1).unwrap_or_else(|error| panic!("{error}"))
}

pub fn try_start_run(text: &str) -> Result<Run> {
    Run::from_config(&parse_config(text)?, &FixtureFiles, Draw::Founders, 1)
}

pub fn start_run(text: &str) -> Run {
    try_start_run(text).unwrap_or_else(|error| panic!("{error}"))
}

pub fn run_to_tick(text: &str, tick: u64) -> Run {
    let mut run = start_run(text);
    run.advance_to(tick);
    run
}

pub fn apply_json_event(run: &mut Run, event: serde_json::Value) -> Result<()> {
    run.apply_event(serde_json::from_value(event).unwrap(), &BuiltInResources)
}
