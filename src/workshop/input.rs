//! Loads the genomes and the habitat that a workshop command names.

use std::path::Path;

use clap::Args;
use refugium_genome::{InstructionSet, SpeciesId};
use refugium_runner::bank::LazyBank;
use refugium_runner::files::{read_bytes, read_snapshot};
use refugium_runner::output_file::OutputGuard;
use refugium_runner::source::{Overrides, Source};
use refugium_runner::species_index::SpeciesIndex;
use refugium_scenario::config::parse_habitat;
use refugium_scenario::kind::WorldKind;
use refugium_scenario::resources::{BuiltInResources, find_species};
use refugium_scenario::{Error, Result};
use refugium_simulation::snapshot::is_snapshot;
use refugium_workshop::check::add_label_repair;
use refugium_workshop::habitat::Habitat;
use refugium_workshop::subject::{DefaultWorld, GenomeUnderTest, choose_default_world, decode_source};

use crate::flags::BankFlag;

pub const ANIMAL_HELP: &str = "A .gene file, a built-in founder, a species that a run named or the genebank has, or a snapshot (its commonest species)";

pub const POPULATIONS_HELP: &str =
    "A snapshot stands for its whole population, not for its commonest species";

/// Scenario keys that no workshop command reads.
const UNUSED_KEYS: [&str; 5] = ["ticks", "stall_after", "events", "animals", "cells"];

#[derive(Args)]
pub struct InputFlags {
    /// Where to test: a preset, a habitat, a scenario or a snapshot [default: the animal's own world, else animals]
    #[arg(long, value_name = "SOURCE")]
    world: Option<String>,
    /// Change that world, as in --set rules.memory_price=10
    #[arg(long = "set", value_name = "KEY=VALUE")]
    assignments: Vec<String>,
    #[command(flatten)]
    bank: BankFlag,
}

impl InputFlags {
    /// `animal` is as in [`ANIMAL_HELP`].
    pub fn load_genome(&self, animal: &str) -> Result<GenomeUnderTest> {
        let bank = self.bank.choice()?;
        let path = Path::new(animal);
        let is_gene = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gene"));
        if !path.is_file() && !is_gene && !animal.contains(std::path::is_separator) {
            let species =
                find_species(animal, WorldKind::Animals, &bank).map_err(|error| suggest_file(error, path))?;
            let mut subject = GenomeUnderTest::from_species(species)?;
            if let Some(id) = subject.find_earliest_species() {
                let lineage = bank.get_known_lineage(id)?;
                // A banked species needs its run's rules only for logic, whose rewards differ between worlds.
                if lineage.is_empty() || !subject.genome().fits_instruction_set(InstructionSet::Classic) {
                    subject.home = find_recorded_habitat(id)?.or(subject.home);
                }
                subject.prepend_lineage(lineage);
            }
            return Ok(subject);
        }
        let bytes = read_bytes(path)?;
        if is_snapshot(&bytes) {
            let mut subject = GenomeUnderTest::from_run(&read_snapshot(path)?.run)?;
            // A snapshot is usable without a genebank.
            let _ = add_banked_ancestors(&mut subject, &bank);
            return Ok(subject);
        }
        let source = decode_source(animal, &bytes)?;
        match GenomeUnderTest::parse(animal, &source) {
            Ok(subject) => Ok(GenomeUnderTest {
                name: path.file_stem().unwrap_or_default().to_string_lossy().into(),
                ..subject
            }),
            Err(error) => Err(add_label_repair(error, &source, &self.load_habitat(&[], &[])?)),
        }
    }

    /// If `as_populations`, a snapshot is its whole population, named by its path.
    pub fn load_entrants(&self, animals: &[String], as_populations: bool) -> Result<Vec<GenomeUnderTest>> {
        let mut entrants = Vec::new();
        for animal in animals {
            let path = Path::new(animal);
            if as_populations && path.is_file() && is_snapshot(&read_bytes(path)?) {
                entrants.push(GenomeUnderTest::from_population(animal, &read_snapshot(path)?.run)?);
            } else {
                entrants.push(self.load_genome(animal)?);
            }
        }
        if as_populations && entrants.iter().all(|entrant| entrant.population.is_none()) {
            return Err(Error::input("--populations needs a snapshot, and none of the animals is one"));
        }
        Ok(entrants)
    }

    /// Protects the world's file and the genebank from being overwritten.
    pub fn add_inputs(&self, guard: &mut OutputGuard) -> Result<()> {
        guard.add_bank(&self.bank.choice()?);
        if let Some(world) = &self.world {
            guard.add_input(Path::new(world));
            if let Source::Config(config, resources) = Source::open_habitat(world)? {
                config.resolve_environment(&resources)?;
                resources.list_input_paths().iter().for_each(|path| guard.add_input(path));
            }
        }
        Ok(())
    }

    /// Warns of each `--set` that the command does not read: `unused_keys` and those that no command reads.
    pub fn load_habitat(&self, subjects: &[GenomeUnderTest], unused_keys: &[&str]) -> Result<Habitat> {
        let source = match (&self.world, choose_default_world(subjects)?) {
            (Some(world), _) => world,
            (None, DefaultWorld::Named(name)) => name,
            (None, DefaultWorld::Home(home)) if self.assignments.is_empty() => return Ok(*home),
            (None, DefaultWorld::Home(home)) if home.name == WorldKind::Animals.name() => {
                WorldKind::Animals.name()
            }
            (None, DefaultWorld::Home(_)) => {
                let error =
                    Error::input("--set needs --world for an animal from a run with rules of its own");
                return Err(error.help("give its preset, scenario or snapshot as the world too"));
            }
        };
        let overrides = Overrides { set: self.assignments.clone(), ..Overrides::default() };
        let habitat = match Source::open_habitat(source)?.apply_overrides(&overrides)? {
            Source::Snapshot(snapshot) => Habitat::from_run(&snapshot.run)?,
            Source::Config(config, resources) => Habitat::from_config(&config, &resources)?,
        };
        for key in UNUSED_KEYS.iter().chain(unused_keys) {
            if self.is_assigned(key) {
                eprintln!("note: `--set {key}` does not apply to this command");
            }
        }
        Ok(habitat)
    }

    /// Whether `--set` assigns `key`, or a key inside it.
    pub fn is_assigned(&self, key: &str) -> bool {
        let mut suffixes =
            self.assignments.iter().filter_map(|assignment| assignment.trim_start().strip_prefix(key));
        suffixes.any(|suffix| suffix.trim_start().starts_with(['=', '.']))
    }
}

/// The rules of the run that named species `id`.
fn find_recorded_habitat(id: SpeciesId) -> Result<Option<Habitat>> {
    let recorded = SpeciesIndex::open_default().ok().and_then(|index| index.find_species(&id.to_string()));
    let Some(recorded) = recorded else { return Ok(None) };
    parse_habitat(&recorded.habitat)?
        .map(|config| Habitat::from_config(&config, &BuiltInResources))
        .transpose()
}

fn add_banked_ancestors(subject: &mut GenomeUnderTest, bank: &LazyBank) -> Result<()> {
    if let Some(id) = subject.find_earliest_species() {
        subject.prepend_lineage(bank.get_known_lineage(id)?);
    }
    Ok(())
}

fn suggest_file(error: Error, path: &Path) -> Error {
    let gene_path = path.with_added_extension("gene");
    if gene_path.is_file() {
        return error.help(format!("did you mean the file `{}`?", gene_path.display()));
    }
    if path.extension().is_some() { error.help("there is no such file either") } else { error }
}
