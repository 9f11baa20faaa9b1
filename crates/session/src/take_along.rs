//! Starts a world that keeps evolving from the species of one that has stalled.

use std::sync::LazyLock;

use refugium_history::history::History;
use refugium_scenario::animal_group::AnimalGroup;
use refugium_scenario::config::ScenarioConfig;
use refugium_scenario::error::{Error, Result};
use refugium_scenario::presets::Preset;
use refugium_simulation::leader::rank_species;
use refugium_simulation::run::Run;
use toml::Value;

/// Each with its habitat. Both accept the genomes of every world.
static DESTINATIONS: LazyLock<[(Preset, String); 2]> = LazyLock::new(|| {
    ["logic", "logic3"].map(|name| {
        let preset = Preset::find(name).expect("it is a preset");
        (preset, preset.to_config().resolve_rules().expect("presets are valid").habitat())
    })
});

/// Returns a preset whose habitat is not that of `run`.
pub fn find_destination(run: &Run) -> Preset {
    let [(first, habitat), (second, _)] = &*DESTINATIONS;
    if habitat == run.habitat() { *second } else { *first }
}

/// Draws from the world's habitat if `is_reported` and the genebank therefore has it. Otherwise the founders
/// are the world's most numerous species.
pub fn build_take_along_config(
    history: &History,
    destination: Preset,
    is_reported: bool,
) -> Result<ScenarioConfig> {
    let run = history.run();
    let living = rank_species(run.into());
    let mut config = destination.to_config();
    if is_reported && (run.scenario().is_drawn() || living.iter().any(|episode| episode.saved)) {
        config.set("draw_from", run.habitat())?;
        return Ok(config);
    }
    if living.is_empty() {
        return Err(Error::input("this world has no animals to take along"));
    }
    let founder_count = config.resolve_rules()?.animals().map_or(0, |rules| rules.start_species as usize);
    let mut groups = Vec::new();
    for episode in living.iter().cycle().take(founder_count) {
        let id = episode.genome.id();
        let family = Some(episode.family).filter(|&family| family != id);
        groups.push(AnimalGroup {
            name: run.scenario().find_nickname(id).map(String::from),
            family,
            family_name: family.map(|family| history.names.get_name(family)),
            ..AnimalGroup::new(episode.genome.clone())
        });
    }
    config.set("animals", Value::try_from(groups).map_err(Error::system)?)?;
    Ok(config)
}
